"""Utility choices in a running world."""

from collections import Counter

from acting import APPLES, ActingCase
from harness import ended, of_type, started


class Utilities(ActingCase):
    def choosing(self, options, mode="external", ids=("a",), every=0, **utility):
        """Each option runs an action of its own name."""
        return self.stage(mode, ids, facts={"x": 0, "y": 0}, think={"every": every},
                          actions={name: {} for name in options},
                          utilities={"mind": {**utility, "options": {
                              name: {"run": name, **keys} for name, keys in options.items()}}})

    def scores(self, world):
        return {option["name"]: option["score"]
                for option in world.call("agent.explain", id="a")["options"]}

    def test_curves_give_their_reference_values(self):
        world = self.choosing({
            "s": {"considerations": [{"input": "x", "curve": {"type": "logistic", "c": 0.5}}]},
            "e": {"considerations": [
                {"input": 0.5, "curve": {"type": "exponential", "m": 2, "b": -1}}]}})
        for x, y in ((0, 0.018819), (0.25, 0.121646), (0.5, 0.5), (0.75, 0.878354), (1, 0.981181)):
            world.set("a", x=x)
            self.assertAlmostEqual(self.scores(world)["s"], y, places=6)
        self.assertAlmostEqual(self.scores(world)["e"], 0.414214, places=6)

    def test_a_score_is_the_weight_times_the_product(self):
        world = self.choosing(
            {"o": {"weight": 2, "considerations": [{"input": 0.5}, {"input": 0.4}]}})
        self.assertAlmostEqual(self.scores(world)["o"], 0.4)

    def test_the_geometric_mean_has_no_bias_against_long_lists(self):
        world = self.choosing({"short": {"considerations": [{"input": 0.9}] * 2},
                               "long": {"considerations": [{"input": 0.9}] * 6}},
                              combine="geometric_mean")
        self.assertEqual([round(score, 9) for score in self.scores(world).values()], [0.9, 0.9])

    def test_weighted_choices_have_their_frequencies(self):
        options = {"best": {"weight": 1}, "good": {"weight": 0.8}, "poor": {"weight": 0.5}}
        for choice, weights in (({"method": "weighted_top_percent", "n": 25}, (1, 0.8, 0)),
                                ({"method": "weighted_top_n", "n": 2}, (1, 0.8, 0)),
                                ("weighted_all", (1, 0.8, 0.5)), ("highest", (1, 0, 0))):
            with self.subTest(choice):
                world = self.choosing(options, ids=range(5000), choice=choice)
                counts = Counter(started(world.step(3)))
                self.assertEqual(sum(counts.values()), 5000)
                for name, weight in zip(options, weights):
                    self.assertAlmostEqual(counts[name] / 5000, weight / sum(weights),
                                           delta=0.025 if weight else 0)

    def test_inertia_holds_off_a_rival_until_the_eighth_think(self):
        # Thinks are staggered, so have the choice start at one of the regular ones.
        world = self.choosing({"first": {"weight": "y"}, "rival": {"weight": "x"}}, every=0.1)
        world.step(6)
        world.set("a", y=0.8)
        start = world.step_until("action.start", action="first")
        world.set("a", x=1)
        self.assertEqual(world.step_until("action.start", action="rival")["tick"] - start["tick"],
                         8 * 3)

    def test_a_repetition_penalty_fades(self):
        world = self.choosing({"once": {"repetition_penalty": 0.3, "repetition_time": 2},
                               "other": {"weight": 0.8, "inertia": 9}})
        world.report(world.step_until("action.start", action="once"))
        self.assertEqual(started(world.step(30)), ["other"])
        self.assertAlmostEqual(self.scores(world)["once"], 1 - 0.15, delta=0.006)

    def test_scores_that_cross_by_a_hair_do_not_flip_the_choice(self):
        world = self.choosing({"left": {"weight": "0.5 + x"}, "right": {"weight": "0.5 - x"}})
        for tick in range(50):
            world.set("a", x=0.001 if tick % 2 else -0.001)
            world.step()
        self.assertEqual(started(world.events), ["right"])

    def test_a_more_urgent_group_beats_any_score(self):
        world = self.choosing({"rich": {"weight": 100}, "urgent": {"weight": "x", "group": 1}})
        world.step()
        world.set("a", x=0.01)
        events = world.step()
        self.assertEqual((ended(events), started(events)), ([("rich", "cancelled")], ["urgent"]))

    def test_a_choice_ends_with_its_context(self):
        world = self.stage(queries={"trees": {"tag": "tree", "within": 10}},
                           actions={"climb": {"target": "tree"}},
                           utilities={"mind": {"options": {"play": {
                               "run": "climb", "for": {"tree": "trees"}, "inertia": 9,
                               "considerations": [{"input": "distance(tree)", "max": 10}]}}}})
        self.plant(world, "near", 2)
        self.plant(world, "far", 8)
        world.step_until("action.start", target="far", limit=1)
        world.set("far", position=[50, 0, 0])
        world.step_until("action.start", target="near", limit=1)

    def test_a_goal_without_a_plan_gives_way(self):
        world = self.stage(facts={"rich": False}, actions={"rest": {}},
                           goals={"wealth": {"wants": "rich"}},
                           utilities={"mind": {"options": {"dream": {"run": "wealth", "weight": 9},
                                                           "idle": {"run": "rest"}}}})
        events = world.step(150)
        self.assertEqual([event["type"] for event in events], ["plan.failed", "action.start"])

    def option(self, world, name):
        options = world.call("agent.explain", id="a")["options"]
        return next(option for option in options if option["name"] == name)

    def test_every_other_curve_and_kind_of_bounds(self):
        cases = {"linear": ({"curve": {"m": -1, "b": 1}}, 0.75),
                 "quadratic": ({"curve": {"type": "quadratic", "k": 2}}, 0.0625),
                 "step": ({"curve": {"type": "step", "m": 2}}, 1),
                 "points": ({"curve": {"type": "points", "points": [[0, 1], [0.5, 0]]}}, 0.5),
                 "reversed": ({"min": "y + 1.25", "max": "y"}, 0.8),
                 "threshold": ({"min": 0.25, "max": 0.25}, 1)}
        world = self.choosing({name: {"considerations": [{"input": "x", **keys}]}
                               for name, (keys, _) in cases.items()})
        world.set("a", x=0.25)
        self.assertEqual(self.scores(world), {name: y for name, (_, y) in cases.items()})

    def test_when_is_read_at_the_start_and_while_throughout(self):
        world = self.choosing({"o": {"when": "x > 0", "while": "y == 0"}})
        self.assertEqual(world.step(2), [])
        world.set("a", x=1)
        self.assertEqual(started(world.step()), ["o"])
        world.set("a", x=0)
        self.assertEqual(world.step(2), [])
        world.set("a", x=1, y=1)
        events = world.step(3)
        self.assertEqual((ended(events), started(events)), ([("o", "cancelled")], []))

    def test_tags_allow_and_block(self):
        world = self.choosing({"o": {"required_tags": ["armed"], "blocking_tags": ["stunned"]}})
        self.assertEqual(world.step(), [])
        world.call("agent.set", agents=[{"id": "a", "add_tags": ["armed.bow"]}])
        self.assertEqual(started(world.step()), ["o"])
        world.call("agent.set", agents=[{"id": "a", "add_tags": ["stunned"]}])
        self.assertEqual(ended(world.step()), [("o", "cancelled")])

    def test_penalties_add_up_and_spare_the_running_option(self):
        world = self.choosing({"again": {"repetition_penalty": 0.2, "repetition_time": 1e6,
                                         "inertia": 0},
                               "other": {"weight": 0.5}})
        for _ in range(3):
            start = world.step_until("action.start", action="again", limit=1)
            self.assertAlmostEqual(self.scores(world)["again"], 1)
            world.report(start)
        self.assertEqual(started(world.step()), ["other"])
        self.assertAlmostEqual(self.option(world, "again")["penalty"], 0.6, places=4)

    def test_a_bias_fades_or_stays_and_cannot_raise_a_zero(self):
        world = self.choosing({"usual": {"inertia": 0}, "urged": {"weight": 0.5, "inertia": 0},
                               "never": {"weight": "x"}})
        world.step()
        world.call("agent.bias", ids=["a"], option="never", amount=9)
        world.call("agent.bias", ids=["a"], option="urged", amount=1, seconds=2)
        self.assertEqual(started(world.step(15)), ["urged"])
        self.assertAlmostEqual(self.option(world, "urged")["bias"], 0.75)
        self.assertEqual(started(world.step(90)), ["usual"])
        self.assertEqual(self.option(world, "urged")["bias"], 0)
        world.set("a", x=0.1)
        self.assertEqual(started(world.step()), ["never"])
        world.call("agent.bias", ids=["a"], option="never", clear=True)
        self.assertEqual(started(world.step(90)), ["usual"])

    def test_a_forced_goal_is_chosen_and_leaves_nothing_behind(self):
        names = "usual", "rare", "never"
        options = {"usual": {"group": 1, "inertia": 0, "inertia_time": 60},
                   "rare": {"group": 2, "weight": 0.1, "inertia_time": 60,
                            "repetition_penalty": 5, "repetition_time": 60},
                   "never": {"weight": "x"}}
        world = self.stage(
            "external", ("a",), think={"every": 0},
            facts={"x": 0, **{f"did_{name}": False for name in names}},
            actions={f"do_{name}": {"effects": [f"did_{name} = true"]} for name in names},
            goals={name: {"wants": f"did_{name}"} for name in names},
            utilities={"mind": {"options": {name: {"run": name, **options[name]}
                                            for name in names}}})
        world.step(5)
        for goal, expected in [("rare", "rare"), (None, "usual"), ("rare", "rare"),
                               ("usual", "usual"), ("never", "usual")]:
            world.call("agent.override", ids=["a"], force_goal=goal)
            world.step(5)
            self.assertEqual(world.call("agent.get", id="a")["action"]["name"], f"do_{expected}")
            self.assertEqual([option["name"]
                              for option in world.call("agent.explain", id="a")["options"]
                              if option["verdict"] == "chosen"], [expected])

    def test_beyond_the_limit_a_fading_bias_replaces_the_one_with_the_least_left(self):
        world = self.choosing({"usual": {}, "urged": {}})
        world.call("agent.bias", ids=["a"], option="usual", amount=0.25)
        world.call("agent.bias", ids=["a"], option="urged", amount=-5, seconds=9)
        world.call("agent.bias", ids=["a"], option="usual", amount=0.5, seconds=9)
        for count, usual, urged in (62, 0.75, 57), (1, 0.25, 58), (50, 0.25, 58):
            for _ in range(count):
                world.call("agent.bias", ids=["a"], option="urged", amount=1, seconds=9)
            self.assertEqual([self.option(world, name)["bias"] for name in ("usual", "urged")],
                             [usual, urged])

    def test_a_draw_is_repeated_only_when_the_choice_ends(self):
        world = self.choosing({"heads": {}, "tails": {}}, choice="weighted_all")
        for _ in range(30):
            [start] = of_type(world.step(10), "action.start")
            world.report(start)
        self.assertEqual(set(started(world.events)), {"heads", "tails"})

    def test_group_choice_overrides_the_method_for_its_group(self):
        world = self.choosing({"flee": {"group": 10, "when": "x > 0"},
                               "hide": {"group": 10, "when": "x > 0", "weight": 0.9},
                               "sing": {}, "dance": {}},
                              ids=range(50), choice="weighted_all", group_choice={"10": "highest"})
        self.assertEqual(set(started(world.step())), {"sing", "dance"})
        world.call("agent.set", ids=list(range(50)), columns={"x": [1] * 50})
        self.assertEqual(started(world.step()), ["flee"] * 50)

    def test_explain_goes_down_to_the_considerations_and_history_has_the_choice(self):
        world = self.choosing({"o": {"weight": 2, "considerations": [
            {"input": "x + 1", "max": 4, "curve": {"type": "quadratic", "k": 2}}]}})
        world.step()
        option = self.option(world, "o")
        self.assertEqual(option["considerations"], [
            {"input": "x + 1", "value": 1, "min": 0, "max": 4, "x": 0.25, "score": 0.0625}])
        self.assertEqual([option[key] for key in ("verdict", "running", "retained")],
                         ["chosen", True, 0.625])
        [entry] = world.call("agent.history", id="a")["history"]
        self.assertEqual((entry["type"], entry["to"], entry["tick"]), ("choice", "o", 1))


