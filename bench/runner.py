"""Runs scenarios with `clockwork run`, and remembers results that several rows share."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Optional

from tests.e2e.support.harness import BINARY, ROOT, Argument, Json, clockwork, read_scenario, scaled

BENCH = ROOT / "bench"
TICK_RATE = 30


@dataclass(frozen=True)
class Run:
    """One run. Times are milliseconds; counts are of the timed ticks."""
    ticks: int
    mean: float
    p50: float
    p99: float
    worst: float
    searches: int
    starts: int
    peak_bytes: int
    hash: str

    def per_second(self, count: int) -> float:
        """A count for each second spent ticking."""
        return count / (self.mean * self.ticks / 1000)


@dataclass
class Runner:
    """`quick` shrinks every crowd to a tenth and every run, to show that the benchmarks work."""
    folder: Path
    quick: bool
    plot: Path
    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """How long to repeat something short."""
        return 0.02 if self.quick else 0.5

    @property
    def rounds(self) -> int:
        """How often the two sides of a short comparison take turns."""
        return 1 if self.quick else 3

    @property
    def many_rounds(self) -> int:
        """The same, where the target lies within the noise of one round."""
        return self.rounds ** 2

    def size(self, full: int) -> int:
        return full // 10 if self.quick else full

    def scenario(self, path: Path, factor: float = 1) -> Json:
        return scaled(read_scenario(path), factor / 10 if self.quick else factor)

    def workload(self, name: str) -> Json:
        return self.scenario(BENCH / "workloads" / f"{name}.json")

    def write(self, scenario: Json) -> Path:
        path = self.folder / "scenario.json"
        path.write_text(json.dumps(scenario))
        return path

    def run_afresh(self, scenario: Json, workers: int, warmup: int = 300, ticks: int = 300,
                   flags: tuple[Argument, ...] = (), env: Optional[dict[str, str]] = None) -> Run:
        report = json.loads(clockwork(
            "run", self.write(scenario), "--warmup", self.size(warmup), "--ticks", self.size(ticks),
            "--workers", workers, "--json", *flags, env=env).stdout)
        times = report["tick_ms"]
        return Run(self.size(ticks), times["mean"], times["p50"], times["p99"], times["max"],
                   report["searches"], report["actions_started"], report["peak_resident_bytes"],
                   report["hash"])

    def run(self, scenario: Json, workers: int) -> Run:
        key = json.dumps([scenario, workers])
        if key not in self.runs:
            self.runs[key] = self.run_afresh(scenario, workers)
        return self.runs[key]


def median_round(pairs: Iterable[tuple[float, float]]) -> tuple[float, float]:
    """The pair with the median ratio. Each side's best would pair a quiet moment of the machine
    with a busy one."""
    ordered = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    return ordered[len(ordered) // 2]


def output_of(*command: Argument, stdin: bytes = b"", env: Optional[dict[str, str]] = None) -> str:
    return subprocess.run([str(word) for word in command], input=stdin, stdout=subprocess.PIPE,
                          env={**os.environ, **(env or {})}, check=True).stdout.decode()


def program(name: str) -> Path:
    """One of the programs in bench/CMakeLists.txt."""
    return BINARY.parent / name


def note(text: str) -> None:
    """Says something on standard error, away from the JSON."""
    os.write(2, f"({text})\n".encode())
