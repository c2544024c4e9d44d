"""The skirmish example: two squads see, call for help, claim cover and fight."""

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
        self.assertAlmostEqual(math.dist(field.facts(scout)["position"], place), 22, delta=1)
        self.assertIn({"of": foe, "sense": "sight", "age": 0, "position": place,
                       "facts": {"hits": 0}}, field.agent(scout)["perceptions"])
        helpers = [start for start in of_type(field.step(4), "action.start", action="investigate")
                   if team(start["agent"]) == team(scout) and start["position"] == place]
        self.assertGreaterEqual(len(helpers), 3)
        for start in helpers:
            senses = {each["sense"] for each in field.agent(start["agent"])["perceptions"]}
            self.assertEqual(senses, {"radio"})

    def test_they_fight_from_cover_that_nobody_shares_until_one_squad_is_down(self):
        field, most_sheltered, felt = self.field, 0, False
        for _ in range(240):
            field.step(15)
            squads = field.call("agent.list", brain="skirmisher")["agents"]
            covers = [each["facts"]["cover"] for each in squads if each["facts"]["cover"]]
            self.assertEqual(len(covers), len(set(covers)))
            sheltered = [each["facts"] for each in squads if each["facts"]["sheltered"]]
            for facts in sheltered:
                self.assertLess(
                    math.dist(facts["position"], field.facts(facts["cover"])["position"]), 2)
            most_sheltered = max(most_sheltered, len(sheltered))
            felt |= any(known["sense"] == "pain" and known["facts"]["hits"]
                        for each in squads for known in each["perceptions"])
        self.assertGreaterEqual(most_sheltered, 4)
        self.assertTrue(felt)
        for shot in of_type(field.events, "action.start", action="shoot"):
            self.assertNotEqual(team(shot["agent"]), team(shot["target"]))
        self.assertEqual(len({team(each["id"]) for each in squads if each["facts"]["health"]}), 1)
        for down in of_type(field.events, "emit", name="down"):
            self.assertTrue(field.agent(down["agent"])["think"]["suspended"])
            later = [event for event in field.events if event["tick"] > down["tick"]]
            self.assertEqual(started(later, agent=down["agent"]), [])
