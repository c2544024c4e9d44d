"""Every planner key, and the methods that steer a planner."""

from harness import ended, of_type, started
from samples import INVALID, MethodCase, steps, worker


class Control(MethodCase):
    def hire(self, **planner):
        world = self.world(worker(**planner))
        world.spawn("worker", 1)
        return world

    def finish(self, world):
        """Reports the running action done, and returns the actions that start next."""
        world.report({"agent": 1, "run": world.agent(1)["action"]["run"]})
        return started(world.step())


class Keys(Control):
    def test_goals_and_actions_narrow_the_choice(self):
        self.assertEqual(started(self.hire(goals=["food"]).step()), ["forage"])
        self.client.call("world.delete")
        self.assertEqual(started(self.hire(actions=["gather", "chop"]).step()), ["gather"])

    def test_replan_always_switches_in_mid_action(self):
        world = self.hire()
        self.assertEqual(started(world.step()), ["buy_axe"])
        world.set(1, hunger=9)
        events = world.step()
        self.assertEqual((ended(events), started(events)), ([("buy_axe", "cancelled")], ["forage"]))

    def test_replan_on_action_complete_waits_for_the_action(self):
        world = self.hire(replan="on_action_complete")
        world.step()
        world.set(1, hunger=9)
        self.assertEqual(world.step(10), [])
        self.assertEqual(self.finish(world), ["forage"])

    def test_replan_on_plan_complete_waits_for_the_plan(self):
        world = self.hire(replan="on_plan_complete")
        world.step()
        world.set(1, hunger=9)
        self.assertEqual(world.step(10), [])
        self.assertEqual(self.finish(world), ["chop"])
        self.assertEqual(self.finish(world), ["forage"])

    def test_a_broken_plan_is_replaced_whatever_replan_says(self):
        world = self.hire(replan="on_plan_complete")
        start = world.step_until("action.start")
        world.report(start, has_axe=False, shop_open=False)
        self.assertEqual(started(world.step()), ["gather"])

    def test_agent_replan_does_not_wait(self):
        world = self.hire(replan="on_plan_complete")
        world.step()
        world.set(1, hunger=9)
        self.assertEqual(world.call("agent.replan", ids=[1, 2]), {"missing": [2]})
        self.assertEqual(started(world.step()), ["forage"])

    def test_a_replan_that_begins_alike_keeps_the_action(self):
        world = self.hire()
        world.step()
        world.call("agent.replan", ids=[1])
        events = world.step()
        self.assertEqual([event["type"] for event in events], ["plan"])

    def test_manual_goal_update(self):
        world = self.hire(goal_update="manual")
        self.assertEqual(started(world.step()), ["buy_axe"])
        world.set(1, hunger=9)
        self.assertEqual(world.step(10), [])
        self.assertEqual(world.call("agent.update_goals", ids=[1]), {"missing": []})
        self.assertEqual(started(world.step()), ["forage"])
        world.set(1, hunger=0)
        self.assertEqual(world.step(10), [])

    def test_manual_activation_lasts_for_one_plan(self):
        world = self.hire(activation="manual")
        self.assertEqual(world.step(40), [])
        self.assertEqual(world.call("agent.activate", ids=[1]), {"missing": []})
        self.assertEqual(started(world.step()), ["buy_axe"])
        self.assertEqual(self.finish(world), ["chop"])
        self.assertEqual(self.finish(world), [])
        self.assertEqual(len(of_type(world.events, "goal.done")), 1)
        self.assertEqual(world.step(40), [])
        world.call("agent.activate", ids=[1])
        self.assertEqual(started(world.step()), ["forage"])

    def test_manual_activation_sleeps_when_its_plan_is_lost(self):
        world = self.hire(activation="manual")
        world.call("agent.activate", ids=[1])
        world.report(world.step_until("action.start"), "failed")
        self.assertEqual(started(world.step(60)), [])

    def test_without_execute_plans_are_only_published(self):
        world = self.hire(execute=False)
        events = world.step(40)
        self.assertEqual([(event["type"], event["steps"]) for event in events],
                         [("plan", ["buy_axe", "chop"])])
        self.assertEqual(steps(world.call("agent.plan", id=1)), ["buy_axe", "chop"])
        world.set(1, has_axe=True)
        self.assertEqual([event["steps"] for event in world.step(5)], [["chop"]])

    def test_distance_cost(self):
        for distance_cost, wanted in (1, ("dig", 5)), (0.25, ("fetch", 3.5)):
            world = self.world({
                "name": "miner", "facts": {"ore": False}, "goals": {"rich": {"wants": "ore"}},
                "actions": {"dig": {"effects": ["ore = true"], "cost": 5},
                            "fetch": {"target": "vec3(10, 0, 0)", "effects": ["ore = true"]}},
                "planners": {"mind": {"distance_cost": distance_cost}}}, name=str(distance_cost))
            world.spawn("miner", 1)
            plan = world.step_until("plan")
            self.assertEqual((plan["steps"][0], plan["cost"]), wanted)

    def test_max_nodes(self):
        world = self.world({
            "name": "climber", "facts": {"x": {"type": "int", "min": 0, "max": 99}},
            "actions": {"up": {"effects": ["x += 1"]}},
            "goals": {"top": {"wants": "x * x == 2500"}},
            "planners": {"mind": {"max_nodes": 10}}})
        world.spawn("climber", 1)
        self.assertEqual(world.step_until("plan.failed")["status"], "budget")
        self.assertEqual(world.call("plan.solve", id=1)["status"], "budget")
        self.assertEqual(world.call("plan.solve", id=1, max_nodes=1000)["cost"], 50)
        self.assertEqual(self.client.call("plan.solve", brain="climber")["status"], "budget")


