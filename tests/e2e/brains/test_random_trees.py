"""Random behaviour trees do what a plain interpreter does. TREE_SEEDS says how many to try."""

import os
from collections import Counter

from harness import Case, World
from random_worlds import Dice
from tree_oracle import FLAGS, RATE, Agent, TreeMaker

SEEDS = int(os.environ.get("TREE_SEEDS", 60))
AGENTS = 12  # enough for the think filter
TICKS = 25


def entry_of(event):
    if event["type"] == "emit":
        return event["name"], event["data"]["x"]
    if event["type"] == "chain.capped":
        return "capped", None
    return event.get("result", "start"), event["action"]


class RandomTrees(Case):
    def meddle(self, dice, world, agents, runs):
        calls = []
        for number, agent in enumerate(agents):
            if dice.chance(0.2):
                flag = dice.choice(FLAGS)
                agent.facts[flag] = not agent.facts[flag]
                calls.append(("agent.set", {"agents": [
                    {"id": number, "facts": {flag: agent.facts[flag]}}]}))
            if agent.action and dice.chance(0.2):
                result = dice.choice(["done", "failed"])
                agent.report(result)
                calls.append(("action.report", {"reports": [
                    {"agent": number, "run": runs[number], "result": result}]}))
            for size in range(dice.choice([0] * 12 + [1, 2])):
                agent.deliver(size)
                calls.append(("agent.event",
                              {"ids": [number], "event": "ping", "data": {"size": size}}))
        if calls:
            world.client.batch(*calls)

    def play(self, seed, client, seen):
        dice = Dice(seed)
        brain = TreeMaker(dice).brain()
        client.call("brain.put", brain=brain)
        client.call("world.create", world="default", clock="manual", tick_rate=RATE)
        world = World(client, "default")
        world.spawn("actor", *range(AGENTS))
        agents, runs = [Agent(brain["trees"]) for _ in range(AGENTS)], {}
        for tick in range(TICKS):
            self.meddle(dice, world, agents, runs)
            if tick == seed % TICKS:
                save = world.call("world.save")["save"]
                client.batch(("world.delete", {"world": "default"}), ("world.load", {"save": save}))
            found = [[] for _ in agents]
            for event in world.step():
                found[event["agent"]].append(entry_of(event))
                if event["type"] == "action.start":
                    runs[event["agent"]] = event["run"]
            for agent, entries in zip(agents, found):
                agent.think()
                self.assertEqual(entries, agent.log, f"tick {tick + 1} of {brain['trees']}")
                seen.update(word for entry in entries for word in entry)
                agent.log = []

    def test_against_a_plain_interpreter(self):
        client, seen = self.serve("--validate", "--workers", 1).connect(), Counter()
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                self.play(seed, client, seen)
            client.call("world.delete", world="default")
        for word in ["start", "done", "failed", "cancelled", "timeout", "heard", "capped"]:
            self.assertGreater(seen[word], 0, f"the trees are too dull: no {word}")
