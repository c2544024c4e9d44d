"""A scenario's timeline: ramps, removals and events at set times."""

import json
import math
import random
import re
from fractions import Fraction

from harness import ROOT, Case, World, clockwork, of_type, wait_for

GUEST = {
    "name": "guest", "facts": {"heard": 0, "luck": 0}, "events": {"bell": {"loud": 1}},
    "sensors": {"dice": ["luck += random()"]},
    "machines": {"ears": {"states": {"idle": {"transitions": [
        {"on": "bell", "to": "idle", "then": ["heard += event.loud"]}]}}}},
}
YARD = {"min": [0, 0, 0], "max": [10, 0, 10]}
BUSY = [
    {"rate": 23.7, "spawn": {"brain": "guest", "tags": ["crowd"], "area": YARD}},
    {"from": 0.5, "rate": 9.1, "remove": {"tag": "crowd", "order": "random"}},
    {"every": 0.7, "remove": {"area": {"min": [0, 0, 0], "max": [2, 0, 10]}, "count": 2}},
    {"rate": 4.5, "send": {"event": "bell", "data": {"loud": 2}}},
    {"at": 4, "spawn": {"brain": "marker", "ids": ["late"]}},
]


class Timeline(Case):
    def scenario(self, timeline, **keys):
        folder = self.folder()
        self.write("guest.json", GUEST, folder)
        return self.write("s.json", {"tick_rate": 10, "clock": "manual", "brains": ["guest.json"],
                                     "timeline": timeline, **keys}, folder)

    def start(self, scenario, *flags):
        self.daemon = self.serve(scenario, "--workers", 2, *flags)
        return World(self.daemon.connect(), "default")

    def ids(self, world, **filters):
        return [agent["id"] for agent in world.call("agent.list", **filters)["agents"]]

    def hash_after(self, scenario, ticks, *flags):
        return json.loads(clockwork("run", scenario, "--ticks", ticks, "--json", *flags).stdout)[
            "hash"]


