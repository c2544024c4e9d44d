"""Fleets for tests: a private PostgreSQL, and nodes that each reach it through a proxy."""

import contextlib
import select
import signal
import socket
import sys
import threading

from harness import ROOT, SANITIZER_REPORT, RpcError, wait_for
from web import WebCase, WebDaemon

sys.path.insert(0, str(ROOT))
from tools.postgres import Postgres  # noqa: E402

MOVED, AWAY = -32007, -32603
COUNTER = {"name": "counter", "facts": {"count": {"type": "int"}}, "think": {"every": 0},
           "sensors": {"tally": ["count += 1"]}}


class StoreProxy:
    """While `silent` it holds every byte back. While `refusing` it closes connections."""

    def __init__(self, port):
        self.target = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.silent = self.refusing = self.closed = False
        self.threads = [threading.Thread(target=self.accept)]
        self.threads[0].start()

    def accept(self):
        while not self.closed:
            if select.select([self.listener], [], [], 0.05)[0]:
                thread = threading.Thread(target=self.relay, args=[self.listener.accept()[0]])
                self.threads.append(thread)
                thread.start()

    def relay(self, node):
        with contextlib.suppress(ConnectionError), node, \
                socket.create_connection(("127.0.0.1", self.target)) as database:
            peers = {node: database, database: node}
            for end in peers:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not (self.closed or self.refusing):
                for source in select.select([] if self.silent else list(peers), [], [], 0.05)[0]:
                    if self.silent or self.refusing:
                        break
                    if not (data := source.recv(1 << 16)):
                        return
                    peers[source].sendall(data)

    def close(self):
        self.closed = True
        for thread in self.threads:
            thread.join()
        self.listener.close()


class Node(WebDaemon):
    def __init__(self, postgres, database, *arguments, env=None):
        self.proxy = StoreProxy(postgres.port)
        try:
            super().__init__("--workers", 1, "--store", postgres.url(database, self.proxy.port),
                             *arguments, env={"PGPASSWORD": postgres.password, **(env or {})})
        except BaseException:
            self.proxy.close()
            raise
        self.client = self.connect()

    def call(self, method, /, **params):
        return self.client.call(method, **params)

    def error(self, method, /, **params):
        return self.client.error(method, **params)

    def crash(self):
        assert self.process.poll() is None, self.log()
        self.kill()
        assert not SANITIZER_REPORT.search(self.log()), self.log()

    def close(self):
        self.proxy.silent = self.proxy.refusing = False
        self.process.send_signal(signal.SIGCONT)
        try:
            self.stop()
        finally:
            self.proxy.close()


def ask(node, method, /, **params):
    """Follows redirects, and waits for a fleet that is recovering."""
    def attempt():
        asked = node
        with contextlib.suppress(ConnectionError):
            while True:
                with contextlib.closing(asked.connect()) as client:
                    try:
                        return [client.call(method, **params)]
                    except RpcError as error:
                        if error.code == AWAY:
                            return None
                        if error.code != MOVED:
                            raise
                        asked = node.peers[error.data["address"]]
    return wait_for(attempt)[0]


class FleetCase(WebCase):
    """Each test has a database of its own, on one server."""

    databases = 0

    @classmethod
    def setUpClass(cls):
        # What the server has written outlives its own crash without a flush.
        cls.postgres = cls.enterClassContext(contextlib.closing(Postgres("fsync=off")))

    def setUp(self):
        FleetCase.databases += 1
        self.database = f"fleet{FleetCase.databases}"
        self.postgres.query(f"CREATE DATABASE {self.database}")
        self.peers = {}

    def node(self, *arguments, timeout=30, rebalance=False, env=None):
        """The default timeout is one that a busy machine does not reach."""
        node = Node(self.postgres, self.database, "--node-timeout", timeout, *arguments,
                    *([] if rebalance else ["--no-rebalance"]), env=env)
        self.addCleanup(node.close)
        node.peers = self.peers
        self.peers[node.address] = node
        return node

    def sql(self, statement):
        return self.postgres.query(statement, self.database)

    def create_on(self, node, world, **params):
        """A world is not placed when more of its batch follows."""
        node.client.batch(("world.create", {"world": world, "clock": "manual", **params}),
                          ("server.info", {}))
