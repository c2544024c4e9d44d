"""--data: what outlives a stop, a crash, a full disk and a damaged file."""

import itertools
import random
import resource
import shutil
import struct
import threading

from harness import ROOT, Case, Daemon, RpcError, World, clockwork, result_of, wait_for, without_use

FIXTURE = ROOT / "tests" / "fixtures" / "journal-1"
FREE_PORT = ["--listen", "127.0.0.1:0"]
WORKER = {
    "name": "worker",
    "facts": {"luck": 0, "mark": 0, "wood": {"type": "int", "min": 0, "max": 3}},
    "sensors": {"fate": ["luck += random()"]},
    "actions": {"chop": {"effects": ["wood += 1"], "duration": 0.1, "on_end": ["mark += luck"]}},
    "goals": {"stock": {"wants": "wood == 3"}},
}


def state(client):
    """Everything that has to come back."""
    worlds = [entry["world"] for entry in client.call("world.list")["worlds"]]
    return ([without_use(client.call("world.get", world=world)) for world in worlds],
            client.call("brain.list")["brains"])


class DataCase(Case):
    def setUp(self):
        self.data = self.folder() / "nested" / "data"
        self.journal = self.data / "journal"
        self.world_log = self.data / "worlds" / "default.journal"

    def start(self, *flags, **config):
        self.daemon = self.serve("--data", self.data, "--workers", 1,
                                 "--config", self.write("config.json", config), *flags)
        return self.daemon.connect()

    def crash_and_start(self, *flags, **config):
        self.daemon.kill()
        return self.start(*flags, **config)

    def populate(self, client, **params):
        client.call("brain.put", brain=WORKER)
        client.call("world.create", clock="manual", **params)
        world = World(client, "default")
        world.spawn("worker", "a", "b")
        return world

    def journal_length(self, client):
        return client.call("server.stats")["journal"]["bytes"]

    def log_length(self):
        """Of the default world's records, without the room that follows them."""
        content, offset = self.world_log.read_bytes(), 16
        while head := int.from_bytes(content[offset:offset + 8], "little"):
            offset += 16 + (head >> 8)
        return offset


class Restarts(DataCase):
    def test_a_clean_stop_needs_no_replay(self):
        world = self.populate(self.start(), actions="simulated")
        world.step(4)
        before = state(world.client)
        self.daemon.stop()
        self.assertEqual(state(self.start()), before)
        self.assertIn("replaying 0 requests and 0 ticks", self.daemon.log())

    def test_open_actions_keep_their_tokens_and_new_ones_differ(self):
        world = self.populate(self.start())
        first = world.step_until("action.start", agent="a")
        seen = {first["run"]}
        for _ in range(3):
            world.client = self.crash_and_start()
            self.assertEqual(world.report(first), [])
            first = world.step_until("action.start", agent="a")
            self.assertNotIn(first["run"], seen)
            seen.add(first["run"])
            world.set("a", wood=0)

    def test_a_real_time_world_goes_on_from_its_last_tick(self):
        client = self.start()
        client.call("world.create", tick_rate=500)
        wait_for(lambda: client.call("world.get")["tick"] > 20)
        reported = client.call("world.get")["tick"]
        client = self.crash_and_start()
        self.assertGreaterEqual(client.call("world.get")["tick"], reported)
        wait_for(lambda: client.call("world.get")["tick"] > reported + 50)

    def test_a_recovered_world_takes_the_place_of_its_scenario(self):
        scenario = self.write("s.json", {"clock": "manual",
                                         "spawn": [{"brain": "marker", "count": 2}]})
        self.start(scenario).call("world.step", ticks=7)
        world = self.crash_and_start(scenario).call("world.get")
        self.assertEqual((world["tick"], world["agents"]), (7, 2))

    def test_inputs_replay_under_the_limits_that_they_had(self):
        client = self.start(limits={"agents": 3})
        world = self.populate(client)
        self.assertEqual(world.error("agent.spawn", brain="worker", count=5).code, -32004)
        world.spawn("worker", "c")
        before = state(client)
        client = self.crash_and_start(limits={"agents": 1})
        self.assertEqual(state(client), before)

    def test_two_daemons_cannot_share_a_directory(self):
        self.start()
        done = clockwork("serve", "--data", self.data, *FREE_PORT, status=2)
        self.assertIn("in use by another daemon", done.stderr)

    def test_the_journal_is_compacted(self):
        world = self.populate(self.start(checkpoint_bytes=4096))
        for mark in range(1000):
            world.set("a", mark=mark)
        wait_for(lambda: self.journal_length(world.client) < 16384)
        world.client = self.crash_and_start()
        self.assertEqual(world.facts("a")["mark"], 999)

    def test_the_committed_journal_opens(self):
        self.data.mkdir(parents=True)
        shutil.copy(FIXTURE, self.journal)
        world = World(self.start(), "default")
        self.assertEqual(world.call("world.get")["tick"], 9)
        self.assertEqual(world.facts("late")["mark"], 42)
        self.assertGreater(world.facts("a")["wood"], 0)
        self.assertNotIn("error", self.daemon.log())


