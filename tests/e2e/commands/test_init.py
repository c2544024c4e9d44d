"""What works with no files to start from: init, and the built-in demo."""

import json

from harness import ROOT, Case, clockwork, read_jsonc


class Init(Case):
    def test_it_writes_files_that_run_and_name_their_schemas(self):
        folder = self.folder() / "new" / "my game"
        clockwork("init", f"{folder}/")
        clockwork("check", "--strict", folder / "camp.json", folder / "woodcutter.json")
        report = json.loads(clockwork("run", folder / "camp.json", "--ticks", 900, "--json").stdout)
        self.assertGreater(report["actions_started"], 2)
        self.assertIn("3 of 3 passed", clockwork("test", folder / "woodcutter.test.json").stdout)
        for name, kind in (("woodcutter", "brain"), ("camp", "scenario"),
                           ("woodcutter.test", "scenario")):
            named = folder / read_jsonc(folder / f"{name}.json")["$schema"]
            self.assertEqual(named.read_text(), clockwork("schema", kind).stdout)

    def test_it_writes_nothing_if_one_of_its_files_exists(self):
        mine = self.write("woodcutter.json", "mine")
        self.assertIn(f"{mine} exists already", clockwork("init", mine.parent, status=2).stderr)
        self.assertEqual([(path, path.read_text()) for path in mine.parent.iterdir()],
                         [(mine, "mine")])

    def test_it_names_a_place_that_cannot_be_a_directory(self):
        file = self.write("file", "")
        self.assertIn(str(file), clockwork("init", file, status=2).stderr)
        self.assertIn("needs a directory", clockwork("init", "", status=2).stderr)

    def test_an_unknown_schema_is_refused(self):
        self.assertIn("brain, scenario", clockwork("schema", "brian", status=2).stderr)


class Demo(Case):
    def test_it_is_the_shipped_village_and_joins_other_scenarios(self):
        demo = self.serve("--demo", ROOT / "config/scenarios/baker.json").connect()
        shipped = self.serve(ROOT / "config/scenarios/village.json").connect()
        self.assertEqual([world["world"] for world in demo.call("world.list")["worlds"]],
                         ["baker", "village"])
        for method, params, key in (("world.get", {"world": "village"}, "brains"),
                                    ("brain.get", {"name": "villager"}, "brain")):
            self.assertEqual(demo.call(method, **params)[key], shipped.call(method, **params)[key])
