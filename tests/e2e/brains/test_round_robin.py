"""Machines that visit a few agents a tick, and changing machines under live agents."""

from acting import ActingCase, changes, emitted, traced
from harness import of_type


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

    def test_a_hand_set_list_can_be_emptied_and_given_back(self):
        world = self.roll_call()
        world.call("machine.set_list", machine="clock", ids=[])
        self.assertEqual(self.visits(world, 3), "")
        world.call("machine.set_list", machine="clock")
        self.assertEqual(self.visits(world, 5), "abcda")

    def test_a_tick_visits_so_many_and_none_twice(self):
        world = self.roll_call(per_tick=3)
        self.assertEqual([sorted(self.visits(world, 1)) for _ in range(2)],
                         [list("abc"), list("abd")])
        self.assertEqual(self.visits(self.roll_call(per_tick=9), 2), "abcdabcd")

    def test_a_newcomer_joins_the_end_of_the_list(self):
        world = self.roll_call()
        self.assertEqual(self.visits(world, 2), "ab")
        world.call("agent.remove", ids=["a"])
        world.spawn("actor", "e")
        self.assertEqual(self.visits(world, 5), "cdebc")

    def test_a_list_that_was_empty_fills_again(self):
        world = self.roll_call(list="not awake")
        self.assertEqual(self.visits(world, 2), "")
        world.set("c", awake=False)
        self.assertEqual(self.visits(world, 2), "cc")

    def test_dt_is_the_time_between_turns(self):
        world = self.stage(ids="abc", facts={"gap": 0}, machines={"clock": {
            "per_tick": 1, "states": {"only": {"on_think": ["gap = dt"]}}}})
        world.step(7)
        self.assertAlmostEqual(world.facts("a")["gap"], 0.1)

    def test_a_manual_transition_does_not_wait_and_enters_the_initial_state_first(self):
        world = self.stage(ids=range(100), machines={"clock": {"per_tick": 1, "states": {
            "A": {**traced("A"), "next": "B"}, "B": traced("B")}}})
        self.assertEqual(world.call("agent.transition", id=99, machine="clock")["state"], "B")
        self.assertEqual([name for agent, name in emitted(world.step()) if agent == 99],
                         ["enter_A", "leave_A", "enter_B"])

    def test_a_state_runs_its_task_and_moves_on_when_that_is_done(self):
        world = self.stage(ids=range(50), actions={"salute": {}}, machines={"clock": {
            "per_tick": 1, "states": {"A": {"run": "salute", "next": "B"}, "B": {}}}})
        [start] = of_type(world.step(), "action.start")
        world.report(start)
        world.step()
        self.assertEqual(world.agent(start["agent"])["states"], {"clock": "B"})

    def test_clockworks_keep_their_own_pace_beside_a_plain_machine(self):
        def counting(fact, **keys):
            return {**keys, "states": {"only": {"on_think": [f"{fact} += 1"]}}}
        world = self.stage(ids="abcd", facts={"x": 0, "y": 0, "z": 0}, run=["slow", "fast", "all"],
                           machines={"slow": counting("x", per_tick=1),
                                     "fast": counting("y", per_tick=2), "all": counting("z")})
        world.step(8)
        self.assertEqual([world.facts("d")[name] for name in "xyz"], [2, 4, 8])
        [stats] = self.client.call("server.stats")["worlds"]
        self.assertEqual({entry["machine"]: entry["visits"] for entry in stats["machines"]},
                         {"slow": 8, "fast": 16, "all": 32})
        self.assertGreater(sum(entry["ms"] for entry in stats["machines"]), 0)

    def test_only_a_clockwork_has_a_list(self):
        world = self.stage(machines={"plain": {"states": {"only": {}}}})
        self.assertIn("per_tick", world.error("machine.set_list", machine="plain", ids=[]).message)


class Upgrades(ActingCase):
    def setUp(self):
        self.live = self.stage(ids="ab", facts={"x": 0}, run=["clock"], machines={"clock": {
            "per_tick": 1, "states": {"A": {"transitions": [{"to": "B"}]},
                                      "B": {"on_enter": ["x += 1"]}}}})
        self.live.step(2)

    def patch(self, *operations):
        self.client.call("brain.patch", name="actor", worlds=[self.live.name], patch=[
            dict(zip(("op", "path", "value"), operation)) for operation in operations])

    def test_a_state_and_a_transition_are_added_under_live_agents(self):
        self.patch(("add", "/machines/clock/states/C", {}),
                   ("add", "/machines/clock/states/B/transitions", [{"to": "C"}]))
        self.assertEqual(self.live.agent("a")["states"], {"clock": "B"})
        self.assertEqual(changes(self.live.step(2)), [("B", "C")] * 2)
        self.assertEqual(self.live.facts("a")["x"], 1)

    def test_a_machine_is_created_and_another_deleted(self):
        self.patch(("add", "/machines/mood", {"states": {"glad": {}}}), ("add", "/run/-", "mood"))
        self.live.step()
        self.assertEqual(self.live.agent("b")["states"], {"clock": "B", "mood": "glad"})
        self.patch(("remove", "/machines/clock"), ("remove", "/run/0"))
        self.assertEqual(self.live.step(2), [])
        self.assertEqual(self.live.agent("b")["states"], {"mood": "glad"})

    def test_an_agent_whose_state_is_gone_starts_again(self):
        self.patch(("replace", "/machines/clock/states", {"A": {}}))
        self.live.step(2)
        self.assertEqual(self.live.agent("b")["states"], {"clock": "A"})

    def test_a_hand_set_list_carries_over(self):
        self.live.call("machine.set_list", machine="clock", ids=["b"])
        self.patch(("add", "/machines/clock/states/B/on_think", ["emit('here')"]))
        self.assertEqual(emitted(self.live.step(2)), [("b", "here")] * 2)
