"""Machines, utilities and planners under one another."""

from acting import ActingCase, changes, names
from harness import ended, of_type, started

PIE = {"pick": {"effects": ["apple = true"]},
       "bake": {"requires": "apple", "effects": ["pie = true", "apple = false"]}}


def then_report(task):
    """A machine that runs the task and moves to a state that is named after how it ended."""
    return {"top": {"states": {
        "running": {"run": task, "transitions": [{"on": "done", "to": "succeeded"},
                                                 {"on": "failed", "to": "gave_up"}]},
        "succeeded": {}, "gave_up": {}}}}


def switch(events):
    return ended(events), started(events)


class AllThree(ActingCase):
    def cook(self):
        return self.stage(
            facts={"apple": False, "pie": False, "hunger": 1, "night": False},
            actions={"pick": {**PIE["pick"], "on_end": ["emit('end_action')"]},
                     "bake": PIE["bake"], "idle": {}, "sleep": {}},
            goals={"fed": {"wants": "pie", "on_end": ["emit('end_goal')"]}},
            utilities={"daily": {"options": {"eat": {"run": "fed", "weight": "hunger"},
                                             "rest": {"run": "idle", "weight": 0.5}}}},
            machines={"life": {"states": {
                "awake": {"run": "daily", "on_leave": ["emit('leave')"],
                          "transitions": [{"when": "night", "to": "asleep"}]},
                "asleep": {"run": "sleep", "next": "awake"}}}})

    def test_the_machine_picks_the_mode_the_utility_the_goal_and_the_planner_the_steps(self):
        world = self.cook()
        start = world.step_until("action.start", action="pick", limit=1)
        agent = world.agent("a")
        self.assertEqual((agent["states"], agent["goal"]), ({"life": "awake"}, "fed"))
        world.report(start)
        world.report(world.step_until("action.start", action="bake", limit=1))
        events = world.step(3)
        self.assertEqual((len(of_type(events, "goal.done")), started(events)), (1, ["idle"]))
        history = world.call("agent.history", id="a")["history"]
        self.assertEqual([entry["type"] for entry in history],
                         ["state", "choice", "plan", "action", "action", "choice"])

    def test_leaving_cancels_innermost_first_and_the_new_task_starts_in_the_same_think(self):
        world = self.cook()
        world.step()
        world.set("a", night=True)
        events = world.step()
        self.assertEqual(names(events), ["end_action", "end_goal", "leave"])
        self.assertEqual(switch(events), ([("pick", "cancelled")], ["sleep"]))
        self.assertIsNone(world.agent("a")["goal"])

    def test_a_better_option_cancels_a_goal(self):
        world = self.cook()
        world.step()
        world.set("a", hunger=0.1)
        events = world.step(90)
        self.assertEqual(names(events), ["end_action", "end_goal"])
        self.assertEqual(switch(events), ([("pick", "cancelled")], ["idle"]))

    def test_asking_why_changes_neither_the_run_nor_its_hash(self):
        hashes = []
        for asking in (False, True):
            world = self.stage(
                "simulated", ids="ab", facts={"apple": False, "pie": False},
                queries={"others": {"brain": "actor", "cache": 1}},
                actions={**PIE, "roam": {"target": "position + vec3(random(), 0, 0)"}},
                goals={"fed": {"wants": "pie", "on_end": ["pie = false"]}},
                utilities={"daily": {"choice": "weighted_all", "options": {
                    "eat": {"run": "fed", "weight": "random()"},
                    "wander": {"run": "roam", "for": {"other": "others"}}}}},
                machines={"life": {"states": {"awake": {
                    "run": "daily", "transitions": [{"when": "random() < 0.1", "to": "awake"}]}}}})
            for _ in range(60):
                if asking:
                    world.call("agent.explain", id="a")
                world.step()
            hashes.append((world.hash(), switch(world.events)))
        self.assertEqual(hashes[0], hashes[1])


