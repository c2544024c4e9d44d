"""List and map facts: in expressions, in plans, on the wire and across versions of a brain."""

import os
import random

from acting import ActingCase, whole
from harness import of_type, started

KINDS = ["wood", "stone", "ore"]
SEEDS = int(os.environ.get("RANDOM_LISTS", 6))


def list_of(item, size=4, **keys):
    return {"type": "list", "of": item, "max": size, **keys}


def map_of(item, keys=KINDS, **more):
    return {"type": "map", "keys": keys, "of": item, **more}


FACTS = {"route": list_of([0, 0, 0]), "nums": list_of(whole(-9, 9, 7)), "i": 0,
         "squad": list_of({"type": "agent"}), "stock": map_of(whole(0, 9)),
         "kind": {"type": "enum", "values": ["ore", "gold", "wood"]},
         "wanted": list_of({"type": "enum", "values": KINDS})}


def data(events):
    return [event["data"] for event in of_type(events, "emit")]


class Expressions(ActingCase):
    def value(self, expression, queries=None, **facts):
        world = self.stage(facts=FACTS, queries=queries or {}, spawn={"facts": facts},
                           sensors={"tell": [f"emit('is', value = {expression})"]},
                           other_facts={"apples": whole(0, 9)})
        for name, x, apples in [("ash", 1, 2), ("elm", 5, 9), ("oak", 9, 4)]:
            self.plant(world, name, x, apples)
        return data(world.step())[0]["value"]

    def test_reading(self):
        facts = {"nums": [1, 2], "route": [[9, 0, 0], [2, 0, 0]], "stock": {"ore": 4, "wood": 1},
                 "wanted": ["wood"], "i": 1.5}
        for expression, value in {
                "nums[0]": 1, "nums[2]": 7, "nums[i]": 2, "nums[i + 1]": 7, "nums[-i]": 7,
                "nums[i * 1e300]": 7, "count(nums)": 2, "count(self.nums)": 2, "route[i].x": 2,
                "contains(nums, 2)": True, "contains(nums, 7)": False, "index_of(nums, 2)": 1,
                "contains(route, vec3(2, 0, 0))": True, "contains(wanted, kind)": False,
                "contains(wanted, 'wood')": True, "stock['wood']": 1, "stock.wood": 1,
                "stock[kind]": 4, "stock[i > 1 ? 'ore' : 'wood']": 4, "sum(nums, it * it)": 5,
                "sum(stock)": 5, "sum(self.stock) + 1": 6,
                "sum(stock, stock[it])": 5, "best(stock, stock[it])": "ore",
                "nearest(route)": [2, 0, 0], "best(route, it.x)": [9, 0, 0],
                "sum(nums, sum(route, it.x) * it)": 33, "best(squad, 1)": None,
                "round(2.5) + round(-0.4) + round(i)": 5, "pow(i, 2)": 2.25, "pow(-i, 0.5)": 0,
                "sin(0) + cos(0) + atan2(0, 0)": 1}.items():
            with self.subTest(expression):
                self.assertEqual(self.value(expression, **facts), value)

    def test_a_label_that_is_no_key_reads_as_the_default(self):
        self.assertEqual(self.value("stock[kind]", kind="gold", stock={"wood": 3}), 0)

    def test_order_by_comes_before_limit_and_around_moves_the_centre(self):
        queries = {"rich": {"tag": "tree", "order_by": "-it.apples", "limit": 2},
                   "there": {"tag": "tree", "around": "vec3(8, 0, 0)", "within": 4},
                   "nowhere": {"tag": "tree", "around": "squad[0]"},
                   "odd": {"list": "nums", "where": "it % 2 == 1", "order_by": "it"}}
        for expression, value in {
                "nearest(rich)": "elm", "sum(rich, it.apples)": 13, "nearest(there)": "oak",
                "count(there)": 2, "exists(there) ? 1 : 0": 1, "count(nowhere)": 0,
                "best(there, it.apples)": "elm", "nearest(odd)": 3}.items():
            with self.subTest(expression):
                self.assertEqual(self.value(expression, queries, nums=[5, 2, 3]), value)

    def test_mistakes_have_a_cause_and_a_place(self):
        for statement, message in {
                "nums[4] = 1": "no index 4", "i = nums[-1]": "no index -1",
                "remove_at(nums, 0.5)": "no index 0.5", "stock['wod'] = 1": "did you mean 'wood'",
                "i = stock[1]": "a text or an enum", "i = nums": "is a list",
                "stock = 1": "is a map",
                "i = i[0]": "only a list or a map", "append(stock, 1)": "is a map",
                "append(nums, true)": "expected an int", "i = nums[0": "expected ']'",
                "i = nums.size": "count(nums)", "i = nmus[0]": "did you mean 'nums'",
                "i = count(random_of(squad).nums)": "drawn at random",
                "i = sum(nums)": "reads 'it'", "clear(i)": "expected a list"}.items():
            with self.subTest(statement):
                error = self.client.error(
                    "brain.put", brain={"name": "b", "facts": FACTS, "sensors": {"s": [statement]}})
                self.assertIn(message, error.message)
                self.assertEqual(error.data["path"], "brain.sensors.s[0]")

    def test_declarations_are_checked(self):
        for fact, path in [({"type": "list"}, ""), (list_of(0, 0), ".max"),
                           (list_of(0, 1e9), ".max"),
                           (list_of(list_of(0)), ".of.type"), (map_of(0, []), ".keys"),
                           (map_of(0, ["a", "a"]), ".keys[1]"), (map_of(0, max=3), ".max"),
                           (list_of(0, 1, default=[1, 2]), ".default"),
                           (list_of(0, default=[True]), ".default[0]"),
                           (map_of(0, default={"gold": 1}), ".default.gold"),
                           ({"type": "int", "of": 0}, ".of")]:
            with self.subTest(fact):
                error = self.client.error("brain.put", brain={"name": "b", "facts": {"x": fact}})
                self.assertEqual(error.data["path"], "brain.facts.x" + path)
        many = {f"list{index}": list_of(0, 1024) for index in range(17)}
        self.assertIn("limit",
                      self.client.error("brain.put", brain={"name": "b", "facts": many}).message)


