"""The C# client, on Mono."""

import json
import re
import tempfile
from pathlib import Path

import conformance
from conformance import CLIENTS, Driver, run
from harness import Case

PACKAGE = CLIENTS / "csharp"
COMPILER = "mcs", "-langversion:7.2", "-warn:4", "-warnaserror"


class CSharp(conformance.Conformance, conformance.Examples, conformance.OwnJson, Case):
    language, example_source = "csharp", "GameServer.cs"

    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.library = cls.built / "Clockwork.dll"
        run(*COMPILER, "-target:library", f"-out:{cls.library}", *PACKAGE.glob("Runtime/*.cs"))
        cls.driver_command = cls.command_for(Path(__file__).with_name("Driver.cs"))

    @classmethod
    def command_for(cls, source):
        program = cls.built / f"{source.stem}.exe"
        run(*COMPILER, f"-r:{cls.library}", f"-out:{program}", source)
        return ["mono", program]

    def driver(self):
        return Driver(self.driver_command)

    def test_a_steady_frame_allocates_nothing(self):
        command = self.command_for(Path(__file__).with_name("Garbage.cs"))
        for agents in 64, 500:
            self.start()
            self.populate([])
            garbage, starts, control = map(int, run(*command, self.daemon.address, agents).split())
            self.assertEqual(garbage, 0)
            self.assertGreater(starts, 7 * agents)
            self.assertGreaterEqual(control, 1000)

    def test_the_unity_components_spawn_act_and_remove_themselves(self):
        program = self.built / "Unity.exe"
        run(*COMPILER, f"-r:{self.library}", f"-out:{program}", *PACKAGE.glob("Unity/*.cs"),
            Path(__file__).with_name("UnityStandIn.cs"))
        self.start()
        self.populate(["ghost"])
        self.assertEqual(run("mono", program, self.daemon.address), "work 3\nwork 3\n")
        self.assertEqual([(each["id"], each["tags"], each["facts"]["made"])
                          for each in self.tool.call("agent.list")["agents"]],
                         [("guard#12", ["late"], 1)])

    def test_unity_finds_a_meta_file_for_every_asset(self):
        """It cannot write them into a package from git, and ignores what lacks one."""
        metas = set(PACKAGE.rglob("*.meta"))
        self.assertEqual(metas, {Path(f"{path}.meta") for path in set(PACKAGE.rglob("*")) - metas})
        guids = {re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
        self.assertEqual(len(guids), len(metas))
        manifest = json.loads((PACKAGE / "package.json").read_text())
        self.assertEqual(manifest["version"], self.client.call("server.info")["version"])
