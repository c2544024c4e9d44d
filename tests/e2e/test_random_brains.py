"""Seeded random trees of tasks: batches, workers, questions and saves never change a run."""

import json
import random
import re

from acting import check_runs
from harness import Case, World, clockwork

BRAINS = 25
TICKS = 120
AREA = {"min": [0, 0, 0], "max": [30, 0, 30]}
CONDITIONS = ["x > 0.5", "y < 0.3", "x + y > 0.8", "n == 1", "n < 3", "flag", "not flag",
              "exists(others)", "count(cached) > 1", "has_tag('hot')", "world.total % 2 == 0",
              "random() < 0.2", "time_since(a0) > 0.5"]
STATEMENTS = ["flag = not flag", "x = random()", "y += dt", "n -= 1", "add_tag('hot')",
              "remove_tag('hot')", "emit('note', x = x)", "send(others, 'ping', size = y)",
              "world.total += 1"]


class Builder:
    """Makes one brain, each task from those made before it, so that there is no cycle."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.tasks = []

    def some(self, chance, **keys):
        return {key.rstrip("_"): value for key, value in keys.items()
                if self.random.random() < chance}

    def condition(self):
        return self.pick(CONDITIONS)

    def statements(self):
        return self.random.sample(STATEMENTS, self.pick([1, 2]))

    def task(self):
        return self.pick(self.tasks[-4:] if self.random.random() < 0.6 else self.tasks)

    def action(self):
        target = self.pick([{}, {}, {"target": "others", "claim": self.pick([False, True])},
                            {"target": "position + vec3(random() - 0.5, 0, 1)"}])
        return {"duration": self.pick([0, 0.2, 0.7]), **target,
                "effects": [self.pick(["n += 1", "n = 0", "flag = true", "flag = false"])],
                **self.some(0.15, requires=self.pick(CONDITIONS[:7]), while_=self.condition(),
                            until=self.condition(), timeout=0.5, retry_after=0.2,
                            interruptible=self.pick([False, "urgent"]), on_start=self.statements(),
                            on_think=self.statements(), on_end=self.statements())}

    def goal(self):
        return {"wants": self.pick(["n >= 2", "flag", "n == 0 and not flag"]),
                **self.some(0.25, when=self.condition(), while_=self.condition(), priority="x",
                            on_end=self.statements())}

    def option(self):
        return {"run": self.task(),
                "considerations": [{"input": self.pick(["x", "y", "1 - x", "n / 3"])}],
                **self.some(0.2, group=10, when=self.condition(), while_=self.condition(),
                            inertia=0, repetition_penalty=0.3, blocking_tags=["hot"],
                            for_={"other": self.pick(["others", "cached"])})}

    def utility(self):
        return {"options": {f"o{index}": self.option() for index in range(3)},
                "choice": self.pick(["highest", "highest", "weighted_all",
                                     {"method": "weighted_top_n", "n": 2}])}

    def transition(self):
        trigger = self.pick([{"when": self.condition()}, {"when": "state_time > 0.6"},
                             {"when": "state_time > 1"}, {"on": "ping", "when": "event.size > 0.5"},
                             {"on": self.pick(["done", "failed"])}])
        return {"to": self.pick("ABC"), **trigger, **self.some(0.2, then=self.statements())}

    def machine(self):
        return {"states": {
            name: {"transitions": [self.transition()], **self.some(0.85, run=self.task()),
                   **self.some(0.2, next=self.pick("ABC"), on_enter=self.statements(),
                               on_leave=self.statements(), on_think=self.statements())}
            for name in "ABC"}}

    def brain(self):
        tasks = {section: {} for section in ("actions", "goals", "planners", "utilities",
                                             "machines")}
        makers = {"actions": self.action, "goals": self.goal, "planners": dict,
                  "utilities": self.utility, "machines": self.machine}
        layers = ["actions"] * 4 + ["goals", "goals", "planners"]
        for section in layers + self.random.choices(["utilities", "machines"], k=3):
            name = f"{section[0]}{len(self.tasks)}"
            tasks[section][name] = makers[section]()
            self.tasks.append(name)
        if section == "machines":
            tasks[section][name].update(self.some(0.3, per_tick=20))
        return {
            "name": "random", "think": {"every": self.pick([0, 0.1])}, "run": name, **tasks,
            "facts": {"x": 0, "y": 0, "flag": False, "n": {"type": "int", "min": 0, "max": 3}},
            "world_facts": {"total": 0}, "events": {"ping": {"size": 0}},
            "queries": {"others": {"brain": "random", "within": 1.5, "limit": 2},
                        "cached": {"brain": "random", "within": 2, "cache": 0.5}},
            "sensors": {"drift": ["x = (x + 0.4 * dt + position.x / 999) % 1"],
                        "slow": {"every": 0.5, "do": ["y = random()"]}}}


class RandomBrains(Case):
    def outcome(self, scenario, *flags):
        path = scenario.parent / "events"
        report = clockwork("run", scenario, "--ticks", TICKS, "--json", "--events", path, *flags)
        return re.sub(r'"run": ?"[^"]*"', "", path.read_text()), json.loads(report.stdout)["hash"]

    def test_batches_and_workers_change_nothing(self):
        for seed in range(BRAINS):
            with self.subTest(seed=seed):
                brain = self.write("random.json", Builder(seed).brain())
                scenario = self.write("scenario.json", {
                    "actions": "simulated", "brains": [brain.name],
                    "spawn": [{"brain": "random", "count": 100, "area": AREA}]}, brain.parent)
                events, final = self.outcome(scenario, "--scalar", "--workers", 1)
                other_events, other_final = self.outcome(scenario, "--workers", 2)
                for expected, found in zip(events.splitlines(), other_events.splitlines()):
                    self.assertEqual(found, expected)
                self.assertEqual((len(other_events), other_final), (len(events), final))

    def test_a_loaded_world_that_is_asked_why_goes_on_as_the_original(self):
        for seed in range(BRAINS):
            with self.subTest(seed=seed):
                world = self.world(Builder(seed).brain(), name=f"w{seed}", actions="simulated")
                ids = world.spawn("random", count=70, area=AREA)
                world.step(20 + seed)
                copy = World(self.client, f"copy{seed}")
                copy.call("world.load", save=world.call("world.save")["save"])
                for turn in range(4):
                    for agent in ids[-8:]:
                        copy.call("agent.explain", id=agent)
                    for each in (world, copy):
                        each.call("agent.event", ids=ids[::7], event="ping", data={"size": 1})
                        each.call("agent.remove", ids=[ids[turn]])
                        each.step(7)
                    self.assertEqual(copy.hash(), world.hash())
                check_runs(world.events)
