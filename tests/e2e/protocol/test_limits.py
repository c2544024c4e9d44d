"""Limits are configurable, listed and enforced, and a bad client holds up nobody."""

import json
import re

from harness import ROOT, Case, clockwork, wait_for
from test_subscriptions import WORKER, Watched


class Listing(Case):
    def test_the_manual_has_every_limit_with_its_default(self):
        info = self.client.call("server.info")
        self.assertGreater(info["limits"].pop("memory_bytes"), 0)  # it depends on the machine
        rows = re.findall(r"^\| `(\w+)` \| ([\d,]+)(?: (.iB))? \|",
                          (ROOT / "docs" / "limits.md").read_text(), re.MULTILINE)
        units = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
        self.assertEqual({name: int(count.replace(",", "")) * units[unit]
                          for name, count, unit in rows},
                         {**info["limits"], **info["fixed_limits"]})

    def test_a_bad_limit_is_refused_by_name(self):
        for limits, cause in [({"agent": 5}, "'agents'"), ({"worlds": 0}, "limits.worlds")]:
            done = clockwork("serve", "--listen", "127.0.0.1:0", "--config",
                             self.write("config.json", {"limits": limits}), status=2)
            self.assertIn(cause, done.stderr)


class Limits(Watched):
    def refused(self, limit, method, /, **params):
        error = self.client.error(method, **params)
        self.assertEqual(error.code, -32004, error)
        self.assertIn(limit, error.message)

    def test_each_is_refused_just_past_its_value(self):
        limits = {"worlds": 2, "agents": 4, "brains": 2, "brain_bytes": 2000, "step_ticks": 5,
                  "subscriptions": 1, "watched_facts": 1, "batch_length": 3, "json_depth": 8}
        world = self.start(**limits)
        self.assertLessEqual(limits.items(), self.client.call("server.info")["limits"].items())
        self.world(name="second")
        self.refused("worlds", "world.create", world="third")
        self.refused("agents", "agent.spawn", brain="worker", count=2)
        world.spawn("worker", count=1)
        self.refused("brain_bytes", "brain.put", brain={"name": "big", "description": "x" * 2000})
        self.client.call("brain.put", brain={"name": "second"})
        self.refused("brains", "brain.put", brain={"name": "third"})
        self.refused("step_ticks", "world.step", ticks=6)
        self.assertEqual(world.call("world.step", ticks=5)["tick"], 5)
        self.refused("watched_facts", "subscribe", watch=["jobs", "mood"])
        world.call("subscribe", watch=["jobs"])
        self.refused("subscriptions", "subscribe")
        self.refused("8 levels", "world.set", facts=json.loads("[" * 7 + "]" * 7))
        self.assertEqual(len(self.client.batch(*[("world.get", {})] * 3)), 3)
        self.client.send([self.client.request("world.step")] * 4)
        self.assertEqual(self.client.reply()["error"]["code"], -32004)
        self.assertEqual(world.call("world.get")["tick"], 5)

    def test_expressions_nest_as_deep_as_the_config_allows(self):
        def nested(depth):
            return {"name": "deep", "facts": {"x": 0},
                    "sensors": {"count": ["x = " + "(" * depth + "x" + " + 1)" * depth]}}
        self.start(expression_depth=100)
        self.assertEqual(self.client.call("brain.put", brain=nested(90))["name"], "deep")
        self.refused("expression_depth", "brain.put", brain=nested(101))

    def test_a_long_line_is_refused_before_it_ends(self):
        self.start(line_bytes=1000)
        line = json.dumps(self.client.request("world.get")).encode()
        self.client.send(line.ljust(1000) + b"\n")
        self.assertIn("result", self.client.reply())
        self.client.send(line.ljust(1001))
        self.assertEqual(self.client.reply()["error"]["code"], -32004)
        self.client.send(b"x" * 1000000 + b"\n")
        self.assertEqual(self.client.call("world.get")["agents"], 3)

    def test_a_step_stops_when_its_reply_is_full_and_loses_nothing(self):
        world = self.start(reply_bytes=2000)
        self.viewer.call("subscribe")
        result = world.call("world.step", ticks=100)
        self.assertLess(result["stepped"], 100)
        self.assertEqual(world.call("world.get")["tick"], result["stepped"])
        self.assertEqual(result["events"], [event for _ in range(result["stepped"])
                                            for event in self.viewer.notification()["events"]])

    def test_a_batch_cannot_build_a_reply_without_bound(self):
        self.start(output_bytes=4096)
        self.client.send([self.client.request("server.info")] * 50)
        replies = self.client.reply()
        self.assertIn("result", replies[0])
        self.assertEqual((len(replies), replies[-1]["error"]["code"]), (50, -32004))

    def test_a_subscriber_that_never_reads_is_closed_after_an_unbroken_run(self):
        world = self.start(count=300, output_bytes=100000)
        self.viewer.call("subscribe")
        wait_for(lambda: world.call("world.step", ticks=50, events=False)
                 and self.client.call("server.stats")["connections_dropped"])
        lines = [line for line in self.read_to_end() if line.endswith(b"\n")]
        self.assertEqual([json.loads(line)["params"]["tick"] for line in lines],
                         list(range(1, len(lines) + 1)))
        self.assertLess(len(lines), world.call("world.get")["tick"])

    def read_to_end(self):
        try:
            yield from self.viewer.reader
        except ConnectionResetError:
            return

    def test_a_client_that_never_reads_or_trickles_holds_up_nobody(self):
        world = self.start(count=2000, output_bytes=100000)
        trickler = self.daemon.connect()
        trickler.send(b'{"jsonrpc":')
        listing = self.viewer.request("agent.list", limit=2000)
        self.viewer.send((json.dumps(listing) + "\n").encode() * 1000)
        for _ in range(20):
            world.call("world.step", events=False)
        self.assertLess(self.client.call("server.stats")["requests"], 1000)
        trickler.send(b'"2.0","id":1,"method":"world.get"}\n')
        self.assertEqual(trickler.reply()["result"]["tick"], 20)

    def test_a_huge_search_holds_up_nobody(self):
        world = self.start()
        counters = {f"n{n}": 0 for n in range(8)}
        self.viewer.send(self.viewer.request("plan.solve", max_nodes=10**7, brain={
            "name": "endless", "facts": counters,
            "actions": {f"raise_{name}": {"effects": [f"{name} += 2"]} for name in counters},
            "goals": {"odd": {"wants": f"({' + '.join(counters)}) % 2 == 1"}}}))
        wait_for(lambda: self.client.call("server.stats")["background_jobs"])
        self.assertTrue(world.step(10))
        self.assertEqual(self.client.call("server.stats")["background_jobs"], 1)

    def test_a_search_beyond_the_limit_is_refused(self):
        self.start(search_nodes=1000)
        self.refused("search_nodes", "plan.solve", brain=WORKER, max_nodes=1001)

    def test_connections_beyond_the_limit_are_closed(self):
        self.start(connections=2)
        self.viewer.call("server.info")
        extra = self.daemon.connect()
        self.assertEqual({message["error"]["code"] for message in iter(extra.receive, None)}
                         - {-32004}, set())
        self.assertEqual(self.client.call("server.stats")["connections"], 2)
