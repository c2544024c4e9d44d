"""A world's long tick or request delays only that world.

The long work here would take hours, so nothing depends on timing. Its daemon is killed.
"""

import select

from harness import Case, World, wait_for

GOSSIP = {"name": "gossip", "facts": {"news": 0, "heard": 0}, "think": {"every": 0},
          "queries": {"others": {"where": " + ".join(["it.news"] * 100) + " > news"}},
          "sensors": {"listen": ["heard = count(others)"]}}
CLOCK = {"name": "clock", "facts": {"beats": 0}, "think": {"every": 0},
         "sensors": {"beat": ["beats += 1"]}}


class Neighbours(Case):
    def start(self, workers):
        self.daemon = self.serve("--workers", workers, "--data", self.folder())
        self.addCleanup(lambda daemon=self.daemon: daemon.final_log is None and daemon.kill())
        client = self.daemon.connect()
        for brain in GOSSIP, CLOCK:
            client.call("brain.put", brain=brain)
        for name, clock in ("stepped", "manual"), ("live", "realtime"):
            client.call("world.create", world=name, clock=clock, tick_rate=100)
            World(client, name).spawn("clock", "a")
        return client

    def send(self, method, **params):
        client = self.daemon.connect()
        client.send(client.request(method, **params))
        return client

    def stall(self, name):
        client = self.daemon.connect()
        client.call("world.create", world=name, clock="manual")
        client.call("agent.spawn", world=name, brain="gossip", count=30000)
        client.send(client.request("world.step", world=name, ticks=10000))
        return client

    def assert_others_go_on(self, client, waiting):
        tick = client.call("world.get", world="live")["tick"]
        wait_for(lambda: client.call("world.get", world="live")["tick"] > tick + 5)
        stepped = World(client, "stepped")
        stepped.step(3)
        stepped.call("world.save", name="slot")
        client.call("world.load", world="copy", name="slot")
        client.call("brain.put", brain=CLOCK, worlds=["stepped", "live", "copy"])
        client.call("world.delete", world="copy")
        self.assertIn("slow-0", [world["world"] for world in client.call("world.list")["worlds"]])
        self.assertTrue(client.call("server.stats")["worlds"])
        self.assertEqual(select.select([each.socket for each in waiting], [], [], 0)[0], [])
        self.assertNotIn("Sanitizer", self.daemon.log())
        self.daemon.kill()

    def test_long_ticks_on_every_worker_stop_no_other_world(self):
        for workers in 1, 2:
            client = self.start(workers)
            self.assert_others_go_on(
                client, [self.stall(f"slow-{number}") for number in range(workers)])

    def test_a_world_that_overruns_goes_on_beside_an_endless_tick(self):
        client = self.start(1)

        def stats(name):
            return next(each for each in client.call("server.stats")["worlds"]
                        if each["world"] == name)

        def await_ticks(name, count):
            tick = stats(name)["tick"]
            wait_for(lambda: stats(name)["tick"] >= tick + count)

        for name in "slow-0", "late":
            client.call("world.create", world=name, tick_rate=1000)
            while stats(name)["last_tick_ms"]["think"] < 8:
                client.call("agent.spawn", world=name, brain="gossip", count=20)
                await_ticks(name, 2)
        client.call("agent.spawn", world="slow-0", brain="gossip", count=30000)
        await_ticks("late", 5)
        self.assert_others_go_on(client, [])

    def test_a_small_world_that_turns_slow_leaves_the_network_thread_free(self):
        client = self.start(2)
        slow = World(self.daemon.connect(), "slow-0")
        slow.client.call("brain.put", brain={**CLOCK, "name": "gossip"})
        slow.call("world.create", clock="manual")
        slow.spawn("gossip", count=2000)
        for _ in range(50):
            slow.step()
        cubic = {**GOSSIP, "queries": {**GOSSIP["queries"], "all": {"where": "count(others) > 0"}},
                 "sensors": {"listen": ["heard = count(all)"]}}
        slow.client.call("brain.put", brain=cubic, worlds=["slow-0"])
        World(client, "stepped").step(20)  # until the upgrade has let go of the world
        slow.client.send(slow.client.request("world.step", world="slow-0"))
        self.assert_others_go_on(client, [slow.client])

    def test_an_upgrade_that_waits_for_a_slow_world_holds_no_other(self):
        client = self.start(2)
        slow = self.stall("slow-0")
        self.send("brain.put", brain=CLOCK, worlds=["live", "slow-0", "stepped"])
        self.assert_others_go_on(client, [slow])

    def test_an_upgrade_does_not_queue_behind_searches(self):
        endless = {"name": "endless", "facts": {"x": 1, "y": 1},
                   "actions": {"a": {"effects": ["x += y"]}, "b": {"effects": ["y += x"]}},
                   "goals": {"odd": {"wants": "x * y == 0.5"}}}
        client = self.start(2)
        searching = [self.send("plan.solve", brain=endless, max_nodes=10_000_000) for _ in range(4)]
        wait_for(lambda: client.call("server.stats")["background_jobs"] == 4)
        client.call("brain.put", brain=CLOCK, worlds=["live"])
        self.assertEqual(select.select([each.socket for each in searching], [], [], 0)[0], [])

    def test_large_worlds_are_saved_and_hashed_from_copies_to_the_same_result(self):
        """In the middle of a batch a world is encoded in place."""
        world = self.world(CLOCK)
        world.spawn("clock", count=3000)
        world.step(2)
        hashed, saved, _ = self.client.batch(("world.get", {}), ("world.save", {}),
                                             ("server.info", {}))
        self.assertEqual(world.hash(), hashed["hash"])
        self.assertEqual(world.call("world.save"), saved)
