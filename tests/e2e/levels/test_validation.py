"""The scenarios in config/validation pass, and `run` reports what a study of them needs."""

import json
import os

from crowds import wall_distance
from harness import ROOT, Case, clockwork, read_jsonc, read_scenario

FOLDER = ROOT / "config" / "validation"
SEEDS = range(1, 1 + int(os.environ.get("CROWD_SEEDS", 1)))


def run(scenario, seconds, *flags):
    path = FOLDER / f"{scenario}.json" if isinstance(scenario, str) else scenario
    return json.loads(clockwork("run", path, "--seconds", seconds, "--json", "--workers", 1,
                                *flags).stdout)


class Validation(Case):
    def empties_in(self, scenario, seconds, people, seed):
        """The second at which the last person crosses a line."""
        result = run(scenario, seconds, "--seed", seed)
        self.assertEqual(result["timeline"]["removed"], people)
        return max(line.get("last", 0) for line in result["lines"].values())

    def frames(self, scenario, seconds, *flags):
        """Each sample's positions, read as PedPy does."""
        path = self.folder() / "trajectories.txt"
        result = run(scenario, seconds, "--trajectories", path, "--trajectory-format", "pedpy",
                     "--sample-every", 0.5, *flags)
        lines = path.read_text().splitlines()
        self.assertEqual(lines[:2], ["# framerate: 2", "# id frame x/m y/m z/m"])
        frames = {}
        for number, frame, x, y, z in map(str.split, lines[2:]):
            frames.setdefault(int(frame), {})[int(number)] = [float(x), float(z), float(y)]
        self.assertEqual(list(frames), list(range(len(frames))))
        return result, list(frames.values())

    def test_openings_pass_as_many_as_people_do(self):
        level = (FOLDER / "levels" / "bottleneck.json").read_text()
        for seed in SEEDS:
            for width in (0.8, 1.2, 1.8, 2.5):
                with self.subTest(seed=seed, width=width):
                    resized = self.folder() / "level.json"
                    resized.write_text(level.replace("0.6", str(width / 2)))
                    scenario = {**read_scenario(FOLDER / "bottleneck.json"), "level": str(resized)}
                    line = run(self.write("scenario.json", scenario), 130,
                               "--seed", seed)["lines"]["opening"]
                    self.assertEqual(line["forwards"] - line["backwards"], 150)
                    self.assertAlmostEqual(line["specific_flow"], 1.9, delta=0.3)
                    self.assertAlmostEqual(line["flow"], line["specific_flow"] * width)

    def test_rimea_1_one_keeps_its_speed(self):
        lines = run("rimea_1", 40)["lines"]
        self.assertAlmostEqual(lines["finish"]["first"] - lines["start"]["first"], 40 / 1.33,
                               delta=0.1)

    def test_rimea_6_twenty_go_round_a_corner(self):
        wkt = read_jsonc(FOLDER / "levels" / "rimea_6.json")["wkt"]
        outline = [tuple(map(float, point.split())) for point in wkt[10:-2].split(",")[1:]]
        for seed in SEEDS:
            result, frames = self.frames("rimea_6", 40, "--seed", seed)
            self.assertEqual(len(frames[0]), 20)
            self.assertEqual(result["timeline"]["removed"], 20)
            for frame in frames:
                self.assertGreater(min(wall_distance(at, outline) for at in frame.values()), 0.199)

    def test_rimea_9_half_the_exits_take_twice_as_long(self):
        for seed in SEEDS:
            self.assertAlmostEqual(self.empties_in("rimea_9_two_exits", 280, 1000, seed) /
                                   self.empties_in("rimea_9_four_exits", 150, 1000, seed), 2,
                                   delta=0.5)

    def test_rimea_12_only_the_first_bottleneck_jams(self):
        for seed in SEEDS:
            result, frames = self.frames("rimea_12", 110, "--seed", seed)
            self.assertEqual(result["timeline"]["removed"], 150)
            first, second = (max(sum(0 < door - x < 2 > abs(z) for x, _, z in frame.values())
                                 for frame in frames) / 8 for door in (10, 25))
            self.assertGreater(first, 3)
            self.assertLess(second, 1.5)

    def test_rimea_15_a_corner_slows_a_crowd(self):
        for seed in SEEDS:
            short, corner, long = (self.empties_in(f"rimea_15_{name}", 90, 500, seed)
                                   for name in ("short", "corner", "long"))
            self.assertTrue(short < corner < long, (short, corner, long))

    def test_the_summary_and_the_report_show_lines_and_the_level(self):
        report = self.folder() / "report.html"
        text = clockwork("run", FOLDER / "rimea_1.json", "--warmup", 60, "--seconds", 40,
                         "--report", report).stdout
        self.assertIn("line      start: 0 forwards, 0 backwards\n", text)
        self.assertIn("line      finish: 1 forwards, 0 backwards, from 30.9 to 30.9 s", text)
        self.assertIn("Flow across lines", report.read_text())
        self.assertIn('<g class="level"', report.read_text())
        self.assertIn("needs --trajectories", clockwork(
            "run", FOLDER / "rimea_1.json", "--ticks", 1, "--trajectory-format", "pedpy",
            status=2).stderr)
