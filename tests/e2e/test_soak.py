"""Agents, worlds and connections churn from several threads, with every feature of the daemon on.

It is brief by default, to find races. SOAK_SECONDS=900 also checks that memory stays flat.
"""

import json
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import ROOT, Case, Client, World, clockwork, wait_for

SECONDS = float(os.environ.get("SOAK_SECONDS", 0))
ROUNDS = 4
SCENARIO = ROOT / "config" / "scenarios" / "baker.json"


def play_a_match(daemon, name, draw):
    """A game, and a viewer that leaves without a word."""
    with closing(Client(daemon.host, daemon.port)) as game, \
            closing(Client(daemon.host, daemon.port)) as viewer:
        manual = draw.random() < 0.5
        game.call("world.create", world=name, tick_rate=200, actions="simulated",
                  clock="manual" if manual else "realtime")
        world = World(game, name)
        world.call("world.attach")
        viewer.call("subscribe", world=name, watch=["has_apple"])
        for _ in range(5):
            ids = world.spawn("baker", count=draw.randrange(1, 300))
            if manual:
                world.step(3)
            world.call("plan.solve", id=ids[0])
            world.call("agent.remove", ids=draw.sample(ids, len(ids) // 2))
        viewer.send(viewer.request("plan.solve", brain="baker"))
        world.call("world.save", name=name)
        world.call("world.delete")
        world.call("world.load", name=name)
        world.call("world.delete")


def resident_bytes(daemon):
    pages = Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE")


class Soak(Case):
    def test_churn_leaves_nothing_behind(self):
        folder = self.folder()
        # A recording only grows, so the long run goes without.
        record = [] if SECONDS else ["--record", folder / "recording", "--record-every", 2]
        config = self.write("config.json", {"checkpoint_bytes": 20000, "fsync": True})
        daemon = self.serve(SCENARIO, "--workers", 3, "--data", folder, "--config", config,
                            "--watch", "--status", 1, *record)
        draws = {name: random.Random(name) for name in "abcd"}
        memory = []
        end = time.monotonic() + SECONDS
        with ThreadPoolExecutor(len(draws)) as games:
            while len(memory) < ROUNDS or time.monotonic() < end:
                list(games.map(lambda name: play_a_match(daemon, name, draws[name]), draws))
                memory.append(resident_bytes(daemon))

        client = daemon.connect()

        def leftovers():
            stats = client.call("server.stats")
            return [stats["connections"], stats["subscriptions"], stats["background_jobs"],
                    len(stats["worlds"])]

        wait_for(lambda: leftovers() == [1, 0, 0, 1])
        daemon.stop()
        if SECONDS:
            quarter = len(memory) // 4
            early, late = map(statistics.median, (memory[quarter:2 * quarter], memory[-quarter:]))
            print(f"{len(memory)} rounds: {early / 1e6:.1f} MB, then {late / 1e6:.1f} MB")
            self.assertLess(late, early * 1.1)
        else:
            replay = json.loads(clockwork("replay", folder / "recording", "--json").stdout)
            self.assertGreater(replay["hashes"], 0)
