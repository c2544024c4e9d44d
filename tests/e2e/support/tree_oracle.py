"""A plain interpreter of behaviour trees, written from docs/trees.md, and random trees for it.

It knows one agent that thinks at every tick of a world of 10 Hz whose actions are external. Each
node that runs is an object, which is thrown away when it ends.
"""

import copy
import re

RATE = 10
CHAIN = 32
FLAGS = ["p", "q", "r"]
ITEMS = [1, 2, 3]
ACTIONS = {"a": "true", "b": "p", "c": "n != 1"}  # with what each requires
REST = 2  # ticks
RUNNING, DONE, FAILED = "running", "done", "failed"
KINDS = ["run", "if", "do", "wait", "wait_for", "sequence", "selector", "parallel", "for"]


def kind_of(node):
    return next(kind for kind in KINDS if kind in node)


def children_of(node):
    kind = kind_of(node)
    if kind == "for":
        return [node["each"]]
    return node[kind] if kind in ("sequence", "selector", "parallel") else []


def outcome(node, status):
    rule = node.get("result")
    if rule == "invert":
        return DONE if status == FAILED else FAILED
    return rule or status


def ticks(seconds):
    return round(seconds * RATE)


class Agent:
    def __init__(self, trees):
        self.trees, self.facts = trees, {"p": False, "q": False, "r": False, "n": 0, "item": 0}
        self.tick, self.log, self.passes = 0, [], 0
        self.action = self.ended = None
        self.rests, self.cooldowns, self.left = {}, {}, {}
        self.root = None

    def value(self, text, facts=None, **more):
        text = re.sub(r"event\.(\w+)", r"\1", text)
        return eval(text, {"true": True}, {**(facts or self.facts), **more})

    def run(self, statements, trial=None, **event):
        facts = trial or self.facts
        for text in statements:
            if said := re.fullmatch(r"emit\('(.*)', x = (.*)\)", text):
                if not trial:
                    self.log.append((said[1], self.value(said[2], **event)))
            else:
                name, value = text.split(" = ")
                facts[name] = self.value(value, facts, **event)

    def is_open(self, node, facts=None):
        return self.cooldowns.get(id(node), 0) <= self.tick and all(
            self.value(node.get(key, "true"), facts) for key in ("when", "while"))

    def is_resting(self, action):
        return self.rests.get(action, 0) > self.tick

    def can_start(self, action, facts=None):
        return not self.is_resting(action) and self.value(ACTIONS[action], facts)

    def is_condition(self, node):
        kind = kind_of(node)
        if "cooldown" in node or node.get("repeat") == "forever":
            return False
        if kind == "run":
            return node["run"] in self.trees and self.is_condition(self.trees[node["run"]])
        return kind not in ("do", "wait", "wait_for") and all(
            map(self.is_condition, children_of(node)))

    def listens(self, node):
        below = [self.trees[node["run"]]] if node.get("run") in self.trees else children_of(node)
        return "wait_for" in node or any(map(self.listens, below))

    def would(self, node, facts):
        """How the node would fare now. `facts` is a copy, for its statements to change."""
        if not self.is_open(node, facts):
            return outcome(node, FAILED)
        outer = facts["item"]
        self.run(node.get("on_start", []), facts)
        status, repeat = DONE, node.get("repeat", 1)
        for _ in range(1 if repeat == "forever" else repeat):
            facts["item"] = outer
            status = self.body_would(node, facts) if status == DONE else status
        if status == RUNNING or (status == DONE and node.get("repeat") == "forever"):
            status = RUNNING
        else:
            self.run(node.get("on_end", []), facts, result=status)
            status = outcome(node, status)
        facts["item"] = outer
        return status

    def body_would(self, node, facts):
        kind = kind_of(node)
        if kind == "run" and node["run"] in self.trees:
            root = self.trees[node["run"]]
            if node["run"] not in self.left:
                return self.would(root, facts)
            self.run(root.get("on_start", []) if "while" in root else [], facts)
            goes_on = self.value(root.get("while", "true"), facts)
            return RUNNING if goes_on else outcome(root, FAILED)
        if kind == "run":
            return RUNNING if self.can_start(node["run"], facts) else FAILED
        if kind == "if":
            return DONE if self.value(node["if"], facts) else FAILED
        if kind == "do":
            self.run(node["do"], facts)
            return DONE
        if kind in ("wait", "wait_for"):
            return DONE if node[kind] == 0 else RUNNING
        if kind == "parallel":
            whole = DONE
            for child in node[kind]:
                status = self.would(child, facts)
                if status == FAILED or (status == DONE and node.get("until") == "any"):
                    return status
                whole = RUNNING if status == RUNNING else whole
            return whole
        goes_on = FAILED if kind == "selector" else DONE
        for item, child in ([(item, node["each"]) for item in ITEMS] if kind == "for" else
                            [(None, child) for child in node[kind]]):
            facts["item"] = item or facts["item"]
            if (status := self.would(child, facts)) != goes_on:
                return status
        return goes_on

    def may_pass_again(self):
        self.passes += 1
        if self.passes == CHAIN:
            self.log.append(("capped", None))
        return self.passes < CHAIN

    def report(self, result):
        self.log.append((result, self.action))
        if result == FAILED:
            self.rests[self.action] = self.tick + 1 + REST
        self.action, self.ended = None, result

    def run_root(self, thinking):
        self.root = self.root or TreeRun(self, "main")
        if self.root.step(thinking, False) != RUNNING:
            self.root = None

    def think(self):
        self.tick += 1
        self.passes = 0
        if self.ended:
            self.run_root(False)
        self.run_root(True)

    def deliver(self, size):
        self.passes = 0
        self.root = self.root or TreeRun(self, "main")
        if self.root.deliver(size):
            self.passes = 0
            self.run_root(False)
        if self.root and not self.root.top:
            self.root = None


