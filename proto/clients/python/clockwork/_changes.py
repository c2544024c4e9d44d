"""Writes that the daemon has yet to acknowledge, in the order of their making."""

from itertools import islice
from typing import Any, Iterable, Iterator, NamedTuple, Optional, Union

from ._columns import Columns, IdLists, Value, overlap, set_members
from ._ledger import Report
from ._link import encode, request

NO_FACTS = b"{}"


class Fact(NamedTuple):
    agent: str
    name: str
    value: Value


class Ending(NamedTuple):
    report: Report


class Command(NamedTuple):
    """A request that must apply exactly once. The daemon remembers the last `sequence`."""
    method: str
    members: bytes
    sequence: int
    agent: str


Write = Union[Fact, Ending, Command]
Run = Union[Columns, list[Report], Command]  # neighbouring writes of one kind


class Changes:
    """Within a run of facts, only each one's last value is kept."""

    def __init__(self, writes: Iterable[Write] = ()) -> None:
        self.runs: list[Run] = []
        self.extend(writes)

    def __bool__(self) -> bool:
        return any(self.runs)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __iter__(self) -> Iterator[Write]:
        for run in self.runs:
            if isinstance(run, Command):
                yield run
            elif isinstance(run, list):
                yield from map(Ending, run)
            else:
                for name, cells in run.items():
                    yield from (Fact(agent, name, value) for agent, value in cells.items())

    @property
    def reports(self) -> list[Report]:
        return [report for run in self.runs if isinstance(run, list) for report in run]

    @property
    def commands(self) -> list[Command]:
        return [run for run in self.runs if isinstance(run, Command)]

    def column(self, name: str) -> dict[str, Value]:
        """Where that fact's next values go, by agent."""
        last = self.runs[-1] if self.runs else None
        if not isinstance(last, dict) or name not in last and any(
                overlap(name, other) for other in last):
            fresh: Columns = {name: {}}
            self.runs.append(fresh)
            return fresh[name]
        return last.setdefault(name, {})

    def report(self, report: Report) -> None:
        last = self.runs[-1] if self.runs else None
        if isinstance(last, list):
            last.append(report)
        else:
            self.runs.append([report])

    def extend(self, writes: Iterable[Write]) -> None:
        for write in writes:
            if isinstance(write, Fact):
                self.column(write.name)[write.agent] = write.value
            elif isinstance(write, Ending):
                self.report(write.report)
            else:
                self.runs.append(write)

    def followed_by(self, newer: "Changes") -> "Changes":
        if not self:
            return newer
        self.extend(newer)
        return self

    def split(self, count: int) -> tuple["Changes", "Changes"]:
        writes = iter(self)
        return Changes(islice(writes, count)), Changes(writes)

    def keep_last_values(self, across_commands: bool) -> None:
        """Also across reports, so that they stay few while the daemon is slow or away."""
        seen: dict[str, set[str]] = {}
        for run in reversed(self.runs if len(self.runs) > 1 else []):
            if isinstance(run, Command) and not across_commands:
                break
            for name, cells in list(run.items()) if isinstance(run, dict) else []:
                later = seen.setdefault(name, set())
                for agent in later.intersection(cells):
                    del cells[agent]
                later.update(cells)
        self.runs = [run for run in self.runs if not isinstance(run, dict) or any(run.values())]

    def drop_applied(self, sequence: int) -> None:
        """What came before a command that the daemon has applied, has been applied too."""
        for index in reversed(range(len(self.runs))):
            run = self.runs[index]
            if isinstance(run, Command) and run.sequence <= sequence:
                del self.runs[:index + 1]
                return

    def without_overwritten(self, method: str, params: dict[str, Any]) -> "Changes":
        """Less the facts that must not be sent after that call, because it replaces them."""
        if not self or method not in ("agent.remove", "agent.spawn", "agent.set"):
            return self
        names = _items(params.get("columns")) if method == "agent.set" else [None]
        lost = {(str(agent), name) for agent in _items(params.get("ids")) for name in names}
        lost.update((str(row.get("id")), name) for row in _items(params.get("agents"))
                    if isinstance(row, dict) for name in _items(row.get("facts")))
        return Changes(write for write in self if not isinstance(write, Fact) or lost.isdisjoint(
            [(write.agent, write.name), (write.agent, None)]))


def requests_for(run: Run, world: str, id_lists: IdLists) -> list[bytes]:
    opening = b'{"world":%b' % encode(world)
    if isinstance(run, Command):
        return [request(run.method,
                        b'%b,"sequence":%d,%b}' % (opening, run.sequence, run.members))]
    if isinstance(run, list):
        return [request("action.report", b'%b,"partial":true,"reports":[%b]}' % (
            opening, b",".join(map(_report, run))))]
    # One goes even when empty: it finds a dead connection, and a fence.
    return [request("agent.set", b'%b,"partial":true,%b}' % (opening, members))
            for members in list(set_members(run, id_lists)) or [b'"agents":[]']]


def _items(value: Optional[Any]) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple, dict)) else []


def _report(report: Report) -> bytes:
    members, facts = report
    return b"{%b%b}" % (members, b"" if facts == NO_FACTS else b',"facts":' + facts)
