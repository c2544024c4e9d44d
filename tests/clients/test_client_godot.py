"""The Godot addon, in the real engine. packaging/fetch-godot gets one."""

import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import conformance
from certificates import Certificate
from fleet import FleetCase
from godot import find_godot, make_project
from harness import BINARY, PATIENCE, ROOT, ended, environment, started, wait_for
from proxy import Proxy

GODOT = find_godot()


class Driver(conformance.Driver):
    """Godot reads a long line in pieces, so a tab marks its end."""

    ending = b"\t\n"

    def read_answer(self):
        """The engine prints its own lines about TLS."""
        while (line := super().read_answer()) and not line.startswith(b"{"):
            pass
        return line


def play(*command, env=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          timeout=5 * PATIENCE, env=environment(env))
    assert done.returncode == 0 and "ERROR" not in done.stderr, done.stdout + done.stderr
    return done.stdout.splitlines()


@unittest.skipUnless(GODOT, "there is no Godot 4; .ci/run godot gets one")
class Godot(conformance.Conformance, FleetCase):
    language = "gdscript"
    exact_numbers = 0.1, -1234.5678, 1e20, 12.5  # the driver reads them with Godot's inexact parser

    @classmethod
    def project(cls, source):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        return make_project(GODOT, source, folder)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.godot = cls.project(Path(__file__).with_name("godot"))

    def driver(self):
        return Driver([*self.godot, "--script", "driver.gd"])

    def http_port(self):
        return int(self.daemon.process.stdout.readline().rstrip(b"/\n").rpartition(b":")[2])

    def play_with_nodes(self, address):
        self.populate(["ghost"])
        self.assertEqual(play(*self.godot, "--script", "nodes.gd", "--", address), [
            "started work (1.0, 2.0, 3.5)", "ended true done", "emitted rested",
            'state ["mood", "working", "fleeing"]', "target true", "ended cancelled"])
        agent, = self.tool.call("agent.list")["agents"]
        self.assertEqual((agent["id"], agent["tags"]), (7, ["staff"]))
        self.assertEqual([agent["facts"][name] for name in ("health", "awake", "facing")],
                         [10.5, False, [0, 0, -1]])

    def test_the_nodes(self):
        self.start()
        self.play_with_nodes(self.daemon.address)

    def test_the_nodes_over_a_websocket(self):
        self.start("--http", "127.0.0.1:0")
        self.play_with_nodes(f"ws://127.0.0.1:{self.http_port()}")

    def test_a_websocket_follows_its_world_round_a_fleet(self):
        first, second = self.node(), self.node()
        first.call("brain.put", brain=conformance.WORKER)
        self.create_on(first, "default")
        first.call("agent.spawn", brain="worker", ids=["ada"])
        game = self.game(f"ws://{second.http}")
        game.attach()
        self.assertEqual(started(game.frame()), ["work"])
        for node in first, second, first:
            node.call("world.move")
            game.report("ada")
            self.assertEqual(ended(game.frame()), [("work", "done")])

    def test_a_secure_websocket_resumes_after_cuts(self):
        authority, cuts = Certificate(self.folder(), "daemon"), random.Random(1)
        self.start("--http", "127.0.0.1:0", *authority.flags)
        authority.secure(self.tool)
        self.populate(["ada"])
        proxy = Proxy(self.http_port())
        self.addCleanup(proxy.close)
        game = self.game(f"wss://{proxy.address}", tls_ca=str(authority.path))
        game.attach()
        self.assertEqual(started(game.frame()), ["work"])
        for _ in range(6):
            proxy.cut_after(**{cuts.choice(["requests", "replies"]): cuts.randrange(100)})
            game.report("ada")
            self.assertEqual(ended(game.frame()), [("work", "done")])
        self.assertEqual((self.facts("ada")["made"], game.state()["tick"], proxy.cuts), (6, 7, 6))

    def test_the_example_runs_as_a_dedicated_server_and_takes_its_daemon_with_it(self):
        godot = self.project(ROOT / "examples" / "godot")

        def daemons():
            return [path for path in Path("/proc").glob("[0-9]*/cmdline")
                    if f"serve\0{godot[-1]}".encode() in read_or_empty(path)]

        lines = play(*godot, "--fixed-fps", 30, "--", "--seconds=90",
                     env={"CLOCKWORK": str(BINARY)})
        for line in ["ada: walk done", "ada says spotted", "the player has 0 health",
                     "ada: reload done", "ada: kick done", "ada says bark"]:
            self.assertIn(line, lines)
        self.assertNotIn("ada: walk failed", lines)
        wait_for(lambda: not daemons())
        with subprocess.Popen(list(map(str, godot)), stdout=subprocess.DEVNULL,
                              env=environment({"CLOCKWORK": str(BINARY)})) as game:
            try:
                wait_for(daemons)
            finally:
                game.kill()
        wait_for(lambda: not daemons())

    def test_the_manuals_program(self):
        manual = (ROOT / "docs" / "godot.md").read_text()
        brain, scenario = (block.split("```")[0] for block in manual.split("```json\n")[1:3])
        folder = self.write("sheep.json", brain).parent
        self.write("farm.json", scenario, folder)
        self.write("sheep.gd", manual.split("```gdscript\n")[1].split("```")[0], folder)
        for name in "project.godot", "farm.tscn":
            self.write(name, Path(__file__).with_name("godot").joinpath(name).read_text(), folder)
        lines = play(*self.project(folder), "farm.tscn", "--max-fps", 60, "--quit-after", 400,
                     env={"CLOCKWORK": str(BINARY)})
        self.assertEqual(lines[:2], ["wander", "graze"], json.dumps(lines))


def read_or_empty(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""
