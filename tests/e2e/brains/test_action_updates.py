"""What the game hears of a running action: `action.update`, and an external one's arrival."""

from acting import ActingCase
from harness import of_type
from levels import EAST, KEEP, WEST, LevelCase

FOE = {"foe": {"type": "agent"}}
GO = {"t": {"run": "go"}}


def positions(events):
    return [event["position"] for event in of_type(events, "action.update")]


class Updates(ActingCase):
    def ring(self, around, mode="external", **brain):
        brain = {"actions": {"go": {"target": "flanks"}}, "trees": GO, **brain}
        world = self.stage(mode, facts=FOE, **brain,
                           queries={"flanks": {"ring": {"radius": 2, "count": 4},
                                               "around": around}})
        self.plant(world, "elm", 10)
        world.set("a", foe="elm")
        return world, world.step_until("action.start")

    def test_a_point_follows_its_agent_until_that_goes(self):
        for around in ["foe", "foe.position"]:
            world, start = self.ring(around)
            self.assertEqual((start["position"], world.step(5)), ([8, 0, 0], []))
            world.set("elm", position=[-10, 0, 3])
            update, = world.step(5)
            self.assertEqual([update[key] for key in ("type", "action", "run", "position")],
                             ["action.update", "go", start["run"], [-12, 0, 3]])
            self.assertEqual(world.call("agent.get", id="a")["action"]["position"], [-12, 0, 3])
            world.call("agent.remove", ids=["elm"])
            self.assertEqual(world.step(5), [])

    def test_points_around_the_agent_itself_stay(self):
        for around in ["self", "position + facing"]:
            world, _ = self.ring(around)
            world.set("a", position=[5, 0, 5])
            self.assertEqual(positions(world.step(5)), [])

    def test_a_point_that_an_option_binds_follows_too(self):
        world, start = self.ring(
            "foe", actions={"go": {"target": "spot", "channel": "eyes"}}, trees={},
            utilities={"u": {"options": {"o": {"run": "go", "for": {"spot": "flanks"}}}}})
        world.set("elm", position=[11, 0, 0])
        update, = world.step(5)
        self.assertEqual((update["position"], update["channel"]), ([9, 0, 0], "eyes"))

    def test_a_simulated_walker_goes_where_the_point_is_now(self):
        world, _ = self.ring("foe", "simulated", spawn={"facts": {"speed": 10}})
        world.set("elm", position=[2, 0, 10])
        world.step_until("action.end")
        x, _, z = world.facts("a")["position"]
        self.assertLess(x * x + (z - 10) ** 2, 0.26)

    def test_a_remembered_position_changes_with_each_perception(self):
        world = self.stage(ids="abcdefgh", facts=FOE, senses={"hearing": {"forget_after": 1}},
                           actions={"go": {"target": "perceived(foe).position"}},
                           trees=GO)
        self.plant(world, "elm", 10)
        for place in [[1, 0, 0], [1, 0, 0], [2, 0, 0]]:
            for agent in "abcdefgh":
                world.set(agent, foe="elm")
                world.call("agent.perceive", perceptions=[
                    {"id": agent, "of": "elm", "sense": "hearing", "position": place}])
            world.step(3)
        world.step(60)
        self.assertEqual(positions(world.events), [[2, 0, 0]] * 8)


class External(ActingCase):
    def errand(self, mode="simulated", **action):
        world = self.stage(
            mode, facts={"paid": False, "seen": {"type": "bool", "observed": True}, "speed": 30},
            actions={"go": {"external": True, "duration": 0.1,
                            "effects": ["paid = true", "seen = true"], **action}},
            trees={"t": {"run": "go", "when": "not paid"}})
        return world, world.step_until("action.start")

    def test_it_walks_and_then_waits_for_a_report(self):
        for target, x in [({"target": [10, 0, 0]}, 9.5), ({}, 0)]:
            world, start = self.errand(**target)
            arrived, = world.step(100)
            self.assertEqual((arrived["type"], arrived["run"]), ("action.arrived", start["run"]))
            self.assertAlmostEqual(world.facts("a")["position"][0], x, 1)
            world.report(start)
            self.assertEqual([event["result"] for event in world.step(5)], ["done"])
            self.assertEqual([world.facts("a")[name] for name in ("paid", "seen")], [True, False])

    def test_explain_tries_effects_on_observed_facts_while_nothing_runs(self):
        world = self.stage(
            "simulated", facts={"coins": {"type": "int", "min": 0, "observed": True}},
            actions={name: {"external": name == "buy", "effects": ["coins -= 1"]}
                     for name in ["buy", "drop"]})
        reports = world.call("agent.explain", id="a")["actions"]
        self.assertEqual([report["verdict"] for report in reports], ["ready", "would_fail"])

    def test_its_timeout_counts_from_the_start(self):
        world, start = self.errand(target=[10, 0, 0], timeout=1)
        end = world.step_until("action.end")
        self.assertEqual((end["result"], end["tick"] - start["tick"]), ("timeout", 30))

    def test_the_key_changes_nothing_where_the_game_walks(self):
        world, _ = self.errand("external", target=[10, 0, 0])
        self.assertEqual(world.step(50), [])


class OnALevel(LevelCase):
    def escort(self, level, place):
        world = self.on_level(level, {
            "name": "escort", "facts": FOE, "trees": GO, "world_facts": {"open": True},
            "queries": {"ahead": {"ring": {"radius": 0.5, "count": 1}, "around": "foe"}},
            "actions": {"go": {"target": "ahead", "range": 0.1, "external": True}}})
        world.spawn("marker", "foe", facts={"position": place})
        world.spawn("escort", "a", facts={"position": WEST, "foe": "foe"})
        return world

    def test_the_route_follows_the_point_while_that_is_on_the_floor(self):
        world = self.escort(KEEP, [3, 0, 4])
        for place in [[3, 0, 4], EAST, [4.5, 0, 0]]:
            world.set("foe", position=place)
            world.step(3)
        world.step_until("action.arrived")
        self.assertEqual(positions(world.events), [[8, 0, 1.5]])
        self.assertAlmostEqual(world.facts("a")["position"][0], 8, delta=0.1)

    def test_an_external_action_without_a_way_fails(self):
        world = self.escort({"name": "split", "grid": {"rows": ["....#...."] * 3}}, EAST)
        self.assertEqual(world.step_until("action.end")["result"], "failed")
        self.assertEqual(of_type(world.events, "action.arrived"), [])
