"""Packed columns, in agent.set and in subscriptions, and stored lists of ids."""

import math
import random

from harness import Case, World
from packed import pack, unpack

UNIT = {"name": "unit", "facts": {
    "hp": {"type": "number", "min": 0, "max": 100}, "ammo": {"type": "int"}, "armed": False,
    "foe": {"type": "agent"}, "mood": {"type": "enum", "values": ["calm", "angry"]},
    "route": {"type": "list", "of": {"type": "int"}}}}
OTHER = {"name": "other", "facts": {"hp": {"type": "int"}}}


def flat(vectors):
    return [number for vector in vectors for number in vector]


class Writing(Case):
    def test_a_packed_column_does_what_its_list_does(self):
        worlds = [self.world(UNIT, name=name) for name in ("listed", "packed")]
        for seed, count in enumerate([0, 1, 2, 3, 65, 200]):
            draw = random.Random(seed)
            ids = draw.sample(range(-10**9, 10**9), count)
            for world in worlds:
                world.call("agent.spawn", brain="unit", ids=ids[1:])
            positions = [[draw.randrange(-999, 999) / 8 for _ in range(3)] for _ in ids]
            columns = {"hp": [draw.uniform(-20, 120) for _ in ids],
                       "ammo": [draw.randrange(-9, 9) for _ in ids],
                       "armed": [draw.random() < 0.5 for _ in ids], "foe": ids[::-1]}
            kinds = {"hp": "f64", "ammo": draw.choice(["i32", "f32"]), "armed": "bool",
                     "foe": "i32"}
            listed = worlds[0].call("agent.set", ids=ids,
                                    columns={**columns, "position": positions})
            packed = worlds[1].call(
                "agent.set", ids=pack(draw.choice(["i32", "f64"]), ids),
                columns={**{name: pack(kinds[name], each) for name, each in columns.items()},
                         "position": pack(draw.choice(["f32", "f64"]), flat(positions))})
            self.assertEqual(packed, listed)
            self.assertEqual(packed["missing"][:1], ids[:1])
            self.assertEqual(worlds[0].hash(), worlds[1].hash())

    def test_bad_columns_are_refused_by_name_and_change_nothing(self):
        world = self.world(UNIT)
        world.spawn("unit", 1, 2)
        before = world.hash()
        for name, column, path, cause in [
                ("hp", pack("f32", [1]), "", "expected 2 packed values"),
                ("hp", pack("f32", [1] * 6), "", "expected 2 packed values"),
                ("position", pack("f32", [1, 2]), "", "expected 6 packed numbers"),
                ("hp", pack("f32", [1, math.nan]), "[1]", "NaN"),
                ("position", pack("f32", [0, 0, 0, 0, math.inf, 0]), "[1]", "infinity"),
                ("position", pack("f64", [1e300, 0, 0, 0, 0, 0]), "[0]", "infinity"),
                ("ammo", pack("f32", [1, 1.5]), "[1]", "an integer"),
                ("armed", pack("bool", [1, 2]), "[1]", "0 or 1"),
                ("armed", pack("i32", [1, 0]), "[0]", "true or false"),
                ("route", pack("i32", [1, 0]), "[0]", "cannot take these packed"),
                ("hp", {"f32": "AAAA"}, "", "not a whole number"),
                ("hp", {"f32": "AA AAAAAAAA="}, "", "base64"),
                ("hp", {"f16": ""}, "", "'f32'")]:
            with self.subTest(name=name, cause=cause):
                error = world.error("agent.set", ids=[1, 2], id_list="all",
                                    columns={"facing": [[1, 0, 0]] * 2, name: column})
                self.assertEqual(error.path, f"columns.{name}{path}")
                self.assertIn(cause, error.message)
        self.assertEqual(world.error("agent.set", ids=pack("f64", [1, 0.5]), columns={}).path,
                         "ids[1]")
        self.assertEqual(world.hash(), before)
        self.assertEqual(world.error("agent.set", id_list="all", columns={}).path, "id_list")

    def test_partial_drops_only_the_bad_cell(self):
        world = self.world(UNIT)
        world.spawn("unit", 1, 2)
        result = world.call("agent.set", ids=[1, 2], partial=True,
                            columns={"hp": pack("f32", [math.nan, 7])})
        self.assertEqual([(each["id"], each["fact"]) for each in result["rejected"]], [(1, "hp")])
        self.assertEqual([world.facts(each)["hp"] for each in (1, 2)], [0, 7])

    def test_a_stored_list_follows_its_ids_across_removals_and_a_crash(self):
        data = self.folder()
        daemon = self.serve("--data", data)
        client = daemon.connect()
        client.call("brain.put", brain=UNIT)
        client.call("world.create", clock="manual")
        world = World(client, "default")
        world.spawn("unit", "ada", "bo")
        before = world.hash()
        world.call("agent.set", ids=["ada", "bo", "cy"], id_list="squad", columns={})
        self.assertEqual(world.hash(), before)
        for stop in daemon.stop, None:  # from a checkpoint, then from the log
            world.call("agent.remove", ids=["ada"])
            world.spawn("unit", "cy" if stop else "ada")
            missing = world.call("agent.set", id_list="squad",
                                 columns={"hp": pack("f32", [1, 2, 3])})["missing"]
            self.assertEqual(missing, ["ada"] if stop else [])
            before = world.hash()
            (stop or daemon.kill)()
            daemon = self.serve("--data", data)
            world = World(daemon.connect(), "default")
            self.assertEqual(world.hash(), before)
        self.assertEqual([world.facts(each)["hp"] for each in ("ada", "bo", "cy")], [1, 2, 3])

    def test_lists_are_limited_and_can_be_deleted(self):
        world = self.world(UNIT)
        for number in range(64):
            world.call("agent.set", ids=[1], id_list=f"l{number}", columns={})
        self.assertEqual(world.error("agent.set", ids=[1], id_list="more", columns={}).code, -32004)
        world.call("agent.set", ids=[], id_list="l3", columns={})
        self.assertEqual(world.call("agent.set", ids=[1], id_list="more", columns={})["missing"],
                         [1])


