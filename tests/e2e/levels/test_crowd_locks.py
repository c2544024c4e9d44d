"""Crowds do not lock, among fixtures or on a level. CROWD_SEEDS=40 tries more cases."""

import math
import os
import random
from itertools import count, product

from crowds import positions_in, wall_distance, worst_overlap
from harness import Case, World, ended

SEEDS = range(int(os.environ.get("CROWD_SEEDS", 2)))
CASES = list(product(SEEDS, ("fixtures", "level")))
NAMES = (f"world{number}" for number in count())


def walker(radius, name="walker", **action):
    return {"name": name, "body": {"radius": radius},
            "facts": {"goal": [0, 0, 0], "walks": True, "reach": 0.5},
            "actions": {"walk": {"requires": "walks", "target": "goal", "range": "reach",
                                 "effects": ["walks = false"], **action}},
            "run": "walk"}


def halls(start, end, width, half):
    """One side of two halls with an opening between them."""
    return [(start - 2 * half, half), (start, half), (start, width / 2), (end, width / 2),
            (end, half), (end + 3 * half, half)]


def mirrored(side):
    return side + [(x, -z) for x, z in reversed(side)]


class Crowds(Case):
    def scene(self, *brains, seed=0, outline=None, **level):
        name = next(NAMES)
        if outline:
            points = ", ".join(f"{x} {z}" for x, z in outline + outline[:1])
            level["wkt"] = f"POLYGON (({points}))"
        if level:
            self.client.call("level.put", level={"name": name, **level})
        return self.world(*brains, name=name, seed=seed, actions="simulated",
                          tick_rate=(30, 15, 20, 60, 5)[seed % 5],
                          **({"level": name} if level else {}))

    def add(self, world, brain, starts, goals=None, **facts):
        ids = world.spawn(brain, count=len(starts), facts=facts)
        columns = {"position": starts, **({"goal": goals} if goals else {})}
        world.call("agent.set", ids=ids, columns={
            name: [point if len(point) == 3 else [point[0], 0, point[1]] for point in points]
            for name, points in columns.items()})
        return ids

    def walled(self, walls, seed, side, *brains):
        """A world with the walls of `side` and its mirror image."""
        if walls == "level":
            return self.scene(*brains, seed=seed, outline=mirrored(side))
        post = (0.25, 0.1, 0.5)[seed % 3]
        world = self.scene(*brains, {"name": "post", "body": {"radius": post}}, seed=seed)
        corners = [(x, z + post) for x, z in side]
        posts = set()
        for (x, z), (to_x, to_z) in zip(corners, corners[1:]):
            gaps = math.ceil(math.hypot(to_x - x, to_z - z) / (post * (1.2, 2)[seed % 2]))
            posts |= {(x + (to_x - x) * at / gaps, sign * (z + (to_z - z) * at / gaps))
                      for at in range(gaps + 1) for sign in (1, -1)}
        self.add(world, "post", sorted(posts))
        return world

    def expect_arrival(self, world, ids, seconds, radius, outline=None):
        rate = world.call("world.get")["tick_rate"]
        for _ in range(math.floor(seconds / 3)):
            world.step(round(3 * rate))
            points = list(positions_in(world, brain="walker").values())
            self.assertLessEqual(worst_overlap(points, radius), 0.051)
            for point in points if outline else ():
                self.assertGreater(wall_distance(point, outline), radius * 0.995)
            arrived = {event["agent"] for event in world.events if event.get("result") == "done"}
            if arrived >= set(ids):
                return
        self.fail(f"{len(arrived & set(ids))} of {len(ids)} arrived")


