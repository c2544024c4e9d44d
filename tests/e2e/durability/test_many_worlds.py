"""Crashes while many worlds tick, and requests cross between them from several connections.

MANY_WORLDS_CRASHES=200 runs it for longer.
"""

import itertools
import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import RpcError, World, wait_for
from test_recovery import DataCase, attempt, script

CRASHES = int(os.environ.get("MANY_WORLDS_CRASHES", 6))
LIVE = [f"live-{number}" for number in range(8)]
CUT_OFF = (AssertionError, OSError, ValueError)


def beacon(version):
    return {"name": "beacon", "facts": {"mark": 0, "version": 0}, "think": {"every": 0},
            "sensors": {"tell": [f"version = {version}"]}}


def version_in(world):
    """Of the brain that it runs."""
    tick = world.call("world.get", hash=False)["tick"]
    if world.call("world.get", hash=False)["clock"] == "manual":
        world.step()
    wait_for(lambda: world.call("world.get", hash=False)["tick"] > tick)
    return world.facts("a")["version"]


class Game:
    """Plays in worlds and with a brain of its own, so that an undisturbed daemon can follow it."""

    def __init__(self, number):
        self.prefix = f"game{number}-"
        self.requests = (self.own(*request) for request in script(number))
        self.answered, self.in_flight = [], None

    def own(self, method, params):
        text = json.dumps(params)
        for name in "worker", "x", "y", "z":
            for before in '"world": ', '"name": ', '"brain": ', '"worlds": [':
                text = text.replace(f'{before}"{name}"', f'{before}"{self.prefix}{name}"')
        return method, json.loads(text)

    def play(self, client):
        self.answered = []
        for self.in_flight in self.requests:
            try:
                attempt(client, *self.in_flight)
            except CUT_OFF:
                return
            self.answered.append(self.in_flight)

    def state(self, client):
        names = [entry["world"] for entry in client.call("world.list")["worlds"]]
        return ([client.call("world.get", world=name)["hash"]
                 for name in names if name.startswith(self.prefix)],
                [(entry["name"], entry["version"]) for entry in client.call("brain.list")["brains"]
                 if entry["name"].startswith(self.prefix)])


class Operator:
    """Upgrades all the live worlds at once, and marks and reads them all in batches."""

    def __init__(self):
        self.numbers = itertools.count(2)
        self.version, self.mark = 1, 0
        self.mixed = []

    def upgrade(self, client):
        version = next(self.numbers)
        client.call("brain.put", brain=beacon(version), worlds=LIVE)
        self.version = version

    def write(self, client):
        mark = next(self.numbers)
        client.batch(*(("agent.set", {"world": name, "ids": ["a"], "columns": {"mark": [mark]}})
                       for name in LIVE))
        self.mark = mark

    def read(self, client):
        agents = client.batch(*(("agent.get", {"world": name, "id": "a"}) for name in LIVE[::-1]))
        marks = {agent["facts"]["mark"] for agent in agents}
        self.mixed += [marks] if len(marks) > 1 else []
        for method in "world.get", "world.save":
            client.call(method, world=random.choice(LIVE))


def repeat(action, client, rounds):
    try:
        while True:
            action(client)
            rounds.append(action)
    except CUT_OFF:
        pass


class ManyWorlds(DataCase):
    def start(self, *flags, **config):
        self.daemon = self.serve("--data", self.data, "--workers", 3, "--validate",
                                 "--config", self.write("config.json", config), *flags)
        return self.daemon.connect()

    def populate_live(self, client, names, **params):
        client.call("brain.put", brain=beacon(1))
        for name in names:
            client.call("world.create", world=name, **params)
            World(client, name).spawn("beacon", "a", *range(70))

    def run_until_killed(self, games, operator, delay):
        actions, rounds = [operator.upgrade, operator.write, operator.read], []
        with ThreadPoolExecutor(len(games) + len(actions)) as threads:
            runs = [threads.submit(game.play, self.daemon.connect()) for game in games]
            runs += [threads.submit(repeat, each, self.daemon.connect(), rounds)
                     for each in actions]
            try:
                wait_for(lambda: all(rounds.count(each) > 1 for each in actions)
                         or any(run.done() for run in runs))
                time.sleep(delay)
                alive = self.daemon.process.poll() is None
            finally:
                self.daemon.process.kill()
            for run in runs:
                run.result()
        self.assertTrue(alive, self.daemon.log())
        self.assertNotIn("Sanitizer", self.daemon.log())

    def test_nothing_acknowledged_is_lost_and_upgrades_are_whole(self):
        draw = random.Random(1)
        games, operator, oracle = [Game(number) for number in range(4)], Operator(), self.client
        client = self.start(checkpoint_bytes=20000)
        self.populate_live(client, LIVE, tick_rate=50)
        for crash in range(CRASHES):
            self.run_until_killed(games, operator, draw.random() / 5)
            client = self.crash_and_start(checkpoint_bytes=draw.choice([1, 20000, 1 << 30]),
                                          fsync=crash % 3 == 0)
            for game in games:
                for request in game.answered:
                    attempt(oracle, *request)
                if game.state(client) != game.state(oracle):
                    attempt(oracle, *game.in_flight)
                self.assertEqual(game.state(client), game.state(oracle), f"after crash {crash}")
            worlds = [World(client, name) for name in LIVE]
            (version,) = {version_in(world) for world in worlds}
            self.assertGreaterEqual(version, operator.version)
            self.assertEqual(client.call("brain.get", name="beacon")["brain"], beacon(int(version)))
            self.assertGreaterEqual(min(world.facts("a")["mark"] for world in worlds),
                                    operator.mark)
            self.assertEqual(operator.mixed, [])
            self.assertNotIn(" error ", self.daemon.log())
            operator.write(client)

    def test_an_upgrade_that_a_crash_cut_short_applies_to_no_world(self):
        client = self.start()
        self.populate_live(client, ["one", "two"], clock="manual")
        for unwritten in [["journal"], ["journal", "worlds/two.journal"], []]:
            earlier = {name: (self.data / name).read_bytes() for name in unwritten}
            client.call("brain.put", brain=beacon(2), worlds=["one", "two"])
            self.daemon.kill()
            for name, content in earlier.items():
                (self.data / name).write_bytes(content)
            client = self.start()
            self.assertEqual([version_in(World(client, name)) for name in ("one", "two")],
                             [1, 1] if unwritten else [2, 2])

    def test_a_world_replays_without_the_library_that_it_drew_on(self):
        client = self.start()
        client.call("brain.put", brain={**beacon(1), "world_facts": {
            "alarm": False, "route": {"type": "list", "of": {"type": "number"}, "max": 3}}})
        client.call("world.create", clock="manual", facts={"route": [1, 2]})
        world = World(client, "default")
        world.call("world.set", facts={"route": [3], "alarm": True})
        world.spawn("beacon", "a")
        client.call("brain.delete", name="beacon")
        before = world.hash()
        world.client = self.crash_and_start()
        self.assertEqual(world.hash(), before)

    def test_any_name_gets_a_log_of_its_own(self):
        names = ["a", "A", "../a", "a/b", "a_b", ".", "é" * 100, "x" * 256, "x" * 255 + "y"]
        self.populate_live(self.start(), names, clock="manual")
        listed = self.crash_and_start().call("world.list")["worlds"]
        self.assertCountEqual([world["world"] for world in listed], names)
        with self.assertRaises(RpcError):
            self.daemon.connect().call("world.create", world="A")
        self.assertEqual(len(list(self.data.rglob("*.journal"))), len(names))
