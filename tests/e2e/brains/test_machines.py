"""State machines in a running world."""

from acting import ActingCase, changes, names, traced
from harness import ended, of_type, started, wait_for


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
        self.assertEqual(names(events), ["end_work", "leave_second", "leave_on"])
        self.assertEqual(ended(events), [("work", "cancelled")])
        world.call("agent.transition", id="a", machine="outer")
        self.assertEqual(changes(of_type(world.step(3), "state", machine="inner")),
                         [(None, "first"), ("first", "second")])

    def test_an_endless_chain_is_capped_and_reported(self):
        world = self.stage(machines={"loop": {"states": {
            "ping": {"on_enter": ["goto('pong')"]}, "pong": {"on_enter": ["goto('ping')"]}}}})
        [report] = [event for event in world.step() if event["type"] != "state"]
        self.assertEqual(set(report["trail"]), {"ping", "pong"})


class Transitions(ActingCase):
    def machine(self, states, actions=None, **keys):
        return self.stage(facts={"x": 0}, actions=actions or {},
                          machines={"m": {"states": states, **keys}})

    def state(self, world):
        return world.agent("a")["states"]["m"]

    def test_then_runs_with_to_but_not_with_else(self):
        world = self.machine({
            "ask": {"transitions": [{"when": "x > 0", "to": "yes", "else": "no",
                                     "then": ["emit('then')"]}]},
            "yes": {}, "no": {"transitions": [{"when": "x == 0", "to": "remain", "else": "ask"}]}})
        self.assertEqual(changes(world.step(3)), [(None, "ask"), ("ask", "no")])
        world.set("a", x=1)
        self.assertEqual(changes(world.step(3)), [("no", "ask"), ("ask", "yes")])
        self.assertEqual(names(world.events), ["then"])

    def test_pick_and_initial(self):
        for pick, state in (("first", "one"), ("last", "two")):
            world = self.machine({"one": {}, "two": {}, "fork": {"pick": pick, "transitions": [
                {"to": "remain"}, {"to": "one"}, {"to": "two"}, {"when": "x > 0", "to": "one"}]}},
                initial="fork")
            world.step()
            self.assertEqual(self.state(world), state)

    def test_any_comes_first_and_when_polled_never_enters_the_current_state(self):
        world = self.machine({"calm": {"transitions": [{"when": "x > 0", "to": "busy"}]},
                              "busy": {}, "dead": {}},
                             any=[{"when": "x > 0", "to": "dead"}, {"on": "kick", "to": "dead"}])
        world.set("a", x=1)
        self.assertEqual(changes(world.step(5)), [(None, "calm"), ("calm", "dead")])
        world.call("agent.event", event="kick")
        self.assertEqual(changes(world.step()), [("dead", "dead")])

    def test_a_self_transition_leaves_enters_and_restarts_its_clock_and_task(self):
        world = self.machine({"A": {"run": "work", "on_enter": ["emit('enter')"],
                                    "on_leave": ["emit('leave')"],
                                    "transitions": [{"when": "state_time >= 1", "to": "A"}]}},
                             actions={"work": {}})
        events = world.step(61)
        self.assertEqual([event["tick"] for event in of_type(events, "state")], [1, 31, 61])
        self.assertEqual(names(events), ["enter", "leave", "enter", "leave", "enter"])
        self.assertEqual(started(events), ["work"] * 3)

    def test_hooks_read_the_origin_the_target_and_the_name(self):
        tell = ["emit('hook', a = transition.from, b = transition.to, c = transition.name)"]
        world = self.machine({
            "A": {"on_leave": tell, "transitions": [{"name": "onward", "to": "B", "then": tell}]},
            "B": {"on_enter": tell}})
        self.assertEqual([event["data"] for event in of_type(world.step(), "emit")],
                         [{"a": "A", "b": "B", "c": "onward"}] * 3)

    def test_goto_acts_when_its_list_ends_and_ends_the_visit(self):
        world = self.machine({"A": {"on_think": ["goto('B')", "emit('after')"],
                                    "on_leave": ["emit('leave')"], "transitions": [{"to": "C"}]},
                              "B": {"transitions": [{"to": "C"}]}, "C": {}})
        self.assertEqual(names(world.step()), ["after", "leave"])
        self.assertEqual(self.state(world), "B")

    def test_goto_redirects_a_transition_from_on_leave_or_then(self):
        for leave, then in ((["goto('C')"], []), ([], ["goto('C')"])):
            world = self.machine({
                "A": {"on_leave": leave, "transitions": [{"to": "B", "then": then}]},
                "B": traced("B"), "C": traced("C")})
            events = world.step()
            self.assertEqual(changes(events), [(None, "A"), ("A", "C")])
            self.assertEqual(names(events), ["enter_C"])

    def test_next_in_on_enter_chains_and_only_the_last_task_starts(self):
        world = self.machine({"A": {"on_enter": ["next()"], "next": "B", "run": "skipped"},
                              "B": {"on_enter": ["next()"], "next": "C"}, "C": {"run": "work"}},
                             actions={"skipped": {}, "work": {}})
        events = world.step()
        self.assertEqual(changes(events), [(None, "A"), ("A", "B"), ("B", "C")])
        self.assertEqual(started(events), ["work"])

    def test_done_takes_a_transition_before_next_and_failed_never_takes_next(self):
        for result, x, state in (("done", 0, "after"), ("done", 1, "proud"),
                                 ("failed", 0, "A"), ("failed", 1, "sorry")):
            with self.subTest(result=result, x=x):
                world = self.machine({"A": {"run": "work", "next": "after", "transitions": [
                    {"on": "done", "when": "x > 0", "to": "proud"},
                    {"on": "failed", "when": "x > 0", "to": "sorry"}]},
                    "after": {}, "proud": {}, "sorry": {}}, actions={"work": {}})
                world.set("a", x=x)
                world.report(world.step_until("action.start"), result)
                world.step()
                self.assertEqual(self.state(world), state)

    def test_a_state_without_a_task_is_never_done(self):
        world = self.machine({"A": {"next": "B"}, "B": {}})
        self.assertEqual(changes(world.step(10)), [(None, "A")])

    def test_one_transition_may_wait_for_several_events_and_one_fires_for_each(self):
        world = self.machine({"A": {"transitions": [{"on": ["p", "q"], "to": "B"}]},
                              "B": {"transitions": [{"on": ["p", "q"], "to": "A"}]}})
        for event, state in (("p", "B"), ("q", "A"), ("q", "B")):
            world.call("agent.event", event=event)
            self.assertEqual(self.state(world), state)

    def test_a_manual_transition_that_cannot_be_made_changes_nothing(self):
        world = self.machine({"alpha": {}, "beta": {}})
        before = world.hash()
        self.assertIn("next", world.error("agent.transition", id="a", machine="m").message)
        self.assertIn("'beta'",
                      world.error("agent.transition", id="a", machine="m", to="beat").message)
        self.assertEqual(world.hash(), before)
        world.call("agent.transition", id="a", machine="m", to="beta")
        self.assertEqual(self.state(world), "beta")

    def test_explain_gives_each_verdict(self):
        world = self.machine({"A": {"transitions": [
            {"when": "x > 5", "to": "B"}, {"on": "p", "to": "B"}, {"when": "x > 0", "to": "B"},
            {"when": "x > 0", "to": "A"}]}, "B": {}})
        world.step()
        world.set("a", x=1)
        [machine] = world.call("agent.explain", id="a")["machines"]
        self.assertEqual([transition["verdict"] for transition in machine["transitions"]],
                         ["remains", "waits", "fires", "outranked"])
        self.assertEqual(self.state(world), "A")

    def test_history_keeps_the_last_changes_with_ticks_and_causes(self):
        brain = {"name": "flip", "think": {"every": 0}, "machines": {"m": {"states": {
            "A": {"transitions": [{"name": "out", "to": "B"}]},
            "B": {"transitions": [{"name": "back", "to": "A"}]}}}}}
        for length, settings in ((32, {}), (4, {"history": 4})):
            world = self.world(brain, name=f"keeps{length}", **settings)
            world.spawn("flip", "a")
            world.step(50)
            history = world.call("agent.history", id="a")["history"]
            self.assertEqual([entry["tick"] for entry in history], list(range(51 - length, 51)))
            self.assertEqual([history[-1][key] for key in ("machine", "from", "to", "cause")],
                             ["m", "B", "A", "back"])


