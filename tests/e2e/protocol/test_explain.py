"""agent.explain and agent.history."""

from harness import ROOT, World, started
from samples import CAT, DOOR, INVALID, MethodCase, hamlet, steps, without_runs, worker


def by_name(items, *keys):
    return {item["name"]: tuple(item.get(key) for key in keys) for item in items}


class Explain(MethodCase):
    def explain(self, brain, **facts):
        self.last = self.world(brain)
        self.last.spawn(brain["name"], 1, facts=facts)
        self.last.step()
        return self.last.call("agent.explain", id=1)

    def test_goals_and_actions(self):
        brain = worker()
        brain["goals"].update(
            open={"wants": "shop_open"}, never={"wants": "hunger > 50", "priority": 9},
            later={"wants": "fed", "when": "has_wood"})
        why = self.explain(brain, hunger=2)
        self.assertEqual(by_name(why["goals"], "priority", "verdict", "blocked_by"), {
            "wood": (5, "active", None), "food": (2, "eligible", None),
            "open": (0, "reached", None), "never": (9, "no_plan", ["hunger"]),
            "later": (0, "when_false", None)})
        self.assertEqual(by_name(why["actions"], "cost", "verdict"), {
            "buy_axe": (1, "running"), "chop": (1, "requires_false"), "gather": (10, "ready"),
            "forage": (1, "ready"), "eat": (1, "requires_false")})

    def test_the_tree_holds_the_plan(self):
        search = self.explain(worker())["search"]
        tree = search["tree"]
        self.assertEqual(steps(search), ["buy_axe", "chop"])
        self.assertEqual([(node.get("action"), node["cost"]) for node in tree if node["on_plan"]],
                         [(None, 0), ("buy_axe", 1), ("chop", 2)])
        self.assertTrue(all(node["parent"] < index for index, node in enumerate(tree) if index))
        other = self.last.call("agent.explain", id=1, goal="food", tree_nodes=2)["search"]
        self.assertEqual((steps(other), len(other["tree"])), (["forage", "eat"], 2))
        self.assertIsNone(self.last.call("agent.explain", id=1, tree_nodes=0)["search"])
        self.refused(self.last, "agent.explain", {"id": 1, "goal": "fod"}, INVALID, "goal", "food")

    def test_options_down_to_their_considerations(self):
        why = self.explain(CAT)
        self.assertEqual(by_name(why["options"], "score", "verdict", "running"),
                         {"feed": (0.6, "chosen", True), "rest": (0.4, "candidate", False)})
        self.assertEqual(why["options"][0]["considerations"], [
            {"input": "hunger", "value": 60, "min": 0, "max": 100, "x": 0.6, "score": 0.6}])
        self.assertEqual(why["utilities"], [{"name": "mood", "active": True}])
        self.assertIsNone(why["search"])

    def test_each_context_is_scored(self):
        world = self.world({
            "name": "moth", "queries": {"lamps": {"tag": "lamp", "within": 50}},
            "actions": {"fly": {"target": "lamp"}},
            "utilities": {"urge": {"options": {"go": {
                "run": "fly", "for": {"lamp": "lamps"},
                "considerations": [{"input": "distance(lamp)", "min": 10, "max": 0}]}}}}})
        world.spawn("moth", 1)
        world.spawn("marker", "a", tags=["lamp"], facts={"position": [2.5, 0, 0]})
        world.spawn("marker", "b", tags=["lamp"], facts={"position": [5, 0, 0]})
        options = world.call("agent.explain", id=1)["options"]
        self.assertEqual([(option["context"], option["score"]) for option in options],
                         [({"lamp": "a"}, 0.75), ({"lamp": "b"}, 0.5)])

    def test_options_end_when_the_reply_is_full(self):
        self.limited(reply_bytes=200)
        why = self.explain(CAT)
        self.assertEqual((len(why["options"]), why["truncated"]), (1, True))

    def test_transitions(self):
        machine, = self.explain(DOOR)["machines"]
        self.assertEqual((machine["name"], machine["state"]), ("latch", "shut"))
        self.assertEqual(by_name(machine["transitions"], "on", "to", "verdict"),
                         {"answer": (["knock"], "ajar", "waits")})
        self.last.call("agent.transition", id=1, machine="latch", to="open")
        for knocks, wanted in (0, ("remains", None)), (200, ("fires", "shut")):
            self.last.set(1, knocks=knocks)
            transition, = self.last.call("agent.explain", id=1)["machines"][0]["transitions"]
            self.assertEqual((transition["verdict"], transition["target"]), wanted)

    def test_tasks_that_nothing_runs(self):
        brain = {**worker(goals=["wood"]), "run": "idle",
                 "machines": {"idle": {"states": {"a": {}}}}}
        why = self.explain(brain)
        self.assertEqual(by_name(why["goals"], "verdict")["food"], ("eligible",))
        self.assertEqual(steps(self.last.call("plan.solve", id=1, goal="food")), ["forage", "eat"])
        for method in "agent.activate", "agent.replan", "agent.update_goals":
            self.last.call(method, ids=[1])
        self.last.call("agent.override", ids=[1], force_goal="food", disable_actions=["eat"])
        self.assertEqual(self.last.step(3), [])

    def test_every_shipped_scenario_can_be_explained(self):
        for scenario in sorted((ROOT / "config" / "scenarios").glob("*.json")):
            client = self.serve(scenario, "--workers", 1).connect()
            world = World(client, client.call("world.list")["worlds"][0]["world"])
            world.call("world.pause")
            for brain in world.call("world.get")["brains"]:
                agent, = world.call("agent.list", brain=brain, limit=1)["agents"]
                before = world.hash()
                self.assertEqual(world.call("agent.explain", id=agent["id"])["brain"], brain)
                self.assertEqual(world.hash(), before)

    def test_a_passive_agent(self):
        why = self.explain({"name": "rock"})
        self.assertEqual([why[key] for key in ("goals", "actions", "options", "machines")],
                         [[]] * 4)

    def test_asking_never_changes_the_run(self):
        asked, alone = (hamlet(self, name) for name in ("asked", "alone"))
        for tick in range(120):
            agent = f"f{tick % 6}"
            before = asked.hash()
            for method in "agent.explain", "agent.history", "agent.plan", "agent.get", "plan.solve":
                asked.call(method, id=agent)
            asked.call("agent.list", where="exists(bushes)")
            self.assertEqual(asked.hash(), before)
            self.assertEqual(without_runs(asked.step()), without_runs(alone.step()))
        self.assertEqual(asked.hash(), alone.hash())
        self.assertGreater(len(started(alone.events)), 30)


