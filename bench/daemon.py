"""A running daemon: its wire against Redis, a storm of replans, and idling."""

import csv
import json
import random
import shutil
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Optional

from bench.runner import TICK_RATE, Runner, note, output_of, program
from bench.table import Row
from tests.e2e.support.harness import (ROOT, Argument, Client, Daemon, Json, World, result_of,
                                       wait_for)
from tests.e2e.support.packed import pack

COLUMN = 1000
UNPACKED = ROOT / "build" / "redis" / "usr"
REDIS_ENVIRONMENT = {"LD_LIBRARY_PATH": ":".join(map(str, UNPACKED.glob("lib/*-linux-*")))}


@contextmanager
def serving(*arguments: Argument) -> Iterator[Daemon]:
    daemon = Daemon(*arguments)
    try:
        yield daemon
    finally:
        daemon.stop()


def redis_program(name: str) -> Optional[str]:
    return shutil.which(name, path=UNPACKED / "bin") or shutil.which(name)


@contextmanager
def serving_redis(server: str, folder: Path) -> Iterator[int]:
    """Starts Redis on a free loopback port, without persistence, and gives the port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / "redis.log"
    log.write_text("")
    process = subprocess.Popen([server, "--bind", "127.0.0.1", "--port", str(port), "--save", "",
                                "--logfile", str(log)], cwd=folder, env=REDIS_ENVIRONMENT)
    try:
        wait_for(lambda: "Ready to accept" in log.read_text() or process.poll() is not None)
        if process.poll() is not None:
            raise RuntimeError(f"Redis did not start:\n{log.read_text()}")
        yield port
    finally:
        process.terminate()
        process.wait()


def redis_command(*words: str) -> bytes:
    return f"*{len(words)}\r\n".encode() + b"".join(
        f"${len(word)}\r\n{word}\r\n".encode() for word in words)


def round_trip(runner: Runner, port: int, request: bytes, lines: int = 1) -> float:
    return float(output_of(program("round_trips"), port, lines, str(runner.seconds), stdin=request))


def checked_request(client: Client, method: str, **params: Json) -> bytes:
    """A request's line, once the daemon has shown that it succeeds."""
    line = json.dumps(client.request(method, **params), separators=(",", ":")).encode() + b"\n"
    client.send(line)
    if result_of(client.reply()).get("missing"):
        raise RuntimeError(f"{method} names agents that do not exist")
    return line


def redis_writes(runner: Runner, benchmark: str, port: int, field: str, value: str) -> float:
    report = output_of(benchmark, "-h", "127.0.0.1", "-p", port, "-c", 1, "-P", COLUMN, "--csv",
                       "-n", runner.size(500_000), "-r", COLUMN,
                       "HSET", "agent:__rand_int__", field, value, env=REDIS_ENVIRONMENT)
    return float(next(csv.DictReader(report.splitlines()))["rps"])


def copy_to_redis(port: int, agent: dict[str, Json]) -> int:
    """Stores what agent.get returned as the hash `agent`; gives the lines of HGETALL's reply."""
    fields = {**agent.pop("facts"), **agent}
    words = [word for name, value in fields.items() for word in (name, json.dumps(value))]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(redis_command("HSET", "agent", *words))
        if connection.recv(64) != f":{len(fields)}\r\n".encode():
            raise RuntimeError("Redis refused HSET")
    return 1 + 2 * len(words)


def wire(runner: Runner) -> Iterator[Row]:
    """agent.set and agent.get against Redis"""
    server, benchmark = redis_program("redis-server"), redis_program("redis-benchmark")
    if not server or not benchmark:
        note("skipping the wire rows: they need redis-server and redis-benchmark")
        return
    scenario = {**runner.workload("village-10k"), "world": "default", "clock": "manual"}
    with serving(runner.write(scenario)) as daemon, serving_redis(server, runner.folder) as port:
        client = daemon.connect()
        ids = list(range(10**6, 10**6 + COLUMN))
        client.call("agent.spawn", brain="villager", ids=ids)
        client.call("world.step", ticks=3, events=False)
        values = [hundredths / 100 for hundredths in random.Random(1).sample(range(10000), COLUMN)]
        write = checked_request(client, "agent.set", ids=ids, columns={"hunger": values})
        client.call("agent.set", ids=ids, id_list="all", columns={})
        move = checked_request(client, "agent.set", id_list="all",
                               columns={"position": pack("f32", 3 * values)})
        read = checked_request(client, "agent.get", id=ids[0])
        lines = copy_to_redis(port, client.call("agent.get", id=ids[0]))
        rounds = [(COLUMN / round_trip(runner, daemon.port, write),
                   redis_writes(runner, benchmark, port, "hunger", "42.37"),
                   round_trip(runner, daemon.port, read),
                   round_trip(runner, port, redis_command("HGETALL", "agent"), lines),
                   COLUMN / round_trip(runner, daemon.port, move),
                   redis_writes(runner, benchmark, port, "position", "twelve bytes"))
                  for _ in range(runner.rounds)]
    writes, hsets, gets, hgetalls, moves, stores = (
        statistics.median(each[column] for each in rounds) for column in range(6))
    yield Row("Fact writes by agent.set, against Redis HSET", writes, "/s", hsets, at_least=2)
    yield Row("Positions by packed column, against Redis HSET", moves, "/s", stores, at_least=10)
    yield Row("Round trip of agent.get, against Redis HGETALL", gets * 1e6, "us", hgetalls * 1e6,
              at_most=2)


def worst_step(world: World, ticks: int) -> float:
    """The longest of so many ticks, in milliseconds, as a client sees it."""
    worst = 0.0
    for _ in range(ticks):
        began = time.perf_counter()
        world.call("world.step", events=False)
        worst = max(worst, time.perf_counter() - began)
    return worst * 1000


def storm(runner: Runner) -> Iterator[Row]:
    """The worst tick when every villager of village-100k replans at once"""
    scenario: Json = {**runner.workload("village-100k"), "clock": "manual"}
    villagers = scenario["spawn"].pop()
    with serving(runner.write(scenario), "--workers", 2) as daemon:
        world = World(daemon.connect(), scenario["world"])
        ids = world.spawn(**villagers)
        first = worst_step(world, runner.size(240))
        calm = worst_step(world, 2 * TICK_RATE)
        world.call("agent.replan", ids=ids)
        stormy = worst_step(world, 2 * TICK_RATE)
    period = 1000 / TICK_RATE
    yield Row("village-100k: worst tick after all spawn, against the period", first, "ms", period,
              at_most=1)
    yield Row("village-100k: worst tick after all replan, against the period", stormy, "ms", period,
              at_most=1)
    yield Row("village-100k: worst tick in between", calm, "ms")


def cpu_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def idle(runner: Runner) -> Iterator[Row]:
    """The CPU that a daemon uses when it has nothing to do"""
    def percent(daemon: Daemon) -> float:
        before, seconds = cpu_seconds(daemon.process.pid), 4 * runner.seconds
        time.sleep(seconds)
        return 100 * (cpu_seconds(daemon.process.pid) - before) / seconds

    with serving() as daemon:
        client = daemon.connect()
        client.call("server.info")
        yield Row("Idle daemon: CPU with no world", percent(daemon), "%")
        client.call("world.create", world="default")
        client.call("agent.spawn", brain="marker", count=1000)
        yield Row("Idle daemon: CPU with a real-time world of 1,000 markers", percent(daemon), "%")
