"""The search chooses each step's target, reads costs as it goes, and says what it has proved."""

import json
import random
import re
import shutil

from acting import APPLES, ActingCase, whole
from harness import ROOT, World, clockwork, of_type, started

TREES = {"trees": {"tag": "tree", "within": 500}}
PICK = {"target": "trees", "effects": ["held += 1", "target.apples -= 1"]}


def picker(wanted, **keys):
    return {"facts": {"held": whole(0, 99)}, "other_facts": APPLES, "queries": TREES,
            "actions": {"pick": PICK}, "goals": {"fill": {"wants": f"held >= {wanted}"}}, **keys}


def route(plan):
    return [(step["action"], step.get("target")) for step in plan["steps"]]


class TargetCase(ActingCase):
    def orchard(self, world, count):
        draw = random.Random(count)
        for index in range(count):
            world.spawn("tree", f"t{index}", tags=["tree"], facts={
                "position": [draw.uniform(-50, 50), 0, draw.uniform(-50, 50)], "apples": 1})


class Targets(TargetCase):
    def test_each_step_has_its_own_target(self):
        world = self.stage("simulated", **picker(2))
        for name, x in (("near", 2), ("next", 4), ("far", 9)):
            self.plant(world, name, x)
        world.step_until("goal.done")
        [plan] = of_type(world.events, "plan")
        self.assertEqual((plan["cost"], plan["optimal"]), (6, True))
        self.assertEqual([start["target"] for start in of_type(world.events, "action.start")],
                         ["near", "next"])

    def test_the_shop_on_the_way_wins_unless_its_toll_is_high(self):
        for toll, shop, cost in ((1, "ahead", 22), (9, "behind", 42)):
            world = self.stage(
                facts={"bread": False, "fed": False}, other_facts=APPLES, queries=TREES,
                actions={"buy": {"target": "trees", "cost": "target.apples * target.apples",
                                 "effects": ["bread = true"]},
                         "dine": {"target": "vec3(20, 0, 0)", "requires": "bread",
                                  "effects": ["fed = true"]}},
                goals={"eat": {"wants": "fed"}})
            self.plant(world, "behind", -10)
            self.plant(world, "ahead", 11, apples=toll)
            plan = world.call("plan.solve", id="a")
            self.assertEqual((route(plan)[0], plan["cost"]), (("buy", shop), cost))

    def test_a_cost_is_read_in_the_state_that_its_step_starts_from(self):
        world = self.stage(facts={"spade": False, "dug": False},
                           actions={"fetch": {"effects": ["spade = true"]},
                                    "dig": {"cost": "spade ? 2 : 20", "effects": ["dug = true"]}},
                           goals={"hole": {"wants": "dug"}})
        plan = world.step_until("plan")
        self.assertEqual((plan["steps"], plan["cost"]), (["fetch", "dig"], 3))

    def test_an_effect_gives_a_later_step_its_target(self):
        for aim in ("foe", "foe.position"):
            world = self.stage(
                "simulated", facts={"foe": {"type": "agent"}, "won": False}, queries=TREES,
                actions={"close_in": {"target": "trees", "effects": ["foe = target"]},
                         "strike": {"target": aim, "requires": "foe != null",
                                    "effects": ["won = true"]}},
                goals={"win": {"wants": "won"}})
            self.plant(world, "oak", 3)
            self.plant(world, "elm", 7)
            world.step_until("goal.done")
            [plan] = of_type(world.events, "plan")
            self.assertEqual((plan["steps"], plan["cost"]), (["close_in", "strike"], 5))

    def test_a_step_that_waits_for_an_observation_binds_its_target_later(self):
        world = self.stage(
            facts={"sees_food": {"type": "bool", "observed": True}, "fed": False},
            other_facts=APPLES, queries=TREES,
            actions={"prowl": {"effects": ["sees_food = true"]},
                     "eat": {"target": "trees", "requires": "sees_food and target.apples > 0",
                             "effects": ["fed = true", "target.apples -= 1"]}},
            goals={"dine": {"wants": "fed"}})
        prowl = world.step_until("action.start", action="prowl")
        self.assertEqual(route(world.call("agent.plan", id="a")), [("prowl", None), ("eat", None)])
        self.plant(world, "oak", 3)
        world.report(prowl, sees_food=True)
        self.assertEqual(world.step_until("action.start", action="eat")["target"], "oak")

    def test_a_few_of_many_targets(self):
        world = self.stage(**picker(4))
        self.orchard(world, 200)
        plan = world.call("plan.solve", id="a")
        self.assertEqual((len(set(route(plan))), plan["optimal"]), (4, True))

    def test_a_tour_of_16_actions(self):
        draw = random.Random(1)
        names = [f"v{index}" for index in range(16)]
        world = self.stage(
            facts=dict.fromkeys(names, False),
            actions={f"see_{name}": {
                "target": f"vec3({draw.randrange(99)}, 0, {draw.randrange(99)})",
                "effects": [f"{name} = true"]} for name in names},
            goals={"tour": {"wants": " and ".join(names)}})
        plan = world.call("plan.solve", id="a")
        self.assertEqual((len(plan["steps"]), plan["optimal"]), (16, True))


