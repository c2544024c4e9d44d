"""Facts and reports that the daemon has yet to acknowledge, in the order of their making."""

from itertools import islice
from typing import Any, Iterable, Iterator, NamedTuple, Optional, Union

from ._ledger import Id, Report
from ._link import encode, request

Facts = dict[str, dict[str, bytes]]  # by agent and by name, each as a member in JSON
NO_FACTS = b"{}"


class Fact(NamedTuple):
    agent: str
    name: str
    member: bytes


class Ending(NamedTuple):
    report: Report


Write = Union[Fact, Ending]


class Changes:
    """Between one report and the next, only a fact's last value is kept."""

    def __init__(self, writes: Iterable[Write] = ()) -> None:
        self.reports: list[Report] = []
        self.facts: list[Facts] = [{}]  # those before the first report, and those after each
        self.extend(writes)

    def __bool__(self) -> bool:
        return bool(self.reports or self.facts[0])

    def __len__(self) -> int:
        return len(self.reports) + sum(len(row) for facts in self.facts for row in facts.values())

    def __iter__(self) -> Iterator[Write]:
        for index, facts in enumerate(self.facts):
            if index:
                yield Ending(self.reports[index - 1])
            for agent, row in facts.items():
                yield from (Fact(agent, name, member) for name, member in row.items())

    def set(self, agent: Id, facts: dict[str, Any]) -> None:
        encode(agent)  # one bad id must not spoil the whole frame
        if values := {name: encode({name: value})[1:-1] for name, value in facts.items()}:
            self.facts[-1].setdefault(str(agent), {}).update(values)

    def report(self, report: Report) -> None:
        self.reports.append(report)
        self.facts.append({})

    def extend(self, writes: Iterable[Write]) -> None:
        for write in writes:
            if isinstance(write, Ending):
                self.report(write.report)
            else:
                self.facts[-1].setdefault(write.agent, {})[write.name] = write.member

    def followed_by(self, newer: "Changes") -> "Changes":
        if not self:
            return newer
        self.extend(newer)
        return self

    def split(self, count: int) -> tuple["Changes", "Changes"]:
        writes = iter(self)
        return Changes(islice(writes, count)), Changes(writes)

    def keep_last_values(self) -> None:
        """Also across reports, so that they stay few while the daemon is away."""
        seen: set[tuple[str, str]] = set()
        for facts in reversed(self.facts if self.reports else []):
            for agent, row in list(facts.items()):
                facts[agent] = {name: row[name] for name in row if (agent, name) not in seen}
                seen.update((agent, name) for name in row)
                if not facts[agent]:
                    del facts[agent]

    def without_overwritten(self, method: str, params: dict[str, Any]) -> "Changes":
        """Less the facts that must not be sent after that call, because it replaces them."""
        if not self or method not in ("agent.remove", "agent.spawn", "agent.set"):
            return self
        names = _items(params.get("columns")) if method == "agent.set" else [None]
        lost = {(str(agent), name) for agent in _items(params.get("ids")) for name in names}
        lost.update((str(row.get("id")), name) for row in _items(params.get("agents"))
                    if isinstance(row, dict) for name in _items(row.get("facts")))
        return Changes(write for write in self if isinstance(write, Ending) or lost.isdisjoint(
            [(write.agent, write.name), (write.agent, None)]))

    def requests(self, world: str) -> list[bytes]:
        """`agent.set` goes even when empty: it finds a dead connection, and a fence."""
        opening = b'{"world":%b,"partial":true' % encode(world)
        batch = [request("agent.set", b'%b,"agents":%b}' % (opening, _rows(self.facts[0])))]
        if self.reports:
            reports = b",".join(map(_report, self.reports, self.facts[1:]))
            batch.append(request("action.report", b'%b,"reports":[%b]}' % (opening, reports)))
        return batch


def _items(value: Optional[Any]) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple, dict)) else []


def _rows(facts: Facts) -> bytes:
    return b"[%b]" % b",".join(b'{"id":%b,"facts":{%b}}' % (encode(agent), b",".join(row.values()))
                               for agent, row in facts.items())


def _report(report: Report, then: Facts) -> bytes:
    members, facts = report
    return b"{%b%b%b}" % (members, b"" if facts == NO_FACTS else b',"facts":' + facts,
                          b',"then":' + _rows(then) if then else b"")
