"""Makes random brains, and random scripts of requests for a world of them, from a seed.

Every brain has the same facts, events and kinds of name, so that any request suits any agent and
any brain can replace any other. What the brains do with them differs.
"""

import copy
import random

BOOLS = ["calm", "fed", "armed", "lit"]
INTS = ["wood", "gold", "ore"]
NUMBERS = ["heat", "mood"]
MODES = ["work", "rest", "play"]
TAGS = ["red", "blue", "alert", "alert.high"]
BRAINS = ["ant", "bee"]
AGENT_QUERIES = ["things", "peers", "anyone", "known", "mates"]
SENSES = ["sight", "hearing", "touch"]
PAIR_FACTS = {"clear": False, "threat": {"type": "int", "min": 0, "max": 5},
              "ally": {"type": "agent"}}
OTHER_FACTS = {"stock": {"type": "int", "min": 0, "max": 9, "default": 4}, "shine": 0}
KINDS = ["log", "rock", "rest"]
LISTS = ["bag", "bag", "world.jobs", "friend.bag"]
THING = {"name": "thing", "facts": OTHER_FACTS}
SIDE = 30


def whole(most):
    return {"type": "int", "min": 0, "max": most}


class Dice(random.Random):
    on_level = False

    def for_level(self, probability):
        """Draws nothing for a world without a level."""
        return self.on_level and self.chance(probability)

    def chance(self, probability):
        return self.random() < probability

    def one(self, *makers):
        """Picks one, and calls it if it is a function."""
        picked = self.choice(makers)
        return picked() if callable(picked) else picked

    def some(self, items, least=1):
        return self.sample(items, self.randint(min(least, len(items)), len(items)))

    def keys(self, probability, **makers):
        """An object that has each key with that probability."""
        return {key.rstrip("_"): self.one(maker) for key, maker in makers.items()
                if self.chance(probability)}

    def seconds(self):
        return self.choice([0.05, 0.1, 0.2, 0.35, 0.7])


