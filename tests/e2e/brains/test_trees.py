"""Behaviour trees. test_random_trees.py compares their nodes with a plain interpreter."""

import json

from acting import ActingCase, names, whole
from harness import clockwork, of_type

ACTIONS = {name: {} for name in ("kick", "enter", "patrol", "attack")}


def traced(name, node):
    return {**node, "on_start": [f"emit('+{name}')"],
            "on_end": [f"emit('-{name}', result = event.result)"]}


def story(events):
    """What was emitted, started and ended, in order."""
    words = {"emit": "{name}", "action.start": "start {action}", "action.end": "{result} {action}"}
    return [words[event["type"]].format(**event) for event in events if event["type"] in words]


def starts(events):
    return of_type(events, "action.start")


class TreeCase(ActingCase):
    def tree(self, root, mode="external", trees=None, **brain):
        return self.stage(mode, **{"actions": ACTIONS, "facts": {"alarm": False, "n": 0},
                                   "trees": {"main": root, **(trees or {})}, **brain})

    def statuses(self, world):
        tree = world.call("agent.explain", id="a")["trees"][0]
        return {node["path"]: node["status"] for node in tree["nodes"]}


class Traps(TreeCase):
    def test_a_takeover_cancels_down_to_the_leaf_first_and_ends_each_node_once(self):
        leaf = traced("leaf", {"run": "patrol", "retry": 3, "timeout": 50})
        world = self.tree(
            {"reactive": True, "selector": [
                traced("fight", {"sequence": [{"if": "alarm"}, "attack"]}),
                traced("loop", {"repeat": "forever", "result": "invert", "sequence": ["inner"]})]},
            trees={"inner": traced("both", {"parallel": [leaf, traced("wait", {"wait": 99})]})})
        world.step(3)
        world.set("a", alarm=True)
        events = world.step(3)
        self.assertEqual(story(events), ["cancelled patrol", "-leaf", "-wait", "-both", "-loop",
                                         "+fight", "start attack"])
        self.assertEqual({event["data"]["result"] for event in of_type(events, "emit")
                          if "data" in event}, {"cancelled"})

    def test_an_earlier_branch_that_would_fail_at_once_disturbs_nothing(self):
        world = self.tree(
            {"reactive": True, "selector": [
                traced("a", {"sequence": [{"do": ["n += 1", "emit('tried')"]}, {"if": "alarm"}]}),
                {"run": "attack"}, {"run": "safe"}, {"if": "not alarm", "result": "invert"},
                {"for": {"foe": "foes"}, "each": "kick", "result": "failed"}, "patrol"]},
            actions={**ACTIONS, "attack": {"target": "foes"}}, queries={"foes": {"tag": "foe"}},
            goals={"safe": {"wants": "n < 0", "when": "alarm"}})
        self.assertEqual(story(world.step()), ["+a", "tried", "-a", "start patrol"])
        self.assertEqual(world.step(10), [])
        self.assertEqual(world.facts("a")["n"], 1)

    def test_nor_does_a_machine_that_would_fail_at_once(self):
        ends = {"no": {"final": "failed"}, "go": {"run": "attack"}}
        for first in [
            {"transitions": [{"when": "alarm and state_time == 0", "to": "go", "else": "no"}]},
            {"on_enter": ["n = alarm ? 1 : 0", "if n == 0: goto('no')", "if n == 1: next()"],
             "next": "go"},
            {"run": "attack", "transitions": [{"on": "failed", "to": "no"}]},
            {"run": "check", "params": {"armed": "alarm"}, "next": "go",
             "transitions": [{"on": "failed", "to": "go", "then": ["goto('no')"]}]},
        ]:
            with self.subTest(first):
                trees = {"check": {"if": "params.armed"}} if "params" in first else {}
                world = self.tree({"reactive": True, "selector": ["raid", "patrol"]}, trees=trees,
                                  machines={"raid": {"states": {"first": first, **ends}}},
                                  actions={**ACTIONS, "attack": {"requires": "alarm"}})
                self.assertEqual(story(world.step()), ["start patrol"])
                self.assertEqual(world.step(5), [])
                world.set("a", alarm=True)
                self.assertEqual(story(world.step()), ["cancelled patrol", "start attack"])

    def test_nor_does_a_repeat_whose_later_pass_would_fail(self):
        count = {"repeat": 3, "sequence": [{"do": ["n += 1"]}, {"if": "n < 3"}]}
        world = self.tree({"reactive": True,
                           "selector": [{"sequence": [{"do": ["n = 0"]}, count]}, "patrol"]})
        self.assertEqual(story(world.step(5)), ["start patrol"])

    def test_nor_does_a_tree_that_would_resume_only_to_fail(self):
        world = self.tree({"reactive": True,
                           "selector": [{"run": "raid", "while": "n == 0"}, "patrol"]},
                          trees={"raid": {"resume": True, "while": "not alarm", "run": "attack"}})
        world.step()
        world.set("a", n=1)
        self.assertEqual(story(world.step()), ["cancelled attack", "start patrol"])
        world.set("a", n=0, alarm=True)
        self.assertEqual(world.step(5), [])

    def test_a_branch_that_sets_what_it_then_tests_takes_over(self):
        world = self.tree(
            {"reactive": True, "selector": [
                {"sequence": [{"do": ["foe = nearest(foes)"]}, {"if": "foe != null"}, "attack"]},
                "patrol"]},
            facts={"foe": {"type": "agent"}}, queries={"foes": {"tag": "tree"}},
            actions={**ACTIONS, "attack": {"target": "foe"}})
        world.step(2)
        self.plant(world, "oak", 3)
        self.assertEqual(story(world.step()), ["cancelled patrol", "start attack"])

    def test_retry_repeats_its_own_node_and_counts_afresh(self):
        world = self.tree({"sequence": [{"do": ["emit('first')"]}, {"run": "kick", "retry": 2}]})
        for _ in range(7):
            world.report(world.step_until("action.start"), "failed")
        tries = ["start kick", "failed kick"] * 3
        self.assertEqual([word for word in story(world.events) if word != "first"][:12], tries * 2)
        self.assertEqual(story(world.events)[:8], ["first", *tries, "first"])
        self.assertEqual(names(world.events).count("first"), 3)


