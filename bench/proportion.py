"""Work that must grow no faster than the world: a run against one of a tenth of its size."""

from typing import Callable, Iterator

from bench.daemon import cpu_seconds, serving
from bench.runner import Runner
from bench.table import Row
from tests.e2e.support.harness import Daemon, Json, World

BATCH = 500
# Ten times the work, with room for caches that no longer hold it.
IN_PROPORTION = 20


def milliseconds(daemon: Daemon, work: Callable[[], object]) -> float:
    """The CPU time that the daemon spends on it."""
    before = cpu_seconds(daemon.process.pid)
    work()
    return 1000 * (cpu_seconds(daemon.process.pid) - before)


def call_each(world: World, method: str, each: list[Json]) -> None:
    for start in range(0, len(each), BATCH):
        world.client.batch(*[(method, params) for params in each[start:start + BATCH]])


def new_world(daemon: Daemon, brains: list[Json]) -> World:
    world = World(daemon.connect(), "default")
    call_each(world, "brain.put", [{"brain": brain} for brain in brains])
    world.call("world.create", clock="manual")
    return world


def single_removals(count: int) -> float:
    """Each agent aims at the next. All stand on one spot, which is the worst case of an index."""
    brain = {"name": "duellist", "facts": {"foe": {"type": "agent"}}, "run": "hit",
             "queries": {"others": {"limit": 1}}, "actions": {"hit": {"target": "foe"}}}
    with serving("--workers", 1) as daemon:
        world = new_world(daemon, [brain])
        ids = world.spawn("duellist", count=count)
        world.call("agent.set", ids=ids, columns={"foe": ids[1:] + ids[:1]})
        world.call("world.step", events=False)
        return milliseconds(daemon, lambda: call_each(
            world, "agent.remove", [{"ids": [each]} for each in ids[::10]]))


def walker(number: int) -> Json:
    """A brain with facts, a tag and spatial indexes of its own, and some that all share."""
    return {"name": f"b{number}", "facts": {"hp": 1, f"own{number}": 0},
            "world_facts": {"alarm": False, f"score{number}": 0},
            "queries": {"kin": {"brain": f"b{number}"}, "squad": {"tag": f"t{number}"}},
            "sensors": {"look": [f"own{number} = nearest(kin).own{number} + nearest(squad).hp"]},
            "actions": {"walk": {"target": "position + facing"}}, "run": "walk"}


def many_brains(count: int) -> dict[str, float]:
    with serving("--workers", 1) as daemon:
        world = new_world(daemon, [walker(number) for number in range(count)])
        spawns = [{"brain": f"b{number}", "count": 1, "tags": [f"t{number}"]}
                  for number in range(count)]
        saves: list[Json] = []
        works: dict[str, Callable[[], object]] = {
            "spawn": lambda: call_each(world, "agent.spawn", spawns),
            "300 ticks": lambda: world.call("world.step", ticks=300, events=False),
            "save": lambda: saves.append(world.call("world.save")["save"]),
            "load": lambda: world.client.call("world.load", world="copy", save=saves[0])}
        return {name: milliseconds(daemon, work) for name, work in works.items()}


def seat_race(count: int, slots: Json, task: Json) -> float:
    """All stand at one door and want the nearest of twice as many seats, at one density."""
    brain = {"name": "guest", "facts": {"seated": False}, "other_facts": {"seats": 1},
             "queries": {"seats": {"tag": "seat"}}, **task,
             "actions": {"sit": {"target": "seats", "claim": True, "slots": slots,
                                 "effects": ["seated = true"]}}}
    side = count ** 0.5
    with serving("--workers", 1) as daemon:
        world = new_world(daemon, [brain, {"name": "seat", "facts": {"seats": 1}}])
        world.spawn("seat", count=2 * count, tags=["seat"],
                    area={"min": [1, 0, 1], "max": [side, 0, side]})
        world.spawn("guest", count=count)

        def seat_all() -> None:
            while world.client.call("server.stats")["worlds"][0]["actions"]["started"] < count:
                world.call("world.step", events=False)

        return milliseconds(daemon, seat_all)


def seats(runner: Runner) -> Iterator[Row]:
    """A crowd that races for seats, against a tenth of it"""
    count = runner.size(20_000)
    tasks: dict[str, Json] = {
        "a machine": {"machines": {"mind": {"states": {"only": {"run": "sit"}}}}},
        "a planner": {"goals": {"rest": {"wants": "seated"}}}}
    for name, task in tasks.items():
        for slots in 1, "target.seats":
            yield Row(f"{count:,} claims by {name}, slots {slots}, against a tenth",
                      seat_race(count, slots, task), "ms", seat_race(count // 10, slots, task),
                      at_most=IN_PROPORTION)


def proportion(runner: Runner) -> Iterator[Row]:
    """Single removals and many brains, against a tenth of each"""
    agents, brains = runner.size(100_000), runner.size(1000)
    yield Row(f"{agents // 10:,} single removals of targets, against a tenth",
              single_removals(agents), "ms", single_removals(agents // 10), at_most=IN_PROPORTION)
    tenth = many_brains(brains // 10)
    for name, cost in many_brains(brains).items():
        yield Row(f"{brains:,} brains, against a tenth: {name}", cost, "ms", tenth[name],
                  at_most=IN_PROPORTION)
