"""Levels and a base class for the tests of what agents do on them."""

import math

from harness import of_type
from samples import MethodCase

# Two rooms. The wall between them, at x from 4 to 5, has a gate at z from 2 to 3.
KEEP = {"name": "keep",
        "grid": {"rows": ["....#....", "....#....", ".........", "....#....", ".~..#...."]},
        "doors": {"gate": {"from": [4.5, 2], "to": [4.5, 3], "open_when": "open"}},
        "zones": {"west": [[0, 0], [4, 0], [4, 5], [0, 5]],
                  "east": [[5, 0], [9, 0], [9, 5], [5, 5]]},
        "lines": {"gate": {"from": [4.5, 3], "to": [4.5, 2]}}}
WEST, EAST = [1, 0, 1], [8, 0, 1]
ROUND_THE_WALL = 2 * math.hypot(3, 1) + 1

WALKER = {"name": "walker", "think": {"every": 0}, "facts": {"goal": [0, 0, 0]},
          "actions": {"go": {"target": "goal", "range": 0.01}},
          "machines": {"trip": {"states": {"going": {"run": "go", "next": "there"}, "there": {}}}}}


def length_of(points):
    return sum(math.hypot(a[0] - b[0], a[2] - b[2]) for a, b in zip(points, points[1:]))


def is_on_floor(level, position, slack=1e-4):
    """For a grid of unit cells at the origin."""
    rows = level["grid"]["rows"]
    cells = [(math.floor(position[0] + x), math.floor(position[2] + z))
             for x in (-slack, slack) for z in (-slack, slack)]
    return any(0 <= z < len(rows) and 0 <= x < len(rows[0]) and rows[z][x] == "."
               for x, z in cells)


class LevelCase(MethodCase):
    worlds_made = 0

    def on_level(self, level, *brains, actions="simulated", **params):
        """A new manual world at 10 ticks a second."""
        self.worlds_made += 1
        self.client.call("level.put", level=level)
        return self.world(*brains, name=f"world{self.worlds_made}", level=level["name"],
                          actions=actions, tick_rate=10, **params)

    def follow(self, world, agent, limit=300):
        """Steps until the agent's action ends. Returns the result, and its place at each tick."""
        places = [world.facts(agent)["position"]]
        for _ in range(limit):
            ends = of_type(world.step(), "action.end", agent=agent)
            places.append(world.facts(agent)["position"])
            if ends:
                return ends[0]["result"], places
        self.fail(f"{agent} is still going, at {places[-1]}")

    def assertNear(self, point, expected, slack=0.02):
        self.assertLess(math.dist(point, expected), slack, point)