class Overrides(Control):
    def override(self, world, **params):
        """The actions that start next: a planner whose goal is banned takes a think to end."""
        self.assertEqual(world.call("agent.override", ids=[1, "gone"], **params),
                         {"missing": ["gone"]})
        return started(world.step(2))

    def verdicts(self, world, kind):
        return {item["name"]: item["verdict"] for item in world.call("agent.explain", id=1)[kind]}

    def test_ban(self):
        world = self.hire()
        world.step()
        self.assertEqual(self.override(world, ban_goals=["wood"]), ["forage"])
        self.assertEqual(self.verdicts(world, "goals"), {"wood": "banned", "food": "active"})
        self.assertEqual(self.override(world, ban_goals=["wood", "food"]), [])
        self.assertIsNone(world.agent(1)["action"])
        self.assertEqual(self.override(world, ban_goals=[]), ["buy_axe"])

    def test_force(self):
        brain = worker()
        brain["goals"]["food"]["when"] = "hunger > 50"
        world = self.world(brain)
        world.spawn("worker", 1)
        world.step()
        self.assertEqual(self.override(world, force_goal="food"), ["forage"])
        self.assertEqual([goal["forced"] for goal in world.call("agent.explain", id=1)["goals"]],
                         [False, True])
        self.assertEqual(self.override(world, force_goal="wood"), ["buy_axe"])
        self.assertEqual(self.override(world, force_goal="food"), ["forage"])
        self.assertEqual(self.override(world, force_goal=None), ["buy_axe"])

    def test_waive_requires(self):
        world = self.hire()
        world.step()
        self.assertEqual(self.override(world, waive_requires=["chop"]), ["chop"])
        self.assertEqual(steps(world.call("plan.solve", id=1)), ["chop"])
        self.finish(world)
        self.assertTrue(world.facts(1)["has_wood"])

    def test_disable(self):
        world = self.hire()
        world.step()
        self.assertEqual(self.override(world, disable_actions=["buy_axe"]), ["gather"])
        self.assertEqual(ended(world.events), [("buy_axe", "cancelled")])
        self.assertEqual(self.verdicts(world, "actions")["buy_axe"], "disabled")

    def test_kinds_are_independent_until_cleared(self):
        world = self.hire()
        self.assertEqual(self.override(world, disable_actions=["chop"]), ["gather"])
        self.assertEqual(self.override(world, ban_goals=["food"]), [])
        self.assertEqual(self.override(world, ban_goals=["food"]), [])
        self.assertEqual(self.override(world, clear=True), ["buy_axe"])
        self.assertEqual(self.verdicts(world, "goals")["food"], "eligible")

    def test_other_agents_keep_the_shared_plan(self):
        world = self.hire()
        world.spawn("worker", 2)
        self.assertEqual(self.override(world, disable_actions=["chop"]), ["gather", "buy_axe"])

    def test_they_survive_an_upgrade_by_name(self):
        world = self.hire()
        self.override(world, ban_goals=["wood"])
        newer = worker()
        newer["goals"] = dict(reversed(newer["goals"].items()))
        self.client.call("brain.put", brain=newer, worlds=["default"])
        world.step()
        self.assertEqual(self.verdicts(world, "goals"), {"wood": "banned", "food": "active"})

    def test_errors(self):
        world = self.hire()
        world.spawn("marker", 2)
        for params, path, hint in [
                ({"disable_actions": ["chop", "eet"]}, "disable_actions[1]", "'eat'"),
                ({"force_goal": "chop"}, "force_goal", "goal"),
                ({"ids": [1, 2]}, "ban_goals[0]", "marker")]:
            self.refused(world, "agent.override", {"ids": [1], "ban_goals": ["wood"], **params},
                         INVALID, path, hint)
