"""Goals and plans of live agents, with the test as the game."""

import itertools

from acting import APPLES, ActingCase, whole
from harness import ROOT, ended, of_type, read_jsonc, started

DOOR = {
    "facts": {"has_key": False, "open": False, "inside": False, "mood": 0},
    "actions": {
        "unlock": {"requires": "has_key", "effects": ["open = true"]},
        "enter": {"requires": "open", "effects": ["inside = true"]},
    },
    "goals": {"get_in": {"wants": "inside"}},
}
SWITCH = {"facts": {"lit": False}, "actions": {"light": {"effects": ["lit = true"]}},
          "goals": {"see": {"wants": "lit"}}}


class PlanningCase(ActingCase):
    def searches(self, world):
        return world.call("server.stats")["worlds"][0]["searches"]


class CheapestPlans(PlanningCase):
    def test_a_spent_fact_is_earned_again(self):
        world = self.stage(
            "simulated", facts={"money": False, "food": False},
            actions={"earn": {"cost": 10, "effects": ["money = true"]},
                     "buy": {"cost": 2, "requires": "money",
                             "effects": ["money = false", "food = true"]}},
            goals={"both": {"wants": "money and food"}})
        world.step_until("goal.done", goal="both")
        [plan] = of_type(world.events, "plan")
        self.assertEqual((plan["steps"], plan["cost"]), (["earn", "buy", "earn"], 22))
        self.assertEqual(started(world.events), ["earn", "buy", "earn"])

    def test_one_action_for_three_conditions_beats_three(self):
        world = self.stage(
            facts={"a": False, "b": False, "c": False, "ready": False},
            actions={**{f"set_{name}": {"effects": [f"{name} = true"]} for name in "abc"},
                     "prepare": {"effects": ["ready = true"]},
                     "do_all": {"requires": "ready",
                                "effects": ["a = true", "b = true", "c = true"]}},
            goals={"all": {"wants": "a and b and c"}})
        plan = world.step_until("plan")
        self.assertEqual((plan["steps"], plan["cost"]), (["prepare", "do_all"], 2))

    def test_steps_of_ten_never_make_fifteen(self):
        for fact, statuses in ((whole(0, 100), ["impossible"]), (0, ["impossible", "budget"])):
            with self.subTest(fact=fact):
                world = self.stage(facts={"x": fact}, actions={"add": {"effects": ["x += 10"]}},
                                   goals={"fifteen": {"wants": "x == 15"}})
                self.assertIn(world.step_until("plan.failed")["status"], statuses)
                self.assertEqual(started(world.events), [])

    def test_the_pie_is_baked_from_every_start(self):
        world = self.world(read_jsonc(ROOT / "config/brains/baker.json"), actions="simulated")
        starts = list(itertools.product((False, True), repeat=2))
        for number, (apple, kitchen) in enumerate(starts):
            world.spawn("baker", number, facts={"has_apple": apple, "in_kitchen": kitchen})
        events = world.step(300)
        whole_plan = ["pick_apple", "go_to_kitchen", "bake"]
        for number, skipped in enumerate((0, 0, 1, 2)):
            self.assertEqual(started(events, agent=number), whole_plan[skipped:])
            self.assertTrue(world.facts(number)["has_pie"])

    def test_the_cost_includes_the_route_through_the_targets(self):
        def plan_with(distance_cost):
            world = self.stage(
                facts={"water": False, "fed": False},
                actions={"draw": {"target": "vec3(3, 0, 4)", "effects": ["water = true"]},
                         "cook": {"target": "vec3(3, 0, 10)", "requires": "water",
                                  "effects": ["fed = true"]},
                         "forage": {"cost": 20, "effects": ["fed = true"]}},
                goals={"eat": {"wants": "fed"}},
                planners={"mind": {"distance_cost": distance_cost}})
            plan = world.step_until("plan")
            return plan["steps"], plan["cost"]

        self.assertEqual(plan_with(1), (["draw", "cook"], 2 + 5 + 6))
        self.assertEqual(plan_with(2), (["forage"], 20))

    def test_a_cost_is_an_expression_and_never_negative(self):
        world = self.stage(ids=("rich", "poor"), facts={"price": 0, "fed": False},
                           actions={"buy": {"cost": "price", "effects": ["fed = true"]},
                                    "hunt": {"cost": 4, "effects": ["fed = true"]}},
                           goals={"eat": {"wants": "fed"}})
        world.set("rich", price=-3)
        world.set("poor", price=5)
        plans = [(plan["agent"], plan["steps"], plan["cost"])
                 for plan in of_type(world.step(), "plan")]
        self.assertEqual(plans, [("rich", ["buy"], 0), ("poor", ["hunt"], 4)])