class Words:
    """Expressions and statements over what a place in a brain can read."""

    def __init__(self, dice, agents=(), numbers=(), draws=True, queries=True):
        self.dice, self.draws, self.queries = dice, draws, queries
        self.agents, self.numbers = list(agents), list(numbers)

    def plus(self, agents=(), numbers=(), draws=True):
        return Words(self.dice, [*self.agents, *agents], [*self.numbers, *numbers],
                     self.draws and draws, self.queries)

    def agent(self):
        found = ["friend", "self", *self.agents, *self.agents]
        if self.queries:
            query = self.dice.choice(AGENT_QUERIES)
            found += [f"nearest({query})"] + [f"random_of({query})"] * self.draws
        agent = self.dice.choice(found)
        return f"perceived({agent}).ally" if self.dice.chance(0.04) else agent

    def percept(self):
        sense = f", '{self.dice.choice(SENSES)}'" if self.dice.chance(0.3) else ""
        return f"perceived({self.agent()}{sense})"

    def entry(self):
        dice = self.dice
        return dice.one(f"{dice.choice(LISTS)}[{dice.choice([0, 1, *INTS, 'mood'])}]",
                        "store[mode]", f"store.{dice.choice(KINDS)}")

    def list_write(self):
        dice = self.dice
        items = dice.choice(LISTS)
        return dice.one(f"append({items}, {dice.choice(INTS)})", f"append({items}, 1)",
                        f"remove_at({items}, {dice.choice([0, 0, *INTS])})",
                        dice.one(f"clear({items})", "clear(store)"),
                        lambda: f"{self.entry()} {dice.choice(['=', '+=', '-='])} {self.term()}")

    def term(self):
        dice = self.dice
        if dice.for_level(0.04):
            return f"min(path_length({self.agent()}), 9)"
        if dice.chance(0.08):
            return self.entry() if dice.chance(0.5) else dice.one(
                f"count({dice.choice(LISTS)})", "sum(store, store[it])", "index_of(bag, ore)",
                "sum(bag, it * heat)", "best(world.jobs, -it)",
                "sum(things, it.stock)" if self.queries else "round(heat)")
        if dice.chance(0.6):
            return dice.choice([*INTS, *NUMBERS, *self.numbers, str(dice.randint(0, 5)), "0.5"])
        return dice.one("world.pot", "world.tally", "time % 3", "position.x / 10",
                        lambda: dice.one("1e308", "(-1e308)", "1e-300", "3e9", "speed", "facing.z"),
                        "random() * 4" if self.draws else "2",
                        f"count({dice.choice(AGENT_QUERIES)})" if self.queries else "1",
                        lambda: f"{self.agent()}.{dice.choice(['stock', 'shine'])}",
                        lambda: dice.one(f"min({self.percept()}.age, 4)",
                                         f"{self.percept()}.threat",
                                         f"{self.percept()}.position.x / 10"),
                        lambda: f"min(distance({self.agent()}), 9)")

    def number(self, depth=2):
        dice = self.dice
        if depth == 0 or dice.chance(0.45):
            return self.term()
        left, right = self.number(depth - 1), self.number(depth - 1)
        return dice.one(f"({left} {dice.choice('+-*/%')} {right})", f"({left} + {right})",
                        f"{dice.choice(['min', 'max'])}({left}, {right})",
                        f"{dice.choice(['abs', 'floor', 'sqrt', 'round', 'sin', 'cos'])}({left})",
                        f"{dice.choice(['pow', 'atan2'])}({left}, {right})",
                        lambda: f"({self.condition(0)} ? {left} : {right})")

    def condition(self, depth=1):
        dice = self.dice
        if dice.for_level(0.1):
            return dice.one(f"visible({self.agent()})", f"reachable({self.agent()}, friend)",
                            "in_zone('yard')", f"in_zone({self.agent()}, mode)")
        if depth and dice.chance(0.4):
            joint = dice.choice(["and", "or", "or"])
            return f"({self.condition(depth - 1)} {joint} {self.condition(depth - 1)})"
        if dice.chance(0.5):
            return f"{self.number(1)} {dice.choice(['<', '<=', '>', '>=', '!='])} {self.term()}"
        return dice.one(dice.choice(BOOLS), f"not {dice.choice(BOOLS)}", "world.open",
                        f"mode != '{dice.choice(MODES)}'", f"has_tag('{dice.choice(TAGS)}')",
                        lambda: f"claimed({self.agent()})",
                        lambda: f"has_tag({self.agent()}, '{dice.choice(TAGS)}')",
                        lambda: self.percept() + dice.one("", ".clear", ".sense != 'sight'"),
                        f"exists({dice.choice(AGENT_QUERIES)})" if self.queries else "calm")

    def mostly(self):
        """A condition that tends to hold."""
        return f"{self.condition(0)} or {self.condition(0)} or {self.condition(0)}"

    def own_write(self):
        dice = self.dice
        return dice.one(
            lambda: f"{dice.choice(BOOLS)} = {self.condition()}",
            lambda: f"{dice.choice(INTS)} {dice.choice(['=', '+=', '-='])} {self.number(1)}",
            lambda: f"{dice.choice(NUMBERS)} {dice.choice(['=', '+=', '-=', '*='])} "
                    f"{self.number()}",
            f"mode = '{dice.choice(MODES)}'")

    def statement(self, jumps=()):
        dice = self.dice
        text = self.own_write() if dice.chance(0.55) else dice.one(
            f"{dice.choice(['add_tag', 'remove_tag'])}('{dice.choice(TAGS)}')",
            lambda: f"friend = {self.agent()}", self.list_write, self.list_write,
            lambda: f"append(team, {self.agent()})", "remove_at(team, 0)",
            lambda: f"world.{dice.choice(['pot', 'tally'])} {dice.choice(['=', '+=', '-='])} "
                    f"{self.term()}",
            lambda: f"{dice.choice(['friend', *self.agents])}.{dice.choice(['stock', 'shine'])} "
                    f"{dice.choice(['=', '+=', '-='])} {self.term()}",
            lambda: f"emit('note', value = {self.number()}, who = {self.agent()})",
            lambda: f"if {self.condition(0)}: send({dice.one('peers', self.agent)}, 'hail', "
                    f"by = self, force = {self.term()})",
            lambda: f"send({self.agent()}, 'ping')",
            lambda: f"perceive({dice.one('anyone', self.agent)}, '{dice.choice(SENSES)}'"
                    + dice.one(")", f", threat = {self.term()}, ally = {self.agent()})",
                               ", position = position + facing, clear = calm)"),
            lambda: f"forget({dice.one('known', self.agent)}" + dice.one(")", ", 'sight')"),
            f"position = position + vec3({dice.randint(-1, 1)}, 0, mood / 20)",
            *(f"if {self.condition(0)}: {jump}" for jump in jumps))
        guarded = dice.chance(0.3) and not text.startswith("if ")
        return f"if {self.condition()}: {text}" if guarded else text

    def statements(self, jumps=()):
        return [self.statement(jumps) for _ in range(self.dice.randint(1, 2))]


