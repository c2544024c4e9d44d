"""Where searches meet the rest of an agent's life: retries, hooks, late results and removal."""

from acting import APPLES, ActingCase, whole
from harness import World, ended, of_type, started

# `escape` has no plan until the game sets `key`; `potter` always has one.
PRISON = {
    "facts": {"key": False, "free": False, "pottered": False},
    "actions": {"unlock": {"requires": "key", "effects": ["free = true"]},
                "shuffle": {"effects": ["pottered = true"]}},
    "goals": {"escape": {"wants": "free", "priority": 9},
              "potter": {"wants": "pottered", "on_end": ["pottered = false"]}},
}


def dials(count=4, top=4):
    """Facts, actions and a condition whose search outlasts a first slice."""
    names = [f"dial{index}" for index in range(count)]
    return ({name: whole(0, top) for name in names},
            {f"turn_{name}": {"effects": [f"{name} += 1"]} for name in names},
            f"{' * '.join(names)} >= {top ** count}")


class Retries(ActingCase):
    def assert_escapes(self, **tasks):
        world = self.stage("simulated", **PRISON, **tasks)
        self.assertEqual(len(of_type(world.step(45), "plan.failed")), 1)
        self.assertIn("shuffle", started(world.events))
        world.set("a", key=True)
        self.assertIn("unlock", started(world.step(45)))

    def test_a_lesser_goal_does_not_crowd_out_a_retry(self):
        for replan in ("always", "on_action_complete", "on_plan_complete"):
            with self.subTest(replan):
                self.assert_escapes(planners={"day": {"replan": replan}})

    def test_a_lesser_option_does_not_crowd_out_a_retry(self):
        self.assert_escapes(utilities={"day": {"options": {
            "first": {"run": "escape", "group": 1}, "second": {"run": "potter"}}}})

    def test_a_state_that_is_left_on_failure_still_retries(self):
        for task, planners in (("escape", {}), ("way_out", {"way_out": {"goals": ["escape"]}})):
            with self.subTest(task):
                self.assert_escapes(planners=planners, machines={"day": {"states": {
                    "trying": {"run": task, "transitions": [{"on": "failed", "to": "waiting"}]},
                    "waiting": {"run": "shuffle", "next": "trying"}}}})

    def test_nothing_is_searched_while_nothing_changes(self):
        world = self.stage("simulated", **{**PRISON, "goals": {"escape": {"wants": "free"}}})
        world.step(2)
        self.assertEqual(world.step(90), [])
        self.assertEqual(world.call("server.stats")["worlds"][0]["searches"], 1)


class Contexts(ActingCase):
    def orchard(self, *stocks):
        """The picker likes nearer trees better."""
        world = self.stage(
            facts={"fed": False}, other_facts=APPLES, queries={"trees": {"tag": "tree"}},
            actions={"idle": {}, "pick": {"target": "tree", "requires": "target.apples > 0",
                                          "effects": ["fed = true"]}},
            goals={"eat": {"wants": "fed"}},
            utilities={"day": {"options": {
                "rest": {"run": "idle", "group": 200},
                "dine": {"run": "eat", "for": {"tree": "trees"}, "inertia": 0,
                         "considerations": [{"input": "distance(tree)", "min": 9, "max": 0}]}}}})
        for index, apples in enumerate(stocks):
            self.plant(world, f"tree{index}", index + 1, apples)
        return world

    def test_a_goal_without_a_plan_in_some_contexts_runs_in_another(self):
        world = self.orchard(0, 0, 1)
        self.assertEqual(world.step_until("action.start", action="pick")["target"], "tree2")
        self.assertEqual(world.step(120), [])

    def test_contexts_without_a_plan_wait_for_a_change(self):
        world = self.orchard(0, 0)
        world.step(10)
        copy = World(self.client, "copy")
        copy.call("world.load", save=world.call("world.save")["save"])
        for each in (world, copy):
            self.assertEqual(each.step(120), [])
            each.set("tree1", apples=1)
            self.assertEqual(of_type(each.step(), "action.start")[0]["target"], "tree1")


