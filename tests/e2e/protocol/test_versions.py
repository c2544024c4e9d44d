"""The versions that the library keeps of a brain: canaries, rollouts and rollbacks."""

import random

from harness import Case, World

NOT_FOUND, WRONG_STATE = -32001, -32006


def cow(mark):
    return {"name": "cow", "facts": {"milk": 0, f"mark{mark}": True}}


class Versions(Case):
    def herd(self, *names):
        for name in names:
            self.world(name=name).spawn("cow", 1, facts={"milk": 5})

    def running(self, **params):
        versions = self.client.call("brain.get", name="cow", **params)["versions"]
        return [(entry["version"], entry["worlds"]) for entry in versions]

    def test_a_canary_is_rolled_out_and_back(self):
        call = self.client.call
        call("brain.put", brain=cow(1))
        self.herd("a", "b")
        put = call("brain.put", brain=cow(2), worlds=["a"], default=False)
        self.assertEqual((put["version"], put["outdated"]), (2, ["b"]))
        self.herd("c")
        self.assertEqual(self.running(), [(2, ["a"]), (1, ["b", "c"])])
        for params, version in ({}, 1), ({"world": "a"}, 2), ({"version": 2}, 2):
            got = call("brain.get", name="cow", **params)
            self.assertEqual((got["version"], got["default_version"], got["brain"]),
                             (version, 1, cow(version)))
        applied = call("brain.apply", name="cow", version=2, worlds=["b", "ended", "b", "a"])
        self.assertEqual((applied["worlds"], applied["missing"], applied["outdated"]),
                         (["b"], ["ended"], ["c"]))
        for version, changed in (2, ["c"]), (1, ["a", "b", "c"]):
            applied = call("brain.apply", name="cow", version=version, worlds="all")
            self.assertEqual(applied["worlds"], changed)
            self.assertEqual(call("brain.list")["brains"], [{"name": "cow", "version": version}])
        self.assertEqual(World(self.client, "a").facts(1)["milk"], 5)
        self.assertEqual(call("brain.put", brain=cow(3))["version"], 3)

    def test_the_same_text_changes_nothing(self):
        self.client.call("brain.put", brain=cow(1))
        self.herd("a")
        world = World(self.client, "a")
        world.step(2)
        before = world.call("world.get")["hash"]
        put = self.client.call("brain.put", brain=cow(1), worlds=["a"])
        self.assertEqual((put["version"], put["outdated"], self.running()), (1, [], [(1, ["a"])]))
        self.assertEqual(world.call("world.get")["hash"], before)

    def test_renames_within_one_text_are_replayed(self):
        arguments = "--data", self.folder()
        daemon = self.serve(*arguments)
        self.default_client = daemon.connect()
        brain = {"name": "cow", "facts": {"milk": 0, "hay": 0}}
        self.client.call("brain.put", brain=brain)
        self.herd("a")
        self.client.call("brain.put", brain=brain, worlds=["a"],
                         renames={"facts": {"milk": "hay", "hay": "milk"}})
        daemon.kill()
        self.assertEqual(World(self.serve(*arguments).connect(), "a").facts(1)["hay"], 5)

    def test_a_changed_include_makes_the_same_text_a_new_version(self):
        for version in 1, 2:
            self.client.call("brain.put", brain=cow(version))
            put = self.client.call("brain.put", brain={"name": "calf", "include": ["cow"]})
            self.assertEqual(put["version"], version)

    def test_expect_version_refuses_to_overwrite_another_edit(self):
        self.assertEqual(self.client.error("brain.put", brain=cow(1), expect_version=1).code,
                         WRONG_STATE)
        self.client.call("brain.put", brain=cow(1), expect_version=0)
        self.client.call("brain.put", brain=cow(2), expect_version=1)
        for method, params in ("put", {"brain": cow(3)}), ("patch", {"name": "cow", "patch": []}):
            for expected in 0, 1, 3:
                error = self.client.error(f"brain.{method}", expect_version=expected, **params)
                self.assertEqual((error.code, error.path, error.data["version"]),
                                 (WRONG_STATE, "expect_version", 2))
        self.assertEqual(self.running(), [(2, []), (1, [])])

    def test_a_rollout_that_one_world_refuses_changes_none(self):
        self.client.call("brain.put", brain=cow(1))
        self.client.call("brain.put", brain={"name": "goat", "facts": {"mark2": [0, 0, 0]}})
        self.herd("a", "b")
        World(self.client, "b").spawn("goat", 2)
        self.client.call("brain.put", brain=cow(2), default=False)
        error = self.client.error("brain.apply", name="cow", version=2, worlds="all")
        self.assertIn("world 'b'", error.message)
        self.assertEqual(self.running(), [(2, []), (1, ["a", "b"])])
        self.assertEqual(self.client.call("brain.get", name="cow")["version"], 1)

    def test_a_rollout_to_all_respects_fences(self):
        daemon = self.serve()
        old, new = daemon.connect(), daemon.connect()
        old.call("brain.put", brain=cow(1))
        old.call("world.create")
        old.call("world.attach")
        new.call("world.attach")
        self.assertEqual(old.error("brain.apply", name="cow", worlds="all").code, -32005)

    def test_a_world_can_outlive_its_version(self):
        self.client.call("brain.put", brain=cow(1))
        self.herd("a")
        self.client.call("brain.delete", name="cow")
        got = self.client.call("brain.get", name="cow", world="a")
        self.assertEqual((got["version"], got["versions"], got["brain"]["facts"]),
                         (None, [], cow(1)["facts"]))
        self.assertEqual(self.client.error("brain.get", name="cow", version=1).code, NOT_FOUND)

    def test_random_rollouts_agree_with_a_model_and_survive_restarts(self):
        kept_versions = 3
        config = self.write("config.json", {"limits": {"brain_versions": kept_versions}})
        arguments = "--config", config, "--data", self.folder()
        daemon, draw = self.serve(*arguments), random.Random(1)
        self.default_client = daemon.connect()
        self.client.call("brain.put", brain=cow(1))
        self.herd("a", "b")
        self.world(name="empty")
        kept, default, runs = {1}, 1, {"a": 1, "b": 1}
        for step in range(1, 61):
            worlds = draw.choice(["all", [], [], ["a"], ["b"], ["b", "empty"]])
            as_default, is_new = draw.random() < 0.5, draw.random() < 0.6
            version = max(kept) + 1 if is_new else draw.choice(sorted(kept))
            if is_new:
                self.client.call("brain.put", brain=cow(version), worlds=worlds, default=as_default)
            else:
                self.client.call("brain.apply", name="cow", version=version, worlds=worlds,
                                 default=as_default)
            runs.update({name: version for name in (runs if worlds == "all" else worlds)
                         if name in runs or not (is_new and as_default)})
            default = version if as_default else default
            if is_new:
                kept = {version} | {old for old in kept if old > version - kept_versions
                                    or old in (default, *runs.values())}
            if step % 12 == 0:
                daemon.kill() if step % 24 else daemon.stop()
                daemon = self.serve(*arguments)
                self.default_client = daemon.connect()
            self.assertEqual(self.running(),
                             [(old, sorted(name for name in runs if runs[name] == old))
                              for old in sorted(kept, reverse=True)], step)
            self.assertEqual(self.client.call("brain.get", name="cow")["brain"], cow(default))
            self.assertIn(f"mark{runs['a']}", World(self.client, "a").facts(1))
