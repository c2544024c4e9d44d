"""Files that earlier releases wrote or read must still open, with what they held.

Each folder tests/fixtures/formats-N has a config, a scenario and a brain, and a save, a journal and
a recording of that world in mid-timeline. Never change one that has been released. For a new
format, copy the three JSON files to the next folder and run
`python3 test_formats.py --write-fixture FOLDER`. From format 2 on, `examples` has saves of the
examples that use trees, channels, lists and levels, each with what its agents then were. Hashes may
differ between releases, so none is compared.
"""

import json
import math
import shutil
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Daemon, World, clockwork, of_type, read_scenario
from web import WebCase

FIXTURES = ROOT / "tests" / "fixtures"
TICK = 35


def hear(world, listener, threat):
    world.call("agent.perceive", perceptions=[
        {"id": listener, "of": "far", "sense": "hearing", "position": [1, 2, 3],
         "facts": {"threat": threat}}])


def write_fixture(folder):
    """The journal and the recording start at tick 30, and then have a request and some ticks."""
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        daemon = Daemon(folder / "scenario.json", "--data", data)
        try:
            world = World(daemon.connect(), "camp")
            world.step(30)
            hear(world, "east", 9)
            daemon.stop()
            daemon = Daemon("--data", data, "--record", folder / "recording")
            world.client = daemon.connect()
            hear(world, "west", 4)
            world.step(TICK - 30)
            # A little of the room that a live journal keeps ahead, as after a crash.
            (folder / "worlds").mkdir()
            for name in "journal", "worlds/camp.journal":
                (folder / name).write_bytes((data / name).read_bytes().rstrip(b"\0") + bytes(64))
            world.call("world.save", name="camp")
            shutil.copy(data / "saves" / "camp.save", folder)
        finally:
            daemon.stop()


def described(world):
    fields = ["brain", "facts", "tags", "states", "trees", "goal", "actions"]
    return world.call("agent.list", fields=fields)["agents"]


def write_examples(folder):
    folder.mkdir()
    for name in "stealth", "colony":
        with tempfile.TemporaryDirectory() as scratch:
            scenario = {**read_scenario(ROOT / f"config/scenarios/{name}.json"), "world": name,
                        "clock": "manual"}
            (Path(scratch) / "scenario.json").write_text(json.dumps(scenario))
            daemon = Daemon(Path(scratch) / "scenario.json", "--data", Path(scratch) / "data")
            try:
                world = World(daemon.connect(), name)
                world.step(400)
                world.call("world.save", name=name)
                shutil.copy(Path(scratch) / "data" / "saves" / f"{name}.save", folder)
                (folder / f"{name}.json").write_text(json.dumps(described(world)) + "\n")
            finally:
                daemon.stop()


