"""/metrics: who may read it, that Prometheus accepts it, and that it agrees with server.stats."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fleet import FleetCase
from harness import ROOT, World, read_scenario, scaled
from web import WebCase

ODD_NAME = 'a "quoted" \\ name\\n,\n{é}\r\t'


def promtool():
    found = os.environ.get("PROMTOOL") or shutil.which(
        "promtool", path=f"{ROOT}/build/prometheus/usr/bin:{os.environ['PATH']}")
    assert found, "promtool is missing: ./dev unpacks it, or set PROMTOOL"
    return found


def parse(text):
    """Maps (name, label's value...) to each sample's value."""
    samples = {}
    for line in text.split("\n"):
        if line and not line.startswith("#"):
            series, value = line.rsplit(" ", 1)
            labels = [json.loads(label, strict=False)
                      for label in re.findall(r'"(?:[^"\\]|\\.)*"', series)]
            key = (series.split("{")[0].removeprefix("clockwork_"), *labels)
            assert key not in samples, key
            samples[key] = float(value)
    return samples


class Metrics(WebCase):
    def village(self):
        """A daemon with a small village that has run for a while, and now stands still."""
        scenario = scaled(read_scenario(ROOT / "config/scenarios/village.json"), 0.01)
        daemon = self.serve_web(self.write("v.json", {**scenario, "world": "v", "clock": "manual"}))
        world = World(daemon.connect(), "v")
        world.call("world.step", ticks=300, events=False)
        return daemon, world

    def test_promtool_accepts_it_whatever_the_worlds_are_called(self):
        daemon, world = self.village()
        for name in [ODD_NAME, '"' * 256]:
            world.client.call("world.create", world=name, clock="manual")
        for server in [self.serve_web("--data", self.folder()), daemon]:
            _, headers, text = server.get("/metrics")
            check = subprocess.run([promtool(), "check", "metrics"], input=text.encode(),
                                   capture_output=True)
            self.assertEqual((check.returncode, check.stdout + check.stderr), (0, b""))
        self.assertEqual(headers["Content-Type"], "text/plain; version=0.0.4; charset=utf-8")
        self.assertEqual({key[1] for key in parse(text) if key[0] == "agents"},
                         {"v", ODD_NAME, '"' * 256})

    def test_it_agrees_with_server_stats(self):
        daemon, world = self.village()
        world.error("agent.get", id="nobody")
        daemon.websocket().call("subscribe", world="v")
        stats = world.client.call("server.stats")
        own, samples = stats["worlds"][0], parse(daemon.get("/metrics").text)
        expected = {
            ("agents", "v"): own["agents"], ("thinks_total", "v"): own["thinks"],
            ("searches_total", "v"): own["searches"],
            ("plan_cache_hits_total", "v"): own["cache_hits"],
            ("search_work_total", "v"): own["search_work"],
            ("transitions_total", "v"): own["transitions"],
            ("plans_total", "v", "found"): own["plans"]["found"],
            ("actions_started_total", "v"): own["actions"]["started"],
            ("actions_ended_total", "v", "done"): own["actions"]["done"],
            ("tick_duration_seconds_count", "v"): 300, ("connections",): 2, ("worlds",): 1,
            ("subscriptions",): 1, ("request_errors_total",): 1, ("brains",): stats["brains"],
            ("request_duration_seconds_count",): stats["request_ms"]["count"] + 1}
        self.assertGreater(own["searches"], 0)
        self.assertEqual({key: samples[key] for key in expected}, expected)
        ticks = own["tick_ms"]
        self.assertAlmostEqual(samples["tick_duration_seconds_sum", "v"] / 0.3, ticks["mean"], 5)
        buckets = [(float(key[2]) * 1000, count) for key, count in samples.items()
                   if key[0] == "tick_duration_seconds_bucket"]
        self.assertEqual([count for _, count in buckets], sorted(count for _, count in buckets))
        for bound, count in buckets:
            self.assertEqual(count == 300, ticks["max"] <= bound)

    def test_jemalloc_reports_when_it_is_linked(self):
        daemon = self.serve_web()
        linked = "libjemalloc" in Path(f"/proc/{daemon.process.pid}/maps").read_text()
        samples = parse(daemon.get("/metrics").text)
        self.assertEqual(samples.get(("jemalloc_allocated_bytes",), 0) > 0, linked)


class Manual(FleetCase):
    def test_every_metric_is_in_the_manual(self):
        served = set(re.findall(r"# TYPE (\w+)", self.node().get("/metrics").text))
        manual = (ROOT / "docs/metrics.md").read_text()
        listed = set(re.findall(r"^\| `((?:clockwork|process)_\w+)`", manual, re.M))
        self.assertEqual({name for name in served ^ listed if "jemalloc" not in name}, set())
        self.assertLessEqual(served, listed)

    def test_each_scrape_sees_what_came_before_it(self):
        daemon = self.serve_web()

        def scrape(name):
            client = daemon.connect()
            client.call("world.create", world=name, tick_rate=200)
            daemon.get("/healthz")
            return ("agents", name) in parse(daemon.get("/metrics").text)
        with ThreadPoolExecutor(8) as pool:
            self.assertTrue(all(pool.map(scrape, [f"w{i}" for i in range(24)])))

    def test_either_token_opens_it_under_any_name(self):
        daemon = self.serve_web(env={"CLOCKWORK_TOKEN": "secret", "CLOCKWORK_READ_TOKEN": "look"})
        for value, status in [("Bearer secret", 200), ("bearer  look", 200), ("Bearer ", 401),
                              ("Bearer secre", 401), ("Basic secret", 401), ("secret", 401),
                              ("Bearer " + "x" * 9000, 401)]:
            response = daemon.get("/metrics", Authorization=value, Host="service:7780")
            self.assertEqual(response.status, status, value[:20])
        refusal = daemon.get("/metrics?token=secret")
        self.assertEqual(refusal.status, 401)
        self.assertIn("Bearer", refusal.headers["WWW-Authenticate"])

    def test_without_a_token_other_sites_are_refused(self):
        daemon = self.serve_web()
        self.assertEqual(daemon.get("/metrics", Host="localhost:9").status, 200)
        self.assertEqual(daemon.get("/metrics", Host="other.test").status, 403)
        self.assertEqual(daemon.get("/metrics", Origin="http://other.test").status, 403)
