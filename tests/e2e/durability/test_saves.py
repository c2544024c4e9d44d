"""world.save and world.load.

`python3 test_saves.py --write-fixture` adds the fixture for a new save format.
"""

import base64
import sys

from harness import ROOT, World, ended, of_type, started, without_use
from samples import (BAKER, DOOR, EXISTS, INVALID, NOT_FOUND, OVER_LIMIT, WRONG_STATE, MethodCase,
                     hamlet, without_runs, worker)

FIXTURES = ROOT / "tests" / "fixtures"


def write_fixture():
    """Saves a world in mid-action, under the next free number."""
    case = MethodCase()
    try:
        world = hamlet(case, "fixture")
        world.step(50)
        number = len(list(FIXTURES.glob("save-*.txt"))) + 1
        (FIXTURES / f"save-{number}.txt").write_text(world.call("world.save")["save"] + "\n")
    finally:
        case.doCleanups()


class Saves(MethodCase):
    def copy(self, world, name="copy"):
        self.client.call("world.load", world=name, save=world.call("world.save")["save"])
        return World(self.client, name)

    def assert_same_course(self, world, copy, ticks):
        self.assertEqual(copy.hash(), world.hash())
        self.assertEqual(without_runs(copy.step(ticks)), without_runs(world.step(ticks)))
        self.assertEqual(copy.hash(), world.hash())

    def test_a_loaded_world_goes_on_alike_from_any_tick(self):
        world = hamlet(self, "original")
        for number in range(12):
            self.assert_same_course(world, self.copy(world, str(number)), 1 + 3 * number)
        self.assertGreater(world.call("world.get")["facts"]["eaten"], 5)

    def test_in_mid_search(self):
        world = self.world({
            "name": "climber", "facts": {"x": {"type": "int", "min": 0, "max": 999}},
            "actions": {"up": {"effects": ["x += 1"]}},
            "goals": {"top": {"wants": "x * x == 640000"}}}, plan_budget=100)
        world.spawn("climber", 1)
        world.step(2)
        self.assertEqual(world.call("agent.plan", id=1)["status"], "searching")
        self.assert_same_course(world, self.copy(world), 300)
        self.assertEqual(started(world.events), ["up"])

    def test_it_holds_overrides_history_and_events_that_wait_for_a_tick(self):
        world = self.world(worker(), DOOR)
        world.spawn("worker", 1)
        world.spawn("door", 2)
        world.step()
        world.call("agent.override", ids=[1], ban_goals=["wood"])
        world.call("agent.event", event="knock")
        copy = self.copy(world)
        self.assertEqual(copy.call("agent.history", id=2), world.call("agent.history", id=2))
        self.assert_same_course(world, copy, 2)
        self.assertEqual(started(copy.events), ["forage"])

    def test_it_holds_the_settings_clock_and_pause(self):
        world = self.world(clock="realtime", paused=True, tick_rate=12, seed=9, history=5,
                           facts={"later": "text"})
        world.step(3)
        self.assertEqual(without_use(self.copy(world).call("world.get")),
                         {**without_use(world.call("world.get")), "world": "copy"})

    def test_open_actions_keep_their_tokens_and_new_ones_differ(self):
        world = self.world(BAKER)
        world.spawn("baker", 1)
        start = world.step_until("action.start")
        copy = self.copy(world)
        tokens = set()
        for each in world, copy:
            self.assertEqual(each.report(start), [])
            tokens.add(each.step_until("action.start")["run"])
        self.assertEqual(ended(copy.events), [("pick_apple", "done")])
        self.assertEqual(len(tokens - {start["run"]}), 2)

    def test_it_holds_its_brains_and_leaves_the_library_alone(self):
        world = self.world(BAKER, {"name": "cook", "include": ["baker"]})
        world.spawn("cook", 1)
        other = self.serve("--workers", 1).connect()
        other.call("world.load", save=world.call("world.save")["save"])
        copy = World(other, "default")
        for each in world, copy:
            each.spawn("cook", 2)
        self.assert_same_course(world, copy, 5)
        self.assertEqual(other.call("brain.list")["brains"], [])

    def test_a_save_of_every_format_opens_and_runs(self):
        fixtures = sorted(FIXTURES.glob("save-*.txt"))
        self.assertTrue(fixtures)
        for fixture in fixtures:
            world = World(self.client, fixture.stem)
            loaded = world.call("world.load", save=fixture.read_text().strip())
            self.assertEqual((loaded["tick"], loaded["agents"], loaded["seed"]), (50, 10, 4))
            eaten = world.call("world.get")["facts"]["eaten"]
            open_runs = {action["run"] for action in world.call("world.attach")["running"]}
            runs = {event["run"] for event in of_type(world.step(200), "action.end")}
            self.assertTrue(open_runs and open_runs <= runs)
            self.assertGreater(world.call("world.get")["facts"]["eaten"], eaten)

    def test_damage_is_refused(self):
        text = hamlet(self, "original").call("world.save")["save"]
        save = base64.b64decode(text)
        for damaged, hint in [(save[:-1], "truncated"), (save[:20], "truncated"),
                              (save[:-1] + bytes([save[-1] ^ 1]), "corrupt"),
                              (save[:8] + b"\x02" + save[9:], "newer"), (b"hello", "not a")]:
            self.refused(None, "world.load", {"save": base64.b64encode(damaged).decode()}, INVALID,
                         "save", hint)
        self.refused(None, "world.load", {"save": text[:-1]}, INVALID, "save", "truncated")
        self.refused(None, "world.load", {}, INVALID, "save", "either")
        self.refused(None, "world.load", {"world": "original", "save": text}, EXISTS, "world")
        self.assertEqual(len(self.client.call("world.list")["worlds"]), 1)

    def test_a_save_cannot_get_round_the_limits(self):
        world = self.world()
        world.spawn("marker", count=20)
        save = world.call("world.save")["save"]
        self.limited(agents=10)
        self.refused(None, "world.load", {"save": save}, OVER_LIMIT, "save", "limits.agents")

    def test_names_need_a_data_folder(self):
        self.refused(self.world(), "world.save", {"name": "a"}, WRONG_STATE, "name", "--data")

    def test_named_saves(self):
        self.default_client = self.serve("--workers", 1, "--data", self.folder()).connect()
        world = hamlet(self, "original")
        world.step(20)
        self.assertNotIn("save", world.call("world.save", name="slot"))
        self.client.call("world.load", world="copy", name="slot")
        self.assert_same_course(world, World(self.client, "copy"), 20)
        self.refused(None, "world.load", {"name": "other"}, NOT_FOUND, "name")
        self.refused(world, "world.save", {"name": "../slot"}, INVALID, "name")


if __name__ == "__main__" and sys.argv[1:] == ["--write-fixture"]:
    write_fixture()
