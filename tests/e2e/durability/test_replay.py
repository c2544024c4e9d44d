"""serve --record and clockwork replay."""

import json
import subprocess

from harness import BINARY, ROOT, Case, Client, World, clockwork, environment, wait_for

SCENARIO = ROOT / "config" / "scenarios" / "baker.json"
GAMBLER = {"name": "gambler", "facts": {"purse": 0, "done": False},
           "sensors": {"bet": ["purse += random()"]},
           "actions": {"play": {"effects": ["done = true"]}}, "goals": {"end": {"wants": "done"}}}


def split_records(content):
    """The preamble, then each record."""
    parts, offset = [content[:16]], 16
    while offset < len(content):
        size = 16 + (int.from_bytes(content[offset:offset + 8], "little") >> 8)
        parts.append(content[offset:offset + size])
        offset += size
    return parts


class Replay(Case):
    def setUp(self):
        """Records a game, whose reports carry run tokens, beside a real-time world."""
        self.path = self.folder() / "run.recording"
        daemon = self.serve(SCENARIO, "--record", self.path, "--record-every", 5, "--workers", 1)
        client = daemon.connect()
        client.call("brain.put", brain=GAMBLER)
        client.call("world.create", world="game", clock="manual")
        world = World(client, "game")
        world.spawn("gambler", "a", "b")
        self.assertEqual(world.report(world.step_until("action.start", agent="a")), [])
        world.step(11)
        self.hash_at_12 = world.hash()
        world.set("b", purse=777777)
        world.step(10)
        self.last_hash = world.hash()
        wait_for(lambda: client.call("world.get", world="baker")["tick"] > 2)
        daemon.stop()

    def replay(self, *flags, status=0):
        return json.loads(clockwork("replay", self.path, "--json", *flags, status=status).stdout)

    def test_plays_to_the_same_hashes(self):
        result = self.replay("--workers", 3, "--portable")
        self.assertIsNone(result["difference"])
        self.assertGreaterEqual(result["hashes"], 6)
        self.assertEqual(result["worlds"][1], {"world": "game", "tick": 22, "hash": self.last_hash})
        self.assertEqual(clockwork("replay", self.path).stderr, "")

    def test_names_the_first_hash_that_differs(self):
        records = split_records(self.path.read_bytes())
        self.path.write_bytes(b"".join(record for record in records if b"777777" not in record))
        self.assertIn("world 'game' differs at tick 15", self.replay(status=1)["difference"])

    def test_stops_at_a_tick_and_serves(self):
        until = ["--world", "game", "--until", "12"]
        self.assertEqual(self.replay(*until)["worlds"][1]["hash"], self.hash_at_12)
        self.replay("--world", "game", "--until", 23, status=1)
        with subprocess.Popen([BINARY, "replay", self.path, *until, "--listen", "127.0.0.1:0"],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                              env=environment(None)) as process:
            try:
                client = Client("127.0.0.1", int(process.stdout.readline().split(":")[1]))
                self.addCleanup(client.close)
                self.assertEqual(World(client, "game").hash(), self.hash_at_12)
                self.assertTrue(client.call("world.get", world="baker")["paused"])
            finally:
                process.terminate()
        self.assertEqual(process.returncode, 0)

    def test_files_that_are_cut_damaged_or_foreign(self):
        content = self.path.read_bytes()
        self.path.write_bytes(content[:-30])
        self.assertIn("cut short", clockwork("replay", self.path).stderr)
        self.path.write_bytes(content.replace(b"777777", b"777778"))
        self.assertIn("damaged at byte", clockwork("replay", self.path, status=2).stderr)
        self.assertIn("not a Clockwork", clockwork("replay", SCENARIO, status=2).stderr)

    def test_earlier_recordings_are_kept(self):
        kept = [self.path.read_bytes()]
        for mark in range(3):
            daemon = self.serve("--record", self.path)
            daemon.connect().call("world.create", world=f"w{mark}", clock="manual")
            daemon.kill()
            kept.append(self.path.read_bytes())
        files = list(self.path.parent.glob(self.path.name + "*"))
        self.assertCountEqual([file.read_bytes() for file in files], kept)

    def test_recording_replaces_only_recordings(self):
        other = self.write("brain.json", GAMBLER)
        clockwork("serve", "--record", other, "--listen", "127.0.0.1:0", status=2)
        self.assertEqual(json.loads(other.read_text()), GAMBLER)
        self.serve("--record", self.path).stop()
        self.assertEqual(self.replay()["worlds"], [])
