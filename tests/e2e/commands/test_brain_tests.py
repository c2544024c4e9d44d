"""clockwork test, and the timeline entries that stand in for a game."""

import json
import random
import re
from xml.etree import ElementTree

from harness import ROOT, Case, World, clockwork

GUARD = {
    "name": "guard", "think": {"every": 0},
    "facts": {"hp": 100, "lit": False, "foe": {"type": "agent"}, "kicks": 0},
    "world_facts": {"alarm": False, "boss": {"type": "agent"}},
    "senses": {"sight": {}}, "pair_facts": {"threat": 0},
    "queries": {"seen": {"perceived": True}},
    "actions": {"kick": {"effects": ["kicks += 1"], "retry_after": 0}, "aim": {"channel": "arms"}},
    "trees": {"fight": {"parallel": [{"name": "legs", "run": "kick"}, "aim"]}},
    "machines": {"duty": {"states": {
        "calm": {"transitions": [{"when": "exists(seen)", "to": "alert", "then": [
            "foe = nearest(seen)", "emit('shout', at = foe)"]}]},
        "alert": {"run": "fight"}}}},
}
CAST = [{"brain": "guard", "ids": ["ada", 7], "tags": ["watch"]},
        {"brain": "marker", "ids": ["thief"]}]
SIGHTING = {"at": 1, "perceive": {"id": "ada", "of": "thief", "sense": "sight"}}


class Tests(Case):
    def scenario(self, *timeline, **keys):
        """Entry N is on line N + 2."""
        folder = self.folder()
        self.write("guard.json", GUARD, folder)
        head = json.dumps({"tick_rate": 10, "brains": ["guard.json"], "spawn": CAST, **keys})
        entries = ",\n".join(map(json.dumps, timeline))
        return self.write("t.json", f'{head[:-1]}, "timeline": [\n{entries}]}}', folder)

    def failures(self, *timeline):
        """The indexes of the entries that fail."""
        done = clockwork("test", self.scenario(*timeline), status=None)
        self.output = done.stdout
        failed = [int(line) - 2 for line in re.findall(r"t\.json:(\d+):1: failed", done.stdout)]
        self.assertEqual(done.returncode, int(bool(failed)), done.stdout)
        return failed


