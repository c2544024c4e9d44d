"""The commands, as a user types them."""

import json
import re
import socket
import subprocess

from harness import BINARY, ROOT, Case, clockwork, environment

BRAINS = ROOT / "config" / "brains"
SCENARIOS = ROOT / "config" / "scenarios"
BAKER = BRAINS / "baker.json"
COMMANDS = ["serve", "run", "plan", "check", "graph", "call", "replay"]
FREE_PORT = ["--listen", "127.0.0.1:0"]
DICE = {"name": "dice", "facts": {"roll": 0}, "sensors": {"throw": ["roll = random()"]}}
DOOR = {
    "name": "door",
    "facts": {"key": False, "open": False, "coins": {"type": "int", "min": 0, "max": 9},
              "place": {"type": "enum", "values": ["road", "gate"]}},
    "actions": {"unlock": {"requires": "key and place == 'gate'", "effects": ["open = true"]},
                "beg": {"effects": ["coins += 1"]}},
    "goals": {"enter": {"wants": "open"}, "rich": {"wants": "coins >= 9"}},
}


def report(*arguments, status=0):
    return json.loads(clockwork(*arguments, "--json", status=status).stdout)


class Usage(Case):
    def refused(self, *arguments):
        done = clockwork(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_help_and_version(self):
        self.assertRegex(clockwork("--version").stdout, r"^clockwork \d+\.\d+\.\d+\n$")
        overview = clockwork("--help").stdout
        for command in COMMANDS:
            self.assertIn(f"  {command} ", overview)
            self.assertIn(f"Usage: clockwork {command} ", clockwork(command, "--help").stdout)

    def test_mistakes_are_named(self):
        scenario = SCENARIOS / "baker.json"
        for arguments, cause in [
            ([], "Usage:"),
            (["serv"], "did you mean 'serve'?"),
            (["run", scenario, "--tick", 3], "did you mean '--ticks'?"),
            (["run", scenario], "--ticks N"),
            (["run", scenario, "--ticks"], "needs a value"),
            (["run", scenario, "--ticks", "1.5"], "an integer"),
            (["run", scenario, "--ticks", "nan"], "an integer"),
            (["run", scenario, "--ticks=1", "--workers=0"], "from 1 to"),
            (["run", scenario, "--ticks=1", "--json=no"], "takes no value"),
            (["plan"], "BRAIN"),
            (["plan", BAKER, "extra"], "unexpected argument 'extra'"),
            (["graph", BAKER, "--format", "png"], "dot, mermaid"),
            (["serve", "--listen", "7700"], "HOST:PORT"),
            (["serve", "--listen", "127.0.0.1:65536"], "port"),
            (["serve", "--fsync", *FREE_PORT], "--data"),
            (["serve", self.folder() / "absent.json", *FREE_PORT], "absent.json"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.refused(*arguments))

    def test_arguments_cannot_drive_the_terminal(self):
        self.assertIn("a\\x1b[2Jb", self.refused("plan", "a\x1b[2Jb"))


class Plan(Case):
    def test_finds_the_cheapest_plan(self):
        result = report("plan", BAKER)
        self.assertEqual((result["status"], result["goal"], result["cost"]), ("found", "pie", 5))
        self.assertEqual([step["action"] for step in result["steps"]],
                         ["pick_apple", "go_to_kitchen", "bake"])
        self.assertNotIn("seconds", result)
        self.assertIn("3. bake (3)", clockwork("plan", BAKER).stdout)

    def test_repeat_adds_only_the_time(self):
        result = report("plan", BAKER, "--repeat", 50)
        self.assertGreater(result.pop("seconds"), 0)
        self.assertEqual(result, report("plan", BAKER))

    def test_facts_goals_and_negative_answers(self):
        door = self.write("door.json", DOOR)
        enter = ["plan", door, "--goal", "enter"]
        self.assertEqual(report(*enter, status=1)["status"], "impossible")
        self.assertEqual(report(*enter, "--set", "key=true", "--set", "place=gate")["cost"], 1)
        rich = ["plan", door, "--goal", "rich"]
        self.assertEqual(report(*rich, "--set", "coins=1", "--set", "coins=7")["cost"], 2)
        self.assertEqual(report(*rich, "--max-nodes", 2, status=1)["status"], "budget")

    def test_a_file_of_the_wrong_kind_is_named_as_such(self):
        scenario = BAKER.parent.parent / "scenarios" / "baker.json"
        self.assertIn("this is a scenario", clockwork("plan", scenario, status=2).stderr)
        self.assertIn("this is a brain", clockwork("run", BAKER, "--ticks", 1, status=2).stderr)

    def test_bad_questions(self):
        for flags, cause in [(["--goal", "pi"], "'pie'"), (["--set", "has_pi=true"], "'has_pie'"),
                             (["--set", "has_pie=yes"], "has_pie"), (["--set", "x"], "FACT=VALUE"),
                             (["--set", "has_pie=True"], 'true or false, not the string "True"')]:
            self.assertIn(cause, clockwork("plan", BAKER, *flags, status=2).stderr)


class Run(Case):
    def dice(self):
        folder = self.folder()
        self.write("dice.json", DICE, folder)
        return self.write("game.json", {"seed": 4, "brains": ["dice.json"],
                                        "spawn": [{"brain": "dice", "count": 500}]}, folder)

    def test_report(self):
        result = report("run", self.dice(), "--ticks", 20, "--warmup", 5)
        self.assertEqual((result["tick"], result["agents"]), (25, 500))
        times = result["tick_ms"]
        self.assertTrue(0 < times["p50"] <= times["p99"] <= times["max"])
        self.assertAlmostEqual(times["mean"] * 20, result["seconds"] * 1000, places=3)
        self.assertEqual(list(result["phase_ms"]), ["advance", "think", "plan", "commit"])
        self.assertGreater(result["peak_resident_bytes"], 1 << 20)
        self.assertIn(result["hash"], clockwork("run", self.dice(), "--ticks", 25).stdout)

    def test_only_the_seed_changes_the_hash(self):
        run = ["run", self.dice(), "--ticks", 10]
        expected = report(*run, "--workers", 1)["hash"]
        for flags in (["--workers", 3], ["--portable"], ["--scalar"], ["--no-plan-cache"],
                      ["--seed", 4]):
            self.assertEqual(report(*run, *flags)["hash"], expected, flags)
        self.assertNotEqual(report(*run, "--seed", 5)["hash"], expected)

    def test_events_and_counters(self):
        path = self.folder() / "events.jsonl"
        result = report("run", SCENARIOS / "baker.json", "--ticks", 300, "--events", path)
        events = [json.loads(line) for line in path.read_text().splitlines()]
        self.assertEqual([event["action"] for event in events if event["type"] == "action.start"],
                         ["pick_apple", "go_to_kitchen", "bake"])
        self.assertEqual((result["actions_started"], result["searches"]), (3, 1))
        clockwork("run", SCENARIOS / "baker.json", "--ticks", 1, "--events", path / "x", status=2)

    def test_trace_logs_each_search(self):
        run = ["run", SCENARIOS / "baker.json", "--ticks", 2]
        self.assertRegex(clockwork(*run, "--log-level", "trace").stderr, r"trace .*baker.*pie")
        self.assertEqual(clockwork(*run).stderr, "")


class Check(Case):
    def test_shipped_files_are_clean(self):
        done = clockwork("check", ROOT / "config" / "clockwork.json", BAKER,
                         SCENARIOS / "baker.json", "--strict")
        self.assertEqual(done.stdout + done.stderr, "")

    def test_every_error_has_its_place(self):
        path = self.write("a.json", '{"name": "a", "facts": {"fed": false},\n "actions": {\n'
                          '  "x": {"requires": "fedd"},\n  "y": {"cots": 1}}}')
        output = clockwork("check", path, status=1).stdout
        self.assertRegex(output, r"a\.json:3:\d+: error: actions\.x\.requires: .*'fed'")
        self.assertRegex(output, r"a\.json:4:9: error: actions\.y\.cots: .*'cost'")

    def test_errors_are_placed_in_the_file_that_has_them(self):
        folder = self.folder()
        self.write("base.json", '{"name": "base",\n"actions": {"x": {"cost": "no"}}}', folder)
        self.write("top.json", {"name": "top", "include": ["base"]}, folder)
        scenario = self.write("s.json", {"brains": ["top.json", "gone.json"], "spawn": []}, folder)
        output = clockwork("check", scenario, folder / "top.json", status=1).stdout
        self.assertEqual(len(re.findall(r"base\.json:2:\d+: error", output)), 1)
        self.assertRegex(output, r"s\.json:1:\d+: error: brains\[1\]: .*gone\.json")

    def test_warnings_fail_only_when_strict(self):
        machine = {"states": {"first": {}, "unreachable": {}}}
        path = self.write("w.json", {"name": "w", "machines": {"m": machine}})
        self.assertIn(": warning: ", clockwork("check", path).stdout)
        clockwork("check", path, "--strict", status=1)

    def test_statuses(self):
        broken = self.write("broken.json", '{"name": ')
        self.assertIn("broken.json:1:", clockwork("check", BAKER, broken, status=1).stdout)
        clockwork("check", broken, broken.parent / "absent.json", status=2)
        clockwork("check", broken.parent, status=2)
        clockwork("plan", broken, status=2)

    def test_configs(self):
        for config, cause in [({"listen": "nowhere"}, "listen: expected HOST:PORT"),
                              ({"workers": "2"}, "remove the quotes"),
                              ({"workers": 1, "Listen": "a:1"}, "'listen'"),
                              ({"limits": {"agent": 5}}, "limits.agent"),
                              ({"scenarios": ["gone.json"]}, "gone.json")]:
            self.assertIn(cause, clockwork("check", self.write("c.json", config), status=1).stdout)

    def test_files_as_people_save_them(self):
        folder = self.folder() / "my bräins"
        folder.mkdir()
        expected = report("run", SCENARIOS / "baker.json", "--ticks", 5)["hash"]
        scenario = (SCENARIOS / "baker.json").read_text().replace("../brains/baker", "le pâtissier")
        for encoding in ("utf-8-sig", "utf-16"):
            for name, text in [("le pâtissier.json", BAKER.read_text()), ("s.json", scenario),
                               ("c.json", '{"workers": 3, // threads\n}')]:
                (folder / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
            result = report("run", folder / "s.json", "--ticks", 5, "--config", folder / "c.json")
            self.assertEqual((result["hash"], result["workers"]), (expected, 3))


class Graph(Case):
    def test_formats(self):
        dot = clockwork("graph", BAKER).stdout
        self.assertTrue(dot.startswith("digraph") and "pick_apple" in dot)
        self.assertIn("flowchart", clockwork("graph", BAKER, "--format", "mermaid").stdout)


class Call(Case):
    def test_results_and_errors(self):
        call = ["call", "--connect", self.serve().address]
        clockwork(*call, "world.create", '{"world": "w", "clock": "manual"}')
        clockwork(*call, "world.step", "-", stdin='{"world": "w", "ticks": 2}')
        params = self.write("params.json", {"world": "w"})
        self.assertEqual(json.loads(clockwork(*call, "world.get", f"@{params}").stdout)["tick"], 2)
        self.assertEqual(clockwork(*call, "server.info", "--compact").stdout.count("\n"), 1)
        self.assertIn("-32001", clockwork(*call, "world.get", status=1).stderr)
        self.assertIn("PARAMS:1:", clockwork(*call, "world.get", "{world: 1}", status=2).stderr)
        clockwork(*call, "world.get", "[]", status=2)

    def test_follow_prints_notifications_until_the_daemon_stops(self):
        daemon = self.serve(SCENARIOS / "baker.json")
        command = [BINARY, "call", "subscribe", '{"world": "baker"}', "--follow",
                   "--connect", daemon.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(None)) as follower:
            try:
                self.assertIn("subscription", json.loads(follower.stdout.readline()))
                daemon.connect().call("agent.spawn", world="baker", brain="baker", count=1)
                self.assertEqual(json.loads(follower.stdout.readline())["world"], "baker")
            finally:
                daemon.stop()
                follower.communicate()
        self.assertEqual(follower.returncode, 0)

    def test_token(self):
        token = {"CLOCKWORK_TOKEN": "sesame"}
        call = ["call", "server.info", "--connect", self.serve(env=token).address]
        clockwork(*call, env=token)
        self.assertIn("-32003", clockwork(*call, status=1).stderr)
        self.assertIn("-32003", clockwork(*call, env={"CLOCKWORK_TOKEN": "x"}, status=1).stderr)

    def test_no_daemon_and_a_silent_one(self):
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            call = ["call", "server.info", "--connect", f"127.0.0.1:{held.getsockname()[1]}"]
            self.assertIn("cannot connect", clockwork(*call, status=2).stderr)
            held.listen()
            self.assertIn("timed out", clockwork(*call, "--timeout", 0.05, status=2).stderr)
