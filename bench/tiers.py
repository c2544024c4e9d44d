"""What think tiers save in a large village with a few players."""

import json
from typing import Iterator

from bench.crowds import median_means, population
from bench.runner import BENCH, Runner
from bench.table import Row
from tests.e2e.support.harness import Json, read_jsonc

PLAYERS = 8
NEAR = [{"within": 40, "every": 0.1}, {"within": 120, "every": 0.5}]


def with_players(scenario: Json, count: int) -> Json:
    players = {"brain": "marker", "count": count, "tags": ["player"],
               "area": scenario["spawn"][-1]["area"]}
    return {**scenario, "spawn": [*scenario["spawn"], players]}


def with_tiers(runner: Runner, scenario: Json, name: str, levels: list[Json]) -> Json:
    """The scenario with these tiers in the villagers' brain. The other brains stay as they are."""
    villager = BENCH / "workloads" / "villager.json"
    tiered = runner.folder / f"villager-{name}.json"
    tiered.write_text(json.dumps({**read_jsonc(villager),
                                  "think": {"near": "player", "tiers": levels}}))
    brains = list(scenario["brains"])
    brains[brains.index(str(villager))] = str(tiered)
    return {**scenario, "brains": brains}


def tiers(runner: Runner) -> Iterator[Row]:
    """village-100k with 8 players: think tiers against none"""
    plain = with_players(runner.workload("village-100k"), max(1, runner.size(PLAYERS)))
    scenarios = [plain, with_tiers(runner, plain, "slowed", [*NEAR, {"every": 2}]),
                 with_tiers(runner, plain, "asleep", NEAR)]
    # A sleeper first finishes the action that it began with, and the longest takes some 40 s.
    rounds = [[runner.run_afresh(scenario, 1, warmup=1200) for scenario in scenarios]
              for _ in range(runner.rounds)]
    bases, slowed, asleep = zip(*rounds)
    for far, runs in (("think every 2 s", slowed), ("sleep", asleep)):
        name = f"{population(plain, 'villager'):,} villagers, the far {far}"
        tick, base = median_means(runs, bases)
        yield Row(f"{name}: mean tick", tick, "ms", base)
        yield Row(f"{name}: starts", runs[0].starts, "", bases[0].starts)