class Nodes(TreeCase):
    def test_a_breach(self):
        world = self.tree(
            {"sequence": [{"run": "walk_to", "params": {"spot": "vec3(1, 0, 0)"}},
                          {"selector": [{"if": "alarm"}, {"run": "kick", "retry": 2}]},
                          {"do": ["emit('bark')"]}, {"wait": 0.5}, "enter"]},
            "simulated", actions={**ACTIONS, "walk_to": {"target": "params.spot"}},
            think={"every": 5})
        enter = world.step_until("action.start", action="enter")
        self.assertEqual(story(world.events), ["start walk_to", "done walk_to", "start kick",
                                               "done kick", "bark", "start enter"])
        self.assertEqual(starts(world.events)[0]["params"], {"spot": [1, 0, 0]})
        self.assertEqual(enter["tick"] - of_type(world.events, "emit")[0]["tick"], 15)

    def test_a_running_leaf_does_not_think(self):
        world = self.tree({"sequence": ["kick", {"wait": 2}, {"wait_for": "go"}]})

        def thinks():
            return self.client.call("server.stats")["worlds"][0]["thinks"]

        world.report(starts(world.step(50))[0])
        world.step(100)
        self.assertEqual(thinks(), 3)

    def test_a_random_order_runs_each_once_and_favours_none(self):
        world = self.tree({"order": "random", "sequence": [
            {"do": [f"emit('{name}')"]} for name in "abc"]})
        orders = ["".join(names(world.step())) for _ in range(240)]
        self.assertEqual(len(set(orders)), 6)
        self.assertTrue(all(sorted(order) == list("abc") for order in orders))
        self.assertGreater(min(map(orders.count, orders)), 20)

    def test_a_branch_chosen_by_chance_goes_on_to_run(self):
        world = self.tree({"reactive": True, "selector": [
            {"sequence": [{"if": "random() < 0.2"}, {"do": ["emit('luck')"]}]}, "patrol"]})
        told = story(world.step(200))
        after = [told[index + 1] for index, word in enumerate(told) if word == "cancelled patrol"]
        self.assertGreater(len(after), 10)
        self.assertEqual(set(after), {"luck"})

    def test_a_takeover_waits_for_an_uninterruptible_action(self):
        world = self.tree({"reactive": True, "selector": [{"run": "attack", "when": "alarm"},
                                                          {"sequence": ["kick", "enter"]}]},
                          actions={**ACTIONS, "kick": {"interruptible": False}})
        kick = starts(world.step())[0]
        world.set("a", alarm=True)
        self.assertEqual(world.step(3), [])
        world.report(kick)
        self.assertEqual(story(world.step()), ["done kick", "start attack"])

    def test_for_keeps_its_list_and_skips_who_has_gone(self):
        world = self.tree({"sequence": [{"for": {"tree": "wood"}, "each": "kick"}, "enter"]},
                          queries={"wood": {"tag": "tree"}},
                          actions={**ACTIONS, "kick": {"target": "tree"}})
        for x, name in enumerate(["ash", "elm", "oak"]):
            self.plant(world, name, x + 1)
        first = starts(world.step())[0]
        world.set("a", position=[9, 0, 0])
        world.call("agent.remove", ids=["elm"])
        world.report(first)
        world.report(starts(world.step())[0])
        world.step()
        self.assertEqual([start.get("target") for start in starts(world.events)],
                         ["ash", "oak", None])

    def test_params_hide_outer_ones_for_a_while(self):
        world = self.tree({"run": "inner", "params": {"pace": 1}}, "simulated", trees={"inner": {
            "sequence": [{"run": "kick", "params": {"pace": "params.pace + 1"}}, "enter"]}})
        self.assertEqual([start["params"] for start in starts(world.step(3))],
                         [{"pace": 2}, {"pace": 1}, {"pace": 2}])

    def test_a_sent_event_reaches_a_brain_without_machines(self):
        world = self.tree({"sequence": [{"do": ["send(self, 'hit', force = 3)"]},
                                        {"wait_for": "hit", "then": ["n = event.force"]}, "kick"]},
                          events={"hit": {"force": 0}})
        self.assertEqual(story(world.step(2)), ["start kick"])
        self.assertEqual(world.facts("a")["n"], 3)

    def test_when_chooses_among_events(self):
        world = self.tree({"repeat": "forever", "wait_for": "hit", "when": "event.force > 1",
                           "then": ["n += event.force"]}, events={"hit": {"force": 0}})
        for force in [1, 2, 3] * 20:
            world.call("agent.event", event="hit", data={"force": force})
        self.assertEqual(world.facts("a")["n"], 100)

    def test_a_loop_that_takes_no_time_stops_at_the_chain_limit(self):
        world = self.tree({"name": "count", "repeat": 40, "do": ["n += 1"]})
        capped, = of_type(world.step(), "chain.capped")
        self.assertEqual((capped["machine"], capped["trail"], world.facts("a")["n"]),
                         ("main", ["count"], 32))
        world.step()
        self.assertEqual(world.facts("a")["n"], 40)