class Playing(Timeline):
    def test_rates_agree_with_exact_arithmetic(self):
        dice = random.Random(1)
        ramps = [(Fraction(7, 10), 0, 100)] + [
            (Fraction(dice.randint(1, 3000), 100), start, start + dice.randint(1, 60))
            for start in dice.sample(range(50), 8)]
        world = self.start(self.scenario([
            {"rate": float(rate), "from": start / 10, "until": end / 10,
             "spawn": {"brain": "marker"}} for rate, start, end in ramps]))
        for tick in range(1, 115):
            world.step()
            expected = sum(math.floor(rate * max(0, min(tick, end) - start) / 10)
                           for rate, start, end in ramps)
            self.assertEqual(world.call("world.get", hash=False)["agents"], expected, tick)

    def test_events_come_at_their_times_to_those_chosen(self):
        world = self.start(self.scenario([
            {"at": 0.3, "send": {"event": "bell"}},
            {"every": 0.5, "from": 1, "until": 2,
             "send": {"event": "bell", "data": {"loud": 10}, "tag": "staff"}},
            {"at": 2, "send": {"event": "bell", "data": {"loud": 100}, "ids": ["bo"]}},
        ], spawn=[{"brain": "guest", "ids": ["al"], "tags": ["staff.cook"]},
                  {"brain": "guest", "ids": ["bo"]}]))
        rings = [(event["tick"], event["agent"])
                 for event in of_type(world.step(40), "state", **{"from": "idle"})]
        self.assertEqual(rings, [(4, "al"), (4, "bo"), (11, "al"), (16, "al"), (21, "bo")])
        self.assertEqual([world.facts(name)["heard"] for name in ("al", "bo")], [21, 101])
        self.assertEqual(world.call("world.get")["timeline"],
                         {"spawned": 0, "removed": 0, "sent": 5, "skipped": 0})

    def test_a_send_chooses_among_those_who_can_hear(self):
        world = self.start(self.scenario(
            [{"rate": 10, "send": {"event": "bell"}}],
            spawn=[{"brain": "marker", "count": 50}, {"brain": "guest", "ids": ["al", "bo"]}]))
        world.step(30)
        heard = [world.facts(name)["heard"] for name in ("al", "bo")]
        self.assertEqual((sum(heard), min(heard) > 0), (30, True))

    def test_removals_agree_with_a_plain_filter(self):
        dice = random.Random(2)
        choices = [{"count": dice.randint(1, 25), "order": dice.choice(["oldest", "newest"]),
                    **dice.choice([{}, {"brain": "guest"}]), **dice.choice([{}, {"tag": "red"}]),
                    **dice.choice([{}, {"area": {"min": [0, 0, 0], "max": [4, 0, 10]}}])}
                   for _ in range(24)]
        groups = [{"brain": brain, "tags": [tag], "area": YARD}
                  for brain in ("guest", "marker") for tag in ("red", "blue")]
        world = self.start(self.scenario(
            [{"at": (index + 1) / 10, "remove": choice} for index, choice in enumerate(choices)] +
            [{"every": 0.1, "spawn": {**group, "count": 2}} for group in groups],
            spawn=[{**group, "count": 40} for group in groups]))
        world.step()
        for choice in choices:
            before = self.ids(world, limit=1000)
            matching = self.ids(
                world, limit=1000, where="position.x <= 4" if "area" in choice else "true",
                **{key: choice[key] for key in ("brain", "tag") if key in choice})
            world.step()
            gone = sorted(set(before) - set(self.ids(world, limit=1000)))
            count = choice["count"]
            self.assertEqual(gone, matching[:count] if choice["order"] == "oldest"
                             else matching[-count:], choice)

    def test_a_random_choice_is_even_and_follows_the_seed(self):
        survivors = []
        for seed in (1, 2):
            world = self.start(self.scenario(
                [{"rate": 200, "until": 2, "remove": {"order": "random"}}], seed=seed,
                spawn=[{"brain": "marker", "count": 800}]))
            world.step(25)
            survivors.append(self.ids(world, limit=1000))
            self.assertEqual(len(survivors[-1]), 400)
            self.assertAlmostEqual(sum(number <= 400 for number in survivors[-1]), 200, delta=35)
        self.assertNotEqual(*survivors)

    def test_a_limit_skips_agents_and_owes_nothing(self):
        config = self.write("c.json", {"limits": {"agents": 7}})
        world = self.start(self.scenario([{"rate": 30, "spawn": {"brain": "guest"}}]),
                           "--config", config)
        world.step(5)
        self.assertEqual(world.call("world.get")["timeline"],
                         {"spawned": 7, "removed": 0, "sent": 0, "skipped": 8})
        world.call("agent.remove", ids=self.ids(world))
        world.step()
        self.assertEqual(self.ids(world), [8, 9, 10])
        self.daemon.stop()
        self.assertEqual(self.daemon.log().count("timeline[0] skips"), 1)
        self.assertIn("limits.agents", self.daemon.log())

    def test_ids_that_are_taken_or_gone_are_skipped(self):
        world = self.start(self.scenario([
            {"at": 0, "spawn": {"brain": "guest", "ids": ["al", "bo"]}},
            {"at": 0, "spawn": {"brain": "guest", "count": 2}},
            {"at": 0.1, "remove": {"ids": ["nobody", "bo"]}}]))
        world.spawn("marker", "al", 1)
        world.step()
        self.assertEqual(self.ids(world, brain="guest"), ["bo", 2, 3])
        world.step()
        self.assertEqual(self.ids(world), ["al", 1, 2, 3])
        self.assertEqual(world.call("world.get")["timeline"]["skipped"], 2)
        self.daemon.stop()
        self.assertIn('"al" exists already', self.daemon.log())
        self.assertIn('"nobody" does not exist', self.daemon.log())

    def test_an_upgrade_that_breaks_an_entry_does_not_stop_the_world(self):
        world = self.start(self.scenario(
            [{"rate": 10, "spawn": {"brain": "guest", "facts": {"luck": 1}}}]))
        world.step(3)
        world.client.call("brain.put", brain={"name": "guest"}, worlds=["default"])
        world.step(2)
        state = world.call("world.get")
        self.assertEqual((state["tick"], state["agents"], state["timeline"]["skipped"]), (5, 3, 2))


class Reproducing(Timeline):
    def test_run_and_serve_agree_at_any_worker_count(self):
        scenario = self.scenario(BUSY)
        world = self.start(scenario)
        world.step(60)
        self.assertGreater(min(world.call("world.get")["timeline"][key]
                               for key in ("spawned", "removed", "sent")), 20)
        for flags in (["--workers", 1], ["--workers", 3, "--scalar"]):
            self.assertEqual(self.hash_after(scenario, 60, *flags), world.hash())

    def test_a_save_in_mid_ramp_goes_on_without_the_library(self):
        original = self.start(self.scenario(BUSY))
        copies = []
        for index, ticks in enumerate([0, 17, 14]):
            original.step(ticks)
            copies.append((World(self.client, f"copy{index}"), original.call("world.get")["tick"]))
            copies[-1][0].call("world.load", save=original.call("world.save")["save"])
        original.step(60 - 31)
        for copy, tick in copies:
            copy.step(60 - tick)
            self.assertEqual(copy.hash(), original.hash(), tick)

    def test_crashes_and_restarts_in_mid_ramp(self):
        scenario, data = self.scenario(BUSY), self.folder()
        for end in ("kill", "stop", "kill"):
            self.start(scenario, "--data", data).step(13)
            getattr(self.daemon, end)()
        world = self.start(scenario, "--data", data)
        world.step(21)
        self.assertEqual(world.hash(), self.hash_after(scenario, 60))

    def test_recovery_meets_the_limit_that_held_then(self):
        scenario, data = self.scenario(BUSY), self.folder()
        config = self.write("c.json", {"limits": {"agents": 5}})
        world = self.start(scenario, "--data", data, "--config", config)
        world.step(30)
        before = world.call("world.get")
        self.assertGreater(before["timeline"]["skipped"], 0)
        self.daemon.kill()
        self.assertEqual(self.start(scenario, "--data", data).hash(), before["hash"])

    def test_a_real_time_world_pauses_steps_and_replays(self):
        scenario = self.scenario(BUSY, clock="realtime", tick_rate=100)
        recording = self.folder() / "run.recording"
        world = self.start(scenario, "--record", recording, "--record-every", 5)
        wait_for(lambda: world.call("world.get")["agents"] > 3)
        world.call("world.pause")
        world.step(100)
        state = world.call("world.get")
        self.daemon.stop()
        self.assertEqual(state["hash"], self.hash_after(scenario, state["tick"]))
        replayed = json.loads(clockwork("replay", recording, "--json").stdout)
        self.assertEqual(replayed["worlds"][0]["hash"], state["hash"])


