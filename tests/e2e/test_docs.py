"""The examples in the README and in docs/ are real."""

import json
import re
import shlex

from harness import ROOT, Case, clockwork, read_jsonc, wait_for

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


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
            for link in re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose):
                with self.subTest(page=page.name, link=link):
                    self.assertTrue((page.parent / link).exists())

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