class TreeRun:
    """A tree as a task."""

    def __init__(self, agent, name):
        self.agent, self.name, self.top, self.early_end = agent, name, None, None

    def step(self, thinking, retrying, starts=False):
        agent = self.agent
        if self.early_end or not (self.top or thinking or starts):
            return self.early_end or RUNNING
        if not self.top and self.name in agent.left:
            self.top, since = agent.left.pop(self.name)
            self.top.resume(agent.tick - since)
        self.top = self.top or Run(agent, agent.trees[self.name])
        status = self.top.step(thinking, retrying)
        self.top = self.top if status == RUNNING else None
        return status

    def cancel(self):
        if self.top and self.agent.trees[self.name].get("resume"):
            self.top.suspend()
            self.agent.left[self.name] = (self.top, self.agent.tick)
        elif self.top:
            self.top.cancel()

    def deliver(self, size):
        """Whether something ended."""
        if not self.top and self.agent.listens(self.agent.trees[self.name]):
            if (status := self.step(False, False, starts=True)) != RUNNING:
                self.early_end = status
                return True
        runs = self.top.all() if self.top else []
        takers = [run for run in runs if run.begun and "wait_for" in run.node]
        for run in takers:
            run.received = True
            self.agent.run(run.node.get("then", []), size=size)
        return any([run.task.deliver(size) for run in runs if run.task] + takers)


