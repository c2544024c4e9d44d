"""clockwork.bots, against the real daemon and the example's mock game server."""

import asyncio
import json
import random
import signal
import subprocess
import sys
import time

from harness import BINARY, PATIENCE, ROOT, Case, environment

PACKAGE = ROOT / "proto" / "clients" / "python"
EXAMPLE = ROOT / "examples" / "bots"
sys.path.insert(0, str(PACKAGE))
import clockwork  # noqa: E402
from clockwork import bots  # noqa: E402
from clockwork.bots import _report, _tally  # noqa: E402


def brain(*actions, **more):
    """Performs the actions in order, and then nothing."""
    names = [*actions, "end"]
    states = {name: {"run": name, "next": after,
                     "transitions": [{"on": "failed", "to": after}, {"on": "skip", "to": after}]}
              for name, after in zip(names, names[1:])}
    return {"name": "b", "facts": {"n": 0},
            "actions": {name: more.get(name, {}) for name in actions},
            "machines": {"m": {"states": {**states, "end": {"on_enter": ["emit('end', n = n)"]}}}}}


class Scripted(bots.Bot):
    """Stops the test when its brain has reached the end."""
    brain = "b"

    def on_event(self, event):
        if event["type"] == "emit":
            self.options["n"] = event["data"]["n"]
            self.options["stop"].set()