class Replanning(PlanningCase):
    def test_a_goal_without_a_plan_fails_once_until_the_key_comes(self):
        world = self.stage(**DOOR)
        [failure] = of_type(world.step(150), "plan.failed")
        self.assertEqual((failure["goal"], failure["status"], failure["blocked_by"]),
                         ("get_in", "impossible", ["has_key"]))
        world.set("a", has_key=True)
        self.assertEqual(world.step_until("plan", limit=31)["steps"], ["unlock", "enter"])

    def test_a_goal_without_a_plan_is_retried_at_most_once_a_second(self):
        world = self.stage(facts={"x": whole(0, 1000), "rich": False},
                           sensors={"drift": ["x += 1"]},
                           actions={"cash": {"requires": "x > 900", "effects": ["rich = true"]}},
                           goals={"wealth": {"wants": "rich"}})
        world.step(90)
        self.assertLessEqual(self.searches(world), 4)
        world.set("a", x=901)
        world.step_until("plan", limit=31)

    def test_a_target_that_appears_brings_a_retry(self):
        world = self.stage(facts={"fed": False}, queries={"trees": {"tag": "tree", "within": 9}},
                           actions={"pick": {"target": "trees", "effects": ["fed = true"]}},
                           goals={"eat": {"wants": "fed"}})
        self.assertEqual(len(of_type(world.step(90), "plan.failed")), 1)
        self.plant(world, "oak", 3)
        self.assertEqual(world.step_until("action.start", limit=31)["target"], "oak")

    def test_only_a_change_that_matters_brings_a_replan(self):
        world = self.stage(
            facts={"at_door": False, "has_key": True, "inside": False, "mood": 0},
            actions={"walk": {"effects": ["at_door = true"]},
                     "unlock": {"requires": "at_door and has_key", "effects": ["inside = true"]},
                     "kick": {"requires": "at_door", "cost": 5, "effects": ["inside = true"]}},
            goals={"get_in": {"wants": "inside"}})
        walk = world.step_until("action.start")
        world.set("a", has_key=False)
        events = world.step(60)
        self.assertEqual([(event["type"], event["steps"]) for event in events],
                         [("plan", ["walk", "kick"])])
        searches = self.searches(world)
        self.assertGreater(searches, 0)
        world.set("a", mood=7, position=[40, 0, 40])
        self.assertEqual(world.step(60), [])
        self.assertEqual(self.searches(world), searches)
        self.assertEqual(world.agent("a")["action"]["run"], walk["run"])

    def test_an_observed_fact_is_only_predicted(self):
        world = self.stage(facts={"foe_dead": {"type": "bool", "observed": True}},
                           actions={"shoot": {"effects": ["foe_dead = true"]}},
                           goals={"win": {"wants": "foe_dead"}})
        world.report(world.step_until("action.start"))
        self.assertFalse(world.facts("a")["foe_dead"])
        again = world.step_until("action.start", action="shoot", limit=2)
        self.assertEqual(of_type(world.events, "goal.done"), [])
        world.report(again, foe_dead=True)
        world.step_until("goal.done", limit=1)

    def test_a_plan_is_followed_step_by_step(self):
        world = self.stage(spawn={"facts": {"has_key": True}}, **DOOR)
        for index, name in enumerate(("unlock", "enter")):
            start = world.step_until("action.start", action=name, limit=1)
            plan = world.call("agent.plan", id="a")
            self.assertEqual((plan["status"], plan["goal"], plan["step"]),
                             ("found", "get_in", index))
            self.assertEqual(world.report(start), [])
        world.step_until("goal.done", limit=1)
        self.assertEqual(len(of_type(world.events, "plan")), 1)
        self.assertEqual(world.call("agent.plan", id="a")["status"], "none")

    def test_a_long_search_is_spread_over_ticks(self):
        brain = {"name": "counter", "facts": {"x": whole(0, 60), "y": whole(0, 60)},
                 "actions": {"right": {"effects": ["x += 1"]}, "up": {"effects": ["y += 1"]}},
                 "goals": {"far": {"wants": "x * y == 3481"}}}
        world = self.world(brain, plan_budget=200)
        world.spawn("counter", "a")
        self.assertEqual(world.step(), [])
        self.assertEqual(world.call("agent.plan", id="a")["status"], "searching")
        self.assertEqual(world.step_until("plan", limit=5000)["cost"], 2 * 59)