class Locks(Crowds):
    def test_a_circle_crosses_within_three_times_the_free_walk(self):
        for seed, walls in CASES:
            size = random.Random(f"{seed}{walls}").randint(24, 150)
            with self.subTest(seed=seed, walls=walls, size=size):
                floor = mirrored([(-18, 18), (18, 18)]) if walls == "level" else None
                world = self.scene(walker(0.3), seed=seed, outline=floor)
                points = [(15 * math.cos(at * math.tau / size), 15 * math.sin(at * math.tau / size))
                          for at in range(size)]
                ids = self.add(world, "walker", points, [(-x, -z) for x, z in points], speed=1.4)
                self.expect_arrival(world, ids, 3 * 29.5 / 1.4, 0.3)

    def test_all_pass_any_door_that_one_fits(self):
        for seed, walls in CASES:
            door = (1, 0.5, 1.2, 0.6, 0.75, 0.9, 0.55)[seed % 7]
            with self.subTest(seed=seed, walls=walls, door=door):
                side = halls(0, 0.2, door, 5)
                world = self.walled(walls, seed, side, walker(0.25))
                draw = random.Random(seed).uniform
                starts = [(-1.5 - at // 8 + draw(-0.2, 0.2), at % 8 - 3.5 + draw(-0.2, 0.2))
                          for at in range(60)]
                ids = self.add(world, "walker", starts, [(12, 0)] * 60, speed=1.34, reach=6)
                self.expect_arrival(world, ids, 240, 0.25, walls == "level" and mirrored(side))

    def test_one_side_gives_way_in_a_passage_for_one(self):
        for (seed, walls), each in product(CASES, (1, 4)):
            draw = random.Random(seed * 10 + each).uniform
            width, half = draw(0.61, 1.19), draw(0.5, 5)
            with self.subTest(seed=seed, walls=walls, each=each, width=width, half=half):
                side = halls(-half, half, width, 5)
                world = self.walled(walls, seed, side, walker(0.3))
                ids = [self.add(world, "walker", [(way * (half + 1.5 + 0.8 * at), draw(-0.3, 0.3))],
                                [(-way * (half + 6), 0)], speed=draw(1.1, 1.6),
                                reach=2 if each > 1 else 0.5)[0]
                       for way in (-1, 1) for at in range(each)]
                self.expect_arrival(world, ids, 120, 0.3, walls == "level" and mirrored(side))

    def test_a_queue_that_is_backed_out_of_a_passage_stays_out(self):
        side = halls(-3.1, 3.1, 0.92, 5)
        world = self.walled("level", 3, side, walker(0.3))
        ids = [self.add(world, "walker", [(way * (4.6 + 0.8 * at), 0.1 * at - 0.2)],
                        [(-way * 9, 0)], speed=1.2 + 0.1 * at, reach=2)[0]
               for way in (-1, 1) for at in range(4)]
        self.expect_arrival(world, ids, 45, 0.3, mirrored(side))

    def test_a_runner_crosses_three_ranks_and_they_close_up(self):
        for seed, walls in CASES:
            draw = random.Random(seed).uniform
            spacing, reach = draw(0.7, 1), (0.05, 0.1, 0.3)[seed % 3]
            with self.subTest(seed=seed, walls=walls, spacing=spacing):
                half = 8 * spacing - 0.3
                soldier = walker(0.3, "soldier", requires="distance(goal) > reach", effects=[])
                world = self.walled(walls, seed, [(-8, half), (9, half)], walker(0.3), soldier)
                posts = [(rank * spacing, 0, file * spacing)
                         for rank in range(3) for file in range(-7, 8)]
                self.add(world, "soldier", posts, posts, speed=1.4, reach=reach)
                z = draw(-1, 1) if seed % 4 else 0
                runner = self.add(world, "walker", [(-5, z)], [(7, z)], speed=draw(1.4, 4))
                self.expect_arrival(world, runner, 45, 0.3)
                world.step(round(15 * world.call("world.get")["tick_rate"]))
                for post, point in zip(posts, positions_in(world, brain="soldier").values()):
                    self.assertLessEqual(math.dist(post, point), reach + 1e-4)


def rooms(draw, side=14):
    """A grid with scattered blocks, and its cells of floor."""
    rows = ["".join("#" if draw.random() < 0.22 else "." for _ in range(side)) for _ in range(side)]
    return rows, [(x, z) for z in range(side) for x in range(side) if rows[z][x] == "."]


class OnLevels(Crowds):
    def test_nobody_is_ever_in_a_wall(self):
        for seed in range(2 * len(SEEDS)):
            draw = random.Random(seed)
            rows, floor = rooms(draw)
            radius, origin = draw.choice([0.2, 0.35, 0.5, 0.7]), draw.choice([0, 0, 3000])
            cell = draw.choice([2.2, 4]) * radius
            with self.subTest(seed=seed, radius=radius, cell=cell, origin=origin):
                brain = walker(radius, target="random_point(99)", effects=[])
                world = self.scene(brain, seed=seed,
                                   grid={"rows": rows, "cell": cell, "origin": [origin, origin]})
                self.add(world, "walker", [((x + 0.5) * cell + origin, (z + 0.5) * cell + origin)
                                           for x, z in draw.sample(floor, 70)],
                         speed=draw.choice([1.4, 4, 30]))
                for _ in range(25):
                    world.step(draw.randint(1, 12))
                    points = list(positions_in(world).values())
                    self.assertLessEqual(worst_overlap(points, radius), 0.06)
                    for x, _, z in points:
                        x, z = (x - origin) / cell, (z - origin) / cell
                        for column, row in product(*(range(int(at) - 1, int(at) + 2)
                                                     for at in (x, z))):
                            gap = math.hypot(max(column - x, x - column - 1, 0),
                                             max(row - z, z - row - 1, 0))
                            self.assertTrue((column, row) in floor or gap * cell > radius * 0.99)
                self.assertTrue(ended(world.events, result="done"))
                self.client.call("world.load", world="copy", save=world.call("world.save")["save"])
                copy = World(self.client, "copy")
                for each in (world, copy):
                    each.step(30)
                self.assertEqual(copy.hash(), world.hash())
                copy.call("world.delete")

    def test_all_get_past_those_who_stand_in_bends_and_narrow_lanes(self):
        for seed in range(3 * len(SEEDS)):
            draw = random.Random(seed)
            rows, floor = rooms(draw, 20)
            cell = (0.6, 1, 0.8)[seed % 3]  # at 1, two abreast fit a lane exactly
            with self.subTest(seed=seed, cell=cell):
                world = self.scene(walker(0.25), seed=seed, grid={"rows": rows, "cell": cell})
                # Nobody could get out of a dead end for one whose goal lies in it.
                places = [((x + 0.5) * cell, (z + 0.5) * cell) for x, z in floor
                          if {(x + 1, z), (x, z + 1), (x + 1, z + 1)} <= set(floor)]
                trips = [(start, goal) for start, goal
                         in zip(draw.sample(places, 60), draw.sample(places, 60))
                         if world.call("level.path", to=goal, radius=0.25,
                                       **{"from": start})["status"] == "found"]
                ids = self.add(world, "walker", *zip(*trips), speed=1.34, reach=0.3)
                self.expect_arrival(world, ids, 300, 0.25)

    def test_a_door_that_closes_holds_a_crowd_back_until_it_opens(self):
        outline = mirrored(halls(0, 0.4, 1.5, 4))
        brain = {**walker(0.25, retry_after=0.5), "world_facts": {"open": True}}
        world = self.scene(brain, outline=outline,
                           doors={"gate": {"from": [0.2, -1], "to": [0.2, 1], "open_when": "open"}})
        starts = [(-1 - at // 8 * 0.7, at % 8 * 0.7 - 2.5) for at in range(48)]
        ids = self.add(world, "walker", starts, [(10, 0)] * 48, speed=1.34, reach=4)
        world.step(120)
        world.call("world.set", facts={"open": False})
        world.step(2)
        inside = {each for each, point in positions_in(world).items() if point[0] < 0.2}
        self.assertTrue(10 < len(inside) < 48)
        world.step(150)
        for each, (x, _, z) in positions_in(world).items():
            self.assertEqual(x < 0.2, each in inside)
            self.assertGreater(math.hypot(x - 0.2, max(abs(z) - 0.75, 0)), 0.249)
        world.call("world.set", facts={"open": True})
        self.expect_arrival(world, ids, 60, 0.25, outline)

    def test_a_crowd_climbs_a_ramp_and_passes_over_those_below(self):
        corners = [(-8, 0, 0), (8, 0, 0), (10, 0, 0), (10, 0, 3), (8, 0, 3), (-8, 0, 3),
                   (10, 3, 9), (8, 3, 9), (6, 3, 9), (10, 3, 11), (4, 3, 11), (4, 3, 9),
                   (4, 3, -9), (6, 3, -9)]
        polygons = [[0, 1, 2, 3, 4, 5], [4, 3, 6, 7], [11, 8, 7, 6, 9, 10], [12, 13, 8, 11]]
        for inset in (0, 0.25):
            with self.subTest(inset):
                world = self.scene(walker(0.25), mesh={"vertices": corners, "polygons": polygons,
                                                       "inset": inset})
                starts = [(-7 + at // 4 * 0.7, 0.45 + at % 4 * 0.7) for at in range(24)]
                ids = self.add(world, "walker", starts, [(5, 3, -8)] * 24, speed=1.34, reach=6)
                for _ in range(200):
                    world.step(15)
                    for x, y, z in positions_in(world).values():
                        if x > 7.999 and 3 < z < 9:
                            self.assertAlmostEqual(y, (z - 3) / 2, delta=0.01)
                        else:
                            self.assertIn(round(y, 3), (0, 3))
                self.assertEqual(len(ended(world.events, result="done")), len(ids))
                self.assertEqual({y for _, y, _ in positions_in(world).values()}, {3})

    def test_a_crowd_takes_a_link(self):
        world = self.scene(walker(0.25), grid={"rows": ["......#........"] * 6},
                           links=[{"from": [5, 3], "to": [8, 3], "duration": 0.5}])
        ids = self.add(world, "walker", [(0.5 + at // 5, 1 + at % 5) for at in range(20)],
                       [(14, 3)] * 20, speed=1.34, reach=3)
        while len(ended(world.events, result="done")) < len(ids) and len(world.events) < 99:
            self.assertLess(world.call("world.get")["tick"], 2400)
            world.step(60)
        self.assertGreater(min(x for x, _, _ in positions_in(world).values()), 7)

    def test_a_room_that_is_too_full_keeps_all_inside(self):
        world = self.scene(walker(0.3), grid={"rows": ["...#..."] * 3})
        world.spawn("walker", count=300, facts={"position": [1, 0, 1], "walks": False})
        world.step(5)
        for x, _, z in positions_in(world).values():
            self.assertTrue(0.299 < x < 2.701 and 0.299 < z < 2.701)

    def test_a_steered_body_covers_its_speed_however_slow_or_far_out(self):
        for x, speed, level in product((0, 100_000), (0.0002, 0.01, 1.3), (False, True)):
            with self.subTest(x=x, speed=speed, level=level):
                # They start against the wall, with one beside them to steer by. The slowest is
                # turned a little into the wall all the way.
                floor = [(x - 5, -0.3), (x + 20_000, -0.3), (x + 20_000, 5), (x - 5, 5)]
                world = self.scene(walker(0.3), outline=floor if level else None)
                self.add(world, "walker", [(x, 0), (x, 0.85)], [(x + 999, 0), (x + 999, 0.85)],
                         speed=speed)
                world.step(6000 if speed < 1 else 300)
                expected = speed * (200 if speed < 1 else 10)
                for point, z in zip(positions_in(world).values(), (0, 0.85)):
                    self.assertAlmostEqual(math.dist(point, (x, 0, z)), expected,
                                           delta=0.08 * expected + x * 1e-7)