class History(MethodCase):
    def history(self, world):
        return world.call("agent.history", id=1)["history"]

    def test_state_changes_with_ticks_and_causes(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.step(3)
        world.call("agent.event", event="knock")
        world.step()
        events = world.events
        keys = ("type", "machine", "from", "to", "cause")
        self.assertEqual([[entry[key] for key in keys] for entry in self.history(world)],
                         [[event[key] for key in keys] for event in events])
        self.assertEqual([entry["tick"] for entry in self.history(world)],
                         [event["tick"] for event in events])

    def test_its_length_is_a_setting(self):
        for length, kept in (None, 32), (3, 3), (0, 0):
            world = self.world(DOOR, name=str(length), history=length)
            world.spawn("door", 1)
            for state in ["ajar", "open"] * 20:
                world.call("agent.transition", id=1, machine="latch", to=state)
            self.assertEqual([entry["to"] for entry in self.history(world)],
                             (["ajar", "open"] * 20)[40 - kept:])

    def test_choices(self):
        world = self.world(CAT)
        world.spawn("cat", 1)
        world.step()
        world.set(1, hunger=0)
        world.step(5)
        self.assertEqual([(entry["type"], entry["utility"], entry["from"], entry["to"])
                          for entry in self.history(world) if entry["type"] != "action"],
                         [("choice", "mood", None, "feed"), ("choice", "mood", "feed", "rest")])

    def test_plans(self):
        world = self.world(worker(actions=["forage", "eat"]))
        world.spawn("worker", 1)
        world.step(3)
        self.assertEqual([(entry["type"], entry["goal"]) for entry in self.history(world)],
                         [("plan.failed", "wood"), ("plan", "food")])
