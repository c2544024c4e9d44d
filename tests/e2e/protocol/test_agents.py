"""Spawning, setting, reading, listing and removing agents; and action.report."""

import random

from harness import ended, started
from samples import (BAKER, CAT, DOOR, EXISTS, INVALID, NOT_FOUND, OVER_LIMIT, THING, MethodCase)


def ids_of(page):
    return [agent["id"] for agent in page["agents"]]


class Spawn(MethodCase):
    def test_a_new_agent_has_its_defaults(self):
        world = self.world(THING)
        world.spawn("thing", "a")
        self.assertEqual(world.agent("a"), {
            "id": "a", "brain": "thing", "tags": [], "states": {}, "choices": {}, "goal": None,
            "action": None, "actions": [],
            "facts": {"position": [0, 0, 0], "facing": [0, 0, 1], "speed": 1, "lit": False,
                      "heat": 0, "count": 2, "colour": "red", "home": [0, 0, 0], "owner": None}})

    def test_ids_are_echoed_as_they_were_spawned(self):
        world = self.world()
        ids = [7, "8", "76561198000000001", "007", 999999999999999, "é\"\n"]
        self.assertEqual(world.spawn("marker", *ids), ids)
        self.assertEqual([world.agent(name)["id"] for name in ("7", 8, 7.0)], [7, "8", 7])
        self.assertEqual(ids_of(world.call("agent.list")), ids)

    def test_counted_agents_pass_over_taken_ids(self):
        world = self.world()
        world.spawn("marker", 2, "3")
        fresh = world.spawn("marker", count=5)
        self.assertEqual(len(set(fresh) - {2, 3}), 5)
        self.assertEqual(world.spawn("marker", count=0), [])

    def test_an_area_scatters_by_the_seed(self):
        def positions(name, seed):
            world = self.world(name=name, seed=seed)
            world.spawn("marker", count=50, area={"min": [-1, 2, 3], "max": [1, 2, 9]})
            return [tuple(agent["facts"]["position"])
                    for agent in world.call("agent.list")["agents"]]
        spots = positions("a", 1)
        self.assertEqual(len(set(spots)), 50)
        self.assertTrue(all(-1 <= x <= 1 and y == 2 and 3 <= z <= 9 for x, y, z in spots))
        self.assertEqual(positions("b", 1), spots)
        self.assertNotEqual(positions("c", 2), spots)

    def test_a_fact_may_name_an_agent_of_the_same_request(self):
        world = self.world(THING)
        world.spawn("thing", "a", "b", facts={"owner": "b"})
        self.assertEqual(world.facts("a")["owner"], "b")

    def test_a_refused_spawn_leaves_no_agent_brain_or_tag(self):
        world = self.world(THING, {"name": "clash", "facts": {"heat": False}}, DOOR)
        world.spawn("thing", 1)
        for params, code, path, hint in [
                ({"ids": [2, "1"]}, EXISTS, "ids[1]", "exists"),
                ({"ids": [2, "2"]}, EXISTS, "ids[1]", "twice"),
                ({"ids": [2, 10 ** 15]}, INVALID, "ids[1]", ""),
                ({"ids": [2], "count": 1}, INVALID, "count", "either"),
                ({}, INVALID, "ids", "either"),
                ({"count": -1}, INVALID, "count", ""),
                ({"count": 10 ** 12}, OVER_LIMIT, "count", "limits.agents"),
                ({"count": 1, "facts": {"knoks": 1}}, INVALID, "facts.knoks", "'knocks'"),
                ({"count": 1, "tags": ["new"], "area": {"min": [0, 0, 0]}}, INVALID, "area", "max"),
                ({"count": 1, "area": {"min": [1, 0, 0], "max": [0, 0, 0]}}, INVALID, "area", ""),
                ({"count": 1, "brain": "dor"}, NOT_FOUND, "brain", "'door'")]:
            with self.subTest(params):
                self.refused(world, "agent.spawn", {"brain": "door", **params}, code, path, hint)
        self.assertIn("heat", world.error("agent.spawn", brain="clash", count=1).message)
        self.assertEqual(world.call("world.get")["brains"], {"thing": 1})

    def test_removal_nulls_references_and_lists_the_gone(self):
        world = self.world(THING)
        world.spawn("thing", "a", "b", facts={"owner": "b"})
        self.assertEqual(world.call("agent.remove", ids=["b", 9, "b"]), {"missing": [9]})
        self.refused(world, "agent.get", {"id": "b"}, NOT_FOUND, "id", "'b'")
        world.spawn("thing", "b")
        self.assertIsNone(world.facts("a")["owner"])
        self.assertEqual(world.call("world.get")["agents"], 2)

    def test_set_brain_ends_tasks_and_keeps_facts_tags_and_references(self):
        world = self.world(BAKER, THING, {**CAT, "facts": {"hunger": 60, "has_apple": False}})
        world.spawn("baker", 1, tags=["old"], facts={"has_apple": True, "position": [1, 2, 3]})
        world.spawn("thing", 2, facts={"owner": 1})
        world.step()
        self.refused(world, "agent.set_brain", {"ids": [1], "brain": "kat"}, NOT_FOUND, "brain")
        self.assertEqual(world.call("agent.set_brain", ids=[1, 5], brain="cat"), {"missing": [5]})
        events = world.step()
        self.assertEqual(ended(events), [("go_to_kitchen", "cancelled")])
        self.assertEqual(started(events), ["eat"])
        agent = world.agent(1)
        self.assertEqual((agent["brain"], agent["tags"], agent["choices"]),
                         ("cat", ["old"], {"mood": "feed"}))
        self.assertEqual((agent["facts"]["has_apple"], agent["facts"]["position"]),
                         (True, [1, 2, 3]))
        self.assertEqual(world.facts(2)["owner"], 1)
        self.assertEqual(ids_of(world.call("agent.list")), [1, 2])

    def test_set_brain_to_the_same_one_restarts_the_mind(self):
        world = self.world(DOOR)
        world.spawn("door", 1)
        world.call("agent.event", event="knock")
        world.call("agent.set_brain", ids=[1, 1], brain="door")
        world.step()
        self.assertEqual((world.agent(1)["states"], world.facts(1)["knocks"]),
                         ({"latch": "shut"}, 1))