class Watching(Case):
    FACTS = ["position", "hp", "ammo", "armed", "mood", "route"]
    AREA = {"min": [0, -1, 0], "max": [5, 1, 9]}

    def follow(self, client, mirror):
        params = client.notification()
        for agent in params.get("gone", []):
            del mirror[agent]
        for name, column in params.get("changes", {}).items():
            ids, values = unpack(column["ids"]), unpack(column["values"])
            if len(values) == 3 * len(ids):
                values = [values[at:at + 3] for at in range(0, len(values), 3)]
            self.assertEqual(len(ids), len(values))
            for agent, value in zip(ids, values):
                mirror.setdefault(agent, {})[name] = value
        return params

    def churn(self, world, draw, present, pool):
        leaving = draw.sample(sorted(present, key=str), draw.randrange(len(present) // 3 + 1))
        world.call("agent.remove", ids=leaving)
        present.difference_update(leaving)
        for agent in draw.sample(pool, draw.randrange(12)):
            if agent not in present:
                world.spawn("other" if agent == "x" else "unit", agent)
                present.add(agent)
        world.call("agent.set", partial=True, agents=[
            {"id": agent, "facts": {
                "position": [draw.randrange(80) / 8, 0, 1], "hp": draw.randrange(3),
                "ammo": draw.randrange(2), "armed": draw.random() < 0.5,
                "route": [1] * draw.randrange(2)}}
            for agent in sorted(present, key=str) if draw.random() < 0.6])

    def test_a_mirror_equals_the_world_while_agents_come_and_go(self):
        for seed in range(8):
            draw = random.Random(seed)
            world = self.world(UNIT, OTHER, name=f"w{seed}")
            pool = [*range(60), *(["ada", "x", 10**12] if seed % 2 else [])]
            viewers = [(self.default_daemon.connect(), {}, packed, area)
                       for packed in (True, False) for area in (None, self.AREA)]
            for client, _, packed, area in viewers:
                client.call("subscribe", world=world.name, types=[], watch=self.FACTS,
                            packed=packed, area=area)
            present = set()
            for _ in range(12):
                self.churn(world, draw, present, pool)
                world.step()
                truth = {agent["id"]: {name: value for name, value in agent["facts"].items()
                                       if name in self.FACTS}
                         for agent in world.call("agent.list", fields=["facts"])["agents"]}
                for client, mirror, _, area in viewers:
                    self.follow(client, mirror)
                    self.assertEqual(mirror, {agent: facts for agent, facts in truth.items()
                                              if not area or facts["position"][0] <= 5})

    def test_each_type_has_its_packing(self):
        world = self.world(UNIT)
        world.spawn("unit", 7)
        world.call("subscribe", types=[], watch=self.FACTS, packed=True)
        world.call("world.step", events=False)
        changes = world.client.notification()["changes"]
        self.assertEqual(changes["hp"]["ids"], pack("i32", [7]))
        self.assertEqual({name: column["values"] for name, column in changes.items()}, {
            "position": pack("f32", [0, 0, 0]), "hp": pack("f64", [0]), "ammo": pack("i32", [0]),
            "armed": pack("bool", [0]), "mood": ["calm"], "route": [[]]})