class Goals(PlanningCase):
    def two_goals(self, first, second, **planner):
        return self.stage(
            facts={"fear": 0, "rich": False, "safe": False, "log": 0},
            actions={"work": {"effects": ["rich = true"]}, "hide": {"effects": ["safe = true"]}},
            goals={"wealth": {"wants": "rich", **first}, "safety": {"wants": "safe", **second}},
            planners={"mind": planner})

    def test_a_higher_priority_takes_over_and_a_tie_does_not(self):
        world = self.two_goals({"priority": "fear"}, {"priority": 1})
        self.assertEqual(started(world.step()), ["hide"])
        world.set("a", fear=1)
        self.assertEqual(world.step(5), [])
        world.set("a", fear=2)
        events = world.step()
        self.assertEqual((ended(events), started(events)), ([("hide", "cancelled")], ["work"]))

    def test_when_is_read_only_at_the_start_and_while_throughout(self):
        world = self.two_goals({"when": "fear < 1", "while": "fear < 2"}, {"when": False})
        self.assertEqual(started(world.step()), ["work"])
        world.set("a", fear=1)
        self.assertEqual(world.step(5), [])
        world.set("a", fear=2)
        self.assertEqual(ended(world.step(5)), [("work", "cancelled")])
        self.assertIsNone(world.agent("a")["goal"])

    def test_hooks_run_however_the_goal_ends(self):
        hooks = {"on_start": ["log = log * 10 + 1"], "on_end": ["log = log * 10 + 2"]}
        world = self.two_goals({"priority": 1, **hooks}, {"priority": "fear"})
        world.step()
        world.set("a", fear=2)
        world.report(world.step_until("action.start", action="hide"))
        world.report(world.step_until("action.start", action="work"))
        world.step_until("goal.done", goal="wealth")
        self.assertEqual(world.facts("a")["log"], 1212)

    def test_replan_on_action_complete_lets_the_action_finish(self):
        world = self.two_goals({"priority": 1}, {"priority": "fear"}, replan="on_action_complete")
        work = world.step_until("action.start")
        world.set("a", fear=2)
        self.assertEqual(world.step(10), [])
        world.report(work)
        self.assertEqual(started(world.step()), ["hide"])

    def test_manual_goal_updates_wait_for_the_request(self):
        world = self.two_goals({"priority": 1}, {"priority": "fear"}, goal_update="manual")
        world.call("agent.update_goals", ids=["a"])
        self.assertEqual(started(world.step()), ["work"])
        world.set("a", fear=2)
        self.assertEqual(world.step(10), [])
        world.call("agent.update_goals", ids=["a"])
        self.assertEqual(started(world.step()), ["hide"])

    def test_manual_activation_sleeps_before_and_after_one_plan(self):
        world = self.two_goals({}, {}, activation="manual")
        self.assertEqual(world.step(10), [])
        world.call("agent.activate", ids=["a"])
        world.report(world.step_until("action.start", action="work", limit=1))
        self.assertEqual(started(world.step(10)), [])

    def test_without_execute_a_plan_is_only_published(self):
        world = self.two_goals({}, {}, execute=False)
        self.assertEqual([(event["type"], event["steps"]) for event in world.step(60)],
                         [("plan", ["work"])])


