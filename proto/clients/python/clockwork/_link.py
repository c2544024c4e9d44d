"""One connection that is made again when it breaks, and the requests that wait on it."""

import errno
import json
import os
import selectors
import socket
import time
from collections import deque
from typing import Any, Callable, NamedTuple, Optional, Sequence, Union

from ._addresses import Addresses
from ._errors import Code, Error, error_in
from ._tls import Tls, make_context

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
LONGEST_WAIT = 0.25
LONGEST_GAP = 1.0
MOVE_PAUSE = 0.01  # more for each redirect in a row, as while a world is handed over

_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def encode(value: Any) -> bytes:
    """Raises ValueError or TypeError for what JSON cannot hold, such as NaN."""
    return _encoder.encode(value).encode()


def request(method: str, params: bytes) -> bytes:
    # Replies come in order, and one to an unreadable line has no id, so ids would add nothing.
    return b'{"jsonrpc":"2.0","id":1,"method":%b,"params":%b}' % (encode(method), params)


def closed() -> Error:
    return Error(Code.DISCONNECTED, "the client is closed")


class Request(NamedTuple):
    line: bytes
    deadline: float
    finish: Callable[[Any], None]  # is given the reply, or an Error if none will come


class Link:
    def __init__(self, address: Union[str, Sequence[str]], token: Optional[str], timeout: float,
                 notify: Callable[[str, Any], None], lost: Callable[[Error], None],
                 tls_ca: Optional[str] = None, tls_verify: bool = True) -> None:
        self.addresses = Addresses(address)
        secure = self.addresses.secure
        if not timeout > 0:
            raise ValueError(f"the timeout must be above 0, not {timeout}")
        if not secure and (tls_ca or not tls_verify):
            raise ValueError(f"tls_ca and tls_verify need tls://HOST:PORT, found {address!r}")
        self.tls_context = make_context(tls_ca, tls_verify) if secure else None
        self.tls: Optional[Tls] = None
        self.moving: Optional[str] = None  # where to go, once every request has its answer
        self.moves = 0  # redirects since the last other answer
        self.next_address = False  # the requests that wait have another address to try
        self.token, self.timeout = token, timeout
        self.notify, self.lost = notify, lost
        self.keep_open = self.closing = False
        self.ready = False  # the daemon has accepted the greeting
        self.failure: Optional[Error] = None  # why it is not ready
        self.socket: Optional[socket.socket] = None
        self.selector = selectors.DefaultSelector()
        self.connect_by: Optional[float] = None
        self.untried: list[Any] = []
        self.retry_at, self.pause = 0.0, FIRST_PAUSE
        self.unsent: deque[Request] = deque()
        self.sent: deque[Request] = deque()
        self.output, self.input = bytearray(), bytearray()
        self.clock, self.clock_read = 0.0, time.monotonic()

    @property
    def address(self) -> str:
        return self.addresses.current.text

    def now(self) -> float:
        """Leaves out long gaps, so that a game that loads a level does not blame the daemon."""
        real = time.monotonic()
        self.clock += min(real - self.clock_read, LONGEST_GAP)
        self.clock_read = real
        return self.clock

    def send(self, line: bytes, finish: Callable[[Any], None]) -> None:
        self.unsent.append(Request(line, self.now() + self.timeout, finish))

    def pump(self, wait: float = 0.0) -> None:
        """Does what can be done now, having waited at most `wait` seconds for something to do."""
        if not self.socket and (rest := self.rest()) > 0:
            if wait:
                time.sleep(min(wait, rest, LONGEST_WAIT))
        elif not self.socket:
            self.connect()
        if not self.socket:
            return
        try:
            self.exchange(self.socket, min(wait, LONGEST_WAIT))
        except OSError as error:
            self.drop(Error(Code.DISCONNECTED, f"{self.address}: {error.strerror or error}"))
        if self.socket and self.moving and not self.sent:
            self.drop(Error(Code.MOVED, f"the world has moved to {self.moving}"))
        deadlines = [queue[0].deadline for queue in (self.sent, self.unsent) if queue]
        if self.connect_by is not None:
            deadlines.append(self.connect_by)
        if self.socket and deadlines and self.now() >= min(deadlines):
            self.time_out()

    def rest(self) -> float:
        """The seconds until it should connect."""
        if self.untried or self.next_address or self.unsent and not self.moves:
            return 0.0
        return self.retry_at - self.now() if self.keep_open or self.unsent else LONGEST_WAIT

    def move(self, place: Any) -> None:
        self.moving, self.ready = str(place), False

    def time_out(self) -> Error:
        """Closing leaves no late reply to be taken for that of another request."""
        cause = f" ({self.failure})" if self.failure and self.failure.code != Code.TIMEOUT else ""
        error = Error(Code.TIMEOUT, f"{self.address}: no answer in {self.timeout:g} s{cause}")
        self.drop(error)
        return error

    def connect(self) -> None:
        self.next_address = False
        try:
            if not self.untried:
                _, host, port, _ = self.addresses.current
                self.untried = list(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            family, kind, protocol, _, place = self.untried.pop(0)
            self.connect_by = self.now() + self.timeout
            self.socket = socket.socket(family, kind, protocol)
            self.selector.register(self.socket, selectors.EVENT_WRITE)
            self.socket.setblocking(False)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            status = self.socket.connect_ex(place)
            if status not in (0, errno.EINPROGRESS, errno.EWOULDBLOCK):
                raise OSError(status, os.strerror(status))
        except OSError as error:
            self.drop(Error(Code.DISCONNECTED, f"{self.address}: {error.strerror or error}"))

    def exchange(self, peer: socket.socket, wait: float) -> None:
        if self.connect_by is not None:
            if not self.selector.select(wait):
                return
            if status := peer.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise OSError(status, os.strerror(status))
            self.greet()
        self.flush(peer)
        writing = selectors.EVENT_WRITE if self.output else 0
        self.selector.modify(peer, selectors.EVENT_READ | writing)
        if self.selector.select(wait):
            self.receive(peer)

    def greet(self) -> None:
        """Also without a token, since a daemon that is full answers whatever comes first."""
        self.connect_by, self.untried = None, []
        line = (request("server.auth", encode({"token": self.token})) if self.token
                else request("server.info", b"{}"))
        self.sent.append(Request(line, self.now() + self.timeout, self.greeted))
        self.tls = Tls(self.tls_context, self.addresses.current.host) if self.tls_context else None
        self.write(line + b"\n")

    def write(self, data: bytes) -> None:
        self.output += self.tls.encrypt(data) if self.tls else data

    def greeted(self, reply: Any) -> None:
        if isinstance(reply, Error):
            return
        if error := error_in(reply):
            self.drop(error)
        else:
            self.ready, self.pause, self.failure = True, FIRST_PAUSE, None
            self.addresses.connected()

    def flush(self, peer: socket.socket) -> None:
        while self.ready and self.unsent:
            self.sent.append(self.unsent.popleft())
            self.write(self.sent[-1].line + b"\n")
        self.write(b"")  # the handshake may have more to say
        try:
            while self.output:
                del self.output[:peer.send(self.output, getattr(socket, "MSG_NOSIGNAL", 0))]
        except (BlockingIOError, ConnectionError):
            pass  # reading finds a broken connection, after the daemon's last words

    def receive(self, peer: socket.socket) -> None:
        scanned, broken = len(self.input), None
        try:
            while chunk := peer.recv(1 << 16):
                self.input += self.tls.decrypt(chunk) if self.tls else chunk
            broken = OSError("the daemon closed the connection")
        except BlockingIOError:
            pass
        except OSError as error:
            broken = error
        while self.socket is peer and (end := self.input.find(b"\n", scanned)) >= 0:
            line, scanned = self.input[:end], 0
            del self.input[:end + 1]
            self.dispatch(line)
        if broken and self.socket is peer:
            raise broken

    def dispatch(self, line: bytearray) -> None:
        try:
            message = json.loads(line)
        except ValueError:
            message = None
        if isinstance(message, dict) and "method" in message:
            self.notify(message["method"], message.get("params", {}))
        elif self.sent and (isinstance(message, dict) and "jsonrpc" in message
                            or isinstance(message, list) and message
                            and (self.ready or self.moving)):
            error = error_in(message)
            if error and error.code == Code.MOVED:
                self.move(error.data.get("address"))
            elif self.ready:
                self.moves = 0
            self.sent.popleft().finish(message)
        else:
            raise OSError("what it sent is not Clockwork's protocol")

    def drop(self, error: Error) -> None:
        """Closes the connection, and fails its requests unless there is another address to try."""
        was_open = self.ready or self.moving is not None
        if self.socket:
            self.selector.unregister(self.socket)
            self.socket.close()
        self.socket, self.connect_by, self.ready, self.failure = None, None, False, error
        self.output.clear()
        self.input.clear()
        patient = not was_open and error.code != Code.TIMEOUT
        if self.untried and patient:
            return
        self.untried = []
        if not self.follow_redirect():
            self.next_address = self.addresses.fall_back() and patient and not self.closing
            if self.next_address:
                self.sent.clear()  # the greeting
                return
            self.retry_at, self.pause = self.now() + self.pause, min(2 * self.pause, LONGEST_PAUSE)
        failed = [*self.sent, *self.unsent]
        self.sent.clear()
        self.unsent.clear()
        for each in failed:
            each.finish(error)
        self.lost(error)

    def follow_redirect(self) -> bool:
        place, self.moving = self.moving, None
        try:
            self.addresses.redirect(place or "")
        except ValueError:
            self.moves = 0
            return False
        self.retry_at = self.now() + min(self.moves * MOVE_PAUSE, LONGEST_WAIT)
        self.moves += 1
        return True

    def close(self) -> None:
        self.keep_open, self.untried, self.closing = False, [], True
        self.drop(closed())
        self.selector.close()
