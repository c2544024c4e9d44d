"""Senses, memory, and what expressions, queries, statements and plans make of them."""

import math
import random

from acting import ActingCase, whole
from harness import World, of_type, started

EARS = {"senses": {"hearing": {"forget_after": 1}, "pain": {"forget_after": 3}},
        "pair_facts": {"clear": False, "path": {"type": "number", "min": 0, "default": 7},
                       "leader": {"type": "agent"}}}
EYES = {"senses": {"sight": {"query": "view", "forget_after": 2}},
        "queries": {"view": {"brain": "tree", "within": 10, "fov": 90}}}


def tell(world, of, sense="hearing", **keys):
    row = {"id": "a", "of": of, "sense": sense, **keys}
    return world.call("agent.perceive", perceptions=[row])["missing"]


def known(world, *members):
    return [tuple(each[member] for member in members or ("of", "sense"))
            for each in world.agent("a")["perceptions"]]


def holds(world, condition):
    return bool(world.call("agent.list", brain="actor", where=condition)["agents"])


class Perception(ActingCase):
    def grove(self, *xs, **brain):
        """The agent `a`, and a tree `tX` at each x."""
        world = self.stage(**brain)
        for x in xs:
            self.plant(world, f"t{x}", x)
        return world

    def test_it_sees_what_is_ahead_and_remembers_where_that_was(self):
        world = self.grove(5, -5, 11, **EYES)
        world.set("a", facing=[3, 0, 0])
        world.step()
        self.assertEqual(known(world, "of", "age", "position"), [("t5", 0, [5, 0, 0])])
        world.set("t5", position=[5, 0, 6])
        world.step(60)
        self.assertEqual(known(world, "of", "age", "position"), [("t5", 2, [5, 0, 0])])
        world.step()
        self.assertEqual(known(world), [])

    def test_a_sense_runs_at_its_own_rate_before_the_sensors(self):
        world = self.grove(0, queries={**EYES["queries"], "seen": {"perceived": True}},
                           senses={"sight": {"query": "view", "every": 0.5}},
                           sensors={"note": ["emit('age', age = perceived(nearest(seen)).age)"]})
        ages = [round(event["data"]["age"] * 30) for event in world.step(17)]
        self.assertEqual(ages, [*range(15), 0, 1])

    def test_in_a_crowd_it_keeps_the_nearest_and_what_lasts_longer(self):
        world = self.grove(1, 2, 3, 4, 99, spawn={"facts": {"facing": [1, 0, 0]}},
                           **{**EYES, "senses": {**EYES["senses"], **EARS["senses"]}},
                           pair_facts=EARS["pair_facts"], memory={"size": 3})
        world.step()
        self.assertEqual(known(world, "of"), [("t1",), ("t2",), ("t3",)])
        tell(world, "t2", None, facts={"path": 2})
        tell(world, "t99", "pain")
        world.set("t4", position=[0.5, 0, 0])
        world.set("t1", position=[9, 0, 0])
        world.step(3)
        self.assertEqual([(of, facts["path"]) for of, facts in known(world, "of", "facts")],
                         [("t2", 2), ("t99", 7), ("t4", 7)])

    def test_expressions_read_the_latest_sense_or_a_named_one(self):
        world = self.grove(5, facts={"foe": {"type": "agent"}}, **EARS)
        world.set("a", foe="t5")
        for of in "foe", "null", "self":
            self.assertTrue(holds(world, f"not perceived({of}) and perceived({of}).age > 1e308 and "
                                         f"perceived({of}).path == 0"))
        tell(world, "t5", "pain", position=[1, 2, 3], facts={"leader": "a"})
        world.step(15)
        tell(world, "t5", facts={"clear": True})
        for condition in ["perceived(foe).sense == 'hearing'", "perceived(foe).age == 0",
                          "perceived(foe).position.x == 5", "perceived(foe, 'pain').age == 0.5",
                          "perceived(foe, pain).position == vec3(1, 2, 3)", "perceived(foe).clear",
                          "perceived(foe).path == 7", "perceived(foe).leader == self"]:
            self.assertTrue(holds(world, condition), condition)
        world.step(31)
        self.assertTrue(holds(world, "perceived(foe).sense == 'pain' and perceived(foe).clear and "
                                     "not perceived(foe, 'hearing')"))

    def test_a_query_filters_and_orders_by_last_known_position(self):
        queries = {"all": {}, "hurt": {"perceived": "pain"}, "close": {"within": 3},
                   "ahead": {"fov": 90}, "trees": {"tag": "tree", "limit": 2},
                   "marks": {"brain": "marker"}, "open": {"where": "perceived(it).clear"}}
        world = self.grove(1, 2, 3, senses=EARS["senses"], pair_facts=EARS["pair_facts"],
                           queries={name: {"perceived": True, **keys}
                                    for name, keys in queries.items()},
                           sensors={"list": [f"emit('{name}', n = count({name}), "
                                             f"first = nearest({name}))" for name in queries]})
        world.spawn("marker", "m")
        tell(world, "t1", "pain", position=[0, 0, 9])
        tell(world, "t3", facts={"clear": True})
        tell(world, "t2", position=[-3, 0, 0])
        tell(world, "m", position=[0, 0, -4])
        self.assertEqual({event["name"]: tuple(event["data"].values()) for event in world.step()}, {
            "all": (4, "t2"), "hurt": (1, "t1"), "close": (2, "t2"), "ahead": (1, "t1"),
            "trees": (2, "t2"), "marks": (1, "m"), "open": (1, "t3")})

    def test_an_action_goes_to_the_last_known_position_only_while_there_is_one(self):
        world = self.grove(50, mode="simulated", **EARS, queries={"heard": {"perceived": True}},
                           run="search", actions={"search": {
                               "target": "perceived(nearest(heard)).position", "range": 0.1,
                               "on_end": ["forget(heard)"]}})
        self.assertEqual(started(world.step(5)), [])
        tell(world, "t50", "pain", position=[0, 0, 2])
        self.assertEqual(started(world.step(90)), ["search"])
        self.assertAlmostEqual(world.facts("a")["position"][2], 2, delta=0.11)
        self.assertEqual(known(world), [])

    def test_only_news_wakes_it(self):
        world = self.grove(1, **EARS, think={"every": 100}, sensors={"pulse": ["emit('think')"]})
        world.step(2)
        for sense, thinks in ("hearing", 1), ("hearing", 0), (None, 0), ("pain", 1):
            tell(world, "t1", sense, facts={"path": 1})
            self.assertEqual(len(world.step()), thinks)

    def test_statements_perceive_and_forget(self):
        def on(event, statement):
            return {"on": event, "to": "only", "then": [statement]}

        world = self.grove(1, 2, **EARS, queries={"trees": {"tag": "tree"}}, machines={"m": {
            "states": {"only": {"transitions": [
                on("all", "perceive(trees, 'hearing')"),
                on("one", "perceive(nearest(trees), 'pain', position = facing, path = -4)"),
                on("nobody", "perceive(self, 'pain')"), on("nobody_else", "forget(null)"),
                on("deaf", "forget(trees, 'hearing')"), on("blank", "forget(nearest(trees))")]}}}})
        for event in "all", "one", "nobody", "nobody_else":
            world.call("agent.event", event=event)
        self.assertEqual(known(world), [("t1", "hearing"), ("t1", "pain"), ("t2", "hearing")])
        world.call("agent.event", event="deaf")
        self.assertEqual(known(world, "of", "position", "facts"),
                         [("t1", [0, 0, 1], {"clear": False, "path": 0, "leader": None})])
        world.call("agent.event", event="blank")
        self.assertEqual(known(world), [])

    def test_a_removed_agent_is_forgotten_and_nulled_even_if_its_id_returns(self):
        world = self.grove(1, 2, **EARS)
        tell(world, "t1")
        tell(world, "t2", facts={"leader": "t1"})
        world.call("agent.remove", ids=["t1"])
        self.assertEqual(tell(world, "t1"), ["t1"])
        self.plant(world, "t1", 1)
        self.assertEqual([(of, facts["leader"]) for of, facts in known(world, "of", "facts")],
                         [("t2", None)])

    def test_the_hash_holds_what_is_remembered_and_nothing_else(self):
        world = self.grove(1, **EARS)
        blank = world.hash()
        tell(world, "t1")
        heard = world.hash()
        tell(world, "t1", None, facts={"clear": True})
        self.assertEqual(len({blank, heard, world.hash()}), 3)
        world.call("agent.forget", ids=["a"])
        self.assertEqual(world.hash(), blank)

    def test_memory_carries_over_by_name(self):
        changed = {"senses": {"smell": {}, "pain": {}}, "memory": {"size": 1},
                   "pair_facts": {"clear": 3, "path": whole(0, 4)}}
        for name in "actor", "other":
            world = self.grove(1, 2, 3, **EARS)
            tell(world, "t1")
            tell(world, "t3", "pain")
            tell(world, "t2", "pain", facts={"clear": True, "path": 6})
            world.step(15)
            self.client.call("brain.put", brain={"name": name, **changed}, worlds=[world.name])
            if name == "other":
                world.call("agent.set_brain", ids=["a"], brain=name)
            self.assertEqual(known(world, "of", "sense", "age", "facts"),
                             [("t2", "pain", 0.5, {"clear": 1, "path": 4})])

    def test_plans_follow_perceptions(self):
        ids = ["a", *range(9)]  # enough for a batch
        world = self.grove(1, 2, ids=ids, **EARS, facts={"hit": False},
                           queries={"foes": {"perceived": True}}, goals={"win": {"wants": "hit"}},
                           actions={"shoot": {"target": "foes", "effects": ["hit = true"],
                                              "requires": "perceived(target).clear"}})
        self.assertEqual(started(world.step(40)), [])
        tell(world, "t1", "pain")
        tell(world, "t2", "pain")
        self.assertEqual(started(world.step(40)), [])
        tell(world, "t2", None, facts={"clear": True})
        self.assertEqual(world.step_until("action.start", limit=31)["target"], "t2")

    def test_a_running_plan_notices_that_a_later_step_has_lost_its_perception(self):
        ids = ["a", *range(9)]
        world = self.grove(1, ids=ids, **EARS, goals={"win": {"wants": "hit"}},
                           facts={"armed": False, "hit": False, "foe": {"type": "agent"}},
                           actions={"arm": {"effects": ["armed = true"]},
                                    "shoot": {"requires": "armed and perceived(foe)",
                                              "effects": ["hit = true"]}})
        world.call("agent.set", ids=ids, columns={"foe": ["t1"] * 10})
        world.call("agent.perceive",
                   perceptions=[{"id": agent, "of": "t1", "sense": "hearing"} for agent in ids])
        failures = of_type(world.step(40), "plan.failed")
        self.assertEqual([event["tick"] for event in failures], [31] * 10)

    def test_a_search_reads_the_perception_of_an_agent_that_the_plan_picks(self):
        agent = {"type": "agent"}
        world = self.grove(1, 2, 3, **EARS, facts={"foe": agent, "first": agent},
                           goals={"find": {"wants": "perceived(foe).clear and "
                                                    "perceived(foe).age < 9"}},
                           actions={"pick": {"effects": ["foe = first"]},
                                    "follow": {"effects": ["foe = perceived(foe).leader"]}})
        world.set("a", first="t1")
        tell(world, "t1", facts={"leader": "t2"})
        tell(world, "t2", facts={"leader": "t3"})
        tell(world, "t3", facts={"clear": True})
        steps = world.step_until("plan")["steps"]
        self.assertEqual(steps, ["pick", "follow", "follow"])

    def test_memory_agrees_with_a_simple_model(self):
        dice, spans, size = random.Random(2), {"hearing": 30, "pain": 90}, 4
        world = self.grove(*range(8), **EARS, memory={"size": size})
        model, tick = {}, 0  # by agent, then by sense: (tick, x)

        def hold(traces):
            return max((when + spans[sense], -x) for sense, (when, x) in traces.items())

        for turn in range(400):
            of, sense = f"t{dice.randrange(8)}", dice.choice([*spans])
            x = dice.randint(0, 3)
            roll = dice.random()
            if roll < 0.6:
                tell(world, of, sense, position=[x, 0, 0])
                if of not in model and len(model) == size:
                    weakest = min(model, key=lambda other: hold(model[other]))
                    if hold(model[weakest]) < hold({sense: (tick, x)}):
                        del model[weakest]
                if of in model or len(model) < size:
                    model.setdefault(of, {})[sense] = tick, x
            elif roll < 0.7:
                world.call("agent.forget", ids=["a"], of=of, sense=sense)
                model.get(of, {}).pop(sense, None)
            elif roll < 0.75:
                save, world = world.call("world.save")["save"], World(self.client, f"copy{turn}")
                world.call("world.load", save=save)
            else:
                ticks = dice.choice([1, 15, 30])
                world.step(ticks)
                tick += ticks
            model = {other: live for other, traces in model.items()
                     if (live := {name: trace for name, trace in traces.items()
                                  if tick - trace[0] <= spans[name]})}
            self.assertEqual(known(world, "of", "sense", "age", "position"), [
                (other, name, (tick - traces[name][0]) / 30, [traces[name][1], 0, 0])
                for other, traces in model.items() for name in spans if name in traces], turn)

    def test_a_bad_request_names_its_place_and_changes_nothing(self):
        world = self.grove(1, **EARS)
        good = {"id": "a", "of": "t1", "sense": "pain"}
        for keys, path, words in [
                ({"sense": "hearign"}, "sense", "did you mean 'hearing'"),
                ({"sense": None}, "sense", "give 'sense'"), ({"of": "a"}, "of", "itself"),
                ({"id": "t1", "of": "a"}, "sense", "tree"),
                ({"position": [1]}, "position", "[x, y, z]"),
                ({"facts": {"pth": 1}}, "facts.pth", "did you mean 'path'"),
                ({"facts": {"clear": 1}}, "facts.clear", "true or false")]:
            error = world.error("agent.perceive", perceptions=[good, {**good, **keys}])
            self.assertEqual(error.path, f"perceptions[1].{path}")
            self.assertIn(words, error.message)
        self.assertEqual(known(world), [])
        self.assertEqual(world.error("agent.forget", ids=["a"], sense="pian").path, "sense")
        tell(world, "t1")
        self.assertEqual(world.call("agent.forget", ids=["a", "b"], of="gone")["missing"], ["b"])
        self.assertEqual(known(world), [("t1", "hearing")])

    def test_mistakes_in_a_brain_are_refused_with_their_place(self):
        def does(statement):
            return {**EARS, "facts": {"x": False}, "sensors": {"s": [statement]}}

        def looks(**query):
            return {**EYES, "queries": {"view": query}}

        for brain, path, words in [
                ({"sensors": {"s": ["forget(self)"]}}, "sensors.s[0]", "no 'senses'"),
                ({"define": {"d": "perceived(self)"}}, "define.d", "no 'senses'"),
                ({"queries": {"q": {"perceived": True}}}, "queries.q.perceived", "no 'senses'"),
                (does("x = perceived(self).claer"), "sensors.s[0]", "did you mean 'clear'"),
                (does("x = perceived(self, 'pian')"), "sensors.s[0]", "did you mean 'pain'"),
                (does("x = perceived(self).sense == 'pian'"), "sensors.s[0]", "'pain'"),
                (does("perceived(self).clear = true"), "sensors.s[0]", "only a fact"),
                (does("perceive(self, 'pain', age = 1)"), "sensors.s[0]", "only 'position'"),
                (does("perceive(self, 'pain', clear = 1)"), "sensors.s[0]", "a bool"),
                ({**EARS, "queries": {"q": {"perceived": ["pain", "x"]}}},
                 "queries.q.perceived[1]", "unknown sense"),
                ({**EARS, "queries": {"q": {"perceived": True, "cache": 1}}}, "queries.q.cache",
                 "does not apply"),
                (looks(cache=1), "senses.sight.query", "'every' instead"),
                (looks(values=[1]), "senses.sight.query", "looks for agents"),
                ({"senses": {"s": {"every": 1}}}, "senses.s.every", "with a 'query'"),
                ({**EYES, "senses": {f"s{n}": {"query": "view"} for n in range(99)}}, "senses",
                 "16"),
                ({"pair_facts": {f"f{n}": 0 for n in range(33)}}, "pair_facts", "32"),
                ({"pair_facts": {"age": 0}}, "pair_facts.age", "another name")]:
            error = self.client.error("brain.put", brain={"name": "bad", **brain})
            self.assertEqual(error.path, f"brain.{path}")
            self.assertIn(words, error.message)


class Facing(ActingCase):
    def test_it_stays_a_unit_vector_however_it_is_written(self):
        world = self.stage(run="turn", actions={"turn": {
            "on_start": ["facing = vec3(0, -9, 0)"], "effects": ["facing = vec3(0, 0, -2)"]}},
            spawn={"facts": {"facing": [3, 0, 4]}})
        self.assertEqual(world.facts("a")["facing"], [0.6, 0, 0.8])
        world.call("agent.set", ids=["a"], columns={"facing": [[1e30, 0, 1e30]]})
        world.set("a", facing=[0, 0, 0])
        self.assertAlmostEqual(world.facts("a")["facing"][0], math.sqrt(0.5), places=6)
        start = world.step_until("action.start")
        self.assertEqual(world.facts("a")["facing"], [0, -1, 0])
        world.report(start)
        self.assertEqual(world.facts("a")["facing"], [0, 0, -1])