class HonestAnswers(TargetCase):
    def test_a_plan_without_a_proof_says_so(self):
        world = self.stage(**picker(12, planners={"hasty": {"max_nodes": 50}}))
        self.orchard(world, 14)
        self.assertIs(world.step_until("plan")["optimal"], False)
        self.assertIs(world.call("agent.plan", id="a")["optimal"], False)

    def test_blocked_by_names_a_quantity_that_falls_short(self):
        for apples in (0, 1):
            world = self.stage(**picker(3))
            self.plant(world, "oak", 2, apples)
            self.plant(world, "elm", 4, apples)
            failure = world.step_until("plan.failed")
            self.assertEqual((failure["status"], failure["blocked_by"]),
                             ("impossible", ["target.apples"]))
            world.set("elm", apples=3)
            world.step_until("plan")

    def test_every_recipe_book_gets_its_cheapest_plan(self):
        books = ROOT / "bench" / "crafting"
        for name, cost in json.loads((books / "expected.json").read_text()).items():
            plan = json.loads(clockwork("plan", books / f"{name}.json", "--json").stdout)
            self.assertEqual((name, plan["cost"], plan["optimal"]), (name, cost, True))

    def test_a_book_is_proved_however_it_is_spelt(self):
        text = (ROOT / "bench" / "crafting" / "batches_1.json").read_text()
        book = json.loads(re.sub(r'"(\w+) \+= (\d+)"', r'"\1 = \2 + \1"', text)
                          .replace("tool >= 1", "(tool >= 1 or engine)"))
        book["facts"]["engine"] = False
        book["actions"]["make_engine"] = {"cost": 500, "effects": ["engine = true"]}
        plan = json.loads(clockwork("plan", self.write("book.json", book), "--json").stdout)
        self.assertEqual((plan["cost"], plan["optimal"]), (172, True))

    def solve_cartwright(self, wants, facts=None, **actions):
        book = json.loads((ROOT / "bench" / "crafting" / "cartwright.json").read_text())
        book["goals"]["cart"]["wants"] = wants
        book["facts"].update(facts or {})
        book["actions"].update(actions)
        plan = json.loads(clockwork("plan", self.write("book.json", book), "--json").stdout)
        self.assertIs(plan["optimal"], True)
        return plan["cost"]

    def test_a_goal_with_alternatives_or_a_sum_is_proved(self):
        # A wheel takes 9 steps, a harness 7 and a cart 30.
        for wants, cost in (("cart >= 3 or wheel >= 9", 81),
                            ("cart >= 2 or (wheel >= 4 and harness >= 4)", 60),
                            ("(cart >= 1 or rich) and (wheel >= 5 or harness >= 6)", 72),
                            ("wheel + harness >= 12", 84), ("20 < 4 * cart + wheel", 159),
                            ("wheel - 7 > harness", 72)):
            with self.subTest(wants):
                self.assertEqual(self.solve_cartwright(wants, {"rich": False}), cost)

    def test_a_sum_in_requires_and_a_stack_that_stops_at_its_top_are_counted(self):
        self.assertEqual(self.solve_cartwright(
            "sold", {"sold": False},
            sell={"requires": "wheel + harness >= 12", "effects": ["sold = true"]}), 85)
        self.assertEqual(self.solve_cartwright(
            "cart >= 3", get_log={"effects": ["log = min(log + 3, 20)"]}), 78)

    def haul(self, wanted, trees):
        brain = picker(0, goals={"fill": {"wants": f"stored >= {wanted}"}})
        brain["facts"].update(held=whole(0, 5), stored=whole(0, 999))
        brain["actions"]["store"] = {"target": "vec3(0, 0, 0)", "requires": "held > 0",
                                     "effects": ["stored += held", "held = 0"]}
        world = self.stage(**brain)
        self.orchard(world, trees)
        return world.call("plan.solve", id="a")

    def test_a_long_haul_gets_a_plan_or_a_proof_that_there_is_none(self):
        plan = self.haul(90, 120)
        self.assertEqual(len({stop for stop in route(plan) if stop[0] == "pick"}), 90)
        failure = self.haul(41, 40)
        self.assertEqual((failure["status"], failure["blocked_by"]),
                         ("impossible", ["target.apples"]))

    def test_blocked_by_names_what_too_few_targets_have(self):
        brain = picker(3, other_facts={"seen": False}, actions={"see": {
            "target": "trees", "requires": "not target.seen",
            "effects": ["target.seen = true", "held += 1"]}})
        world = self.stage(**brain)
        self.client.call("brain.put", brain={"name": "sight", "facts": {"seen": False}})
        world.spawn("sight", count=2, tags=["tree"])
        self.assertEqual(world.step_until("plan.failed")["blocked_by"], ["target.seen"])

    def test_blocked_by_follows_a_load_back_to_its_source(self):
        brain = picker(0, goals={"fill": {"wants": "stored >= 3"}})
        brain["facts"].update(stored=whole(0, 9), permit=False)
        brain["actions"]["store"] = {"requires": "held > 0 or permit",
                                     "effects": ["stored += held", "held = 0"]}
        world = self.stage(spawn={"facts": {"held": 1}}, **brain)
        self.plant(world, "oak", 2)
        self.assertEqual(world.step_until("plan.failed")["blocked_by"], ["target.apples"])