class Run:
    """One node, from its start to its end."""

    def __init__(self, agent, node):
        self.agent, self.node, self.kind = agent, node, kind_of(node)
        self.entered = self.begun = False
        self.tries = self.passes = 0
        self.children, self.task, self.wakes = {}, None, 0

    def all(self):
        return [self, *(run for _, child in sorted(self.children.items()) for run in child.all())]

    def step(self, thinking, retrying):
        agent, node = self.agent, self.node
        if not self.entered:
            if not agent.is_open(node):
                return outcome(node, FAILED)
            self.entered, self.outer = True, agent.facts["item"]
            agent.run(node.get("on_start", []))
            self.deadline = agent.tick + ticks(node.get("timeout", 1e6))
        elif thinking and not agent.value(node.get("while", "true")):
            return self.end("cancelled")
        elif thinking and self.deadline <= agent.tick:
            return self.end("timeout")
        while True:
            begins, self.begun = not self.begun, True
            status = getattr(self, f"step_{self.kind}")(begins, thinking, retrying or self.tries)
            if status == RUNNING:
                return RUNNING
            self.task = None
            self.stop(cancels_action=False)
            if status == FAILED:
                self.tries += 1
                again = self.tries <= node.get("retry", 0)
            else:
                self.tries, self.passes = 0, self.passes + 1
                again = node.get("repeat") == "forever" or self.passes < node.get("repeat", 1)
            if not again:
                return self.end(status)
            if self.kind == "for":
                agent.facts["item"] = self.outer
            if begins and not agent.may_pass_again():
                return RUNNING

    def cancel_task(self):
        agent = self.agent
        if self.task:
            self.task.cancel()
            self.task = TreeRun(agent, self.node["run"])
        elif self.begun and self.node.get("run") in ACTIONS:
            if agent.action:
                agent.log.append(("cancelled", agent.action))
            agent.action = agent.ended = None

    def stop(self, cancels_action=True):
        if cancels_action:
            self.cancel_task()
        for _, child in sorted(self.children.items()):
            child.cancel()
        self.children, self.begun, self.task = {}, False, None

    def end(self, result):
        agent, node = self.agent, self.node
        self.stop()
        agent.run(node.get("on_end", []), result=result)
        if "cooldown" in node:
            agent.cooldowns[id(node)] = agent.tick + ticks(node["cooldown"])
        self.swap_item()
        return outcome(node, DONE if result == DONE else FAILED)

    def cancel(self):
        self.end("cancelled")

    def swap_item(self):
        if self.kind == "for":
            self.outer, self.agent.facts["item"] = self.agent.facts["item"], self.outer

    def suspend(self):
        self.cancel_task()
        for _, child in sorted(self.children.items()):
            child.suspend()
        self.agent.run(self.node.get("on_end", []), result="cancelled")
        self.swap_item()

    def resume(self, ticks_away):
        for run in self.all():
            run.deadline += ticks_away
            run.wakes += ticks_away
            run.swap_item()
            self.agent.run(run.node.get("on_start", []))

    def step_child(self, index, thinking, retrying):
        child = self.children.pop(index, None) or Run(self.agent, children_of(self.node)[index])
        status = child.step(thinking, retrying)
        if status == RUNNING:
            self.children[index] = child
        return status

    def step_run(self, begins, thinking, retrying):
        agent, name = self.agent, self.node["run"]
        if name in agent.trees:
            self.task = self.task or TreeRun(agent, name)
            return self.task.step(thinking, retrying)
        if not thinking:
            status = RUNNING if begins else agent.ended or RUNNING
            agent.ended = agent.ended if begins else None
            return status
        if not agent.action and agent.can_start(name):
            agent.action = name
            agent.log.append(("start", name))
        return RUNNING if agent.action or (retrying and agent.is_resting(name)) else FAILED

    def step_if(self, begins, thinking, retrying):
        return DONE if self.agent.value(self.node["if"]) else FAILED

    def step_do(self, begins, thinking, retrying):
        self.agent.run(self.node["do"])
        return DONE

    def step_wait(self, begins, thinking, retrying):
        if begins:
            self.wakes = self.agent.tick + ticks(self.node["wait"])
        return DONE if (thinking or begins) and self.wakes <= self.agent.tick else RUNNING

    def step_wait_for(self, begins, thinking, retrying):
        self.received = not begins and self.received
        return DONE if self.received else RUNNING

    def step_in_turn(self, goes_on, first, thinking, retrying):
        for index in range(first, len(children_of(self.node))):
            if (status := self.step_child(index, thinking, retrying)) != goes_on:
                return status
        return goes_on

    def earlier(self, thinking):
        current = min(self.children, default=0)
        rereads = thinking and self.node.get("reactive")
        return current, enumerate(children_of(self.node)[:current] if rereads else [])

    def step_sequence(self, begins, thinking, retrying):
        agent = self.agent
        current, earlier = self.earlier(thinking)
        for _, child in earlier:
            if agent.is_condition(child) and agent.would(child, copy.copy(agent.facts)) != DONE:
                return FAILED
        return self.step_in_turn(DONE, current, thinking, retrying)

    def step_selector(self, begins, thinking, retrying):
        current, earlier = self.earlier(thinking)
        for index, child in earlier:
            if self.agent.would(child, copy.copy(self.agent.facts)) != FAILED:
                self.children.pop(current).cancel()
                current = index
                break
        return self.step_in_turn(FAILED, current, thinking, retrying)

    def step_parallel(self, begins, thinking, retrying):
        for index in range(len(self.node["parallel"])) if begins else sorted(self.children):
            status = self.step_child(index, thinking, retrying)
            if status == FAILED or (status == DONE and self.node.get("until") == "any"):
                return status
        return RUNNING if self.children else DONE

    def step_for(self, begins, thinking, retrying):
        if begins:
            self.items = list(ITEMS)
        while True:
            fresh = not self.children
            if fresh:
                self.agent.facts["item"] = self.items[0]
            if (status := self.step_child(0, thinking, retrying)) != DONE:
                return status
            self.items.pop(0)
            if not self.items:
                return DONE
            if fresh and not self.agent.may_pass_again():
                return RUNNING


