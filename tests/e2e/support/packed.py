"""Packed columns, to and from lists."""

import base64
import struct
from typing import Any, Sequence

CODES = {"f32": "f", "f64": "d", "i32": "i", "bool": "B"}


def pack(kind: str, numbers: Sequence[float]) -> dict[str, str]:
    return {kind: base64.b64encode(struct.pack(f"<{len(numbers)}{CODES[kind]}", *numbers)).decode()}


def unpack(column: Any) -> list[Any]:
    """Vectors come out flat. A list is returned as it is."""
    if isinstance(column, list):
        return column
    (kind, text), = column.items()
    return [number for number, in struct.iter_unpack(f"<{CODES[kind]}", base64.b64decode(text))]
