"""Utility choices in a running world."""

from collections import Counter

from acting import ActingCase
from harness import ended, started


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