class Statements(ActingCase):
    OPERATIONS = {"append": "append({0}, v)", "remove": "remove_at({0}, i)", "clear": "clear({0})",
                  "set": "{0}[i] = v", "add": "{0}[i] += v", "first": "{0}[0] = v"}

    @staticmethod
    def apply(items, size, name, index, value):
        if name == "append" and len(items) < size:
            items.append(value)
        elif name == "clear":
            items.clear()
        elif name == "first" and items:
            items[0] = value
        elif name == "remove" and 0 <= index < len(items):
            del items[index]
        elif name in ("set", "add") and 0 <= index < len(items):
            items[index] = value + (items[index] if name == "add" else 0)

    def follows_the_oracle(self, seed, place, as_effects):
        dice = random.Random(seed)
        size = dice.choice([1, 2, 5, 9])
        texts = {name: text.format(place) for name, text in self.OPERATIONS.items()}
        tasks = {"sensors": {"change": [f"if op == '{name}': {text}" for name,
                                        text in texts.items()]}}
        if as_effects:
            tasks = {"actions": {name: {"requires": f"op == '{name}'", "effects": [text],
                                        "retry_after": 0} for name, text in texts.items()},
                     "trees": {"any": {"selector": [*texts]}}}
        world = self.stage(
            facts={"items": list_of(0, size), "i": 0, "v": 0, "me": {"type": "agent"},
                   "op": {"type": "enum", "values": ["none", *texts]}},
            world_facts={"items": list_of(0, size)}, spawn={"facts": {"me": "a"}}, **tasks)
        expected = []
        for _ in range(25):
            name = dice.choice([*texts, "append", "append", "append", "remove"])
            index, value = dice.randint(-1, len(expected)), dice.randint(0, 3)
            world.set("a", op=name, i=index, v=value)
            if as_effects:
                world.report(world.step_until("action.start", action=name), op="none")
            else:
                world.step()
            self.apply(expected, size, name, index, value)
            facts = world.call("world.get")["facts"] if "world" in place else world.facts("a")
            self.assertEqual(facts["items"], expected)

    def test_every_kind_of_list_does_what_a_plain_one_does(self):
        for seed in range(SEEDS):
            for place in ["items", "world.items", "me.items"]:
                for as_effects in [False, True]:
                    with self.subTest(seed=seed, place=place, as_effects=as_effects):
                        self.follows_the_oracle(seed, place, as_effects)

    def test_agents_share_a_list_within_one_tick(self):
        world = self.stage(ids="abc", facts={"n": 0, "takes": False},
                           world_facts={"jobs": list_of(0, 5, default=[7, 8, 9])},
                           sensors={"s": ["if takes: remove_at(world.jobs, n)",
                                          "if not takes: append(world.jobs, n)"]})
        for agent, number in zip("abc", [0, 0, 2]):
            world.set(agent, n=number, takes=True)
        world.step()
        self.assertEqual(world.call("world.get")["facts"], {"jobs": [8]})
        for agent, number in zip("abc", [1, 2, 3]):
            world.set(agent, n=number, takes=False)
        world.step(2)
        self.assertEqual(world.call("world.get")["facts"], {"jobs": [8, 1, 2, 3, 1]})

    def test_a_tree_goes_through_a_list(self):
        world = self.stage("simulated", facts=FACTS, actions={"walk": {"target": "spot"}},
                           trees={"patrol": {"for": {"spot": "route"}, "each": "walk"}},
                           spawn={"facts": {"route": [[3, 0, 0], [1, 0, 0]], "speed": 50}})
        starts = of_type(world.step(20), "action.start")
        self.assertEqual([start["position"][0] for start in starts[:3]], [3, 1, 3])

    def test_a_query_passes_over_agents_that_have_gone(self):
        world = self.stage(ids="abc", facts=FACTS, queries={"theirs": {"list": "squad[1].squad"}},
                           sensors={"s": ["i = 10 * sum(squad, 1) + count(theirs)"]})
        world.set("a", squad=["b", "c"])
        world.set("c", squad=["a", "b", None])
        world.call("agent.remove", ids=["b"])
        world.step()
        self.assertEqual((world.facts("a")["squad"], world.facts("a")["i"]), ([None, "c"], 11))