class Checking(Timeline):
    def test_each_mistake_has_its_cause_and_place(self):
        guests = {"brain": "guest", "count": 1}
        for entry, expected in [
            (7, "[1]: expected an object"),
            ({"spawn": guests}, "[1]: an entry needs 'at', 'every' or 'rate'"),
            ({"at": 1}, "[1]: an entry needs 'spawn', 'remove', 'send', 'set', "),
            ({"at": 1, "spwan": guests}, "did you mean 'spawn'?"),
            ({"at": 1, "rate": 1, "remove": {}}, "[1].rate: give either 'at' or 'rate'"),
            ({"at": 1, "until": 2, "remove": {}}, "[1].until: 'until' does not go with 'at'"),
            ({"at": -1, "remove": {}}, "[1].at: "),
            ({"rate": 0, "remove": {}}, "[1].rate: 'rate' must be above 0"),
            ({"rate": 1, "from": 5, "until": 5, "remove": {}}, "[1].until: 'until' must be"),
            ({"rate": 1, "spawn": guests}, "[1].spawn.count: 'count' does not go with 'rate'"),
            ({"at": 1, "spawn": {"brain": "guest"}}, "[1].spawn: give 'ids' or 'count'"),
            ({"at": 1, "spawn": {"brain": "guest", "ids": [7, "7"]}}, "[1].spawn.ids[1]: the id"),
            ({"rate": 1, "spawn": {}}, "[1].spawn.brain: missing"),
            ({"rate": 1, "spawn": {"brain": "gust"}}, "did you mean 'guest'?"),
            ({"rate": 1, "spawn": {"brain": "guest", "facts": {"luk": 1}}}, "[1].spawn.facts.luk"),
            ({"at": 1, "remove": {"brain": "gust"}}, "did you mean 'guest'?"),
            ({"at": 1, "remove": {"tag": "crwd"}}, "did you mean 'crowd'?"),
            ({"at": 1, "remove": {"order": "eldest"}}, "[1].remove.order: "),
            ({"at": 1, "remove": {"area": {"min": [0, 0, 0]}}}, "[1].remove.area"),
            ({"at": 1, "remove": {"ids": [1], "tag": "crowd"}}, "'tag' does not go with 'ids'"),
            ({"at": 1, "send": {}}, "missing key 'event'"),
            ({"at": 1, "send": {"event": "bel"}}, "did you mean 'bell'?"),
            ({"at": 1, "send": {"event": "bell", "data": {"lod": 1}}}, "did you mean 'loud'?"),
            ({"at": 1, "send": {"event": "bell", "data": {"loud": "x"}}}, "[1].send.data.loud: "),
            ({"at": 1, "send": {"event": "bell", "brain": "marker"}}, "does not name the event"),
        ]:
            with self.subTest(entry):
                done = clockwork("check", self.scenario([BUSY[0], entry, BUSY[-1]]), status=1)
                self.assertRegex(done.stdout, r"s\.json:1:\d+: error: timeline\[1\]")
                self.assertIn(expected, done.stdout)

    def test_the_manual_s_example_does_what_it_says(self):
        page = (ROOT / "docs" / "scenarios.md").read_text()
        brain, scenario = re.findall(r"^```jsonc\n(.*?)^```", page, re.M | re.S)
        folder = self.folder()
        self.write("commuter.json", brain, folder)
        path = self.write("station.json", scenario, folder)
        clockwork("check", path, "--strict")
        summary = clockwork("run", path, "--seconds", 150).stdout.splitlines()[-1]
        self.assertIn(f"\n{summary}\n", page)

    def test_an_entry_may_name_what_a_later_one_spawns(self):
        self.assertNotIn("error", clockwork("check", self.scenario(BUSY[::-1])).stdout)
