"""What keeping a world's past costs, and how long it takes to go there."""

import time
from typing import Iterator

from bench.daemon import serving
from bench.runner import TICK_RATE, Runner, median_round
from bench.table import Row
from tests.e2e.support.harness import Daemon, World

SECONDS = 60


def milliseconds_a_tick(world: World, ticks: int) -> float:
    began = time.perf_counter()
    world.call("world.step", ticks=ticks, events=False)
    return 1000 * (time.perf_counter() - began) / ticks


def seconds_to_rewind(world: World, tick: int) -> float:
    began = time.perf_counter()
    world.call("world.rewind", tick=tick, **{"as": "past"})
    seconds = time.perf_counter() - began
    world.client.call("world.delete", world="past")
    return seconds


def keeping_the_past(runner: Runner, workers: int) -> Iterator[Row]:
    def world_of(daemon: Daemon) -> World:
        return World(daemon.connect(), "village")

    village = {**runner.workload("village-10k"), "world": "village", "clock": "manual"}
    ticks = runner.size(SECONDS * TICK_RATE)
    flags = "--workers", workers
    with serving(runner.write({**village, "rewind_seconds": SECONDS}), *flags) as one, \
            serving(runner.write(village), *flags) as other:
        keeping, plain = world_of(one), world_of(other)
        kept, unkept = median_round(
            (milliseconds_a_tick(keeping, ticks), milliseconds_a_tick(plain, ticks))
            for _ in range(runner.many_rounds))
        window = keeping.call("world.get", hash=False)
        waits = [seconds_to_rewind(keeping, tick)
                 for tick in range(window["rewind_from"], window["tick"], ticks // 40)]
    name = f"village-10k keeping 60 s, --workers {workers}"
    yield Row(f"{name}: a tick, against one without", kept, "ms", unkept, at_most=1.1)
    yield Row(f"{name}: the longest of 40 rewinds", max(waits), "s", at_most=0.5)


def rewind(runner: Runner) -> Iterator[Row]:
    """village-10k with 60 s of its past kept, flat out: with a core for compressing, and without"""
    for workers in 1, 2:
        yield from keeping_the_past(runner, workers)
