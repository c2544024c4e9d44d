"""Streams to and from a daemon: games under `clockwork load`, and subscribers."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from typing import Iterator, Optional

from bench.daemon import cpu_seconds, serving
from bench.runner import TICK_RATE, Runner, median_round
from bench.table import Row
from tests.e2e.support.harness import ROOT, Argument, Daemon, Json, World, clockwork

PERIOD_MS = 1000 / TICK_RATE
POSITIONS: Json = {"types": [], "watch": ["position"]}


def load(runner: Runner) -> Iterator[Row]:
    """clockwork load: 16 games of 1,000 agents at 30 Hz"""
    def play(*arguments: Argument) -> Json:
        return json.loads(clockwork("load", "--json", "--agents", runner.size(1000), "--workers", 2,
                                    "--seconds", runner.size(10), *arguments).stdout)

    report = play()
    frames, rates = report["frame_ms"], report["per_second"]
    yield Row("16 games in lock step: p99 frame, against the period", frames["p99"], "ms",
              PERIOD_MS, at_most=0.5)
    yield Row("16 games in lock step: median frame", frames["p50"], "ms")
    yield Row("16 games in lock step: worst frame", frames["max"], "ms")
    yield Row("16 games in lock step: facts set", rates["facts"], "/s")
    yield Row("16 games in lock step: actions ended", rates["actions_ended"], "/s")
    yield Row("16 games in lock step: the generator's CPU", 100 * report["generator_cpus"], "%")
    report = play("--realtime")
    yield Row("16 games in real time: p99 frame, against the period", report["frame_ms"]["p99"],
              "ms", PERIOD_MS)
    yield Row("16 games in real time: p99 reply", report["reply_ms"]["p99"], "ms")


def games(runner: Runner) -> Iterator[Row]:
    """clockwork load: how many games of 500 agents keep their p99 frame within the period"""
    def play(count: int, *arguments: Argument) -> Json:
        return json.loads(clockwork(
            "load", "--json", "--games", runner.size(count), "--agents", runner.size(500),
            "--workers", 2, "--seconds", runner.size(10), *arguments, status=None).stdout)

    held = 0
    for count in (128, 192, 224, 256, 320):
        report = play(count)
        slow = report["frame_ms"]["p99"]
        yield Row(f"{count} games of 500: p99 frame, against the period", slow, "ms", PERIOD_MS)
        if slow > PERIOD_MS or not report["passed"]:
            break
        held = count
    yield Row("Games of 500 whose p99 frame is within the period", held, "", at_least=256)
    settled = play(256, "--warmup-seconds", 1 if runner.quick else 5)
    yield Row("256 games of 500, after 5 s: p99 frame, against the period",
              settled["frame_ms"]["p99"], "ms", PERIOD_MS)


class Drain(threading.Thread):
    """Reads a socket until it is shut down, and counts the bytes."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self.connection = connection
        self.bytes = 0

    def run(self) -> None:
        while chunk := self.connection.recv(1 << 20):
            self.bytes += len(chunk)


@contextmanager
def subscribed(daemon: Daemon, world: str, subscription: Optional[Json]) -> Iterator[Drain]:
    client = daemon.connect()
    if subscription is not None:
        client.call("subscribe", world=world, **subscription)
    drain = Drain(client.socket)
    drain.start()
    try:
        yield drain
    finally:
        client.socket.shutdown(socket.SHUT_WR)
        drain.join()


def bots(runner: Runner) -> Iterator[Row]:
    """A subscriber to the positions of 10,000 walkers in real time"""
    scenario = runner.scenario(ROOT / "examples" / "position_feed" / "market.json")
    seconds = 6 * runner.seconds
    with serving(runner.write(scenario), "--workers", 2) as daemon, \
            subscribed(daemon, "market", POSITIONS) as drain:
        market = World(daemon.connect(), "market")
        time.sleep(runner.seconds)
        began, cpu, received = time.monotonic(), cpu_seconds(daemon.process.pid), drain.bytes
        first = market.call("world.get", hash=False)["tick"]
        time.sleep(seconds)
        stats = market.call("server.stats")["worlds"][0]
        seconds, cpu = time.monotonic() - began, cpu_seconds(daemon.process.pid) - cpu
        received = drain.bytes - received
    yield Row("10,000 watched walkers: p99 tick, against the period", stats["tick_ms"]["p99"],
              "ms", PERIOD_MS, at_most=1)
    yield Row("10,000 watched walkers: ticks", (stats["tick"] - first) / seconds, "/s")
    yield Row("10,000 watched walkers: the daemon's CPU", 100 * cpu / seconds, "%")
    yield Row("10,000 watched walkers: sent", received / seconds / 1e6, "MB/s")


def viewers(runner: Runner) -> Iterator[Row]:
    """What each kind of subscriber adds to a tick of village-100k"""
    scenario: Json = {**runner.workload("village-100k"), "clock": "manual"}
    corner = scenario["spawn"][-1]["area"]["max"]
    hundredth = {"min": [0, -1, 0], "max": [corner[0] / 10, 1, corner[2] / 10]}
    config = runner.folder / "config.json"
    # A subscriber that has left must not go on costing the next measurement.
    config.write_text(json.dumps({"limits": {"backlog_ticks": 1}}))
    with serving(runner.write(scenario), "--workers", 2, "--config", config) as daemon:
        world = World(daemon.connect(), scenario["world"])
        world.spawn("villager", "ada")
        world.call("world.step", ticks=runner.size(300), events=False)
        kinds = {"nobody": None, "one agent": {"ids": ["ada"], "watch": ["position"]},
                 "every event": {}, "positions in 1% of it": {**POSITIONS, "area": hundredth},
                 "all positions": POSITIONS, "all positions, packed": {**POSITIONS, "packed": True}}

        def tick_ms(subscription: Optional[Json]) -> float:
            with subscribed(daemon, world.name, subscription):
                world.call("world.step", ticks=3, events=False)
                began = time.perf_counter()
                world.call("world.step", ticks=runner.size(15), events=False)
                return 1000 * (time.perf_counter() - began) / runner.size(15)

        # A tenth of a tick shows through the machine's noise only over many short turns.
        rounds = [{kind: tick_ms(each) for kind, each in kinds.items()}
                  for _ in range(runner.size(40))]
    for kind in list(kinds)[1:]:
        tick, base = median_round((each[kind], each["nobody"]) for each in rounds)
        yield Row(f"village-100k: tick with a viewer of {kind}", tick, "ms", base,
                  at_most={"one agent": 1.1, "all positions, packed": 1.3}.get(kind))
