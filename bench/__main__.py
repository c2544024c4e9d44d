"""Prints one table of figures and ratios. Run it on an idle machine."""

import argparse
import json
import os
import platform
import re
import tempfile
from pathlib import Path

from bench import bodies, crowds, daemon, inspector, level_crowds, levels, planning, proportion
from bench import fleet, godot, rewind, streams, tiers, worlds
from bench.runner import Runner
from bench.table import HEADING
from tests.e2e.support.harness import BINARY, clockwork

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (
    planning.search, planning.crafting, planning.targets, planning.large_brain,
    planning.competition, crowds.demo, crowds.sentries, crowds.troopers,
    crowds.village, crowds.million,
    crowds.sleepers, tiers.tiers, bodies.bodies, bodies.speed_density, daemon.wire, streams.load,
    streams.games,
    streams.bots, streams.viewers, daemon.storm, crowds.impossible, crowds.heap, daemon.idle,
    worlds.worlds, worlds.neighbours, worlds.recovery, fleet.fleet, godot.godot,
    crowds.allocator, levels.paths,
    level_crowds.level_crowds,
    proportion.proportion, proportion.seats,
    inspector.inspector, rewind.rewind)}


def parse_options() -> argparse.Namespace:
    listing = "\n".join(f"  {name:13} {rows.__doc__}" for name, rows in BENCHMARKS.items())
    parser = argparse.ArgumentParser("./dev bench", description=__doc__, epilog=f"rows:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="those to measure; default: all")
    parser.add_argument("--json", action="store_true", help="print JSON instead of the table")
    parser.add_argument("--quick", action="store_true",
                        help="a tenth of the agents and ticks: a trial, not a measurement")
    parser.add_argument("--plot", type=Path, default=BINARY.parent / "tick-time.svg",
                        metavar="FILE", help="where `demo` draws its plot")
    options = parser.parse_args()
    for name in options.rows:
        if name not in BENCHMARKS:
            parser.error(f"unknown row '{name}'; choose from {', '.join(BENCHMARKS)}")
    return options


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def main() -> None:
    options = parse_options()
    version = clockwork("--version").stdout.strip()
    if not options.json:
        trial = "; --quick, so a tenth of the agents and ticks" if options.quick else ""
        print(f"{version} on {machine()}{trial}\n\n{HEADING}", flush=True)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(Path(folder), options.quick, options.plot)
        for name in options.rows or BENCHMARKS:
            for row in BENCHMARKS[name](runner):
                rows.append({"benchmark": name, **row.as_json()})
                if not options.json:
                    print(row.as_text(), flush=True)
    if options.json:
        print(json.dumps({"version": version, "machine": machine(), "quick": options.quick,
                          "rows": rows}, indent=2))


if __name__ == "__main__":
    main()
