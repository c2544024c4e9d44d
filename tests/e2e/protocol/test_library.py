"""brain.*: the library, and upgrades of live agents."""

import copy

from harness import ended, of_type, started
from samples import (BAKER, CAT, DOOR, FORAGER, FORBIDDEN, INVALID, NOT_FOUND, OVER_LIMIT, THING,
                     MethodCase, hamlet, without_runs, worker)


def changed(brain, **sections):
    """A copy of the brain with more entries in some sections; None removes one."""
    brain = copy.deepcopy(brain)
    for section, entries in sections.items():
        merged = {**brain.get(section, {}), **entries}
        brain[section] = {name: value for name, value in merged.items() if value is not None}
    return brain


class Library(MethodCase):
    def test_put_get_and_delete(self):
        put = self.client.call("brain.put", brain=BAKER)
        self.assertEqual(put, {"name": "baker", "version": 1, "warnings": [], "outdated": []})
        self.assertEqual(self.client.call("brain.put", brain=BAKER), put)
        got = self.client.call("brain.get", name="baker")
        self.assertEqual((got["brain"], got["version"]), (BAKER, 1))
        self.refused(None, "brain.get", {"name": "bakr"}, NOT_FOUND, "name", "'baker'")
        self.client.call("brain.delete", name="baker")
        self.refused(None, "brain.get", {"name": "baker"}, NOT_FOUND, "name")
        self.refused(None, "brain.delete", {"name": "baker"}, NOT_FOUND, "name")

    def test_built_in_brains_can_be_read_but_not_deleted(self):
        got = self.client.call("brain.get", name="character_states")
        self.assertEqual((got["version"], got["brain"]["name"]), (0, "character_states"))
        self.refused(None, "brain.delete", {"name": "marker"}, FORBIDDEN, "name", "built in")

    def test_a_broken_brain_lists_its_errors_and_changes_nothing(self):
        self.client.call("brain.put", brain=BAKER)
        broken = changed(BAKER, actions={"bake": {"requires": "has_aple"}, "nap": {"cots": 1}})
        error = self.client.error("brain.put", brain=broken)
        self.assertEqual(error.code, INVALID)
        self.assertTrue(error.path.startswith("brain.actions."), error.path)
        self.assertEqual({found["path"] for found in error.data["errors"]},
                         {"actions.bake.requires", "actions.nap.cots"})
        self.assertEqual(self.client.call("brain.get", name="baker")["brain"], BAKER)

    def test_warnings_have_a_place(self):
        put = self.client.call("brain.put", brain=changed(BAKER, facts={"spare": 0}))
        self.assertEqual([warning["path"] for warning in put["warnings"]], ["facts.spare"])

    def test_includes_come_from_the_library(self):
        cook = {"name": "cook", "include": ["baker"], "actions": {"bake": {
            "requires": "has_apple", "effects": ["has_pie = true"]}}}
        self.assertIn("baker", self.client.error("brain.put", brain=cook).message)
        self.client.call("brain.put", brain=BAKER)
        self.client.call("brain.put", brain=cook)
        self.assertEqual(self.client.call("plan.solve", brain="cook")["cost"], 2)
        self.assertEqual(self.client.call("brain.get", name="cook")["brain"], cook)

    def test_the_list_is_paged_and_survives_a_deletion(self):
        for name in "ecabd":
            self.client.call("brain.put", brain={"name": name})
        first = self.client.call("brain.list", limit=2)
        self.assertEqual(first["brains"], [{"name": name, "version": 1} for name in "ab"])
        self.client.call("brain.delete", name="c")
        rest = self.client.call("brain.list", limit=2, cursor=first["cursor"])
        self.assertEqual([brain["name"] for brain in rest["brains"]], ["d", "e"])
        self.assertIsNone(rest["cursor"])
        self.refused(None, "brain.list", {"limit": 0}, INVALID, "limit")

    def test_limits(self):
        self.limited(brains=2, brain_bytes=2000, worlds=3)
        for name in "aba":
            self.client.call("brain.put", brain={"name": name})
        self.assertEqual(self.client.error("brain.put", brain={"name": "c"}).code, OVER_LIMIT)
        self.refused(None, "brain.put", {"brain": {"name": "a", "description": "x" * 2000}},
                     OVER_LIMIT, "brain", "limits.brain_bytes")
        self.refused(None, "brain.put", {"brain": {"name": "a"}, "worlds": ["w"] * 4},
                     OVER_LIMIT, "worlds", "limits.worlds")


