"""Actions on several channels at once."""

from acting import ActingCase, whole
from harness import ended, of_type, started

ACTIONS = {"walk": {"target": "vec3(3, 0, 0)"}, "sing": {"channel": "voice", "duration": 1},
           "shoot": {"channel": "arms", "target": "wood", "duration": 0.5}}


def looping(task):
    return {"states": {"only": {"run": task}}}


class Channels(ActingCase):
    def both(self, mode="external", root=None, actions=None, **brain):
        world = self.stage(mode, actions={**ACTIONS, **(actions or {})},
                           queries={"wood": {"tag": "tree"}},
                           trees={"main": root or {"parallel": ["walk", "shoot"]}}, **brain)
        self.plant(world, "oak", -50)
        return world

    def test_only_main_walks(self):
        world = self.both("simulated", {"until": "any", "parallel": [
            "walk", {"run": "shoot", "repeat": "forever"}]})
        world.step_until("action.end", action="walk")
        self.assertEqual(ended(world.events),
                         [("shoot", "done")] * 5 + [("walk", "done"), ("shoot", "cancelled")])
        self.assertGreater(world.facts("a")["position"][0], 2.4)
        self.assertEqual({(event["action"], event.get("channel")) for event in world.events},
                         {("walk", None), ("shoot", "arms")})

    def test_each_open_action_is_listed_saved_and_reported(self):
        world = self.both()
        walk, shoot = world.step()
        save = world.call("world.save")["save"]
        world.call("world.delete")
        world.call("world.load", save=save)
        agent = world.agent("a")
        self.assertEqual([(each["name"], each["channel"], each["run"])
                          for each in agent["actions"]],
                         [("walk", "main", walk["run"]), ("shoot", "arms", shoot["run"])])
        self.assertEqual([each["started"] for each in agent["actions"]], [walk["tick"]] * 2)
        self.assertEqual(agent["action"]["name"], "walk")
        self.assertEqual(world.call("world.attach")["running"], [walk, shoot])
        self.assertEqual((world.report(walk), world.report(walk)), ([], [walk["run"]]))
        self.assertEqual(ended(world.step()), [("walk", "done")])
        self.assertEqual(world.report(shoot), [])
        self.assertEqual(started(world.step()), ["walk", "shoot"])

    def test_each_keeps_its_own_params_time_and_upkeep(self):
        def timed(channel, size):
            return {"channel": channel, "params": {"size": size},
                    "until": "action_time >= params.size"}

        world = self.both(actions={"walk": timed("main", 2), "shoot": timed("arms", 1)}, root={
            "parallel": [{"run": "walk", "params": {"pace": 1}},
                         {"sequence": [{"wait": 0.5}, "shoot"]}]})
        world.step(61)
        self.assertEqual([(end["action"], end["tick"])
                          for end in of_type(world.events, "action.end")],
                         [("shoot", 46), ("walk", 61)])
        self.assertEqual([start["params"] for start in of_type(world.events, "action.start")[:2]],
                         [{"pace": 1, "size": 2}, {"size": 1}])

    def test_removals_end_the_right_actions(self):
        world = self.both(root={"parallel": ["walk", "sing", {"run": "shoot", "result": "done"}]},
                          actions={"shoot": {**ACTIONS["shoot"], "claim": True}})
        self.assertEqual(started(world.step()), ["walk", "sing", "shoot"])
        world.call("agent.remove", ids=["oak"])
        self.assertEqual(ended(world.step()), [("shoot", "cancelled")])
        world.call("agent.remove", ids=["a"])
        self.assertEqual(ended(world.step()), [("walk", "cancelled"), ("sing", "cancelled")])

    def test_a_plan_goes_from_channel_to_channel_beside_another_action(self):
        world = self.stage(
            "simulated", facts={"n": whole(0, 9)}, goals={"two": {"wants": "n == 2"}},
            actions={"sing": {"channel": "voice", "duration": 0.1},
                     "aim": {"channel": "arms", "requires": "n == 0", "effects": ["n = 1"],
                             "duration": 0.25},
                     "step": {"requires": "n == 1", "effects": ["n = 2"], "duration": 0.25}},
            machines={"body": looping("two"), "mouth": looping("sing")}, run=["body", "mouth"])
        world.step_until("goal.done")
        self.assertEqual([end for end in ended(world.events) if end != ("sing", "done")],
                         [("aim", "done"), ("step", "done")])
        self.assertEqual(len(of_type(world.events, "plan")), 1)

    def test_an_upgrade_keeps_the_actions_that_have_not_changed(self):
        world = self.both()
        walk, shoot = world.step()
        self.client.call("brain.put", worlds=[world.name], brain={
            "name": "actor", "queries": {"wood": {"tag": "tree"}},
            "actions": {"wink": {"channel": "eyes"}, **ACTIONS},
            "trees": {"main": {"parallel": ["wink", "shoot", "walk"]}}})
        self.assertEqual(started(world.step()), ["wink"])
        self.assertEqual((world.report(shoot), world.report(walk)), ([], []))

    def test_a_clash_is_refused_with_its_place(self):
        base = {"name": "b", "facts": {"n": 0},
                "actions": {"wave": {"channel": "arms", "effects": ["n = 1"]},
                            "point": {"channel": "arms"}, "walk": {"effects": ["n = 2"]}}}
        goals = {"goals": {"g": {"wants": "n > 0"}},
                 "planners": {"p": {"actions": ["wave"]}, "q": {"actions": ["walk"]}}, "run": "t"}
        for brain, path, words in [
                ({"trees": {"t": {"parallel": ["wave", "walk", "point"]}}},
                 "trees.t.parallel[2]", "'arms'"),
                ({"machines": {"m": looping("wave"), "k": looping("point")}, "run": ["m", "k"]},
                 "run[1]", "'arms'"),
                ({**goals, "trees": {"t": {"parallel": ["g", "point"]}}}, "trees.t.parallel[1]",
                 "planner"),
                ({**goals, "trees": {"t": {"parallel": ["p", "q"]}}}, "trees.t.parallel[1]",
                 "one goal"),
                ({"actions": {f"a{n}": {"channel": f"c{n}"} for n in range(9)}},
                 "actions.a7.channel", "8")]:
            with self.subTest(path=path, words=words):
                error = self.client.call("brain.check", brain={**base, **brain})["errors"][0]
                self.assertEqual(error["path"], path)
                self.assertIn(words, error["message"])
        self.client.call("brain.put", brain={**base, **goals,
                                             "trees": {"t": {"parallel": ["q", "point"]}}})
