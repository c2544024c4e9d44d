"""What an open web inspector costs the daemon, and how smoothly its map moves."""

import json
import os
import shutil
import statistics
from typing import Iterator

from bench.runner import BENCH, Runner, note, output_of
from bench.table import Row
from tests.e2e.support.harness import BINARY, ROOT


def inspector(runner: Runner) -> Iterator[Row]:
    """The daemon's CPU time and the map's frame rate, with a page open on village-100k"""
    if not (shutil.which("node") and (os.environ.get("CHROMIUM") or shutil.which("chromium"))
            and (ROOT / "server" / "inspector" / "node_modules").exists()):
        note("skipping the inspector rows: they need node, chromium and `npm ci` in "
             "server/inspector")
        return
    seconds, rounds = ("0.5", 1) if runner.quick else ("2", 80)
    figures = json.loads(output_of(
        "node", BENCH / "inspector.mjs", runner.write(runner.workload("village-100k")),
        seconds, rounds, env={"CLOCKWORK": str(BINARY)}))
    closed = statistics.median(figures["closed"])
    # A browser without a GPU competes for the caches, so its requests are also replayed alone.
    for case, what in ("traffic", "a page's traffic"), ("open", "a page on this machine"):
        yield Row(f"village-100k: daemon's CPU with {what}", statistics.median(figures[case]),
                  "ms/s", closed, at_most=1.05)
    for case, tab in ("paused", "Watch"), ("editing", "Edit"):
        yield Row(f"village-100k paused: CPU for the {tab} tab, against running", figures[case],
                  "ms/s", closed, at_most=0.05)
    yield Row("village-100k: frames as the map pans and zooms, with no GPU", figures["frames"],
              "/s", at_least=30)
    yield Row("village-100k: the browser's CPU for one such frame", figures["frameMs"], "ms")
