"""The skirmish example: two squads see, call for help, fight and take cover."""

import math

from acting import check_runs
from harness import ROOT, Case, World, of_type, read_scenario, started


def team(agent):
    return agent.rstrip("0123456789")


class Skirmish(Case):
    def setUp(self):
        scenario = read_scenario(ROOT / "config" / "scenarios" / "skirmish.json")
        daemon = self.serve(self.write("scenario.json", {**scenario, "clock": "manual"}))
        self.field = World(daemon.connect(), "skirmish")
        self.addCleanup(check_runs, self.field.events)

    def test_the_first_to_see_a_foe_calls_its_squad_there(self):
        field = self.field
        contact = field.step_until("emit", name="contact")
        scout, foe = contact["agent"], contact["data"]["foe"]
        self.assertNotEqual(team(scout), team(foe))
        place = field.facts(foe)["position"]
        self.assertLess(math.dist(field.facts(scout)["position"], place), 22.5)
        self.assertTrue(self.sees(field.facts(scout)["position"], place))
        self.assertIn({"of": foe, "sense": "sight", "age": 0, "position": place,
                       "facts": {"hits": 0}}, field.agent(scout)["perceptions"])
        helpers = [start for start in of_type(field.step(4), "action.start", action="investigate")
                   if team(start["agent"]) == team(scout) and start["position"] == place]
        self.assertGreaterEqual(len(helpers), 3)
        for start in helpers:
            senses = {each["sense"] for each in field.agent(start["agent"])["perceptions"]}
            self.assertEqual(senses, {"radio"})

    def sees(self, first, second):
        return self.field.call("level.trace", **{"from": first, "to": second})["visible"]

    def test_they_reload_behind_walls_and_fight_until_one_squad_is_down(self):
        field, felt, squads, hidden = self.field, False, [], []
        while len({team(each["id"]) for each in squads if each["facts"]["health"]}) != 1:
            self.assertLess(field.call("world.get", hash=False)["tick"], 9000)
            events = field.step(3)
            squads = field.call("agent.list", brain="skirmisher")["agents"]
            covers = [each["facts"]["cover"] for each in squads if each["facts"]["cover"]]
            self.assertEqual(len(covers), len(set(covers)))
            for start in of_type(events, "action.start", action="take_cover"):
                foe = field.facts(field.facts(start["agent"])["foe"])
                hidden.append(not self.sees(foe["position"], start["position"]))
            felt |= any(known["sense"] == "pain" and known["facts"]["hits"]
                        for each in squads for known in each["perceptions"])
        self.assertGreaterEqual(len(hidden), 8)
        # A foe may have moved since it was last seen.
        self.assertGreaterEqual(sum(hidden), 0.85 * len(hidden))
        field.step(30)
        self.assertTrue(felt)
        self.assertLess(len(started(field.events, action="march")), 500)
        for shot in of_type(field.events, "action.start", action="shoot"):
            self.assertNotEqual(team(shot["agent"]), team(shot["target"]))
        for down in of_type(field.events, "emit", name="down"):
            self.assertTrue(field.agent(down["agent"])["think"]["suspended"])
            later = [event for event in field.events if event["tick"] > down["tick"]]
            self.assertEqual(started(later, agent=down["agent"]), [])
