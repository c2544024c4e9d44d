"""clockwork run as an experiment: settings, seeds, stopping, and what brains measure."""

import json
import math
import re
import statistics

from harness import Case, clockwork

CLIENT = {
    "name": "client", "think": {"every": 0}, "facts": {"patience": 1, "mood": {
        "type": "enum", "values": ["calm", "cross"]}},
    "world_facts": {"served": {"type": "int"}, "price": 0},
    "machines": {"visit": {"states": {
        "waiting": {"transitions": [{"when": "random() * patience < 0.1", "to": "served"}]},
        "served": {"on_enter": ["world.served += 1", "add_tag('done')",
                                "emit('served', wait = time, loss = -time, by = self, ok = true)"]},
    }}},
}
SHOP = {"tick_rate": 10, "brains": ["client.json"],
        "spawn": [{"brain": "client", "count": 30}, {"brain": "marker", "ids": ["till"]}],
        "timeline": [{"every": 0.1, "remove": {"tag": "done"}}]}


class Experiment(Case):
    def setUp(self):
        self.out = self.folder()
        self.write("client.json", CLIENT, self.out)
        self.shop = self.write("shop.json", SHOP, self.out)

    def lines(self, *flags, status=0):
        done = clockwork("run", self.shop, "--json", *flags, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]


class Measuring(Experiment):
    def test_emit_statistics_agree_with_the_events(self):
        for count in 1, 7, 100, 333:
            flags = "--set", f"/spawn/0/count={count}", "--until-empty"
            [run] = self.lines(*flags)
            [heard] = self.lines(*flags, "--events", self.out / "e.jsonl")
            self.assertEqual((run["hash"], run["emits"]), (heard["hash"], heard["emits"]))
            events = map(json.loads, (self.out / "e.jsonl").read_text().splitlines())
            waits = sorted(event["data"]["wait"] for event in events if event["type"] == "emit")
            fields = run["emits"]["served"]["fields"]
            self.assertEqual(list(fields), ["wait", "loss"])
            self.assertAlmostEqual(fields["wait"].pop("mean"), statistics.mean(waits))
            self.assertEqual(fields["wait"], {
                "count": count, "min": waits[0], "max": waits[-1],
                **{f"p{p}": waits[math.ceil(count * p / 100) - 1] for p in (50, 90, 95, 99)}})
            self.assertEqual(run["world_facts"], {"served": count, "price": 0})
            self.assertEqual((run["ended_by"], run["agents"], run["interrupted"]),
                             ("empty", 1, False))

    def test_until_stops_at_the_first_tick_that_it_holds(self):
        [run] = self.lines("--until", "world.served >= 20")
        [before] = self.lines("--ticks", run["tick"] - 1)
        self.assertLess(before["world_facts"]["served"], 20)
        self.assertGreaterEqual(run["world_facts"]["served"], 20)
        self.assertEqual((run["ended_by"], run["time"]), ("until", run["tick"] / 10))
        [capped] = self.lines("--until", "served > 30 or time > 9", "--seconds", 2)
        self.assertEqual((capped["ended_by"], capped["tick"]), ("limit", 20))

    def test_until_empty_waits_for_those_still_to_come(self):
        late = json.dumps({"at": 30, "spawn": {"brain": "client", "count": 1}})
        [run] = self.lines("--until-empty", "--set", f"/timeline/-={late}")
        self.assertEqual(run["world_facts"]["served"], 31)

    def test_the_text_and_the_page_show_them(self):
        done = clockwork("run", self.shop, "--until-empty", "--report", self.out / "r.html")
        self.assertRegex(done.stdout,
                         r"world     served = 30\n(.*\n)*emit      served: 30\n +wait: mean")
        page = (self.out / "r.html").read_text()
        self.assertIn('served</td><td class="text">wait</td><td>30</td>', page)
        self.assertIn("served</td><td>30</td>", page)

    def test_lists_and_maps_are_whole_facts(self):
        self.write("client.json", {**CLIENT, "world_facts": {
            **CLIENT["world_facts"], "queue": {"type": "list", "of": 0, "default": [4, 5]},
            "till": {"type": "map", "keys": ["coin"], "of": 7}}}, self.out)
        [run] = self.lines("--ticks", 1)
        facts = run["world_facts"]
        self.assertEqual((facts["queue"], facts["till"], len(facts)), ([4, 5], {"coin": 7}, 4))
        self.assertIn("queue = [4,5]", clockwork("run", self.shop, "--ticks", 1).stdout)
        self.lines("--ticks", 1, "--seeds", "1..2", "--report", self.out / "r.html")
        self.assertIn("till.coin", (self.out / "r.html").read_text())

    def test_thresholds_set_the_status(self):
        self.lines("--ticks", 5, "--max-p99", 1e9)
        self.assertIn("over --max-p99",
                      clockwork("run", self.shop, "--ticks", 5, "--max-p99", 0, status=1).stderr)
        config = self.write("config.json", {"limits": {"agents": 100}})
        search = "--ticks", 2, "--warmup", 0, "--config", config, "--set", "/tick_rate=1"
        self.assertGreater(self.lines(*search, "--min-capacity", 1)[0]["capacity"], 0)
        self.lines(*search, "--min-capacity", 101, status=1)