class Judging(Tests):
    def test_each_condition_passes_and_fails_as_it_should(self):
        ada = {"id": "ada"}
        cases = [
            (True, {**ada, "holds": "hp == 100 and exists(seen)"}),
            (False, {**ada, "holds": "hp < 100"}),
            (True, {**ada, "facts": {"foe": "thief"}}), (False, {**ada, "facts": {"foe": None}}),
            (True, {**ada, "action": ["kick", "aim"]}), (False, {**ada, "action": None}),
            (True, {"id": "7", "action": None}), (False, {"id": 7, "action": "aim"}),
            (True, {**ada, "state": "duty.alert"}), (False, {**ada, "state": "calm"}),
            (True, {**ada, "node": ["fight", "fight.legs"]}), (False, {"id": 7, "node": "legs"}),
            (True, {**ada, "goal": None}),
            (True, {**ada, "event": "shout"}), (False, {"id": 7, "event": "shout"}),
            (True, {"event": {"name": "shout", "data": {"at": "thief"}}}),
            (False, {"event": {"name": "shout", "data": {"at": "ada"}}}),
            (True, {"event": {"type": "action.start", "action": "aim"}}),
            (False, {"event": "action.end"}),
            (False, {**ada, "event": "shout", "state": "calm"}),
            (False, {"tag": "watch", "state": "alert"}),
            (True, {"brain": "guard", "holds": "hp > 0"}),
            (True, {"tag": "watch", "state": "alert", "count": 1}),
            (False, {"ids": ["ada", 7], "state": "alert", "at_least": 2}),
            (True, {"count": 3}), (False, {**ada, "count": 0}),
            (False, {"area": {"min": [5, 5, 5], "max": [6, 6, 6]}, "holds": "true"}),
            (True, {"holds": "not world.alarm and boss == null and time > 1.5"}),
            (False, {"holds": "alarm"}), (True, {**ada, "not": True, "state": "calm"}),
        ]
        entries = [{"at": 1 if "event" in body else 1.5, "expect": {**body, "within": 1}}
                   for _, body in cases]
        self.assertEqual(self.failures(*entries, SIGHTING),
                         [index for index, (passes, _) in enumerate(cases) if not passes])

    def test_windows_agree_with_a_plain_reading(self):
        for seed in range(8):
            dice = random.Random(seed)
            lit = [dice.random() < 0.6 for _ in range(60)]
            sets = [{"at": tick / 10, "set": {"id": "ada", "facts": {"lit": value}}}
                    for tick, value in enumerate(lit)]
            checks = [(dice.randrange(40), dice.randrange(6), dice.randrange(5),
                       dice.random() < 0.3)
                      for _ in range(60)]
            entries = [{"at": at / 10, "expect": {"id": "ada", "holds": "lit", "not": negated,
                                                  "within": within / 10, "for": lasting / 10}}
                       for at, within, lasting, negated in checks]

            def passes(at, within, lasting, negated):
                # It first sees its own tick's `set`, and then the world as each tick leaves it.
                met = [value != negated for value in [lit[at], *lit[at:]]]
                return any(all(met[start:start + lasting + 1]) for start in range(within + 1))

            with self.subTest(seed):
                self.assertEqual(self.failures(*sets, *entries),
                                 [60 + index for index, check in enumerate(checks)
                                  if not passes(*check)])

    def test_an_event_counts_only_from_when_its_entry_plays(self):
        never = {"id": "ada", "event": "shout", "not": True}
        self.assertEqual(self.failures(
            SIGHTING, {"at": 0, "expect": {**never, "for": 1}},
            {"at": 0, "expect": {**never, "for": 2}},
            {"at": 2, "expect": {"id": "ada", "event": "shout", "within": 1}}), [2, 3])

    def test_one_that_repeats_fails_once_and_lasts_as_long_as_the_rest(self):
        self.assertEqual(self.failures(
            {"every": 0.1, "expect": {"id": "ada", "holds": "hp > 50"}},
            {"every": 0.1, "expect": {"id": "ada", "holds": "hp > 0", "for": 1}},
            {"every": 0.1, "expect": {"id": "ada", "holds": "hp < 0", "within": 20}},
            {"at": 9, "set": {"id": "ada", "facts": {"hp": 5}}}), [0, 2])
        self.assertIn("found at 9.10 s, for ada\n      hp = 5\n", self.output)

    def test_an_entry_that_cannot_play_is_a_failure(self):
        self.assertEqual(self.failures(
            SIGHTING, {"at": 0.5, "report": {"id": "ada"}}, {"at": 2, "remove": {"id": 7}},
            {"at": 3, "set": {"id": 7, "facts": {"hp": 1}}}, {"every": 1, "report": {"id": "ada"}},
            {"at": 3, "expect": {"id": 7, "count": 0}},
            {"at": 3, "expect": {"id": 7, "holds": "true"}}),
            [1, 3, 6])
        self.assertIn('could not report: the agent "ada" is running no action', self.output)
        self.assertIn("the agent does not exist", self.output)


class Playing(Tests):
    TIMELINE = [
        {"at": 0, "set": {"tag": "watch", "facts": {"hp": 50}, "add_tags": ["hurt"],
                          "remove_tags": ["watch"], "world_facts": {"alarm": True, "boss": "ada"}}},
        {"at": 1, "perceive": {"tag": "hurt", "of": "thief", "sense": "sight",
                               "position": [1, 2, 3], "facts": {"threat": 4}}},
        {"at": 2, "report": {"id": "ada", "action": "kick", "facts": {"lit": True}}},
        {"at": 2, "report": {"id": 7, "action": "aim", "result": "failed"}},
        {"at": 2, "expect": {"holds": "boss == null"}},
    ]

    def test_they_do_what_requests_do_and_survive_a_save(self):
        daemon = self.serve(self.scenario(*self.TIMELINE, clock="manual"))
        world = World(daemon.connect(), "default")
        world.step(5)
        world.client.call("world.load", world="copy", save=world.call("world.save")["save"])
        copy = World(world.client, "copy")
        ends = [(event["agent"], event["action"], event["result"])
                for event in world.step(16) if event["type"] == "action.end"]
        self.assertEqual(ends[:3], [("ada", "kick", "done"), (7, "aim", "failed"),
                                    (7, "kick", "cancelled")])
        ada = world.agent("ada")
        self.assertEqual((ada["facts"]["hp"], ada["facts"]["kicks"], ada["facts"]["lit"],
                          ada["tags"]),
                         (50, 1, True, ["hurt"]))
        self.assertEqual([(seen["position"], seen["facts"]) for seen in ada["perceptions"]],
                         [([1, 2, 3], {"threat": 4})])
        self.assertEqual(world.call("world.get")["facts"], {"alarm": True, "boss": "ada"})
        copy.step(16)
        self.assertEqual(copy.hash(), world.hash())

    def test_a_condition_on_the_world_sees_the_agents_that_its_facts_name(self):
        self.assertEqual(self.failures(*self.TIMELINE), [4])
        self.assertIn('boss = "ada"', self.output)