class Set(MethodCase):
    def setUp(self):
        self.things = self.world(THING)
        self.things.spawn("thing", 1, 2, "c")

    def test_every_type_round_trips(self):
        facts = {"lit": True, "heat": 0.1, "count": 4, "colour": "green", "home": [0.1, -2, 1e10],
                 "owner": "c"}
        self.things.set(1, **facts)
        self.assertEqual({name: self.things.facts(1)[name] for name in facts}, facts)

    def test_values_clamp_and_a_gone_agent_is_null(self):
        self.things.set(1, owner=2)
        self.things.set(1, heat=1000, count=42.0, owner="nobody")
        facts = self.things.facts(1)
        self.assertEqual((facts["heat"], facts["count"], facts["owner"]), (100, 9, None))

    def test_gone_ids_are_listed_and_the_rest_applies(self):
        rows = [{"id": 9, "facts": {"heat": 1}}, {"id": 1, "facts": {"heat": 2}}, {"id": "x"}]
        self.assertEqual(self.things.call("agent.set", agents=rows), {"missing": [9, "x"]})
        result = self.things.call("agent.set", ids=["x", 2], columns={"heat": [3, 400]})
        self.assertEqual(result, {"missing": ["x"]})
        self.assertEqual([self.things.facts(name)["heat"] for name in (1, 2)], [2, 100])

    def test_tags_are_replaced_then_added_then_removed(self):
        def after(**row):
            self.things.call("agent.set", agents=[{"id": 1, **row}])
            return sorted(self.things.agent(1)["tags"])
        self.assertEqual(after(add_tags=["a.b", "c"]), ["a.b", "c"])
        self.assertEqual(after(remove_tags=["c", "never"]), ["a.b"])
        self.assertEqual(after(tags=["d", "e"], add_tags=["f"], remove_tags=["e"]), ["d", "f"])
        self.assertEqual(after(tags=[]), [])

    def test_a_bad_row_changes_nothing(self):
        for row, path, hint in [
                ({"facts": {"haet": 1}}, "facts.haet", "'heat'"),
                ({"facts": {"heat": "1"}}, "facts.heat", ""),
                ({"facts": {"heat": None}}, "facts.heat", ""),
                ({"facts": {"lit": 1}}, "facts.lit", ""),
                ({"facts": {"count": 1.5}}, "facts.count", ""),
                ({"facts": {"colour": "gren"}}, "facts.colour", "'green'"),
                ({"facts": {"home": [1, 2]}}, "facts.home", ""),
                ({"facts": {"owner": True}}, "facts.owner", ""),
                ({"facts": []}, "facts", ""),
                ({"fact": {}}, "fact", "'facts'"),
                ({"add_tags": ["a", 1]}, "add_tags[1]", ""),
                ({"add_tags": ["a", "b..c"]}, "add_tags[1]", ""),
                ({"id": None}, "id", "")]:
            rows = [{"id": 1, "facts": {"heat": 5}, "add_tags": ["t"]}, {"id": 2, **row}]
            with self.subTest(row):
                self.refused(self.things, "agent.set", {"agents": rows}, INVALID,
                             "agents[1]." + path, hint)

    def test_a_bad_column_changes_nothing(self):
        self.things.spawn("marker", "m")
        for ids, columns, path in [
                ([1, 2], {"count": [1]}, "columns.count"),
                ([1, 2], {"count": [1, 2, 3]}, "columns.count"),
                ([1, 2], {"count": [1, True]}, "columns.count[1]"),
                ([1, 2], {"count": 1}, "columns.count"),
                ([1, "m"], {"count": [1, 2]}, "columns.count"),
                ([1, ""], {}, "ids[1]")]:
            params = {"ids": ids, "columns": {"speed": [3, 4], **columns}}
            with self.subTest(params):
                self.refused(self.things, "agent.set", params, INVALID, path)
        self.refused(self.things, "agent.set", {"ids": [1]}, INVALID, "columns")
        self.refused(self.things, "agent.set", {}, INVALID, "agents")

    def test_columns_and_rows_agree(self):
        draw = random.Random(5)
        other = {"name": "other", "facts": {"age": 0, **dict(reversed(THING["facts"].items()))}}
        by_row, by_column = self.world(other, name="rows"), self.world(name="columns")
        makers = {"lit": lambda: draw.random() < 0.5, "heat": lambda: draw.uniform(-9, 120),
                  "speed": lambda: draw.choice([-0.0, 2]),
                  "count": lambda: draw.randint(-2, 12), "owner": lambda: draw.randrange(160),
                  "colour": lambda: draw.choice(["red", "green"]),
                  "position": lambda: [draw.random() for _ in range(3)]}
        for world in by_row, by_column:
            world.spawn("thing", *range(0, 140, 2))
            world.spawn("other", *range(1, 140, 2))
        for _ in range(10):
            ids = draw.choices(range(160), k=100)
            columns = {name: [make() for _ in ids] for name, make in makers.items()}
            rows = [{"id": agent, "facts": {name: columns[name][row] for name in columns}}
                    for row, agent in enumerate(ids)]
            self.assertEqual(by_column.call("agent.set", ids=ids, columns=columns),
                             by_row.call("agent.set", agents=rows))
            self.assertEqual(by_column.call("agent.list"), by_row.call("agent.list"))
        self.assertEqual(by_column.hash(), by_row.hash())


