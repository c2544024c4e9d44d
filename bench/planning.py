"""Single searches, with nothing remembered between them."""

import json
import time
from pathlib import Path
from typing import Iterator

from bench.daemon import serving
from bench.proportion import milliseconds
from bench.runner import BENCH, Runner, median_round, note
from bench.table import Row
from tests.e2e.support.harness import ROOT, Json, World, clockwork, read_jsonc

MAX_NODES = 10_000_000


def plan(task: Path, *flags: str) -> Json:
    return json.loads(clockwork("plan", task, "--json", *flags, status=None).stdout)


def search(runner: Runner) -> Iterator[Row]:
    """Searches a second on each game task"""
    for task in sorted(BENCH.glob("games/*.json")):
        repeat = max(1, int(runner.seconds / plan(task, "--repeat", "100")["seconds"]))
        results = [plan(task, "--repeat", str(repeat)) for _ in range(runner.rounds)]
        if results[0]["status"] != "found":
            raise RuntimeError(f"{task.name} has no plan")
        yield Row(f"Uncached searches: {task.stem}",
                  1 / min(result["seconds"] for result in results), "/s")


def seconds_for(runner: Runner, task: Path) -> float:
    repeat = max(1, int(runner.seconds / plan(task, "--repeat", "10")["seconds"]))
    return min(float(plan(task, "--repeat", str(repeat))["seconds"]) for _ in range(runner.rounds))


def crafting(runner: Runner) -> Iterator[Row]:
    """Each recipe book against one search of blacksmith"""
    folder = BENCH / "crafting"
    base = seconds_for(runner, BENCH / "games" / "blacksmith.json")
    for name, cost in json.loads((folder / "expected.json").read_text()).items():
        result = plan(folder / f"{name}.json")
        if (result["cost"], result.get("optimal")) != (cost, True):
            raise RuntimeError(f"{name}: expected the cost {cost}, proved; got {result}")
        yield Row(f"Recipe book {name}, against blacksmith",
                  seconds_for(runner, folder / f"{name}.json") * 1e3, "ms", base * 1e3, at_most=10)


def targets(runner: Runner) -> Iterator[Row]:
    """village-100k without its queries' limits, against with them"""
    limited = runner.workload("village-100k")
    villager = read_jsonc(BENCH / "workloads" / "villager.json")
    for query in villager["queries"].values():
        query.pop("limit", None)
    path = runner.folder / "villager.json"
    path.write_text(json.dumps(villager))
    brains = [str(path) if Path(brain).name == path.name else brain for brain in limited["brains"]]
    unlimited = {**limited, "brains": brains}
    tick, base = median_round(
        (runner.run_afresh(unlimited, 2).mean, runner.run_afresh(limited, 2).mean)
        for _ in range(runner.rounds))
    yield Row("village-100k: mean tick without limits, against with them", tick, "ms", base,
              at_most=2)


def large_brain(runner: Runner) -> Iterator[Row]:
    """A brain of 2,000 actions: 200 goals against one, and a further world against the first"""
    def brain(goals: int) -> Json:
        return {"name": "large", "facts": {f"f{index}": index == 0 for index in range(201)},
                "actions": {f"a{index}": {"requires": f"f{index // 10}", "cost": 1 + index % 10,
                                          "effects": [f"f{index // 10 + 1} = true"]}
                            for index in range(2000)},
                "goals": {f"g{index}": {"wants": f"f{200 - index}"} for index in range(goals)}}

    def peak(goals: int) -> int:
        path = runner.folder / "large.json"
        path.write_text(json.dumps(brain(goals)))
        scenario = {"brains": [str(path)], "spawn": [{"brain": "large", "count": 1}]}
        return runner.run_afresh(scenario, 1, warmup=0, ticks=10).peak_bytes

    yield Row("2,000 actions: peak memory with 200 goals, against 1", peak(200) / 1e6, "MB",
              peak(1) / 1e6, at_most=1.5)
    with serving("--workers", 1) as daemon:
        client = daemon.connect()
        client.call("brain.put", brain=brain(200))

        def spawn_in(name: str) -> float:
            world = World(client, name)
            world.call("world.create", clock="manual")
            return milliseconds(daemon, lambda: world.spawn("large", "a") + world.step())

        first = spawn_in("first")
        yield Row("2,000 actions: spawning and planning in a further world, against the first",
                  min(spawn_in(f"w{index}") for index in range(5)), "ms", first, at_most=1)


def competition(runner: Runner) -> Iterator[Row]:
    """Total time on the planning competition tasks, if ../shared/planning has them"""
    folder = ROOT.parent / "shared" / "planning"
    tasks = sorted(folder.glob("competition/*.json"))
    if not tasks:
        note(f"skipping the competition tasks: there are none in {folder}")
        return
    expected = json.loads((folder / "expected.json").read_text())
    tasks = tasks[:2] if runner.quick else tasks
    began = time.perf_counter()
    for task in tasks:
        result = plan(task, "--max-nodes", str(MAX_NODES))
        cost = expected[f"competition/{task.name}"]["cost"]
        if (result["status"], result.get("cost")) != ("found", cost) and not (
                cost is None and result["status"] == "impossible"):
            raise RuntimeError(f"{task.name}: expected the cost {cost}, got {result}")
    yield Row(f"{len(tasks)} competition tasks, reading included", time.perf_counter() - began, "s")
