"""Each example in config/ does what its comment says."""

import json
import math
from collections import Counter

from acting import check_runs
from harness import ROOT, Case, World, clockwork, ended, of_type, read_scenario, scaled, started

CONFIG = ROOT / "config"


def states(events, **fields):
    return [event["to"] for event in of_type(events, "state", **fields)]


class Examples(Case):
    def example(self, name, factor=1):
        scenario = scaled(read_scenario(CONFIG / "scenarios" / f"{name}.json"), factor)
        daemon = self.serve(self.write("scenario.json", {**scenario, "clock": "manual"}))
        world = World(daemon.connect(), name)
        self.addCleanup(check_runs, world.events)
        return world

    def distance(self, world, first, second):
        return math.dist(world.facts(first)["position"], world.facts(second)["position"])

    def test_every_file_checks_without_a_warning(self):
        done = clockwork("check", *sorted(CONFIG.rglob("*.json")))
        self.assertNotIn("warning:", done.stdout + done.stderr)

    def test_every_scenario_runs_from_its_file(self):
        for path in sorted(CONFIG.glob("scenarios/*.json")):
            with self.subTest(path.name):
                report = json.loads(clockwork("run", path, "--ticks", 2, "--json").stdout)
                self.assertEqual(report["tick"], 2)

    def test_the_brain_tests_pass(self):
        done = clockwork("test", *sorted(CONFIG.glob("tests/*.json")), status=None)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_guard_chases_only_while_it_sees_the_thief(self):
        world = self.example("guard")
        world.step_until("state", to="chasing")
        self.assertAlmostEqual(self.distance(world, "guard", "thief"), 10, delta=1)
        self.assertEqual(world.agent("guard")["action"]["target"], "thief")
        world.step_until("state", to="idle")
        self.assertAlmostEqual(self.distance(world, "guard", "thief"), 10, delta=1)
        resting_place = world.facts("guard")["position"]
        world.step(90)
        self.assertNotEqual(resting_place, [0, 0, 0])
        self.assertEqual(world.facts("guard")["position"], resting_place)
        self.assertIsNone(world.facts("guard")["foe"])
        self.assertEqual(states(world.events), ["idle", "chasing", "idle"])
        self.assertEqual([emit["data"] for emit in of_type(world.events, "emit")],
                         [{"foe": "thief"}])

    def test_evacuation_empties_the_floor_although_an_exit_closes(self):
        report = json.loads(clockwork("run", CONFIG / "scenarios" / "evacuation.json",
                                      "--seconds", 180, "--json").stdout)
        self.assertEqual(report["timeline"]["removed"], 400)
        lines = report["lines"]
        self.assertEqual(sum(line["forwards"] - line["backwards"] for line in lines.values()), 400)
        self.assertGreater(min(line["first"] for line in lines.values()), 5)
        self.assertLess(lines["east"]["last"], 27)
        self.assertGreater(min(line["forwards"] for line in lines.values()), 5)

    def test_mover_keeps_wandering_near_its_post(self):
        world = self.example("mover")
        events = world.step(900)
        self.assertEqual(states(events)[:10],
                         ["pre_init"] + ["init_move", "move_to", "move_complete"] * 3)
        goals = [tuple(start["position"]) for start in of_type(events, "action.start")]
        self.assertEqual(len(set(goals)), len(goals))
        self.assertLess(max(math.dist(goal, (50, 0, 50)) for goal in goals), 15)
        self.assertEqual(world.facts("mover")["trips"], states(events).count("move_complete"))

    def test_shooter_takes_the_nearest_first_and_reloads(self):
        world = self.example("shooter")
        events = world.step(300)
        self.assertEqual([(start["action"], start.get("target"))
                          for start in of_type(events, "action.start")],
                         [("shoot", "near"), ("shoot", "near"), ("shoot", "far"),
                          ("reload", None), ("shoot", "far")])
        self.assertEqual(states(events)[:6], ["pre_init", "searching_for_target", "init_attack",
                                              "attacking", "attack_complete",
                                              "searching_for_target"])
        self.assertEqual([world.facts(name)["health"] for name in ("near", "far")], [0, 0])
        self.assertEqual(world.agent("shooter")["states"], {"character": "searching_for_target"})

    def test_garrison_turns_alert_once_and_for_good(self):
        world = self.example("garrison")

        def units(tag):
            listed = world.call("agent.list", tag=tag, limit=100)["agents"]
            agents = [world.agent(each["id"]) for each in listed]
            return Counter((agent["states"]["watch"], agent["facts"]["spot_distance"],
                            agent["facts"]["spot_time"]) for agent in agents)

        self.assertEqual(len(states(world.step())), 10)
        world.step(600)
        self.assertEqual(units("gate"), {("alert", 0.75, 1): 50})
        self.assertEqual(units("keep"), {("calm", 0.5, 0.8): 50})
        world.call("agent.event", event="contact")
        self.assertEqual(units("gate") + units("keep"), {("alert", 0.75, 1): 100})

    def test_baker_bakes_the_pie(self):
        world = self.example("baker")
        world.step_until("goal.done", goal="pie")
        self.assertEqual(ended(world.events),
                         [("pick_apple", "done"), ("go_to_kitchen", "done"), ("bake", "done")])

    def test_companion_follows_until_tired_then_rests_at_home(self):
        world = self.example("companion")
        plan = world.step_until("plan", goal="recover")
        self.assertEqual(plan["steps"], ["go_home", "rest"])
        self.assertLess(world.facts("dog")["energy"], 20)
        self.assertLess(self.distance(world, "dog", "player"), 6.5)
        self.assertEqual(set(started(world.events, agent="dog")) - {"go_home"}, {"follow"})
        world.step_until("goal.done", goal="recover")
        self.assertLess(math.hypot(*world.facts("dog")["position"]), 1)
        world.step_until("action.end", agent="dog", action="follow", result="done")

    def test_creature_draws_by_weight_when_safe(self):
        world = self.example("creature")
        world.call("agent.remove", ids=["fox"])
        counts = Counter(started(world.step(1200)))
        self.assertEqual(set(counts), {"graze", "wander", "doze"})
        for action, share in (("graze", 0.6), ("wander", 0.3), ("doze", 0.1)):
            self.assertAlmostEqual(counts[action] / sum(counts.values()), share, delta=0.04)

    def test_creature_takes_the_best_choice_in_danger(self):
        world = self.example("creature")
        world.spawn("marker", "hawk", tags=["predator"], facts={"position": [500, 0, 0]})
        close = world.spawn("creature", count=20, facts={"position": [502, 0, 0]})
        distant = world.spawn("creature", count=20, facts={"position": [509, 0, 0]})
        starts = {start["agent"]: start for start in of_type(world.step(), "action.start")}
        self.assertEqual({starts[each]["action"] for each in distant}, {"freeze"})
        for each in close:
            self.assertEqual(starts[each]["action"], "bolt")
            self.assertLess(math.dist(starts[each]["position"], (510, 0, 0)), 0.01)

    def test_the_village_gates_let_nobody_through_at_night(self):
        scenario = read_scenario(CONFIG / "scenarios" / "village.json")
        scenario["spawn"][-1]["count"] = 297
        daemon = self.serve(self.write("s.json", {**scenario, "clock": "manual", "tick_rate": 5}))
        world = World(daemon.connect(), "village")

        def townsfolk_after(seconds):
            world.step(5 * seconds)
            listed = world.call("agent.list", brain="villager", where="in_zone('town')", limit=300)
            return {agent["id"] for agent in listed["agents"]}

        noon, dusk, dawn = townsfolk_after(60), townsfolk_after(65), townsfolk_after(24)
        self.assertTrue(noon - dusk and dusk - noon)
        self.assertEqual(dusk, dawn)
        self.assertNotEqual(townsfolk_after(100), dawn)
        failures = of_type(world.events, "action.end", result="failed")
        self.assertLess(len(failures), len(started(world.events)) / 100)

    def test_villagers_pursue_every_goal_and_never_run_out(self):
        world = self.example("village", 0.01)
        world.step(4500)
        late = world.step(900)
        self.assertEqual({event["goal"] for event in of_type(late, "goal.done")},
                         {"be_fed", "supply_bread", "supply_wood", "be_rested"})
        self.assertEqual(set(states(late)), {"awake", "tired"})
        plans = of_type(late, "plan")
        self.assertGreater(sum(len(plan["steps"]) >= 3 for plan in plans), len(plans) / 3)
        starts = of_type(late, "action.start")
        self.assertEqual(len({start["agent"] for start in starts}), 100)
        self.assertLess(len(started(late, action="stroll")), len(starts) / 20)
        facts = world.call("world.get")["facts"]
        self.assertEqual(facts["bread_sold"],
                         ended(world.events).count(("sell_bread", "done")))