class TagLimit(MethodCase):
    def test_it_counts_all_the_rows_together(self):
        self.limited(tags=64)
        world = self.world()
        ids = world.spawn("marker", count=70)
        rows = [{"id": agent, "add_tags": [f"t{agent}"]} for agent in ids]
        self.refused(world, "agent.set", {"agents": rows}, OVER_LIMIT, "agents")


class List(MethodCase):
    def setUp(self):
        self.crowd = self.world(THING, DOOR)
        self.crowd.spawn("thing", 1, 2, tags=["red.dark"], facts={"heat": 50})
        self.crowd.spawn("marker", 3, tags=["red"])
        self.crowd.spawn("thing", 4)

    def listed(self, **params):
        return ids_of(self.crowd.call("agent.list", **params))

    def test_filters(self):
        self.assertEqual(self.listed(brain="thing"), [1, 2, 4])
        self.assertEqual(self.listed(brain="door"), [])
        self.assertEqual(self.listed(tag="red"), [1, 2, 3])
        self.assertEqual(self.listed(tag="blue"), [])
        self.assertEqual(self.listed(where="heat < 10"), [4])
        self.assertEqual(self.listed(where="speed == 1", tag="red", brain="marker"), [3])

    def test_bad_filters(self):
        for params, code, path, hint in [
                ({"where": "haet > 1"}, INVALID, "where", "'heat'"),
                ({"where": "heat > 1", "brain": "marker"}, INVALID, "where", "heat"),
                ({"where": "random() > 0"}, INVALID, "where", "random"),
                ({"brain": "thin"}, NOT_FOUND, "brain", "'thing'"),
                ({"fields": ["tags", "haet"]}, INVALID, "fields[1]", "'heat'"),
                ({"cursor": "-1"}, INVALID, "cursor", "")]:
            self.refused(self.crowd, "agent.list", params, code, path, hint)

    def test_fields(self):
        page = self.crowd.call("agent.list", fields=["brain", "heat", "facts.heat"], tag="red")
        self.assertEqual(page["agents"][1:], [{"id": 2, "brain": "thing", "facts": {"heat": 50}},
                                              {"id": 3, "brain": "marker", "facts": {}}])
        self.assertEqual(self.crowd.call("agent.get", id=1, fields=[]), {"id": 1})

    def test_the_last_page_has_no_cursor(self):
        self.assertIsNone(self.crowd.call("agent.list", limit=3, tag="red")["cursor"])

    def test_paging_under_churn_meets_every_survivor_once(self):
        draw = random.Random(3)
        alive = [1, 2, 3, 4] + self.crowd.spawn("marker", *range(10, 300))
        seen, cursor = [], None
        for newcomer in range(1000, 2000):
            page = self.crowd.call("agent.list", limit=17, cursor=cursor, fields=[])
            seen, cursor = seen + ids_of(page), page["cursor"]
            if cursor is None:
                break
            gone = draw.sample(alive, 5)
            self.crowd.call("agent.remove", ids=gone)
            alive = [agent for agent in alive if agent not in gone]
            alive += self.crowd.spawn("thing", newcomer)
        self.assertEqual(seen, sorted(set(seen)))
        self.assertLessEqual(set(alive), set(seen))