class Plans(ActingCase):
    def solve(self, actions, wants, **facts):
        brain = {"name": "b", "facts": FACTS, "actions": actions, "goals": {"g": {"wants": wants}}}
        plan = self.client.call("plan.solve", brain=brain, facts=facts)
        return [step["action"] for step in plan["steps"]] or plan["blocked_by"]

    def test_entries_are_facts(self):
        actions = {"chop": {"effects": ["stock.wood += 1"], "cost": 3},
                   "switch": {"effects": ["kind = 'wood'"]},
                   "gather": {"effects": ["stock[kind] += 2"]}}
        self.assertEqual(self.solve(actions, "stock.wood >= 4"), ["switch", "gather", "gather"])
        self.assertEqual(self.solve(actions, "sum(stock, stock[it]) >= 7", stock={"stone": 5}),
                         ["gather"])
        self.assertEqual(self.solve({"chop": actions["chop"]}, "stock.ore > 0"), ["stock.ore"])

    def test_effects_change_lists(self):
        actions = {"push": {"effects": ["append(nums, 3)"]},
                   "pop": {"effects": ["remove_at(nums, 0)"]}}
        self.assertEqual(self.solve(actions, "contains(nums, 3)", nums=[1, 1, 1, 1]),
                         ["pop", "push"])
        self.assertEqual(self.solve(actions, "nums[0] == 5", nums=[1, 2, 5]), ["pop", "pop"])

    def test_a_target_follows_an_index_that_effects_change(self):
        world = self.stage(
            "simulated", facts={**FACTS, "i": whole(0, 9)},
            goals={"g": {"wants": "i == count(route)"}},
            actions={"walk": {"target": "route[i]", "effects": ["i += 1"]}},
            spawn={"facts": {"route": [[3, 0, 0], [3, 0, 4]], "speed": 50}})
        self.assertEqual(world.step_until("plan")["cost"], 9)
        world.step_until("goal.done")
        self.assertEqual(started(world.events), ["walk", "walk"])


