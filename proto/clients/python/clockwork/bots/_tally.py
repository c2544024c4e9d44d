"""What a test has measured. Its size does not grow with the number of actions performed."""

import math
import time
import traceback
from collections import Counter, defaultdict
from operator import itemgetter
from typing import Any

#: `Bot.connect` is measured like an action of this name.
CONNECT = "connect"
RESULTS = ("done", "failed", "cancelled", "unfinished")
PERCENTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99, "p999": 0.999}
BUCKET_RATIO = 1.01
LEAST_MS = 0.001
MOST_KINDS_OF_ERROR = 100


class Histogram:
    """Milliseconds. A percentile is at most 1% too high, and the mean and maximum are exact."""

    def __init__(self) -> None:
        self._buckets: Counter[int] = Counter()
        self._count, self._sum, self._most = 0, 0.0, 0.0

    def add(self, seconds: float) -> None:
        ms = max(seconds * 1000, LEAST_MS)
        self._buckets[math.ceil(math.log(ms, BUCKET_RATIO))] += 1
        self._count, self._sum, self._most = self._count + 1, self._sum + ms, max(self._most, ms)

    def percentile(self, share: float) -> float:
        left = math.ceil(share * self._count)
        for bucket in sorted(self._buckets):
            left -= self._buckets[bucket]
            if left <= 0:
                return min(BUCKET_RATIO ** bucket, self._most)
        return 0.0

    def summary(self) -> dict[str, float]:
        """Empty if nothing was measured."""
        if not self._count:
            return {}
        figures = {name: self.percentile(share) for name, share in PERCENTILES.items()}
        figures.update(mean=self._sum / self._count, max=self._most)
        return {name: round(ms, 3) for name, ms in figures.items()}


class Figures:
    """Of one action, or of all actions in one second."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.latency = Histogram()

    def summary(self) -> dict[str, Any]:
        ended = sum(self.counts[result] for result in RESULTS)
        return {**{name: self.counts[name] for name in (*RESULTS, "errors")},
                "error_rate": self.counts["errors"] / max(ended, 1), **self.latency.summary()}


class Tally:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.lag = Histogram()
        self.total = Figures()
        self.timeline: list[dict[str, Any]] = []
        self._actions: defaultdict[str, Figures] = defaultdict(Figures)
        self._recent: defaultdict[str, Figures] = defaultdict(Figures)
        self._errors: dict[tuple[str, str, str], dict[str, Any]] = {}

    def end(self, name: str, result: str, seconds: float) -> None:
        for figures in (self.total, self._actions[name], self._recent[name]):
            figures.counts[result] += 1
            # One that never ended counts with the time that it waited: a hang must not look fast.
            if result != "cancelled":
                figures.latency.add(seconds)

    def error(self, name: str, error: BaseException) -> None:
        """Errors of one type from one line are one kind, whatever their messages hold."""
        for figures in (self.total, self._actions[name], self._recent[name]):
            figures.counts["errors"] += 1
        frames = traceback.extract_tb(error.__traceback__)
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        kind = name, type(error).__name__, place
        if kind not in self._errors and len(self._errors) < MOST_KINDS_OF_ERROR:
            self._errors[kind] = {"in": name, "type": kind[1], "first_message": str(error),
                                  "place": place, "count": 0}
        if kind in self._errors:
            self._errors[kind]["count"] += 1

    def sample(self, bots: int) -> dict[str, Any]:
        """Adds what has happened since the last sample to the timeline."""
        recent, self._recent = self._recent, defaultdict(Figures)
        sample = {
            "seconds": round(time.monotonic() - self.start, 3), "bots": bots,
            **{name: sum(figures.counts[name] for figures in recent.values())
               for name in ("done", "failed", "errors")},
            "p99": {name: summary["p99"] for name, figures in sorted(recent.items())
                    if (summary := figures.latency.summary())}}
        self.timeline.append(sample)
        return sample

    def summary(self) -> dict[str, Any]:
        return {"seconds": round(time.monotonic() - self.start, 3), "total": self.total.summary(),
                "actions": {name: self._actions[name].summary() for name in sorted(self._actions)},
                "lag": self.lag.summary(),
                "errors": sorted(self._errors.values(), key=itemgetter("count"), reverse=True),
                "timeline": self.timeline}
