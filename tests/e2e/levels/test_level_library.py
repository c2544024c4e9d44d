"""Levels in the library and in worlds, and the questions that can be asked of them."""

import math

from harness import clockwork, without_use
from samples import MethodCase

KEEP = {"name": "keep",
        "grid": {"rows": ["....#....", "....#....", ".........", "....#....", ".~..#...."]},
        "doors": {"gate": {"from": [4.5, 2], "to": [4.5, 3], "open_when": "open"}}}
ENDS = {"from": [1, 0, 1], "to": [8, 0, 1]}
ROUND_THE_WALL = 2 * math.hypot(3, 1) + 1


class Library(MethodCase):
    def test_put_get_list_delete(self):
        call = self.client.call
        self.assertEqual(call("level.put", level=KEEP)["version"], 1)
        self.world(level="keep")
        self.assertEqual(call("level.put", level=KEEP)["outdated"], [])
        self.assertEqual(call("level.put", level={**KEEP, "doors": {}})["outdated"], ["default"])
        self.assertEqual(call("level.get", name="keep")["level"]["grid"], KEEP["grid"])
        self.assertEqual(call("level.list")["levels"], [{"name": "keep", "version": 3}])
        self.assertEqual(call("level.delete", name="keep")["worlds"], ["default"])
        self.assertEqual(call("world.get")["level"], "keep")
        self.refused(None, "world.create", {"world": "b", "level": "keep"}, -32001, "level")

    def test_a_refused_put_changes_nothing(self):
        self.limited(levels=1)
        self.world(facts={"open": 3})
        self.refused(None, "level.put", {"level": {"name": "a", "wkt": "POLYGON(("}}, -32602, "wkt")
        self.refused(None, "level.put", {"level": KEEP, "worlds": ["x"]}, -32001, "worlds[0]")
        self.refused(None, "level.put", {"level": KEEP, "worlds": ["default"]}, -32602,
                     "worlds[0]", "must be a bool")
        self.assertEqual(self.client.call("level.list")["levels"], [])
        self.client.call("level.put", level=KEEP)
        self.refused(None, "level.put", {"level": {**KEEP, "name": "b"}}, -32004, "")

    def test_a_put_may_be_anywhere_in_a_batch(self):
        put, path = ("level.put", {"level": KEEP}), ("level.path", {"level": "keep", **ENDS})
        self.assertEqual(len(self.client.batch(put, path, put, path)), 4)
        self.assertEqual(self.client.call("level.get", name="keep")["version"], 2)

    def test_paths_traces_and_nearest_places(self):
        call = self.client.call
        call("level.put", level=KEEP)
        path = call("level.path", level="keep", **ENDS)
        self.assertEqual(path["points"], [[1, 0, 1], [4, 0, 2], [5, 0, 2], [8, 0, 1]])
        self.assertAlmostEqual(path["length"], ROUND_THE_WALL)
        for params in {"radius": 0.6}, {"closed": ["gate"]}:
            self.assertEqual(call("level.path", level="keep", **ENDS, **params)["status"],
                             "unreachable")
        trace = call("level.trace", level="keep", **ENDS)
        self.assertEqual((trace["clear"], trace["visible"], trace["point"]),
                         (False, False, [4, 0, 1]))
        trace = call("level.trace", level="keep", **{"from": [0.5, 4.5], "to": [3, 4.5]})
        self.assertEqual((trace["clear"], trace["visible"]), (False, True))
        near = call("level.nearest", level="keep", point=[4.1, 0.5], radius=0.25)
        self.assertAlmostEqual(near["distance"], 0.35, 4)
        self.refused(None, "level.path", {"level": "keep", **ENDS, "to": [1]}, -32602, "to")

    def test_doors_follow_their_facts(self):
        self.client.call("level.put", level=KEEP)
        world = self.world(level="keep")
        self.assertEqual(world.call("level.path", **ENDS)["status"], "unreachable")
        world.call("world.set", facts={"open": True})
        self.assertEqual(world.call("level.path", **ENDS)["status"], "found")
        self.refused(world, "world.set", {"facts": {"open": 1}}, -32602, "facts.open", "bool")

    def test_saves_journals_and_checkpoints_hold_levels(self):
        data = self.folder()
        daemon = self.serve("--data", data)
        client = daemon.connect()
        client.call("level.put", level={**KEEP, "doors": {}})
        client.call("world.create", level="keep", clock="manual", facts={"open": False})
        client.call("level.put", level=KEEP, worlds=["default"])
        save, before = client.call("world.save")["save"], without_use(client.call("world.get"))
        for _ in "journal", "checkpoint":
            daemon.kill()
            daemon = self.serve("--data", data)
            client = daemon.connect()
            self.assertEqual(without_use(client.call("world.get")), before)
            self.assertEqual(client.call("level.get", name="keep")["version"], 2)
        self.client.call("world.load", save=save)
        self.assertEqual(without_use(self.client.call("world.get")), before)
        self.assertEqual(self.client.call("level.path", **ENDS)["status"], "unreachable")

    def test_a_scenario_names_a_level_file(self):
        folder = self.folder()
        scenario = self.write("s.json", {"level": "room.wkt", "spawn": []}, folder)
        self.assertIn("room.wkt", clockwork("check", scenario, status=1).stdout)
        (folder / "room.wkt").write_text("POLYGON((0 0, 4 4, 4 0, 0 4, 0 0))")
        self.assertIn("cross", clockwork("check", scenario, status=1).stdout)
        (folder / "room.wkt").write_text("POLYGON((0 0, 4 0, 4 4, 0 4, 0 0))")
        client = self.serve(scenario).connect()
        self.assertEqual(client.call("world.get")["level"], "room")
        self.assertEqual(client.call("level.get", name="room")["worlds"], ["default"])
