"""The examples in the README and in docs/ are real."""

import json
import re
import shlex

from harness import ROOT, Case, clockwork, read_jsonc, wait_for

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md",
         *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Documentation(Case):
    def test_every_brain_passes_the_check(self):
        """A page's brains are put in one folder, so that they may include one another."""
        checked = 0
        for page in PAGES:
            folder = self.folder()
            for block in re.findall(r"^```jsonc\n(.*?)^```", page.read_text(), re.M | re.S):
                name = re.match(r'(?:\s*//.*\n)*\s*{(?:\s*//.*\n)*\s*"name": "(\w+)"', block)
                if name:
                    with self.subTest(page=page.name, brain=name[1]):
                        clockwork("check", self.write(f"{name[1]}.json", block, folder))
                    checked += 1
        self.assertGreater(checked, 0)

    def test_links_within_the_project_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for link, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)", prose):
                with self.subTest(page=page.name, link=link, anchor=anchor):
                    target = page.parent / (link or page.name)
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_shows_the_real_plan_of_its_brain(self):
        readme = PAGES[0].read_text()
        command, shown = re.search(r"\$ build/clockwork (.*?)\n(.*?)```", readme, re.S).groups()
        brain = self.write("brain.json", re.search(r"```jsonc\n(.*?)```", readme, re.S)[1])
        self.assertEqual(clockwork(*command.split(), cwd=ROOT).stdout, shown)
        self.assertEqual(clockwork("plan", brain).stdout, shown)

    def test_the_manual_has_every_command_and_flag(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in re.findall(r"^  (\w+) ", clockwork("--help").stdout, re.M):
            self.assertIn(f"\n## {command}\n", (ROOT / "docs/command-line.md").read_text())
            for flag in re.findall(r"^  (--[\w-]+)", clockwork(command, "--help").stdout, re.M):
                with self.subTest(command=command, flag=flag):
                    self.assertTrue(f"`{flag}" in manual)

    def test_the_readme_call_shows_a_live_plan(self):
        command = re.search(r"^build/clockwork (call agent\.plan .*)", PAGES[0].read_text(),
                            re.M)[1]
        self.assertIn(command, (ROOT / "dev").read_text())
        daemon = self.serve(ROOT / "config/scenarios/village.json",
                            "--config", ROOT / "config/clockwork.json")

        def plan():
            done = clockwork(*shlex.split(command), "--connect", daemon.address, status=None)
            return json.loads(done.stdout).get("steps")

        actions = read_jsonc(ROOT / "config/brains/villager.json")["actions"]
        self.assertLessEqual({step["action"] for step in wait_for(plan)}, set(actions))