class ChangingGoals(ActingCase):
    def test_an_action_goes_on_when_the_new_goals_plan_begins_with_it(self):
        world = self.stage(
            facts={"home": False, "fed": False, "safe": False, "storm": False},
            actions={"go_home": {"effects": ["home = true"]},
                     "eat": {"requires": "home", "effects": ["fed = true"]},
                     "hide": {"requires": "home", "effects": ["safe = true"]}},
            goals={"dine": {"wants": "fed"},
                   "shelter": {"wants": "safe", "when": "storm", "priority": 9}})
        walk = world.step_until("action.start")
        world.set("a", storm=True)
        self.assertEqual([(event["type"], event.get("goal")) for event in world.step(3)],
                         [("plan", "shelter")])
        self.assertEqual(world.report(walk), [])
        self.assertEqual(started(world.step()), ["hide"])

    def test_a_plan_fits_the_facts_that_on_start_leaves(self):
        for activation in ("auto", "manual"):
            with self.subTest(activation):
                world = self.stage(
                    facts={"aimed": True, "hit": False},
                    actions={"aim": {"effects": ["aimed = true"]},
                             "fire": {"requires": "aimed", "effects": ["hit = true"]}},
                    goals={"attack": {"wants": "hit", "on_start": ["aimed = false"]}},
                    planners={"fight": {"activation": activation}})
                if activation == "manual":
                    world.call("agent.activate", ids=["a"])
                events = world.step()
                self.assertEqual([plan["steps"] for plan in of_type(events, "plan")],
                                 [["aim", "fire"]])
                self.assertEqual(started(events), ["aim"])

    def test_a_manual_planner_sleeps_once_its_plan_is_lost(self):
        world = self.stage(**{**PRISON, "goals": {
            "escape": {"wants": "free", "priority": 9, "when": "key"},
            "potter": {"wants": "pottered"}}}, planners={"day": {"activation": "manual"}})
        world.call("agent.activate", ids=["a"])
        world.report(world.step_until("action.start"), "failed", key=True)
        self.assertEqual(started(world.step(5)), [])

    def test_a_failed_search_does_not_use_up_the_look_between_steps(self):
        world = self.stage(
            facts={"out": False, "there": False, "bike": False, "rich": False},
            actions={"leave": {"effects": ["out = true"]},
                     "walk": {"requires": "out", "effects": ["there = true"], "cost": 9},
                     "ride": {"requires": "out and bike", "effects": ["there = true"]}},
            goals={"arrive": {"wants": "there"},
                   "dream": {"wants": "rich", "when": "bike", "priority": 9}},
            planners={"day": {"replan": "on_action_complete"}})
        world.report(world.step_until("action.start"), bike=True)
        self.assertEqual(started(world.step()), ["ride"])

    def test_a_goals_on_end_runs_when_its_agent_is_removed(self):
        world = self.stage(
            facts={"built": False}, world_facts={"builders": 0},
            actions={"build": {"effects": ["built = true"]}},
            goals={"work": {"wants": "built", "on_start": ["world.builders += 1"],
                            "on_end": ["world.builders -= 1"]}})
        world.step()
        self.assertEqual(world.call("world.get")["facts"], {"builders": 1})
        world.call("agent.remove", ids=["a"])
        self.assertEqual(world.call("world.get")["facts"], {"builders": 0})
        self.assertEqual(ended(world.step()), [("build", "cancelled")])


class LateResults(ActingCase):
    def slow_world(self, **brain):
        """Its long searches take several ticks."""
        self.worlds_made += 1
        world = self.world({"name": "actor", "think": {"every": 0}, **brain},
                           name=f"world{self.worlds_made}", plan_budget=2500)
        world.spawn("actor", "a")
        return world

    def test_until_does_not_end_the_action_that_a_result_starts_in_the_same_tick(self):
        facts, actions, wants = dials()
        brain = {
            "facts": {**facts, "alarm": False, "rested": False, "bell": False},
            "world_facts": {"naps": 0},
            "actions": {**actions, "nap": {"until": "bell",
                                           "effects": ["rested = true", "world.naps += 1"]}},
            "goals": {"rest": {"wants": "rested"},
                      "crack": {"wants": wants, "when": "alarm", "priority": 9}}}

        def alarmed():
            world = self.slow_world(**brain)
            world.step()
            world.set("a", alarm=True)
            return world

        arrival = alarmed().step_until("plan", goal="crack")["tick"]
        self.assertGreater(arrival, 2)
        world = alarmed()
        world.step(arrival - 2)
        world.set("a", bell=True)
        self.assertEqual([action for action, _ in ended(world.step(3))], ["nap"])

    def test_steps_done_while_it_searched_are_not_done_again(self):
        facts, actions, wants = dials()
        for action in actions.values():
            action["requires"] = "lit"
        world = self.slow_world(
            facts={**facts, "lit": False}, goals={"crack": {"wants": wants}},
            actions={**actions, "light": {"effects": ["lit = true"]}})
        light = world.step_until("action.start", action="light")
        world.call("agent.replan", ids=["a"])
        self.assertEqual(world.step(), [])
        world.report(light)
        events = world.step(100)
        self.assertNotIn("light", started(events))
        self.assertEqual(len(of_type(events, "plan")[0]["steps"]), 16)