class BrainMaker:
    """Tasks name only earlier tasks, so there is no cycle."""

    def __init__(self, dice):
        self.dice = dice
        self.plain = Words(dice)
        self.bound = self.plain.plus(["foe"], ["params.pace"])

    def words(self):
        return self.bound if self.dice.chance(0.15) else self.plain

    def list_of(self, item):
        return {"type": "list", "of": item, "max": self.dice.choice([2, 3, 5])}

    def facts(self):
        dice = self.dice
        facts = [(name, dice.chance(0.4)) for name in BOOLS]
        facts += [(name, {"type": "int", "min": 0, "max": dice.choice([7, 9, 30]),
                          **dice.keys(0.1, observed=True)}) for name in INTS]
        facts += [(name, {"type": "number", "min": -9, "max": dice.choice([9, 99])})
                  for name in NUMBERS]
        facts += [("mode", {"type": "enum", "values": MODES}), ("friend", {"type": "agent"}),
                  ("held", {"type": "agent"})]
        facts += [("bag", self.list_of(whole(9))), ("team", self.list_of({"type": "agent"})),
                  ("store", {"type": "map", "keys": dice.some(KINDS, 3), "of": whole(5)})]
        facts += OTHER_FACTS.items()
        dice.shuffle(facts)
        return dict(facts)

    def query(self, **fixed):
        dice = self.dice
        where = Words(dice, ["it"] * 4, draws=False, queries=False)
        if dice.for_level(0.4):
            fixed[dice.choice(["visible", "reachable"])] = True
        return {"within": dice.choice([3, 6, 12, "4 + wood"]), "limit": dice.randint(1, 4),
                **dice.keys(0.3, where=where.mostly, cache=dice.seconds),
                **dice.keys(0.15, order_by=where.term),
                **(dice.keys(0.3, fov=200) or dice.keys(0 if "perceived" in fixed else 0.15,
                                                        around="friend")), **fixed}

    def queries(self):
        dice = self.dice
        points = dice.one({"ring": {"radius": 2, "count": 3}}, {"grid": {"spacing": 1, "size": 2}})
        view, known = self.query(), self.query(
            perceived=dice.one(True, True, "sight", SENSES[1:]), **dice.keys(0.2, tag="thing"))
        view.pop("cache", None), known.pop("cache", None)
        return {"view": view, "known": known, "things": self.query(tag="thing"),
                "peers": self.query(brain=dice.choice(BRAINS)),
                "anyone": self.query(**dice.keys(0.7, tag=dice.choice(TAGS))),
                "spots": {**points, **dice.keys(0.3, around="friend", cache=dice.seconds)},
                "mates": {"list": dice.one("team", "friend.team"),
                          **dice.keys(0.3, cache=dice.seconds, order_by="it.shine", limit=2)},
                "sizes": {"values": [1, 2, 3], "where": "it != wood"}}

    def senses(self):
        dice = self.dice
        senses = {name: dice.keys(0.7, forget_after=dice.seconds) for name in dice.some(SENSES, 3)}
        if dice.chance(0.7):
            senses["sight"].update(query="view", **dice.keys(0.5, every=dice.seconds))
        return senses

    def think(self):
        dice = self.dice
        think = {"every": dice.choice([0, 0.1, 0.1, 0.3]),
                 **dice.keys(0.25, unless_tags=[dice.choice(TAGS[2:])]),
                 **dice.keys(0.2, freeze_tags=[TAGS[3]])}
        if dice.chance(0.4):
            think.update(near=dice.one("thing", "alert.high"), tiers=[
                {"within": 1}, {"within": dice.one(2, 4), "every": dice.seconds()},
                *dice.one([], [{"every": 1.5}])])
        return think

    def step(self):
        """An effect that a search can make progress with."""
        dice = self.dice
        return dice.one(f"{dice.choice(BOOLS)} = {dice.choice(['true', 'true', 'false'])}",
                        f"{dice.choice(INTS)} += {dice.randint(1, 2)}", f"{dice.choice(INTS)} += 1",
                        f"{dice.choice(INTS)} -= 1", f"mode = '{dice.choice(MODES)}'",
                        dice.one("store.log += 1", "store[mode] += 1", "append(bag, wood)"))

    def need(self):
        dice = self.dice
        return dice.one(dice.choice(BOOLS), f"not {dice.choice(BOOLS)}",
                        f"{dice.choice(INTS)} >= {dice.randint(1, 4)}",
                        dice.one(dice.choice(BOOLS), "perceived(friend).age > 0.3",
                                 "contains(bag, 1)", "sum(store, store[it]) > 1"),
                        " >= ".join(dice.sample(INTS, 2)), f"mode == '{dice.choice(MODES)}'")

    def gestures(self):
        """Actions that no plan uses, on a channel of their own, for a machine on the side."""
        return {name: {**self.action(claim, self.plain), "effects": [], "channel": "arms"}
                for name, claim in [("wave", False), ("point", False), ("claim_aside", True)]}

    def action(self, claim=False, words=None, shares=False):
        dice, words = self.dice, words or self.words()
        action = {"effects": [self.step() for _ in range(dice.randint(1, 2))]}
        if dice.chance(0.2):
            action["for"] = dice.keys(0.7, share=dice.one("bag", "world.jobs", "sizes"),
                                      sort="store", mate=dice.one("team", "mates"))
            uses = {"share": "gold = share", "sort": "store[sort] += 1", "mate": "mate.shine += 1"}
            action["effects"] += [uses[name] for name in action["for"]]
            words = words.plus(action["for"].keys() & {"mate"}, action["for"].keys() & {"share"})
        if claim or dice.chance(0.4):
            action["target"] = dice.one("things", "things", "peers", "anyone", "known", "friend",
                                        dice.one("mates", "team[ore]"), *words.agents)
            words = words.plus(["target"])
            action["effects"] += dice.one([], [], ["target.stock -= 1"], ["target.shine += 1"])
        elif dice.chance(0.3):
            action["target"] = dice.one("spots", f"{words.percept()}.position",
                                        "position + vec3(random() - 0.5, 0, mood / 9)")
        if "target" not in action and dice.for_level(0.3):
            action["target"] = "random_point(9)"
        if dice.for_level(0.2):
            action["effects"].append(f"world.open = {dice.choice(['true', 'true', 'false'])}")
        steady, timed = words.plus(draws=False), words.plus(numbers=["action_time", "dt"])
        action["effects"] += dice.one([], [], [], ["world.tally += 1"], [steady.own_write()],
                                      dice.one([], [f"friend = {steady.agent()}"]),
                                      dice.one([], [steady.list_write()]))
        return {
            **action, **({"claim": claim} if claim else {}), **dice.keys(0.1, external=True),
            **dice.keys(0.7 if shares else 0, slots=lambda: dice.one(2, 3, "target.stock / 2")),
            **dice.keys(0.5, requires=lambda: dice.one(self.need, steady.mostly),
                        cost=lambda: dice.one(0, 2, 3, f"1 + abs({steady.term()})"),
                        duration=lambda: dice.one(dice.seconds, f"(mood + {words.term()}) / 20"),
                        range=dice.choice([1, 4]), retry_after=dice.seconds),
            **dice.keys(0.2, while_=timed.mostly, until=timed.condition, timeout=dice.seconds,
                        interruptible=dice.choice([False, "urgent"]),
                        params=lambda: {"size": words.number(), "whom": words.agent()},
                        on_start=words.statements, on_think=timed.statements,
                        on_end=lambda: [*words.statements(), "if event.result == 'done': ore = 0"])}

    def scrambles(self):
        """Actions that no heuristic sees through, so that searches take many ticks."""
        dice = self.dice
        return {f"mix_{name}": {
            "effects": [f"{name} = ({name} * 3 + {other} + 1) % 8", *dice.one([], [self.step()])],
            **dice.keys(0.3, target="things", cost="1 + abs(mood)", duration=dice.seconds)}
            for name, other in zip(INTS, INTS[1:] + INTS)}

    def goal(self):
        dice, words = self.dice, self.words()
        wants = dice.choice([" and ", " and ", " or "]).join(
            self.need() for _ in range(dice.randint(1, 4)))
        if dice.chance(0.25):
            wants = f"wood + gold * ore == {dice.randint(30, 56)}"
        return {"wants": wants,
                **dice.keys(0.6, priority=words.number,
                            on_end=lambda: [f"{dice.choice(INTS)} = 0", *words.statements()]),
                **dice.keys(0.2, when=words.mostly, while_=words.mostly, on_start=words.statements)}

    def planner(self, goals, actions):
        dice = self.dice
        return {**dice.keys(0.4, goals=lambda: dice.some(goals),
                            actions=lambda: dice.some(actions, 4),
                            replan=dice.choice(["on_action_complete", "on_plan_complete"]),
                            distance_cost=dice.choice([0, 0.2]), inertia=dice.choice([0.5, 20])),
                **dice.keys(0.1, goal_update="manual", activation="manual", execute=False),
                "max_nodes": dice.choice([20, 600, 3000])}

    def consideration(self, words):
        dice = self.dice
        curve = dice.one({"type": "linear", "m": 0.7, "b": 0.2}, {"type": "quadratic", "k": 1.5},
                         {"type": "exponential", "m": 2, "b": -0.9}, {"type": "step"},
                         {"type": "logistic", "c": 0.4},
                         {"type": "points", "points": [[0, 0.2], [0.5, 1], [1, 0.1]]})
        return {"input": words.number(1), "min": dice.one(-3, -1, 9, words.term),
                "max": dice.one(2, 5), **dice.keys(0.6, curve=curve)}

    def option(self, tasks, binds):
        dice, words = self.dice, self.plain
        option = {"run": dice.choice(tasks)}
        if binds:
            option["for"] = {"foe": dice.choice(AGENT_QUERIES),
                             **dice.keys(0.25, spot="spots", size="sizes")}
            words = words.plus(["foe"], {"size"} & option["for"].keys())
            option["params"] = {"pace": words.number(1) + " + 0.5"}
        return {
            **option,
            "considerations": [self.consideration(words) for _ in range(dice.randint(0, 2))],
            **dice.keys(0.4, weight=lambda: dice.one(0.5, 2, words.term), inertia=dice.one(0, 0.1),
                        inertia_time=dice.seconds, repetition_penalty=0.3,
                        repetition_time=dice.seconds),
            **dice.keys(0.15, group=10, when=words.condition, while_=words.mostly,
                        required_tags=[dice.choice(TAGS[:2])],
                        blocking_tags=[dice.choice(TAGS[2:])])}

    def utility(self, tasks, binds):
        dice = self.dice
        choices = ["weighted_all", {"method": "weighted_top_n", "n": 2},
                   {"method": "weighted_top_percent", "n": 40}]
        return {"options": {f"option{index}": self.option(tasks, (binds and index == 0)
                                                          or dice.chance(0.15))
                            for index in range(dice.randint(2, 5))},
                **dice.keys(0.3, choice=dice.choice(choices), combine="geometric_mean")}

    def transition(self, states, words):
        dice = self.dice
        transition = {"to": dice.choice(states)}
        if dice.chance(0.45):
            transition["on"] = dice.one("done", "failed", "ping", "hail", ["done", "ping"])
            if transition["on"] == "hail":
                words = words.plus(["event.by"], ["event.force"])
        if "on" not in transition or dice.chance(0.4):
            transition["when"] = dice.one(words.condition, f"state_time > {dice.seconds()}",
                                          lambda: f"state_time > 0.2 and {words.condition()}")
            transition.update(dice.keys(0.1, else_=dice.choice(states)))
        if "else" not in transition and dice.chance(0.1):
            del transition["to"]
            return {**transition, "internal": True, "then": words.statements()}
        return {**transition, **dice.keys(0.3, then=words.statements, interrupt=False)}

    def params(self):
        return {"pace": self.plain.number(1) + " + 0.5"}

    def machine(self, tasks, binds=True):
        dice = self.dice
        names = [f"state{index}" for index in range(dice.randint(2, 4))]
        words = (self.words() if binds else self.plain).plus(numbers=["state_time"])
        jumps = [f"goto('{dice.choice(names)}')", "next()"]
        states = {}
        for name in names:
            states[name] = {
                "next": dice.choice(names),
                "transitions": [self.transition(names, words) for _ in range(dice.randint(1, 3))],
                **({"run": dice.choice(tasks)} if tasks and dice.chance(0.85) else {}),
                **dice.keys(0.3, on_enter=lambda: words.statements(jumps), pick="last",
                            on_think=lambda: words.plus(numbers=["dt"]).statements(jumps),
                            on_leave=words.statements)}
            states[name].update(dice.keys(0.2 if binds else 0, params=self.params))
        if dice.chance(0.3):
            states["over"] = {"final": dice.choice(["done", "failed"])}
            states[dice.choice(names)]["next"] = "over"
        return {"states": states, **dice.keys(0.3, any=lambda: [self.transition(names, words)],
                                              resume=True)}

    def leaf(self, tasks, words):
        dice = self.dice
        if tasks and dice.chance(0.55):
            return {"run": dice.choice(tasks),
                    **dice.keys(0.2 if words is not self.plain else 0, params=self.params)}
        return dice.one(lambda: {"if": words.condition()}, lambda: {"if": words.condition()},
                        lambda: {"do": words.statements()}, {"wait": dice.seconds()},
                        lambda: {"wait_for": ["ping", "hail"],
                                 "then": words.plus(["event.by"], ["event.force"]).statements()})

    def node(self, tasks, depth, binds=True):
        """Only one branch of a parallel may bind names or read them."""
        dice = self.dice
        words = self.words().plus() if binds else self.plain
        kind = dice.choice(["sequence", "selector", "selector", "parallel", "for"])
        if depth == 0 or dice.chance(0.2) or (kind in ("parallel", "for") and not binds):
            node = self.leaf(tasks, words)
        elif kind == "for":
            node = {"for": {"foe": dice.choice(AGENT_QUERIES)}, "each": self.node(tasks, depth - 1)}
        elif kind == "parallel":
            node = {kind: [self.node(tasks, depth - 1), self.node([], depth - 1, False)],
                    **dice.keys(0.5, until="any")}
        else:
            node = {kind: [self.node(tasks, depth - 1, binds) for _ in range(dice.randint(2, 3))],
                    **dice.keys(0.6, reactive=True), **dice.keys(0.15, order="random")}
        return {**node, **dice.keys(
            0.1, when=words.condition, while_=words.mostly, timeout=dice.seconds,
            cooldown=dice.seconds, retry=1, repeat=dice.one(2, 2, "forever"),
            result=dice.choice(["invert", "done", "failed"]), on_start=words.statements,
            on_end=words.statements)}

    def tree(self, tasks):
        return {**self.node(tasks, 3), **self.dice.keys(0.3, resume=True)}

    def clockwork(self):
        dice = self.dice
        if dice.chance(0.7):
            return {}
        return {"per_tick": dice.choice([3, 40, 500]), **dice.keys(0.5, list=self.plain.mostly)}

    def brain(self, name):
        dice = self.dice
        actions = {f"act{index}": self.action() for index in range(dice.randint(4, 7))}
        actions.update(claim=self.action(True), claim_slot=self.action(True, shares=True),
                       keep=self.action("held", shares=True), drop={"on_start": ["held = null"]},
                       **(self.scrambles() if dice.chance(0.5) else {}))
        if dice.chance(0.5):
            actions["act3"]["channel"] = "legs"
        goals = {f"goal{index}": self.goal() for index in range(3)}
        planners = {f"planner{index}": self.planner([*goals], [*actions]) for index in range(2)}
        leaves = [*actions, *goals, *[*planners] * 4, *["claim", "claim_slot"] * 2]
        gestures = self.gestures() if dice.chance(0.6) else {}
        actions.update(gestures)
        inner = self.utility(leaves, True)
        nested = self.machine([*leaves, *["inner", "twig"] * 2])
        outer = self.utility([*leaves, *["inner", "nested", "twig"] * 3], False)
        main = {**self.machine([*leaves, *["inner", "nested", "outer", "trunk"] * 5]),
                **self.clockwork()}
        side = {**self.machine([*gestures], False), **self.clockwork()}
        side["any"] = [{"on": ["hail", "ping"], "when": self.plain.condition(), "to": "state0"}]
        root = dice.one("main", ["main", "side"], ["side", "main"], ["main", "side"], "outer",
                        "inner", "planner0", "planner1", "trunk", ["side", "trunk"])
        if "main" not in root:
            main.pop("per_tick", None), main.pop("list", None)
        if "side" not in root:
            side.pop("per_tick", None), side.pop("list", None)
        sensing = self.plain.plus(numbers=["dt", "min(time_since(act0), 5)"])
        return {
            "name": name, "facts": self.facts(), "other_facts": OTHER_FACTS,
            "world_facts": {"pot": {"type": "number", "min": -9, "max": 9}, "open": True,
                            "tally": whole(500), "jobs": self.list_of(whole(9))},
            "events": {"hail": {"by": {"type": "agent"}, "force": 0}},
            "queries": self.queries(), "senses": self.senses(), "pair_facts": PAIR_FACTS,
            "memory": {"size": dice.choice([1, 3, 16])},
            "sensors": dice.keys(0.6, drift=["heat += dt", "mood -= heat * dt"],
                                 quick=sensing.statements,
                                 slow=lambda: {"every": dice.seconds(),
                                               "do": sensing.statements()}),
            "actions": actions, "goals": goals, "planners": planners,
            "utilities": {"inner": inner, "outer": outer},
            "trees": {"twig": self.tree([*leaves, "inner"]),
                      "trunk": self.tree([*leaves, *["inner", "nested", "outer", "twig"] * 2])},
            "machines": {"nested": nested, "main": main, "side": side}, "run": root,
            "think": self.think(), **dice.keys(0.4, body={"radius": dice.choice([0.1, 0.4])})}

    def edited(self, brain):
        """The brain as a designer might change it."""
        other, brain = self.brain(brain["name"]), copy.deepcopy(brain)
        if self.dice.chance(0.3):
            return other
        for section in self.dice.sample(["facts", "queries", "sensors", "goals", "think", "senses",
                                         "memory"], 3):
            brain[section] = other[section]
        brain["actions"] = {**other["actions"], **brain["actions"]}
        brain["actions"]["act3"] = other["actions"]["act3"]
        brain["trees"]["twig"] = other["trees"]["twig"]
        brain["actions"]["claim"] = other["actions"]["claim"]
        brain["actions"]["act1"] = other["actions"]["act1"]
        brain["machines"]["nested"]["states"]["state0"]["run"] = "act2"
        return brain