class Sweeping(Experiment):
    def test_each_run_is_the_one_that_would_be_made_alone(self):
        flags = "--set", "/spawn/0/count=[5,9]", "--set", "/spawn/0/facts/mood=calm, cross"
        runs = self.lines(*flags, "--seeds", "3..4,1", "--until-empty", "--workers", 3)
        self.assertEqual([(*run["set"].values(), run["seed"]) for run in runs],
                         [(count, mood, seed) for count in (5, 9) for mood in ("calm", "cross")
                          for seed in (1, 3, 4)])
        for run in runs[::5]:
            sets = [f"--set={path}={value}" for path, value in run["set"].items()]
            self.assertEqual(self.lines(*sets, "--seed", run["seed"], "--until-empty")[0]["hash"],
                             run["hash"])

    def test_a_list_is_one_value_where_the_scenario_takes_one(self):
        for text, values in [("/spawn/1/facts/position=[1,2,3]", [[1, 2, 3]]),
                             ("/spawn/1/facts/position=[[1,2,3],[4,5,6]]", [[1, 2, 3], [4, 5, 6]]),
                             ('/spawn/1/ids=["a","b"]', [["a", "b"]]),
                             ("/facts/price=[1,2,3]", [1, 2, 3])]:
            self.assertEqual([next(iter(run["set"].values()))
                              for run in self.lines("--set", text, "--ticks", 1)], values)

    def test_the_report_has_students_interval(self):
        for seeds, t in (2, 12.706), (5, 2.776), (20, 2.093):
            runs = self.lines("--seeds", f"1..{seeds}", "--until-empty", "--report",
                              self.out / "r.html")
            times = [run["time"] for run in runs]
            mean, margin = statistics.mean(times), t * statistics.stdev(times) / seeds ** 0.5
            row = re.search(r">time</td><td>(\d+)</td><td>(.*?)</td><td>(.*?) to (.*?)<",
                            (self.out / "r.html").read_text())
            for shown, expected in zip(row.groups(), (seeds, mean, mean - margin, mean + margin)):
                self.assertAlmostEqual(float(shown), expected, delta=margin / 19)

    def test_runs_that_were_cut_short_are_pointed_out(self):
        done = clockwork("run", self.shop, "--set", "/spawn/0/facts/patience=0.1,1000", "--seeds",
                         "1..2",
                         "--until-empty", "--seconds", 5, "--report", self.out / "r.html")
        self.assertEqual(len(done.stdout.splitlines()), 4)
        for text in done.stderr, (self.out / "r.html").read_text():
            self.assertIn("2 of 4 runs reached their last tick", text)

    def test_mistakes_are_refused_before_any_run(self):
        for flags, expected in [
            (["--set", "spawn.0.count=3"], "expected a JSON pointer"),
            (["--set", "/spawn/0/count="], "no value"),
            (["--set", "/spawn/0/count=[1,"], "--set /spawn/0/count=[1,: "),
            (["--set", "/spwan/0/count=3"], "did you mean 'spawn'?"),
            (["--set", "/spawn/5/count=3"], "beyond a list of 2"),
            (["--set", "/spawn/0/cuont=3"], "did you mean 'count'?"),
            (["--set", "/spawn/0/count=1,2,many"], 'not start with /spawn/0/count="many"'),
            (["--set", "/seed=1", "--set", "/seed=2"], "set twice"),
            (["--set", "/seed=1,2", "--seeds", "1..2"], "neither --seed nor --seeds"),
            (["--seeds", "5..1"], "rising ranges"), (["--seeds", "1-5"], "rising ranges"),
            (["--seeds", "1..3,2"], "2 twice"), (["--seeds", "0..99999999999"], "at most 100000"),
            (["--seeds", "1..2", "--events", self.out / "e"], "for one run"),
            (["--until", "sreved > 1"], "did you mean 'served'?"),
            (["--until", "patience > 1"], "--until: unknown name"),
            (["--until-empty", "--set", '/timeline/0={"rate":1,"spawn":{"brain":"client"}}'],
             "for ever"),
        ]:
            with self.subTest(flags):
                done = clockwork("run", self.shop, "--ticks", 1, *flags, status=2)
                self.assertIn(expected, done.stderr)
                self.assertEqual(done.stdout, "")