class AmongOtherTasks(TreeCase):
    def test_goals_in_a_sequence_are_ordered(self):
        world = self.tree(
            {"sequence": ["fed", "rested", {"do": ["emit('both')"]}, {"wait": 9}]}, "simulated",
            facts={"food": whole(0, 9), "slept": False},
            actions={"sleep": {"effects": ["slept = true"]}, "eat": {"effects": ["food += 1"]}},
            goals={"rested": {"wants": "slept"}, "fed": {"wants": "food >= 2"}})
        self.assertEqual([word for word in story(world.step(9)) if not word.startswith("done")],
                         ["start eat", "start eat", "start sleep", "both"])

    def test_a_machine_hears_how_a_tree_ended(self):
        world = self.tree({"sequence": ["kick", {"wait_for": "go"}, {"if": "alarm"}]}, machines={
            "life": {"states": {
                "busy": {"run": "main", "transitions": [{"on": "failed", "to": "sorry"}]},
                "sorry": {}}}})
        world.report(starts(world.step())[0])
        world.step()
        world.call("agent.event", event="go")
        self.assertEqual(world.agent("a")["states"], {"life": "sorry"})

    def test_a_utility_passes_over_a_tree_that_would_fail(self):
        world = self.tree({"sequence": [{"if": "alarm"}, "attack"]}, utilities={
            "mood": {"options": {"fight": {"run": "main", "weight": 9},
                                 "idle": {"run": "patrol"}}}})
        self.assertEqual(story(world.step(3)), ["start patrol"])
        world.set("a", alarm=True)
        self.assertEqual(story(world.step()), ["cancelled patrol", "start attack"])

    def test_a_machine_beneath_a_tree_takes_events_and_requests(self):
        world = self.tree({"sequence": [{"parallel": [{"wait": 0.1}, "door"]}, "enter"]}, machines={
            "door": {"states": {"shut": {"transitions": [{"on": "knock", "to": "ajar"}]},
                                "ajar": {"next": "open"}, "open": {"final": "done"}}}})
        world.step(5)
        world.call("agent.event", event="knock")
        world.call("agent.transition", id="a", machine="door")
        self.assertEqual(story(world.step()), ["start enter"])

    def test_resume_carries_on_after_a_flinch(self):
        haul = {"resume": True, "sequence": ["kick", traced("rest", {"wait": 1}), "enter"]}
        world = self.tree({"reactive": True, "selector": [{"run": "attack", "when": "alarm"},
                                                          "haul"]}, trees={"haul": haul})
        world.report(starts(world.step())[0])
        world.step(10)
        world.set("a", alarm=True)
        attack = starts(world.step(100))[0]
        world.set("a", alarm=False)
        world.report(attack)
        self.assertEqual(story(world.step(20)), ["done attack", "+rest"])
        self.assertEqual(story(world.step()), ["-rest", "start enter"])


