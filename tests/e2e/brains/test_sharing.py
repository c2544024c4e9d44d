"""Agents that want the same things: reservations, races, slots, and targets that fail."""

import random

from acting import APPLES, TREE, ActingCase
from harness import RpcError, World, ended, of_type, started

TREES = {"trees": {"tag": "tree"}}
GOAL = {"goals": {"work": {"wants": "done"}}}
RUNNERS = ("planner", "machine", "utility", "utility for", "goal for")


def run_by(runner, query=None, **action):
    """A brain in which that kind of task runs the action `act`, at a result of `trees`."""
    chooses = runner.endswith("for")
    action = {"target": "spot" if chooses else "trees", "effects": ["done = true"], **action}
    option = {"run": "work" if runner == "goal for" else "act", "when": "not done"}
    if chooses:
        option.update({"for": {"spot": "trees"}, "weight": "1 / (1 + distance(spot))"})
    utility = {"utilities": {"mind": {"options": {"option": option}}}}
    tasks = {"planner": GOAL, "utility": utility, "utility for": utility,
             "goal for": {**GOAL, **utility},
             "machine": {"machines": {"mind": {"initial": "busy", "states": {
                 "busy": {"run": "act", "next": "idle"}, "idle": {}}}}}}
    return {"facts": {"done": False}, "other_facts": APPLES, "actions": {"act": action},
            "queries": {"trees": query or TREES["trees"]}, **tasks[runner]}


def aims(events, **fields):
    return [(start["agent"], start["target"])
            for start in of_type(events, "action.start", **fields)]


