"""Ids as values: the order of spawns does not matter, and an unknown id is never silently null."""

import itertools

from harness import Case, World, clockwork

AGENT = {"type": "agent"}
LINK = {"name": "link", "facts": {"next": AGENT, "heard": AGENT}, "world_facts": {"boss": AGENT},
        "pair_facts": {"with": AGENT}, "senses": {"sight": {"forget_after": 9}},
        "events": {"meet": {"who": AGENT}}, "actions": {"idle": {"effects": ["next = null"]}},
        "goals": {"alone": {"wants": "next == null"}},
        "machines": {"life": {"states": {"on": {"transitions": [
            {"on": "meet", "to": "on", "then": ["heard = event.who"]}]}}}}, "run": "life"}


def link(name, to=None):
    return {"brain": "link", "ids": [name], "facts": {"next": to}}


class References(Case):
    def scenario(self, **keys):
        folder = self.folder()
        self.write("link.json", LINK, folder)
        return self.write("s.json", {"clock": "manual", "tick_rate": 1, "brains": ["link.json"],
                                     **keys}, folder)

    def start(self, **keys):
        self.daemon = self.serve(self.scenario(**keys))
        return World(self.daemon.connect(), "default")

    def test_a_ring_closes_wherever_its_agents_are_spawned(self):
        times = list(itertools.product([None, 0, 2], repeat=3))
        keys = {"spawn": [], "timeline": [], "facts": {"boss": "26.2"}}
        for ring, whens in enumerate(times):
            for place, when in enumerate(whens):
                spawn = link(f"{ring}.{place}", f"{ring}.{(place + 1) % 3}")
                if when is None:
                    keys["spawn"].append(spawn)
                else:
                    keys["timeline"].append({"at": when, "spawn": spawn})
        world = self.start(**keys)
        self.assertEqual(world.facts("0.0")["next"], "0.1")
        world.step()
        world.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        for each in world, World(world.client, "copy"):
            each.step(2)
            for ring, place in itertools.product(range(len(times)), range(3)):
                self.assertEqual(each.facts(f"{ring}.{place}")["next"], f"{ring}.{(place + 1) % 3}")
            self.assertEqual(each.call("world.get")["facts"], {"boss": "26.2"})

    def test_entries_of_one_tick_see_all_of_its_spawns(self):
        world = self.start(spawn=[link("a", 2)], timeline=[
            {"at": 1, "send": {"event": "meet", "ids": ["a"], "data": {"who": "b"}}},
            {"at": 1, "spawn": {"brain": "link", "count": 2, "facts": {"next": "b"}}},
            {"at": 1, "spawn": link("b")}])
        world.step(2)
        self.assertEqual([world.facts("a")["heard"], world.facts("a")["next"],
                          world.facts(1)["next"]], ["b", 2, "b"])

    def test_a_value_that_comes_too_early_to_be_kept_is_logged(self):
        self.start(spawn=[link("a")], timeline=[
            {"at": 1, "send": {"event": "meet", "data": {"who": "b"}}},
            {"at": 5, "spawn": link("b")}]).step(2)
        self.daemon.stop()
        self.assertIn('"b" does not exist now', self.daemon.log())

    def test_an_id_that_is_never_spawned_is_an_error(self):
        for unknown in "bobb", 99:
            path = self.scenario(
                facts={"boss": unknown}, spawn=[link("bob"), link("a", unknown)],
                timeline=[{"at": 1, "spawn": {"brain": "link", "count": 2,
                                              "facts": {"next": unknown}}},
                          {"at": 1, "send": {"event": "meet", "data": {"who": unknown}}}])
            done = clockwork("check", path, status=1)
            for place in ("facts.boss", "spawn[1].facts.next", "timeline[0].spawn.facts.next",
                          "timeline[1].send.data.who"):
                self.assertIn(f"{place}: the scenario never spawns the agent '{unknown}'",
                              done.stdout + done.stderr)
            self.assertIn("never spawns", clockwork("run", path, "--ticks", 1, status=2).stderr)

    def test_a_spawn_may_name_its_own_agents(self):
        world = self.world(LINK, facts={"boss": "b"})
        result = world.call("agent.spawn", brain="link", ids=["a", "b"], facts={"next": "b"})
        self.assertEqual((result["missing"], world.facts("a")["next"]), ([], "b"))
        self.assertEqual(world.call("world.get")["facts"], {"boss": "b"})
        world = self.world(LINK, name="other", facts={"boss": "z"})
        self.assertEqual(world.call("agent.spawn", **link("a"))["missing"], ["z"])

    def test_every_request_lists_unknown_values_once(self):
        world = self.world(LINK)
        world.spawn("link", "a", "b")
        facts = {"next": "z", "heard": "z"}
        for method, params in [
                ("agent.spawn", {"brain": "link", "count": 2, "facts": facts}),
                ("agent.set", {"agents": [{"id": "a", "facts": facts}, {"id": "z"}]}),
                ("agent.set", {"ids": ["a", "b"], "columns": {"next": ["z", None]}}),
                ("action.report", {"reports": [
                    {"agent": "a", "run": "x", "result": "done", "facts": facts}]}),
                ("world.set", {"facts": {"boss": "z"}}),
                ("agent.event", {"event": "meet", "data": {"who": "z"}}),
                ("agent.perceive", {"perceptions": [
                    {"id": "a", "of": "b", "sense": "sight", "facts": {"with": "z"}}]}),
                ("plan.solve", {"id": "a", "facts": facts})]:
            self.assertEqual(world.call(method, **params)["missing"], ["z"], method)
