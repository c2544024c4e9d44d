"""world.view agrees with agent.list, samples steadily, and changes nothing."""

import random
from collections import Counter

from harness import ROOT, Case, World, read_scenario, scaled

VILLAGE = scaled(read_scenario(ROOT / "config" / "scenarios" / "village.json"), 0.05)


def box(x, z, size):
    return {"min": [x, -1, z], "max": [x + size, 1, z + size]}


def inside(agent, area):
    return all(low <= at <= high for low, at, high
               in zip(area["min"], agent["facts"]["position"], area["max"]))


def category(agent, by):
    if by == "brain":
        return agent["brain"], agent["brain"]
    if agent["brain"] != "villager":
        return agent["brain"], agent["tags"][0]
    return "villager", {"state": agent["states"].get("life"), "goal": agent["goal"],
                        "action": (agent["action"] or {}).get("name")}[by]


class View(Case):
    def village(self, *flags):
        path = self.write("village.json", {**VILLAGE, "clock": "manual"})
        world = World(self.serve(path, "--workers", 1, *flags).connect(), "village")
        world.call("world.step", ticks=200, events=False)
        return world

    def check(self, world, area, by, limit, only=None, **narrowing):
        agents = {agent["id"]: agent for agent in world.call("agent.list", **narrowing)["agents"]
                  if inside(agent, area)}
        view = world.call("world.view", area=area, by=by, limit=limit, category=only, **narrowing)
        names = [(each["brain"], each["name"]) for each in view["categories"]]
        self.assertEqual(dict(zip(names, (each["count"] for each in view["categories"]))),
                         Counter(category(agent, by) for agent in agents.values()))
        wanted = {id for id, agent in agents.items() if only in (None, category(agent, by)[1])}
        self.assertEqual(view["total"], len(wanted))
        self.assertEqual(len(view["ids"]), min(limit, len(wanted)))
        self.assertEqual(len(set(view["ids"]) & wanted), len(view["ids"]))
        for number, id in enumerate(view["ids"]):
            x, z, index = view["points"][3 * number:3 * number + 3]
            self.assertEqual(names[index], category(agents[id], by))
            for axis, step in (0, x), (2, z):
                width = area["max"][axis] - area["min"][axis]
                self.assertAlmostEqual(area["min"][axis] + width * step / 9999,
                                       agents[id]["facts"]["position"][axis], delta=width / 9999)

    def test_it_agrees_with_the_list_of_agents(self):
        chance = random.Random(1)
        for flags in (), ("--portable",):
            world = self.village(*flags)
            world.call("agent.remove", ids=chance.sample(range(1, 600), 100))
            for _ in range(30):
                by, only = chance.choice([("state", None), ("goal", None), ("action", None),
                                          ("brain", None), ("action", "reap"), ("goal", "house")])
                narrowing = chance.choice([{}, {}, {"brain": "field"}, {"tag": "house"},
                                           {"tag": "unheard_of"}, {"where": "hunger > 40"},
                                           {"where": "exists(mills) and not has_axe"}])
                area = box(chance.randrange(-20, 60), chance.randrange(-20, 60),
                           chance.randrange(10, 150))
                with self.subTest(area=area, by=by, only=only, **narrowing):
                    self.check(world, area, by, chance.choice([0, 7, 100, 1000]), only, **narrowing)

    def test_the_sample_outlasts_ticks_and_zooming_in(self):
        world = self.village()
        whole, part = box(-500, -500, 1000), box(20, 20, 50)
        first = world.call("world.view", area=whole, limit=100)["ids"]
        world.call("world.step", ticks=30, events=False)
        self.assertEqual(world.call("world.view", area=whole, limit=100, by="goal")["ids"], first)
        kept = {id for id in first if inside(world.call("agent.get", id=id), part)}
        self.assertTrue(kept)
        self.assertLess(kept, set(world.call("world.view", area=part, limit=100)["ids"]))

    def test_a_query_is_asked_of_a_steady_share_of_a_crowd(self):
        world = self.village()
        world.call("agent.spawn", brain="villager", count=5000, area=box(1000, 1000, 100))
        asked = {"area": box(1000, 1000, 100), "limit": 5000}
        view = world.call("world.view", where="not exists(mills)", **asked)
        self.assertAlmostEqual(view["total"], 1024, delta=150)
        self.assertEqual(view["total"] + view["untested"], 5000)
        self.assertEqual(world.call("world.view", where="not exists(mills)", **asked)["ids"],
                         view["ids"])
        cheap = world.call("world.view", where="hunger >= 0", **asked)
        self.assertEqual((cheap["total"], cheap["untested"]), (5000, 0))
        close = world.call("world.view", where="not exists(mills)", area=box(1000, 1000, 30))
        self.assertEqual(close["untested"], 0)

    def test_the_default_area_is_the_bounds(self):
        world = self.village()
        axes = list(zip(*(agent["facts"]["position"]
                          for agent in world.call("agent.list")["agents"])))
        view = world.call("world.view")
        self.assertEqual(view["area"], {"min": [*map(min, axes)], "max": [*map(max, axes)]})
        self.assertEqual(view["total"], len(axes[0]))
        self.assertEqual({each["brain"] for each in view["categories"] if each["passive"]},
                         {"field", "marker"})

    def test_an_empty_world_and_a_single_point(self):
        world = self.world()
        view = world.call("world.view")
        self.assertEqual((view["area"], view["ids"]), ({"min": [0, 0, 0], "max": [0, 0, 0]}, []))
        world.call("agent.spawn", brain="marker", ids=["post"], facts={"position": [3, 4, 5]})
        view = world.call("world.view")
        self.assertEqual((view["ids"], view["points"], view["categories"][0]["name"]),
                         (["post"], [0, 0, 0], None))

    def test_asking_leaves_the_run_alone(self):
        asked, left = self.village(), self.village()
        for by in "state", "goal", "action", "brain":
            asked.call("world.view", by=by, where="hunger > 9 and exists(fields)")
            for world in asked, left:
                world.call("world.step", ticks=10, events=False)
        self.assertEqual(asked.call("world.get")["hash"], left.call("world.get")["hash"])

    def test_bad_parameters_name_their_place(self):
        client = self.village().client
        for path, params in [("limit", {"limit": 20001}), ("by", {"by": "mood"}),
                             ("where", {"where": "hungre > 1"}), ("area", {"area": box(0, 0, -1)})]:
            self.assertEqual(client.error("world.view", world="village", **params).path, path)

    def test_ids_are_found_by_their_beginning(self):
        world = self.village()
        everyone = [agent["id"] for agent in world.call("agent.list", fields=[])["agents"]]
        for prefix in "br", "12", "nobody", "", "0", "012", "-", "9" * 30:
            found = world.call("agent.list", id_prefix=prefix, fields=[])["agents"]
            self.assertEqual([agent["id"] for agent in found],
                             [id for id in everyone if str(id).startswith(prefix)])

    def test_explain_gives_the_brain_that_the_world_runs(self):
        world = self.village()
        before = world.call("agent.explain", id="ada", source=True)
        patch = [{"op": "add", "path": "/machines/life/states/dazed", "value": {}}]
        world.client.call("brain.patch", name="villager", patch=patch)
        self.assertEqual(world.call("agent.explain", id="ada", source=True), before)
        world.client.call("brain.patch", name="villager", patch=[], worlds=["village"])
        after = world.call("agent.explain", id="ada", source=True)
        self.assertIn("dazed", after["source"]["machines"]["life"]["states"])
        self.assertNotEqual(after["source_hash"], before["source_hash"])
        self.assertNotIn("source", world.call("agent.explain", id="ada"))
