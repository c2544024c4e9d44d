"""A fleet on one machine: moves, a node's death, durable frames, and the load on the database."""

import contextlib
import json
import statistics
import sys
import threading
import time
from pathlib import Path
from typing import Callable, Iterator

from bench.runner import TICK_RATE, Runner
from bench.table import Row
from bench.worlds import AGENTS, PERIOD_MS, put_brains, village
from tests.e2e.support.harness import PATIENCE, ROOT, Daemon, Json, clockwork, wait_for
from tools.postgres import Postgres

sys.path.insert(0, str(ROOT / "proto" / "clients" / "python"))
from clockwork import Client, Error  # noqa: E402

GAMES = 16


@contextlib.contextmanager
def nodes_on(database: Postgres, count: int) -> Iterator[list[Daemon]]:
    with contextlib.ExitStack() as stack:
        nodes = []
        for _ in range(count):
            nodes.append(Daemon("--store", database.url(), "--workers", 1,
                                env={"PGPASSWORD": database.password}))
            stack.callback(nodes[-1].stop)
        yield nodes


class Game(threading.Thread):
    """Plays in lock step at 30 Hz, and notes when each frame is answered."""

    def __init__(self, addresses: list[str]) -> None:
        super().__init__()
        self.client = Client(addresses, token="", timeout=PATIENCE)
        self.client.attach("game")
        self.answered = [time.perf_counter()]
        self.over = threading.Event()

    def run(self) -> None:
        while not self.over.wait(1 / TICK_RATE):
            with contextlib.suppress(Error):
                self.client.frame()
                self.answered.append(time.perf_counter())
        self.client.close()

    def play(self, frames: int) -> None:
        wanted = len(self.answered) + frames
        wait_for(lambda: len(self.answered) >= wanted)

    def pause_at(self, fault: Callable[[], object]) -> float:
        """The longest time between two answers, in seconds."""
        first = len(self.answered) - 1
        fault()
        self.play(10)
        times = self.answered[first:]
        return max(later - earlier for earlier, later in zip(times, times[1:]))


def pauses(runner: Runner, database: Postgres) -> Iterator[Row]:
    with nodes_on(database, 2 + runner.rounds) as nodes:
        addresses = [node.address for node in nodes]
        client = nodes[0].connect()
        put_brains(client)
        village(client, "game", runner.size(1000) / AGENTS, "manual")
        game = Game(addresses)
        game.start()
        try:
            with Client(addresses, token="") as operator:
                game.play(runner.size(150))  # a full backlog of events moves with it
                moves = [game.pause_at(lambda: operator.call("world.move", world="game"))
                         for _ in range(runner.many_rounds)]
            deaths = []
            for _ in range(runner.rounds):
                game.play(runner.size(150))
                with Client(addresses, token="") as operator:
                    owner = wait_for(lambda: node_of(operator))
                deaths.append(game.pause_at(nodes[addresses.index(owner)].kill))
        finally:
            game.over.set()
            game.join()
    yield Row("A game's pause when its 1,000 agents move: median", 1000 * statistics.median(moves),
              "ms")
    yield Row("A game's pause when its 1,000 agents move: longest", 1000 * max(moves), "ms",
              at_most=250)
    yield Row("From a node's death to its game playing again: longest", max(deaths), "s", at_most=5)


def node_of(operator: Client) -> Json:
    return next(world.get("node") for world in operator.call("world.list")["worlds"]
                if world["world"] == "game")


def cpu_seconds(process: int) -> float:
    """Of a process and its children, living or not."""
    while True:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a child has just ended
            children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
            stats = [Path(f"/proc/{each}/stat").read_text() for each in (process, *children)]
            return sum(int(field) for stat in stats
                       for field in stat.rpartition(")")[2].split()[11:15]) / 100


def totals(database: Postgres, nodes: list[Daemon]) -> list[float]:
    stats = [node.connect().call("server.stats") for node in nodes]
    assert database.process
    return [sum(each["store"]["commits"] for each in stats),
            sum(each["store"]["stored_input_bytes"] + each["store"]["stored_checkpoint_bytes"]
                for each in stats),
            float(database.query("SELECT pg_current_wal_lsn() - '0/0'")),
            cpu_seconds(database.process.pid), sum(each["cpu_seconds"] for each in stats)]


def frames(runner: Runner, database: Postgres) -> Iterator[Row]:
    seconds = runner.size(30)
    with nodes_on(database, 2) as nodes:
        before = totals(database, nodes)
        report = json.loads(clockwork(
            "load", "--json", "--connect", ",".join(node.address for node in nodes), "--games",
            GAMES, "--agents", runner.size(500), "--seconds", seconds).stdout)
        played = GAMES * (seconds + report["workload"]["warmup_seconds"])
        commits, stored, logged, database_cpu, node_cpu = (
            (after - start) / played for start, after in zip(before, totals(database, nodes)))
    yield Row("16 games of 500 on 2 nodes, durable: p99 frame", report["frame_ms"]["p99"], "ms",
              PERIOD_MS, at_most=1)
    yield Row("16 games of 500 on 2 nodes, durable: median frame", report["frame_ms"]["p50"], "ms")
    yield Row("For each game: commits", commits, "/s")
    yield Row("For each game: inputs and checkpoints stored", stored / 1000, "kB/s")
    yield Row("For each game: PostgreSQL's write-ahead log", logged / 1000, "kB/s")
    yield Row("For each game: PostgreSQL's CPU", 100 * database_cpu, "%")
    yield Row("For each game: its node's CPU", 100 * node_cpu, "%")


def fleet(runner: Runner) -> Iterator[Row]:
    """A fleet and its PostgreSQL: moves, a node's death, and 16 durable games"""
    for rows in pauses, frames:
        with contextlib.closing(Postgres()) as database:
            yield from rows(runner, database)