class Reporting(Tests):
    def test_the_manual_shows_real_output(self):
        page = (ROOT / "docs" / "testing.md").read_text()
        folder = self.folder()
        for block, name in re.findall(r"^```jsonc\n(// (\S+)\n.*?)^```", page, re.M | re.S):
            self.write(name, block, folder)
        shown = re.search(r"\$ clockwork test sentry.test.json\n(.*?)```", page, re.S)[1]
        self.assertEqual(clockwork("test", "sentry.test.json", cwd=folder, status=1).stdout, shown)

    def test_junit_has_every_case_and_keeps_text_as_text(self):
        odd = '<b>"&\x1b\uffff]]>'
        passing = self.scenario({"at": 0, "expect": {"count": 3}})
        failing = self.scenario({"at": 0, "expect": {"count": 3}},
                                {"at": 0, "description": odd,
                                 "expect": {"id": 7, "holds": "hp < 0"}})
        broken = self.scenario({"at": 0, "expect": {"id": "adda", "holds": "true"}})
        path = self.folder() / "out.xml"
        done = clockwork("test", broken, failing, passing, "--junit", path, status=1)
        self.assertNotIn("\x1b", done.stdout)
        root = ElementTree.parse(path).getroot()
        self.assertEqual([[suite.get(key) for key in ("tests", "failures", "errors")]
                          for suite in (root, *root)],
                         [list("411"), list("101"), list("210"), list("100")])
        self.assertIn("did you mean 'ada'?", root.find(".//error").text)
        self.assertIn(f"{failing}:3:1: failed: <b>", root.find(".//failure").text)

    def test_it_overwrites_no_input_and_names_a_missing_file(self):
        path = self.scenario({"at": 0, "expect": {"count": 3}})
        brain = path.parent / "guard.json"
        self.assertIn("would overwrite", clockwork("test", path, "--junit", brain, status=2).stderr)
        self.assertEqual(json.loads(brain.read_text()), GUARD)
        self.assertIn("absent.json",
                      clockwork("test", path.parent / "absent.json", status=2).stdout)

    def test_each_mistake_has_its_cause_and_place(self):
        ada = {"id": "ada"}
        for kind, body, expected in [
            ("expect", ada, ".expect: say what to expect"),
            ("expect", {"action": "kick"}, ".action: say whose"),
            ("expect", {**ada, "holds": "hq > 0"}, ".holds: unknown name 'hq'"),
            ("expect", {"holds": "alarn"}, "did you mean 'alarm'?"),
            ("expect", {**ada, "action": ["aim", "kik"]}, "did you mean 'kick'?"),
            ("expect", {**ada, "state": "clam"}, "did you mean 'calm'?"),
            ("expect", {"id": "thief", "state": "calm"}, ".state: "),
            ("expect", {**ada, "facts": {"hp": "x"}}, ".facts.hp: "),
            ("expect", {**ada, "facts": {"foe": "theif"}}, "did you mean 'thief'?"),
            ("expect", {**ada, "event": "shout"}, ".event: give 'within'"),
            ("expect", {**ada, "event": "shout", "not": True, "within": 1}, ".event: give 'for'"),
            ("expect", {"event": "shuot", "within": 1}, "did you mean 'shout'?"),
            ("expect", {"event": {"type": "state", "too": "x"}, "within": 1}, "did you mean 'to'?"),
            ("expect", {"event": {"type": "action.end", "action": "kik"}, "within": 1}, "'kick'?"),
            ("expect", {**ada, "holds": "true", "within": -1}, ".within: "),
            ("set", ada, ".set: give 'facts'"),
            ("set", {**ada, "facts": {"alarm": True}}, "goes in 'world_facts'"),
            ("set", {"world_facts": {"alarm": 3}}, ".set.world_facts.alarm: "),
            ("set", {**ada, "ids": [7], "tags": []}, "'ids' does not go with 'id'"),
            ("perceive", {**ada, "sense": "sight"}, "missing key 'of'"),
            ("perceive", {**ada, "of": 7, "sense": "site"}, ".perceive.sense: "),
            ("report", {**ada, "result": "fine"}, ".report.result: "),
            ("report", {**ada, "action": "kik"}, "did you mean 'kick'?"),
        ]:
            with self.subTest(body):
                output = clockwork("test", self.scenario({"at": 1, kind: body}), status=1).stdout
                self.assertRegex(output, r"t\.json:2:\d+: error: timeline\[0\]")
                self.assertIn(expected, output)

    def test_a_file_that_tests_nothing_or_never_ends_is_refused(self):
        self.assertIn("nothing to test",
                      clockwork("test", self.scenario(SIGHTING), status=1).stdout)
        endless = self.scenario({"every": 1, "expect": {"count": 3}})
        self.assertIn("nothing ends the test", clockwork("test", endless, status=1).stdout)
