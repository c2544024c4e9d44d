"""A TCP proxy on the loopback interface that breaks connections on request."""

import select
import socket
import threading


class Proxy:
    """Serves one connection at a time.

    `cut_after` breaks the next connection that goes beyond a number of bytes in a direction.
    The direction in `stalled` is held back. While `down`, connections are closed.
    """

    def __init__(self, port):
        self.port = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.allowed = {}
        self.cuts = 0
        self.last_replies = self.last_requests = b""
        self.stalled = None
        self.down = self.closed = self.connected = False
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def cut_after(self, **bytes_by_direction):
        """The directions are `requests` and `replies`."""
        self.allowed = bytes_by_direction

    def close(self):
        self.closed = True
        self.thread.join()
        self.listener.close()

    def serve(self):
        while not self.closed:
            if not select.select([self.listener], [], [], 0.01)[0]:
                continue
            self.connected = True
            try:
                with self.listener.accept()[0] as game, \
                        socket.create_connection(("127.0.0.1", self.port)) as daemon:
                    self.relay(game, daemon)
            except ConnectionError:
                pass
            self.connected = False

    def relay(self, game, daemon):
        for end in game, daemon:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        routes = {game: (daemon, "requests"), daemon: (game, "replies")}
        while not (self.closed or self.down):
            sources = [end for end in routes if routes[end][1] != self.stalled]
            for source in select.select(sources, [], [], 0.01)[0]:
                sink, direction = routes[source]
                if direction == self.stalled:
                    continue
                if not (data := source.recv(1 << 16)):
                    return
                limits = self.allowed
                allowed = limits.get(direction, float("inf"))
                limits[direction] = allowed - len(data)
                if len(data) > allowed:
                    self.allowed = {}
                    self.cuts += 1
                    sink.sendall(data[:allowed])
                    return
                sink.sendall(data)
                if source is daemon:
                    self.last_replies = self.last_replies[-2000:] + data
                else:
                    self.last_requests = self.last_requests[-20000:] + data