class Endings(ActingCase):
    def outcome(self, task, facts=None, **brain):
        world = self.stage("simulated", facts={"apple": False, "pie": False, "rich": False},
                           spawn={"facts": facts or {}}, run="top",
                           actions={**PIE, "slow": {"duration": 9, "timeout": 0.1}},
                           goals={"fed": {"wants": "pie"}, "wealth": {"wants": "rich"},
                                  "barred": {"wants": "pie", "when": "rich"}},
                           machines={**then_report(task), **brain.pop("machines", {})}, **brain)
        world.step(20)
        return world.agent("a")["states"]["top"]

    def test_an_action_fails_on_any_end_but_done_and_when_it_cannot_start(self):
        self.assertEqual([self.outcome(task) for task in ("pick", "slow", "bake")],
                         ["succeeded", "gave_up", "gave_up"])

    def test_a_goal_fails_without_a_plan_or_when_it_may_not_be_pursued(self):
        self.assertEqual([self.outcome(task) for task in ("fed", "wealth", "barred")],
                         ["succeeded", "gave_up", "gave_up"])

    def test_a_goal_that_holds_already_is_done(self):
        self.assertEqual(self.outcome("wealth", {"rich": True}), "succeeded")

    def test_a_planner_ends_as_its_choice_does_and_fails_with_none(self):
        for goals, state in ((["wealth", "fed"], "succeeded"), (["wealth"], "gave_up")):
            self.assertEqual(self.outcome("p", planners={"p": {"goals": goals}}), state)

    def test_a_utility_ends_as_its_choice_does_and_fails_with_none(self):
        for task, state in (("fed", "succeeded"), ("slow", "gave_up"), ("bake", "gave_up")):
            utilities = {"u": {"options": {"only": {"run": task}}}}
            self.assertEqual(self.outcome("u", utilities=utilities), state, task)

    def test_a_machine_never_ends(self):
        machines = {"inner": {"states": {"only": {"run": "pick"}}}}
        self.assertEqual(self.outcome("inner", machines=machines), "running")

    def test_a_task_that_has_ended_and_is_still_selected_starts_again(self):
        world = self.stage(actions={"work": {}}, machines={"m": {"states": {"A": {"run": "work"}}}})
        world.report(world.step_until("action.start"))
        self.assertEqual(switch(world.step(2)), ([("work", "done")], ["work"]))

    def test_a_cycle_of_tasks_is_refused(self):
        error = self.client.error("brain.put", brain={
            "name": "loop", "run": "m", "machines": {"m": {"states": {"A": {"run": "u"}}}},
            "utilities": {"u": {"options": {"o": {"run": "m"}}}}})
        self.assertRegex(error.message, "cycle|itself")


class Nesting(ActingCase):
    def test_a_machine_under_a_utility_restarts_when_it_is_chosen_again(self):
        world = self.stage(
            facts={"alarm": False}, actions={"walk": {}, "look": {}, "flee": {}},
            machines={"patrol": {"states": {
                "out": {"run": "walk", "next": "watch"},
                "watch": {"run": "look", "on_leave": ["emit('leave')"]}}}},
            utilities={"mind": {"options": {
                "duty": {"run": "patrol"}, "run": {"run": "flee", "group": 1, "while": "alarm"}}}})
        world.report(world.step_until("action.start", action="walk"))
        self.assertEqual(started(world.step(2)), ["look"])
        world.set("a", alarm=True)
        events = world.step()
        self.assertEqual((names(events), started(events)), (["leave"], ["flee"]))
        self.assertEqual(world.agent("a")["states"], {})
        world.set("a", alarm=False)
        events = world.step(2)
        self.assertEqual((changes(events), started(events)), ([(None, "out")], ["walk"]))

    def test_names_reach_through_a_utility_a_machine_and_a_goal(self):
        world = self.stage(
            ids=range(70), facts={"seen": False}, queries={"trees": {"tag": "tree"}},
            actions={"visit": {"target": "tree", "effects": ["seen = true"]}, "shrug": {}},
            goals={"see": {"wants": "seen"}},
            machines={"errand": {"states": {"going": {"run": "inner"}}}},
            utilities={
                "outer": {"options": {"o": {"run": "errand", "for": {"tree": "trees"}}}},
                "inner": {"options": {
                    "near": {"run": "see"},
                    "far": {"run": "shrug", "group": 1, "when": "distance(tree) > 5"}}}})
        self.plant(world, "oak", 3)
        self.assertEqual(started(world.step(5), target="oak"), ["visit"] * 70)
        world.set(69, position=[-9, 0, 0])
        self.assertEqual(started(world.step(5)), ["shrug"])

    def test_two_options_that_run_one_task_restart_it(self):
        world = self.stage(facts={"x": 0}, actions={"move": {"params": {"pace": "params.pace"}}},
                           utilities={"mind": {"options": {
                               "walk": {"run": "move", "params": {"pace": 1}},
                               "dash": {"run": "move", "params": {"pace": 5}, "weight": "x"}}}})
        world.step()
        world.set("a", x=9)
        world.step()
        self.assertEqual([event["params"] for event in of_type(world.events, "action.start")],
                         [{"pace": 1}, {"pace": 5}])

    def test_an_event_reaches_nested_and_side_by_side_machines(self):
        def listening(**calm):
            return {"states": {"calm": {"transitions": [{"on": "bang", "to": "startled"}], **calm},
                               "startled": {}}}
        world = self.stage(run=["outer", "mood"], machines={
            "outer": {"states": {"only": {"run": "inner"}}},
            "inner": listening(), "mood": listening()})
        world.step()
        world.call("agent.event", event="bang")
        self.assertEqual(world.agent("a")["states"],
                         {"outer": "only", "inner": "startled", "mood": "startled"})

    def test_a_machine_at_the_side_leaves_the_action_alone(self):
        world = self.stage(run=["body", "mood"], actions={"work": {}}, machines={
            "body": {"states": {"busy": {"run": "work"}}},
            "mood": {"states": {"up": {"transitions": [{"to": "down"}]},
                                "down": {"transitions": [{"to": "up"}]}}}})
        events = world.step(5)
        self.assertEqual(switch(events), ([], ["work"]))
        self.assertEqual(len(of_type(events, "state", machine="mood")), 6)

    def test_only_one_of_the_machines_side_by_side_may_act(self):
        busy = {"states": {"busy": {"run": "work"}}}
        error = self.client.error("brain.put", brain={
            "name": "torn", "actions": {"work": {}}, "run": ["p", "q"],
            "machines": {"p": busy, "q": busy}})
        self.assertIn("run", error.path)

    def test_a_think_runs_sensors_then_events_then_the_action_then_the_root(self):
        world = self.stage(
            sensors={"s": ["emit('sensor')", "send(self, 'ping')"]},
            actions={"work": {"on_think": ["emit('action')"]}}, run=["ear", "body"],
            machines={"body": {"states": {"A": {"run": "work", "on_think": ["emit('root')"]}}},
                      "ear": {"states": {"A": {"transitions": [
                          {"on": "ping", "to": "A", "then": ["emit('event')"]}]}}}})
        world.step()
        self.assertEqual(names(world.step()), ["sensor", "event", "action", "root"])