class Contexts(ActingCase):
    def test_every_combination_is_scored_and_the_task_reads_the_names(self):
        world = self.stage(
            other_facts=APPLES,
            queries={"trees": {"tag": "tree", "within": 10},
                     "amounts": {"values": [1, 2, 3], "where": "it <= tree.apples"}},
            actions={"pick": {"target": "tree", "params": {"take": "n", "say": "params.twice"}}},
            utilities={"mind": {"options": {"harvest": {
                "run": "pick", "for": {"tree": "trees", "n": "amounts"}, "weight": "n",
                "params": {"twice": "2 * n"}}}}})
        self.plant(world, "poor", 1, apples=1)
        self.plant(world, "rich", 5, apples=2)
        start = world.step_until("action.start", limit=1)
        self.assertEqual((start["target"], start["params"]),
                         ("rich", {"twice": 4, "take": 2, "say": 4}))
        self.assertEqual([(option["context"]["tree"], option["context"]["n"])
                          for option in world.call("agent.explain", id="a")["options"]],
                         [("poor", 1), ("rich", 1), ("rich", 2)])

    def test_a_point_stays_the_same_context_as_its_ring_moves(self):
        world = self.stage(queries={"spots": {"ring": {"radius": 5, "count": 4}}},
                           actions={"go": {"target": "spot"}},
                           utilities={"mind": {"options": {"east": {
                               "run": "go", "for": {"spot": "spots"}, "weight": "spot.x"}}}})
        self.assertEqual(world.step_until("action.start")["position"], [5, 0, 0])
        world.set("a", position=[0.25, 0, 0])
        self.assertEqual(world.step(3), [])
        world.set("a", position=[2, 0, 0])
        self.assertEqual(world.step(3), [])
        self.assertEqual([option["context"]["spot"]
                          for option in world.call("agent.explain", id="a")["options"]
                          if option["verdict"] == "chosen"], [[7, 0, 0]])

    def test_a_removed_agent_takes_its_context_along(self):
        world = self.stage(queries={"trees": {"tag": "tree"}},
                           actions={"admire": {"params": {"what": "tree"}}},
                           utilities={"mind": {"options": {"look": {
                               "run": "admire", "for": {"tree": "trees"}}}}})
        self.plant(world, "near", 1)
        self.plant(world, "far", 2)
        world.step()
        world.call("agent.remove", ids=["near"])
        self.assertEqual(world.step_until("action.start", limit=1)["params"], {"what": "far"})

    def test_an_action_is_unavailable_where_its_name_is_unbound(self):
        world = self.stage(queries={"trees": {"tag": "tree"}},
                           actions={"climb": {"target": "tree.position"}},
                           utilities={"mind": {"options": {
                               "unbound": {"run": "climb", "weight": 9},
                               "bound": {"run": "climb", "for": {"tree": "trees"}}}}})
        self.assertEqual(world.step(3), [])
        self.plant(world, "oak", 4)
        self.assertEqual(world.step_until("action.start", limit=1)["position"], [4, 0, 0])

    def test_contexts_are_capped_as_stated(self):
        world = self.stage(queries={"many": {"values": list(range(1, 101))}}, actions={"act": {}},
                           utilities={"mind": {"options": {"o": {
                               "run": "act", "for": {"p": "many", "q": "many"}}}}})
        self.assertEqual(len(world.call("agent.explain", id="a")["options"]),
                         self.client.call("server.info")["limits"]["contexts"])


