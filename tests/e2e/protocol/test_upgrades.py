"""What live agents keep when their brain changes: conversions, renames, and what is dropped."""

import itertools

from harness import Case, World, wait_for

TYPES = {"int": {"type": "int"}, "number": {"type": "number"}, "bool": {"type": "bool"},
         "ab": {"type": "enum", "values": ["a", "b"]},
         "cb": {"type": "enum", "values": ["c", "d", "b"]},
         "vec3": {"type": "vec3"}, "agent": {"type": "agent"}}
VALUES = {"int": [500, 1], "number": [2.5, 1], "bool": [True], "ab": ["a", "b"], "cb": ["d"],
          "vec3": [[1, 2, 3]], "agent": ["other"]}
DEFAULTS = {"int": 0, "number": 0, "bool": False, "ab": "a", "cb": "c", "vec3": [0, 0, 0],
            "agent": None}


def converted(value, old, new):
    """None when it has no equivalent."""
    if old == new:
        return value
    if old in ("int", "number", "bool") and new in ("int", "number", "bool"):
        return {"int": int(value), "number": float(value),
                "bool": bool(value) if (old, value) == ("int", 1) else None}[new]
    return value if value in TYPES[new].get("values", []) else None


def holder(name="holder", **facts):
    return {"name": name, "facts": facts, "world_facts": facts, "pair_facts": facts,
            "senses": {"sight": {"forget_after": 100}}}


def moody(*states, machines=("mood",)):
    return {"name": "moody", "run": list(machines),
            "machines": {name: {"states": {state: {} for state in states}} for name in machines}}


