"""What the daemon tells an editor about causes: false clauses, clashes and a utility's choice."""

import random

from harness import Case

FACTS = {"hp": 40, "armed": False, "mood": {"type": "enum", "values": ["calm", "wary"]},
         "loaves": {"type": "int", "min": 0, "max": 3}}


def named(reports):
    return {report["name"]: report for report in reports}


class Clauses(Case):
    def explain(self, **brain):
        world = self.world({"name": "b", "facts": FACTS, **brain})
        world.spawn("b", "a")
        world.step(2)
        before = world.hash()
        why = world.call("agent.explain", id="a")
        self.assertEqual(world.hash(), before)
        return why

    def test_each_decider_names_the_parts_that_fail(self):
        condition = "hp > 10 and fit and (armed or hp > 90)  and 0 < hp < 5"
        unmet = [{"text": "hp >= 50", "left": 40}, {"text": "mood == 'wary'", "left": "calm"},
                 {"text": "(armed or hp > 90)"}, {"text": "0 < hp < 5"}]
        why = self.explain(
            define={"fit": "hp >= 50 and mood == 'wary'"}, run=["m", "t"],
            actions={"fight": {"requires": condition, "effects": ["armed = true"]}},
            goals={"win": {"wants": "armed", "when": condition},
                   "last": {"wants": "armed", "while": "loaves > hp"}},
            utilities={"u": {"options": {"o": {"run": "win", "when": condition}}}},
            machines={"m": {"states": {"s": {"run": "u", "transitions": [
                {"when": condition, "to": "s"}]}}}},
            trees={"t": {"selector": [{"if": condition}, {"wait": 1, "when": "armed"}]}})
        for report in (why["actions"][0], why["goals"][0], why["options"][0],
                       why["machines"][0]["transitions"][0], why["trees"][0]["nodes"][1]):
            self.assertEqual(report["unmet"], unmet)
        self.assertEqual(why["goals"][1]["unmet"],
                         [{"text": "loaves > hp", "left": 0, "right": 40}])
        self.assertEqual(why["trees"][0]["nodes"][2]["unmet"], [{"text": "armed"}])

    def test_random_conjunctions_list_just_their_false_terms(self):
        terms = {"hp > 1": True, "hp < 1": False, "armed": False, "not armed": True, "true": True,
                 "(armed or hp == 40)": True, "not (hp > 1 and hp > 2)": False}
        dice = random.Random(1)
        chains = [dice.choices(list(terms), k=dice.randint(1, 7)) for _ in range(60)]
        why = self.explain(run="a0", actions={f"a{index}": {"requires": " and ".join(chain)}
                                              for index, chain in enumerate(chains)})
        for chain, report in zip(chains, why["actions"]):
            self.assertEqual([clause["text"] for clause in report.get("unmet", [])],
                             [term for term in chain if not terms[term]], chain)

    def test_a_long_clause_is_cut_between_characters(self):
        name = "é" * 100
        why = self.explain(define={name: "armed"}, run="x",
                           actions={"x": {"requires": f"({name})"}})
        self.assertEqual(why["actions"][0]["unmet"], [{"text": "(" + "é" * 79 + "..."}])

    def test_a_requires_is_read_at_the_nearest_target(self):
        world = self.world({"name": "b", "facts": {"hp": 0}, "run": "heal",
                            "queries": {"hurt": {"within": 50}},
                            "actions": {"heal": {"target": "hurt", "requires": "target.hp < 0"}}})
        for name, x in (("a", 0), ("far", 9), ("near", 2)):
            world.spawn("b", name, facts={"position": [x, 0, 0], "hp": x})
        world.step()
        self.assertEqual(world.call("agent.explain", id="a")["actions"][0]["unmet"],
                         [{"text": "target.hp < 0", "left": 2}])

    def test_an_action_whose_effects_cannot_apply_is_not_ready(self):
        actions = named(self.explain(run="rest", actions={
            "rest": {}, "eat": {"effects": ["hp = 0", "loaves -= 1"]},
            "bake": {"effects": ["loaves += 2", "loaves -= 1"]}})["actions"])
        self.assertEqual((actions["eat"]["verdict"], actions["eat"]["out_of_range"]),
                         ("would_fail", "loaves"))
        self.assertEqual(actions["bake"]["verdict"], "ready")


class Editors(Case):
    def test_a_utility_chooses_the_goal_of_a_what_if(self):
        brain = {
            "name": "b", "facts": {"hunger": 0, "fed": False, "rich": False, "key": False},
            "actions": {"eat": {"effects": ["fed = true"]}, "idle": {},
                        "loot": {"requires": "key", "effects": ["rich = true"]}},
            "goals": {"wealth": {"wants": "rich", "priority": 9}, "food": {"wants": "fed"}},
            "utilities": {"day": {"options": {
                "rest": {"run": "idle", "weight": 0.1}, "rob": {"run": "wealth", "weight": 0.5},
                "feed": {"run": "food", "considerations": [{"input": "hunger"}]}}}}}
        client = self.client

        def choice(**facts):
            plan = client.call("plan.solve", brain=brain, utility="day", facts=facts)
            return plan["goal"], plan["status"], [option["name"] for option in plan["options"]]

        self.assertEqual(choice(hunger=1, key=True), ("food", "found", ["feed", "rob", "rest"]))
        self.assertEqual(choice(hunger=0.2, key=True), ("wealth", "found", ["rob", "feed", "rest"]))
        self.assertEqual(choice(hunger=0.2), ("food", "found", ["rob", "feed", "rest"]))
        self.assertEqual(choice(hunger=1, fed=True, rich=True)[2], ["rest"])
        self.assertIn("'day'", str(client.error("plan.solve", brain=brain, utility="dya")))
        self.assertIn("in place of", str(client.error("plan.solve", brain=brain, utility="day",
                                                      goal="food")))

    def test_a_draft_is_checked_against_a_world(self):
        world = self.world({"name": "b", "facts": {"hp": 0},
                            "world_facts": {"mood": FACTS["mood"]}})
        world.spawn("b", "Ada")
        check = world.client.call
        self.assertEqual(check("brain.check", brain={"name": "b", "facts": {"hp": False}},
                               worlds=["default"])["clashes"], [])
        [clash] = check("brain.check", brain={"name": "c", "facts": {"hp": False}},
                        worlds=["default"])["clashes"]
        self.assertIn("fact 'hp' has type bool, but brain 'b'", clash["message"])
        self.assertEqual(world.call("world.get", declarations=True)["declarations"],
                         {"b": {"mood": FACTS["mood"]}})
        self.assertEqual([len(world.call("agent.list", id_prefix="aD", ignore_case=loose)["agents"])
                          for loose in (False, True)], [0, 1])
