"""The planner key `inertia`."""

from acting import ActingCase
from harness import RpcError, of_type


class Inertia(ActingCase):
    def needy(self, **keys):
        """Each need rises faster while the agent walks away from where it is met."""
        return self.stage(
            "simulated", facts={"hunger": 50, "thirst": 50},
            sensors={"needs": ["hunger += dt * (position.x > 0 ? 2 : 1)",
                               "thirst += dt * (position.x > 0 ? 1 : 2)"]},
            actions={"eat": {"target": "vec3(-10, 0, 0)", "effects": ["hunger = 0"]},
                     "drink": {"target": "vec3(10, 0, 0)", "effects": ["thirst = 0"]}},
            goals={"fed": {"wants": "hunger < 40", "priority": "hunger"},
                   "watered": {"wants": "thirst < 40", "priority": "thirst"}},
            planners={"mind": keys})

    def test_it_meets_two_needs_that_rise_together(self):
        self.assertEqual(of_type(self.needy().step(1000), "goal.done"), [])
        events = self.needy(inertia=20).step(1000)
        self.assertEqual(sorted(done["goal"] for done in of_type(events, "goal.done"))[:2],
                         ["fed", "watered"])
        self.assertEqual(of_type(events, "action.end", result="cancelled"), [])

    def test_a_goal_must_lead_by_more_and_explain_shows_it(self):
        for update in "auto", "manual":
            with self.subTest(update):
                world = self.stage(
                    facts={"a": False, "b": False, "need": 0},
                    actions={"do_a": {"effects": ["a = true"]}, "do_b": {"effects": ["b = true"]}},
                    goals={"b": {"wants": "b", "priority": "need"},
                           "a": {"wants": "a", "priority": 10}},
                    planners={"mind": {"inertia": 5, "goal_update": update}})
                world.step(2)
                for need, wanted in (15, [(15, 0), (15, 5)]), (16, [(21, 5), (10, 0)]):
                    world.set("a", need=need)
                    world.call("agent.update_goals", ids=["a"])
                    world.step(2)
                    goals = world.call("agent.explain", id="a")["goals"]
                    self.assertEqual([(goal["priority"], goal["inertia"]) for goal in goals],
                                     wanted)

    def test_it_cannot_be_negative(self):
        with self.assertRaisesRegex(RpcError, "inertia"):
            self.needy(inertia=-1)
