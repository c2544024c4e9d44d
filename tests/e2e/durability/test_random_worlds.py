"""Random brains under random requests take one course, however the world is run or watched.

RANDOM_SEED is the first seed and RANDOM_WORLDS their number; RANDOM_AGENTS and RANDOM_ROUNDS size
each world. A rare seed, such as 55, makes brains whose events multiply up to the cap on sends, and
takes minutes.
"""

import json
import os
import re
from collections import Counter

from harness import Case, result_of
from levels import is_on_floor
from random_worlds import BRAINS, Dice, make_script

FIRST_SEED = int(os.environ.get("RANDOM_SEED", 1))
WORLDS = int(os.environ.get("RANDOM_WORLDS", 5))
AGENTS = int(os.environ.get("RANDOM_AGENTS", 350))
ROUNDS = int(os.environ.get("RANDOM_ROUNDS", 20))
# These depend on what the random brain has running. Every other request must succeed.
MAY_FAIL = {"agent.transition", "machine.set_list"}
RUN_TOKEN = re.compile(rb'"run":"[^"]*"')


class Player:
    """Plays a script to one daemon. Subclasses do more, none of which may change the course."""

    hears_events = True

    def __init__(self, name, client):
        self.name, self.client = name, client

    def meddle(self, dice, ids):
        pass

    def with_tokens(self, reports):
        agents = self.client.batch(*(("agent.get", {"id": each["agent"]}) for each in reports))
        return [{**report, "run": agent["actions"][-1]["run"]}
                for report, agent in zip(reports, agents) if agent["actions"]]

    def send(self, method, params):
        if method == "action.report":
            params = {"reports": self.with_tokens(params["reports"])}
        elif method == "world.step":
            params = {**params, "events": self.hears_events}
        self.client.send({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
        self.client.send({"jsonrpc": "2.0", "id": 0, "method": "world.get", "params": {}})

    def receive(self):
        """The reply's line, and the hash after it."""
        line, world = self.client.reader.readline(), self.client.receive()
        if world is None:
            raise AssertionError(f"the daemon closed the connection ({self.name})")
        return line, world.get("result", {}).get("hash")


class Deaf(Player):
    hears_events = False


class Curious(Player):
    def meddle(self, dice, ids):
        for agent in dice.sample(ids, min(len(ids), 3)):
            for method in ["agent.explain", "agent.plan", "agent.history", "agent.get",
                           "plan.solve"]:
                self.client.send(self.client.request(method, world="default", id=agent))
                self.client.reply()
        self.client.call("agent.list", brain=dice.choice(BRAINS), limit=5,
                         where="exists(peers) and count(things) + count(anyone) > wood")


class Reloading(Player):
    def meddle(self, dice, ids):
        if dice.chance(0.5):
            save = self.client.call("world.save")["save"]
            self.client.batch(("world.delete", {"world": "default"}),
                              ("world.load", {"save": save}))


class Ledger:
    """Checks the promises about actions against the events."""

    def __init__(self):
        self.running, self.tokens, self.seen = {}, set(), Counter()

    def record(self, events):
        for index, event in enumerate(events):
            self.seen[event["type"]] += 1
            place = event["agent"], event.get("channel")
            self.seen["channel"] += "channel" in event
            if event["type"] == "action.start":
                assert place not in self.running, f"a second start: {event}"
                assert event["run"] not in self.tokens, f"a token used again: {event}"
                self.running[place] = event
                self.tokens.add(event["run"])
            elif event["type"] == "action.end":
                start = self.running.pop(place, {})
                assert start.get("run") == event["run"], f"{event} does not end {start}"
                assert start["action"] == event["action"], f"{event} does not end {start}"
            if index + 1 == len(events) or events[index + 1]["tick"] != event["tick"]:
                self.check_claims()

    def check_claims(self):
        holders = {}
        for start in self.running.values():
            if start["action"].startswith("claim"):
                self.seen["claim"] += 1
                first = holders.setdefault(start["target"], start)
                shared = first["action"] == start["action"] == "claim_slot"
                assert shared or first["agent"] == start["agent"], \
                    f"claimed twice: {first} and {start}"


class RandomWorlds(Case):
    on_level = False

    def players(self):
        return [kind(" ".join([kind.__name__, *flags]), self.serve("--validate", *flags).connect())
                for kind, *flags in [
                    (Player, "--workers", "1", "--scalar", "--no-plan-cache"),
                    (Player, "--workers", "3"),
                    (Deaf, "--workers", "2", "--portable"),
                    (Curious, "--workers", "1"),
                    (Reloading, "--workers", "2")]]

    def compare(self, place, players, outcomes, is_step):
        expected, expected_hash = outcomes[0]
        expected = RUN_TOKEN.sub(b'"run":0', expected)
        for player, (line, found_hash) in zip(players[1:], outcomes[1:]):
            line = RUN_TOKEN.sub(b'"run":0', line)
            if line != expected and (player.hears_events or not is_step):
                for first, second in zip(expected.split(b"},{"), line.split(b"},{")):
                    self.assertEqual(first, second, f"{place}: {player.name}")
                self.fail(f"{place}: {player.name} has more or fewer events")
            self.assertEqual(expected_hash, found_hash, f"{place}: {player.name}")

    def inspect(self, client, method, params):
        pass

    def play(self, seed, players):
        ledger, dice, ids = Ledger(), Dice(seed), []
        script = make_script(seed, AGENTS // (1 + self.on_level), ROUNDS, self.on_level)
        for index, (method, params) in enumerate(script):
            place = f"request {index}, {method}"
            players[0].send(method, params)
            outcomes = [players[0].receive()]
            reply = json.loads(outcomes[0][0])
            if method == "world.step":  # a full reply ends it early, but only for those who hear
                params = {"ticks": result_of(reply)["stepped"]}
            for player in players[1:]:
                if ids:
                    player.meddle(dice, ids)
                player.send(method, params)
            outcomes += [player.receive() for player in players[1:]]
            if method not in MAY_FAIL:
                self.assertNotIn("error", reply, place)
            self.compare(place, players, outcomes, method == "world.step")
            self.inspect(players[0].client, method, params)
            if method == "world.step":
                ledger.record(result_of(reply)["events"])
                stats = players[0].client.call("server.stats")["worlds"][0]
                ledger.seen["long search"] += stats["searches_long"]
                ids = [agent for agent, _ in ledger.running] or [AGENTS // 2]
        self.assertEqual(ledger.running, {}, "actions outlived their agents")
        return ledger.seen

    def test_one_course(self):
        seen, players = Counter(), None
        for seed in range(FIRST_SEED, FIRST_SEED + WORLDS):
            with self.subTest(seed=seed):
                used, players = players or self.players(), None
                seen += self.play(seed, used)
                for player in used:
                    player.client.call("world.delete", world="default")
                players = used
        if WORLDS >= 5:
            for kind in ["action.start", "plan", "plan.failed", "state", "emit", "claim",
                         "long search", "channel"]:
                self.assertGreater(seen[kind], 0, f"the brains are too dull: no {kind}")


class RandomWorldsOnLevels(RandomWorlds):
    on_level = True

    def inspect(self, client, method, params):
        if method == "level.put":
            self.level = params["level"]
        elif method == "world.create":
            self.simulated = params["actions"] == "simulated"
        elif method == "world.step" and self.simulated:
            for brain in BRAINS:
                for agent in client.call("agent.list", brain=brain, fields=["position"],
                                         limit=1000)["agents"]:
                    self.assertTrue(is_on_floor(self.level, agent["facts"]["position"]), agent)