class Reuse(ActingCase):
    def test_an_including_brain_shares_decisions_and_overrides_key_by_key(self):
        self.client.call("brain.put", brain={
            "name": "common", "facts": {"hp": 10}, "define": {"hurt": "hp < 5"},
            "routines": {"cry": ["emit('ouch')"]},
            "machines": {"m": {"states": {
                "well": {"on_enter": ["emit('old')"],
                         "transitions": [{"when": "hurt", "to": "ill"}]},
                "ill": {"on_enter": ["cry()"]}}}}})
        world = self.stage(include=["common"],
                           machines={"m": {"states": {"well": {"on_enter": ["emit('new')"]}}}})
        world.set("a", hp=1)
        self.assertEqual(names(world.step()), ["new", "ouch"])

    def test_character_states_have_their_standard_successors(self):
        world = self.stage(include=["character_states"])

        def advance(**to):
            return world.call("agent.transition", id="a", machine="character", **to)["state"]
        self.assertEqual([advance() for _ in range(5)],
                         ["searching_for_target", "init_attack", "attacking", "attack_complete",
                          "searching_for_target"])
        self.assertEqual([advance(to="init_move"), advance(), advance(), advance()],
                         ["init_move", "move_to", "move_complete", "init_move"])

    def test_character_states_take_hooks_other_successors_and_new_states(self):
        world = self.stage(include=["character_states"], machines={"character": {"states": {
            "pre_init": {"on_think": ["next()"]},
            "searching_for_target": {"on_think": ["next()"], "next": "taunting"},
            "taunting": {}}}})
        self.assertEqual([to for _, to in changes(world.step(5))],
                         ["pre_init", "searching_for_target", "taunting"])