def script(seed):
    """Requests without end. Some fail, and that must come back too."""
    draw = random.Random(seed)
    yield "brain.put", {"brain": WORKER}
    for number in itertools.count():
        world = {"world": draw.choice("xyz")}
        yield draw.choices([
            ("world.create", {**world, "clock": "manual", "actions": "simulated", "seed": number}),
            ("world.delete", world),
            ("agent.spawn", {**world, "brain": "worker", "ids": [draw.randrange(20)]}),
            ("agent.remove", {**world, "ids": [draw.randrange(20)]}),
            ("agent.set", {**world, "agents": [{"id": draw.randrange(20),
                                                "facts": {"wood": 0, "mark": number}}]}),
            ("world.step", {**world, "events": False}),
            ("brain.put", {"brain": {**WORKER, "think": {"every": draw.random() / 5}},
                           "worlds": [world["world"]]}),
        ], weights=[8, 0.3, 15, 3, 20, 30, 2])[0]


def attempt(client, method, params):
    try:
        client.call(method, **params)
    except RpcError:
        pass


class Crashes(DataCase):
    def run_until_killed(self, client, requests, delay):
        """Returns the requests that were answered, and the one that was not."""
        timer = threading.Timer(delay, self.daemon.process.kill)
        timer.start()
        answered = []
        for request in requests:
            try:
                attempt(client, *request)
            except (AssertionError, OSError, ValueError):
                timer.join()
                return answered, request
            answered.append(request)

    def test_nothing_acknowledged_is_lost_at_fifty_moments(self):
        """A second daemon, which never crashes, says what the state must be."""
        draw = random.Random(1)
        requests = script(2)
        oracle = self.client
        client = self.start(checkpoint_bytes=2000)
        for crash in range(50):
            answered, in_flight = self.run_until_killed(client, requests, draw.random() / 40)
            for request in answered:
                attempt(oracle, *request)
            client = self.crash_and_start(checkpoint_bytes=draw.choice([1, 2000, 1 << 30]),
                                          fsync=crash % 5 == 0)
            recovered = state(client)
            if recovered != state(oracle):
                attempt(oracle, *in_flight)
            self.assertEqual(recovered, state(oracle), f"after crash {crash}")
            self.assertNotIn("error", self.daemon.log())


