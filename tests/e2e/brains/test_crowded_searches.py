"""A crowd that wants more searching than its world can afford, while the game meddles."""

import random

from acting import check_runs, whole
from harness import Case, World

DIALS = [f"dial{index}" for index in range(4)]
TASKS = {
    "planner": {"planners": {"day": {}}},
    "patient": {"planners": {"day": {"replan": "on_plan_complete"}}},
    "utility": {"utilities": {"day": {"options": {
        "first": {"run": "crack", "group": 1}, "second": {"run": "potter"}}}}},
    "machine": {"machines": {"day": {"states": {
        "trying": {"run": "crack", "transitions": [{"on": ["done", "failed"], "to": "waiting"}]},
        "waiting": {"run": "potter", "next": "trying"}}}}},
}


def burglar(tasks):
    """`crack` takes a long search, and has no plan without the key."""
    turns = {f"turn_{dial}": {"requires": "key", "effects": [f"{dial} += 1"]} for dial in DIALS}
    return {
        "name": "burglar", **tasks,
        "facts": {"key": False, "pottered": False, **{dial: whole(0, 4) for dial in DIALS}},
        "actions": {**turns, "shuffle": {"effects": ["pottered = true"]}},
        "goals": {"crack": {"wants": " * ".join(DIALS) + " >= 256", "priority": 9},
                  "potter": {"wants": "pottered", "on_end": ["pottered = false"]}}}


def meddle(world, ids, draw):
    some = draw.sample(ids, 12)
    world.call("agent.set", ids=some, columns={
        "key": [draw.random() < 0.6 for _ in some],
        draw.choice(DIALS): [draw.randrange(3) for _ in some]})
    world.call("agent.replan", ids=draw.sample(ids, 2))
    world.call("agent.set_brain", ids=draw.sample(ids, 1), brain="burglar")
    world.step(draw.randrange(1, 6))


class CrowdedSearches(Case):
    def test_everyone_gets_a_plan_in_the_end_and_a_loaded_copy_agrees(self):
        alone = self.serve("--workers", 1).connect()
        for name, tasks in TASKS.items():
            with self.subTest(name):
                world = self.world(burglar(tasks), name=name, actions="simulated",
                                   plan_budget=30000)
                alone.call("brain.put", brain=burglar(tasks))
                ids = world.spawn("burglar", count=260)
                for seed in range(20):
                    meddle(world, ids, random.Random(seed))
                copy = World(alone, name)
                copy.call("world.load", save=world.call("world.save")["save"])
                for each in (world, copy):
                    for seed in range(20, 30):
                        meddle(each, ids, random.Random(seed))
                self.assertEqual(copy.hash(), world.hash())
                check_runs(world.events)

                world.call("agent.set", ids=ids, columns={"key": [True] * len(ids)})
                world.call("world.step", ticks=600, events=False)
                left = world.call("agent.list", brain="burglar",
                                  where=" * ".join(DIALS) + " < 256")["agents"]
                self.assertEqual([agent["id"] for agent in left], [])