class ScriptMaker:
    """A script is a list of (method, params). Its `action.report`s leave out the run tokens."""

    def __init__(self, seed, agents, on_level):
        self.dice = dice = Dice(seed)
        dice.on_level = on_level
        self.maker = BrainMaker(dice)
        self.brains = {name: self.maker.brain(name) for name in BRAINS}
        self.simulated = dice.chance(0.7)
        self.agents = agents
        self.thinkers, self.things, self.gone = {}, [], []
        self.last_id = 0

    def spawn(self, brain, count):
        dice = self.dice
        ids = [self.gone.pop() for _ in range(min(len(self.gone), count // 2))]
        while len(ids) < count:
            self.last_id += 1
            ids.append(self.last_id if self.last_id % 5 else f"agent {self.last_id}")
        if brain == "thing":
            self.things += ids
        else:
            self.thinkers.update(dict.fromkeys(ids, brain))
        return "agent.spawn", {
            "brain": brain, "ids": ids, "area": {"min": [0, 0, 0], "max": [SIDE, 1, SIDE]},
            "tags": ["thing"] if brain == "thing" else dice.sample(TAGS, 1),
            "facts": {} if brain == "thing" else {"speed": dice.choice([4, 15]), **self.values()}}

    def remove(self):
        everyone = [*self.thinkers, *self.things]
        ids = self.dice.sample(everyone, min(self.dice.choice([1, 5, 25]), len(everyone) // 8))
        self.things = [thing for thing in self.things if thing not in ids]
        self.thinkers = {key: brain for key, brain in self.thinkers.items() if key not in ids}
        self.gone += ids
        return "agent.remove", {"ids": ids}

    def ids(self):
        count = min(self.dice.choice([1, 4, 30, 150]), len(self.thinkers))
        return self.dice.sample([*self.thinkers], count)

    def values(self):
        dice = self.dice
        return {dice.choice(BOOLS): dice.chance(0.5), dice.choice(INTS): dice.randint(0, 4),
                dice.choice(NUMBERS): round(dice.uniform(-5, 5), 2)}

    def place(self):
        return [self.dice.randint(0, SIDE), 0, self.dice.randint(0, SIDE)]

    def set(self):
        dice = self.dice
        everyone = [*self.thinkers, *self.things, *self.gone, None]
        return "agent.set", {"agents": [
            {"id": agent, "facts": {**self.values(), "friend": dice.choice(everyone),
                                    **dice.keys(0.3, bag=[1, 2], team=dice.sample(everyone, 2),
                                                store={"rock": 1}),
                                    **dice.keys(0.2, position=self.place, facing=self.place)},
             **dice.keys(0.2, add_tags=dice.sample(TAGS[::2], 1),
                         remove_tags=dice.sample(TAGS[1::2], 1))} for agent in self.ids()]}

    def set_things(self):
        ids = self.dice.some(self.things)
        return "agent.set", {"ids": ids, "columns": self.dice.one(
            {"position": [self.place() for _ in ids]}, {"stock": [5] * len(ids)})}

    def report(self):
        dice = self.dice
        return "action.report", {"reports": [
            {"agent": agent, "result": dice.one("done", "done", "failed"),
             **dice.keys(0.2, facts=self.values)} for agent in self.ids()[:40]]}

    def perceive(self):
        dice = self.dice
        everyone = [*self.thinkers, *self.things, *self.gone]
        pairs = [(agent, dice.choice(everyone)) for agent in self.ids() * dice.randint(1, 3)]
        return "agent.perceive", {"perceptions": [
            {"id": agent, "of": other,
             "facts": dice.keys(0.4, clear=True, threat=3, ally=dice.choice(everyone)),
             **dice.one({}, *[{"sense": dice.choice(SENSES),
                               **dice.keys(0.5, position=self.place)}] * 4)}
            for agent, other in pairs if agent != other]}

    def set_brain(self):
        ids, brain = self.ids()[:30], self.dice.choice(BRAINS)
        self.thinkers.update(dict.fromkeys(ids, brain))
        return "agent.set_brain", {"ids": ids, "brain": brain}

    def upgrade(self):
        name = self.dice.choice(BRAINS)
        self.brains[name] = self.maker.edited(self.brains[name])
        return "brain.put", {"brain": self.brains[name], "worlds": ["default"]}

    def control(self):
        dice, ids = self.dice, self.ids()
        brain = self.thinkers[ids[0]]
        return dice.one(
            ("agent.event", {"event": "ping", **dice.keys(0.7, ids=ids)}),
            ("agent.event", {"event": "hail", "ids": ids, "data": {"by": ids[0], "force": 2}}),
            ("agent.transition", {"id": ids[0], "machine": dice.choice(["main", "side", "nested"]),
                                  **dice.keys(0.7, to="state1")}),
            ("agent.override", {"ids": ids, "clear": True, **dice.keys(
                0.4, ban_goals=["goal0"], force_goal="goal1", waive_requires=["act0", "claim"],
                disable_actions=["act1"])}),
            ("agent.bias", {"ids": ids, "utility": dice.choice(["inner", "outer"]),
                            "option": "option1", "amount": dice.choice([-1, 2]),
                            **dice.keys(0.5, seconds=dice.seconds, clear=True)}),
            (dice.choice(["agent.activate", "agent.update_goals", "agent.replan"]), {"ids": ids}),
            ("machine.set_list", {"machine": dice.choice(["main", "side"]), "brain": brain,
                                  **dice.keys(0.7, ids=[agent for agent in ids
                                                        if self.thinkers[agent] == brain])}),
            ("agent.forget", {"ids": ids, **dice.keys(0.4, of=ids[-1], sense=dice.choice(SENSES))}),
            ("world.set", {"facts": {"open": dice.chance(0.5), "tally": dice.randint(0, 5)}}))

    def level(self):
        """Scattered walls and water, and a wall down the middle with two doors and a link."""
        dice, middle, cells = self.dice, SIDE // 2, "#~" + 14 * "."
        rows = ["".join("." if z in (5, 20) else "#" if x == middle else dice.choice(cells)
                        for x in range(SIDE)) for z in range(SIDE)]
        doors = {fact: {"from": [middle, z], "to": [middle, z + 1], "open_when": fact}
                 for fact, z in [("open", 5), ("gate", 20)] if dice.chance(0.85) or fact == "gate"}
        link = {"from": [3, 5.5], "to": [25, 20.5], "both_ways": dice.chance(0.5),
                **dice.keys(0.5, cost=2, duration=dice.seconds)}
        return {"name": "yard", "grid": {"rows": rows}, "doors": doors,
                "links": dice.one([], [link]), "lines": {"across": [[0, 10], [SIDE, 10]]},
                "zones": dict.fromkeys(["yard", "rest"], [[0, 0], [20, 0], [0, 20]])}

    def request(self):
        dice = self.dice
        if dice.for_level(0.25):
            doors = "world.set", {"facts": {"open": dice.chance(0.5), "gate": dice.chance(0.5)}}
            return dice.one(doors, doors,
                            lambda: ("level.put", {"level": self.level(), "worlds": ["default"]}))
        return dice.one(self.set, self.set, self.set_things, self.report, self.remove,
                        self.perceive, self.perceive,
                        lambda: self.spawn(dice.choice([*BRAINS, "thing"]), dice.randint(1, 20)),
                        lambda: dice.one(self.set_brain, self.upgrade), *[self.control] * 6)

    def script(self, rounds):
        dice = self.dice
        script = [("brain.put", {"brain": brain}) for brain in [THING, *self.brains.values()]]
        if dice.on_level:
            script.append(("level.put", {"level": self.level()}))
        script.append(("world.create", {
            **({"level": "yard"} if dice.on_level else {}),
            "clock": "manual", "seed": dice.randrange(1 << 30), "tick_rate": dice.choice([10, 30]),
            "actions": "simulated" if self.simulated else "external",
            "plan_budget": dice.choice([300, 20000, 100000, 500000, 500000]),
            "history": dice.choice([0, 3, 32])}))
        script += [self.spawn(brain, self.agents // 5) for brain in ["thing", *BRAINS, *BRAINS]]
        for _ in range(rounds):
            script += [self.request() for _ in range(dice.randint(0, 3))]
            if not self.simulated:
                script.append(self.report())
            script.append(("world.step", {"ticks": dice.choice([1, 1, 2, 5])}))
        script.append(("agent.remove", {"ids": [*self.thinkers]}))
        return [*script, ("world.step", {"ticks": 1})]


def make_script(seed, agents, rounds, on_level=False):
    return ScriptMaker(seed, agents, on_level).script(rounds)
