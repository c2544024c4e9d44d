"""An action's `for`: one action that stands for many, in plans and when it is run directly."""

import os
import random

from acting import APPLES, ActingCase, whole
from harness import of_type

KINDS = ["wood", "stone", "ore"]
SEEDS = int(os.environ.get("RANDOM_FOR", 40))
STOCK = {"type": "map", "keys": KINDS, "of": whole(0, 9)}
JOBS = {"type": "list", "of": whole(0, 99), "max": 4}
HAUL = {"for": {"kind": "stock"}, "effects": ["stock[kind] += 1"]}


def chosen(events):
    return [value for start in of_type(events, "action.start")
            for value in start.get("params", {}).values()]


def step_params(plan):
    return [step.get("params") for step in plan["steps"]]


def buy(kind, amount):
    return {"effects": [f"stock[{kind}] += {amount}"], "cost": f"price[{kind}] + {amount}"}


def swap(give, take):
    return {"effects": [f"stock[{give}] -= 2", f"stock[{take}] += 1"], "cost": 2}


class Plans(ActingCase):
    def test_every_form_of_a_plan_gives_the_values(self):
        world = self.stage(
            facts={"stock": STOCK, "up": False},
            actions={"rise": {"effects": ["up = true"]},
                     "haul": {**HAUL, "requires": "up", "params": {"had": "stock[kind]"}}},
            goals={"g": {"wants": "stock.ore == 1"}})
        plan = world.step_until("plan")
        self.assertEqual((plan["steps"], plan["params"]), (["rise", "haul"], [{}, {"kind": "ore"}]))
        for answer in [world.call("agent.plan", id="a"), world.call("plan.solve", id="a"),
                       self.client.call("plan.solve", brain="actor")]:
            self.assertEqual(step_params(answer), [None, {"kind": "ore"}])
        world.report(of_type(world.events, "action.start")[0])
        start = world.step_until("action.start")
        self.assertEqual(start["params"], {"kind": "ore", "had": 0})
        report = world.call("agent.explain", id="a")["actions"][1]
        self.assertEqual((report["verdict"], report["params"]), ("running", {"kind": "ore"}))
        self.assertEqual(world.call("agent.get", id="a")["action"]["params"], start["params"])
        world.report(start)
        world.step_until("goal.done")

    def test_it_costs_what_the_actions_written_out_do(self):
        for seed in range(SEEDS):
            dice = random.Random(seed)
            sizes = dice.sample([1, 2, 3], dice.randint(1, 3))
            wanted = dice.sample(KINDS, dice.randint(0, 3))
            facts = {"stock": {**STOCK, "default": {kind: dice.randint(0, 3) for kind in KINDS}},
                     "price": {**STOCK, "default": {kind: dice.randint(1, 9) for kind in KINDS}},
                     "sizes": {**JOBS, "default": sizes},
                     "sold": {"type": "list", "of": {"type": "enum", "values": ["none", *KINDS]},
                              "default": wanted}}
            short = {"buy": {"for": {"kind": "on_sale", "n": dice.choice(["sizes", "amounts"])},
                             **buy("kind", "n")},
                     "swap": {"for": {"give": "stock", "take": "others"},
                              **swap("give", "take")}}
            long = {f"buy_{kind}_{n}": buy(repr(kind), n)
                    for kind in wanted for n in sizes}
            long |= {f"swap_{give}_{take}": swap(repr(give), repr(take))
                     for give in KINDS for take in KINDS if give != take}
            on_sale = dice.choice([{"list": "sold"},
                                   {"values": KINDS, "where": "contains(sold, it)"}])
            queries = {"amounts": {"values": sizes}, "on_sale": on_sale,
                       "others": {"values": KINDS, "where": "it != give"}}
            wants = " and ".join(f"stock.{kind} == {dice.randint(0, 5)}" for kind in KINDS[:2])
            brain = {"name": "b", "facts": facts, "goals": {"g": {"wants": wants}}}
            plans = [self.client.call("plan.solve", brain={**brain, **keys})
                     for keys in [{"actions": short, "queries": queries}, {"actions": long}]]
            with self.subTest(seed=seed):
                self.assertEqual(*[(plan["status"], plan["cost"]) for plan in plans])

    def test_a_target_query_reads_the_name(self):
        kinds = [f"item{index}" for index in range(40)]
        goods = {"type": "map", "keys": kinds, "of": whole(0, 9)}
        world = self.stage(
            "simulated", facts={"stock": goods}, spawn={"facts": {"speed": 100}},
            queries={"piles": {"tag": "pile", "where": "it.stock[kind] > 0"}},
            actions={"haul": {"for": {"kind": "stock"}, "target": "piles",
                              "effects": ["target.stock[kind] -= 1", "stock[kind] += 1"]}},
            goals={"g": {"wants": "stock.item7 == 1 and stock.item39 == 1"}})
        self.client.call("brain.put", brain={"name": "pile", "facts": {"stock": goods}})
        for x, kind in enumerate(kinds):
            world.spawn("pile", kind, tags=["pile"],
                        facts={"position": [x, 0, 0], "stock": {kind: 1}})
        world.step_until("goal.done")
        self.assertEqual([(start["target"], start["params"]["kind"])
                          for start in of_type(world.events, "action.start")],
                         [("item7", "item7"), ("item39", "item39")])

    def board(self, jobs, **action):
        return self.stage(
            facts={"jobs": JOBS, "sum": whole(0, 999), "last": 0}, spawn={"facts": {"jobs": jobs}},
            actions={"work": {"for": {"job": "jobs"}, "effects": ["sum += job"], **action}},
            goals={"g": {"wants": "sum == 30"}})

    def test_a_step_keeps_its_item_when_the_list_moves(self):
        world = self.board([7, 10, 20], cost="sum == 0 ? job : 1")
        start = world.step_until("action.start")
        world.set("a", jobs=[20, 10])
        world.step(3)
        world.set("a", jobs=[1, 20])
        world.step(3)
        world.report(start)
        world.report(world.step_until("action.start"))
        world.step_until("goal.done")
        self.assertEqual(chosen(world.events), [10, 20])

    def test_a_plan_is_made_again_when_a_later_item_goes(self):
        world = self.board([10, 20], cost="sum == 0 ? job : 1")
        start = world.step_until("action.start")
        world.set("a", jobs=[10])
        self.assertEqual(world.step_until("plan")["params"], [{"job": 10}] * 3)
        self.assertEqual(of_type(world.events, "action.start"), [start])

    def test_a_goal_without_a_plan_is_tried_again_when_the_list_changes(self):
        for jobs in [[], [7]]:
            world = self.board(jobs)
            world.step_until("plan.failed")
            world.set("a", jobs=[30])
            self.assertEqual(chosen(world.step(60)), [30])

    def test_it_goes_on_after_a_save_and_an_upgrade(self):
        world = self.board([7, 10, 20], cost="sum == 0 ? job : 1")
        start = world.step_until("action.start")
        world.set("a", jobs=[20, 10])
        saved = world.call("world.save")["save"]
        self.client.call("world.load", world="copy", save=saved)
        self.assertEqual(self.client.call("world.get", world="copy")["hash"], world.hash())
        brain = self.client.call("brain.get", name="actor")["brain"]
        brain["actions"] = {"idle": {"for": {"job": "jobs"}}, **brain["actions"]}
        self.client.call("brain.put", brain=brain, worlds=[world.name])
        world.step(2)
        world.report(start)
        self.assertEqual(world.facts("a")["sum"], 10)


