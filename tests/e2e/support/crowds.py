"""Measures crowds, for tests and benchmarks."""

from collections import defaultdict
from itertools import product
from math import floor, hypot, inf
from typing import Any

Point = list[float]


def positions_in(world: Any, **filters: Any) -> dict[Any, Point]:
    """By id, in spawn order."""
    positions: dict[Any, Point] = {}
    cursor: dict[str, str] = {}
    while True:
        page = world.call("agent.list", fields=["position"], **filters, **cursor)
        positions.update((agent["id"], agent["facts"]["position"]) for agent in page["agents"])
        if not page.get("cursor"):
            return positions
        cursor = {"cursor": page["cursor"]}


def worst_overlap(points: list[Point], radius: float) -> float:
    """How far the nearest two discs lie in each other on the ground plane, in radii."""
    cells: dict[tuple[int, int], list[Point]] = defaultdict(list)
    nearest = 2 * radius
    for point in points:
        column, row = floor(point[0] / (2 * radius)), floor(point[2] / (2 * radius))
        for cell in product(range(column - 1, column + 2), range(row - 1, row + 2)):
            for other in cells.get(cell, ()):
                nearest = min(nearest, hypot(point[0] - other[0], point[2] - other[2]))
        cells[column, row].append(point)
    return 2 - nearest / radius


def wall_distance(point: Point, outline: list[tuple[float, float]]) -> float:
    """From the nearest side of a polygon on the ground plane; negative outside it."""
    x, _, z = point
    nearest, inside = inf, False
    for (from_x, from_z), (to_x, to_z) in zip(outline, outline[1:] + outline[:1]):
        along_x, along_z = to_x - from_x, to_z - from_z
        share = ((x - from_x) * along_x + (z - from_z) * along_z) / (along_x ** 2 + along_z ** 2)
        share = min(max(share, 0), 1)
        nearest = min(nearest, hypot(from_x + share * along_x - x, from_z + share * along_z - z))
        if (from_z > z) != (to_z > z):
            inside ^= x < from_x + (z - from_z) / along_z * along_x
    return nearest if inside else -nearest
