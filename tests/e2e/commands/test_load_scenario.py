"""clockwork load SCENARIO."""

import json

from harness import PATIENCE, ROOT, Case, clockwork

# 9 m at 6 m/s, and then half a second: 20 frames at 10 Hz.
PORTER = {
    "name": "porter", "facts": {"speed": 6}, "run": "carry",
    "actions": {"carry": {"target": "position.x < 5 ? vec3(10, 0, 0) : vec3(-1, 0, 0)",
                          "range": 1, "duration": "speed / 12"}}}


def load(*arguments, status=0):
    return clockwork("load", "--games", 2, "--warmup-seconds", 0, "--timeout", int(PATIENCE),
                     "--workers", 1, "--json", *arguments, status=status)


class Scenarios(Case):
    def scenario(self, brain, **keys):
        folder = self.write("porter.json", brain).parent
        return self.write("yard.json", {
            "brains": ["porter.json"], "tick_rate": 10, "actions": "simulated",
            "spawn": [{"brain": "porter", "ids": ["ada", 7, "bo"]}], **keys}, folder)

    def test_an_action_ends_after_its_travel_and_its_duration(self):
        scenario = self.scenario(PORTER)
        for flags in [], ["--plain"]:
            report = json.loads(load(scenario, "--seconds", 2.2, *flags).stdout)
            workload, totals = report["workload"], report["totals"]
            self.assertEqual((workload["agents"], workload["tick_rate"]), (3, 10))
            self.assertEqual((report["errors"], totals["actions_ended"]), (0, 6))
            # 15 frames of the first walk, and at most one of the second.
            self.assertLessEqual(totals["facts"], 6 * 16)
            self.assertGreaterEqual(totals["facts"], 6 * 15)

    def test_an_action_with_until_is_left_to_the_brain(self):
        brain = {**PORTER, "actions": {"carry": {"until": "false"}}}
        totals = json.loads(load(self.scenario(brain), "--seconds", 0.5).stdout)["totals"]
        self.assertEqual((totals["actions_started"], totals["actions_ended"]), (6, 0))

    def test_every_example_can_be_played(self):
        for path in sorted((ROOT / "config" / "scenarios").glob("*.json")):
            with self.subTest(path.name):
                done = load(path, "--games", 1, "--seconds", 0.1)
                self.assertEqual((json.loads(done.stdout)["errors"], done.stderr), (0, ""))

    def test_it_leaves_a_running_daemon_as_it_was(self):
        daemon = self.serve()
        clockwork("load", self.scenario(PORTER), "--connect", f"127.0.0.1:{daemon.port}",
                  "--realtime", "--games", 2, "--warmup-seconds", 0, "--seconds", 0.2,
                  "--timeout", int(PATIENCE))
        client = daemon.connect()
        self.assertEqual(client.call("world.list")["worlds"], [])
        self.assertEqual(client.error("brain.get", name="porter").code, -32001)

    def test_mistakes_are_told_before_anything_starts(self):
        self.assertIn("--agents does not go with a scenario",
                      load(self.scenario(PORTER), "--agents", 5, status=2).stderr)
        self.assertRegex(load(self.scenario({**PORTER, "run": "cary"}), status=2).stderr,
                         r"porter.json:\d+:\d+: error: run")
