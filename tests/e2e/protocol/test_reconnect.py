"""Coming back after a dropped connection: world.attach, `since` and run tokens."""

from harness import Case, World, ended, of_type, wait_for
from test_subscriptions import WORKER, Watched, read_events, read_tick


class Attach(Case):
    def setUp(self):
        self.daemon = self.serve()
        self.default_client = self.daemon.connect()
        self.old = self.world(WORKER)
        self.old.spawn("worker", "ann", "bob", 7)
        self.lease = self.old.call("world.attach")["lease"]
        self.new = World(self.daemon.connect(), "default")

    def test_a_returning_game_leaves_no_ghosts_and_learns_the_open_actions(self):
        starts = of_type(self.old.step(), "action.start")
        result = self.new.call("world.attach", roster=["7", "ann", "cat"])
        self.assertEqual(result, {"tick": 1, "running": [starts[0], starts[2]],
                                  "missing": ["cat"], "removed": 1, "lease": result["lease"],
                                  "sequence": 0})
        self.assertEqual(ended(self.new.step(), agent="bob"), [("work", "cancelled")])
        self.assertEqual(self.new.report(result["running"][0]), [])

    def test_a_bad_roster_changes_nothing(self):
        self.assertEqual(self.new.error("world.attach", roster=["ann", ""]).path, "roster[1]")
        self.assertEqual(self.old.call("world.get")["agents"], 3)
        self.assertTrue(self.old.step())

    def test_the_last_game_is_fenced_from_that_world_alone(self):
        self.new.call("world.attach")
        before = self.old.hash()
        for method, params in [("world.step", {}), ("agent.remove", {"ids": ["ann"]}),
                               ("action.report", {"reports": []}), ("world.delete", {})]:
            self.assertEqual(self.old.error(method, **params).code, -32005)
        error = self.client.error("brain.put", brain=WORKER, worlds=["default"])
        self.assertEqual((error.code, error.path), (-32005, "worlds[0]"))
        self.assertEqual(self.old.hash(), before)
        self.world(name="other").call("world.attach")
        self.assertEqual(self.old.error("world.step").code, -32005)
        self.assertTrue(World(self.daemon.connect(), "default").step())

    def test_a_fence_outlasts_the_new_game_until_the_old_attaches_again(self):
        self.new.call("world.attach")
        self.new.client.close()
        wait_for(lambda: self.client.call("server.stats")["connections"] == 1)
        self.assertEqual(self.old.error("world.step").code, -32005)
        self.old.call("world.attach")
        self.assertTrue(self.old.step())

    def test_a_lease_carries_a_game_to_its_next_connection(self):
        self.assertEqual(self.new.call("world.attach", lease=self.lease)["lease"], self.lease)
        self.assertEqual(self.old.error("world.step").code, -32005)
        self.assertTrue(self.new.step())

    def test_a_replaced_games_lease_is_refused_and_its_roster_removes_nobody(self):
        self.assertGreater(self.new.call("world.attach")["lease"], self.lease)
        returned = World(self.daemon.connect(), "default")
        error = returned.error("world.attach", lease=self.lease, roster=[])
        self.assertEqual((error.code, error.path), (-32005, "lease"))
        self.assertEqual(self.new.call("world.get")["agents"], 3)
        self.assertTrue(self.new.step())
        self.assertEqual(returned.error("world.attach", lease=0).path, "lease")

    def test_a_lease_that_was_never_issued_is_refused(self):
        unattached = self.world(WORKER, name="other")
        unattached.spawn("worker", "ann")
        for world, leases in [(self.new, [self.lease + 1]), (unattached, [self.lease])]:
            for lease in [*leases, 1, 12345, 1700000000000, 2 ** 53 - 1]:
                error = world.error("world.attach", lease=lease, roster=[])
                self.assertEqual((error.code, error.path), (-32005, "lease"))
            self.assertGreater(world.call("world.get")["agents"], 0)
        self.old.call("world.delete")
        self.assertEqual(self.world().error("world.attach", lease=self.lease).code, -32005)

    def test_after_a_restart_the_later_lease_wins(self):
        later = self.new.call("world.attach")["lease"]
        self.daemon.kill()
        restarted = self.serve()
        old, new, newest = (World(restarted.connect(), "default") for _ in range(3))
        old.call("world.create", clock="manual")
        old.call("world.attach", lease=self.lease)
        new.call("world.attach", lease=later)
        self.assertEqual(old.error("world.attach", lease=self.lease).code, -32005)
        newest.call("world.delete")
        newest.call("world.create")
        newest.call("world.attach")
        self.assertEqual(new.error("world.attach", lease=later).code, -32005)

    def test_run_tokens_are_not_reused_by_a_new_world_or_daemon(self):
        runs = []
        for client in [self.client, self.client, self.serve().connect()]:
            self.default_client = client
            world = self.world(WORKER, name="again")
            world.spawn("worker", "ann")
            start = world.step_until("action.start")
            for run in runs:
                self.assertEqual(world.report({**start, "run": run}), [run])
            runs.append(start["run"])
            world.call("world.delete")
        self.assertEqual(len(set(runs)), 3)


class Since(Watched):
    def leave(self):
        self.viewer.close()
        wait_for(lambda: self.client.call("server.stats")["subscriptions"] == 0)
        self.viewer = self.daemon.connect()

    def test_resumes_with_every_missed_event(self):
        world = self.start()
        self.viewer.call("subscribe")
        world.step()
        cursor = self.viewer.notification()["cursor"]
        self.leave()
        missed = world.step(9)
        self.viewer.call("subscribe", since=cursor)
        self.assertEqual(self.viewer.notifications, [])
        self.assertEqual(read_events(self.viewer, 9), missed)
        live = world.step(4)
        self.assertEqual(read_events(self.viewer, 4), live)

    def test_resumes_in_the_middle_of_a_split_tick(self):
        world = self.start(count=20, notification_bytes=1000)
        self.viewer.call("subscribe")
        events = world.step()
        first = read_tick(self.viewer)[0]
        self.assertTrue(first["more"])
        self.leave()
        self.viewer.call("subscribe", since=first["cursor"])
        self.assertEqual(first["events"] + read_events(self.viewer, 1), events)

    def test_says_when_the_events_are_gone(self):
        world = self.start(backlog_ticks=5)
        cursor = self.viewer.call("subscribe")["cursor"]
        self.leave()
        events = world.step(5)
        self.viewer.call("subscribe", since=cursor)
        self.assertEqual(read_events(self.viewer, 5), events)
        self.leave()
        for ticks in [1, 20]:
            world.step(ticks)
            error = self.viewer.error("subscribe", since=cursor)
            self.assertEqual((error.code, error.path), (-32006, "since"))

    def test_refuses_a_cursor_from_elsewhere(self):
        world = self.start()
        cursor = self.viewer.call("subscribe")["cursor"]
        world.call("world.delete")
        self.assertEqual(self.world().error("subscribe", since=cursor).code, -32006)
        self.assertEqual(self.start().error("subscribe", since=cursor).code, -32006)
        self.assertEqual(self.client.error("subscribe", since="yesterday").code, -32602)
