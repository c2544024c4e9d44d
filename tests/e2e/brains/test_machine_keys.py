"""Final states, params, resume, internal and waiting transitions, and freezing."""

from acting import ActingCase, changes, names
from harness import of_type

ACTIONS = {"lift": {}, "carry": {}, "swing": {"interruptible": False}}


class MachineCase(ActingCase):
    def machines(self, mode="external", brain=None, **machines):
        return self.stage(mode, machines=machines, **{
            "actions": ACTIONS, "facts": {"alarm": False, "n": 0},
            "events": {"hit": {"force": 0}}, **(brain or {})})

    def states(self, world):
        return world.agent("a")["states"]

    def hit(self, world, force=1):
        world.call("agent.event", event="hit", data={"force": force})

    def reload(self, world):
        save = world.call("world.save")["save"]
        world.call("world.delete")
        world.call("world.load", save=save)


class Keys(MachineCase):
    def test_a_final_state_ends_its_machine(self):
        for result, after in [("done", "glad"), ("failed", "sorry")]:
            world = self.machines(
                life={"states": {"busy": {"run": "job", "next": "glad", "transitions": [
                    {"on": "failed", "to": "sorry"}]}, "glad": {}, "sorry": {}}},
                job={"states": {"lift": {"run": "lift", "next": "over"}, "over": {
                    "final": result, "on_enter": ["emit('in')"], "on_leave": ["emit('out')"]}}})
            world.report(world.step_until("action.start"))
            events = world.step()
            self.assertEqual(changes(events), [("lift", "over"), ("busy", after)])
            self.assertEqual((names(events), self.states(world)), (["in", "out"], {"life": after}))

    def test_params_are_read_on_entry_and_sent_with_actions(self):
        world = self.machines(life={"states": {
            "slow": {"run": "lift", "params": {"pace": "n + 1"}, "next": "plain",
                     "on_enter": ["n = 10 * params.pace"]},
            "plain": {"run": "carry"}}})
        lift = world.step_until("action.start")
        self.reload(world)
        self.assertEqual(world.agent("a")["action"]["params"], {"pace": 1})
        world.report(lift)
        self.assertNotIn("params", world.step_until("action.start"))
        self.assertEqual((lift["params"], world.facts("a")["n"]), ({"pace": 1}, 10))

    def test_resume_keeps_the_state_its_params_and_its_time(self):
        world = self.machines(
            life={"states": {
                "work": {"run": "haul", "transitions": [{"on": "hit", "to": "flinch"}]},
                "flinch": {"transitions": [{"when": "state_time >= 1", "to": "work"}]}}},
            haul={"resume": True, "states": {"lift": {"run": "lift", "next": "carry"},
                                             "carry": {"run": "carry", "params": {"load": "n"}}}})
        world.set("a", n=7)
        world.report(world.step_until("action.start"))
        world.step(16)
        self.hit(world)
        world.set("a", n=0)
        self.reload(world)
        self.assertEqual(self.states(world), {"life": "flinch"})
        again = world.step_until("action.start")
        self.assertEqual((again["action"], again["params"]), ("carry", {"load": 7}))
        self.assertEqual(world.call("agent.explain", id="a")["machines"][1]["state_time"], 0.5)

    def test_an_internal_transition_leaves_the_state_and_its_task_alone(self):
        world = self.machines(life={"states": {"dead": {}, "work": {
            "run": "lift", "on_leave": ["emit('left')"], "transitions": [
                {"on": "hit", "internal": True,
                 "then": ["n += event.force", "if n > 9: goto('dead')"]},
                {"when": "alarm", "internal": True, "then": ["alarm = false", "n += 1"]}]}},
            "initial": "work"})
        world.step()
        self.hit(world, 3)
        world.set("a", alarm=True)
        self.assertEqual((world.step(3), world.facts("a")["n"]), ([], 4))
        self.hit(world, 6)
        self.assertEqual(self.states(world), {"life": "dead"})

    def waiting(self, transition):
        world = self.machines(life={"states": {
            "fight": {"run": "swing", "next": "rest",
                      "transitions": [{**transition, "to": "flee", "interrupt": False}]},
            "rest": {}, "flee": {}}})
        return world, world.step_until("action.start")

    def test_a_polled_transition_waits_for_an_uninterruptible_action(self):
        world, swing = self.waiting({"when": "alarm"})
        world.set("a", alarm=True)
        self.assertEqual(world.step(3), [])
        explained = world.call("agent.explain", id="a")["machines"][0]["transitions"][0]
        self.assertEqual(explained["verdict"], "waits")
        world.report(swing)
        self.assertEqual(changes(world.step()), [("fight", "flee")])

    def test_an_event_is_held_with_its_data(self):
        world, swing = self.waiting({"on": "hit", "then": ["n = event.force"]})
        self.hit(world, 2)
        self.hit(world, 5)
        self.reload(world)
        self.assertEqual(world.step(3), [])
        world.report(swing)
        self.assertEqual(changes(world.step()), [("fight", "flee")])
        self.assertEqual(world.facts("a")["n"], 5)

    def test_mistakes(self):
        for state, path in [({"final": "done", "next": "s"}, "next"), ({"final": True}, "final"),
                            ({"transitions": [{"internal": True, "to": "s"}]}, "transitions[0].to"),
                            ({"params": {"x": "nothing"}}, "params.x")]:
            brain = {"name": "b", "machines": {"m": {"states": {"s": state}}}}
            self.assertEqual(self.client.call("brain.check", brain=brain)["errors"][0]["path"],
                             f"machines.m.states.s.{path}")


class Freezing(MachineCase):
    BRAIN = {
        "think": {"every": 0, "freeze_tags": ["ice"]}, "run": ["life", "ticker"],
        "sensors": {"age": ["n += dt"]},
        "actions": {"walk": {"target": "position + vec3(1, 0, 0)", "duration": 0.3},
                    "stall": {"until": "alarm", "timeout": 0.2, "retry_after": 0.4}},
        "trees": {"ticker": {"sequence": [{"wait": 0.7}, {"do": ["emit('tock')"], "cooldown": 1,
                                                          "result": "done"}]}}}
    STATES = {"go": {"run": "walk", "next": "stall"},
              "stall": {"run": "stall", "transitions": [{"when": "state_time >= 1", "to": "go"}]}}

    def course(self, frozen_at=None):
        world = self.machines("simulated", self.BRAIN, life={"states": self.STATES})
        world.step(frozen_at or 1)
        if frozen_at:
            before = world.facts("a")
            world.call("agent.set", agents=[{"id": "a", "add_tags": ["ice"]}])
            self.assertEqual(world.step(20), [])
            self.reload(world)
            self.assertEqual((world.step(20), world.facts("a")), ([], before))
            world.call("agent.set", agents=[{"id": "a", "remove_tags": ["ice"]}])
        world.step(120 - (frozen_at or 1))
        self.assertTrue(of_type(world.events, "emit"))
        return world.facts("a"), [
            (event["type"], event["tick"] - (40 if frozen_at and event["tick"] > frozen_at else 0))
            for event in world.events]

    def test_a_frozen_agent_takes_the_same_course_later(self):
        plain = self.course()
        for tick in [5, 20, 28, 35, 50]:
            self.assertEqual(self.course(tick), plain, tick)
