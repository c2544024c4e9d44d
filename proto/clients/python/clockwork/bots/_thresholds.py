"""Limits on a test's figures, which decide whether it passed."""

import operator
import re
from typing import Any, Callable, Optional

from ._tally import PERCENTILES, RESULTS

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
LATENCIES = (*PERCENTILES, "mean", "max")
FIGURES = (*RESULTS, "errors", "error_rate", *LATENCIES)
SYNTAX = re.compile(r"\s*(?:(.+)\.)?(\w+)\s*([<>]=?)\s*(\d+\.?\d*|\.\d+)\s*(ms|s|%)?\s*")
UNITS = {None: 1.0, "ms": 1.0, "s": 1000.0, "%": 0.01}


class Threshold:
    """Such as `chat.p99 < 200ms`, `error_rate < 1%` or `lag.max < 1s`."""

    def __init__(self, text: str) -> None:
        if not (match := SYNTAX.fullmatch(text)):
            raise ValueError(f"expected a threshold such as 'chat.p99 < 200', found {text!r}")
        self.text, self.subject, self.figure = text.strip(), match[1], match[2]
        if self.figure not in FIGURES:
            raise ValueError(f"unknown figure {self.figure!r}; there are {', '.join(FIGURES)}")
        units = ("ms", "s") if self.figure in LATENCIES else ("%",) * (self.figure == "error_rate")
        if match[5] and match[5] not in units:
            raise ValueError(f"{self.figure} is not measured in {match[5]}")
        self._compare, self._limit = COMPARISONS[match[3]], float(match[4]) * UNITS[match[5]]

    def judge(self, summary: dict[str, Any]) -> dict[str, Any]:
        """It fails if nothing was measured, so that a misspelt action cannot pass."""
        figures = {"lag": summary["lag"], **summary["actions"], None: summary["total"]}
        value: Optional[float] = figures.get(self.subject, {}).get(self.figure)
        return {"threshold": self.text, "value": value,
                "passed": value is not None and self._compare(value, self._limit)}


def with_default(thresholds: list[Threshold]) -> list[Threshold]:
    """Any error fails a test, unless a threshold says how many may happen in all."""
    if any(not each.subject and each.figure in ("errors", "error_rate") for each in thresholds):
        return thresholds
    return [*thresholds, Threshold("errors <= 0")]
