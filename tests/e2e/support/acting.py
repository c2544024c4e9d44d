"""What the tests of behaviour share: one agent with one brain, and a check of its runs."""

from harness import Case, of_type

# A passive thing with a stock, and how another brain declares it.
APPLES = {"apples": {"type": "int", "min": 0, "max": 9}}
TREE = {"name": "tree", "facts": APPLES}


def whole(low, high, default=None):
    return {"type": "int", "min": low, "max": high, "default": low if default is None else default}


def traced(name):
    return {f"on_{hook}": [f"emit('{hook}_{name}')"] for hook in ("enter", "think", "leave")}


def emitted(events):
    return [(event["agent"], event["name"]) for event in of_type(events, "emit")]


def changes(events):
    return [(event["from"], event["to"]) for event in of_type(events, "state")]


def names(events):
    """The names of the emitted events."""
    return [event["name"] for event in of_type(events, "emit")]


def check_runs(events):
    """Checks that starts and ends alternate on each channel, and that no run token comes twice."""
    running, seen = {}, set()
    for event in events:
        place = event["agent"], event.get("channel")
        if event["type"] == "action.start":
            if place in running or event["run"] in seen:
                raise AssertionError(f"{event} comes before an end, or reuses a token")
            running[place] = event["run"]
            seen.add(event["run"])
        elif event["type"] == "action.end" and running.pop(place, None) != event["run"]:
            raise AssertionError(f"{event} does not end the running action")


class ActingCase(Case):
    worlds_made = 0

    def stage(self, mode="external", ids=("a",), spawn=None, **brain):
        """A new manual world with the agents `ids` of a brain `actor` that thinks at every tick."""
        self.worlds_made += 1
        world = self.world(TREE, {"name": "actor", "think": {"every": 0}, **brain},
                           name=f"world{self.worlds_made}", actions=mode)
        self.addCleanup(check_runs, world.events)
        world.spawn("actor", *ids, **(spawn or {}))
        return world

    def plant(self, world, name, x, apples=1):
        world.spawn("tree", name, tags=["tree"], facts={"position": [x, 0, 0], "apples": apples})
