"""What all clients do alike with a frame's writes, a change of world, and a fleet's redirects."""

import json
import random
import socket

from harness import ended, of_type, started, wait_for
from redirector import Redirector

COUNTER = {
    "name": "counter", "senses": {"hearing": {}},
    "facts": {"hits": {"type": "int"}, "seen": 0, "mood": 0,
              "bag": {"type": "map", "keys": ["wood", "ore"], "of": {"type": "int"}}},
    "events": {"hit": {"by": 1}},
    "machines": {"m": {"states": {"on": {"transitions": [
        {"on": "hit", "internal": True, "then": ["hits += event.by", "seen = mood"]}]}}}}}


def write(game, kind, agent, name="", value=None, **members):
    game.do("write", kind=kind, agent=agent, name=name, value=value, of=members.pop("of", ""),
            json=json.dumps(members) if members else None)


class FrameWrites:
    """Mixed into Conformance."""

    def counting(self, **options):
        game = self.playing(**options)
        self.tool.call("brain.put", brain=COUNTER)
        return game

    def test_spawns_events_perceptions_tags_and_removals_go_in_the_frame_in_order(self):
        game = self.counting()
        write(game, "spawn", "cy", "counter", mood=1)
        write(game, "event", "cy", "hit", by=5)
        write(game, "remove", "cy")
        write(game, "spawn", "cy", "counter")
        game.set("cy", mood=2)
        write(game, "event", "cy", "hit")
        game.set("cy", mood=3)
        for kind, tag in ("tag", "a"), ("tag", "b"), ("untag", "a"):
            write(game, kind, "cy", tag)
        write(game, "perceive", "cy", "hearing", of="ada")
        self.assertEqual(self.tool.error("agent.get", id="cy").code, -32001)
        game.frame()
        cy = self.tool.call("agent.get", id="cy")
        self.assertEqual([cy["facts"][name] for name in ("hits", "seen", "mood")], [1, 2, 3])
        self.assertEqual(cy["tags"], ["b"])
        self.assertEqual([(each["of"], each["position"]) for each in cy["perceptions"]],
                         [("ada", [1, 2, 3.5])])

    def test_a_bad_spawn_drops_no_other_write(self):
        game = self.counting()
        for agent, brain, code in ("cy", "nobody", -32001), ("ada", "counter", -32002):
            write(game, "spawn", agent, brain)
            game.set(7, health=-code)
            error = self.refusal(code, game.frame)
            self.assertEqual([each["id"] for each in error.data["rejected"]], [agent])
            self.assertEqual(self.facts(7)["health"], -code)
            game.frame()

    def test_each_event_applies_once_however_the_connection_breaks(self):
        game, cuts = self.counting(), random.Random(5)
        game.do("roster", ids=["ada", 7, "cy"])
        write(game, "spawn", "cy", "counter")
        for frame in range(1, 21):
            self.proxy.cut_after(**{cuts.choice(["requests", "replies"]): cuts.randrange(300)})
            for mood in frame, -frame:
                game.set("cy", mood=mood)
                write(game, "event", "cy", "hit")
            game.set("cy", mood=0)
            self.assertEqual(of_type(game.frame(), "agent.missing"), [])
            facts = self.facts("cy")
            self.assertEqual((facts["hits"], facts["seen"], facts["mood"]), (2 * frame, -frame, 0))
        self.assertGreater(self.proxy.cuts, 10)

    def test_a_map_and_its_entry_are_set_in_order(self):
        game = self.counting()
        write(game, "spawn", "cy", "counter")
        game.set("cy", **{"bag.wood": 1})
        write(game, "json", "cy", "bag", wood=5, ore=6)
        game.set("cy", **{"bag.wood": 2})
        game.frame()
        self.assertEqual(self.facts("cy")["bag"], {"wood": 2, "ore": 6})

    def test_a_float_arrives_as_it_was_written(self):
        game = self.playing()
        for value in 0.6, 99.99, 1e-7, -16777216, 0, 1234.567:
            write(game, "float", "ada", "health", value)
            game.frame(0)
            self.assertEqual(self.facts("ada")["health"], value)

    def test_the_same_ids_are_sent_once_and_other_ids_get_their_own_values(self):
        ids, draw = [f"agent-{number}" for number in range(40)], random.Random(6)
        game = self.playing(ids=ids)
        expected = dict.fromkeys(ids, [0, 0, 0])
        for frame, chosen in enumerate([ids, ids, ids[::-1], ids[:20], ids[20:], ids[20:], ids]):
            for agent in chosen:
                expected[agent] = [frame, draw.randrange(99) / 4, 0]
                game.set(agent, position=expected[agent], health=60.5)
            if frame == 5:
                self.proxy.cut_after(requests=40)
            self.proxy.last_requests = b""
            game.frame()
            self.assertEqual(b"agent-" in self.proxy.last_requests, frame != 1)
            self.assertIn(b'"f32"', self.proxy.last_requests)
            listed = self.tool.call("agent.list", fields=["position"])["agents"]
            self.assertEqual({each["id"]: each["facts"]["position"] for each in listed}, expected)

    def test_a_game_detaches_and_plays_another_world(self):
        game = self.playing()
        self.tool.call("world.create", world="cave", clock="manual")
        game.set("ada", made=4)
        game.do("detach")
        self.assertEqual((self.facts("ada")["made"], game.state()["attached"]), (4, False))
        self.refusal(-32006, game.frame)
        ada = game.call("agent.export", id="ada")["agent"]
        game.call("agent.import", world="cave", agent=ada)
        game.open.clear()
        game.do("roster", ids=["ada"])
        game.do("attach", world="cave", wait=True)
        self.tool.call("world.step")
        events = game.frame()
        self.assertEqual((started(events), ended(events)), (["work"], []))
        self.assertEqual(game.state(), {"attached": True, "tick": 1, "gaps": 0})
        self.assertEqual(game.driver.heard, [])

    def redirector(self, owner):
        node = Redirector(owner)
        self.addCleanup(node.close)
        return node

    def test_calls_and_games_follow_redirects(self):
        self.start()
        self.populate(["ada"])
        first = self.redirector(self.redirector(self.daemon.address).address)
        self.assertEqual(self.game(first.address).call("agent.get", id="ada")["id"], "ada")
        game = self.game(first.address)
        game.attach(wait=False)
        game.set("ada", made=3)
        self.assertEqual(game.call("agent.get", id="ada")["facts"]["made"], 3)
        self.assertEqual(started(game.frame()), ["work"])

    def test_a_call_that_is_sent_in_circles_fails(self):
        node = self.redirector(None)
        self.refusal(-32007, self.game(node.address).call, "world.get")
        self.assertEqual(node.redirects, 21)

    def test_a_list_of_addresses_outlives_a_node(self):
        data = self.folder()
        self.start("--data", data)
        self.populate(["ada"])
        node = self.redirector(self.daemon.address)
        with socket.socket() as bound:
            bound.bind(("127.0.0.1", 0))
            game = self.game(f"127.0.0.1:{bound.getsockname()[1]}, {node.address}")
            self.assertEqual(game.call("world.get")["agents"], 1)
            game.attach()
            self.assertEqual(started(game.frame()), ["work"])
            self.daemon.kill()
            game.report("ada")
            redirects = node.redirects
            wait_for(lambda: game.frame(0, wait=False) or node.redirects > redirects)
            self.start("--data", data)
            node.owner = self.daemon.address
            self.assertEqual(ended(game.frame()), [("work", "done")])
            self.assertEqual(game.state(), {"attached": True, "tick": 2, "gaps": 0})