class Damage(DataCase):
    def crash_after_marks(self):
        """Returns the journal, and its length after each mark was set."""
        world = self.populate(self.start())
        lengths = []
        for mark in range(3):
            world.set("a", mark=mark)
            lengths.append(self.log_length())
        self.daemon.kill()
        return self.world_log.read_bytes(), lengths

    def recovered_mark(self, content):
        self.world_log.write_bytes(content)
        mark = World(self.start(), "default").facts("a")["mark"]
        self.daemon.stop()
        return mark

    def test_a_torn_tail_is_dropped_with_a_log_line(self):
        content, lengths = self.crash_after_marks()
        for end, room in itertools.product((lengths[1] + 3, lengths[2] - 1), (0, 500)):
            self.assertEqual(self.recovered_mark(content[:end] + bytes(room)), 1)
            self.assertIn("torn tail", self.daemon.log())

    def test_damage_among_the_inputs_keeps_the_file(self):
        content, lengths = self.crash_after_marks()
        damaged = content[:lengths[0] + 40] + b"\xff" + content[lengths[0] + 41:]
        self.assertEqual(self.recovered_mark(damaged), 0)
        self.assertIn(f"damaged at byte {lengths[0]}", self.daemon.log())
        self.assertEqual([path.read_bytes() for path in self.data.glob("worlds/*.damaged-*")],
                         [damaged])

    def test_a_bad_library_is_refused_by_name_and_left_untouched(self):
        self.populate(self.start())
        self.daemon.stop()
        good = self.journal.read_bytes()
        for content, cause in [(good[:-20], "truncated or corrupt"),
                               (good[:-60] + bytes([good[-60] ^ 1]) + good[-59:], "corrupt"),
                               (good[:8] + struct.pack("<Q", 99) + good[16:], "newer"),
                               (b"", "not a Clockwork journal")]:
            self.journal.write_bytes(content)
            done = clockwork("serve", "--data", self.data, *FREE_PORT, status=2)
            self.assertRegex(done.stderr, f"{self.journal}: .*{cause}")
            self.assertEqual(self.journal.read_bytes(), content)

    def test_a_backup_without_the_worlds_is_pointed_out(self):
        self.populate(self.start())
        self.daemon.stop()
        self.assertNotIn("was missing", self.daemon.log())
        shutil.rmtree(self.data / "worlds")
        self.start()
        self.assertIn("worlds was missing", self.daemon.log())

    def test_a_damaged_world_is_set_aside_and_the_others_start(self):
        client = self.populate(self.start()).client
        client.call("world.create", world="other", clock="manual")
        World(client, "other").spawn("worker", "c")
        before = state(client)
        self.daemon.stop()
        good = self.world_log.read_bytes()
        for content in [good[:-20], good[:-60] + bytes([good[-60] ^ 1]) + good[-59:], b"",
                        good[:8] + struct.pack("<Q", 99) + good[16:]]:
            self.world_log.write_bytes(content)
            client = self.start()
            self.assertEqual(state(client), (before[0][1:], before[1]))
            self.assertRegex(self.daemon.log(), f"{self.world_log}: .*not recovered")
            self.assertIn(content, [path.read_bytes()
                                    for path in self.data.glob("worlds/*.damaged-*")])
            client.call("world.create")
            self.daemon.stop()


