"""agent.history: actions, conditions, scores, and the folding of repeats."""

import random

from harness import Case, World, of_type

GUARD = {
    "name": "guard", "think": {"every": 0},
    "facts": {"alarm": False, "hp": 10, "foe": {"type": "agent"}},
    "actions": {"stroll": {"target": "vec3(random(), 0, 2.5)"}, "nap": {}, "hit": {"target": "foe"},
                "locked": {"requires": "false"}},
    "utilities": {"idle": {"options": {
        name: {"run": name, "weight": weight}
        for name, weight in [("stroll", 0.6), ("nap", 0.25), ("locked", 0.9)]}}},
    "machines": {"mood": {"states": {
        "calm": {"run": "idle", "transitions": [{"when": "alarm and hp > 5", "to": "angry"}]},
        "angry": {"run": "hit", "transitions": [{"when": "not alarm", "to": "calm"}]}}}},
}


def history(world, agent="ada"):
    return world.call("agent.history", id=agent)["history"]


class History(Case):
    def test_entries_say_why_and_repeats_are_folded(self):
        world = self.world(GUARD)
        world.spawn("marker", "bo")
        world.spawn("guard", "ada", facts={"foe": "bo"})
        first = start = world.step_until("action.start")
        for _ in range(100):
            world.report(start)
            start = world.step_until("action.start")
        world.set("ada", alarm=True)
        world.report(world.step_until("action.start"), "failed")
        self.assertEqual(history(world), [
            {"type": "state", "tick": 1, "machine": "mood", "from": None, "to": "calm",
             "cause": "initial"},
            {"type": "choice", "tick": 1, "utility": "idle", "from": None, "to": "stroll",
             "score": 0.6, "runner_up": "nap", "runner_up_score": 0.25, "count": 101,
             "last_tick": 101},
            {"type": "action", "tick": 2, "action": "stroll", "started": 1, "result": "done",
             "position": first["position"], "count": 100, "last_tick": 101},
            {"type": "action", "tick": 102, "action": "stroll", "started": 101,
             "result": "cancelled", "position": start["position"]},
            {"type": "state", "tick": 102, "machine": "mood", "from": "calm", "to": "angry",
             "cause": "when", "when": "alarm and hp > 5"},
            {"type": "action", "tick": 103, "action": "hit", "started": 102, "result": "failed",
             "target": "bo"}])
        before = history(world)
        self.client.call("brain.put", brain={**GUARD, "description": "2"}, worlds="all")
        self.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        self.assertEqual(history(World(self.client, "copy")), before)
        world.call("agent.remove", ids=["bo"])
        self.assertIsNone(history(world)[-1]["target"])

    def test_it_agrees_with_the_events_at_any_length_and_across_saves(self):
        self.client.call("brain.put", brain=GUARD)
        for length in 1, 3, 32, 1000:
            dice, world = random.Random(length), self.world(name=f"w{length}", history=length)
            world.spawn("guard", "ada", "bo", "cy", facts={"foe": "cy"})
            twin = None
            for number in range(300):
                if number == 150:
                    twin = World(self.client, f"twin{length}")
                    twin.call("world.load", save=world.call("world.save")["save"])
                result, alarm = dice.choice(["done", "done", "failed"]), dice.random() < 0.1
                for each in filter(None, [world, twin]):
                    for start in each.call("world.attach")["running"]:
                        each.report(start, result)
                    each.set("ada", alarm=alarm)
                    each.step()
            self.assertEqual(twin.hash(), world.hash())
            entries = history(world)
            self.assertEqual(len(entries) == length, length < 1000)
            changes = [(event["tick"], event["to"])
                       for event in of_type(world.events, "state", agent="ada")]
            kept = [(entry["tick"], entry["to"]) for entry in of_type(entries, "state")]
            self.assertEqual(kept, changes[len(changes) - len(kept):])
        self.assertEqual(sum(entry.get("count", 1) for entry in of_type(entries, "action")),
                         len(of_type(world.events, "action.end", agent="ada")))