class Interruption(ActingCase):
    def busy(self, interruptible, task="toil"):
        """Starts `toil`, whose rivals wait for a fact each."""
        world = self.stage(
            facts={"base": 1, "better": 0, "urgent": 0, "quit": False, "fit": True, "paid": False},
            actions={"toil": {"interruptible": interruptible, "effects": ["paid = true"]},
                     "play": {}, "flee": {}},
            goals={"wage": {"wants": "paid"}},
            utilities={"mind": {"options": {
                "work": {"run": task, "weight": "base", "while": "fit", "inertia_time": 0.1},
                "fun": {"run": "play", "weight": "better"},
                "danger": {"run": "flee", "weight": "urgent", "group": 1}}}},
            machines={"life": {"states": {
                "on": {"run": "mind", "transitions": [{"when": "quit", "to": "off"}]}, "off": {}}}})
        return world, world.step_until("action.start", action="toil", limit=1)

    def test_who_may_cancel_what(self):
        rivals = ({"base": 0}, {"better": 9}, {"urgent": 1}, {"fit": False}, {"quit": True})
        for interruptible, first_that_may in ((True, 0), ("urgent", 2), (False, 3)):
            for task in ("toil", "wage"):
                for index, facts in enumerate(rivals):
                    with self.subTest(interruptible=interruptible, task=task, facts=facts):
                        world, _ = self.busy(interruptible, task)
                        world.set("a", **facts)
                        self.assertEqual(ended(world.step(10)),
                                         [("toil", "cancelled")] * (index >= first_that_may))

    def test_the_rival_starts_as_soon_as_the_action_ends(self):
        world, start = self.busy(False)
        world.set("a", urgent=1)
        world.step(5)
        world.report(start)
        self.assertEqual(switch(world.step()), ([("toil", "done")], ["flee"]))

    def test_a_request_always_cancels(self):
        world, _ = self.busy(False)
        world.call("agent.transition", id="a", machine="life", to="off")
        self.assertEqual(ended(world.step()), [("toil", "cancelled")])

    def test_an_uninterruptible_action_outlives_its_context(self):
        world = self.stage(queries={"trees": {"tag": "tree", "within": 5}},
                           actions={"flee": {"target": "tree.position", "interruptible": False},
                                    "idle": {}},
                           utilities={"mind": {"options": {
                               "run": {"run": "flee", "for": {"tree": "trees"}},
                               "rest": {"run": "idle", "weight": 0.1}}}})
        self.plant(world, "oak", 1)
        start = world.step_until("action.start", action="flee", limit=1)
        world.set("oak", position=[99, 0, 0])
        self.assertEqual(world.step(10), [])
        world.report(start)
        self.assertEqual(started(world.step()), ["idle"])