class Races(PlanningCase):
    def test_an_action_cancelled_at_once_has_one_start_and_one_end(self):
        world = self.stage(**SWITCH)
        world.step_until("action.start", limit=1)
        world.set("a", lit=True)
        world.step(10)
        self.assertEqual((started(world.events), ended(world.events)),
                         (["light"], [("light", "cancelled")]))

    def test_the_report_of_an_earlier_run_is_stale(self):
        world = self.stage(**SWITCH)
        first = world.step_until("action.start")
        world.set("a", lit=True)
        world.step_until("action.end", result="cancelled")
        world.set("a", lit=False)
        second = world.step_until("action.start")
        before = world.hash()
        self.assertEqual(world.report(first, speed=9), [first["run"]])
        self.assertEqual(world.hash(), before)
        self.assertEqual(world.step(5), [])
        self.assertEqual(world.agent("a")["action"]["run"], second["run"])

    def test_a_silent_game_brings_one_timeout_and_another_way(self):
        world = self.stage(facts={"lit": False}, goals={"see": {"wants": "lit"}},
                           actions={"switch": {"effects": ["lit = true"], "timeout": 1},
                                    "candle": {"effects": ["lit = true"], "cost": 3}})
        start = world.step_until("action.start")
        self.assertEqual(world.step_until("action.end")["tick"], start["tick"] + 30)
        world.step(20)
        self.assertEqual(ended(world.events), [("switch", "timeout")])
        self.assertEqual(started(world.events), ["switch", "candle"])

    def test_a_respawned_id_has_no_trace_of_the_old_agent(self):
        world = self.stage(spawn={"facts": {"has_key": True, "mood": 5}, "tags": ["old"]}, **DOOR)
        start = world.step_until("action.start")
        self.client.batch(("agent.remove", {"world": world.name, "ids": ["a"]}),
                          ("agent.spawn", {"world": world.name, "brain": "actor", "ids": ["a"]}))
        self.assertEqual(world.report(start), [start["run"]])
        events = world.step(5)
        self.assertEqual((events[0]["type"], events[0]["run"]), ("action.end", start["run"]))
        self.assertEqual((ended(events), started(events)), ([("unlock", "cancelled")], []))
        agent = world.agent("a")
        self.assertEqual((agent["facts"]["mood"], agent["tags"], agent["action"]), (0, [], None))

    def test_the_first_spawned_gets_the_last_apple(self):
        world = self.stage(
            "simulated", ids=("z", "a"), facts={"held": whole(0, 1)}, other_facts=APPLES,
            queries={"trees": {"tag": "tree", "within": 9}},
            actions={"take": {"target": "trees", "duration": 1,
                              "effects": ["held += 1", "target.apples -= 1"]}},
            goals={"have": {"wants": "held == 1"}})
        self.plant(world, "oak", 0)
        ends = of_type(world.step(120), "action.end")
        self.assertEqual([(end["agent"], end["result"], end["tick"]) for end in ends],
                         [("z", "done", 31), ("a", "failed", 31)])
        self.assertEqual([world.facts("z")["held"], world.facts("a")["held"],
                          world.facts("oak")["apples"]], [1, 0, 0])
