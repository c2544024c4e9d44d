"""Path queries and their index on real games' maps, beside Detour on the same polygons."""

import json
from pathlib import Path
from statistics import geometric_mean
from typing import Iterator

from bench.runner import Runner, median_round, note, output_of, program
from bench.table import Row
from tests.e2e.support.harness import ROOT, Json

MAPS = ROOT.parent / "shared" / "levels"
MICROSECONDS = 1e6
MEGABYTE = 1e6


def race(level: Path, queries: Path, rounds: int) -> Json:
    return json.loads(output_of(program("path_race"), level, queries, rounds, 0))


def index_rows(name: str, result: Json, times: int = 1) -> Iterator[Row]:
    yield Row(f"{name}: reading it and building its index", result["build_seconds"], "s",
              at_most=times)
    yield Row(f"{name}: its index", result["index_bytes"] / MEGABYTE, "MB", at_most=10 * times)


def tiled(source: Path, folder: Path) -> Path:
    """Five copies by two, mirrored so that their streets join."""
    rows = [(row + row[::-1]) * 2 + row for row in source.read_text().split()[7:]]
    rows += rows[::-1]
    path = folder / "tiled.map"
    path.write_text(f"height {len(rows)}\nwidth {len(rows[0])}\nmap\n" + "\n".join(rows))
    return path


def paths(runner: Runner) -> Iterator[Row]:
    """Path queries beside Detour's, and their index, if ../shared/levels has the maps"""
    files = sorted(MAPS.glob("*.scen"))
    if not files or not program("path_race").exists():
        note(f"skipping the path queries: they need the maps in {MAPS}, g++ and librecast-dev")
        return
    ratios = []
    for queries in files[:2] if runner.quick else files:
        level = queries.with_suffix(".map")
        result = race(level if level.exists() else queries.with_suffix(".obj"), queries,
                      runner.rounds)
        if result["wrong"] or result["disputed"]:
            raise RuntimeError(f"{queries.name}: {result['wrong']} paths are not the shortest, and "
                               f"Detour disagrees on whether {result['disputed']} exist")
        for key, what, target in ("all", "mean query", 2), ("short", "shortest tenth", 1):
            ours, detour = median_round(result[key])
            ratios += [detour / ours] if key == "all" else []
            yield Row(f"{queries.stem}: Detour's {what}, against ours", detour * MICROSECONDS, "us",
                      ours * MICROSECONDS, at_least=target)
        yield from index_rows(queries.stem, result)
    if not runner.quick:
        yield Row("Times as fast as Detour, in the geometric mean", geometric_mean(ratios), "",
                  at_least=10)
        city = MAPS / "Berlin_0_256.map"
        result = race(tiled(city, runner.folder), city.with_suffix(".scen"), 0)
        yield from index_rows(f"{city.stem} ten times over", result, times=10)
