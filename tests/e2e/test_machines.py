"""State machines in a running world."""

from acting import ActingCase
from harness import ended, of_type, started, wait_for


def traced(name):
    return {f"on_{hook}": [f"emit('{hook}_{name}')"] for hook in ("enter", "think", "leave")}


def emitted(events):
    return [(event["agent"], event["name"]) for event in of_type(events, "emit")]


def changes(events):
    return [(event["from"], event["to"]) for event in of_type(events, "state")]


class Clockworks(ActingCase):
    def test_hooks_run_in_order_for_one_agent_a_tick(self):
        world = self.stage(ids=("a", "b"), machines={"clock": {"per_tick": 1, "states": {
            "A": {**traced("A"), "transitions": [{"to": "B", "then": ["emit('then')"]}]},
            "B": traced("B")}}})
        for agent in "ab":
            self.assertEqual(emitted(world.step()), [
                (agent, name) for name in ("enter_A", "think_A", "leave_A", "then", "enter_B")])
        self.assertEqual(emitted(world.step()), [("a", "think_B")])

    def test_an_event_does_not_wait_for_the_turn(self):
        world = self.stage(ids=range(1000), machines={"clock": {"per_tick": 1, "states": {
            "calm": {"transitions": [{"on": "alarm", "to": "alert"}]}, "alert": {}}}})
        world.step()
        world.call("agent.event", ids=[999], event="alarm")
        self.assertEqual(world.agent(999)["states"], {"clock": "alert"})
        self.assertEqual(changes(of_type(world.step(), "state", agent=999)),
                         [(None, "calm"), ("calm", "alert")])

    def visits(self, world, ticks):
        return "".join(agent for agent, _ in emitted(world.step(ticks)))

    def roll_call(self, **machine):
        return self.stage(ids="abcd", facts={"awake": True}, machines={"clock": {
            "per_tick": 1, "states": {"only": {"on_think": ["emit('here')"]}}, **machine}})

    def test_a_removed_agent_uses_no_turn(self):
        world = self.roll_call()
        self.assertEqual(self.visits(world, 1), "a")
        world.call("agent.remove", ids=["b"])
        self.assertEqual(self.visits(world, 4), "cdac")

    def test_a_list_is_read_again_when_it_wraps(self):
        world = self.roll_call(list="awake")
        world.set("b", awake=False)
        self.assertEqual(self.visits(world, 1), "a")
        world.set("b", awake=True)
        self.assertEqual(self.visits(world, 6), "cdabcd")

    def test_a_list_can_be_set_by_hand(self):
        world = self.roll_call()
        world.call("machine.set_list", machine="clock", ids=["d", "b"])
        self.assertEqual(self.visits(world, 4), "dbdb")


class Events(ActingCase):
    def wounded(self):
        return self.stage(
            facts={"in_then": 0, "in_enter": 0}, events={"hit": {"damage": 0}},
            machines={"body": {"states": {
                "well": {"transitions": [{"on": "hit", "when": "event.damage > 5", "to": "hurt",
                                          "then": ["in_then = event.damage"]}]},
                "hurt": {"on_enter": ["in_enter = event.damage"]}}}})

    def test_when_then_and_on_enter_read_the_data(self):
        world = self.wounded()
        world.call("agent.event", event="hit", data={"damage": 3})
        self.assertEqual(world.agent("a")["states"], {"body": "well"})
        world.call("agent.event", event="hit", data={"damage": 8})
        facts = world.facts("a")
        self.assertEqual((facts["in_then"], facts["in_enter"]), (8, 8))

    def test_a_misspelt_event_is_offered_the_nearest_name(self):
        self.assertIn("'hit'", self.wounded().error("agent.event", event="hitt").message)

    def test_a_sent_event_arrives_in_the_next_tick(self):
        world = self.stage(
            ids="ab", facts={"sees": False, "informer": {"type": "agent"}},
            events={"contact": {"by": {"type": "agent"}}},
            queries={"allies": {"brain": "actor", "within": 5}},
            machines={"watch": {"states": {
                "calm": {"transitions": [
                    {"when": "sees", "to": "alert", "then": ["send(allies, 'contact', by = self)"]},
                    {"on": "contact", "to": "alert", "then": ["informer = event.by"]}]},
                "alert": {}}}})
        world.set("a", sees=True)
        self.assertEqual([(event["agent"], event["tick"])
                          for event in of_type(world.step(5), "state", to="alert")],
                         [("a", 1), ("b", 2)])
        self.assertEqual(world.facts("b")["informer"], "a")


class States(ActingCase):
    def test_two_seconds_are_sixty_ticks_on_any_clock(self):
        brain = {"name": "timer", "think": {"every": 0}, "facts": {"lasted": 0},
                 "machines": {"egg": {"states": {
                     "soft": {"on_think": ["lasted += 1"],
                              "transitions": [{"when": "state_time >= 2", "to": "hard"}]},
                     "hard": {}}}}}
        for name, clock in (("stepped", "manual"), ("flat_out", "manual"), ("paused", "realtime")):
            with self.subTest(name):
                world = self.world(brain, name=name, clock=clock)
                world.spawn("timer", "a")
                if name == "stepped":
                    world.step_until("state", to="hard")
                elif name == "flat_out":
                    world.step(1000)
                else:
                    wait_for(lambda: world.facts("a")["lasted"] > 3)
                    world.call("world.pause")
                    world.step(40)
                    world.call("world.resume")
                    wait_for(lambda: world.agent("a")["states"]["egg"] == "hard")
                # The visit that entered the state, and sixty more.
                self.assertEqual(world.facts("a")["lasted"], 61)

    def test_leaving_cancels_innermost_first_and_a_nested_machine_restarts(self):
        world = self.stage(
            actions={"work": {"on_end": ["emit('end_work')"]}},
            machines={
                "outer": {"states": {
                    "on": {"run": "inner", "on_leave": ["emit('leave_on')"], "next": "off"},
                    "off": {"next": "on"}}},
                "inner": {"states": {
                    "first": {"transitions": [{"to": "second"}]},
                    "second": {"run": "work", "on_leave": ["emit('leave_second')"]}}}})
        self.assertEqual(started(world.step(3)), ["work"])
        world.call("agent.transition", id="a", machine="outer")
        events = world.step()
        self.assertEqual([name for _, name in emitted(events)],
                         ["end_work", "leave_second", "leave_on"])
        self.assertEqual(ended(events), [("work", "cancelled")])
        world.call("agent.transition", id="a", machine="outer")
        self.assertEqual(changes(of_type(world.step(3), "state", machine="inner")),
                         [(None, "first"), ("first", "second")])

    def test_an_endless_chain_is_capped_and_reported(self):
        world = self.stage(machines={"loop": {"states": {
            "ping": {"on_enter": ["goto('pong')"]}, "pong": {"on_enter": ["goto('ping')"]}}}})
        [report] = [event for event in world.step() if event["type"] != "state"]
        self.assertEqual(set(report["trail"]), {"ping", "pong"})