class Runs(Case):
    def play(self, kind, document, stages=((0, 1), (PATIENCE, 1)), thresholds=(), **world):
        self.daemon = self.serve()
        self.default_client = self.daemon.connect()
        self.played = self.world(document, **world)

        async def test():
            self.shared = {"stop": asyncio.Event(), "log": []}
            plan = bots.Plan([bots.Stage(*stage) for stage in stages],
                             [bots.Threshold(text) for text in thresholds], timeout=PATIENCE)
            return await bots.run(kind, clockwork.Client(self.daemon.address, timeout=PATIENCE),
                                  plan, options=self.shared, stop=self.shared["stop"])
        return asyncio.run(test())

    def test_each_way_for_an_action_to_end(self):
        class Player(Scripted):
            @bots.action
            async def good(self, action):
                return {"n": action.params["k"]}

            @bots.action
            async def refused(self, action):
                return False

            @bots.action
            async def broken(self, action):
                raise KeyError("<b>\x1b[2J")

            @bots.action
            async def hung(self, action):
                await asyncio.Event().wait()

        document = brain("good", "refused", "broken", "hung", "absent",
                         good={"params": {"k": "7"}}, hung={"timeout": 0.2})
        for clock in ("manual", "realtime"):
            report = self.play(Player, document, clock=clock)
            self.assertEqual(
                {name: (each["done"], each["failed"], each["errors"])
                 for name, each in report["actions"].items()},
                {"connect": (1, 0, 0), "good": (1, 0, 0), "refused": (0, 1, 0), "broken": (0, 1, 1),
                 "hung": (0, 1, 1), "absent": (0, 1, 1)})
            self.assertEqual(self.shared["n"], 7)
            self.assertEqual(self.played.call("world.get")["agents"], 0)
        report["errors"][0]["first_message"] = "<b>\x1b[2J"
        self.assertNotIn("<b>", _report.page(report))
        self.assertNotIn("\x1b", _report.text(report))

    def test_a_cancelled_action_cleans_up_before_the_next_starts(self):
        class Player(Scripted):
            @bots.action
            async def first(self, action):
                self.set(n=3)
                self.send("skip")
                try:
                    await asyncio.Event().wait()
                finally:
                    await asyncio.sleep(0.1)
                    self.options["log"].append("cleaned")

            @bots.action
            async def second(self, action):
                self.options["log"].append("second")

        report = self.play(Player, brain("first", "second"))
        self.assertEqual((self.shared["log"], self.shared["n"]), (["cleaned", "second"], 3))
        self.assertEqual(report["actions"]["first"]["cancelled"], 1)
        self.assertEqual(report["errors"], [])

    def test_a_stalled_generator_shows_in_the_latency(self):
        class Player(Scripted):
            async def listen(self):
                time.sleep(0.5)
                await super().listen()

            @bots.action
            async def instant(self, action):
                pass

        report = self.play(Player, brain("instant"))
        self.assertGreater(report["lag"]["max"], 400)
        self.assertGreater(report["actions"]["instant"]["max"], 400)

    def test_a_bad_write_is_an_error_and_spoils_no_other(self):
        class Player(Scripted):
            @bots.action
            async def write(self, action):
                self.set(nope=1)
                self.set(n=float("nan"))
                self.send("unheard_of")
                self.set(n=5)

        report = self.play(Player, brain("write"))
        self.assertEqual(self.shared["n"], 5)
        self.assertGreaterEqual(report["actions"]["clockwork"]["errors"], 2)

    def test_stages_and_lost_bots(self):
        class Player(bots.Bot):
            brain = "b"

            async def connect(self):
                if self.number == 2:
                    raise ConnectionRefusedError()

            async def listen(self):
                if self.number != 3:
                    await super().listen()

            async def close(self):
                self.options["log"].append(self.number)

        report = self.play(Player, brain(), [(0.1, 5), (0.1, 1), (0.1, 2)],
                           ["errors <= 2", "connect.done >= 5", "typo.p99 < 1"])
        self.assertEqual(sorted(self.shared["log"]), [1, 3, 4, 5, 6])
        self.assertEqual({kind["in"] for kind in report["errors"]}, {"connect", "listen"})
        self.assertEqual([each["passed"] for each in report["thresholds"]], [True, True, False])
        self.assertEqual((report["passed"], report["cut_short"]), (False, None))

    def test_a_simulated_world_is_refused(self):
        with self.assertRaisesRegex(clockwork.Error, "simulates its actions"):
            self.play(Scripted, brain(), actions="simulated")

    def test_percentiles_agree_with_sorting(self):
        for seed in range(30):
            draw = random.Random(seed)
            values = sorted(draw.lognormvariate(-3, 2) for _ in range(draw.randint(1, 2000)))
            histogram = _tally.Histogram()
            for value in values:
                histogram.add(value)
            for percent in (50, 90, 99):
                exact = 1000 * values[-(-len(values) * percent // 100) - 1]
                self.assertTrue(0.9999 <= histogram.percentile(percent / 100) / exact <= 1.0101)

    def test_thresholds_are_read_strictly(self):
        for text in ("chat.p98 < 1", "errors < 1s", "p99 < 5%", "p99 = 5", "p99 < nan"):
            self.assertRaises(ValueError, bots.Threshold, text)
        summary = {"lag": {}, "actions": {"a.b": {"p99": 1500}}, "total": {"error_rate": 0.02}}
        self.assertEqual([bots.Threshold(text).judge(summary)["passed"] for text in
                          ("a.b.p99<2s", "a.b.p99 < 2", "error_rate < 3%", "error_rate < 1 %")],
                         [True, False, True, False])


class Example(Case):
    def start(self, script, *arguments):
        process = subprocess.Popen(
            [sys.executable, EXAMPLE / script, *map(str, arguments)], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            env=environment({"CLOCKWORK": str(BINARY), "PYTHONPATH": str(PACKAGE)}))
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def players(self, *arguments):
        server = self.start("mock_server.py", 0).stdout.readline().split()[-1]
        return self.start("players.py", "--server", server, *arguments)

    def test_players_log_in_walk_chat_and_flee(self):
        folder = self.folder()
        process = self.players("--bots", 300, "--ramp", 1, "--seconds", 3, "--timeout", 60,
                               "--threshold", "log_in.done >= 300",
                               "--json", folder / "r.json", "--report", folder / "r.html")
        output, progress = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, 0, output + progress)
        actions = json.loads((folder / "r.json").read_text())["actions"]
        self.assertTrue(all(actions[name]["done"] for name in ("walk", "chat", "flee")), actions)
        self.assertGreater(actions["walk"]["cancelled"], 0)
        self.assertIn("300 bots", progress)
        self.assertIn("<polyline", (folder / "r.html").read_text())

    def test_an_interrupted_test_reports_and_fails(self):
        process = self.players("--seconds", 1000)
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        self.assertIn("it was interrupted", process.communicate(timeout=PATIENCE)[0])
        self.assertEqual(process.returncode, 1)

    def test_it_does_not_begin_without_a_place_for_its_report(self):
        process = self.players("--report", self.folder() / "absent" / "r.html")
        self.assertIn("r.html", process.communicate(timeout=PATIENCE)[1])
        self.assertEqual(process.returncode, 2)
