"""A crowd's plans are not checked at every think, yet whatever breaks one is noticed."""

from harness import Case, of_type

PORTER = {
    "name": "porter",
    "facts": {"permit": True, "loaded": False, "delivered": False},
    "world_facts": {"crates": {"type": "int", "min": 0, "max": 1000000}},
    "queries": {"depots": {"tag": "depot"}},
    "actions": {
        "load": {"effects": ["loaded = true"]},
        "deliver": {"target": "depots", "requires": "loaded and permit",
                    "effects": ["delivered = true", "world.crates += 1"]}},
    "goals": {"work": {"wants": "delivered"}},
}
INSPECTOR = {
    "name": "inspector",
    "facts": {"suspect": {"type": "agent"}},
    "other_facts": {"permit": True},
    "actions": {"revoke": {"target": "suspect", "effects": ["target.permit = false"]}},
    "sensors": {"report": ["if has_tag('strict'): suspect.permit = false"]},
    "run": "revoke",
}


class TrustedPlans(Case):
    def setUp(self):
        super().setUp()
        self.crowd = self.world(PORTER, INSPECTOR)
        self.crowd.spawn("marker", "depot", tags=["depot"])
        self.ids = self.crowd.spawn("porter", count=64)
        self.assertEqual(len(of_type(self.crowd.step(30), "plan")), 64)

    def assert_lost(self, ids):
        failures = of_type(self.crowd.step(6), "plan.failed")
        self.assertEqual([event["agent"] for event in failures], ids)

    def test_a_fact_that_the_game_sets(self):
        self.crowd.set(self.ids[5], permit=False)
        self.assert_lost([self.ids[5]])

    def test_a_fact_that_another_agent_writes(self):
        self.crowd.spawn("inspector", "i", facts={"suspect": self.ids[7]}, tags=["strict"])
        self.assert_lost([self.ids[7]])

    def test_another_agents_effect(self):
        self.crowd.spawn("inspector", "i", facts={"suspect": self.ids[9]})
        self.crowd.report(self.crowd.step_until("action.start", agent="i"))
        self.assert_lost([self.ids[9]])

    def test_a_counter_that_reaches_its_bound(self):
        self.crowd.call("world.set", facts={"crates": 999999})
        self.assert_lost([])
        self.crowd.call("world.set", facts={"crates": 1000000})
        self.assert_lost(self.ids)

    def test_the_removal_of_a_later_steps_target(self):
        self.crowd.call("agent.remove", ids=["depot"])
        self.assert_lost(self.ids)