class FullDisk(DataCase):
    def limit_files(self, size):
        resource.prlimit(self.daemon.process.pid, resource.RLIMIT_FSIZE,
                         (size, resource.RLIM_INFINITY))

    def test_changes_are_refused_and_live_worlds_go_on(self):
        client = self.start()
        world = self.populate(client)
        client.call("world.create", world="live", tick_rate=200)
        size = self.world_log.stat().st_size
        obstacle = self.data / "worlds" / "default.journal.tmp"
        obstacle.mkdir()  # so that no checkpoint can make room
        self.limit_files(size)
        acknowledged = 0
        for padding in (50000, 500, 0):
            with self.assertRaisesRegex(RpcError, "cannot write the journal"):
                for _ in range(size):
                    agents = [{"id": "a", "facts": {"mark": acknowledged + 1}}]
                    client.send({**client.request("agent.set", agents=agents), "id": "x" * padding})
                    result_of(client.reply())
                    acknowledged += 1
        live = client.call("world.get", world="live")["tick"]
        wait_for(lambda: client.call("world.get", world="live")["tick"] > live + 20)
        with self.assertRaisesRegex(RpcError, "-32603"):
            for _ in range(20):  # a tick's record is smaller than any request's
                world.step()
        self.assertEqual(world.facts("a")["mark"], acknowledged)
        self.assertTrue(client.call("server.stats")["journal"]["full"])

        self.limit_files(resource.RLIM_INFINITY)
        client.call("world.pause", world="live")
        before = state(client)
        obstacle.rmdir()
        self.assertEqual(state(self.crash_and_start()), before)

    def start_limited(self, size, *flags):
        """As on a disk that has no room for a file larger than `size`."""
        self.daemon = Daemon("--data", self.data, "--workers", 1, *flags,
                             wrapper=["prlimit", f"--fsize={size}:unlimited"])
        self.addCleanup(self.daemon.stop)
        return self.daemon.connect()

    def populate_with_a_large_world(self):
        client = self.start()
        world = self.populate(client)
        for name in ["large", "larger"]:
            client.call("world.create", world=name, clock="manual")
            client.call("agent.spawn", world=name, brain="worker", count=5000,
                        area={"min": [0, 0, 0], "max": [99, 99, 99]})
        return world

    def test_without_room_for_a_checkpoint_it_starts_reads_and_deletes(self):
        world = self.populate_with_a_large_world()
        world.step(3)
        before = state(world.client)
        self.daemon.kill()
        client = world.client = self.start_limited(20000)
        self.assertEqual(state(client), before)
        self.assertTrue(client.call("server.stats")["journal"]["full"])
        self.assertEqual(client.error("world.step", world="large").code, -32603)
        self.assertEqual(client.error("agent.remove", world="large", ids=[1]).code, -32603)
        self.assertEqual(client.error("brain.put", brain=WORKER, worlds=["default", "large"]).code,
                         -32603)
        self.assertEqual(state(client), before)
        client.call("world.delete", world="large")
        self.daemon.kill()

        client = world.client = self.start_limited(20000)
        self.assertEqual(state(client)[0], [before[0][0], before[0][2]])
        world.step(2)
        client.call("world.delete", world="larger")
        self.assertFalse(client.call("server.stats")["journal"]["full"])
        before = state(client)
        self.assertEqual(state(self.crash_and_start()), before)

    def test_a_folder_of_format_1_stays_whole_until_it_can_be_migrated(self):
        self.data.mkdir(parents=True)
        shutil.copy(FIXTURE, self.journal)
        with self.assertRaisesRegex(AssertionError, "did not start"):
            Daemon("--data", self.data, wrapper=["prlimit", "--fsize=600:unlimited"])
        self.assertEqual(self.journal.read_bytes(), FIXTURE.read_bytes())
        before = state(self.start())
        self.assertEqual(before[0][0]["tick"], 9)
        self.assertEqual(state(self.crash_and_start()), before)

    def test_a_daemon_that_started_full_goes_on_once_there_is_room(self):
        world = self.populate_with_a_large_world()
        world.client.call("world.create", world="live", tick_rate=200)
        self.daemon.kill()
        client = self.start_limited(20000, "--record", self.folder() / "recording")
        live = client.call("world.get", world="live")["tick"]
        wait_for(lambda: client.call("world.get", world="live")["tick"] > live + 5)
        self.limit_files(resource.RLIM_INFINITY)
        wait_for(lambda: attempt(client, "world.pause", {"world": "live"})
                 or client.call("world.get", world="live")["paused"])
        before = state(client)
        self.assertEqual(state(self.crash_and_start()), before)

    def test_a_save_that_does_not_fit_leaves_the_old_one(self):
        world = self.populate(self.start())
        world.call("world.save", name="slot")
        kept = (self.data / "saves" / "slot.save").read_bytes()
        world.spawn("worker", count=5000, area={"min": [0, 0, 0], "max": [99, 99, 99]})
        self.limit_files(10000)
        self.assertIn("cannot write", world.error("world.save", name="slot").message)
        self.limit_files(resource.RLIM_INFINITY)
        self.assertEqual([path.read_bytes() for path in (self.data / "saves").iterdir()], [kept])


class NamedSaves(DataCase):
    def test_a_load_is_recovered_even_if_its_save_is_overwritten(self):
        world = self.populate(self.start())
        world.call("world.save", name="slot-1.a")
        world.client.call("world.load", world="copy", name="slot-1.a")
        world.step(3)
        world.call("world.save", name="slot-1.a")
        before = state(world.client)
        client = self.crash_and_start()
        self.assertEqual(state(client), before)
        self.assertEqual(client.call("world.load", world="later", name="slot-1.a")["tick"], 3)

    def test_a_name_cannot_leave_the_directory(self):
        world = self.populate(self.start())
        for name in ["../journal", str(self.data / "x"), "a/b", "..", "", "a\\b", "x" * 129]:
            self.assertEqual(world.error("world.save", name=name).code, -32602, name)
            self.assertEqual(world.client.error("world.load", world="w", name=name).code, -32602)
        self.assertEqual(world.client.error("world.load", world="w", name="absent").code, -32001)
        self.assertEqual(sorted(path.name for path in self.data.rglob("*")),
                         ["default.journal", "journal", "lock", "saves", "worlds"])
