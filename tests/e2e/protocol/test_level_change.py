"""What a game needs to change level, and to write exactly once: export, detach and sequence."""

from harness import Case, World, of_type

COMPANION = {
    "name": "companion",
    "facts": {"gifts": {"type": "int"}, "friend": {"type": "agent"},
              "bag": {"type": "map", "keys": ["wood", "ore"], "of": {"type": "int"}}},
    "world_facts": {"followers": {"type": "int"}},
    "run": "life",
    "actions": {"trail": {}},
    "machines": {
        "life": {"initial": "stranger", "states": {
            "stranger": {"on_enter": ["emit('hello')"]},
            "loyal": {"run": "pace", "on_enter": ["gifts += 1", "world.followers += 1"]}}},
        "pace": {"initial": "rest", "states": {"rest": {}, "follow": {"run": "trail"}}}}}


class Exports(Case):
    def exported(self):
        town = self.world(COMPANION, name="town")
        town.spawn("marker", "hero")
        town.spawn("companion", "dog", tags=["pet"], facts={"friend": "hero", "bag": {"ore": 3}})
        town.step()
        town.call("agent.transition", id="dog", machine="life", to="loyal")
        town.call("agent.transition", id="dog", machine="pace", to="follow")
        return town, town.call("agent.export", id="dog")["agent"]

    def test_a_companion_keeps_its_facts_tags_and_states(self):
        town, dog = self.exported()
        cave = self.world(name="cave")
        cave.spawn("marker", "hero")
        self.assertEqual(cave.call("agent.import", agent=dog), {"restarted": [], "missing": []})
        events = cave.step()
        for member in "facts", "tags", "states":
            self.assertEqual(cave.agent("dog")[member], town.agent("dog")[member])
        self.assertEqual(cave.facts("dog")["gifts"], 1)
        self.assertEqual(cave.call("world.get")["facts"]["followers"], 1)
        self.assertEqual(of_type(events, "emit"), [])
        self.assertEqual(len(of_type(events, "action.start", action="trail")), 1)

    def test_a_friend_that_stayed_behind_is_missing(self):
        _, dog = self.exported()
        self.assertEqual(self.world(name="cave").call("agent.import", agent=dog)["missing"],
                         ["hero"])

    def test_a_bad_import_changes_nothing(self):
        town, dog = self.exported()
        before = town.hash()
        for change, path in [({}, "agent.id"), ({"id": 1, "format": 2}, "agent.format"),
                             ({"id": 1, "states": {"life": "lyoal"}}, "agent.states.life"),
                             ({"id": 1, "facts": {"gifts": 0.5}}, "agent.facts.gifts"),
                             ({"id": 1, "brain": "nobody"}, "agent.brain")]:
            self.assertEqual(town.error("agent.import", agent={**dog, **change}).path, path)
        self.assertEqual(town.hash(), before)


class Games(Case):
    def test_a_game_that_detached_is_a_tool_again_and_its_predecessor_stays_fenced(self):
        first = self.world()
        first.call("world.attach")
        second, third = (World(self.default_daemon.connect(), "default") for _ in range(2))
        second.call("world.attach")
        self.assertEqual([each.call("world.detach")["detached"] for each in (first, second)],
                         [False, True])
        self.assertEqual(first.error("agent.spawn", brain="marker", count=1).code, -32005)
        third.call("world.attach")
        self.assertEqual(second.spawn("marker", "late"), ["late"])

    def test_attach_gives_the_last_write_that_applied_also_after_restarts(self):
        data = self.folder()
        daemon = self.serve("--data", data)
        daemon.connect().call("world.create", clock="manual")
        world = World(daemon.connect(), "default")
        lease = world.call("world.attach")["lease"]
        for sequence in 3, 8:
            world.call("agent.spawn", brain="marker", ids=[sequence], sequence=sequence)
            world.error("agent.spawn", brain="marker", ids=[sequence], sequence=sequence + 1)
            (daemon.kill if sequence == 3 else daemon.stop)()
            daemon = self.serve("--data", data)
            world = World(daemon.connect(), "default")
            self.assertEqual(world.call("world.attach", lease=lease)["sequence"], sequence)
        self.assertEqual(world.error("agent.remove", ids=[3], sequence=0).path, "sequence")
        self.assertEqual(world.call("world.attach")["sequence"], 0)