class Tools(TreeCase):
    ROOT = {"sequence": [{"selector": [{"if": "alarm"}, {"do": []}]},
                         {"name": "force", "run": "kick", "timeout": 2}, "enter"]}

    def test_explain_and_get(self):
        world = self.tree(self.ROOT)
        world.step(31)
        self.assertEqual(self.statuses(world), {
            "": "running", "sequence[0]": "done", "sequence[0].selector[0]": "failed",
            "sequence[0].selector[1]": "done", "sequence[1]": "running", "sequence[2]": "idle"})
        self.assertEqual(world.call("agent.explain", id="a")["trees"][0]["nodes"][4], {
            "path": "sequence[1]", "name": "force", "parent": 0, "kind": "run", "text": "kick",
            "status": "running", "timeout": 1})
        self.assertEqual(world.agent("a")["trees"], {"main": ["force"]})

    def test_explain_names_the_key_that_keeps_a_branch_from_starting(self):
        world = self.tree({"reactive": True, "selector": [
            {"run": "kick", "params": {"force": "n + 1"}, "when": "params.force > random() + 1"},
            {"run": "attack", "while": "alarm"}, {"if": "alarm", "cooldown": 9}, "patrol",
            "enter"]})
        world.step()
        before = world.hash()
        nodes = world.call("agent.explain", id="a")["trees"][0]["nodes"]
        self.assertEqual([node.get("blocked_by") for node in nodes],
                         [None, "when", "while", "cooldown", None, None])
        self.assertEqual(world.hash(), before)

    def test_a_fact_called_trees_is_still_a_field(self):
        world = self.stage(facts={"trees": 3})
        self.assertEqual(world.call("agent.get", id="a", fields=["trees"])["facts"], {"trees": 3})

    def upgrade(self, world, root):
        self.client.call("brain.put", worlds=[world.name], brain={
            "name": "actor", "think": {"every": 0}, "facts": {"alarm": False, "n": 0},
            "actions": ACTIONS, "trees": {"main": root}})

    def test_nodes_carry_over_by_path_and_name(self):
        rest = {"name": "rest", "wait": 1}
        world = self.tree({"parallel": [{"sequence": ["kick", "enter"]}, {"sequence": [rest]}]})
        world.report(starts(world.step())[0])
        world.step(9)
        self.upgrade(world, {"parallel": [
            {"do": ["emit('new')"]}, {"sequence": ["patrol", "kick", "enter"]},
            {"sequence": [{"wait": 5}, rest, {"do": ["emit('rested')"]}]}]})
        self.assertEqual(story(world.step(20)), ["new"])
        self.assertEqual(story(world.step()), ["rested"])

    def test_a_node_that_has_gone_is_cancelled_and_its_list_starts_again(self):
        world = self.tree({"sequence": [{"do": ["emit('first')"]}, traced("k", {"run": "kick"})]})
        world.step()
        self.upgrade(world, {"sequence": [{"do": ["emit('first')"]}, "enter"]})
        self.assertEqual(story(world.step()), ["cancelled kick", "-k", "first", "start enter"])

    def check(self, root, **brain):
        brain = {"name": "b", "facts": {"alarm": False}, "actions": ACTIONS, "run": "t",
                 "queries": {"q": {"values": [1]}}, "events": {"hit": {"force": 0}},
                 **brain, "trees": {"t": root, **brain.get("trees", {})}}
        return self.client.call("brain.check", brain=brain)

    def test_mistakes_have_their_place(self):
        deep = "kick"
        for _ in range(32):
            deep = {"sequence": [deep]}
        twice = {f"t{index}": {"sequence": [f"t{index + 1}"] * 2} for index in range(20)}
        bind = {"run": "idle", "params": {"x": 1}}
        for root, path, words, *more in [
                ({}, "t", "needs one of"), ({"if": "alarm", "run": "kick"}, "t.if", "'when'"),
                ({"sequence": ["kik"]}, "t.sequence[0]", "'kick'"),
                ({"selector": []}, "t.selector", "at least one"),
                ({"sequence": [{"wiat": 1}]}, "t.sequence[0].wiat", "'wait'"),
                ({"wait": -1}, "t.wait", "negative"), ({"if": 3}, "t.if", "bool"),
                ({"run": "kick", "until": "any"}, "t.until", "'parallel'"),
                ({"run": "kick", "repeat": "always"}, "t.repeat", "forever"),
                ({"sequence": [{"wait": 1, "resume": True}]}, "t.sequence[0].resume", "whole"),
                ({"for": {"x": "q"}}, "t", "'each'"),
                ({"for": {"x": "q", "y": "q"}, "each": "kick"}, "t.for", "one name"),
                ({"for": {"x": "z"}, "each": "kick"}, "t.for.x", "query"),
                ({"do": ["emit('x', f = event.force)"]}, "t.do", "'wait_for'"),
                ({"do": ["next()"]}, "t.do[0]", "state"),
                ({"wait_for": "done"}, "t.wait_for", "state"),
                ({"sequence": [{"wait": 1, "name": "x"}] * 2}, "t.sequence[1].name", "already"),
                ({"sequence": ["kick", "t"]}, "t.sequence[1]", "cycle"),
                ({"parallel": ["kick", {"selector": ["enter"]}]}, "t.parallel[1]", "action"),
                ({"parallel": ["idle", "idle"]}, "t.parallel[1]", "one instance",
                 {"idle": {"wait": 1}}),
                ({"parallel": [bind, {"if": "params.x > 0"}]}, "t.parallel[1]", "'params.x'",
                 {"idle": {"wait": 1}}),
                (deep, "t" + ".sequence[0]" * 31 + ".sequence", "32"),
                ("t0", "t5", "65535", {**twice, "t20": {"do": []}})]:
            with self.subTest(words=words, path=path):
                error = self.check(root, trees=more[0] if more else {})["errors"][0]
                self.assertIn(words, error["message"])
                self.assertEqual(error["path"][:200], f"trees.{path}"[:200])

    def test_warnings(self):
        for root, path, words in [
                ({"selector": [{"wait": 1}, "kick"]}, "selector[1]", "never fails"),
                ({"sequence": [{"run": "kick", "repeat": "forever"}, "enter"]}, "sequence[1]",
                 "never done"),
                ({"reactive": True, "sequence": ["kick", "enter"]}, "reactive", "nothing"),
                ({"wait": 1, "retry": 1}, "retry", "never retried"),
                ({"do": [], "repeat": "forever"}, "repeat", "no time")]:
            with self.subTest(words=words):
                warning, = [each for each in self.check(root)["warnings"]
                            if each["path"].startswith("trees")]
                self.assertEqual(warning["path"], f"trees.t.{path}")
                self.assertIn(words, warning["message"])

    def test_graph_marks_final_states(self):
        states = {"try": {"next": "won"}, "won": {"final": "done"}}
        path = self.write("b.json", {"name": "b", "machines": {"m": {"states": states}}})
        self.assertIn('label="won (final: done)"', clockwork("graph", path).stdout)

    def test_graph(self):
        path = self.write("b.json", json.dumps({"name": "b", "facts": {"alarm": False},
                                                "actions": ACTIONS, "trees": {"t": self.ROOT}}))
        drawing = clockwork("graph", path).stdout
        for label in ["if alarm", "force: run kick, timeout", "selector", "runs"]:
            self.assertIn(f'label="{label}"', drawing)
