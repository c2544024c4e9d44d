"""Follows docs/tutorial.md: runs its commands, saves its files and compares what it shows."""

import os
import re
import shlex
import subprocess
import sys

from harness import BINARY, PATIENCE, ROOT, Case, environment

BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.S | re.M)


class Tutorial(Case):
    def setUp(self):
        self.place = self.folder()
        self.tools = self.folder()
        (self.tools / "clockwork").symlink_to(BINARY)
        (self.tools / "python3").symlink_to(sys.executable)
        self.address = None

    def adapt(self, text):
        """The daemon takes a free port, and the client comes from this clone."""
        text = text.replace("/usr/share/clockwork", shlex.quote(str(ROOT)))
        if self.address:
            text = text.replace("127.0.0.1:7700", self.address)
            text = text.replace("clockwork call", f"clockwork call --connect {self.address}")
        return text

    def start_daemon(self, command):
        words = shlex.split(command.replace(":7780", ":0"))[2:]
        daemon = self.serve(self.place / words[0], *words[1:])
        self.address = daemon.address
        # However slow this machine is, she is still hiding when the next command asks.
        daemon.connect().call("world.pause", world="camp")

    def run_commands(self, commands):
        done = subprocess.run(
            ["bash", "-ec", self.adapt(commands) + "pwd >&2"], cwd=self.place, text=True,
            capture_output=True, timeout=PATIENCE,
            env=environment({"PATH": f"{self.tools}:{os.environ['PATH']}"}))
        self.assertEqual(done.returncode, 0, commands + done.stdout + done.stderr)
        self.place = self.place / done.stderr.splitlines()[-1]
        return done.stdout

    def test_it_goes_as_written(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        compared = 0
        for lead, language, code, shown in BLOCK.findall(page):
            if language != "sh":
                self.write(re.findall(r"`(\w+\.\w+)`", lead)[-1], self.adapt(code), self.place)
            elif code.startswith("clockwork serve"):
                self.start_daemon(code)
            else:
                output = self.run_commands(code)
                self.assertTrue(output.endswith(shown), output)
                compared += bool(shown)
        self.assertEqual(self.run_commands("python3 game.py\n"), output)  # it can be run again
        self.assertEqual(compared, page.count("```text"))
        self.assertGreater(compared, 0)