class RunDirectly(ActingCase):
    def test_it_takes_the_first_values_that_will_do(self):
        world = self.stage(
            "simulated", facts={"stock": STOCK},
            spawn={"facts": {"stock": {"wood": 1, "stone": 2}}},
            queries={"scarce": {"list": "stock", "order_by": "stock[it]"}},
            actions={"haul": {**HAUL, "for": {"kind": "scarce"}, "requires": "stock[kind] < 2"}},
            trees={"work": {"run": "haul"}})
        self.assertEqual(chosen(world.step(20)), ["ore", "wood", "ore"])
        self.assertEqual(world.call("agent.explain", id="a")["actions"][0]["verdict"],
                         "requires_false")

    def test_only_the_values_that_failed_are_left_out(self):
        world = self.stage(facts={"stock": STOCK}, actions={"haul": HAUL},
                           trees={"work": {"run": "haul"}})
        for _ in KINDS:
            world.report(world.step_until("action.start"), "failed")
        self.assertEqual(chosen(world.events), KINDS)

    def test_disabling_it_covers_all_values(self):
        world = self.stage(facts={"stock": STOCK}, trees={"work": {"run": "haul"}},
                           actions={"haul": {**HAUL, "requires": "kind != 'wood'"}})
        world.step_until("action.start")
        world.call("agent.override", ids=["a"], disable_actions=["haul"])
        events = world.step(5)
        self.assertEqual([event.get("result") for event in events], ["cancelled"])

    def test_an_item_may_be_an_agent(self):
        world = self.stage(
            "simulated", facts={"grove": {"type": "list", "of": {"type": "agent"}}},
            other_facts=APPLES, trees={"work": {"run": "pick"}},
            actions={"pick": {"for": {"tree": "grove"}, "target": "tree",
                              "requires": "tree.apples > 0", "effects": ["tree.apples -= 1"],
                              "on_start": ["remove_at(grove, index_of(grove, tree))"]}})
        for name, apples in [("ash", 0), ("elm", 5), ("oak", 3)]:
            self.plant(world, name, 0, apples)
        world.set("a", grove=["ash", "elm", "oak"])
        self.assertEqual(chosen(world.step(10)), ["elm", "oak"])
        self.assertEqual([world.facts(name)["apples"] for name in ["elm", "oak"]], [4, 2])


