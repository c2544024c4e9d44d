"""Bodies that follow paths on a real game's map, beside DetourCrowd."""

import csv
import json
import random
from math import dist
from statistics import mean
from typing import Iterator

from bench.crowds import PERIOD, speed_up
from bench.levels import MAPS
from bench.runner import BENCH, TICK_RATE, Runner, median_round, note, output_of, program
from bench.table import Row
from tests.e2e.support.harness import Json, clockwork, read_jsonc

MAP = MAPS / "AR0011SR.map"
Cell = tuple[int, int]


def largest_region(rows: list[str]) -> list[Cell]:
    """The cells of floor that are joined to most others."""
    left = {(x, z) for z, row in enumerate(rows) for x, cell in enumerate(row) if cell == "."}
    regions = []
    while left:
        region = [left.pop()]
        for x, z in region:
            joined = left & {(x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)}
            left -= joined
            region += joined
        regions.append(region)
    regions.sort(key=len)
    return sorted(regions[-1])


def scenario_on(runner: Runner, level: Json, brain: str, spawn: list[Json]) -> Json:
    path = runner.folder / "level.json"
    path.write_text(json.dumps(level))
    return {"seed": 1, "tick_rate": TICK_RATE, "actions": "simulated", "level": str(path),
            "brains": [str(BENCH / "workloads" / f"{brain}.json")],
            "spawn": [{"brain": brain, **group} for group in spawn]}


def distance_covered(runner: Runner, scenario: Json, ticks: int) -> float:
    """How far a mean agent is from its start after so many ticks."""
    path = runner.folder / "trajectories.csv"
    clockwork("run", runner.write(scenario), "--ticks", ticks, "--trajectories", path,
              "--sample-every", str(ticks / TICK_RATE))
    with path.open() as lines:
        points = [(float(row["x"]), float(row["z"])) for row in csv.DictReader(lines)]
    return mean(map(dist, points, points[len(points) // 2:]))


def travellers(runner: Runner, level: Json) -> Iterator[Row]:
    count, ticks = runner.size(10_000), 600
    cells = largest_region(level["grid"]["rows"])
    draw = random.Random(1)
    trips = [[(x + 0.5, z + 0.5) for x, z in trip]
             for trip in zip(draw.sample(cells, count), draw.sample(cells, count))]
    scenario = scenario_on(runner, level, "traveller", [
        {"count": 1, "facts": {"position": [x, 0, z], "goal": [to_x, 0, to_z]}}
        for (x, z), (to_x, to_z) in trips])
    queries = runner.folder / "trips.scen"
    queries.write_text("version 1\n" + "".join(
        f"0 {MAP.name} 512 512 {x} {z} {to_x} {to_z} 0\n" for (x, z), (to_x, to_z) in trips))
    brain = read_jsonc(BENCH / "workloads" / "traveller.json")
    rounds = [(runner.run_afresh(scenario, 1, warmup=0, ticks=ticks), json.loads(output_of(
        program("crowd_race"), MAP, queries, runner.size(ticks), brain["body"]["radius"],
        brain["facts"]["speed"]))) for _ in range(runner.rounds)]
    ours, theirs = median_round((run.mean * 1e3 / count, peer["seconds"] * 1e6 / count)
                                for run, peer in rounds)
    name = f"{count:,} cross {MAP.stem}"
    yield Row(f"{name}: an agent's tick, against DetourCrowd", ours, "us", theirs, at_most=0.1)
    yield Row(f"{name}: distance made, against DetourCrowd",
              distance_covered(runner, scenario, runner.size(ticks)), "m", rounds[0][1]["covered"])
    yield Row(f"{name}: the tick that finds every path", min(run.worst for run, _ in rounds), "ms")


def ramblers(runner: Runner, level: Json) -> Iterator[Row]:
    count, side = runner.size(100_000), 3 * len(level["grid"]["rows"])
    level = {**level, "grid": {**level["grid"], "cell": 3},
             "zones": {"all": [[0, 0], [side, 0], [side, side], [0, side]]}}
    scenario = scenario_on(runner, level, "rambler", [{"count": count, "zone": "all"}])
    one, two = runner.run(scenario, 1), runner.run(scenario, 2)
    name = f"{count:,} stroll on {MAP.stem}"
    yield Row(f"{name}: mean tick, 2 workers, against the period", two.mean, "ms", PERIOD,
              at_most=1)
    yield Row(f"{name}: p99 tick, 2 workers, against the period", two.p99, "ms", PERIOD, at_most=1)
    yield speed_up(name, [one], [two])


def level_crowds(runner: Runner) -> Iterator[Row]:
    """Bodies on a game's map, and DetourCrowd on the same, if ../shared/levels has it"""
    if not MAP.exists():
        note(f"skipping the crowds on a level: they need {MAP}")
        return
    level = json.loads(clockwork("level", MAP).stdout)
    if program("crowd_race").exists():
        yield from travellers(runner, level)
    else:
        note("skipping DetourCrowd: it needs g++ and librecast-dev")
    yield from ramblers(runner, level)
