"""Queries, contexts, tags and saves in worlds that keep changing."""

import random

from harness import Case, World, started

SEEKER = {"name": "seeker", "think": {"every": 0},
          "facts": {"foe": {"type": "agent"}, "seen": 0, "reach": 30},
          "queries": {"players": {"tag": "player", "within": "reach"}},
          "sensors": {"look": ["foe = nearest(players)", "seen = count(players)"]}}
ROAMER = {"name": "roamer", "facts": {"energy": {"type": "int", "min": 0, "max": 99}},
          "sensors": {"rest": ["energy += 0.7 * dt"]},
          "queries": {"others": {"within": 30, "limit": 2},
                      "spots": {"ring": {"radius": 4, "count": 5}, "around": "foe"},
                      "cells": {"grid": {"spacing": 3, "size": 3}, "cache": 0.3}},
          "actions": {"circle": {"target": "spot"}, "chase": {"target": "others", "timeout": 1}},
          "utilities": {"u": {"choice": "weighted_all", "options": {
              "flank": {"run": "circle", "for": {"foe": "others", "spot": "spots"}},
              "stroll": {"run": "circle", "for": {"spot": "cells"}},
              "hunt": {"run": "chase", "weight": 5}}}}}


def copy_of(world, name):
    copy = World(world.client, name)
    copy.call("world.load", save=world.call("world.save")["save"])
    return copy


def place(world, positions):
    world.call("agent.set", agents=[{"id": each, "facts": {"position": position}}
                                    for each, position in positions.items()])


def squared(first, second):
    return sum((a - b) ** 2 for a, b in zip(first, second))


class Queries(Case):
    def test_the_nearer_of_two_that_have_moved(self):
        world = self.world(SEEKER)
        world.spawn("seeker", "guard", facts={"position": [7, 0, 6]})
        world.spawn("marker", "a", "b", tags=["player"])
        for a, b in ([2, 0, -3], [1, 0, 0]), ([8, 0, 8], [2, 0, 4]):
            place(world, {"a": a, "b": b})
            world.step()
        self.assertEqual(world.facts("guard")["foe"], "a")

    def test_they_agree_with_brute_force_as_agents_spread_cluster_and_teleport(self):
        for seed, count in enumerate([2, 2, 3, 3, 4, 5, 8, 13, 40, 150]):
            dice = random.Random(seed)
            world = self.world(SEEKER, name=f"w{seed}")
            players = world.spawn("marker", count=count, tags=["player"])
            reaches = {world.spawn("seeker", count=1, facts={"reach": reach})[0]: reach
                       for reach in (3, 30, 30, 30, 300, 1e6)}
            at = {}
            for turn in range(40):
                span, centre = dice.choice([2, 5, 12, 40, 400]), dice.choice([0, 0, 0, 5000])
                for each in players + list(reaches):
                    if not turn or dice.random() < 0.8:
                        at[each] = [centre + dice.randint(-4 * span, 4 * span) / 4, 0,
                                    dice.randint(-4 * span, 4 * span) / 4]
                place(world, at)
                world.step()
                for seeker, reach in reaches.items():
                    found = sorted((squared(at[seeker], at[each]), each) for each in players)
                    found = [each for distance, each in found if distance <= reach ** 2]
                    facts = world.facts(seeker)
                    self.assertEqual((facts["foe"], facts["seen"]),
                                     (found[0] if found else None, len(found)), (seed, turn))


class Saves(Case):
    def test_a_save_at_any_tick_continues_with_the_same_hash(self):
        for seed, (count, origin) in enumerate([(3, 0), (6, 1e5), (20, 0), (70, 2e4)]):
            dice = random.Random(seed)
            world = self.world(ROAMER, name=f"w{seed}", actions="simulated", seed=seed)
            agents = world.spawn("roamer", count=count, facts={"speed": 6},
                                 area={"min": [origin, 0, 0], "max": [origin + 4, 0, 4]})
            copies = []
            for tick in range(60):
                copies.append(copy_of(world, f"copy{seed}-{tick}"))
                moves = {each: [origin + dice.uniform(-25, 25), 0, dice.uniform(-25, 25)]
                         for each in agents if dice.random() < 0.05}
                for each in [world] + copies:
                    place(each, moves)
                    each.step()
                self.assertEqual({each.hash() for each in copies}, {world.hash()}, (seed, tick))
                if len(copies) == 8:
                    copies.pop(0).call("world.delete")


class Contexts(Case):
    def test_a_point_that_moves_with_its_centre_is_the_same_context(self):
        shapes = [{"ring": {"radius": 5, "count": 8}}, {"grid": {"spacing": 0.3, "size": 4}},
                  {"ring": {"radius": 5, "count": 8}, "cache": 0.5}]
        for number, shape in enumerate(shapes):
            brain = {"name": "flanker", "facts": {"gap": 0},
                     "queries": {"foes": {"tag": "foe"}, "spots": {**shape, "around": "foe"}},
                     "actions": {"go": {"target": "spot",
                                        "on_think": ["gap = distance(spot, foe)"]}},
                     "utilities": {"u": {"options": {"flank": {
                         "run": "go", "for": {"foe": "foes", "spot": "spots"},
                         "inertia": 100, "inertia_time": 100, "considerations": [
                             {"input": "distance(spot)", "min": 99, "max": 0}]}}}}}
            world = self.world(brain, name=f"w{number}")
            world.spawn("flanker", "a")
            world.spawn("marker", "foe", tags=["foe"])
            events = []
            for tick in range(300):
                world.set("foe", position=[tick / 10 - 15, 0, 8])
                events += world.step()
                if tick == 100:
                    world = copy_of(world, f"copy{number}")
            self.assertEqual(started(events), ["go"])
            self.assertLess(world.facts("a")["gap"], 7.5)


class Tags(Case):
    def test_only_tags_in_use_count(self):
        world = self.world(SEEKER)
        world.spawn("marker", "a", tags=[f"old{each}" for each in range(50)])
        world.spawn("marker", "b", tags=["kept.safe"])
        world.spawn("seeker", "guard")
        worlds = [world]
        for start in range(0, 5000, 500):
            for each in worlds:
                self.client.batch(*[
                    ("agent.set", {"world": each.name, "agents": [
                        {"id": "a", "tags": [f"squad.{number}", "player"]}]})
                    for number in range(start, start + 500)])
                each.step()
                self.assertEqual(each.facts("guard")["foe"], "a")
            self.assertEqual({each.hash() for each in worlds}, {world.hash()})
            worlds[1:] = [copy_of(world, f"copy{start}")]
        self.assertEqual(world.agent("a")["tags"], ["player", "squad.4999"])
        self.assertEqual(world.agent("b")["tags"], ["kept.safe"])
        self.assertLess(len(world.call("world.save")["save"]), 3000)

    def test_the_limit_holds_and_removal_makes_room(self):
        world = self.world()
        world.spawn("marker", "a", tags=[f"a{each}" for each in range(4096)])
        self.assertIn("4096", world.error("agent.spawn", brain="marker", count=1,
                                          tags=["b"]).message)
        world.call("agent.remove", ids=["a"])
        world.spawn("marker", "b", tags=["a7"] + [f"b{each}" for each in range(4095)])
        self.assertEqual(world.error("agent.spawn", brain="marker", count=1, tags=["a8"]).code,
                         -32004)
