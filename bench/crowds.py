"""Ticks of whole crowds: the demo and the fixed workloads."""

import itertools
import json
import re
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Iterator, Sequence

from bench.plot import tick_time_svg
from bench.runner import BENCH, TICK_RATE, Run, Runner, median_round, note, output_of, program
from bench.table import Row
from tests.e2e.support.harness import BINARY, ROOT, Json, read_jsonc, read_scenario, scaled

PERIOD = 1000 / TICK_RATE
DEMO = ROOT / "config" / "scenarios" / "village.json"


def population(scenario: Json, brain: str) -> int:
    return sum(spawn.get("count", len(spawn.get("ids", [])))
               for spawn in scenario["spawn"] if spawn["brain"] == brain)


def further_agents(large: Json, small: Json) -> int:
    return sum(int(more["count"] - fewer["count"])
               for more, fewer in zip(large["spawn"], small["spawn"]))


def median_means(runs: Sequence[Run], others: Sequence[Run]) -> tuple[float, float]:
    return median_round((run.mean, other.mean) for run, other in zip(runs, others))


def speed_up(name: str, ones: Sequence[Run], twos: Sequence[Run]) -> Row:
    if len({run.hash for run in (*ones, *twos)}) > 1:
        raise RuntimeError(f"{name}: the hash differs between 1 and 2 workers")
    one, two = median_means(ones, twos)
    return Row(f"{name}: mean tick, 1 worker against 2", one, "ms", two, at_least=1.7)


def demo_at(runner: Runner, factor: float) -> Json:
    """The demo at the same density, with its level stretched like its spawns."""
    whole, scenario = read_scenario(DEMO), runner.scenario(DEMO, factor)
    stretch = scenario["spawn"][0]["area"]["max"][0] / whole["spawn"][0]["area"]["max"][0]
    level = read_jsonc(Path(whole["level"]))
    level["grid"]["cell"] *= stretch
    ends = [door[end] for door in level["doors"].values() for end in ("from", "to")]
    for point in itertools.chain(ends, *level["zones"].values()):
        point[:] = [value * stretch for value in point]
    path = runner.folder / "village-level.json"
    path.write_text(json.dumps(level))
    return {**scenario, "level": str(path)}


def demo(runner: Runner) -> Iterator[Row]:
    """The demo village at 1,000, 10,000 and 100,000 villagers; draws the plot"""
    empty = runner.run({**runner.scenario(DEMO), "spawn": []}, 1).peak_bytes
    series: dict[str, list[tuple[int, Run]]] = {"1 worker": [], "2 workers": []}
    for factor in (0.1, 1, 10):
        scenario = demo_at(runner, factor)
        agents = population(scenario, "villager")
        for workers, (label, points) in enumerate(series.items(), start=1):
            run = runner.run(scenario, workers)
            points.append((agents, run))
            name = f"Demo, {agents:,} villagers, {label}"
            yield Row(f"{name}: median tick", run.p50, "ms")
            yield Row(f"{name}: p99 tick", run.p99, "ms",
                      at_most=PERIOD / 4 if factor == 1 else None)
            yield Row(f"{name}: worst tick", run.worst, "ms")
            yield Row(f"{name}: searches, flat out", run.per_second(run.searches), "/s")
            yield Row(f"{name}: action starts, flat out", run.per_second(run.starts), "/s")
            yield Row(f"{name}: memory a villager", (run.peak_bytes - empty) / agents, "B")
    runner.plot.write_text(tick_time_svg(series, PERIOD))
    note(f"the plot is in {runner.plot}")


def baseline(runner: Runner, brain: str, agents: int, warmup: int, ticks: int) -> Json:
    return json.loads(output_of(program(f"{brain}_baseline"), agents, runner.size(warmup),
                                runner.size(ticks)))


def largest_share_gap(runner: Runner, brain: str, scenario: Json) -> float:
    """How far the engine and the baseline are apart in any action's share of the starts."""
    events = runner.folder / "events"
    runner.run_afresh(scenario, 2, warmup=0, ticks=900, flags=("--events", events))
    with events.open() as lines:
        engine = Counter(name for line in lines if '"action.start"' in line
                         for name in re.findall(r'"action": ?"(\w+)"', line))
    events.unlink()
    by_hand = Counter(baseline(runner, brain, population(scenario, brain), 0, 900)["starts"])
    return 100 * max(abs(engine[name] / sum(engine.values()) - count / sum(by_hand.values()))
                     for name, count in by_hand.items())


def against_c(runner: Runner, crowd: str, brain: str, target: float) -> Iterator[Row]:
    scenario = runner.workload(f"{crowd}-100k")
    agents = population(scenario, brain)
    ones, twos, by_hand = [], [], []
    for _ in range(runner.many_rounds):
        twos.append(runner.run_afresh(scenario, 2))
        ones.append(runner.run_afresh(scenario, 1))
        seconds = baseline(runner, brain, agents, 300, 300)["seconds"]
        by_hand.append(seconds * 1000 / runner.size(300))
    ours, theirs = median_round(zip((run.mean for run in ones), by_hand))
    yield Row(f"{crowd}-100k: mean tick, 1 worker, against C by hand", ours, "ms", theirs,
              at_most=target)
    yield Row(f"{crowd}: largest gap to C by hand in a choice's share",
              largest_share_gap(runner, brain, scaled(scenario, 0.2)), "points", at_most=1)
    yield speed_up(f"{crowd}-100k", ones, twos)


def sentries(runner: Runner) -> Iterator[Row]:
    """sentries-100k against the same brain written by hand in C"""
    return against_c(runner, "sentries", "sentry", 0.5)


