"""The planner on a level: travel by paths, targets that cannot be reached, and doors."""

import itertools
import math
import random

from harness import World, ended, of_type, started
from levels import EAST, KEEP, ROUND_THE_WALL, WEST, LevelCase

MODES = "simulated", "external"
GATE = [4.5, 0, 2.5]
DETOUR = {**KEEP, "grid": {"rows": KEEP["grid"]["rows"] + ["....#...."] * 20 + ["." * 9]}}
THIEF = {
    "name": "thief", "think": {"every": 0},
    "facts": {"has_key": False, "has_gold": False, "speed": 4}, "world_facts": {"open": False},
    "queries": {"keys": {"tag": "key"}, "gates": {"tag": "gate"}, "chests": {"tag": "gold"}},
    "actions": {
        "fetch_key": {"target": "keys", "effects": ["has_key = true"]},
        "unlock": {"target": "gates", "requires": "has_key", "effects": ["world.open = true"]},
        "take_gold": {"target": "chests", "effects": ["has_gold = true"]}},
    "goals": {"rich": {"wants": "has_gold"}}}
HEIST = ["fetch_key", "unlock", "take_gold"]


def thief(planner=None, goal=None, **changes):
    actions = {name: {**THIEF["actions"].get(name, {}), **changes.get(name, {})}
               for name in {**THIEF["actions"], **changes}}
    return {**THIEF, "actions": actions, "planners": {"mind": planner or {}},
            "goals": {"rich": {"wants": goal or "has_gold"}}}


class PlanCase(LevelCase):
    def heist(self, level=KEEP, brain=THIEF, key=(1, 0, 3), gold=(EAST,), gate=GATE, **params):
        world = self.on_level(level, brain, **params)
        for tag, places in ("key", [key] if key else []), ("gate", [gate]), ("gold", gold):
            for number, place in enumerate(places):
                world.spawn("marker", f"{tag}{number}", tags=[tag], facts={"position": place})
        world.spawn("thief", "a", facts={"position": WEST})
        return world

    def plan(self, world):
        return world.step_until("plan", limit=40)

    def blockers(self, world):
        failure = world.step_until("plan.failed", limit=40)
        self.assertEqual(failure["status"], "impossible")
        return failure["blocked_by"]


