"""Think tiers by distance, and suspension by tag."""

import math
import random

from acting import ActingCase, changes, names, whole
from harness import World, ended, of_type, started

TIERS = {"near": "player", "tiers": [{"within": 10, "every": 0.1}, {"within": 30, "every": 0.5}]}
PULSE = {"facts": {"lived": 0}, "sensors": {"pulse": ["lived += dt", "emit('think')"]}}
CHORES = {"facts": {"jobs": whole(0, 99)},
          "actions": {"work": {"duration": 0.5, "effects": ["jobs += 1"]}, "rest": {}},
          "machines": {"day": {"states": {
              "working": {"run": "work", "transitions": [{"on": "done", "to": "resting"}]},
              "resting": {"run": "rest"}}, "any": [{"on": "alarm", "to": "working"}]}}}


def thinks(events, agent="a"):
    return [event["tick"] for event in of_type(events, "emit", agent=agent, name="think")]


def gaps(ticks):
    return {later - earlier for earlier, later in zip(ticks, ticks[1:])}


class Tiers(ActingCase):
    def watched(self, distance, think=TIERS, **brain):
        world = self.stage(think=think, **brain)
        world.spawn("marker", "p", tags=["player.one"], facts={"position": [distance, 0, 0]})
        return world

    def test_each_agent_thinks_at_the_rate_of_its_distance_to_the_nearest_player(self):
        dice = random.Random(1)
        world = self.stage(ids=range(150), think=TIERS, **PULSE)
        places = {agent: [dice.randint(-50, 50), 0, dice.randint(-50, 50)] for agent in range(150)}
        world.call("agent.set", ids=[*places], columns={"position": [*places.values()]})
        world.spawn("marker", "p", "q", tags=["player"])
        for _ in range(4):
            players = [[dice.randint(-40, 40), 0, dice.randint(-40, 40)] for _ in "pq"]
            world.call("agent.set", ids=["p", "q"], columns={"position": players})
            world.step(30)
            events = world.step(60)
            for agent, place in places.items():
                distance = min(math.dist(place, player) for player in players)
                expected = {3} if distance <= 10 else {15} if distance <= 30 else set()
                self.assertEqual(gaps(thinks(events, agent)), expected, (agent, distance))
                self.assertEqual(bool(thinks(events, agent)), distance <= 30)

    def test_a_tier_reaches_exactly_to_its_bound(self):
        for distance, pace in (10, {"tier": 0}), (30, {"tier": 1}), (30.01, {"asleep": True}):
            world = self.watched(distance, **PULSE)
            world.step()
            self.assertEqual(world.agent("a")["think"],
                             {"asleep": False, "suspended": False, **pace})

    def test_a_sleeper_looks_every_second_and_loses_no_time(self):
        world = self.watched(99, **PULSE)
        self.assertEqual(thinks(world.step(100)), [1])
        world.set("p", position=[20, 0, 0])
        tick = world.step_until("emit", limit=30)["tick"]
        self.assertAlmostEqual(world.facts("a")["lived"], tick / 30)

    def test_a_slow_tier_notices_a_player_within_a_second(self):
        think = {"near": "player", "every": 0, "tiers": [{"within": 5}, {"every": 60}]}
        world = self.watched(99, think, **PULSE)
        self.assertEqual(thinks(world.step(100)), [1])
        world.set("p", position=[1, 0, 0])
        world.step_until("emit", limit=30)
        self.assertEqual(len(thinks(world.step(9))), 9)

    def test_with_nobody_tagged_all_are_beyond_every_bound(self):
        self.assertEqual(thinks(self.stage(think=TIERS, **PULSE).step(200)), [1])
        endless = {**TIERS, "tiers": [*TIERS["tiers"], {"every": 2}]}
        self.assertEqual(gaps(thinks(self.stage(think=endless, **PULSE).step(200))[1:]), {60})

    def test_an_agent_with_the_tag_is_near_itself(self):
        world = self.stage(think=TIERS, spawn={"tags": ["player"]}, **PULSE)
        self.assertEqual(gaps(thinks(world.step(30))[1:]), {3})

    def test_a_sleeper_finishes_its_action_and_goes_on_from_there_when_it_wakes(self):
        for mode in "simulated", "external":
            world = self.watched(99, mode=mode, **CHORES)
            start = world.step_until("action.start")
            if mode == "external":
                self.assertEqual(world.report(start), [])
            events = world.step(100)
            self.assertEqual((ended(events), started(events)), ([("work", "done")], []))
            self.assertEqual(world.facts("a")["jobs"], 1)
            copy = World(self.client, f"copy of {world.name}")
            copy.call("world.load", save=world.call("world.save")["save"])
            for each in world, copy:
                each.set("p", position=[1, 0, 0])
                events = each.step(30)
                self.assertEqual(changes(events), [("working", "resting")])
                self.assertEqual(started(events)[0], "rest")
            self.assertEqual(copy.hash(), world.hash())

    def test_an_event_or_a_perception_rouses_a_sleeper_for_one_think(self):
        world = self.watched(99, senses={"pain": {}}, **{**CHORES, "sensors": {
            "pulse": ["emit('think')"]}})
        world.step(40)
        world.call("agent.event", event="alarm")
        events = world.step(40)
        self.assertEqual((thinks(events), started(events)), ([41], ["work"]))
        world.call("agent.perceive", perceptions=[{"id": "a", "of": "p", "sense": "pain"}])
        self.assertEqual(thinks(world.step(40)), [81])

    def test_a_clockwork_passes_over_sleepers(self):
        world = self.watched(99, machines={"turns": {"per_tick": 1, "states": {
            "only": {"on_think": ["emit('think')"]}}}})
        self.assertEqual(thinks(world.step(40)), [1])
        world.set("p", position=[1, 0, 0])
        self.assertEqual(thinks(world.step(3)), [41, 42, 43])

    def test_mistakes_are_refused_with_their_place(self):
        for think, path, words in [
                ({"tiers": [{"within": 1}]}, "think.tiers", "needs 'near'"),
                ({"near": "player"}, "think.near", "without 'tiers'"),
                ({"near": "p", "tiers": [{}, {"within": 1}]}, "think.tiers[0]", "only the last"),
                ({"near": "p", "tiers": [{"within": 2}, {"within": 2}]}, "think.tiers[1].within",
                 "above 2"),
                ({"near": "p", "tiers": [{"within": n} for n in range(9)]}, "think.tiers", "8"),
                ({"unless_tags": ["a..b"]}, "think.unless_tags[0]", "no tag")]:
            error = self.client.error("brain.put", brain={"name": "bad", "think": think})
            self.assertEqual(error.path, f"brain.{path}")
            self.assertIn(words, error.message)


