"""Every key of an action, performed by the game and by the simulation."""

from acting import APPLES, ActingCase, whole
from harness import ended, of_type, started

MODES = ("external", "simulated")
FACTS = {"x": 0, "n": whole(0, 3), "ready": False, "foe": {"type": "agent"}}


class ActionCase(ActingCase):
    def doing(self, mode="external", ids=("a",), spawn=None, **action):
        """Agents whose root task is the one action `act`."""
        return self.stage(mode, ids, spawn, facts=FACTS, other_facts=APPLES, run="act",
                          world_facts={"pile": whole(0, 2)}, actions={"act": action},
                          queries={"trees": {"tag": "tree", "within": 50}})

    def first_run(self, world):
        """How the next run ends, and after how many ticks."""
        start = world.step_until("action.start")
        end = world.step_until("action.end")
        return end["result"], end["tick"] - start["tick"]


class Conditions(ActionCase):
    def test_requires_is_needed_only_to_start(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, requires="ready", duration=5)
                self.assertEqual(world.step(5), [])
                world.set("a", ready=True)
                self.assertEqual(started(world.step()), ["act"])
                world.set("a", ready=False)
                self.assertEqual(world.step(5), [])

    def test_a_false_while_cancels_without_effects(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, duration=5, effects=["n = 1"], interruptible=False,
                                   **{"while": "x < 1"})
                world.step(5)
                world.set("a", x=1)
                self.assertEqual(ended(world.step()), [("act", "cancelled")])
                self.assertEqual(world.facts("a")["n"], 0)

    def test_until_ends_it_and_duration_does_not(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, until="ready", duration=0.1, effects=["n = 1"])
                self.assertEqual(ended(world.step(30)), [])
                world.set("a", ready=True)
                self.assertEqual(ended(world.step()), [("act", "done")])
                self.assertEqual(world.facts("a")["n"], 1)


class Times(ActionCase):
    def test_a_duration_is_rounded_to_ticks_and_is_at_least_one(self):
        for duration, ticks in ((0, 1), (0.001, 1), (0.11, 3), (0.12, 4), (2, 60)):
            with self.subTest(duration):
                world = self.doing("simulated", duration=duration)
                self.assertEqual(self.first_run(world), ("done", ticks))

    def test_the_game_decides_how_long_an_external_action_takes(self):
        world = self.doing(duration=0.1, target="vec3(5, 0, 0)")
        self.assertEqual(ended(world.step(300)), [])
        self.assertEqual(world.facts("a")["position"], [0, 0, 0])

    def test_durations_and_timeouts_are_read_at_the_start(self):
        for mode, key, result in (("simulated", "duration", "done"),
                                  ("external", "timeout", "timeout")):
            with self.subTest(key):
                world = self.doing(mode, spawn={"facts": {"x": 0.5}}, on_think=["x = 9"],
                                   **{key: "x * 2"})
                self.assertEqual(self.first_run(world), (result, 30))

    def test_a_timeout_ends_travel_too(self):
        world = self.doing("simulated", target="vec3(100, 0, 0)", timeout=1, effects=["n = 1"])
        self.assertEqual(self.first_run(world), ("timeout", 30))
        world.step(10)
        self.assertAlmostEqual(world.facts("a")["position"][0], 1, delta=0.04)
        self.assertEqual(world.facts("a")["n"], 0)

    def test_a_finished_action_does_not_time_out_later(self):
        world = self.doing(timeout=1, requires="n == 0", effects=["n = 1"])
        world.report(world.step_until("action.start"))
        self.assertEqual(ended(world.step(90)), [("act", "done")])

    def test_a_failed_action_rests_for_retry_after(self):
        for keys, ticks in (({}, 30), ({"retry_after": 2}, 60), ({"retry_after": 0}, 1)):
            with self.subTest(keys):
                world = self.doing(**keys)
                first = world.step_until("action.start")
                world.report(first, "failed")
                self.assertAlmostEqual(world.step_until("action.start")["tick"] - first["tick"],
                                       ticks, delta=1)


class Effects(ActionCase):
    def test_they_apply_at_the_report_in_order_and_before_its_facts(self):
        world = self.doing(effects=["n += 2", "x = n * 10", "ready = true", "world.pile += 1"])
        start = world.step_until("action.start")
        world.set("a", n=1)
        world.report(start, ready=False)
        facts = world.facts("a")
        self.assertEqual((facts["n"], facts["x"], facts["ready"]), (3, 30, False))
        self.assertEqual(world.call("world.get")["facts"]["pile"], 1)

    def test_a_failure_applies_only_the_reported_facts(self):
        world = self.doing(effects=["n = 2"])
        world.report(world.step_until("action.start"), "failed", x=4)
        self.assertEqual((world.facts("a")["n"], world.facts("a")["x"]), (0, 4))
        self.assertEqual(ended(world.step()), [("act", "failed")])

    def test_all_or_none_apply(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, duration=0.1, effects=["x = 1", "world.pile += 1"])
                start = world.step_until("action.start")
                world.call("world.set", facts={"pile": 2})
                if mode == "external":
                    world.report(start)
                self.assertEqual(world.step_until("action.end")["result"], "failed")
                self.assertEqual(world.facts("a")["x"], 0)

    def test_agents_that_finish_together_add_up_in_spawn_order(self):
        world = self.doing("simulated", ids=("c", "b", "a"), duration=1,
                           effects=["world.pile += 1", "x = world.pile"])
        self.assertEqual([result for _, result in ended(world.step(31))],
                         ["done", "done", "failed"])
        self.assertEqual([world.facts(name)["x"] for name in "cba"], [1, 2, 0])

    def test_a_simulated_action_applies_its_predictions(self):
        world = self.stage("simulated", facts={"dead": {"type": "bool", "observed": True}},
                           actions={"shoot": {"effects": ["dead = true"]}},
                           goals={"win": {"wants": "dead"}})
        world.step_until("goal.done", limit=3)
        self.assertEqual(started(world.events), ["shoot"])


