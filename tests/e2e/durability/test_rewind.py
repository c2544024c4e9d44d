"""world.rewind: a copy has the hash that its original had, whatever came in between."""

import copy
import random

from fleet import FleetCase
from harness import ROOT, Case, World, clockwork, read_jsonc, read_scenario, scaled, wait_for

VILLAGE = scaled(read_scenario(ROOT / "config/scenarios/village.json"), 0.01)
BRAINS = [read_jsonc(ROOT / f"config/brains/{name}.json") for name in ("villager", "field")]


class Past:
    def village(self, client, **params):
        for brain in BRAINS:
            client.call("brain.put", brain=brain)
        world = World(client, "default")
        world.call("world.create", **{"clock": "manual", "actions": "simulated", "tick_rate": 2,
                                      "rewind_seconds": 60, **params})
        for spawn in VILLAGE["spawn"]:
            world.call("agent.spawn", **spawn)
        return world

    def disturb(self, world, dice):
        brain = copy.deepcopy(BRAINS[0])
        brain["actions"]["gather"]["cost"] = dice.randrange(1, 9)
        level = {"name": "plain", "grid": {"rows": ["." * dice.randrange(2, 9)] * 5, "cell": 10}}
        dice.choice([
            lambda: world.set("ada", hunger=dice.randrange(100)),
            lambda: world.spawn("villager", count=dice.randrange(1, 4)),
            lambda: world.call("agent.remove", ids=[dice.randrange(100)]),
            lambda: world.client.call("brain.put", brain=brain, worlds="all"),
            lambda: world.client.call("level.put", level=level, worlds=["default"]),
            lambda: world.error("agent.spawn", brain="villager", ids=["ada"]),
        ])()

    def play(self, world, ticks, dice):
        hashes = {}
        for _ in range(ticks):
            while dice.random() < 0.3:
                self.disturb(world, dice)
            tick = world.call("world.step", events=False)["tick"]
            hashes[tick] = world.hash()
        return hashes

    def hash_at(self, world, tick):
        made = world.call("world.rewind", tick=tick, **{"as": "past"})
        self.assertEqual((made["tick"], made["paused"]), (tick, True))
        past = World(world.client, "past")
        found = past.hash()
        past.call("world.delete")
        return found


class Rewind(Past, Case):
    def test_every_tick_of_the_window_has_the_hash_that_it_had(self):
        for seed in range(3):
            world = self.village(self.serve("--workers", 1 + seed).connect(), seed=seed)
            hashes = self.play(world, 200, random.Random(seed))
            state = world.call("world.get")
            self.assertEqual((state["rewind_seconds"], state["rewind_from"]), (60, 80))
            for tick in range(80 + seed, 201, 3):
                self.assertEqual(self.hash_at(world, tick), hashes[tick], tick)
            self.assertEqual(world.hash(), hashes[200])
            for tick in 79, 201:
                error = world.error("world.rewind", tick=tick, **{"as": "past"})
                self.assertEqual((error.code, error.data["rewind_from"]), (-32006, 80))

    def test_a_copy_goes_on_as_its_original_did_unless_it_is_changed(self):
        world = self.village(self.client)
        world.step(40)
        for name in "same", "changed":
            self.client.batch(("server.info", {}), ("world.rewind", {"tick": 10, "as": name}))
        same, changed = World(self.client, "same"), World(self.client, "changed")
        changed.set("ada", hunger=99)
        same.step(30)
        changed.step(30)
        self.assertEqual(same.hash(), world.hash())
        self.assertNotEqual(changed.hash(), world.hash())
        self.assertEqual(world.error("world.rewind", tick=10, **{"as": "same"}).path, "as")

    def test_it_can_be_turned_on_and_off_in_a_live_world(self):
        world = self.village(self.client, rewind_seconds=0)
        world.step(5)
        self.assertEqual(world.error("world.rewind", tick=5, **{"as": "past"}).code, -32006)
        world.call("world.set", rewind_seconds=10)
        before = world.hash()
        self.assertEqual(self.hash_at(world, 5), before)
        world.step(5)
        self.assertEqual(self.hash_at(world, 5), before)
        world.call("world.set", rewind_seconds=0)
        self.assertNotIn("rewind_from", world.call("world.get"))

    def test_the_window_shrinks_to_fit_its_memory(self):
        daemon = self.serve("--config", self.write("c.json", {"limits": {"rewind_bytes": 100000}}))
        world = self.village(daemon.connect(), rewind_seconds=1000)
        hashes = self.play(world, 300, random.Random(1))
        first = world.call("world.get")["rewind_from"]
        self.assertGreater(first, 100)
        self.assertEqual(self.hash_at(world, first), hashes[first])
        self.assertIn("limits.rewind_bytes", daemon.log())

    def test_a_real_time_world_is_not_disturbed(self):
        world = self.village(self.client, clock="realtime", tick_rate=100)
        wait_for(lambda: world.call("world.get")["tick"] > 20)
        self.assertEqual(self.hash_at(world, 15), self.hash_at(world, 15))
        self.assertFalse(world.call("world.get")["paused"])

    def test_a_copy_and_the_setting_outlast_a_crash_and_replay(self):
        folder = self.folder()
        daemon = self.serve("--data", folder / "data", "--record", folder / "recording")
        world = self.village(daemon.connect())
        hashes = self.play(world, 20, random.Random(2))
        world.call("world.rewind", tick=7, **{"as": "kept"})
        daemon.kill()
        clockwork("replay", folder / "recording")
        for _ in range(2):
            daemon = self.serve("--data", folder / "data")
            client = daemon.connect()
            self.assertEqual(World(client, "kept").hash(), hashes[7])
            self.assertEqual(client.call("world.get")["rewind_seconds"], 60)
            daemon.stop()

    def test_a_token_needs_both_worlds(self):
        tokens = [{"name": "eu", "token": "eu", "access": "game", "worlds": ["eu-*"]}]
        daemon = self.serve("--config", self.write("c.json", {"token": "all", "tokens": tokens}))
        client = daemon.connect()
        client.call("server.auth", token="all")
        for name in "eu-1", "us-1":
            client.call("world.create", world=name, clock="manual", rewind_seconds=1)
        client.call("server.auth", token="eu")
        for source, name in ("eu-1", "us-2"), ("us-1", "eu-2"):
            error = client.error("world.rewind", world=source, tick=0, **{"as": name})
            self.assertEqual(error.code, -32003)
        client.call("world.rewind", world="eu-1", tick=0, **{"as": "eu-2"})


class InAFleet(Past, FleetCase):
    def test_the_copy_is_made_on_the_node_of_its_original(self):
        world = self.village(self.node().client)
        self.node()
        hashes = self.play(world, 10, random.Random(3))
        self.assertEqual(self.hash_at(world, 4), hashes[4])
