"""What the Godot addon costs a game's frame."""

import json
import shutil
import statistics
import subprocess
from typing import Iterator

from bench.daemon import serving
from bench.runner import BENCH, Runner, note
from bench.table import Row
from tests.e2e.support.godot import find_godot, make_project
from tests.e2e.support.harness import ROOT


def godot(runner: Runner) -> Iterator[Row]:
    """500 agents in Godot, which send a position, a facing and a property in each physics step"""
    if not (program := find_godot()):
        note("skipping the Godot rows: packaging/fetch-godot gets the engine")
        return
    source = runner.folder / "godot-source"
    source.mkdir()
    (source / "project.godot").touch()
    shutil.copy(BENCH / "crowd.gd", source)
    command = make_project(program, source, runner.folder / "godot")
    scenario = {"clock": "manual", "tick_rate": 60,
                "brains": [str(ROOT / "config" / "brains" / "miner.json")]}
    with serving(runner.write(scenario), "--workers", 1) as daemon:
        output = subprocess.check_output([*command, "--script", "crowd.gd", "--", daemon.address,
                                          str(runner.size(500)), str(runner.size(600))])
    result = json.loads(output.splitlines()[-1])
    if result["ticks"] < len(result["times"]) or not result["actions"]:
        raise RuntimeError("the world did not keep up with Godot")
    yield Row("500 agents in Godot: mean time of a frame", statistics.mean(result["times"]), "ms",
              at_most=2)
    yield Row("500 agents in Godot: p99", statistics.quantiles(result["times"], n=100)[-1], "ms")
