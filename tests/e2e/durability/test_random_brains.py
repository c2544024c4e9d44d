"""Random brains left to themselves: batches, workers, questions and saves never change a run."""

import json
import re

from acting import check_runs
from harness import Case, World, clockwork
from random_worlds import BRAINS, SIDE, TAGS, THING, BrainMaker, Dice

SEEDS = range(100, 112)
TICKS = 120
AREA = {"min": [0, 0, 0], "max": [SIDE, 0, SIDE]}


def cast(seed):
    """The brains, and the spawns of a small crowd of each."""
    dice = Dice(seed)
    brains = [THING, *map(BrainMaker(dice).brain, BRAINS)]
    return brains, [{"brain": brain["name"], "count": 40, "area": AREA,
                     "tags": ["thing" if brain is THING else dice.choice(TAGS[:2])]}
                    for brain in brains]


class RandomBrains(Case):
    def outcome(self, scenario, *flags):
        path = scenario.parent / "events"
        report = clockwork("run", scenario, "--ticks", TICKS, "--json", "--events", path, *flags)
        return re.sub(r'"run": ?"[^"]*"', "", path.read_text()), json.loads(report.stdout)["hash"]

    def test_batches_and_workers_change_nothing(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                (brains, spawns), folder = cast(seed), self.folder()
                files = [self.write(f"{brain['name']}.json", brain, folder) for brain in brains]
                scenario = self.write("scenario.json", {
                    "actions": "simulated", "plan_budget": 20000, "spawn": spawns,
                    "brains": [file.name for file in files]}, folder)
                events, final = self.outcome(scenario, "--scalar", "--workers", 1)
                other_events, other_final = self.outcome(scenario, "--workers", 2)
                for expected, found in zip(events.splitlines(), other_events.splitlines()):
                    self.assertEqual(found, expected)
                self.assertEqual((len(other_events), other_final), (len(events), final))

    def test_a_loaded_world_that_is_asked_why_goes_on_as_the_original(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                brains, spawns = cast(seed)
                world = self.world(*brains, name=f"w{seed}", actions="simulated", plan_budget=20000)
                ids = [world.spawn(**spawn) for spawn in spawns][-1]
                world.step(20 + seed % 12)
                copy = World(self.client, f"copy{seed}")
                copy.call("world.load", save=world.call("world.save")["save"])
                for turn in range(4):
                    for agent in ids[-8:]:
                        copy.call("agent.explain", id=agent)
                    for each in (world, copy):
                        each.call("agent.event", ids=ids[::7], event="hail", data={"force": 1})
                        each.call("agent.remove", ids=[ids[turn]])
                        each.step(7)
                    self.assertEqual(copy.hash(), world.hash())
                check_runs(world.events)