class Suspension(ActingCase):
    THINK = {"every": 0.1, "unless_tags": ["stunned"]}

    def stun(self, world, key="add_tags"):
        world.call("agent.set", agents=[{"id": "a", key: ["stunned.badly"]}])

    def test_it_does_not_think_while_it_has_the_tag_and_loses_no_time(self):
        world = self.stage(think=self.THINK, **PULSE)
        self.assertEqual(gaps(thinks(world.step(10))[1:]), {3})
        self.stun(world)
        self.assertEqual(world.agent("a")["think"], {"asleep": False, "suspended": True})
        self.assertEqual(world.step(50), [])
        self.stun(world, "remove_tags")
        tick = world.step_until("emit", limit=3)["tick"]
        self.assertAlmostEqual(world.facts("a")["lived"], tick / 30)

    def test_its_action_ends_and_its_tasks_hear_of_that_later(self):
        world = self.stage("simulated", think=self.THINK, **CHORES)
        world.step()
        self.stun(world)
        events = world.step(60)
        self.assertEqual((ended(events), changes(events)), ([("work", "done")], []))
        self.stun(world, "remove_tags")
        self.assertEqual(changes(world.step(3)), [("working", "resting")])

    def test_events_move_its_machines_and_can_free_it(self):
        world = self.stage(think=self.THINK, actions={"run": {}}, machines={"life": {"states": {
            "out": {"on_enter": ["add_tag('stunned')"],
                    "transitions": [{"on": "shake", "to": "stirring"}]},
            "stirring": {"run": "run", "transitions": [
                {"on": "shake", "to": "up", "then": ["remove_tag('stunned')"]}]},
            "up": {"run": "run", "on_enter": ["emit('up')"]}}}})
        self.client.call("brain.put", brain={
            "name": "medic", "queries": {"hurt": {"tag": "stunned"}},
            "sensors": {"aid": {"every": 1, "do": ["send(hurt, 'shake')"]}}})
        world.step()
        world.spawn("medic", "m")
        events = world.step(20)
        self.assertEqual((changes(events), started(events)), ([("out", "stirring")], []))
        events = world.step(20)
        self.assertEqual((names(events), started(events)), (["up"], ["run"]))

    def test_a_plan_that_arrives_meanwhile_starts_nothing(self):
        world = self.stage(
            think=self.THINK, facts={"fed": False}, actions={"eat": {"effects": ["fed = true"]}},
            goals={"full": {"wants": "fed"}},
            sensors={"faint": {"every": 99, "do": ["add_tag('stunned.badly')"]}})
        self.assertEqual(started(world.step(30)), [])
        self.stun(world, "remove_tags")
        self.assertEqual(started(world.step(3)), ["eat"])