class ActionSets(ActingCase):
    def put_set(self, name, weight):
        self.client.call("brain.put", brain={
            "name": name, "facts": {"x": 0}, "actions": {f"do_{name}": {}}, "utilities": {
                "mind": {"options": {name: {"run": f"do_{name}", "weight": weight}}}}})

    def test_included_sets_merge_and_an_option_is_overridden_key_by_key(self):
        self.put_set("work", 2)
        self.client.call("brain.put", brain={
            "name": "play", "actions": {"do_play": {}},
            "utilities": {"mind": {"options": {"play": {"run": "do_play"}}}}})
        self.assertEqual(started(self.stage(include=["work", "play"]).step()), ["do_work"])
        world = self.stage(include=["work", "play"],
                           utilities={"mind": {"options": {"play": {"weight": 3}}}})
        self.assertEqual(started(world.step()), ["do_play"])

    def test_another_brain_ends_the_action_and_keeps_facts_and_tags(self):
        self.put_set("work", 1)
        self.put_set("play", 1)
        world = self.stage(include=["work"], spawn={"facts": {"x": 7}, "tags": ["old"]})
        world.step()
        world.call("agent.set_brain", ids=["a"], brain="play")
        events = world.step()
        self.assertEqual((ended(events), started(events)),
                         ([("do_work", "cancelled")], ["do_play"]))
        agent = world.agent("a")
        self.assertEqual((agent["brain"], agent["facts"]["x"], agent["tags"]), ("play", 7, ["old"]))
