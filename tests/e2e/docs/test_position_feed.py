"""examples/position_feed: a subscriber follows the positions of 10,000 walkers."""

import re
import subprocess
import sys

from harness import PATIENCE, ROOT, Case, World, clockwork, environment, read_scenario, wait_for

EXAMPLE = ROOT / "examples" / "position_feed"


class Feed(Case):
    def setUp(self):
        scenario = {**read_scenario(EXAMPLE / "market.json"), "clock": "manual"}
        config = self.write("config.json", {"limits": {"notification_bytes": 100000}})
        self.daemon = self.serve(self.write("market.json", scenario), "--config", config,
                                 env={"CLOCKWORK_TOKEN": "full", "CLOCKWORK_READ_TOKEN": "read"})
        self.market = World(self.daemon.connect(), "market")
        self.market.client.call("server.auth", token="full")

    def start(self, *arguments):
        process = subprocess.Popen(
            [sys.executable, EXAMPLE / "feed.py", self.daemon.address, *map(str, arguments)],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            env=environment({"CLOCKWORK_READ_TOKEN": "read"}))
        self.addCleanup(process.kill)
        return process

    def totals(self, process):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, 0, errors)
        return [int(number) for number in re.findall(r"\d+", output.splitlines()[-1])[1:]]

    def positions(self):
        page = self.market.call("agent.list", brain="shopper", fields=["position"], limit=10000)
        return {agent["id"]: agent["facts"]["position"] for agent in page["agents"]}

    def test_whole_narrowed_and_slowed(self):
        self.assertEqual(clockwork("check", EXAMPLE / "market.json").stdout, "")
        self.market.call("world.step", ticks=10, events=False)
        whole, narrowed, slowed = (self.start("--ticks", 7, *arguments) for arguments in [
            [], ["--area", 100, 50, 300, 200], ["--every", 3]])
        wait_for(lambda: self.market.client.call("server.stats")["subscriptions"] == 3)
        self.market.call("world.step", events=False)
        first = self.positions()
        self.market.call("world.step", ticks=6, events=False)
        was_inside, inside = ({bot for bot, (x, _, z) in positions.items()
                               if 100 <= x <= 300 and 50 <= z <= 200}
                              for positions in [first, self.positions()])
        for process, reports in [(whole, 6), (slowed, 2)]:
            bots, moves, left = self.totals(process)
            self.assertEqual((bots, left), (10000, 0))
            self.assertAlmostEqual(moves / reports, 9950, delta=50)
        self.assertTrue(was_inside - inside)
        self.assertEqual(self.totals(narrowed)[::2], [len(inside), len(was_inside - inside)])

    def test_a_refusal_is_explained(self):
        process = self.start("--world", "markt")
        self.assertIn("did you mean 'market'", process.communicate(timeout=PATIENCE)[1])
        self.assertEqual(process.returncode, 1)
