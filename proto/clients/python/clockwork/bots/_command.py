"""The command line of a program that plays bots."""

import argparse
import asyncio
import json
import math
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn, Optional, Union

from .._client import Client
from .._daemon import Daemon
from .._errors import Error
from . import _report
from ._bot import Bot
from ._runner import Plan, Stage, run
from ._thresholds import Threshold


def seconds(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def stages(text: str) -> list[Stage]:
    return [Stage(seconds(length), count(bots))
            for length, _, bots in (stage.partition(":") for stage in text.split(","))]


def threshold(text: str) -> Threshold:
    try:
        return Threshold(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bots", type=count, default=10, metavar="N", help="how many play (default: 10)")
    add("--ramp", type=seconds, default=0, metavar="S", help="they join evenly over this time")
    add("--seconds", type=seconds, default=10, metavar="S", help="then all play (default: 10)")
    add("--stages", type=stages, metavar="S:N,...",
        help="instead of those three: go to N bots over S seconds, stage by stage")
    add("--threshold", type=threshold, action="append", default=[], metavar="LIMIT",
        help="such as 'chat.p99 < 200' or 'error_rate < 1%%'; may be repeated")
    add("--timeout", type=seconds, default=10, metavar="S",
        help="for connecting and closing, and for the last actions to end (default: 10)")
    add("--prefix", default="bot", help="of the bots' ids (default: bot)")
    add("--connect", metavar="HOST:PORT", help="a running Clockwork, instead of a private one")
    add("--world", help="its world, if it has several")
    add("--json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--report", type=Path, metavar="FILE", help="write the report as an HTML page")
    add("--quiet", action="store_true", help="show no progress")


def allow_many_sockets() -> None:
    """The usual soft limit of 1,024 descriptors would stop at about as many bots."""
    if sys.platform == "linux":
        import resource
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def show_progress(sample: dict[str, Any]) -> None:
    print(_report.progress_line(sample), file=sys.stderr, flush=True)


async def play(kind: type[Bot], address: str, options: argparse.Namespace) -> dict[str, Any]:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def interrupt(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the program at once
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    plan = Plan(options.stages or [Stage(options.ramp, options.bots),
                                   Stage(options.seconds, options.bots)],
                options.threshold, options.timeout, options.prefix)
    return await run(kind, Client(address), plan, world=options.world, options=options, stop=stop,
                     progress=None if options.quiet else show_progress)


def conduct(kind: type[Bot], scenario: Union[str, "os.PathLike[str]"],
            options: argparse.Namespace) -> bool:
    for path in (options.json, options.report):
        if path:  # so that a wrong one is found before the test, and not after it
            path.open("a").close()
    allow_many_sockets()
    with ExitStack() as stack:
        address = options.connect or stack.enter_context(Daemon(scenario)).address
        report = asyncio.run(play(kind, address, options))
    print(_report.text(report))
    if options.json:
        options.json.write_text(json.dumps(report) + "\n", encoding="utf-8")
    if options.report:
        options.report.write_text(_report.page(report), "utf-8", "backslashreplace")
    return bool(report["passed"])


def main(kind: type[Bot], scenario: Union[str, "os.PathLike[str]"],
         parser: Optional[argparse.ArgumentParser] = None) -> NoReturn:
    """Runs a test as the command line says, with a private daemon that serves `scenario`.

    Flags of your own go in `parser`, and reach each bot as `options`. It exits with 0 if the test
    passed, 1 if it failed, and 2 if it could not begin or could not write a report.
    """
    parser = parser or argparse.ArgumentParser(description="Plays bots against a game server.")
    add_flags(parser)
    options = parser.parse_args()
    try:
        sys.exit(0 if conduct(kind, scenario, options) else 1)
    except (Error, OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