class Upgrades(MethodCase):
    def test_a_world_keeps_its_version_unless_it_is_named(self):
        kept, named = self.world(THING, name="kept"), self.world(name="named")
        self.world(name="empty")
        for world in kept, named:
            world.spawn("thing", 1)
        put = self.client.call("brain.put", brain=changed(THING, facts={"age": 7}),
                               worlds=["named"])
        self.assertEqual(put["outdated"], ["kept"])
        kept.spawn("thing", 2)
        self.assertNotIn("age", kept.facts(2))
        self.assertEqual(named.facts(1)["age"], 7)

    def test_a_deleted_brain_lives_on_in_its_worlds(self):
        world = self.world(BAKER)
        world.spawn("baker", 1)
        self.assertEqual(self.client.call("brain.delete", name="baker")["worlds"], ["default"])
        world.spawn("baker", 2)
        self.assertEqual(started(world.step()), ["pick_apple"] * 2)
        self.refused(self.world(name="other"), "agent.spawn", {"brain": "baker", "count": 1},
                     NOT_FOUND, "brain")

    def test_facts_carry_over_by_name_and_type(self):
        world = self.world(THING)
        world.spawn("thing", "b")
        world.spawn("thing", "a", tags=["x"], facts={
            "heat": 80, "count": 5, "lit": True, "owner": "b", "position": [1, 2, 3]})
        world.call("world.set", facts={"gold": 4})
        newer = changed(THING, facts={"heat": {"type": "number", "max": 50}, "count": False,
                                      "lit": None, "age": 3})
        self.client.call("brain.put", brain=newer, worlds=["default"])
        agent = world.agent("a")
        wanted = {"heat": 50, "count": False, "age": 3, "owner": "b", "position": [1, 2, 3]}
        self.assertEqual({name: agent["facts"][name] for name in wanted}, wanted)
        self.assertNotIn("lit", agent["facts"])
        self.assertEqual(agent["tags"], ["x"])
        self.assertEqual(world.call("world.get")["facts"]["gold"], 4)

    def test_an_unchanged_action_goes_on_and_a_changed_one_is_cancelled(self):
        world = self.world(BAKER)
        world.spawn("baker", 1)
        start = world.step_until("action.start")
        self.client.call("brain.put", brain=changed(BAKER, facts={"age": 0}), worlds=["default"])
        events = world.step(10)
        self.assertEqual((started(events), ended(events)), ([], []))
        self.assertEqual(world.agent(1)["action"]["run"], start["run"])
        slower = changed(BAKER, actions={"pick_apple": {"effects": ["has_apple = true"]}})
        self.client.call("brain.put", brain=slower, worlds=["default"])
        self.assertEqual(world.report(start), [start["run"]])
        events = world.step(10)
        self.assertEqual(ended(events), [("pick_apple", "cancelled")])
        self.assertEqual(len(started(events)), 1)

    def test_a_patch_adds_a_state_under_a_live_agent(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.call("agent.transition", id=1, machine="latch", to="ajar")
        patch = [{"op": "add", "path": "/machines/latch/states/broken", "value": {}},
                 {"op": "add", "path": "/machines/latch/states/ajar/transitions/-",
                  "value": {"when": "knocks < 0", "to": "broken"}}]
        put = self.client.call("brain.patch", name="door", patch=patch, worlds=["default"])
        self.assertEqual((put["version"], put["outdated"]), (2, []))
        world.step(2)
        self.assertEqual(world.agent(1)["states"], {"latch": "ajar"})
        self.assertEqual(world.facts(1)["entries"], 1)
        world.set(1, knocks=-1)
        self.assertEqual(of_type(world.step(), "state")[0]["to"], "broken")

    def test_a_state_that_is_gone_restarts_its_machine(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.call("agent.transition", id=1, machine="latch", to="open")
        self.client.call("brain.patch", name="door", worlds=["default"], patch=[
            {"op": "remove", "path": "/machines/latch/states/open"},
            {"op": "remove", "path": "/machines/latch/states/ajar/next"}])
        world.step()
        self.assertEqual(world.agent(1)["states"], {"latch": "shut"})

    def test_a_machine_is_deleted_and_created_at_run_time(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.step()
        self.client.call("brain.patch", name="door", worlds=["default"],
                         patch=[{"op": "remove", "path": "/machines"}])
        world.step()
        self.assertEqual(world.agent(1)["states"], {})
        self.client.call("brain.patch", name="door", worlds=["default"], patch=[
            {"op": "add", "path": "/machines", "value": {"bell": {"states": {"quiet": {}}}}}])
        world.step()
        self.assertEqual(world.agent(1)["states"], {"bell": "quiet"})

    def test_a_bad_patch_changes_nothing(self):
        self.client.call("brain.put", brain=DOOR)
        for operation, path in [
                ({"op": "remove", "path": "/nothing"}, "patch[0].path"),
                ({"op": "replace", "path": "/name", "value": "gate"}, "patch"),
                ({"op": "add", "path": "/machines/latch/initial", "value": "shot"},
                 "brain.machines.latch.initial")]:
            error = self.client.error("brain.patch", name="door", patch=[operation])
            self.assertEqual(error.path, path)
        self.assertEqual(self.client.call("brain.get", name="door")["version"], 1)

    def test_an_upgrade_is_all_or_nothing(self):
        free = self.world(THING, {"name": "clock", "facts": {"age": 0}}, name="free")
        crowded = self.world(name="crowded")
        for world in free, crowded:
            world.spawn("thing", 1)
        crowded.spawn("clock", 2)
        before = free.hash()
        newer = changed(THING, facts={"age": False})
        self.refused(None, "brain.put", {"brain": newer, "worlds": ["free", "crowded"]},
                     INVALID, "worlds[1]", "age")
        self.refused(None, "brain.put", {"brain": newer, "worlds": ["free", "fre"]},
                     NOT_FOUND, "worlds[1]")
        self.assertEqual(free.hash(), before)
        self.assertEqual(self.client.call("brain.get", name="thing")["version"], 1)

    def test_an_upgrade_to_the_same_brain_changes_no_course(self):
        # An upgrade wakes agents, empties query caches and picks targets afresh, so this brain
        # always thinks, caches nothing and claims nothing.
        brain = changed(FORAGER, queries={"bushes": {"tag": "bush", "within": 30}},
                        think={"every": 0})
        del brain["actions"]["pick"]["claim"]
        upgraded, kept = (hamlet(self, name, brain) for name in ("upgraded", "kept"))

        def deeds(world):
            return [event for event in without_runs(world.step(7)) if event["type"] != "plan"]
        for _ in range(40):
            self.client.call("brain.put", brain=brain, worlds=["upgraded"])
            self.assertEqual(deeds(upgraded), deeds(kept))
        self.assertEqual(*(world.call("agent.list", fields=["facts", "states", "choices"])
                           for world in (upgraded, kept)))

    def test_enums_carry_over_by_label(self):
        world = self.world(THING)
        world.spawn("thing", 1, facts={"colour": "green"})
        world.spawn("thing", 2)
        world.call("world.set", facts={"weather": "rain"})
        colour = {"type": "enum", "values": ["green", "blue"], "default": "blue"}
        newer = changed(
            THING, facts={"colour": colour},
            world_facts={"weather": {"type": "enum", "values": ["rain", "snow", "sun"]},
                         "gold": True})
        self.client.call("brain.put", brain=newer, worlds=["default"])
        self.assertEqual([world.facts(agent)["colour"] for agent in (1, 2)], ["green", "blue"])
        self.assertEqual(world.call("world.get")["facts"], {"weather": "rain", "gold": True})

    def test_an_activated_planner_finishes_its_plan(self):
        brain = worker(activation="manual", replan="on_plan_complete")
        world = self.world(brain)
        world.spawn("worker", 1)
        world.call("agent.activate", ids=[1])
        start = world.step_until("action.start")
        self.client.call("brain.put", brain=changed(brain, facts={"age": 0}), worlds=["default"])
        self.assertEqual(ended(world.step(3)), [])
        world.report(start)
        self.assertEqual(started(world.step()), ["chop"])

    def test_bias_and_history_carry_over_by_name(self):
        world = self.world(CAT)
        world.spawn("cat", 1)
        world.step()
        world.call("agent.bias", ids=[1], option="rest", amount=1)
        world.step(2)
        history = world.call("agent.history", id=1)["history"]
        self.client.call("brain.patch", name="cat", worlds=["default"], patch=[
            {"op": "move", "from": "/utilities/mood/options/feed", "path": "/feed"},
            {"op": "move", "from": "/feed", "path": "/utilities/mood/options/feed"}])
        self.assertEqual(world.step(3), [])
        self.assertEqual(world.call("agent.history", id=1)["history"], history)
        self.assertEqual([(option["name"], option["bias"])
                          for option in world.call("agent.explain", id=1)["options"]],
                         [("rest", 1), ("feed", 0)])

    def test_events_that_wait_for_a_tick_outlive_their_brain(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.call("agent.event", event="knock")
        for _ in range(3):
            self.client.call("brain.put", brain={"name": "door"}, worlds=["default"])
        world.call("agent.remove", ids=[1])
        self.assertEqual([(event["to"], event["cause"]) for event in world.step()][1:],
                         [("ajar", "answer")])