class TreeMaker:
    def __init__(self, dice):
        self.dice, self.trees, self.count = dice, {}, 0

    def condition(self):
        dice = self.dice
        return dice.one(dice.choice(FLAGS), f"not {dice.choice(FLAGS)}",
                        f"n != {dice.randrange(3)}",
                        " or ".join(dice.sample(FLAGS, 2)))

    def write(self):
        flag = self.dice.choice(FLAGS)
        return self.dice.one("n = (n + 1) % 3", f"{flag} = not {flag}")

    def decorators(self):
        dice = self.dice
        self.count += 1
        name = f"node{self.count}"
        hooks = {"on_start": [f"emit('{name} starts', x = n)", *dice.one([], [], [self.write()])],
                 "on_end": [f"emit('{name} ends', x = event.result)"]}
        return {**(hooks if dice.chance(0.4) else {}),
                **dice.keys(0.12, when=self.condition, while_=self.condition, name=name,
                            timeout=dice.choice([0.1, 0.4]), cooldown=dice.choice([0.1, 0.5]),
                            retry=dice.randint(1, 2), repeat=dice.choice([2, 3, "forever"]),
                            result=dice.choice(["invert", "done", "failed"]))}

    def leaf(self, acts, item):
        dice = self.dice
        said = f"emit('said', x = {'item' if item else 'n'})"
        return dice.one({"if": self.condition()}, {"if": self.condition()},
                        {"do": [self.write(), said]}, {"wait": dice.choice([0, 0.1, 0.3])},
                        {"wait_for": "ping", "then": ["emit('heard', x = event.size)"]},
                        *[{"run": dice.choice([*ACTIONS])}] * (4 if acts else 0))

    def node(self, depth, acts=True, binds=True, item=False):
        """Only one branch of a parallel may act or bind, and then no other may read the name."""
        dice = self.dice
        kind = dice.one("sequence", "sequence", "selector", "selector", "parallel", "for", "run")
        if depth == 0 or dice.chance(0.15) or (kind == "for" and not binds):
            node = self.leaf(acts, item)
        elif kind == "for":
            node = {"for": {"item": "items"}, "each": self.node(depth - 1, acts, binds, True)}
        elif kind == "run":
            tree = {**self.node(depth - 1, acts, binds, item), **dice.keys(0.5, resume=True)}
            node = {"run": f"tree{len(self.trees)}"}
            self.trees[node["run"]] = tree
        elif kind == "parallel":
            branches = [self.node(depth - 1, acts, binds, item), self.node(depth - 1, False, False)]
            node = {kind: dice.sample(branches, 2), **dice.keys(0.5, until="any")}
        else:
            node = {kind: [self.node(depth - 1, acts, binds, item)
                           for _ in range(dice.randint(2, 3))], **dice.keys(0.6, reactive=True)}
        return {**node, **self.decorators()}

    def brain(self):
        self.trees["main"] = self.node(self.dice.randint(2, 4))
        return {"name": "actor", "think": {"every": 0}, "run": "main", "trees": self.trees,
                "facts": {**dict.fromkeys(FLAGS, False), "n": 0}, "events": {"ping": {"size": 0}},
                "queries": {"items": {"values": ITEMS}},
                "actions": {name: {"requires": requires, "retry_after": REST / RATE}
                            for name, requires in ACTIONS.items()}}