class LongSearches(TargetCase):
    def test_a_long_retry_ends_though_a_lesser_goal_keeps_searching(self):
        world = self.world({
            "name": "actor", "think": {"every": 0},
            "facts": {"x": 0, "aim": -1, "swept": False},
            "actions": {"add": {"effects": ["x = 1 + x"]}, "sweep": {"effects": ["swept = true"]}},
            "goals": {"count": {"wants": "x * x == aim", "priority": 2},
                      "tidy": {"wants": "swept", "on_end": ["swept = false"]}},
            "planners": {"day": {"max_nodes": 3000}}}, actions="simulated", plan_budget=3000)
        world.spawn("actor", "a")
        self.assertEqual(world.step_until("plan.failed")["status"], "budget")
        world.set("a", aim=2500 * 2500)
        world.step_until("plan", goal="count")
        self.assertIn("sweep", started(world.events))

    def test_hashes_hold_at_any_worker_count_and_across_a_save(self):
        hashes = set()
        for workers, saved_at in ((1, None), (3, None), (2, 3)):
            client = self.serve("--workers", str(workers)).connect()
            client.call("world.create", world="w", clock="manual", actions="simulated",
                        plan_budget=20000)
            client.call("brain.put", brain={"name": "tree", "facts": APPLES})
            client.call("brain.put", brain={"name": "actor", **picker(6)})
            world = World(client, "w")
            self.orchard(world, 30)
            for index in range(4):
                world.spawn("actor", f"a{index}", facts={"position": [index * 9, 0, 0]})
            world.step(saved_at or 3)
            self.assertEqual(world.call("agent.plan", id="a3")["status"], "searching")
            if saved_at:
                client.call("world.load", world="copy", save=world.call("world.save")["save"])
                world = World(client, "copy")
            world.step(100)
            hashes.add(world.hash())
        self.assertEqual(len(hashes), 1)

    def test_a_format_1_save_with_a_plan_and_a_long_search_opens(self):
        """Release 0.1.0 wrote it: `walker` is on its way to a tree, and `counter` is searching."""
        data = self.folder()
        (data / "saves").mkdir()
        shutil.copy(ROOT / "tests" / "fixtures" / "searching-1.save", data / "saves")
        client = self.serve("--data", data).connect()
        client.call("world.load", world="old", name="searching-1")
        world = World(client, "old")
        self.assertEqual(route(world.call("agent.plan", id="walker")), [("pick", "oak")] * 2)
        self.assertEqual(world.call("agent.plan", id="counter")["status"], "searching")
        world.step(300)
        self.assertEqual(world.facts("walker")["held"], 2)
        self.assertGreater(world.facts("counter")["x"], 0)