class Wire(ActingCase):
    def test_arrays_objects_and_entries(self):
        world = self.stage(ids="ab", facts=FACTS)
        world.set("a", stock={"wood": 2, "ore": 1}, nums=[1, 2, 3], squad=["b"])
        world.set("a", **{"stock.ore": 5, "stock": {"stone": 1}})
        world.call("agent.set", ids=["a", "b"], columns={"nums": [[4], []], "stock.wood": [3, 3]})
        agent = world.call("agent.get", id="a", fields=["nums", "stock", "stock.ore", "squad"])
        self.assertEqual(agent["facts"], {"nums": [4], "stock": {"wood": 3, "stone": 1, "ore": 5},
                                          "stock.ore": 5, "squad": ["b"]})
        self.assertEqual(set(world.facts("b")), {"position", "facing", "speed", *FACTS})
        found = world.call("agent.list", where="contains(nums, 4) and stock.ore > 1")["agents"]
        self.assertEqual([each["id"] for each in found], ["a"])

    def test_a_bad_value_changes_nothing(self):
        world = self.stage(facts=FACTS, spawn={"facts": {"nums": [1]}})
        before = world.hash()
        for facts, path in [({"nums": [1] * 5}, "nums"), ({"nums": 3}, "nums"),
                            ({"nums": [2, "x"]}, "nums[1]"), ({"nums[0]": 2}, "nums[0]"),
                            ({"stock": {"wod": 1}}, "stock"),
                            ({"stock": {"ore": 0.5}}, "stock.ore")]:
            rows = [{"id": "a", "facts": facts}]
            self.assertEqual(world.error("agent.set", agents=rows).data["path"],
                             "agents[0].facts." + path)
            self.assertEqual(len(world.call("agent.set", agents=rows, partial=True)["rejected"]), 1)
        self.assertEqual(world.hash(), before)

    def test_the_world_has_them_before_its_brain(self):
        given = {"nums": [1, 2, 3], "stock": {"wood": 0, "stone": 2, "ore": 0}}
        brain = {"name": "b", "world_facts": {name: FACTS[name] for name in given}}
        world = self.world(brain, facts={"nums": [1, 2, 3], "stock": {"stone": 2}})
        self.assertEqual(world.call("world.get")["facts"], given)
        world.spawn("b", "a")
        self.assertEqual(world.call("world.get")["facts"], given)
        self.assertIn("at most 4", world.error("world.set", facts={"nums": [1] * 5}).message)
        self.assertIn("no brain declares", world.error("world.set", facts={"x": {"a": 1}}).message)

    def test_a_watch_sends_a_list_when_it_changes(self):
        world = self.stage(facts=FACTS, spawn={"facts": {"nums": [1]}})
        watcher = self.client
        world.call("subscribe", watch=["nums", "stock.ore"], types=[])
        seen = []
        for facts in [{}, {"nums": [1, 2]}, {"stock": {"wood": 1}}, {"nums": [], "stock.ore": 1}]:
            world.set("a", **facts)
            world.step()
        while len(seen) < 3:
            changes = watcher.notification().get("changes")
            seen += [{name: each["values"][0] for name, each in changes.items()}] if changes else []
        self.assertEqual(seen, [{"nums": [1], "stock.ore": 0}, {"nums": [1, 2]},
                                {"nums": [], "stock.ore": 1}])

    def test_an_upgrade_keeps_items_by_place_and_entries_by_key(self):
        world = self.stage(facts={"nums": list_of(0), "stock": map_of(0)},
                           spawn={"facts": {"nums": [1, 2, 3], "stock": {"ore": 5}}})
        self.client.call("brain.put", worlds=[world.name], renames={"facts": {"stock": "store"}},
                         brain={
            "name": "actor", "facts": {"store": map_of(1, ["gold", "ore"]), "nums": list_of(0, 2)}})
        facts = world.facts("a")
        self.assertEqual((facts["nums"], facts["store"]), ([1, 2], {"gold": 1, "ore": 5}))

    def test_a_name_is_a_list_for_every_brain_of_a_world_or_for_none(self):
        world = self.stage(facts={"nums": list_of(0)})
        self.client.call("brain.put", brain={"name": "other", "other_facts": {"nums": 0}})
        error = world.error("agent.spawn", brain="other", count=1)
        self.assertIn("is a list in brain 'actor'", error.message)