def troopers(runner: Runner) -> Iterator[Row]:
    """troopers-100k, a reactive tree, against the same logic written by hand in C"""
    return against_c(runner, "troopers", "trooper", 1)


def village(runner: Runner) -> Iterator[Row]:
    """village-100k: the period, scaling over agents and workers, memory"""
    small, large = runner.workload("village-10k"), runner.workload("village-100k")
    few, many = population(small, "villager"), population(large, "villager")
    rounds = [(runner.run_afresh(small, 1), runner.run_afresh(large, 1),
               runner.run_afresh(large, 2)) for _ in range(runner.many_rounds)]
    bases, ones, twos = zip(*rounds)
    yield Row("village-100k: p99 tick, 2 workers, against the period",
              median(run.p99 for run in twos), "ms", PERIOD, at_most=1)
    yield Row("village-100k: mean tick, 2 workers, against the period",
              median(run.mean for run in twos), "ms", PERIOD, at_most=1 / 3)
    one, base = median_means(ones, bases)
    yield Row("village-100k: a villager's tick, 1 worker, against village-10k",
              one * 1e6 / many, "ns", base * 1e6 / few, at_most=1.3)
    yield speed_up("village-100k", ones, twos)
    yield Row("village-100k: peak memory for each agent beyond village-10k",
              (ones[0].peak_bytes - bases[0].peak_bytes) / further_agents(large, small), "B",
              at_most=600)


def million(runner: Runner) -> Iterator[Row]:
    """village-1m on 2 workers: the period, and time and memory against village-100k"""
    small, large = runner.workload("village-100k"), runner.workload("village-1m")
    few, many = population(small, "villager"), population(large, "villager")
    bases, runs = zip(*((runner.run_afresh(small, 2), runner.run_afresh(large, 2))
                        for _ in range(runner.rounds)))
    yield Row("village-1m: p99 tick, 2 workers, against the period",
              median(run.p99 for run in runs), "ms", PERIOD, at_most=1)
    tick, base = median_means(runs, bases)
    yield Row("village-1m: mean tick, 2 workers, against the period", tick, "ms", PERIOD)
    yield Row("village-1m: a villager's tick, 2 workers, against village-100k",
              tick * 1e6 / many, "ns", base * 1e6 / few, at_most=1.3)
    yield Row("village-1m: peak memory for each agent beyond village-100k",
              (runs[0].peak_bytes - bases[0].peak_bytes) / further_agents(large, small), "B",
              at_most=450)


def beside(scenario: Json, brain: str, count: int) -> Json:
    """The scenario with a crowd from bench/stress scattered among its last one."""
    crowd = {"brain": brain, "count": count, "area": scenario["spawn"][-1]["area"]}
    return {**scenario, "brains": [*scenario["brains"], str(BENCH / "stress" / f"{brain}.json")],
            "spawn": [*scenario["spawn"], crowd]}


def sleepers(runner: Runner) -> Iterator[Row]:
    """A million agents with nothing due beside village-10k"""
    alone = runner.workload("village-10k")
    count = runner.size(1_000_000)
    crowded = beside(alone, "sleeper", count)
    tick, base = median_round(
        (runner.run_afresh(crowded, 1).mean, runner.run_afresh(alone, 1).mean)
        for _ in range(runner.many_rounds))
    yield Row(f"village-10k: mean tick beside {count:,} sleepers, against alone",
              tick, "ms", base, at_most=1.2)


def impossible(runner: Runner) -> Iterator[Row]:
    """1,000 agents with an impossible goal beside village-10k"""
    alone = runner.workload("village-10k")
    count = runner.size(1000)
    run, base = runner.run(beside(alone, "dreamer", count), 2), runner.run(alone, 2)
    name = f"village-10k with {count:,} impossible goals, against alone"
    yield Row(f"{name}: worst tick", run.worst, "ms", base.worst)
    yield Row(f"{name}: starts", run.starts, "", base.starts)


def heap(runner: Runner) -> Iterator[Row]:
    """A query among 10,000 agents in a heap, against the same agents spread out"""
    count = runner.size(10_000)

    def query_nanoseconds(side: float) -> float:
        scenario = {"brains": [str(BENCH / "stress" / "neighbour.json")], "spawn": [
            {"brain": "neighbour", "count": count, "tags": ["neighbour"],
             "area": {"min": [0, 0, 0], "max": [side, 0, side]}}]}
        # Each thinks at every third tick.
        return runner.run_afresh(scenario, 1, warmup=10, ticks=30).mean * 1e6 * 3 / count

    spread = query_nanoseconds(3 * count ** 0.5)
    for side, place in ((1, "on one square metre"), (0, "on one spot")):
        yield Row(f"Nearest 8 of {count:,} {place}, against spread out",
                  query_nanoseconds(side), "ns", spread)


def allocator(runner: Runner) -> Iterator[Row]:
    """jemalloc against the C library's allocator, on village-100k"""
    if "libjemalloc" not in output_of("ldd", BINARY):
        raise RuntimeError(f"{BINARY} is not linked with jemalloc")
    scenario = runner.workload("village-100k")
    ours = runner.run(scenario, 2)
    # The first library to define malloc serves the whole process.
    libc = runner.run_afresh(scenario, 2, env={"LD_PRELOAD": "libc.so.6"})
    name = "village-100k, jemalloc against libc"
    yield Row(f"{name}: mean tick", ours.mean, "ms", libc.mean)
    yield Row(f"{name}: peak memory", ours.peak_bytes / 2**20, "MiB", libc.peak_bytes / 2**20)