class FailedTargets(ActingCase):
    def attempts(self, world, ticks, fails):
        """The starts over so many ticks, while the game fails those that `fails` picks."""
        starts = []
        for _ in range(ticks // 10):
            for start in of_type(world.step(10), "action.start"):
                starts.append(start)
                world.report(start, "failed" if fails(start) else "done")
        return starts

    def test_a_target_that_failed_is_passed_over(self):
        queries = [{"tag": "tree", **keys}
                   for keys in ({}, {"limit": 1}, {"limit": 1, "cache": 9})]
        for runner in RUNNERS:
            for query in queries[:1] if "for" in runner else queries:
                with self.subTest(runner, query=query):
                    world = self.stage(**run_by(runner, query))
                    for x, name in enumerate(["walled", "fenced", "open"]):
                        self.plant(world, name, 5 + x)
                    starts = self.attempts(world, 200, lambda start: start["target"] != "open")
                    self.assertEqual([start["target"] for start in starts],
                                     ["walled", "fenced", "open"])

    def test_the_nearest_of_a_query_is_passed_over_too(self):
        for runner in RUNNERS[:3]:
            with self.subTest(runner):
                world = self.stage(**run_by(runner, target="nearest(trees)"))
                self.plant(world, "walled", 5)
                self.plant(world, "fenced", 6)
                starts = self.attempts(world, 100, lambda start: True)
                self.assertEqual([start["target"] for start in starts[:3]],
                                 ["walled", "fenced", "walled"])

    def test_the_only_target_is_tried_again(self):
        for runner in RUNNERS:
            with self.subTest(runner):
                world = self.stage(**run_by(runner))
                self.plant(world, "walled", 5)
                self.assertGreaterEqual(len(self.attempts(world, 200, lambda start: True)), 3)

    def test_it_is_used_when_the_others_are_not_enough(self):
        world = self.stage(
            facts={"n": {"type": "int", "min": 0, "max": 2}}, other_facts=APPLES, queries=TREES,
            actions={"pick": {"target": "trees", "requires": "target.apples > 0",
                              "effects": ["n += 1", "target.apples -= 1"]}},
            goals={"two": {"wants": "n == 2"}})
        self.plant(world, "oak", 5)
        self.plant(world, "elm", 6)
        world.report(world.step_until("action.start"), "failed")
        self.attempts(world, 120, lambda start: False)
        self.assertEqual(world.facts("a")["n"], 2)

    def test_a_point_that_timed_out_is_passed_over(self):
        ring = {"ring": {"radius": 5, "count": 4}, "around": "vec3(1, 0, 2)"}
        for runner in RUNNERS:
            with self.subTest(runner):
                world = self.stage(**run_by(runner, ring, timeout=0.1))
                starts = of_type(world.step(300), "action.start")
                points = [tuple(start["position"]) for start in starts]
                self.assertEqual(len(set(points[:4])), 4)

    def test_for_longer_after_each_failure(self):
        world = self.stage(run="act", actions={"act": {"target": "trees"}}, queries=TREES)
        self.plant(world, "walled", 5)
        self.plant(world, "open", 6)
        starts = self.attempts(world, 2400, lambda start: start["target"] == "walled")
        ticks = [start["tick"] for start in starts if start["target"] == "walled"]
        self.assertEqual([round((b - a) / 300) for a, b in zip(ticks, ticks[1:])], [1, 2, 4])


class Reservations(ActingCase):
    def miner(self, **mine):
        return {"facts": {"pick": False, "done": False, "tired": False}, "queries": TREES,
                "actions": {"get_pick": {"target": "vec3(-20, 0, 0)", "effects": ["pick = true"]},
                            "mine": {"target": "trees", "claim": True, "requires": "pick",
                                     "effects": ["done = true"], **mine},
                            "rest": {"effects": ["tired = false"]}},
                "goals": {"work": {"wants": "done"},
                          "nap": {"wants": "not tired", "priority": 1}}}

    def test_those_who_lose_the_ore_do_not_walk(self):
        world = self.stage("simulated", ids=("a", "b", "c"), **self.miner())
        self.plant(world, "ore", 20)
        events = world.step(300)
        self.assertEqual([start["agent"] for start in of_type(events, "action.start")], ["a"])
        self.assertEqual([plan["agent"] for plan in of_type(events, "plan")], ["a"])
        failures = of_type(events, "plan.failed")
        self.assertEqual([(event["agent"], event["tick"]) for event in failures],
                         [("b", 1), ("c", 1)])
        self.assertEqual([world.facts(name)["position"] for name in "bc"], [[0, 0, 0]] * 2)

    def test_every_way_of_dropping_a_plan_frees_its_targets(self):
        def fail(world):
            world.report(of_type(world.events, "action.start")[0], "failed")

        drops = {
            "failure": fail,
            "another goal": lambda world: world.set("a", tired=True),
            "reached": lambda world: world.set("a", done=True),
            "removal": lambda world: world.call("agent.remove", ids=["a"]),
            "ban": lambda world: world.call("agent.override", ids=["a"], ban_goals=["work"]),
            "disabled": lambda world: world.call("agent.override", ids=["a"],
                                                 disable_actions=["mine"]),
            "brain": lambda world: world.call("agent.set_brain", ids=["a"], brain="tree"),
            "upgrade": lambda world: world.client.call("brain.put", worlds=[world.name], brain={
                "name": "actor", **self.miner(claim=False)}),
        }
        watcher = {"name": "watcher", "think": {"every": 0}, "facts": {"seen": False},
                   "queries": TREES, "sensors": {"look": ["seen = claimed(nearest(trees))"]}}
        for name, drop in drops.items():
            with self.subTest(name):
                world = self.stage(**self.miner())
                self.plant(world, "ore", 20)
                world.client.call("brain.put", brain=watcher)
                world.spawn("watcher", "w")
                self.assertEqual(started(world.step(3)), ["get_pick"])
                self.assertTrue(world.facts("w")["seen"])
                drop(world)
                world.step(2)
                self.assertFalse(world.facts("w")["seen"])

    def test_a_new_plan_trades_its_target_and_keeps_it_from_rivals(self):
        world = self.stage(**self.miner())
        self.plant(world, "far", 20)
        world.step(2)
        self.plant(world, "near", -19)
        world.call("agent.replan", ids=["a"])
        world.step(2)
        world.spawn("actor", "b", facts={"pick": True, "position": [-19, 0, 0]})
        self.assertEqual(aims(world.step(2), agent="b"), [("b", "far")])


class Races(ActingCase):
    def seat(self, runner, workers, seats, query=None, **action):
        world = self.stage(ids=range(1, workers + 1), **run_by(runner, query, claim=True, **action))
        world.spawn("tree", count=seats, tags=["tree"], facts={"apples": 3},
                    area={"min": [5, 0, 5], "max": [45, 0, 45]})
        return world

    def test_a_crowd_at_one_door_starts_at_once(self):
        for runner in RUNNERS:
            for query in None, {"tag": "tree", "where": "not claimed(it)", "limit": 4}:
                with self.subTest(runner, query=query):
                    world = self.seat(runner, 200, 400, query)
                    starts = aims(world.step(3))
                    self.assertEqual([len(set(column)) for column in zip(*starts)], [200, 200])
                    self.assertEqual(ended(world.step(10)), [])

    def test_each_in_spawn_order_gets_the_nearest_that_is_left(self):
        for slots in 1, 3, "target.apples":
            with self.subTest(slots):
                world = self.seat("machine", 300, 400, slots=slots)
                starts = of_type(world.step(1), "action.start")
                seats = sorted(range(301, 701), key=lambda seat: sum(
                    part * part for part in world.facts(seat)["position"]))
                each = 1 if slots == 1 else 3
                self.assertEqual([start["target"] for start in starts],
                                 [seats[worker // each] for worker in range(300)])

    def test_each_hears_of_one_plan_before_it_starts(self):
        world = self.seat("planner", 20, 40, target="nearest(trees)")
        events = world.step(3)
        for agent in range(1, 21):
            self.assertEqual([event["type"] for event in events if event.get("agent") == agent],
                             ["plan", "action.start"])

    def test_a_crowd_beyond_the_budget_takes_the_nearest_seats_that_are_left(self):
        limits = {"few": ("target.apples", 3), "more": ("target.apples + 1", 4), "most": (5, 5)}
        world = self.world(TREE, *({"name": name, **run_by("planner", claim=True, slots=slots)}
                                   for name, (slots, _) in limits.items()), plan_budget=20000)
        seats = range(300)
        for seat in seats:
            self.plant(world, seat, 1 + seat, apples=3)
        kinds = ["few"] * 500 + ["more", "few", "most"] * 30
        for index, kind in enumerate(kinds):
            world.spawn(kind, f"a{index}")
        starts = aims(world.step(30))
        self.assertEqual(len(starts), len(kinds))
        held = dict.fromkeys(seats, 0)
        for agent, target in starts:
            limit = limits[kinds[int(agent[1:])]][1]
            self.assertEqual(target, next(seat for seat in seats if held[seat] < limit))
            held[target] += 1

    def test_a_seat_that_is_full_for_some_is_open_to_others(self):
        dice = random.Random(1)
        limits = {"few": ("target.apples", 3), "more": ("target.apples + 1", 4), "most": (5, 5)}
        world = self.seat("machine", 1, 150, slots="target.apples")
        for name, (slots, _) in limits.items():
            self.client.call("brain.put", brain={"name": name, "think": {"every": 0},
                                                 **run_by("machine", claim=True, slots=slots)})
        kinds = ["few"]
        for _ in range(12):
            kind, count = dice.choice(list(limits)), dice.randint(1, 60)
            world.spawn(kind, count=count)
            kinds += [kind] * count
        held = dict.fromkeys(sorted(range(2, 152), key=lambda seat: sum(
            part * part for part in world.facts(seat)["position"])), 0)
        for kind, (_, target) in zip(kinds, aims(world.step(1)), strict=True):
            self.assertEqual(target, next(seat for seat in held if held[seat] < limits[kind][1]))
            held[target] += 1


class Slots(ActingCase):
    def test_a_bench_for_three(self):
        for runner in RUNNERS:
            with self.subTest(runner):
                world = self.stage(ids="abcde", **run_by(runner, claim=True, slots="target.apples"))
                self.plant(world, "bench", 5, apples=3)
                starts = of_type(world.step(40), "action.start")
                self.assertEqual([start["agent"] for start in starts], list("abc"))
                world.report(starts[1])
                self.assertEqual(len(started(world.step(40))), 1)
                world.set("bench", apples=4)
                self.assertEqual(len(started(world.step(40))), 1)

    def test_an_action_without_slots_shares_with_nobody(self):
        for order in ("actor", "sleeper"), ("sleeper", "actor"):
            world = self.stage(ids=["first"], **run_by("machine", claim=True, slots=3))
            world.call("agent.remove", ids=["first"])
            sleeper = {"name": "sleeper", **run_by("machine", claim=True)}
            world.client.call("brain.put", brain=sleeper)
            self.plant(world, "bench", 5)
            for brain in order:
                world.spawn(brain, brain)
            self.assertEqual(aims(world.step(10)), [(order[0], "bench")])

    def test_mistakes_are_refused(self):
        for keys, words in (({"slots": 2}, "needs 'claim'"),
                            ({"claim": True, "slots": -1}, "negative"),
                            ({"claim": True, "slots": "random()"}, "random"),
                            ({"claim": True, "slots": "done"}, "bool")):
            with self.subTest(keys), self.assertRaisesRegex(RpcError, words):
                self.stage(**run_by("machine", **keys))


class RandomCrowds(ActingCase):
    """The daemon validates its claims after every tick; this checks them from the outside."""

    def play(self, seed, workers, reloads):
        dice = random.Random(seed)
        client = self.serve("--validate", "--workers", workers).connect()
        self.addCleanup(client.close)
        for brain in self.brains(dice):
            client.call("brain.put", brain=brain)
        client.call("world.create", world="w", clock="manual", actions="simulated", seed=seed)
        world = World(client, "w")
        area = {"min": [0, 0, 0], "max": [6, 0, 6]}
        slots = {f"seat{index}": dice.randint(0, 3) for index in range(dice.randint(3, 60))}
        for name, count in slots.items():
            world.spawn("tree", name, tags=["tree"], facts={"apples": count}, area=area)
        agents = [agent for runner in RUNNERS
                  for agent in world.spawn(runner.replace(" ", "_"), count=dice.randint(1, 70),
                                           area=area, facts={"speed": 8})]
        world.spawn("watcher", "w")
        running, hashes = {}, []
        for _ in range(25):
            self.follow(world.step(dice.randint(1, 6)), running, slots)
            self.disturb(world, dice, agents)
            hashes.append(world.hash())
            if reloads:
                client.call("world.load", world="copy", save=world.call("world.save")["save"])
                ahead = client.call("world.get", world="copy")["hash"]
                self.assertEqual(ahead, hashes[-1])
                client.call("world.step", world="copy", ticks=2)
            self.follow(world.step(2), running, slots)
            if reloads:
                self.assertEqual(client.call("world.get", world="copy")["hash"], world.hash())
                client.call("world.delete", world="copy")
        self.assertGreater(len(started(world.events)), 20)
        for agent in agents:
            world.set(agent, done=True, retired=True)
        world.step(200)
        self.assertEqual(world.facts("w")["taken"], 0)
        return hashes

    def brains(self, dice):
        yield TREE
        yield {"name": "watcher", "facts": {"taken": 0},
               "sensors": {"look": ["taken = count(held)"]},
               "queries": {"held": {"tag": "tree", "where": "claimed(it)"}}}
        for runner in RUNNERS:
            brain = run_by(runner, claim=True, slots="target.apples", duration=dice.random() / 2,
                           timeout=dice.choice([0.5, 2]), retry_after=0.1, requires="not retired")
            brain["facts"].update(retired=False, ready=False)
            brain["sensors"] = {"again": {"every": 0.4, "do": ["done = retired"]}}
            if "goals" in brain:
                brain["actions"]["act"]["requires"] = "ready and not retired"
                brain["actions"]["prepare"] = {"effects": ["ready = true"], "duration": 0.2}
                brain["actions"]["act"]["effects"].append("ready = false")
            if runner == "machine":
                brain["machines"]["mind"]["states"]["busy"].pop("next")
                brain["machines"]["mind"]["states"].pop("idle")
            yield {"name": runner.replace(" ", "_"), **brain}

    def follow(self, events, running, slots):
        for event in events:
            if event["type"] == "action.end":
                running.pop(event["agent"], None)
            elif event["type"] == "action.start" and event["action"] == "act":
                running[event["agent"]] = target = event["target"]
                self.assertLessEqual(list(running.values()).count(target), slots[target])

    def disturb(self, world, dice, agents):
        agent = dice.choice(agents)
        kind = dice.randrange(4)
        if kind == 0 and len(agents) > 1:
            world.call("agent.remove", ids=[agent])
            agents.remove(agent)
        elif kind == 1:
            world.call("agent.override", ids=[agent], disable_actions=["act"])
        elif kind == 2:
            world.call("agent.set_brain", ids=[agent], brain=dice.choice(RUNNERS[:3]))
        else:
            world.set(agent, position=[dice.random() * 6, 0, 0])

    def test_slots_hold_and_runs_repeat(self):
        for seed in range(3):
            with self.subTest(seed):
                self.assertEqual(self.play(seed, 1, False), self.play(seed, 4, True))