class Targets(ActionCase):
    def test_a_query_gives_the_nearest_for_which_requires_holds(self):
        world = self.doing(target="trees", requires="target.apples > 0",
                           effects=["target.apples -= 1"])
        self.assertEqual(world.step(3), [])
        for name, x, apples in (("far", 9, 1), ("bare", 1, 0), ("near", 4, 1)):
            self.plant(world, name, x, apples)
        for name, x in (("near", 4), ("far", 9)):
            start = world.step_until("action.start", limit=1)
            self.assertEqual((start["target"], start["position"]), (name, [x, 0, 0]))
            world.report(start)
            self.assertEqual(world.facts(name)["apples"], 0)
        self.assertEqual(started(world.step(5)), [])

    def test_a_target_is_fixed_at_the_start(self):
        world = self.doing(target="foe")
        self.assertEqual(world.step(3), [])
        self.plant(world, "oak", 5)
        self.plant(world, "elm", 1)
        world.set("a", foe="oak")
        world.step_until("action.start", target="oak", limit=1)
        world.set("a", foe="elm")
        self.assertEqual(world.step(5), [])
        self.assertEqual(world.agent("a")["action"]["target"], "oak")

    def test_a_point_has_a_position_and_no_id(self):
        world = self.doing(target="position + vec3(1, 2, 3)")
        start = world.step_until("action.start")
        self.assertEqual((start.get("target"), start["position"]), (None, [1, 2, 3]))

    def test_removing_the_target_cancels_the_action_and_nulls_the_fact(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, target="foe", interruptible=False)
                self.plant(world, "oak", 20)
                world.set("a", foe="oak")
                world.step(3)
                world.call("agent.remove", ids=["oak"])
                self.assertIsNone(world.facts("a")["foe"])
                self.assertEqual(ended(world.step()), [("act", "cancelled")])
                self.assertEqual(started(world.step(3)), [])

    def test_it_travels_to_within_range_and_then_takes_the_duration(self):
        world = self.doing("simulated", spawn={"facts": {"speed": 3}}, target="vec3(8, 0, 0)",
                           range=2, duration=1)
        result, ticks = self.first_run(world)
        self.assertEqual(result, "done")
        self.assertAlmostEqual(ticks, 60 + 30, delta=1)
        facts = world.facts("a")
        self.assertAlmostEqual(facts["position"][0], 6, delta=0.11)
        self.assertEqual(facts["facing"], [1, 0, 0])

    def test_it_follows_a_target_that_moves(self):
        world = self.doing("simulated", spawn={"facts": {"speed": 6}}, target="trees")
        self.plant(world, "oak", 10)
        world.step(10)
        world.set("oak", position=[-5, 0, 0])
        world.step_until("action.end", result="done")
        self.assertAlmostEqual(world.facts("a")["position"][0], -4.5, delta=0.21)

    def test_a_later_step_keeps_its_planned_target(self):
        world = self.stage(facts={"ready": False, "fed": False},
                           queries={"trees": {"tag": "tree", "within": 50}},
                           actions={"wake": {"effects": ["ready = true"]},
                                    "pick": {"requires": "ready", "target": "trees",
                                             "effects": ["fed = true"]}},
                           goals={"eat": {"wants": "fed"}})
        self.plant(world, "west", -5)
        self.plant(world, "east", 20)
        wake = world.step_until("action.start")
        self.assertEqual(world.call("agent.plan", id="a")["steps"][1]["target"], "west")
        world.report(wake, position=[19, 0, 0])
        self.assertEqual(world.step_until("action.start")["target"], "west")


