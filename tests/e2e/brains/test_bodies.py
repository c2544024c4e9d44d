"""Walkers with a body steer round one another."""

import json
import math
import random

from crowds import positions_in, worst_overlap
from harness import ROOT, Case, World, clockwork, ended, of_type, read_jsonc, read_scenario

RADIUS = 0.3
PLAZA = ROOT / "config" / "scenarios" / "plaza.json"


def walker(name="walker", radius=RADIUS, **action):
    """Walks once, when `walks` is set."""
    return {"name": name, **({"body": {"radius": radius}} if radius else {}),
            "facts": {"goal": [0, 0, 0], "walks": False, "friend": {"type": "agent"},
                      "speed": 1.34},
            "actions": {"walk": {"requires": "walks", "target": "goal",
                                 "effects": ["walks = false"], **action}},
            "run": "walk"}


class Bodies(Case):
    def crowd(self, *brains, **params):
        return self.world(*(brains or [walker()]), **{"actions": "simulated", **params})

    def send(self, world, routes, brain="walker"):
        """Spawns a walker for each pair of points on the ground plane."""
        ids = world.spawn(brain, count=len(routes), facts={"walks": True})
        world.call("agent.set", ids=ids, columns={
            "position": [[x, 0, z] for (x, z), _ in routes],
            "goal": [[x, 0, z] for _, (x, z) in routes]})
        return ids

    def overlap(self, world):
        return worst_overlap(list(positions_in(world).values()), RADIUS)

    def expect_arrival(self, world, count, ticks, every=1):
        for _ in range(ticks // every):
            world.step(every)
            self.assertLessEqual(self.overlap(world), 0.1)
            if len(ended(world.events, result="done")) == count:
                return
        self.fail(f"{len(ended(world.events))} of {count} arrived")

    def test_two_on_one_spot_part_and_arrive(self):
        world = self.crowd()
        self.send(world, [((0, 0), (5, 0))] * 2)
        self.expect_arrival(world, 2, 240)

    def test_many_on_one_spot_reach_one_target(self):
        world = self.crowd()
        self.send(world, [((0, 0), (6, 0))] * 40)
        self.expect_arrival(world, 40, 2400, every=5)

    def test_head_on_at_any_tick_rate(self):
        for rate in (1, 7, 30, 120):
            with self.subTest(rate):
                world = self.crowd(name=f"at{rate}", tick_rate=rate)
                left, right = self.send(world, [((-3, 0), (3, 0)), ((3, 0), (-3, 0))])
                self.expect_arrival(world, 2, 7 * rate)
                self.assertLessEqual(math.dist(world.facts(left)["position"], [3, 0, 0]), 0.5)
                self.assertLessEqual(math.dist(world.facts(right)["position"], [-3, 0, 0]), 0.5)

    def test_a_circle_of_48_crosses(self):
        world = self.crowd()
        points = [(15 * math.cos(step * math.tau / 48), 15 * math.sin(step * math.tau / 48))
                  for step in range(48)]
        self.send(world, [((x, z), (-x, -z)) for x, z in points])
        self.expect_arrival(world, 48, 1890, every=15)

    def test_a_lone_body_walks_as_it_would_without_one(self):
        world = self.crowd(walker(), walker("ghost", None))
        for name in ("walker", "ghost"):
            world.spawn(name, name, facts={"walks": True, "goal": [3, 2, 1]})
        for _ in range(90):
            world.step()
            self.assertEqual(world.facts("walker"), world.facts("ghost"))
        self.assertEqual(ended(world.events), [("walk", "done")] * 2)

    def test_a_steered_walker_climbs_to_its_goal(self):
        world = self.crowd()
        world.spawn("walker", "bystander", facts={"position": [3, 0, 0]})
        world.spawn("walker", "climber", facts={"walks": True, "goal": [4, 2, 0]})
        world.step(75)
        x, y, z = world.facts("climber")["position"]
        self.assertGreater(abs(z), RADIUS)
        self.assertAlmostEqual(y, x / 2, delta=0.15)
        self.expect_arrival(world, 1, 90)

    def test_a_walker_goes_round_one_who_stands(self):
        world = self.crowd()
        world.spawn("walker", "bystander")
        self.send(world, [((-4, 0), (4, 0))])
        self.expect_arrival(world, 1, 240)
        self.assertEqual(world.facts("bystander")["position"], [0, 0, 0])

    def test_one_who_stands_on_the_goal_gives_way_unless_it_has_no_speed(self):
        for speed in (1, 0):
            with self.subTest(speed):
                world = self.crowd(name=f"speed{speed}")
                world.spawn("walker", "bystander", facts={"speed": speed})
                [walking] = self.send(world, [((-3, 0), (0, 0))])
                self.expect_arrival(world, 1, 240)
                self.assertEqual(world.facts("bystander")["position"] != [0, 0, 0], bool(speed))
                distance = math.hypot(*world.facts(walking)["position"])
                self.assertLessEqual(distance, 0.5 if speed else 2.5 * RADIUS)

    def test_a_brain_that_cannot_walk_makes_fixtures(self):
        world = self.crowd(walker(), {"name": "pillar", "body": {"radius": 2}})
        world.spawn("walker", "inside")
        world.spawn("pillar", "a", "b")
        world.step()
        positions = positions_in(world)
        self.assertEqual([positions["a"], positions["b"]], [[0, 0, 0]] * 2)
        self.assertAlmostEqual(math.hypot(*positions["inside"]), 2.5, delta=0.2)

    def test_a_target_with_a_body_is_reached_at_its_edge_and_not_shoved(self):
        world = self.crowd(walker(), walker("visitor", target="friend", range=0))
        world.spawn("walker", "host")
        world.spawn("visitor", "guest",
                    facts={"walks": True, "friend": "host", "position": [3, 0, 0]})
        self.expect_arrival(world, 1, 120)
        self.assertLessEqual(math.hypot(*world.facts("guest")["position"]), 2.5 * RADIUS + 1e-6)
        self.assertEqual(world.facts("host")["position"], [0, 0, 0])

    def test_a_body_overhead_is_reached_only_at_its_height(self):
        world = self.crowd(walker(), walker("visitor", target="friend"))
        world.spawn("walker", "host", facts={"position": [0, 5, 0]})
        world.spawn("visitor", "guest",
                    facts={"walks": True, "friend": "host", "position": [1, 0, 0]})
        world.step(30)
        self.assertLessEqual(math.dist(world.facts("guest")["position"], [1, 0, 0]), 1.34 + 1e-4)
        world.step(90)
        self.assertEqual(ended(world.events), [("walk", "done")])
        self.assertAlmostEqual(world.facts("guest")["position"][1], 5 - 2.5 * RADIUS, delta=0.05)
        self.assertLessEqual(self.overlap(world), 0.05)

    def test_bodies_on_different_floors_ignore_one_another(self):
        world = self.crowd()
        for name, x, y in (("below", -3, 0), ("above", 3, 2.5)):
            world.spawn("walker", name,
                        facts={"walks": True, "position": [x, y, 0], "goal": [-x, y, 0]})
        world.spawn("walker", "cellar", facts={"position": [-3, -2.5, 0]})
        world.step(130)
        self.assertEqual(len(ended(world.events, result="done")), 2)
        self.assertEqual([z for _, _, z in positions_in(world).values()], [0] * 3)

    def test_slow_bodies_far_from_the_origin_walk_as_those_near_it(self):
        world = self.crowd(tick_rate=60)
        pairs = [self.send(world, [((x, 0), (x + 9, 0)), ((x, 0.8), (x + 9, 0.8)),
                                   ((x + 4, 0.1), (x - 9, 0.1))]) for x in (0, 100_000)]
        for each in sum(pairs, []):
            world.set(each, speed=0.2)
        world.step(1200)
        positions = positions_in(world)
        self.assertGreater(positions[pairs[0][1]][0], 3.5)
        for near, far in zip(*pairs):
            self.assertAlmostEqual(positions[far][0] - 100_000, positions[near][0], delta=0.05)
        self.assertEqual(self.copy_of(world).hash(), world.hash())

    def test_slow_bodies_high_up_climb_as_those_on_the_ground(self):
        world = self.crowd(tick_rate=60)
        for y in 0, 100_000:
            for z in 0, 0.7:
                world.spawn("walker", f"{y} {z}", facts={
                    "position": [0, y, z], "goal": [30, y + 40, 0.35], "walks": True, "speed": 0.2})
        world.step(600)
        self.assertGreater(world.facts("0 0")["position"][1], 1.5)
        self.assertAlmostEqual(world.facts("100000 0")["position"][1] - 100_000,
                               world.facts("0 0")["position"][1], delta=0.05)

    def test_moving_targets_are_caught_and_followed(self):
        follower = walker("follower", target="friend", until="not walks")
        world = self.crowd(walker(), walker("catcher", target="friend"), follower)
        [quarry] = self.send(world, [((0, 0), (12, 0))])
        facts = {"walks": True, "friend": quarry, "speed": 3, "position": [-4, 0, 0]}
        world.spawn("catcher", count=3, facts=facts)
        followers = world.spawn("follower", count=2, facts=facts)
        self.expect_arrival(world, 4, 600)
        world.step(150)
        positions = positions_in(world)
        for each in followers:
            self.assertLess(math.dist(positions[each], positions[quarry]), 5 * RADIUS)

    def test_requests_are_seen_in_the_next_tick(self):
        world = self.crowd()
        world.spawn("walker", "first")
        world.spawn("walker", "second", facts={"position": [9, 0, 9]})
        world.step(10)
        world.set("second", position=[0, 0, 0])
        world.step()
        self.assertEqual(self.overlap(world), 0)
        self.assertEqual(world.facts("first")["position"], [0, 0, 0])
        world.spawn("walker", "third")
        world.step()
        self.assertEqual(self.overlap(world), 0)
        world.call("agent.remove", ids=["first", "second", "third"])
        [walking] = self.send(world, [((-2, 0), (2, 0))])
        world.step(45)
        self.assertEqual(world.facts(walking)["position"][2], 0)

    def test_queries_see_where_a_body_was_moved_to(self):
        world = self.crowd(walker(), {
            "name": "counter", "facts": {"seen": 0}, "think": {"every": 0},
            "queries": {"here": {"brain": "walker", "within": 0.5}},
            "sensors": {"count": ["seen = count(here)"]}})
        world.spawn("counter", "counter")
        world.spawn("walker", count=5)
        world.step()
        self.assertEqual(world.facts("counter")["seen"], 1)

    def test_an_external_world_moves_nobody(self):
        world = self.crowd(actions="external")
        self.send(world, [((0, 0), (5, 0))] * 2)
        world.step(10)
        self.assertEqual(list(positions_in(world).values()), [[0, 0, 0]] * 2)

    def test_extreme_facts_stay_finite(self):
        world = self.crowd(walker(), walker("speck", 0.001), walker("giant", 1000))
        draw = random.Random(1)
        extremes = [0, 1e-40, 1, -1e7, 3e38, -3e38]
        for _ in range(150):
            vectors = {name: draw.choices(extremes, k=3) for name in ("position", "goal", "facing")}
            world.spawn(draw.choice(["walker", "speck", "giant"]), count=2, facts={
                **vectors, "walks": True, "speed": draw.choice([-1, 1e-300, 1, 1e300])})
        world.step(20)
        self.assertTrue(all(map(math.isfinite, sum(positions_in(world).values(), []))))
        self.assertEqual(self.copy_of(world).hash(), world.hash())

    def test_an_upgrade_adds_widens_and_removes_a_body(self):
        world = self.crowd(walker(radius=None))
        world.spawn("walker", count=10)
        for radius in (RADIUS, 1):
            self.client.call("brain.put", brain=walker(radius=radius), worlds=["default"])
            world.step()
            self.assertLessEqual(worst_overlap(list(positions_in(world).values()), radius), 0.1)
        self.client.call("brain.put", brain=walker(radius=None), worlds=["default"])
        world.spawn("walker", "late")
        world.step()
        self.assertEqual(world.facts("late")["position"], [0, 0, 0])

    def copy_of(self, world):
        self.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        return World(self.client, "copy")

    def test_a_jam_goes_on_alike_after_a_save_or_an_upgrade(self):
        brains = walker(), walker("large", 0.7)
        world, twin = self.crowd(*brains, seed=1), self.crowd(*brains, seed=1, name="twin")
        for each in (world, twin):
            draw = random.Random(2).uniform
            for brain in ("large", "walker", "large"):
                points = [(draw(-7, 7), draw(-7, 7)) for _ in range(70)]
                ids = self.send(each, [((x, z), (-x, -z)) for x, z in points], brain)
                each.call("agent.remove", ids=ids[::3])
                each.step(20)
        copy = self.copy_of(world)
        self.client.call("brain.put", brain={**brains[1], "description": "Anew."}, worlds=["twin"])
        for each in (world, twin, copy):
            each.step(90)
        self.assertEqual(copy.hash(), world.hash())
        self.assertEqual(positions_in(twin), positions_in(world))

    def test_the_hash_does_not_depend_on_workers_or_instructions(self):
        scenario = read_scenario(PLAZA)
        scenario["spawn"][-1]["count"] = 2200  # three jobs in every pass
        path = self.write("plaza.json", scenario)
        hashes = {json.loads(clockwork("run", path, "--ticks", 20, "--json", *flags).stdout)["hash"]
                  for flags in [("--workers", 1), ("--workers", 2, "--scalar"),
                                ("--workers", 3, "--portable"), ("--workers", 8)]}
        self.assertEqual(len(hashes), 1)

    def test_a_stream_slows_as_weidmann_found(self):
        world = self.crowd(read_jsonc(ROOT / "bench" / "workloads" / "streamer.json"))
        for density in (0.5, 1, 2, 4):
            with self.subTest(density):
                ids = world.spawn("streamer", count=21 * 11)
                world.call("agent.set", ids=ids, columns={"position": [
                    [index // 11 * density ** -0.5, 0, index % 11 * density ** -0.5]
                    for index in range(len(ids))]})
                world.step(30)
                before = world.facts(ids[len(ids) // 2])["position"]
                world.step(30)
                self.assertAlmostEqual(world.facts(ids[len(ids) // 2])["position"][0] - before[0],
                                       1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4))),
                                       delta=0.07)
                world.call("agent.remove", ids=ids)

    def test_plaza_visitors_pass_the_time_and_run_from_the_rain(self):
        scenario = {**read_scenario(PLAZA), "clock": "manual"}
        next(entry for entry in scenario["timeline"] if "send" in entry)["from"] = 40
        world = World(self.serve(self.write("plaza.json", scenario)).connect(), "plaza")
        for _ in range(4):
            world.step(295)
            visitors = list(positions_in(world, brain="plaza_visitor").values())
            self.assertLessEqual(worst_overlap(visitors, 0.25), 0.1)
            self.assertGreater(min(math.hypot(x, z) for x, _, z in visitors), 5.2)
        self.assertEqual({name for name, _ in ended(world.events, result="done")},
                         {"browse", "listen", "rest", "stroll", "leave"})
        self.assertGreater(len(of_type(world.step(35), "state", to="leaving")), 200)
        self.assertGreater(world.call("world.get")["timeline"]["removed"], 50)
