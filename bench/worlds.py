"""One daemon for many games: worlds in parallel, a busy neighbour, memory and recovery."""

import json
import re
import select
import tempfile
import time
from pathlib import Path
from typing import Iterator

from bench.daemon import serving
from bench.runner import BENCH, TICK_RATE, Runner, median_round
from bench.table import Row
from tests.e2e.support.harness import (PATIENCE, Client, Daemon, Json, World, read_jsonc,
                                       read_scenario, result_of, scaled, wait_for)

PERIOD_MS = 1000 / TICK_RATE
VILLAGE = read_scenario(BENCH / "workloads" / "village-10k.json")
VILLAGERS = VILLAGE["spawn"][-1]["count"]
AGENTS = sum(spawn["count"] for spawn in VILLAGE["spawn"])
CHECKPOINT_BYTES = 200_000
# Each of them looks at all the others, at every tick.
GOSSIP = {"name": "gossip", "facts": {"news": 0, "heard": 0}, "think": {"every": 0},
          "queries": {"others": {"brain": "gossip", "where": "it.news > news"}},
          "sensors": {"listen": ["heard = count(others)"]}}


def put_brains(client: Client) -> dict[str, Json]:
    brains = {brain["name"]: brain for brain in map(read_jsonc, map(Path, VILLAGE["brains"]))}
    for brain in brains.values():
        client.call("brain.put", brain=brain)
    return brains


def village(client: Client, name: str, share: float, clock: str) -> World:
    """A world with that share of village-10k."""
    world = World(client, name)
    world.call("world.create", clock=clock, actions="simulated", tick_rate=TICK_RATE)
    for spawn in scaled(VILLAGE, share)["spawn"]:
        world.call("agent.spawn", **spawn)
    return world


def step_all(games: list[World], ticks: int) -> float:
    """Ticks a second, of all the worlds together."""
    began = time.perf_counter()
    for game in games:
        game.client.send(
            game.client.request("world.step", world=game.name, ticks=ticks, events=False))
    stepped = sum(result_of(game.client.reply())["stepped"] for game in games)
    return float(stepped / (time.perf_counter() - began))


def worlds(runner: Runner) -> Iterator[Row]:
    """256 worlds of 200 villagers, stepped flat out by a connection each"""
    def games_on(daemon: Daemon) -> list[World]:
        put_brains(daemon.connect())
        games = [village(daemon.connect(), f"game-{number}", 200 / VILLAGERS, "manual")
                 for number in range(runner.size(256))]
        step_all(games, runner.size(300))
        return games

    with serving("--workers", 2) as two, serving("--workers", 1) as one:
        parallel, serial = games_on(two), games_on(one)
        ticks = runner.size(200)
        fast, slow = median_round((step_all(parallel, ticks), step_all(serial, ticks))
                                  for _ in range(runner.many_rounds))
    yield Row("256 worlds of 200 villagers: ticks on 2 workers, against 1", fast, "/s", slow,
              at_least=1.8)


class TickWatch:
    """A game that times the arrival of its world's ticks."""

    def __init__(self, daemon: Daemon, world: str) -> None:
        self.daemon, self.world = daemon, world

    def longest_gap(self, requests: list[tuple[str, Json]], linger: float) -> float:
        """In milliseconds, while another connection makes the requests and for a while after.
        Replies are not parsed, which would make this process late."""
        game, neighbour = self.daemon.connect(), self.daemon.connect()
        game.call("subscribe", world=self.world, ids=[1])
        game.notification()
        arrivals = [time.perf_counter()]
        for method, params in requests:
            neighbour.send(neighbour.request(method, **params))
        replies, unanswered = bytearray(), len(requests)
        until = arrivals[0] + PATIENCE
        while arrivals[-1] < until:
            ready = select.select([game.socket, neighbour.socket], [], [], PATIENCE)[0]
            if not ready or (game.socket in ready and not game.socket.recv(1 << 20)):
                raise RuntimeError("the world's ticks have stopped")
            if game.socket in ready:
                arrivals.append(time.perf_counter())
            if neighbour.socket in ready:
                chunk = neighbour.socket.recv(1 << 18)
                replies += chunk
                unanswered -= chunk.count(b"\n")
                until = until if unanswered else time.perf_counter() + linger
        for line in replies.splitlines():
            result_of(json.loads(line))
        if unanswered:
            raise RuntimeError(f"{requests[0][0]} was not answered")
        game.close()
        neighbour.close()
        return 1000 * max(later - earlier for earlier, later in zip(arrivals, arrivals[1:]))


def checkpoints(client: Client) -> int:
    return int(client.call("server.stats")["journal"]["checkpoints"])