class Formats(WebCase):
    def each_fixture(self, check):
        folders = sorted(FIXTURES.glob("formats-*"))
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder.name):
                check(shutil.copytree(folder, self.folder() / folder.name))

    def assert_as_it_was(self, world):
        state = world.call("world.get")
        settings = {"tick": TICK, "seed": 7, "tick_rate": 10, "clock": "manual", "history": 4,
                    "actions": "simulated", "plan_budget": 5000, "facts": {"weather": "rain"},
                    "brains": {"marker": 3, "scout": 9}}
        self.assertEqual({key: state[key] for key in settings}, settings)
        for name, threat, x in [("east", 9, -2.6), ("west", 4, 2.6)]:
            agent = world.agent(name)
            memory = {(each["of"], each["sense"]): each for each in agent["perceptions"]}
            self.assertEqual(set(memory), {("player", "sight"), ("far", "hearing")})
            heard = memory["far", "hearing"]
            self.assertEqual((heard["age"], heard["position"], heard["facts"]),
                             (0.5, [1, 2, 3], {"threat": threat}))
            self.assertEqual((agent["action"]["name"], agent["think"]["tier"]), ("walk", 0))
            self.assertAlmostEqual(agent["facts"]["position"][0], x, delta=0.3)
        self.assertEqual(world.agent("far")["think"]["tier"], 1)
        self.assertTrue(world.agent("asleep")["think"]["asleep"])
        self.assertTrue(world.agent("stunned")["think"]["suspended"])

    def assert_goes_on(self, world):
        gaps = []
        for _ in range(100):
            world.step()
            gaps.append(math.dist(*(world.facts(name)["position"] for name in ("east", "west"))))
        self.assertTrue(0.9 < min(gaps) < 2, min(gaps))
        world.step(200 - TICK - 100)
        self.assertEqual({event["agent"] for event in of_type(world.events, "state", to="posted")}
                         & {"east", "west"}, {"east", "west"})
        self.assertEqual([each["of"] for each in world.agent("east")["perceptions"]], ["player"])
        self.assertEqual([(event["tick"], event["agent"])
                          for event in of_type(world.events, "state", to="alert")], [(171, "far")])
        self.assertEqual(world.facts("far")["loudness"], 3)
        self.assertEqual(world.call("world.get")["brains"]["scout"], 5 + 15 - 3)

    def test_the_config_starts_its_scenario(self):
        def check(folder):
            daemon = self.serve_web("--config", folder / "config.json")
            client = daemon.connect()
            self.assertEqual(client.call("server.auth", token="all of it")["access"], "full")
            info = client.call("server.info")
            self.assertEqual([info[key] for key in ("data", "fsync", "recording", "watch")],
                             [True] * 4)
            self.assertEqual(info["limits"]["agents"], 500)
            page = daemon.websocket(Host="camp.test")
            self.assertEqual(page.call("server.auth", token="only reading")["access"], "read")
            world = World(client, "camp")
            world.step(30)
            hear(world, "east", 9)
            hear(world, "west", 4)
            world.step(TICK - 30)
            self.assert_as_it_was(world)
        self.each_fixture(check)

    def test_the_save_opens_and_goes_on(self):
        def check(folder):
            (folder / "data" / "saves").mkdir(parents=True)
            shutil.copy(folder / "camp.save", folder / "data" / "saves")
            world = World(self.serve("--workers", 1, "--data", folder / "data").connect(), "copy")
            world.call("world.load", name="camp")
            self.assert_as_it_was(world)
            self.assert_goes_on(world)
        self.each_fixture(check)

    def test_saves_of_the_examples_open_whole_and_go_on(self):
        saves = sorted(FIXTURES.glob("formats-*/examples/*.save"))
        self.assertTrue(saves)
        for save in saves:
            with self.subTest(save):
                data = self.folder()
                (data / "saves").mkdir()
                shutil.copy(save, data / "saves")
                world = World(self.serve("--validate", "--data", data).connect(), "copy")
                world.call("world.load", name=save.stem)
                self.assertEqual(described(world),
                                 json.loads(save.with_suffix(".json").read_text()))
                self.assertTrue(of_type(world.step(300), "action.end", result="done"))

    def test_the_journal_recovers_and_goes_on(self):
        def check(folder):
            daemon = self.serve("--workers", 1, "--data", folder)
            world = World(daemon.connect(), "camp")
            self.assert_as_it_was(world)
            self.assert_goes_on(world)
            self.assertIn("replaying 1 request and 5 ticks", daemon.log())
            self.assertNotIn(" error ", daemon.log())
        self.each_fixture(check)

    def test_the_recording_plays_to_its_end(self):
        def check(folder):
            # Its one hash is at the end, and status 1 only says that it differs.
            done = clockwork("replay", folder / "recording", "--json", status=None)
            self.assertIn(done.returncode, (0, 1), done.stderr)
            played = json.loads(done.stdout)
            self.assertEqual((played["requests"], played["ticks"]), (1, 5))
            self.assertEqual([(each["world"], each["tick"]) for each in played["worlds"]],
                             [("camp", TICK)])
        self.each_fixture(check)


if __name__ == "__main__" and sys.argv[1:2] == ["--write-fixture"]:
    write_fixture(Path(sys.argv[2]))
    write_examples(Path(sys.argv[2]) / "examples")
