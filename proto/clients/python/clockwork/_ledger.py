"""Events for the game, which outlive a connection."""

from typing import Any, Union

Id = Union[str, int]
Event = dict[str, Any]
Report = tuple[bytes, bytes]  # as JSON: its other members, and its facts


class Inbox:
    """Events on their way to the game, in which every action starts once and ends once."""

    def __init__(self) -> None:
        self.open: dict[str, Event] = {}  # each agent's action.start
        self.reports: dict[str, Report] = {}  # by run, of open actions
        self.events: list[Event] = []
        self.whole = 0  # the events after these are of a tick that has more parts to come
        self.missing: list[Event] = []  # from the last attach alone, so that none is listed twice

    def add(self, event: Event) -> None:
        """The tick after an attach can repeat what `running` said, which is left out here."""
        agent = str(event.get("agent"))
        if event["type"] == "action.start":
            if agent in self.open:
                return
            self.open[agent] = dict(event)
        elif event["type"] == "action.end":
            if not self.is_open(agent, event["run"]):
                return
            del self.open[agent]
            self.reports.pop(event["run"], None)
        self.events.append(event)

    def is_open(self, agent: Id, run: str) -> bool:
        start = self.open.get(str(agent))
        return start is not None and start["run"] == run

    def reconcile(self, running: list[Event], tick: int) -> None:
        """Makes up for events that are gone."""
        runs = {start["run"] for start in running}
        for start in [start for start in self.open.values() if start["run"] not in runs]:
            self.add({"type": "action.end", "tick": tick, "agent": start["agent"],
                      "action": start["action"], "run": start["run"], "result": "unknown"})
        for start in running:
            self.add(start)

    def release(self) -> None:
        self.whole = len(self.events)

    def take(self) -> list[Event]:
        taken = self.missing + self.events[:self.whole]
        self.missing, self.events, self.whole = [], self.events[self.whole:], 0
        return taken
