"""plan.solve, detached and for a live agent; and agent.plan."""

from samples import BAKER, INVALID, NOT_FOUND, OVER_LIMIT, MethodCase, steps, worker

PICKER = {
    "name": "picker",
    "facts": {"apples": {"type": "int", "min": 0, "max": 5}, "friend": {"type": "agent"}},
    "world_facts": {"daylight": True},
    "other_facts": {"stock": {"type": "int", "min": 0, "max": 9}},
    "queries": {"trees": {"tag": "tree", "within": 100}},
    "actions": {
        "pick": {"target": "trees", "requires": "world.daylight and target.stock > 0",
                 "effects": ["apples += 1"]},
        "borrow": {"requires": "friend != null", "effects": ["apples += 2"], "cost": 50},
    },
    "goals": {"stocked": {"wants": "apples >= 2"}},
}
TREE = {"name": "tree", "facts": {"stock": {"type": "int", "min": 0, "max": 9, "default": 5}}}

# Its plan is far too long to find, and nothing proves that there is none.
COUNTER = {
    "name": "counter",
    "facts": {"x": 1, "y": 1},
    "actions": {"a": {"effects": ["x += y"]}, "b": {"effects": ["y += x"]},
                "c": {"effects": ["x -= 3"]}},
    "goals": {"odd": {"wants": "x * y == 0.5"}},
}


class Detached(MethodCase):
    def solve(self, brain, **params):
        return self.client.call("plan.solve", brain=brain, **params)

    def test_a_whole_brain_stays_out_of_the_library(self):
        plan = self.solve(BAKER)
        self.assertEqual((plan["status"], plan["goal"], plan["cost"]), ("found", "pie", 5))
        self.assertEqual(plan["steps"], [{"action": "pick_apple", "cost": 1},
                                         {"action": "go_to_kitchen", "cost": 1},
                                         {"action": "bake", "cost": 3}])
        self.assertEqual(self.client.call("brain.list")["brains"], [])
        self.client.call("brain.put", brain=BAKER)
        self.assertEqual(self.solve("baker"), plan)

    def test_a_goal_that_holds_is_found_with_no_steps(self):
        plan = self.solve(BAKER, facts={"has_pie": True})
        self.assertEqual((plan["status"], plan["cost"], plan["steps"]), ("found", 0, []))

    def test_world_target_and_agent_facts(self):
        self.assertEqual(self.solve(PICKER, facts={"target.stock": 3})["cost"], 2)
        dark = {"target.stock": 3, "world.daylight": False}
        plan = self.solve(PICKER, facts=dark)
        self.assertEqual((plan["status"], plan["cost"], plan["steps"]), ("impossible", None, []))
        self.assertTrue(any("daylight" in name for name in plan["blocked_by"]), plan)
        self.assertEqual(steps(self.solve(PICKER, facts={**dark, "friend": 7})), ["borrow"])

    def test_without_a_goal_it_takes_what_a_planner_would(self):
        def goal(brain, **facts):
            plan = self.solve(brain, facts=facts)
            return plan["goal"], plan["status"]
        self.assertEqual(goal(worker()), ("wood", "found"))
        self.assertEqual(goal(worker(), hunger=9), ("food", "found"))
        self.assertEqual(goal(worker(), has_wood=True), ("food", "found"))
        self.assertEqual(goal(worker(actions=["forage", "eat"])), ("food", "found"))
        self.assertEqual(goal(worker(actions=["eat"])), ("wood", "impossible"))
        self.assertEqual(goal(worker(goals=["food"])), ("food", "found"))
        self.assertEqual(steps(self.solve(worker(), goal="food")), ["forage", "eat"])

    def test_budget(self):
        self.assertEqual(self.solve(COUNTER, max_nodes=500)["status"], "budget")

    def test_errors(self):
        for params, code, path, hint in [
                ({"goal": "stoked"}, INVALID, "goal", "'stocked'"),
                ({"goal": "pick"}, INVALID, "goal", ""),
                ({"facts": {"aples": 1}}, INVALID, "facts.aples", "'apples'"),
                ({"facts": {"daylight": True}}, INVALID, "facts.daylight", "'world.daylight'"),
                ({"facts": {"apples": "two"}}, INVALID, "facts.apples", ""),
                ({"max_nodes": 0}, INVALID, "max_nodes", ""),
                ({"max_nodes": 10 ** 12}, OVER_LIMIT, "max_nodes", "limits.search_nodes"),
                ({"id": 1}, INVALID, "id", "either"),
                ({"brain": None}, INVALID, "brain", "either"),
                ({"brain": "picker"}, NOT_FOUND, "brain", ""),
                ({"brain": TREE}, INVALID, "goal", "no goals"),
                ({"brain": {**TREE, "gols": {}}}, INVALID, "brain.gols", "'goals'")]:
            with self.subTest(params):
                self.refused(None, "plan.solve", {"brain": PICKER, **params}, code, path, hint)