class Checks(ActingCase):
    QUERIES = {"trees": {"tag": "tree"}, "lucky": {"values": [1], "where": "random() < 0.5"},
               "many": {"values": list(range(65))}, "metals": {"values": ["ore", "gold"]},
               "above": {"values": [1, 2], "where": "it > b"}}

    def test_mistakes_have_a_cause_and_a_place(self):
        for names, path, message in [
                ({"a": "trees"}, "for.a", "make that its 'target'"),
                ({"a": "lucky"}, "for.a", "at random"), ({"a": "stok"}, "for.a", "'stock'"),
                ({"stock": "many"}, "for.stock", "already the name"),
                ({"a": "many", "b": "many"}, "for", "4096"),
                ({"a": "above", "b": "many"}, "for.a", "not yet bound"),
                ({"kind": "metals"}, "effects[0]", "no key 'gold'")]:
            queries = {name: query for name,
                       query in self.QUERIES.items() if name in names.values()}
            with self.subTest(names):
                error = self.client.error("brain.put", brain={
                    "name": "b", "facts": {"stock": STOCK}, "queries": queries,
                    "actions": {"x": {**(HAUL if "kind" in names else {}), "for": names}}})
                self.assertIn(message, error.message)
                self.assertEqual(error.data["path"], "brain.actions.x." + path)

    def test_check_sees_all_values_and_links_each_effect_once(self):
        result = self.client.call("brain.check", brain={
            "name": "b", "facts": {"stock": STOCK}, "actions": {"haul": HAUL},
            "goals": {"g": {"wants": "stock.stone > 0 and stock.ore > 0"}}})
        self.assertEqual(result["warnings"], [])
        self.assertEqual(result["links"],
                         [{"action": "haul", "effect": 0, "task": "g", "key": "wants"}])
