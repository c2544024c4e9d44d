"""A world records only the events that somebody asked for, and `since` never misses one."""

import random

from harness import RpcError
from test_subscriptions import Watched, read_events


class Backlog(Watched):
    def leave(self):
        self.viewer.call("unsubscribe")
        self.viewer.notifications.clear()

    def refusal(self, **params):
        error = self.viewer.error("subscribe", **params)
        return error.code, error.path

    def test_a_viewer_of_one_agent_resumes_with_its_events_alone(self):
        world = self.start(count=200)
        cursor = self.viewer.call("subscribe", ids=[130, "late"])["cursor"]
        self.leave()
        world.call("world.step", ticks=3, events=False)
        world.spawn("worker", "late")
        world.call("world.step", ticks=6, events=False)
        for wider in [{}, {"ids": [130, 131]}, {"types": ["emit"]}]:
            self.assertEqual(self.refusal(since=cursor, **wider), (-32006, "since"))
        self.viewer.call("subscribe", ids=["130", "late"], since=cursor)
        heard = read_events(self.viewer, 9)

        twin = self.world(name="twin", actions="simulated")
        twin.spawn("worker", *range(200))
        twin.step(3)
        twin.spawn("worker", "late")
        twin.step(6)
        self.assertEqual({event["agent"] for event in heard}, {130, "late"})
        self.assertEqual([{**event, "run": 0} for event in heard],
                         [{**event, "run": 0} for event in twin.events
                          if event["agent"] in (130, "late")])
        self.assertEqual(world.hash(), twin.hash())

    def test_a_watcher_keeps_no_events_and_still_resumes(self):
        world = self.start()
        cursor = self.viewer.call("subscribe", types=[], watch=["jobs"])["cursor"]
        self.leave()
        world.step(2)
        self.assertEqual(self.refusal(since=cursor), (-32006, "since"))
        self.viewer.call("subscribe", types=[], watch=["jobs"], since=cursor)
        self.assertEqual([self.viewer.notification()["tick"] for _ in range(2)], [1, 2])

    def test_very_many_ids_are_all_heard(self):
        world = self.start(count=4)
        cursor = self.viewer.call("subscribe", ids=list(range(1, 3000)))["cursor"]
        self.leave()
        events = world.step(5)
        self.viewer.call("subscribe", ids=list(range(1, 3000)), since=cursor)
        self.assertEqual(read_events(self.viewer, 5), [each for each in events if each["agent"]])

    def test_a_resume_is_exact_or_refused_and_its_own_filter_is_never_refused(self):
        backlog, chance = 6, random.Random(1)
        world = self.start(count=5, backlog_ticks=backlog)
        now, cursors, outcomes = 0, [], set()
        for _ in range(150):
            ids = chance.sample(range(5), chance.randrange(3))
            wanted = chance.choice([{"ids": ids}] * 8 + [{"types": []}, {}])
            if cursors:
                tick, cursor, own = chance.choice(cursors[-5:])
                wanted = chance.choice([wanted, own])
                try:
                    self.viewer.call("subscribe", since=cursor, **wanted)
                except RpcError as error:
                    self.assertEqual(error.code, -32006)
                    self.assertTrue(wanted != own or now - tick > backlog)
                    outcomes.add("refused")
                else:
                    self.assertEqual(read_events(self.viewer, now - tick), [
                        event for event in world.events if event["tick"] > tick
                        and "types" not in wanted
                        and event["agent"] in wanted.get("ids", range(5))])
                    outcomes.add("own" if wanted == own else "other")
            cursors.append((now, self.viewer.call("subscribe", **wanted)["cursor"], wanted))
            self.leave()
            ticks = chance.randrange(4)
            world.step(ticks)
            now += ticks
        self.assertEqual(outcomes, {"refused", "own", "other"})