class Travel(PlanCase):
    def test_it_costs_the_path(self):
        for mode in MODES:
            plan = self.plan(self.heist(actions=mode, facts={"open": True}))
            self.assertEqual(plan["steps"], ["take_gold"])
            self.assertAlmostEqual(plan["cost"], 1 + ROUND_THE_WALL)

    def test_the_nearest_by_path_is_chosen_and_never_one_that_is_cut_off(self):
        beyond = [[5.5, 0, z / 20] for z in range(1, 30)]
        for level, distance_cost in (DETOUR, 1), (KEEP, 1), (KEEP, 0):
            world = self.heist(level, thief({"distance_cost": distance_cost}), key=None,
                               gold=[*beyond, [0, 0, 3.9] if level is KEEP else [1, 0, 20]])
            world.set("a", position=[3.9, 0, 0.1])
            self.assertEqual(world.step_until("action.start")["target"], "gold29")

    def test_a_cheap_link_beats_a_nearer_target(self):
        level = {"name": "hall", "grid": {"rows": ["." * 60] * 3},
                 "links": [{"from": [1, 2], "to": [58, 1], "cost": 1}]}
        plan = self.plan(self.heist(level, gold=[[10, 0, 1], [20, 0, 1], [59, 0, 1]]))
        self.assertAlmostEqual(plan["cost"], 1 + 3)

    def test_a_target_across_water_will_do_within_range_and_the_route_goes_on(self):
        level = {"name": "moat", "grid": {"rows": ["....~~..."] * 5}}
        shot = {"range": 5}, {"requires": "has_gold"}
        brain = thief(goal="has_key", take_gold=shot[0], fetch_key=shot[1])
        world = self.heist(level, brain)
        self.assertEqual(self.plan(world)["steps"], ["take_gold", "fetch_key"])
        world.step_until("goal.done")
        self.assertEqual(self.blockers(self.heist(level)), ["position"])

    def test_an_action_that_does_not_walk_needs_no_way(self):
        world = self.heist(brain=thief(take_gold={"channel": "arms"}), key=None)
        self.assertEqual(self.plan(world)["steps"], ["take_gold"])

    def test_plans_are_the_cheapest_of_all_orders_and_targets(self):
        for seed in range(25):
            with self.subTest(seed):
                self.compare_with_every_plan(random.Random(seed))

    def compare_with_every_plan(self, rng):
        """Two errands of two places each, and a lever for each of two doors."""
        rows = ["".join("#" if x in (4, 9) and z not in gaps[x > 4] or
                        x not in (3, 4, 5, 8, 9, 10) and rng.random() < 0.2 else "."
                        for x in range(14))
                for gaps in [[(1, rng.choice([1, 1, 9])), (8, rng.choice([8, 8, 0]))]]
                for z in range(10)]
        doors = {"a": {"from": [4.5, 1], "to": [4.5, 2], "open_when": "a"},
                 "b": {"from": [9.5, 8], "to": [9.5, 9], "open_when": "b"}}
        free = [[x + 0.5, 0, z + 0.5] for z in range(10) for x in range(14)
                if rows[z][x] == "." and x not in (4, 9)]
        places = {name: rng.sample(free, 2) for name in "abcd"}
        effects = {"a": "world.a", "b": "world.b", "c": "c", "d": "d"}
        brain = {"name": "runner", "facts": {"c": False, "d": False},
                 "world_facts": {"a": False, "b": False},
                 "queries": {f"{name}s": {"tag": name} for name in places},
                 "actions": {f"do_{name}": {"target": f"{name}s", "range": 0,
                                            "effects": [f"{fact} = true"]}
                             for name, fact in effects.items()},
                 "goals": {"both": {"wants": "c and d"}}}
        level = {"name": "wards", "grid": {"rows": rows}, "doors": doors}
        world = self.on_level(level, brain, actions="external")
        for name, points in places.items():
            for point in points:
                world.spawn("marker", count=1, tags=[name], facts={"position": point})
        start = rng.choice(free)
        world.spawn("runner", "r", facts={"position": start})
        lengths = {}

        def length(origin, target, done):
            closed = [door for door in "ab" if door not in done]
            key = *origin, *target, *closed
            if key not in lengths:
                path = self.client.call("level.path", level="wards", closed=closed,
                                        **{"from": origin, "to": target})
                lengths[key] = path["length"] if path["status"] == "found" else math.inf
            return lengths[key]

        def cheapest(origin, done):
            if "c" in done and "d" in done:
                return 0
            legs = [(length(origin, point, done), point, name)
                    for name in places if name not in done for point in places[name]]
            return min((1 + leg + cheapest(point, done + name)
                        for leg, point, name in legs if leg < math.inf), default=math.inf)

        best, events = cheapest(start, ""), world.step(3)
        if best == math.inf:
            self.assertEqual(of_type(events, "plan.failed")[0]["status"], "impossible")
        else:
            self.assertAlmostEqual(of_type(events, "plan")[0]["cost"], best)
            self.assertTrue(of_type(events, "plan")[0]["optimal"])


class Doors(PlanCase):
    def test_fetch_the_key_unlock_the_gate_take_the_gold(self):
        unlocks = {}, {"until": "action_time > 2"}
        for gate, body, unlock in itertools.product((GATE, [3.5, 0, 2.5]), (0, 0.3), unlocks):
            with self.subTest(gate=gate, body=body, unlock=unlock):
                brain = {**thief(unlock=unlock), **({"body": {"radius": body}} if body else {})}
                world = self.heist(brain=brain, gate=gate)
                world.step_until("goal.done")
                self.assertEqual([plan["steps"] for plan in of_type(world.events, "plan")], [HEIST])
                self.assertEqual(ended(world.events), [(name, "done") for name in HEIST])

    def test_the_game_may_perform_the_steps(self):
        world = self.heist(actions="external")
        for name in HEIST:
            start = world.step_until("action.start", limit=3)
            self.assertEqual(start["action"], name)
            world.report(start)
        world.step_until("goal.done", limit=3)

    def test_a_target_in_a_closed_doorway_is_no_way_through(self):
        brain = thief(unlock={"effects": ["has_key = false"]},
                      knock={"target": "gates", "effects": ["has_key = true"]},
                      take_gold={"requires": "has_key"})
        self.assertEqual(self.blockers(self.heist(brain=brain)), ["world.open"])

    def test_a_short_cut_is_opened_only_if_it_pays(self):
        self.assertEqual(self.plan(self.heist(DETOUR))["steps"], HEIST)
        self.assertEqual(self.plan(self.heist(DETOUR, thief(unlock={"cost": 99})))["steps"],
                         ["take_gold"])

    def test_what_is_lacking_is_named(self):
        self.assertEqual(self.blockers(self.heist(key=None)), ["has_key"])
        self.assertEqual(self.blockers(self.heist(key=[7, 0, 3])), [])

    def test_conditions_see_the_doors_that_a_plan_opens(self):
        brain = thief(take_gold={"requires": "reachable(target)"})
        world = self.heist(brain=brain)
        world.step_until("goal.done")
        self.assertEqual(started(world.events), HEIST)
        brain = thief(goal="not visible(vec3(1, 0, 2.5), vec3(8, 0, 2.5))",
                      shut={"target": "gates", "effects": ["world.open = false"]})
        world = self.heist(brain=brain, facts={"open": True})
        self.assertEqual(self.plan(world)["steps"], ["shut"])

    def test_a_question_may_suppose_a_door_open(self):
        world = self.heist()
        for is_open, steps in (False, HEIST), (True, ["take_gold"]):
            answer = world.call("plan.solve", id="a", facts={"world.open": is_open})
            self.assertEqual([step["action"] for step in answer["steps"]], steps)


