"""`partial`: a bad write is listed, and every other applies."""

from harness import Case

SOLDIER = {"name": "soldier", "facts": {"hp": 100, "ammo": {"type": "int"}},
           "actions": {"load": {"effects": ["ammo += 1"]}}, "run": "load"}


def places(result):
    return [(each["path"], each.get("id")) for each in result["rejected"]]


class Partial(Case):
    def setUp(self):
        self.squad = self.world(SOLDIER)
        self.squad.spawn("soldier", 1, 2, 3)

    def values(self, fact):
        return [self.squad.facts(agent)[fact] for agent in (1, 2, 3)]

    def test_each_bad_row_is_rejected_as_it_would_have_failed(self):
        for bad in [{"facts": {"ammo": 1.5}}, {"facts": {"gone": 1}}, {"facts": {"ammo": {}}},
                    {"facts": {"position": [1e39, 0, 0]}}, {"facts": 1}, {"tags": 1}, {"tag": []},
                    {"add_tags": ["a..b"]}, {"remove_tags": [1]}, {"id": ""}, {"id": "x" * 300}]:
            rows = [{"id": 1, "facts": {"ammo": 7}}, {"id": 2, **bad},
                    {"id": 3, "facts": {"ammo": 8}}]
            self.squad.call("agent.set", ids=[1, 3], columns={"ammo": [0, 0]})
            error = self.squad.error("agent.set", agents=rows)
            self.assertEqual(self.values("ammo"), [0, 0, 0])
            rejected, = self.squad.call("agent.set", agents=rows, partial=True)["rejected"]
            self.assertEqual([rejected[key] for key in ("code", "message", "path")],
                             [error.code, error.message, error.path])
            self.assertEqual(self.values("ammo"), [7, 0, 8])

    def test_the_rest_of_a_row_applies(self):
        result = self.squad.call("agent.set", partial=True, agents=[
            {"id": 2, "facts": {"ammo": 1.5, "hp": 0}, "add_tags": ["", 1, "hurt"]}])
        self.assertEqual(len(result["rejected"]), 3)
        self.assertEqual(self.values("hp"), [100, 0, 100])
        self.assertEqual(self.squad.agent(2)["tags"], ["hurt"])

    def test_columns(self):
        self.squad.spawn("marker", "post")
        result = self.squad.call("agent.set", partial=True, ids=[1, 2, "", "post", 9], columns={
            "ammo": [1.5, 2, 3, 4, 5], "speed": [7], "hp": [0] * 5})
        self.assertEqual([place for place in places(result) if "speed" not in place[0]], [
            ("ids[2]", None), ("columns.ammo[0]", 1), ("columns.ammo[3]", "post"),
            ("columns.hp[3]", "post")])
        self.assertIn(("columns.speed", None), places(result))
        self.assertEqual((result["missing"], self.values("ammo"), self.values("hp"),
                          self.values("speed")), ([9], [0, 2, 0], [0, 0, 100], [1, 1, 1]))

    def test_a_bad_report_or_fact_drops_no_other(self):
        reports = [{"agent": start["agent"], "run": start["run"], "result": "done"}
                   for start in self.squad.step() if start["type"] == "action.start"]
        reports[0].update(facts={"gone": 1, "hp": 5})
        reports[1].update(result="won")
        result = self.squad.call("action.report", reports=reports, partial=True)
        self.assertEqual(places(result), [("reports[0].facts.gone", 1), ("reports[1].result", 2)])
        self.assertEqual((result["stale"], self.values("ammo"), self.values("hp")),
                         ([], [1, 0, 1], [5, 100, 100]))

    def test_the_list_is_bounded(self):
        result = self.squad.call("agent.set", partial=True,
                                 agents=[{"id": 1, "facts": {"x": 1}}] * 30000 +
                                 [{"id": 1, "facts": {"hp": 1}}])
        self.assertTrue(result["truncated"])
        self.assertEqual(self.values("hp")[0], 1)
