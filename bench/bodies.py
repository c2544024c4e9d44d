"""Walkers with bodies: what they cost, and how their speed falls with density."""

import json
import random
from dataclasses import dataclass
from math import exp
from pathlib import Path
from typing import Iterator

from bench.crowds import PERIOD, speed_up
from bench.plot import speed_density_svg
from bench.runner import BENCH, TICK_RATE, Runner, note
from bench.table import Row
from tests.e2e.support.crowds import positions_in
from tests.e2e.support.harness import Daemon, Json, World, read_jsonc

FREE_SPEED = 1.34
RADIUS = 0.2
DENSITIES = [step / 2 for step in range(1, 9)]


def with_bodies(runner: Runner, scenario: Json, name: str) -> Json:
    """The scenario, with a body for one of its brains."""
    brains = []
    for path in map(Path, scenario["brains"]):
        if path.stem == name:
            brain = {**read_jsonc(path), "body": {"radius": 0.3}}
            path = runner.folder / path.name
            path.write_text(json.dumps(brain))
        brains.append(str(path))
    return {**scenario, "brains": brains}


def bodies(runner: Runner) -> Iterator[Row]:
    """100,000 walkers with bodies: spread out, in village-100k's queues, and on one spot"""
    walkers = runner.workload("walkers-100k")
    village = with_bodies(runner, runner.workload("village-100k"), "villager")
    for name, scenario, share in (("walkers-100k", walkers, 1),
                                  ("village-100k with bodies", village, 0.5)):
        one, two = runner.run(scenario, 1), runner.run(scenario, 2)
        yield Row(f"{name}: mean tick, 2 workers, against the period", two.mean, "ms", PERIOD,
                  at_most=1)
        yield Row(f"{name}: p99 tick, 2 workers, against the period", two.p99, "ms", PERIOD,
                  at_most=share)
        yield speed_up(name, [one], [two])
    count = runner.size(100_000)
    spot = {**walkers, "spawn": [{"brain": "stroller", "count": count}]}
    yield Row(f"{count:,} bodies on one spot: the tick that parts them",
              runner.run_afresh(spot, 2, warmup=0, ticks=10).worst, "ms")


def weidmann(density: float) -> float:
    return FREE_SPEED * (1 - exp(-1.913 * (1 / density - 1 / 5.4)))


@dataclass(frozen=True)
class Stream:
    """A block of walkers, `rows` abreast, who all go the same way."""
    columns: int = 120
    rows: int = 60
    settling: int = 10  # seconds
    measuring: int = 5

    def positions(self, density: float) -> list[list[float]]:
        """A square lattice, each walker moved at random as far as it can be without overlap."""
        spacing = density ** -0.5
        play = spacing / 2 - RADIUS
        draw = random.Random(1).uniform
        return [[(column + 0.5 - self.columns / 2) * spacing + draw(-play, play), 0,
                 (row + 0.5 - self.rows / 2) * spacing + draw(-play, play)]
                for column in range(self.columns) for row in range(self.rows)]

    def measure(self, world: World, density: float) -> tuple[float, float]:
        """The density and the forward speed in the middle third of its length and width."""
        start = self.positions(density)
        ids = world.spawn("streamer", count=len(start))
        world.call("agent.set", ids=ids, columns={"position": start})
        world.step(self.settling * TICK_RATE)
        length, width = (count / 3 * density ** -0.5 for count in (self.columns, self.rows))
        speeds = []
        now = list(positions_in(world).values())
        for _ in range(self.measuring):
            world.step(TICK_RATE)
            before, now = now, list(positions_in(world).values())
            middle = sum(x for x, _, _ in before) / len(ids)
            speeds += [after[0] - x for (x, _, z), after in zip(before, now)
                       if abs(x - middle) < length / 2 and abs(z) < width / 2]
        return len(speeds) / (self.measuring * length * width), sum(speeds) / len(speeds)


def speed_density(runner: Runner) -> Iterator[Row]:
    """Speed against density in a one-way stream, beside Weidmann's curve; draws the plot"""
    stream = Stream(36, 18, 2, 1) if runner.quick else Stream()
    points = []
    daemon = Daemon()
    try:
        client = daemon.connect()
        client.call("brain.put", brain=read_jsonc(BENCH / "workloads" / "streamer.json"))
        for wanted in DENSITIES:
            client.call("world.create", world="stream", clock="manual", actions="simulated", seed=1)
            density, speed = stream.measure(World(client, "stream"), wanted)
            client.call("world.delete", world="stream")
            points.append((density, speed))
            yield Row(f"Stream begun at {wanted:g}/m², now {density:.2f}: speed, against Weidmann",
                      speed, "m/s", weidmann(density))
    finally:
        daemon.stop()
    yield Row("Stream: largest difference from Weidmann's curve",
              max(abs(speed - weidmann(density)) for density, speed in points), "m/s", at_most=0.1)
    plot = runner.plot.with_name("speed-density.svg")
    plot.write_text(speed_density_svg(points, weidmann))
    note(f"the plot is in {plot}")
