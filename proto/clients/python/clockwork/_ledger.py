"""Events for the game, which outlive a connection."""

from typing import Any, Union

Id = Union[str, int]
Event = dict[str, Any]
Report = tuple[bytes, bytes]  # as JSON: its other members, and its facts


class Inbox:
    """Events on their way to the game, in which every action starts once and ends once."""

    def __init__(self) -> None:
        self.open: dict[str, Event] = {}  # each action.start, by run
        self.busy: set[tuple[str, str]] = set()  # their agents and channels
        self.reports: dict[str, Report] = {}  # by run, of open actions
        self.events: list[Event] = []
        self.whole = 0  # the events after these are of a tick that has more parts to come
        self.missing: list[Event] = []  # from the last attach alone, so that none is listed twice

    def add(self, event: Event) -> None:
        """The tick after an attach can repeat what `running` said, which is left out here."""
        agent = str(event.get("agent"))
        channel = (agent, event.get("channel", "main"))
        if event["type"] == "action.start":
            if channel in self.busy:
                return
            self.busy.add(channel)
            self.open[event["run"]] = dict(event)
        elif event["type"] == "action.end":
            if not self.is_open(agent, event["run"]):
                return
            del self.open[event["run"]]
            self.busy.discard(channel)
            self.reports.pop(event["run"], None)
        self.events.append(event)

    def is_open(self, agent: Id, run: str) -> bool:
        start = self.open.get(run)
        return start is not None and str(start["agent"]) == str(agent)

    def reconcile(self, running: list[Event], tick: int) -> None:
        """Makes up for events that are gone."""
        runs = {start["run"] for start in running}
        for start in [start for start in self.open.values() if start["run"] not in runs]:
            same = {key: start[key] for key in ("agent", "action", "run", "channel")
                    if key in start}
            self.add({"type": "action.end", "tick": tick, **same, "result": "unknown"})
        for start in running:
            if start["run"] in self.open and "position" in start and "target" not in start:
                same = {key: start[key] for key in ("agent", "action", "run", "channel", "position")
                        if key in start}
                self.add({"type": "action.update", "tick": tick, **same})
            self.add(start)

    def release(self) -> None:
        self.whole = len(self.events)

    def take(self) -> list[Event]:
        taken = self.missing + self.events[:self.whole]
        self.missing, self.events, self.whole = [], self.events[self.whole:], 0
        return taken
