"""What a game needs of a restarted daemon: its lease, its cursor, and its reports."""

import random
import shutil

from harness import ROOT, World, of_type, wait_for
from test_recovery import DataCase
from test_replay import split_records

BELL = {"name": "bell", "facts": {"rings": 0}, "think": {"every": 0},
        "sensors": {"ring": ["rings += 1", "emit('ring', count = rings)"]}}


class Leases(DataCase):
    def test_a_replaced_game_stays_fenced(self):
        world = self.populate(self.start())
        for end in ["kill", "kill", "stop"]:
            replaced = world.call("world.attach")["lease"]
            lease = world.call("world.attach")["lease"]
            for _ in range(2):
                getattr(self.daemon, end)()
                world.client = self.start()
                for wrong in [replaced, lease + 1]:
                    self.assertEqual(world.error("world.attach", lease=wrong, roster=[]).code,
                                     -32005)
                self.assertEqual(world.call("world.get")["agents"], 2)
            self.assertEqual(world.call("world.attach", lease=lease)["lease"], lease)

    def test_a_lease_that_a_power_cut_undid_still_holds(self):
        world = self.populate(self.start())
        replaced = world.call("world.attach")["lease"]
        earlier = self.world_log.read_bytes()
        lease = world.call("world.attach")["lease"]
        self.daemon.kill()
        self.world_log.write_bytes(earlier)
        world.client = self.start()
        world.call("world.attach", lease=lease)
        self.assertEqual(world.error("world.attach", lease=replaced).code, -32005)


class Cursors(DataCase):
    def bells(self, client, **params):
        client.call("brain.put", brain=BELL)
        client.call("world.create", **params)
        world = World(client, "default")
        world.spawn("bell", *range(6))
        return world

    def test_every_event_arrives_once_over_many_restarts(self):
        """What world.step returned says what the subscriber must get."""
        for seed, wanted in enumerate([{}, {"ids": [1, "4"]}, {"types": ["emit"]}]):
            draw = random.Random(seed)
            shutil.rmtree(self.data, ignore_errors=True)
            limits = {"notification_bytes": 256}
            world = self.bells(self.start(limits=limits), clock="manual")
            cursor, heard = world.call("subscribe", **wanted)["cursor"], []
            for _ in range(8):
                if draw.random() < 0.5:
                    self.daemon.connect().call("subscribe", ids=[draw.randrange(6)])
                world.step(draw.randrange(4))
                for notification in world.client.notifications[:draw.randrange(12)]:
                    heard += notification["params"]["events"]
                    cursor = notification["params"]["cursor"]
                for _ in range(draw.randrange(1, 3)):
                    draw.choice([self.daemon.kill, self.daemon.stop])()
                    world.client = self.start(limits=limits,
                                              checkpoint_bytes=draw.choice([1, 1 << 30]))
                    world.step(draw.randrange(3))
                world.call("subscribe", since=cursor, **wanted)
            world.step()
            heard += [event for each in world.client.notifications
                      for event in each["params"]["events"]]
            agents = [1, 4] if "ids" in wanted else range(6)
            self.assertEqual(heard, [event for event in world.events if event["agent"] in agents])
            self.daemon.stop()

    def test_a_real_time_world_loses_no_emit(self):
        world = self.bells(self.start(), tick_rate=20)
        world.call("subscribe", ids=[0])
        last = world.client.notification()
        for end in ["stop", "kill"]:
            getattr(self.daemon, end)()
            world.client = self.start()
            wait_for(lambda: world.call("world.get")["tick"] > last["tick"] + 2)
            world.call("subscribe", ids=[0], since=last["cursor"])
            count = last["events"][0]["data"]["count"]
            for step in (1, 2, 3):
                last = world.client.notification()
                self.assertEqual(last["events"][0]["data"]["count"], count + step)

    def test_a_cursor_of_lost_ticks_is_refused_after_they_have_run_again(self):
        world = self.bells(self.start(), clock="manual")
        world.call("subscribe")
        world.step()
        earlier = self.world_log.read_bytes()
        world.step()
        kept, lost = (each["params"]["cursor"] for each in world.client.notifications)
        self.daemon.kill()
        self.world_log.write_bytes(earlier)
        world.client = self.start()
        world.step(3)
        self.assertEqual(world.error("subscribe", since=lost).code, -32006)
        world.call("subscribe", since=kept)

    def test_the_backlogs_limit_holds_across_a_restart(self):
        world = self.bells(self.start(), clock="manual")
        cursor = world.call("subscribe")["cursor"]
        world.step(6)
        world.client = self.crash_and_start(limits={"backlog_ticks": 5})
        self.assertEqual(world.error("subscribe", since=cursor).code, -32006)


class FormatOne(DataCase):
    """A journal that 0.1.0 left at a crash.

    Its agents 'a' and 'b' `work` whenever `ready` is set, for one `gold` each time. A game
    attached, and then three times set `ready`, stepped, and reported both with a `note` and the
    fact `seenN`. It sent each report twice, the second time with a note of -1.
    """

    def recover(self, without=()):
        """Leaving requests out makes the replay diverge, as another simulation would."""
        records = split_records((ROOT / "tests" / "fixtures" / "journal-1-reports").read_bytes())
        self.data.mkdir(parents=True)
        self.written = b"".join(record for record in records
                                if not any(mark in record for mark in without))
        self.journal.write_bytes(self.written)
        return World(self.start(), "default")

    def assert_reported(self, world, gold):
        for agent in "ab":
            facts = world.facts(agent)
            self.assertEqual([facts[name] for name in ("note", "seen1", "seen2", "seen3", "gold")],
                             [3, True, True, True, gold])
        self.assertNotIn(" error ", self.daemon.log())

    def test_reports_apply_once_and_the_journal_is_kept(self):
        self.assert_reported(self.recover(), gold=3)
        self.assertEqual([path.read_bytes() for path in self.data.glob("journal.diverged-*")],
                         [self.written])

    def test_reports_end_actions_whose_numbers_have_shifted(self):
        self.assert_reported(self.recover([b'"ready-1"']), gold=2)

    def test_reports_of_actions_that_never_start_keep_their_facts(self):
        world = self.recover([b'"ready-'])
        self.assert_reported(world, gold=0)
        self.assertEqual(of_type(world.step(), "action.start"), [])

    def test_its_game_returns_with_the_lease_that_it_had(self):
        world = self.recover()
        world.client = self.crash_and_start()
        lease = 1700000000000
        world.call("world.attach", lease=lease)
        world.client = self.crash_and_start()
        self.assertEqual(world.error("world.attach", lease=lease - 1).code, -32005)
        world.call("world.attach")
        self.assertEqual(world.error("world.attach", lease=lease).code, -32005)

    def test_rates_on_ints_replay_as_they_were_rounded(self):
        """In this journal `hp -= 2 * dt` took a point in every tick. The game reported each `heal`,
        which gave one `gold`. The facts are those that 0.1.0 last answered with."""
        self.data.mkdir(parents=True)
        shutil.copy(ROOT / "tests" / "fixtures" / "journal-1-rates", self.journal)
        world = World(self.start(), "default")
        self.assertEqual([world.facts("a")[name] for name in ("hp", "gold")], [95, 3])
        world.step(60)
        self.assertEqual(world.facts("a")["hp"], 91)
