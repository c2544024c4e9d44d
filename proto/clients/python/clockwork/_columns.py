"""Facts as the columns of agent.set, packed where they can be."""

import base64
import math
import struct
from typing import Any, Iterator, Union

from ._link import encode

LONG_COLUMN = 16  # shorter ones are not worth a stored list of ids, nor packing their numbers
MOST_ID_LISTS = 16
LONGEST_ID = 256
#: Three numbers for any other fact might be a list.
VECTOR_FACTS = ("position", "facing")
VECTOR = struct.Struct("<3f")


class Vector(bytes):
    """Three packed floats."""


Value = Union[float, Vector, bytes]  # the last is JSON
Columns = dict[str, dict[str, Value]]  # by fact, and then by agent


def value_of(fact: str, given: Any) -> Value:
    """Copies it. Raises ValueError or TypeError for what JSON cannot hold."""
    if isinstance(given, float) and math.isfinite(given):
        return float(given)
    if fact in VECTOR_FACTS:
        try:
            if math.isfinite(sum(given)):
                return Vector(VECTOR.pack(*given))
        except (TypeError, OverflowError, struct.error):
            pass  # the daemon will say what is wrong with it
    return encode(given)


def overlap(first: str, second: str) -> bool:
    """Whether one is a map and the other its entry, so that their order matters."""
    return first.startswith(second + ".") or second.startswith(first + ".")


class IdLists:
    """The lists of ids that the world keeps: one for each long request of the last frame."""

    def __init__(self) -> None:
        self.stored: dict[int, list[str]] = {}
        self.next = MOST_ID_LISTS

    def begin_line(self, alone: bool) -> None:
        """While another line is out, it is not known what the world keeps."""
        self.next = 0 if alone else MOST_ID_LISTS

    def members(self, ids: list[str]) -> bytes:
        slot = self.next
        if len(ids) >= LONG_COLUMN and slot < MOST_ID_LISTS:
            self.next += 1
            if self.stored.get(slot) == ids:
                return b'"id_list":"client.%d"' % slot
            if all(0 < len(agent.encode()) <= LONGEST_ID for agent in ids):
                self.stored[slot] = ids
                return b'"id_list":"client.%d","ids":%b' % (slot, encode(ids))
        return b'"ids":%b' % encode(ids)


def _listed(value: Value) -> bytes:
    if isinstance(value, Vector):
        return encode(VECTOR.unpack(value))
    return value if isinstance(value, bytes) else encode(value)


def _column(values: list[Any]) -> bytes:
    kinds = set(map(type, values))
    if kinds == {Vector}:
        return b'{"f32":"%b"}' % base64.b64encode(b"".join(values))
    if kinds == {float} and len(values) >= LONG_COLUMN:
        return b'{"f64":"%b"}' % base64.b64encode(struct.pack(f"<{len(values)}d", *values))
    return b"[%b]" % b",".join(map(_listed, values))


def set_members(columns: Columns, id_lists: IdLists) -> Iterator[bytes]:
    """For each agent.set that they need. Columns of the same agents share one."""
    groups: dict[tuple[str, ...], list[bytes]] = {}
    for name, cells in columns.items():
        if cells:
            member = b"%b:%b" % (encode(name), _column(list(cells.values())))
            groups.setdefault(tuple(cells), []).append(member)
    for ids, members in groups.items():
        yield b'%b,"columns":{%b}' % (id_lists.members(list(ids)), b",".join(members))
