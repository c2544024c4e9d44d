"""Agents, worlds and connections churn from several threads, with every feature of the daemon on.

It is brief, and is there to find races; bench/soak.py watches memory.
"""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness import ROOT, Case, Client, World, clockwork, wait_for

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


class Churn(Case):
    def test_churn_leaves_nothing_behind(self):
        folder = self.folder()
        record = ["--record", folder / "recording", "--record-every", 2]
        config = self.write("config.json", {"checkpoint_bytes": 20000, "fsync": True})
        daemon = self.serve(SCENARIO, "--workers", 3, "--data", folder, "--config", config,
                            "--watch", "--status", 1, *record)
        draws = {name: random.Random(name) for name in "abcd"}
        with ThreadPoolExecutor(len(draws)) as games:
            for _ in range(ROUNDS):
                list(games.map(lambda name: play_a_match(daemon, name, draws[name]), draws))

        client = daemon.connect()

        def leftovers():
            stats = client.call("server.stats")
            return [stats["connections"], stats["subscriptions"], stats["background_jobs"],
                    len(stats["worlds"])]

        wait_for(lambda: leftovers() == [1, 0, 0, 1])
        daemon.stop()
        replay = json.loads(clockwork("replay", folder / "recording", "--json").stdout)
        self.assertGreater(replay["hashes"], 0)
