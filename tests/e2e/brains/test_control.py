"""agent.event, agent.transition, machine.set_list and agent.bias."""

from harness import of_type, started
from samples import CAT, DOOR, INVALID, NOT_FOUND, WRONG_STATE, MethodCase


class Doors(MethodCase):
    def setUp(self):
        self.house = self.world(DOOR)
        self.house.spawn("door", 1, 2)
        self.house.spawn("marker", "guest")

    def states(self):
        return [self.house.agent(door)["states"].get("latch") for door in (1, 2)]

    def test_an_event_acts_before_it_answers_and_opens_the_next_tick(self):
        result = self.house.call("agent.event", ids=[1, 9], event="knock",
                                 data={"by": "guest", "force": 3})
        self.assertEqual(result, {"missing": [9], "delivered": 1})
        self.assertEqual(self.states(), ["ajar", None])
        facts = self.house.facts(1)
        self.assertEqual((facts["knocks"], facts["visitor"], facts["entries"]), (3, "guest", 1))
        changes = [(event["agent"], event["from"], event["to"]) for event in self.house.step()]
        self.assertEqual(changes, [(1, None, "shut"), (1, "shut", "ajar"), (2, None, "shut")])

    def test_without_ids_it_goes_to_all_and_fields_take_defaults(self):
        self.assertEqual(self.house.call("agent.event", event="knock")["delivered"], 2)
        self.assertEqual(self.house.facts(2)["knocks"], 1)
        self.house.call("agent.event", event="slam", ids=[])
        self.assertEqual(self.states(), ["ajar", "ajar"])
        self.house.call("agent.event", event="slam")
        self.assertEqual(self.states(), ["shut", "shut"])

    def test_bad_events(self):
        for params, path, hint in [({"event": "knok"}, "event", "'knock'"),
                                   ({"event": "done"}, "event", ""),
                                   ({"data": {"forse": 1}}, "data.forse", "'force'"),
                                   ({"data": {"force": "hard"}}, "data.force", "")]:
            self.refused(self.house, "agent.event", {"event": "knock", **params}, INVALID, path,
                         hint)

    def test_a_transition_takes_next_or_the_named_state(self):
        def move(**params):
            return self.house.call("agent.transition", id=1, machine="latch", **params)["state"]
        self.assertEqual([move(), move(), move(to="shut"), move(to="shut")],
                         ["ajar", "open", "shut", "shut"])
        self.assertEqual(self.house.facts(1)["entries"], 3)
        self.assertEqual(len(of_type(self.house.step(), "state", agent=1)), 5)

    def test_bad_transitions(self):
        self.house.call("agent.transition", id=1, machine="latch", to="open")
        for params, code, path, hint in [({"id": 9}, NOT_FOUND, "id", ""),
                                         ({"machine": "lach"}, INVALID, "machine", "'latch'"),
                                         ({"to": "shot"}, INVALID, "to", "'shut'"),
                                         ({}, WRONG_STATE, "machine", "next")]:
            self.refused(self.house, "agent.transition", {"id": 1, "machine": "latch", **params},
                         code, path, hint)

    def test_only_a_clockwork_has_a_list(self):
        self.refused(self.house, "machine.set_list", {"machine": "latch", "ids": [1]}, INVALID,
                     "machine", "per_tick")


def sentry(name):
    return {"name": name, "machines": {"watch": {
        "per_tick": 1, "states": {"on": {"on_think": ["emit('visit')"]}}}}}


class Lists(MethodCase):
    def setUp(self):
        self.wall = self.world(sentry("sentry"), sentry("scout"))
        self.wall.spawn("sentry", *"abcd")

    def visits(self, ticks):
        return "".join(event["agent"] for event in of_type(self.wall.step(ticks), "emit"))

    def test_a_list_is_set_emptied_and_given_back(self):
        result = self.wall.call("machine.set_list", machine="watch", ids=["c", "x", "a"])
        self.assertEqual((result, self.visits(5)), ({"missing": ["x"]}, "cacac"))
        self.wall.call("agent.remove", ids=["a"])
        self.assertEqual(self.visits(2), "cc")
        self.wall.call("machine.set_list", machine="watch", ids=[])
        self.assertEqual(self.visits(3), "")
        self.wall.call("machine.set_list", machine="watch")
        self.assertEqual(self.visits(4), "bcdb")

    def test_a_list_may_repeat_an_agent_and_drops_one_that_changes_its_brain(self):
        self.wall.call("machine.set_list", machine="watch", ids=list("abac"))
        self.assertEqual(self.visits(4), "abac")
        self.wall.call("agent.set_brain", ids=["a"], brain="marker")
        self.assertEqual(self.visits(4), "bcbc")

    def test_errors(self):
        self.wall.spawn("scout", "s")
        for params, code, path in [({}, INVALID, "brain"),
                                   ({"brain": "sentry", "ids": ["a", "s"]}, INVALID, "ids[1]"),
                                   ({"brain": "sentri"}, NOT_FOUND, "brain"),
                                   ({"machine": "wach"}, INVALID, "machine")]:
            self.refused(self.wall, "machine.set_list", {"machine": "watch", **params}, code, path)


class Bias(MethodCase):
    def setUp(self):
        self.home = self.world(CAT)
        self.home.spawn("cat", 1)
        self.home.step()

    def bias(self, **params):
        self.home.call("agent.bias", ids=[1], option="rest", **params)
        return self.home.call("agent.explain", id=1)["options"][1]["bias"]

    def test_it_stays_until_it_is_cleared(self):
        self.assertEqual(self.bias(amount=0.5), 0.5)
        self.assertEqual(started(self.home.step(100)), ["nap"])
        self.assertEqual(self.bias(amount=0.25, utility="mood"), 0.75)
        self.assertEqual(self.bias(clear=True), 0)
        self.assertEqual(started(self.home.step(5)), ["eat"])

    def test_it_fades(self):
        self.bias(amount=1, seconds=2)
        self.assertEqual(started(self.home.step(30)), ["nap"])
        self.assertAlmostEqual(self.bias(amount=0), 0.5, delta=0.02)
        self.assertEqual(started(self.home.step(30)), ["eat"])

    def test_errors(self):
        for params, path, hint in [({"option": "rst"}, "option", "'rest'"),
                                   ({"utility": "mod"}, "utility", "'mood'"),
                                   ({"seconds": -1}, "seconds", ""),
                                   ({"amount": None}, "amount", "")]:
            self.refused(self.home, "agent.bias",
                         {"ids": [1], "option": "rest", "amount": 1, **params}, INVALID, path, hint)
