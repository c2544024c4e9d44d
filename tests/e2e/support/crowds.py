"""Measures crowds, for tests and benchmarks."""

from collections import defaultdict
from itertools import product
from math import floor, hypot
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
