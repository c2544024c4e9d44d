"""world.*: settings, shared facts, clocks and the list."""

from harness import World, wait_for
from samples import EXISTS, INVALID, NOT_FOUND, OVER_LIMIT, THING, MethodCase


def wait_ticks(world, ticks):
    wanted = world.call("world.get")["tick"] + ticks
    wait_for(lambda: world.call("world.get")["tick"] >= wanted)


class Worlds(MethodCase):
    def test_defaults(self):
        self.client.call("world.create", paused=True)
        got = self.client.call("world.get")
        wanted = {"world": "default", "tick": 0, "agents": 0, "seed": 0, "tick_rate": 30,
                  "clock": "realtime", "actions": "external", "history": 32, "facts": {}}
        self.assertEqual({key: got[key] for key in wanted}, wanted)
        self.assertNotIn("hash", self.client.call("world.get", hash=False))
        self.refused(None, "world.create", {}, EXISTS, "world")

    def test_settings_are_kept_and_checked(self):
        settings = {"seed": -5, "tick_rate": 7.5, "actions": "simulated", "plan_budget": 999,
                    "history": 4}
        got = self.world(**settings).call("world.get")
        self.assertEqual({key: got[key] for key in settings}, settings)
        for key, value, code in [
                ("tick_rate", 0, INVALID), ("tick_rate", 1e300, OVER_LIMIT), ("seed", 0.5, INVALID),
                ("clock", "manuel", INVALID), ("plan_budget", 0, INVALID),
                ("plan_budget", 2 ** 52, OVER_LIMIT), ("history", 2 ** 30, OVER_LIMIT),
                ("tickrate", 30, INVALID)]:
            self.refused(None, "world.create", {"world": "new", key: value}, code, key)
        self.refused(None, "world.create", {"world": "new", "facts": {"a": {}}}, INVALID, "facts.a")
        self.refused(None, "world.get", {"world": "new"}, NOT_FOUND, "world")

    def test_facts_wait_for_their_brain(self):
        world = self.world(facts={"gold": 3})
        self.client.call("brain.put", brain=THING)
        world.call("world.set", facts={"weather": "rain"})
        world.spawn("thing", count=2)
        got = world.call("world.get")
        self.assertEqual(got["facts"], {"gold": 3, "weather": "rain"})
        self.assertEqual((got["agents"], got["brains"]), (2, {"thing": 2}))

    def test_set_checks_names_and_types_before_and_after_the_brain_enters(self):
        world = self.world(THING)
        for _ in range(2):
            self.refused(world, "world.set", {"facts": {"gold": 1, "wether": "sun"}}, INVALID,
                         "facts.wether", "'weather'")
            self.refused(world, "world.set", {"facts": {"gold": 1, "weather": "snow"}}, INVALID,
                         "facts.weather")
            world.spawn("thing", count=1)

    def test_a_fact_of_the_wrong_type_keeps_its_brain_out(self):
        world = self.world(THING, facts={"gold": "much"})
        self.assertIn("gold", world.error("agent.spawn", brain="thing", count=1).message)
        world.call("world.set", facts={"gold": 1})
        self.assertEqual(len(world.spawn("thing", count=1)), 1)

    def test_pause_holds_the_tick_and_resume_frees_it(self):
        world = self.world(clock="realtime", tick_rate=200)
        witness = self.world(name="witness", clock="realtime", tick_rate=200)
        tick = world.call("world.pause")["tick"]
        wait_ticks(witness, 5)
        self.assertEqual(world.call("world.step", ticks=2)["tick"], tick + 2)
        self.assertFalse(world.call("world.resume")["paused"])
        wait_ticks(world, 2)

    def test_list_and_delete(self):
        for name in "cab":
            self.world(name=name)
        first = self.client.call("world.list", limit=2)
        rest = self.client.call("world.list", cursor=first["cursor"])
        self.assertEqual([world["world"] for world in first["worlds"] + rest["worlds"]],
                         list("abc"))
        self.assertIsNone(rest["cursor"])
        World(self.client, "a").spawn("marker", count=3)
        self.client.call("world.delete", world="a")
        self.refused(None, "world.delete", {"world": "a"}, NOT_FOUND, "world")
        self.assertEqual(self.world(name="a").call("world.get")["agents"], 0)