class Upgrades(Case):
    def holding(self, world, **facts):
        world.spawn("marker", "other")
        world.spawn("holder", "ada", facts=facts)
        world.call("world.set", facts=facts)
        world.call("agent.perceive", perceptions=[
            {"id": "ada", "of": "other", "sense": "sight", "facts": facts}])
        return world

    def held(self, world, name):
        agent = world.agent("ada")
        return [agent["facts"][name], world.call("world.get")["facts"][name],
                agent["perceptions"][0]["facts"][name]]

    def put(self, brain, world="default", **params):
        return self.client.call("brain.put", brain=brain, worlds=[world], **params)["dropped"]

    def test_every_pair_of_types_converts_or_is_listed(self):
        for old, new, name in itertools.product(TYPES, TYPES, "xy"):
            for value in VALUES[old]:
                with self.subTest(old=old, new=new, value=value, name=name):
                    world = self.holding(self.world(holder(x=TYPES[old])), x=value)
                    dropped = self.put(holder(**{name: TYPES[new]}), renames={"facts": {"x": name}})
                    wanted = converted(value, old, new)
                    self.assertEqual(self.held(world, name),
                                     [DEFAULTS[new] if wanted is None else wanted] * 3)
                    self.assertEqual([each["kind"] for each in dropped],
                                     ["fact", "pair_fact", "world_fact"] * (wanted is None))
                    world.call("world.delete")

    def test_renames_swap_and_displace(self):
        world = self.holding(self.world(holder(x=0, y=0)), x=1, y=2)
        self.assertEqual(self.put(holder(x=0, y=0), renames={"facts": {"x": "y", "y": "x"}}), [])
        self.assertEqual(self.held(world, "x") + self.held(world, "y"), [2] * 3 + [1] * 3)
        dropped = self.put(holder(y=0), renames={"facts": {"x": "y"}})
        self.assertEqual([each["name"] for each in dropped], ["y"] * 3)
        self.assertEqual(self.held(world, "y"), [2] * 3)

    def test_a_bad_rename_changes_nothing(self):
        world = self.holding(self.world(holder(xp=0, hp=0)), xp=9)
        before = world.hash()
        for renames, path in [({"facts": {"xq": "score"}}, "facts.xq"), ({"fact": {}}, "fact"),
                              ({"facts": {"xp": "scor"}}, "facts.xp"), ({"states": []}, "states"),
                              ({"facts": {"xp": 1}}, "facts.xp"),
                              ({"facts": {"xp": "score", "hp": "score"}}, "facts.hp"),
                              ({"states": {"a": "b"}}, "states.a")]:
            error = self.client.error("brain.put", brain=holder(score=0), worlds=["default"],
                                      renames=renames)
            self.assertEqual(error.path, f"renames.{path}")
        self.assertEqual(world.hash(), before)

    def test_states_are_renamed_or_listed(self):
        world = self.world(moody("calm", "cross", machines="mn"))
        world.spawn("moody", "ada", "bo")
        world.step()
        for machine in "mn":
            world.call("agent.transition", id="ada", machine=machine, to="cross")
        dropped = self.put(moody("calm", "angry", machines="mn"),
                           renames={"states": {"m.cross": "angry"}})
        self.assertEqual(dropped, [{"world": "default", "kind": "state", "name": "cross",
                                    "machine": "n", "agents": 1}])
        world.step()
        self.assertEqual(world.agent("ada")["states"], {"m": "angry", "n": "calm"})
        self.assertEqual(self.put(moody("new", "any", machines="mn"),
                                  renames={"states": {"calm": "any", "angry": "any"}}), [])
        self.assertEqual(world.agent("ada")["states"], {"m": "any", "n": "any"})

    def test_brains_that_share_a_fact_are_upgraded_one_at_a_time(self):
        def pair(name, gold, moods):
            facts = {"gold": {"type": gold}, "mood": {"type": "enum", "values": moods}}
            return {"name": name, "world_facts": facts, "think": {"every": 0},
                    "facts": {**facts, "pal": {"type": "agent"}, "seen": 0, "sure": False},
                    "sensors": {"look": ["seen = pal.gold + world.gold", "pal.mood = mood",
                                         f"sure = world.mood == '{moods[-1]}'"]}}
        world = self.world(pair("a", "int", ["x", "y"]), pair("b", "int", ["x", "y"]))
        world.spawn("b", "bo")
        world.spawn("a", "ada", facts={"gold": 500, "pal": "bo"})
        self.assertEqual(self.put(pair("a", "number", ["x", "y", "z"])), [])
        self.assertEqual(world.facts("ada")["gold"], 500)
        world.set("ada", gold=1.5, mood="z")
        world.set("bo", pal="ada", mood="y")
        world.call("world.set", facts={"gold": 10.5, "mood": "z"})
        world.step()
        self.assertEqual([[world.facts(agent)[name] for name in ("seen", "sure", "mood")]
                          for agent in ("ada", "bo")], [[10.5, True, "y"], [11, False, "y"]])
        self.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        self.assertEqual(World(self.client, "copy").hash(), world.hash())
        self.assertIn("at the end", self.client.error(
            "brain.put", brain=pair("b", "int", ["y", "x"]), worlds=["default"]).message)
        world.call("agent.set_brain", ids=["ada"], brain="b")
        self.assertEqual((world.facts("ada")["gold"], world.facts("ada")["mood"]), (1, "y"))

    def test_a_reload_logs_what_it_drops_and_the_journal_replays_renames(self):
        files = self.folder()
        self.write("holder.json", holder(xp=0, old=0), files)
        scenario = self.write("s.json", {"clock": "manual", "brains": ["holder.json"]}, files)
        daemon = self.serve(scenario, "--watch", "--data", files / "data")
        world = self.holding(World(daemon.connect(), "default"), xp=9)
        self.write("holder.json", holder(xp=0), files)
        wait_for(lambda: "dropped the fact 'old' from 1 agent" in daemon.log())
        moves = [{"op": "move", "from": f"/{key}/xp", "path": f"/{key}/score"}
                 for key in ("facts", "world_facts", "pair_facts")]
        world.client.call("brain.patch", name="holder", patch=moves, worlds=["default"],
                          renames={"facts": {"xp": "score"}})
        before = world.hash()
        daemon.kill()
        world = World(self.serve(scenario, "--data", files / "data").connect(), "default")
        self.assertEqual((self.held(world, "score"), world.hash()), ([9] * 3, before))
