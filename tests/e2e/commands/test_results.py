"""What clockwork run writes: trajectories, the report, progress, and the capacity search."""

import csv
import json
import os
import re
import signal
import struct
import subprocess
from collections import Counter
from html.parser import HTMLParser

from harness import (BINARY, PATIENCE, ROOT, SANITIZER_REPORT, Case, World, clockwork, environment,
                     read_scenario, scaled, wait_for)

VILLAGE = scaled(read_scenario(ROOT / "config" / "scenarios" / "village.json"), 0.01)
FIELD = {"min": [0, 0, 0], "max": [20, 0, 20]}


def result_of(*arguments, status=0):
    return json.loads(clockwork("run", *arguments, "--json", status=status).stdout)


def single(text):
    return struct.pack("f", float(text))


class Page(HTMLParser):
    """A report's elements with their texts. It fails unless every element is closed in order."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(path.read_text())
        assert self.elements and not self.open

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})
        if tag != "meta":
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self.open[2:]:
            element["text"] += data + ("|" if self.open[-1]["tag"] == "td" else "")

    def texts(self, tag):
        return [element["text"] for element in self.elements if element["tag"] == tag]

    def row(self, name):
        return next(row.split("|")[:-1] for row in self.texts("tr") if row.startswith(name + "|"))


class Results(Case):
    def setUp(self):
        self.out = self.folder()
        self.village = self.write("village.json", VILLAGE)

    def markers(self, **keys):
        return self.write("s.json", {"spawn": [{"brain": "marker", "count": 3}], **keys})

    def launch(self, *arguments, **streams):
        process = subprocess.Popen([BINARY, "run", *map(str, arguments)], stdout=subprocess.PIPE,
                                   text=True, env=environment({"TERM": "xterm"}), **streams)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process


class Running(Results):
    def test_seconds_are_simulated_and_follow_the_warm_up(self):
        scenario = self.markers(tick_rate=20)
        for seconds, tick in [(2.5, 53), (0.001, 4), (0, 3)]:
            self.assertEqual(result_of(scenario, "--seconds", seconds, "--warmup", 3)["tick"], tick)

    def test_flags_that_do_not_go_together(self):
        for flags, cause in [
            (["--ticks", 1, "--seconds", 1], "either --ticks or --seconds"),
            (["--ticks", 1, "--sample-every", 1], "needs --trajectories"),
            (["--ticks", 1, "--time-limit", 1], "needs --capacity"),
            (["--capacity", "--events", self.out / "e"], "neither --events"),
            (["--capacity", "--ticks", 0], "needs ticks"),
        ]:
            self.assertIn(cause, clockwork("run", self.village, *flags, status=2).stderr)

    def test_collecting_does_not_change_the_hash(self):
        run = [self.village, "--ticks", 100]
        self.assertEqual(result_of(*run)["hash"], result_of(
            *run, "--report", self.out / "r", "--events", self.out / "e",
            "--trajectories", self.out / "t", "--sample-every", 0)["hash"])

    def test_progress_shows_on_a_terminal_alone_and_is_wiped(self):
        screen, terminal = self.terminal()
        self.addCleanup(os.close, screen)
        process = self.launch(self.village, "--ticks", 20, "--json", stderr=terminal)
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 4096):
                shown += chunk
        except OSError:
            pass  # how a terminal says that its other side has closed
        self.assertEqual(json.loads(process.communicate(timeout=PATIENCE)[0])["tick"], 20)
        self.assertRegex(shown, rb"^\r\[\.{8}\]   5% .*tick 1, \d+ agents")
        self.assertTrue(shown.endswith(b"\r\x1b[K"))
        self.assertEqual(clockwork("run", self.village, "--ticks", 20).stderr, "")

    def test_an_interrupt_keeps_what_there_is(self):
        self.check_interrupt(signal.SIGINT)

    def test_so_does_a_closed_terminal(self):
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.check_interrupt(signal.SIGHUP)

    def check_interrupt(self, number):
        rows, report = self.out / "t.csv", self.out / "r.html"
        process = self.launch(self.village, "--seconds", 1e8, "--json", "--report", report,
                              "--trajectories", rows, "--sample-every", 0, stderr=subprocess.PIPE)
        wait_for(lambda: rows.exists() and rows.stat().st_size)
        process.send_signal(number)
        printed, errors = process.communicate(timeout=PATIENCE)
        result = json.loads(printed)
        self.assertEqual((process.returncode, result["interrupted"]), (1, True))
        self.assertNotRegex(errors, SANITIZER_REPORT)
        self.assertEqual(rows.read_text().count("\n"), 1 + (result["tick"] + 1) * result["agents"])
        self.assertIn("stopped early", report.read_text())
        self.assertIn("Density", Page(report).texts("h2"))
        self.assertEqual(result_of(self.village, "--ticks", result["tick"])["hash"], result["hash"])


class Outputs(Results):
    def test_a_bad_path_fails_before_the_run_and_touches_nothing(self):
        old = self.write("old.jsonl", "precious", self.out)
        done = clockwork("run", self.village, "--seconds", 1e8, "--events", old, "--trajectories",
                         self.out / "new.csv", "--report", self.out / "absent" / "r.html", status=2)
        self.assertIn("r.html: cannot write: No such file", done.stderr)
        self.assertEqual((list(self.out.iterdir()), old.read_text()), ([old], "precious"))

    def test_no_input_is_overwritten_by_any_name(self):
        inputs = [self.write(name, content, self.out) for name, content in [
            ("s.json", {"brains": ["top.json"]}), ("top.json", {"name": "top", "include": ["low"]}),
            ("low.json", {"name": "low"}), ("c.json", {"workers": 1})]]
        before = [path.read_text() for path in inputs]
        (self.out / "soft").symlink_to(inputs[0])
        os.link(inputs[1], self.out / "hard")
        run = ["run", inputs[0], "--config", inputs[3], "--ticks", 1]
        for flag, path in zip(["--report", "--events", "--trajectories"] * 2,
                              [*inputs, self.out / "soft", self.out / "hard"]):
            self.assertIn("would overwrite", clockwork(*run, flag, path, status=2).stderr)
        self.assertEqual([path.read_text() for path in inputs], before)
        clockwork(*run, "--report", self.out / "twice", "--events", self.out / "twice", status=2)
        self.assertFalse((self.out / "twice").exists())

    def test_a_longer_old_file_is_replaced(self):
        old = self.write("old", "x" * 1000)
        clockwork("run", self.markers(), "--ticks", 1, "--events", old)
        self.assertEqual(old.read_text(), "")

    def test_a_full_disk_stops_the_run_and_spares_the_report(self):
        done = clockwork("run", self.village, "--seconds", 1e8, "--trajectories", "/dev/full",
                         "--sample-every", 0, "--report", self.out / "r.html", status=2)
        self.assertIn("/dev/full: cannot write: No space", done.stderr)
        self.assertIn("Tick time", Page(self.out / "r.html").texts("h2"))


class Trajectories(Results):
    def rows(self, scenario, *flags):
        clockwork("run", scenario, "--trajectories", self.out / "t.csv", *flags)
        with open(self.out / "t.csv", newline="") as file:
            return list(csv.DictReader(file, strict=True))

    def test_rows_are_what_the_daemon_has(self):
        rows = self.rows(self.village, "--seconds", 3, "--sample-every", 1.5)
        self.assertEqual(list(dict.fromkeys((row["tick"], row["time"]) for row in rows)),
                         [("0", "0"), ("45", "1.5"), ("90", "3")])
        world = World(self.serve(self.write("s.json", {**VILLAGE, "clock": "manual"})).connect(),
                      "village")
        world.step(90)
        last = [row for row in rows if row["tick"] == "90"]
        self.assertEqual(len(last), world.call("world.get")["agents"])
        for row in last:
            agent = world.agent(row["id"])
            self.assertEqual((row["brain"], row["action"]),
                             (agent["brain"], (agent["action"] or {}).get("name", "")))
            self.assertEqual([single(row[axis]) for axis in "xyz"],
                             [single(value) for value in agent["facts"]["position"]])

    def test_awkward_ids_read_back(self):
        ids = ["a,b", 'say "hi"', "two\nlines", "cr\r", " padded ", "ünï", "[", "x:", -7]
        rows = self.rows(self.markers(spawn=[{"brain": "marker", "ids": ids}]), "--ticks", 0)
        self.assertEqual([(row["id"], row["z"]) for row in rows], [(str(i), "0") for i in ids])

    def test_no_text_becomes_a_spreadsheets_formula(self):
        ids = ["=1+1", "+a", "-a", "@SUM(A1)", '=A("x",1)', " =1", "\t=1", "\r-1", "'=1", "'"]
        brain = self.write("b.json", {"name": "=b", "actions": {"@act": {"duration": 9}},
                                      "machines": {"m": {"states": {"s": {"run": "@act"}}}}})
        scenario = self.write("s.json", {"brains": [str(brain)],
                                         "spawn": [{"brain": "=b", "ids": [*ids, "a;=1"]}]})
        rows = self.rows(scenario, "--seconds", 1)[-len(ids) - 1:]
        self.assertEqual([row["id"] for row in rows], ["'" + i for i in ids] + ["a;=1"])
        self.assertEqual({(row["brain"], row["action"]) for row in rows}, {("'=b", "'@act")})
        self.assertIn('"a;=1"', (self.out / "t.csv").read_text())

    def test_agents_come_and_go(self):
        rows = self.rows(self.markers(timeline=[{"rate": 2, "spawn": {"brain": "marker"}},
                                                {"at": 1.5, "remove": {"count": 4}}]),
                         "--seconds", 2)
        self.assertEqual(Counter(row["time"] for row in rows), {"0": 3, "1": 5, "2": 3})


class Report(Results):
    def page(self, scenario, *flags):
        self.result = result_of(scenario, "--report", self.out / "r.html", *flags)
        html = (self.out / "r.html").read_text()
        self.assertIsNone(re.search(r"(?<![a-z])(nan|inf)(?![a-z])", html))
        return Page(self.out / "r.html")

    def test_its_figures_agree_with_the_events(self):
        page = self.page(self.village, "--ticks", 777, "--warmup", 40, "--events", self.out / "e")
        for title in ("Tick time", "Population", "What each villager was doing", "Density",
                      "Plan outcomes"):
            self.assertIn(title, page.texts("h2"))
        self.assertIn(self.result["hash"], page.texts("header")[0])
        events = [json.loads(line) for line in (self.out / "e").read_text().splitlines()]
        ends = Counter(event["result"] for event in events
                       if event["type"] == "action.end" and event["tick"] > 40)
        for name in ("done", "failed", "cancelled"):
            self.assertEqual(page.row(name)[2], f"{ends[name]:,}")
        self.assertEqual(sum(int(page.row(name)[2]) for name in ("found", "impossible", "budget")),
                         self.result["searches"])
        running = {event["agent"]: event["type"] == "action.start" and event["action"]
                   for event in events if event["type"].startswith("action.")}
        chart = page.texts("figure")[page.texts("figcaption").index("Agents by action")]
        last_point = re.findall(r"\n(\w+): (\d+)", chart[chart.rindex("27.2 s"):])
        self.assertEqual(+Counter({name: int(count) for name, count in last_point}),
                         Counter(filter(None, running.values())))

    def test_it_needs_nothing_else_and_names_stay_text(self):
        name = '<script>alert("&amp;")</script>'
        page = self.page(self.write("<img src=x>.json", {**VILLAGE, "world": name}), "--ticks", 30)
        self.assertIn(name, page.texts("header")[0])
        self.assertEqual(page.texts("h1"), ["<img src=x>.json"])
        for element in page.elements:
            self.assertNotIn(element["tag"], ("script", "img", "link", "iframe"))
            self.assertFalse({"src", "href"} & set(element))
        self.assertNotRegex(page.texts("style")[0], r"url\(|@import")

    def test_a_long_ramp_has_few_points_and_the_right_mean(self):
        page = self.page(self.markers(spawn=[], timeline=[
            {"rate": 0.1, "spawn": {"brain": "marker", "area": FIELD}}]), "--seconds", 1000)
        self.assertIn("Each point stands for 128 ticks.", page.texts("p"))
        self.assertAlmostEqual(float(page.row("marker")[2]), 50, delta=1)
        self.assertEqual(page.row("marker")[3], "100")

    def test_the_map_takes_the_plane_in_use_and_gives_true_density(self):
        page = self.page(self.markers(spawn=[
            {"brain": "marker", "count": 5, "facts": {"position": [0, y, 0]}} for y in (0, 100)]),
            "--ticks", 300)
        section = page.texts("section")[page.texts("h2").index("Density")]
        self.assertIn("y up, in cells of side 1.", section)
        self.assertEqual(page.texts("text")[-1], "5")

    def test_runs_with_little_to_show(self):
        far = [{"brain": "marker", "count": 1, "facts": {"position": [x, 0, 0]}}
               for x in (-3e38, 3e38)]
        for spawn, ticks in [([], 0), ([], 5), (far, 1), (far[:1], 2)]:
            page = self.page(self.markers(spawn=spawn), "--ticks", ticks)
            self.assertEqual("Tick time" in page.texts("h2"), ticks > 0)


class Capacity(Results):
    """No machine misses a period of 1,000 seconds; at other rates any verdict may come."""

    def search(self, scenario, limits, *flags, status=0):
        config = self.write("c.json", {"limits": limits})
        return clockwork("run", scenario, "--capacity", "--config", config, "--warmup", 2,
                         "--ticks", 5, *flags, status=status).stdout

    def test_it_grows_until_a_limit(self):
        scenario = self.write("s.json", {**VILLAGE, "tick_rate": 0.001})
        result = json.loads(self.search(scenario, {"agents": 3000}, "--json",
                                        "--report", self.out / "r.html"))
        self.assertEqual(result["limited_by"], "agents")
        self.assertTrue(2800 < result["capacity"] <= 3000, result)
        self.assertEqual([trial["agents"] for trial in result["trials"]][:2], [128, 1024])
        self.assertEqual(Page(self.out / "r.html").row("holds")[1], "128")
        self.assertRegex(self.search(scenario, {"agents": 3000}),
                         r"(?s)99% of 5 ticks.* holds\nThis machine holds at least [23],\d{3} ")

    def test_it_scales_a_ramp(self):
        scenario = self.markers(tick_rate=0.001, spawn=[], timeline=[
            {"rate": 0.002, "spawn": {"brain": "marker", "area": FIELD}}])
        result = json.loads(self.search(scenario, {"agents": 500}, "--json"))
        self.assertEqual([trial["agents"] for trial in result["trials"]], [14, 112, 500])

    def test_its_verdicts_follow_its_criterion(self):
        scenario = self.write("s.json", {**VILLAGE, "tick_rate": 10000})
        result = json.loads(self.search(scenario, {"agents": 5000, "tick_rate": 10000}, "--json",
                                        "--warmup", 0, status=None))
        for trial in result["trials"]:
            self.assertEqual(trial["held"], trial["tick_ms"]["p99"] <= 0.1)
        self.assertEqual(result["trials"][0]["agents"], 128)
        self.assertEqual(result["capacity"], max(
            trial["agents"] * trial["held"] for trial in result["trials"]))

    def test_it_keeps_to_its_time_limit(self):
        result = json.loads(self.search(self.village, {}, "--json", "--time-limit", 0.2,
                                        "--warmup", 10 ** 9, status=1))
        self.assertEqual((result["limited_by"], result["capacity"]), ("time_limit", 0))

    def test_it_needs_agents(self):
        done = clockwork("run", self.markers(spawn=[]), "--capacity", status=2)
        self.assertIn("needs agents", done.stderr)