class Changes(PlanCase):
    def test_a_door_that_closes_brings_a_new_plan(self):
        for replan in "always", "on_plan_complete":
            world = self.heist(brain=thief({"replan": replan}), actions="external",
                               facts={"open": True})
            self.plan(world)
            world.call("world.set", facts={"open": False})
            self.assertEqual(world.step_until("plan", limit=2)["steps"], HEIST)

    def test_a_door_that_opens_spares_the_key(self):
        world = self.heist(actions="external")
        self.plan(world)
        world.call("world.set", facts={"open": True})
        self.assertEqual(world.step_until("plan", limit=2)["steps"], ["take_gold"])

    def test_a_goal_without_a_way_is_taken_up_when_there_is_one(self):
        deaf = {**THIEF, "world_facts": {}, "actions": {"take_gold": THIEF["actions"]["take_gold"]}}
        remedies = (lambda world: world.call("world.set", facts={"open": True}),
                    lambda world: world.set("a", position=[6, 0, 1]),
                    lambda world: self.client.call("level.put", level=DETOUR, worlds=[world.name]))
        for brain, remedy in itertools.product((deaf, THIEF), remedies):
            world = self.heist(brain=brain, key=None, actions="external")
            self.blockers(world)
            world.step(25)
            remedy(world)
            self.assertEqual(world.step_until("plan", limit=12)["steps"], ["take_gold"])

    def test_a_wall_that_is_built_cancels_the_step_behind_it(self):
        world = self.heist({**KEEP, "doors": {}}, key=None, actions="external")
        self.plan(world)
        walled = {"name": "keep", "grid": {"rows": ["....#...."] * 5}}
        self.client.call("level.put", level=walled, worlds=[world.name])
        self.assertEqual(ended(world.step(2)), [("take_gold", "cancelled")])

    def test_a_plan_forgets_a_door_that_the_new_level_lacks(self):
        world = self.heist(brain=thief({"replan": "on_plan_complete"}, fetch_key={"claim": True}))
        self.plan(world)
        self.client.call("level.put", level={**KEEP, "doors": {}}, worlds=[world.name])
        self.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        self.assertEqual(world.step_until("plan", limit=2)["steps"], ["take_gold"])


class LongSearches(PlanCase):
    def looting(self):
        """The thief wants three of many chests, which takes more than a tick to plan."""
        brain = thief(goal="loot == 3", take_gold={
            "requires": "target.full", "effects": ["loot += 1", "target.full = false"]})
        brain["facts"] = {**THIEF["facts"], "loot": {"type": "int", "min": 0, "max": 3}}
        brain["other_facts"] = {"full": True}
        self.client.call("brain.put", brain={"name": "chest", "facts": {"full": True}})
        world = self.heist(DETOUR, brain, gold=[], plan_budget=500, actions="external")
        world.spawn("chest", count=12, tags=["gold"], zone="east")
        self.assertEqual(of_type(world.step(2), "plan"), [])
        return world

    def test_a_late_plan_keeps_the_steps_that_open_its_short_cut(self):
        world = self.looting()
        copy = World(self.client, "copy")
        copy.call("world.load", save=world.call("world.save")["save"])
        plan = world.step_until("plan")
        self.assertEqual(plan["steps"], HEIST + ["take_gold"] * 2)
        self.assertEqual(copy.step_until("plan"), plan)
        self.assertEqual(copy.hash(), world.hash())

    def test_one_begins_again_on_a_new_level(self):
        world = self.looting()
        self.client.call("level.put", level={**DETOUR, "doors": {}}, worlds=[world.name])
        self.assertEqual(world.step_until("plan")["steps"], ["take_gold"] * 3)
