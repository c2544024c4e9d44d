"""What an agent does as it is removed, and what becomes of those that aimed at it."""

import random

from acting import ActingCase, names, whole
from harness import World, of_type

COUNTED = {"name": "counted", "world_facts": {"n": whole(-99, 99, 0)}, "machines": {"m": {
    "states": {"in": {"on_enter": ["world.n += 1"], "on_leave": ["world.n -= 1"]}}}}}


def count(world):
    return world.call("world.get")["facts"]["n"]


class Removal(ActingCase):
    def test_every_way_of_going_leaves_the_state(self):
        ways = [("agent.remove", {"ids": list(range(10))}), ("world.attach", {"roster": []}),
                ("agent.set_brain", {"ids": list(range(10)), "brain": "marker"})]
        for number, (method, params) in enumerate(ways):
            with self.subTest(method):
                world = self.world(COUNTED, name=f"way{number}")
                world.spawn("counted", *range(10))
                world.step()
                self.assertEqual(count(world), 10)
                world.call(method, **params)
                self.assertEqual(count(world), 0)

    def test_a_timeline_leaves_the_state(self):
        folder = self.folder()
        self.write("counted.json", COUNTED, folder)
        scenario = self.write("scenario.json", {
            "world": "w", "clock": "manual", "brains": ["counted.json"],
            "spawn": [{"brain": "counted", "count": 10}],
            "timeline": [{"at": 1, "remove": {"count": 7}}]}, folder)
        world = World(self.serve(scenario).connect(), "w")
        world.step(40)
        self.assertEqual(count(world), 3)

    def test_the_innermost_ends_first(self):
        world = self.stage(
            facts={"fed": False}, run=["outer", "beside"],
            actions={"eat": {"effects": ["fed = true"], "on_end": ["emit('action')"]}},
            goals={"feed": {"wants": "fed", "on_end": ["emit('goal')"]}},
            machines={name: {"states": {"s": {"on_leave": [f"emit('{name}')"], **run}}}
                      for name, run in [("outer", {"run": "inner"}), ("inner", {"run": "feed"}),
                                        ("beside", {})]})
        world.step(2)
        world.call("agent.remove", ids=["a"])
        self.assertEqual(names(world.step()), ["action", "goal", "inner", "outer", "beside"])

    def test_exactly_those_that_aim_at_it_are_cancelled(self):
        dice = random.Random(1)
        world = self.stage(ids=range(150), facts={"foe": {"type": "agent"}},
                           actions={"hit": {"target": "foe"}}, run="hit")
        alive = world.spawn("tree", *range(1000, 1040))
        aims = {}
        for turn in range(8):
            idle = {each: dice.choice(alive) for each in range(150) if each not in aims}
            world.call("agent.set", agents=[{"id": each, "facts": {"foe": foe}}
                                            for each, foe in idle.items()])
            aims.update(idle)
            world.step(2)
            expected = []
            for number in range(5):
                gone = alive.pop(dice.randrange(len(alive)))
                world.call("agent.remove", ids=[gone])
                alive += world.spawn("tree", 2000 + 5 * turn + number)  # which takes its slot
                expected += sorted(each for each, foe in aims.items() if foe == gone)
            self.assertEqual([each["agent"] for each in of_type(world.step(), "action.end")],
                             expected)
            aims = {each: foe for each, foe in aims.items() if each not in expected}