def filling_the_log(world: str) -> tuple[str, Json]:
    """A change that is long enough to make a checkpoint due."""
    return "agent.remove", {"world": world, "ids": ["x" * 200] * (CHECKPOINT_BYTES // 200)}


def checkpoint_pause(world: World) -> float:
    """The longest that a request waits for the world while it gets a checkpoint."""
    before, longest = checkpoints(world.client), 0.0
    method, params = filling_the_log(world.name)
    world.client.call(method, **params)
    while not longest or checkpoints(world.client) == before:
        began = time.perf_counter()
        world.call("agent.get", id=1)
        longest = max(longest, time.perf_counter() - began)
        time.sleep(0.001)
    return 1000 * longest


def neighbours(runner: Runner) -> Iterator[Row]:
    """The ticks of a world of 1,000 agents beside a neighbour that does heavy work"""
    config = runner.folder / "config.json"
    config.write_text(json.dumps({"checkpoint_bytes": CHECKPOINT_BYTES,
                                  "checkpoint_seconds": 3600}))
    with tempfile.TemporaryDirectory() as data, \
            serving("--workers", 2, "--data", data, "--config", config) as daemon:
        client = daemon.connect()
        villager = put_brains(client)["villager"]
        village(client, "game", 1000 / AGENTS, "realtime")
        large = village(client, "large", runner.size(100_000) / AGENTS, "manual")
        large.call("world.step", ticks=runner.size(300), events=False)
        client.call("brain.put", brain=GOSSIP)
        for name in "million", "gossips":
            client.call("world.create", world=name, clock="manual")
        client.call("agent.spawn", world="gossips", brain="gossip", count=runner.size(5000))
        villager["actions"]["gather"]["cost"] += 1
        costly = " + ".join(["sqrt(hunger + 1)"] * 100) + " < 0"
        work: dict[str, list[tuple[str, Json]]] = {
            "does nothing": [("server.info", {})],
            "saves 100,000": [("world.save", {"world": "large", "name": "large"})],
            "loads 100,000": [("world.load", {"world": "loaded", "name": "large"}),
                              ("world.delete", {"world": "loaded"})],
            "hashes 100,000": [("world.get", {"world": "large"})],
            "checkpoints 100,000": [filling_the_log("large")],
            "answers a costly agent.list": [
                ("agent.list", {"world": "large", "brain": "villager", "where": costly})],
            "upgrades 100,000": [("brain.put", {"brain": villager, "worlds": ["large"]})],
            "runs a quadratic query": [
                ("world.step", {"world": "gossips", "ticks": 5, "events": False})],
            "spawns a million": [("agent.spawn", {"world": "million", "brain": "villager",
                                                  "count": runner.size(1_000_000)}),
                                 ("world.delete", {"world": "million"})],
        }
        pauses = sorted(checkpoint_pause(large) for _ in range(runner.rounds))
        watch = TickWatch(daemon, "game")
        for what, requests in work.items():
            yield Row(f"Longest gap between ticks; a neighbour {what}",
                      watch.longest_gap(requests, 2 * runner.seconds), "ms", PERIOD_MS, at_most=2)
    yield Row("Pause of a world of 100,000 for its checkpoint", pauses[len(pauses) // 2], "ms",
              PERIOD_MS, at_most=1)


def resident_bytes(daemon: Daemon) -> int:
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024


def recovery(runner: Runner) -> Iterator[Row]:
    """200 real-time worlds of 500 agents with --data: memory, and the time back from kill -9"""
    with tempfile.TemporaryDirectory() as data:
        with serving("--workers", 2, "--data", data) as daemon:
            client = daemon.connect()
            put_brains(client)
            empty = resident_bytes(daemon)
            for number in range(runner.size(200)):
                village(client, f"game-{number}", 500 / AGENTS, "realtime")
            # Once checkpoints begin, there is as much to replay as there will ever be.
            made = checkpoints(client)
            while not runner.quick and checkpoints(client) < made + 20:
                time.sleep(0.5)
            listed = client.call("world.list", limit=1000)["worlds"]
            used = resident_bytes(daemon) - empty
            daemon.kill()
        began = time.perf_counter()
        with serving("--workers", 2, "--data", data) as daemon:
            client = daemon.connect()
            wait_for(lambda: len(client.call("world.list", limit=1000)["worlds"]) == len(listed))
            seconds = time.perf_counter() - began
    yield Row("200 worlds of 500 agents: resident memory for each agent",
              used / sum(world["agents"] for world in listed), "bytes", at_most=1000)
    yield Row("200 worlds of 500 agents: serving again after kill -9", seconds, "s", at_most=5)
