"""Runs the test suites side by side. The last line is `N passed, N failed`."""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
SUITE_TIMEOUT = 900


@dataclass
class Suite:
    """A command that writes Criterion's JSON totals to the path appended to its last word.

    One with `tap` prints them instead, as Node's test runner does.
    """
    name: str
    command: list[str]
    tap: bool = False


@dataclass
class Outcome:
    name: str
    passed: int
    failed: int
    skipped: int
    seconds: float
    output: str


def unit_suites(build: Path) -> list[Suite]:
    """One for each folder of sources, so that a program that was not built fails."""
    folders = [*TESTS.glob("core/*"), *TESTS.glob("proto/*"), TESTS / "server"]
    return [Suite(f"unit/{name}", [str(build.resolve() / f"test_{name}"), "--jobs=2", "--json="])
            for name in sorted(folder.name for folder in folders)]


def python_suites(folder: str) -> list[Suite]:
    return [Suite(str(path.relative_to(TESTS).with_suffix("")),
                  [sys.executable, str(TESTS / "run.py"), str(path), "--module-report="])
            for path in sorted(TESTS.glob(f"{folder}/**/test_*.py"))]


def browser_suites() -> list[Suite]:
    return [Suite(f"inspector/{path.name.split('.')[0]}",
                  ["node", "--test-reporter=tap", str(path)], tap=True)
            for path in sorted(TESTS.glob("inspector/*.test.mjs"))]


def run_module(path: Path, report: Path) -> int:
    """Runs one Python file's tests in this process."""
    sys.path[:0] = [str(path.parent), str(TESTS / "e2e" / "support")]
    log = io.StringIO()
    tests = unittest.defaultTestLoader.loadTestsFromName(path.stem)
    result = unittest.TextTestRunner(log).run(tests)
    # A test counts once, however many of its subtests or clean-ups fail.
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    for test, reason in result.skipped:
        print(f"skipped {test.id()}: {reason}")
    if not result.wasSuccessful():
        print(log.getvalue())
    passed = max(0, result.testsRun - len(failed) - len(result.skipped))
    report.write_text(json.dumps(
        {"passed": passed, "failed": len(failed), "skipped": len(result.skipped)}))
    return 0 if result.wasSuccessful() else 1


def run_suite(suite: Suite) -> Outcome:
    began = time.monotonic()
    totals: dict[str, int] = {}
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as log:
        try:
            last_word = suite.command[-1] + ("" if suite.tap else report.name)
            status = subprocess.run([*suite.command[:-1], last_word],
                                    stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                    cwd=TESTS.parent, timeout=SUITE_TIMEOUT).returncode
            log.seek(0)
            totals = read_tap_totals(log.read()) if suite.tap else read_totals(report.read())
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            status = 1
            log.write(f"{error}\n".encode())
        log.seek(0)
        output = log.read().decode(errors="replace")
    passed, failed, skipped = (totals.get(key, 0) for key in ("passed", "failed", "skipped"))
    if not passed + failed + skipped:
        # Criterion exits with 0 when it cannot run anything.
        status, output = 1, output + "no test ran\n"
    failed = max(failed, int(status != 0))
    return Outcome(suite.name, passed, failed, skipped, time.monotonic() - began, output)


def read_totals(report: str) -> dict[str, int]:
    """Leaves out the list of tests, in which Criterion does not escape its messages."""
    head, found, _ = report.partition('"test_suites"')
    totals: dict[str, int] = json.loads(head.rstrip(", \n") + "}" if found else report)
    return totals


def read_tap_totals(output: bytes) -> dict[str, int]:
    counts = {word: int(count) for word, count in re.findall(rb"^# (\w+) (\d+)$", output, re.M)}
    return {"passed": counts.get(b"pass", 0), "skipped": counts.get(b"skipped", 0),
            "failed": counts.get(b"fail", 0) + counts.get(b"cancelled", 0)}


def run_all(suites: list[Suite]) -> list[Outcome]:
    outcomes = []
    # End-to-end tests spend part of their time waiting.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        for future in as_completed([pool.submit(run_suite, suite) for suite in suites]):
            outcome = future.result()
            outcomes.append(outcome)
            print(f"{'FAIL' if outcome.failed else 'ok':4} {outcome.name:32}"
                  f"{outcome.passed + outcome.failed:5} tests {outcome.seconds:6.1f} s", flush=True)
            if outcome.failed or outcome.skipped:
                print(outcome.output, flush=True)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="run only suites whose names contain one")
    parser.add_argument("--unit", type=Path, metavar="FOLDER", help="holds the test programs")
    parser.add_argument("--e2e", type=Path, metavar="PROGRAM", help="the clockwork to drive")
    parser.add_argument("--all", action="store_true",
                        help="with --e2e: also the suites that sanitizers add nothing to")
    parser.add_argument("--skip", action="append", default=[], metavar="PATTERN",
                        help="leave out the suites whose names contain it")
    parser.add_argument("--totals", type=Path, metavar="FILE", help="append the last line to it")
    parser.add_argument("--module-report", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.module_report:
        return run_module(Path(options.patterns[0]), options.module_report)

    suites = unit_suites(options.unit) if options.unit else []
    if options.e2e:
        os.environ["CLOCKWORK"] = str(options.e2e.resolve())
        if options.all:
            suites += browser_suites() + python_suites("clients") + python_suites("packaging")
        suites += python_suites("e2e")
    suites = [suite for suite in suites if not any(word in suite.name for word in options.skip)]
    outcomes = run_all([suite for suite in suites
                        if any(pattern in suite.name for pattern in options.patterns or [""])])
    passed = sum(outcome.passed for outcome in outcomes)
    failed = sum(outcome.failed for outcome in outcomes)
    if skipped := sum(outcome.skipped for outcome in outcomes):
        print(f"{skipped} skipped")
    if not passed + failed:
        print("no test ran")
    line = f"{passed} passed, {failed} failed"
    print(line)
    if options.totals:
        with options.totals.open("a") as totals:
            print(line, file=totals)
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
