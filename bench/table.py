"""The rows that the benchmarks produce, and how they are printed."""

from dataclasses import asdict, dataclass
from typing import Optional


@dataclass(frozen=True)
class Row:
    """A figure. A target bounds its ratio to `against`, or without one the figure itself."""
    what: str
    value: float
    unit: str
    against: Optional[float] = None
    at_least: Optional[float] = None
    at_most: Optional[float] = None

    @property
    def ratio(self) -> Optional[float]:
        return self.value / self.against if self.against else None

    @property
    def met(self) -> Optional[bool]:
        bounded = self.value if self.ratio is None else self.ratio
        if self.at_least is not None:
            return bounded >= self.at_least
        return None if self.at_most is None else bounded <= self.at_most

    def as_json(self) -> dict[str, object]:
        fields = {**asdict(self), "ratio": self.ratio, "met": self.met}
        return {name: value for name, value in fields.items() if value is not None}

    def as_text(self) -> str:
        target = ""
        if self.at_least is not None:
            target = f">= {number(self.at_least)}"
        elif self.at_most is not None:
            target = f"<= {number(self.at_most)}"
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        return line(self.what, number(self.value), self.unit, number(self.against),
                    number(self.ratio), target, verdict)


def number(value: Optional[float]) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def line(what: str, value: str, unit: str, against: str, ratio: str, target: str,
         verdict: str) -> str:
    return f"{what:64} {value:>11} {unit:6} {against:>10} {ratio:>6}  {target:9}{verdict}".rstrip()


HEADING = line("What", "Measured", "", "Against", "Ratio", "Target", "")