class Claims(ActionCase):
    def targets(self, events):
        return [(start["agent"], start["target"]) for start in of_type(events, "action.start")]

    def test_without_a_claim_agents_share_a_target(self):
        world = self.doing(ids=("z", "a"), target="trees")
        self.plant(world, "oak", 1)
        self.assertEqual(self.targets(world.step(3)), [("z", "oak"), ("a", "oak")])

    def test_the_first_spawned_wins_and_the_loser_chooses_again(self):
        for mode in MODES:
            with self.subTest(mode):
                world = self.doing(mode, ids=("z", "a", "m"), target="trees", claim=True)
                self.plant(world, "oak", 5)
                self.plant(world, "elm", 6)
                self.assertEqual(self.targets(world.step(10)), [("z", "oak"), ("a", "elm")])
                self.assertEqual(ended(world.events), [])

    def test_a_claim_is_released_however_the_action_ends(self):
        endings = {
            "done": lambda world, start: world.report(start),
            "failed": lambda world, start: world.report(start, "failed"),
            "cancelled": lambda world, start: world.set("z", x=1),
            "timeout": lambda world, start: world.step(25),
            "removed": lambda world, start: world.call("agent.remove", ids=["z"]),
        }
        for name, end in endings.items():
            with self.subTest(name):
                world = self.doing(ids=("z", "a"), target="trees", claim=True, timeout=1,
                                   requires="not ready", on_start=["ready = true"],
                                   **{"while": "x == 0"})
                self.plant(world, "oak", 5)
                [start] = of_type(world.step(3), "action.start")
                end(world, start)
                world.step(5)
                self.assertEqual(self.targets(world.events), [("z", "oak"), ("a", "oak")])

    def test_a_claim_in_a_fact_lasts_until_the_fact_changes(self):
        releases = {"changed": lambda world: world.set("z", foe=None),
                    "removed": lambda world: world.call("agent.remove", ids=["z"])}
        for name, release in releases.items():
            with self.subTest(name):
                world = self.doing(ids=("z", "a"), target="trees", claim="foe",
                                   requires="not ready", effects=["ready = true"])
                self.plant(world, "bed", 5)
                world.report(world.step_until("action.start", agent="z"))
                self.assertEqual(started(world.step(40)), [])
                self.assertEqual((world.facts("z")["foe"], world.facts("a")["foe"]), ("bed", None))
                release(world)
                self.assertEqual(self.targets(world.step(3)), [("a", "bed")])


class Hooks(ActionCase):
    def test_params_go_to_the_game_with_their_types(self):
        world = self.doing(spawn={"facts": {"x": 2}}, target="trees", params={
            "force": "x * 1.5", "loud": True, "at": "target", "aim": "target.position * 2"})
        self.plant(world, "oak", 4)
        self.assertEqual(world.step_until("action.start")["params"],
                         {"force": 3, "loud": True, "at": "oak", "aim": [8, 0, 0]})

    def test_start_think_and_end_run_in_order(self):
        world = self.doing("simulated", duration=1, requires="not ready", effects=["ready = true"],
                           on_start=["emit('began')"], on_think=["x += dt"],
                           on_end=["emit('over', thought = x, effects_seen = ready)"])
        began, over = of_type(world.step(60), "emit")
        self.assertEqual((began["name"], began["tick"], over["name"]), ("began", 1, "over"))
        self.assertAlmostEqual(over["data"]["thought"], 1, delta=0.04)
        self.assertTrue(over["data"]["effects_seen"])

    def test_on_end_reads_each_result(self):
        world = self.doing(timeout=1, retry_after=0, on_end=["emit('over', how = event.result)"],
                           **{"while": "x == 0"})
        world.report(world.step_until("action.start"))
        world.report(world.step_until("action.start"), "failed")
        world.step(40)
        world.set("a", x=1)
        world.step()
        self.assertEqual([emit["data"]["how"] for emit in of_type(world.events, "emit")],
                         ["done", "failed", "timeout", "cancelled"])


class Interruption(ActionCase):
    def test_a_planner_waits_for_an_uninterruptible_action(self):
        world = self.stage(
            facts={"fear": 0, "rich": False, "safe": False},
            actions={"work": {"effects": ["rich = true"], "interruptible": False},
                     "hide": {"effects": ["safe = true"]}},
            goals={"wealth": {"wants": "rich", "priority": 1},
                   "safety": {"wants": "safe", "priority": "fear"}})
        work = world.step_until("action.start", action="work")
        world.set("a", fear=2)
        self.assertEqual(ended(world.step(30)), [])
        world.report(work)
        self.assertEqual(started(world.step()), ["hide"])

    def test_which_rival_option_may_interrupt(self):
        for interruptible, group, expected in ((True, 100, True), ("urgent", 100, False),
                                               ("urgent", 10, True), (False, 10, False)):
            with self.subTest(interruptible=interruptible, group=group):
                world = self.stage(
                    facts={"alarm": False},
                    actions={"work": {"interruptible": interruptible}, "hide": {}},
                    utilities={"mind": {"options": {
                        "busy": {"run": "work"},
                        "scared": {"run": "hide", "when": "alarm", "weight": 9, "group": group}}}})
                world.step_until("action.start", action="work")
                world.set("a", alarm=True)
                self.assertEqual(started(world.step(5)), ["hide"] if expected else [])

    def test_a_transition_cancels_even_an_uninterruptible_action(self):
        world = self.stage(actions={"work": {"interruptible": False}}, machines={"mode": {
            "states": {"busy": {"run": "work", "transitions": [{"on": "stop", "to": "idle"}]},
                       "idle": {}}}})
        world.step_until("action.start")
        world.call("agent.event", event="stop")
        self.assertIsNone(world.agent("a")["action"])
        self.assertEqual(ended(world.step()), [("work", "cancelled")])
