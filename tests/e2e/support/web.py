"""Drives a daemon's HTTP port: plain requests, and JSON-RPC over a WebSocket."""

import base64
import http.client
import json
import os
import struct
from typing import Callable, NamedTuple, Optional

from harness import PATIENCE, Argument, Case, Client, Daemon, Json

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Refused(Exception):
    """A handshake that was answered with another status than 101."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status} {text}")
        self.status, self.text = status, text


def frame(payload: bytes, opcode: int = TEXT, final: bool = True) -> bytes:
    """One frame, masked as a client's must be."""
    size = len(payload)
    length = (struct.pack("!B", 0x80 | size) if size < 126
              else struct.pack("!BH", 0xFE, size) if size < 1 << 16
              else struct.pack("!BQ", 0xFF, size))
    mask = os.urandom(4)
    masked = int.from_bytes(payload, "big") ^ int.from_bytes((mask * (size // 4 + 1))[:size], "big")
    return bytes([final << 7 | opcode]) + length + mask + masked.to_bytes(size, "big")


def handshake(address: str, path: str = "/rpc", **headers: str) -> bytes:
    fields = {"Host": address, "Upgrade": "websocket", "Connection": "Upgrade",
              "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
              "Sec-WebSocket-Version": "13", **headers}
    lines = [f"GET {path} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode()


class WebSocket(Client):
    """A `Client` over a WebSocket. `close_code` is set once the daemon has sent a close frame."""

    def __init__(self, host: str, port: int, opening: bytes,
                 secure: Optional[Callable[[Client], Client]] = None) -> None:
        super().__init__(host, port)
        if secure:
            secure(self)
        self.close_code: Optional[int] = None
        self.pongs: list[bytes] = []
        self.socket.sendall(opening)
        status = int(self.reader.readline().split()[1])
        while self.reader.readline().strip():
            pass
        if status != 101:
            text = self.reader.readline().decode()
            self.close()
            raise Refused(status, text)

    def send(self, message: Json) -> None:
        """Sends bytes as they are, and anything else as a text message of JSON."""
        super().send(message if isinstance(message, bytes) else frame(json.dumps(message).encode()))

    def exactly(self, size: int) -> bytes:
        data = self.reader.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def next_frame(self) -> tuple[bool, int, bytes]:
        first, size = self.exactly(2)
        if size >= 126:
            size = int.from_bytes(self.exactly(2 if size == 126 else 8), "big")
        return first >= 0x80, first & 0xF, self.exactly(size)

    def receive(self) -> Json:
        pieces: list[bytes] = []
        try:
            while True:
                final, opcode, payload = self.next_frame()
                if opcode == CLOSE:
                    self.close_code = int.from_bytes(payload[:2], "big")
                    return None
                if opcode == PONG:
                    self.pongs.append(payload)
                    continue
                assert opcode == (CONTINUATION if pieces else TEXT), opcode
                pieces.append(payload)
                if final:
                    return json.loads(b"".join(pieces))
        except (EOFError, ConnectionResetError):
            return None


class WebDaemon(Daemon):
    """A daemon with `--http` on a free port. `http` is its HOST:PORT, and `url` ends with `/`."""

    def __init__(self, *arguments: Argument, env: Optional[dict[str, str]] = None) -> None:
        chosen = "--http" in arguments or "--config" in arguments
        super().__init__(*arguments, *([] if chosen else ["--http", "127.0.0.1:0"]), env=env)
        assert self.process.stdout
        self.url = self.process.stdout.readline().decode().removeprefix("http on ").strip()
        self.http = self.url.partition("://")[2].removesuffix("/")
        host, port = self.http.rsplit(":", 1)
        self.http_host = "127.0.0.1" if host == "0.0.0.0" else host.strip("[]")
        self.http_port = int(port)

    def get(self, path: str, method: str = "GET", **headers: str) -> Response:
        """Underscores in the names of headers stand for dashes."""
        connection = http.client.HTTPConnection(self.http_host, self.http_port, timeout=PATIENCE)
        try:
            connection.request(method, path, headers={name.replace("_", "-"): value
                                                      for name, value in headers.items()})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def raw(self) -> Client:
        """A bare socket to the HTTP port."""
        self.clients.append(Client(self.http_host, self.http_port))
        return self.clients[-1]

    def websocket(self, path: str = "/rpc", early: bytes = b"", **headers: str) -> WebSocket:
        """`early` goes out in the same packet as the handshake."""
        opening = handshake(self.http, path, **headers) + early
        client = WebSocket(self.http_host, self.http_port, opening)
        self.clients.append(client)
        return client


class WebCase(Case):
    def serve_web(self, *arguments: Argument, env: Optional[dict[str, str]] = None) -> WebDaemon:
        daemon = WebDaemon("--workers", 1, *arguments, env=env)
        self.addCleanup(daemon.stop)
        return daemon

    def serve_limited(self, env: Optional[dict[str, str]] = None, **limits: int) -> WebDaemon:
        config = self.write("config.json", {"http": "127.0.0.1:0", "limits": limits})
        return self.serve_web("--config", config, env=env)
