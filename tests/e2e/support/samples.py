"""Brains and assertions that the tests of the methods share."""

from typing import Optional

from harness import Case, Json, World

INVALID, NOT_FOUND, EXISTS, FORBIDDEN = -32602, -32001, -32002, -32003
OVER_LIMIT, WRONG_STATE = -32004, -32006

BAKER: Json = {
    "name": "baker",
    "facts": {"has_apple": False, "in_kitchen": False, "has_pie": False},
    "actions": {
        "pick_apple": {"effects": ["has_apple = true", "in_kitchen = false"], "duration": 2},
        "go_to_kitchen": {"effects": ["in_kitchen = true"]},
        "bake": {"requires": "has_apple and in_kitchen", "effects": ["has_pie = true"], "cost": 3},
    },
    "goals": {"pie": {"wants": "has_pie"}},
}

# A fact of every type, and no mind.
THING: Json = {
    "name": "thing",
    "facts": {
        "lit": False,
        "heat": {"type": "number", "min": 0, "max": 100},
        "count": {"type": "int", "min": 0, "max": 9, "default": 2},
        "colour": {"type": "enum", "values": ["red", "green"]},
        "home": [0, 0, 0],
        "owner": {"type": "agent"},
    },
    "world_facts": {"weather": {"type": "enum", "values": ["sun", "rain"]}, "gold": 0},
}

DOOR: Json = {
    "name": "door",
    "facts": {"knocks": 0, "visitor": {"type": "agent"}, "entries": 0},
    "events": {"knock": {"by": {"type": "agent"}, "force": 1}},
    "think": {"every": 0},
    "machines": {"latch": {"states": {
        "shut": {"next": "ajar", "on_enter": ["entries += 1"], "transitions": [
            {"name": "answer", "on": "knock", "when": "event.force >= 1", "to": "ajar",
             "then": ["knocks += event.force", "visitor = event.by"]}]},
        "ajar": {"next": "open", "transitions": [{"on": "slam", "to": "shut"}]},
        "open": {"transitions": [{"when": "knocks > 100", "to": "shut"}]},
    }}},
}

CAT: Json = {
    "name": "cat",
    "facts": {"hunger": 60},
    "think": {"every": 0},
    "actions": {"eat": {}, "nap": {}},
    "utilities": {"mood": {"options": {
        "feed": {"run": "eat", "inertia": 0, "inertia_time": 0.01,
                 "considerations": [{"input": "hunger", "min": 0, "max": 100}]},
        "rest": {"run": "nap", "inertia": 0, "inertia_time": 0.01, "weight": 0.4},
    }}},
}

# All three deciders, with random numbers, a cached query, claims and timers.
FORAGER: Json = {
    "name": "forager",
    "facts": {"hunger": 0, "berries": {"type": "int", "min": 0, "max": 3}},
    "world_facts": {"eaten": 0},
    "queries": {"bushes": {"tag": "bush", "within": 30, "cache": 0.5}},
    "sensors": {"needs": ["hunger += 60 * random() * dt"]},
    "actions": {
        "pick": {"target": "bushes", "claim": True, "effects": ["berries += 1"], "duration": 0.2},
        "eat": {"effects": ["berries -= 1", "hunger = 0", "world.eaten += 1"], "duration": 0.1},
        "roam": {"target": "position + vec3(random() - 0.5, 0, random() - 0.5) * 4",
                 "params": {"pace": "random()"}},
        "doze": {"duration": "0.2 + random() / 2"},
    },
    "goals": {"fed": {"wants": "hunger < 10"}},
    "utilities": {"day": {"choice": "weighted_all", "options": {
        "feed": {"run": "fed", "considerations": [{"input": "hunger", "min": 10, "max": 30}]},
        "wander": {"run": "roam", "weight": "0.1 + random() / 10", "repetition_penalty": 0.05},
    }}},
    "machines": {"life": {"states": {
        "awake": {"run": "day", "transitions": [{"when": "random() < 0.05", "to": "asleep"}]},
        "asleep": {"run": "doze", "next": "awake"},
    }}},
}


def hamlet(case: Case, name: str, brain: Json = FORAGER) -> World:
    """A simulated world with the foragers f0 to f5."""
    world = case.world(brain, name=name, actions="simulated", seed=4)
    area = {"min": [0, 0, 0], "max": [8, 0, 8]}
    world.spawn("marker", count=4, tags=["bush"], area=area)
    world.spawn("forager", *(f"f{number}" for number in range(6)), facts={"speed": 9}, area=area)
    return world


def without_runs(events: list[Json]) -> list[Json]:
    """The events without their run tokens, which differ from world to world."""
    return [{key: value for key, value in event.items() if key != "run"} for event in events]


def worker(**planner: Json) -> Json:
    """Two goals of two steps each, under a planner with the given keys."""
    return {
        "name": "worker",
        "facts": {"has_axe": False, "has_wood": False, "has_food": False, "fed": False,
                  "hunger": 0, "shop_open": True},
        "think": {"every": 0},
        "actions": {
            "buy_axe": {"requires": "shop_open", "effects": ["has_axe = true"]},
            "chop": {"requires": "has_axe", "effects": ["has_wood = true"]},
            "gather": {"effects": ["has_wood = true"], "cost": 10},
            "forage": {"effects": ["has_food = true"]},
            "eat": {"requires": "has_food", "effects": ["fed = true"]},
        },
        "goals": {
            "wood": {"wants": "has_wood", "priority": 5},
            "food": {"wants": "fed", "priority": "hunger"},
        },
        "planners": {"mind": planner},
    }


def steps(plan: Json) -> list[str]:
    return [step["action"] for step in plan["steps"]]


class MethodCase(Case):
    def limited(self, **limits: int) -> None:
        """Makes the default daemon one with these limits."""
        config = self.write("config.json", {"limits": limits})
        self.default_client = self.serve("--workers", 1, "--config", config).connect()

    def refused(self, world: Optional[World], method: str, params: Json, code: int, path: str,
                hint: str = "") -> None:
        """The request fails in that way, and the world is as it was."""
        before = world.hash() if world else None
        error = (world or self.client).error(method, **params)
        self.assertEqual((error.code, error.path), (code, path), error.message)
        self.assertIn(hint, error.message)
        if world:
            self.assertEqual(world.hash(), before)
