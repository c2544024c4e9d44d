"""Single searches, with nothing remembered between them."""

import json
import time
from pathlib import Path
from typing import Iterator

from bench.runner import BENCH, Runner, note
from bench.table import Row
from tests.e2e.support.harness import ROOT, Json, clockwork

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
