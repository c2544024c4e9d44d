"""What can go wrong, in the daemon or on the way to it."""

from enum import IntEnum
from typing import Any, Optional


class Code(IntEnum):
    """Values of `Error.code`. The first two are the client's own."""

    DISCONNECTED = -1
    TIMEOUT = -2
    NOT_JSON = -32700
    NOT_A_REQUEST = -32600
    UNKNOWN_METHOD = -32601
    INVALID = -32602
    INTERNAL = -32603
    NOT_FOUND = -32001
    EXISTS = -32002
    FORBIDDEN = -32003
    OVER_LIMIT = -32004
    FENCED = -32005
    WRONG_STATE = -32006
    MOVED = -32007


class Error(Exception):
    """A refusal with the daemon's message, or a connection that failed."""

    def __init__(self, code: int, message: str, data: Optional[dict[str, Any]] = None) -> None:
        super().__init__(code, message, data)
        self.code = code
        self.message = message
        self.data = data or {}
        self.path: str = self.data.get("path", "")

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


def error_in(reply: Any, index: int = 0) -> Optional[Error]:
    """The error of a reply, or of one request of a batch, which may be refused as a whole."""
    error = (reply[index] if isinstance(reply, list) else reply).get("error")
    return Error(error["code"], error["message"], error.get("data")) if error else None
