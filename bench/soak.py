"""Churns agents, worlds, brains and connections, and fails unless resident memory stays flat.

Run it as `python3 -m bench.soak`, after building.
"""

import argparse
import itertools
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

from tests.e2e.support.harness import (ROOT, Client, Daemon, Json, World, read_jsonc, read_scenario,
                                       scaled)

SAMPLES = 30
# The first third is for caches, pools and backlogs to fill. The last may exceed the second by this.
TOLERANCE, SLACK_MEGABYTES = 0.05, 1.0
STEP_TICKS = 10
LIVE_WORLDS = 24


class Churn:
    """A world whose agents come and go, small ones that tick by themselves, and many that do not
    last."""

    def __init__(self, daemon: Daemon, scale: float) -> None:
        self.daemon = daemon
        self.client = daemon.connect()
        self.dice = random.Random(1)
        self.names = (f"agent {number}" for number in itertools.count())
        self.done: Counter[str] = Counter()
        scenario = scaled(read_scenario(ROOT / "config" / "scenarios" / "village.json"), scale)
        self.spawns = scenario["spawn"]
        brains = [read_jsonc(Path(path)) for path in scenario["brains"]]
        for brain in brains:
            self.client.call("brain.put", brain=brain)
        self.villager = next(brain for brain in brains if brain["name"] == "villager")
        self.crowd = max((spawn for spawn in self.spawns if spawn["brain"] == "villager"),
                         key=lambda spawn: int(spawn.get("count", 0)))
        self.lasting, residents = self.populate("lasting", "manual")
        self.residents = deque(residents)
        self.live = [f"live {number}" for number in range(LIVE_WORLDS)]
        for name in self.live:
            self.client.call("world.create", world=name, actions="simulated")
            for spawn in scaled(scenario, 0.1)["spawn"]:
                self.client.call("agent.spawn", world=name, **spawn)
        self.passing: deque[str] = deque()
        self.visitors: deque[Client] = deque()

    def populate(self, name: str, clock: str) -> tuple[World, list[Json]]:
        world = World(self.client, name)
        world.call("world.create", clock=clock, actions="simulated", seed=self.done["rounds"])
        spawned = [world.call("agent.spawn", **spawn)["ids"] for spawn in self.spawns]
        return world, spawned[self.spawns.index(self.crowd)]

    def agents(self) -> None:
        count = len(self.residents) // 20 + 1
        self.lasting.call("agent.remove", ids=[self.residents.popleft() for _ in range(count)])
        self.residents += self.lasting.spawn("villager", *itertools.islice(self.names, count),
                                             area=self.crowd["area"])
        self.lasting.call("agent.bias", ids=[self.residents[0]], option="idle", amount=1, seconds=1)
        self.lasting.call("world.step", ticks=STEP_TICKS)
        self.done.update(agents=count, ticks=STEP_TICKS)

    def worlds(self) -> None:
        name = f"world {self.done['worlds']}"
        if self.done["worlds"] % 2:
            self.client.call("world.load", world=name, save=self.lasting.call("world.save")["save"])
            self.client.call("world.step", world=name, ticks=2, events=False)
        else:
            self.populate(name, "realtime")
        self.passing.append(name)
        if len(self.passing) > 2:
            self.client.call("world.delete", world=self.passing.popleft())
        self.done["worlds"] += 1

    def brains(self) -> None:
        self.villager["actions"]["gather"]["cost"] = self.dice.uniform(5, 15)
        self.client.call("brain.put", brain=self.villager, worlds=["lasting", *self.live])
        self.done["upgrades"] += 1

    def connections(self) -> None:
        """Each visitor subscribes, asks, errs, and later hangs up with events unread."""
        visitor = Client(self.daemon.host, self.daemon.port)
        agent = self.dice.choice(self.residents)
        visitor.call("subscribe", world=self.dice.choice(["lasting", *self.passing]))
        for method in ["agent.get", "agent.explain", "plan.solve"]:
            visitor.call(method, world="lasting", id=agent)
        visitor.call("subscribe", world=self.dice.choice(self.live))
        visitor.send([visitor.request("world.get", world=name)
                      for name in self.dice.sample(["lasting", *self.live], 4)])
        visitor.reply()
        visitor.error("agent.get", world="lasting", id="nobody")
        visitor.send(b'{"jsonrpc": "2.0", "method": "unfinished')
        self.visitors.append(visitor)
        if len(self.visitors) > 3:
            self.visitors.popleft().close()
        self.done["connections"] += 1

    def round(self) -> None:
        self.agents()
        self.connections()
        if self.done["rounds"] % 3 == 0:
            self.worlds()
        if self.done["rounds"] % 10 == 0:
            self.brains()
        self.done["rounds"] += 1


def resident_megabytes(daemon: Daemon) -> float:
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


def soak(daemon: Daemon, options: argparse.Namespace) -> list[float]:
    """The median resident memory in each of SAMPLES equal periods."""
    churn = Churn(daemon, options.scale)
    start = time.monotonic()
    samples = []
    for period in range(1, SAMPLES + 1):
        readings: list[float] = []
        while not readings or time.monotonic() < start + options.minutes * 60 * period / SAMPLES:
            churn.round()
            readings.append(resident_megabytes(daemon))
            time.sleep(options.pause)
        samples.append(statistics.median(readings))
        counts = ", ".join(f"{count} {name}" for name, count in churn.done.items())
        print(f"{time.monotonic() - start:5.0f} s {samples[-1]:7.1f} MB  {counts}", flush=True)
    return samples


def main() -> int:
    parser = argparse.ArgumentParser("python3 -m bench.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=15, help="default: 15")
    parser.add_argument("--scale", type=float, default=0.05,
                        help="each world's size, as a share of the demo's; default: 0.05")
    parser.add_argument("--pause", type=float, default=0.1,
                        help="seconds between rounds; default: 0.1")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon("--workers", 2, "--data", folder)
        try:
            samples = soak(daemon, options)
        finally:
            daemon.stop()
    third = SAMPLES // 3
    middle, last = statistics.median(samples[third:-third]), statistics.median(samples[-third:])
    flat = last <= middle * (1 + TOLERANCE) + SLACK_MEGABYTES
    print(f"{'flat' if flat else 'NOT FLAT'}: {middle:.1f} MB in the middle third, "
          f"{last:.1f} MB in the last")
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