class Live(MethodCase):
    def setUp(self):
        self.orchard = self.world(PICKER, TREE)
        self.orchard.spawn("tree", "far", tags=["tree"], facts={"position": [30, 0, 0]})
        self.orchard.spawn("tree", "near", tags=["tree"], facts={"position": [3, 0, 4]})
        self.orchard.spawn("picker", "p")

    def test_a_what_if_has_targets_and_travel(self):
        plan = self.orchard.call("plan.solve", id="p")
        self.assertEqual(plan["steps"], [{"action": "pick", "cost": 6, "target": "near"},
                                         {"action": "pick", "cost": 1, "target": "near"}])
        moved = self.orchard.call("plan.solve", id="p", facts={"position": [29, 0, 0], "apples": 1})
        self.assertEqual(moved["steps"], [{"action": "pick", "cost": 2, "target": "far"}])

    def test_a_what_if_changes_nothing(self):
        self.orchard.step()
        before = self.orchard.hash()
        plan = self.orchard.call("plan.solve", id="p", goal="stocked",
                                 facts={"world.daylight": False, "friend": "far"})
        self.assertEqual(steps(plan), ["borrow"])
        self.assertEqual(self.orchard.hash(), before)

    def test_errors(self):
        for params, code, path in [({"id": "q"}, NOT_FOUND, "id"), ({"id": "far"}, INVALID, "goal"),
                                   ({"facts": {"target.stock": 1}}, INVALID, "facts.target.stock")]:
            self.refused(self.orchard, "plan.solve", {"id": "p", **params}, code, path)
        self.refused(None, "plan.solve", {"world": "none", "id": "p"}, NOT_FOUND, "world")

    def test_agent_plan_follows_the_steps(self):
        def plan():
            return self.orchard.call("agent.plan", id="p")
        self.assertEqual((plan()["status"], plan()["steps"]), ("none", []))
        wanted = self.orchard.call("plan.solve", id="p")
        start = self.orchard.step_until("action.start")
        self.assertEqual((plan()["steps"], plan()["cost"], plan()["step"]), (wanted["steps"], 7, 0))
        action = self.orchard.agent("p")["action"]
        self.assertEqual((action["target"], action["position"]), ("near", [3, 0, 4]))
        self.orchard.report(start)
        start = self.orchard.step_until("action.start")
        self.assertEqual(plan()["steps"][plan()["step"]:][0]["action"], "pick")
        self.assertEqual(len(plan()["steps"]) - plan()["step"], 1)
        self.orchard.report(start)
        self.orchard.step_until("goal.done")
        self.assertEqual(plan()["status"], "none")
        self.assertEqual(self.orchard.call("agent.plan", id="far")["status"], "none")

    def test_agent_plan_says_why_there_is_none(self):
        self.orchard.call("world.set", facts={"daylight": False})
        failure = self.orchard.step_until("plan.failed")
        plan = self.orchard.call("agent.plan", id="p")
        self.assertEqual((plan["status"], plan["goal"], plan["blocked_by"]),
                         ("impossible", "stocked", failure["blocked_by"]))


class LongSearches(MethodCase):
    def test_an_agent_is_searching_and_explain_stays_short(self):
        world = self.world(COUNTER, plan_budget=200)
        world.spawn("counter", 1)
        world.step(2)
        plan = world.call("agent.plan", id=1)
        self.assertEqual((plan["status"], plan["goal"]), ("searching", "odd"))
        why = world.call("agent.explain", id=1, tree_nodes=30)
        self.assertEqual(why["goals"][0]["verdict"], "searching")
        self.assertEqual((why["search"]["status"], len(why["search"]["tree"])), ("searching", 30))

    def test_a_what_if_outlives_its_world_and_brain(self):
        daemon = self.serve("--workers", 2)
        self.default_client, asker = daemon.connect(), daemon.connect()
        world = self.world(COUNTER)
        world.spawn("counter", 1)
        asker.send(asker.request("world.get"))
        asker.send(asker.request("plan.solve", id=1, max_nodes=200000))
        asker.reply()
        self.client.batch(("world.delete", {}), ("brain.delete", {"name": "counter"}))
        reply = asker.reply()
        outcome = reply["result"]["status"] if "result" in reply else reply["error"]["code"]
        self.assertIn(outcome, ("budget", NOT_FOUND))