class PageLimit(MethodCase):
    def test_a_larger_limit_gives_a_full_page(self):
        self.limited(page_items=10)
        world = self.world()
        world.spawn("marker", count=11)
        page = world.call("agent.list", limit=500)
        self.assertEqual(len(page["agents"]), 10)
        self.assertEqual(len(world.call("agent.list", cursor=page["cursor"])["agents"]), 1)


class Report(MethodCase):
    def setUp(self):
        self.bakery = self.world(BAKER)
        self.bakery.spawn("baker", 1)
        self.start = self.bakery.step_until("action.start")

    def test_get_shows_the_running_action(self):
        agent = self.bakery.agent(1)
        self.assertEqual(agent["action"], {"name": "pick_apple", "run": self.start["run"]})
        self.assertEqual(agent["goal"], "pie")

    def test_effects_apply_at_once_and_then_facts(self):
        self.assertEqual(self.bakery.report(self.start, in_kitchen=True), [])
        agent = self.bakery.agent(1)
        self.assertEqual((agent["facts"]["has_apple"], agent["facts"]["in_kitchen"]), (True, True))
        self.assertIsNone(agent["action"])
        self.assertEqual(ended(self.bakery.step()[:1]), [("pick_apple", "done")])

    def test_a_failure_has_no_effects(self):
        self.bakery.report(self.start, "failed", speed=2)
        facts = self.bakery.facts(1)
        self.assertEqual((facts["has_apple"], facts["speed"]), (False, 2))

    def test_stale_reports_change_nothing(self):
        self.bakery.spawn("baker", 2)
        before = self.bakery.hash()
        for wrong in {"run": "nonsense"}, {"agent": 2}, {"agent": "gone"}:
            start = {**self.start, **wrong}
            self.assertEqual(self.bakery.report(start, speed=9), [start["run"]])
        self.assertEqual(self.bakery.hash(), before)

    def test_the_second_of_two_equal_reports_is_stale(self):
        report = {"agent": 1, "run": self.start["run"], "result": "done"}
        self.assertEqual(self.bakery.call("action.report", reports=[report, report]),
                         {"stale": [self.start["run"]]})

    def test_a_bad_report_stops_the_good_ones(self):
        good = {"agent": 1, "run": self.start["run"], "result": "done"}
        for bad, path in [({"result": "cancelled"}, "result"), ({"run": 5}, "run"),
                          ({"facts": {"pie": True}}, "facts.pie")]:
            self.refused(self.bakery, "action.report", {"reports": [good, {**good, **bad}]},
                         INVALID, "reports[1]." + path)
