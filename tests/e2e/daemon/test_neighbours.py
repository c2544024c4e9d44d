"""What keeps one game from hurting the others: the memory limit, bounded reads, naming a world that
overruns, the expiry of worlds, and summed metrics."""

import random

from harness import BINARY, Daemon, World, wait_for
from samples import worker
from test_daemon import ENDLESS
from test_metrics import parse
from web import WebCase

OVER_LIMIT = -32004
MIB = 1 << 20
WIDE = {"name": "wide", "facts": {f"fact{number}": 0 for number in range(200)}}
CROW = {"name": "crow", "facts": {"seen": 0, "rich": False}, "think": {"every": 0},
        "queries": {"near": {"within": 0.001, "limit": 1},
                    "flock": {"brain": "crow", "where": "not it.rich"},
                    "nested": {"brain": "crow", "where": "count(flock) < 0"}}}
AREA = {"min": [0, 0, 0], "max": [100, 0, 100]}


class Memory(WebCase):
    """Under a real cap on the address space, past which an allocation would abort the daemon."""

    CAP = 640 * MIB

    def capped(self, *arguments):
        if b"libjemalloc" not in BINARY.read_bytes():
            self.skipTest("a sanitizer needs terabytes of address space")
        daemon = Daemon("--workers", 2, *arguments, wrapper=["prlimit", f"--as={self.CAP}"],
                        env={"MALLOC_CONF": "retain:false"})
        self.addCleanup(daemon.stop)
        client = daemon.connect()
        self.assertLess(client.call("server.info")["limits"]["memory_bytes"], self.CAP * 0.8)
        client.call("brain.put", brain=WIDE)
        client.call("world.create", clock="manual")
        return daemon, client

    def refused(self, error):
        self.assertEqual(error["code"], OVER_LIMIT, error)
        self.assertIn("limits.memory_bytes", error["message"])

    def fill(self, client, method, params):
        """Calls it until it is refused, and returns how often it succeeded."""
        for number in range(1000):
            client.send(client.request(method, **params(number)))
            if error := client.reply().get("error"):
                self.refused(error)
                return number
        self.fail("it was never refused")

    def test_a_search_a_line_a_level_and_a_spawn_are_refused(self):
        _, client = self.capped()
        counters = {f"n{number}": {"type": "int", "min": 0, "max": 1 << 30} for number in range(60)}
        brain = {**ENDLESS, "facts": {**ENDLESS["facts"], **counters}, "actions": {
            name: {"effects": [f"{name} += 2", *(f"{other} += 2" for other in counters)]}
            for name in "ab"},
            "goals": {"odd": {"wants": f"(a * b + a + {' + '.join(counters)}) % 2 == 1"}}}
        draw = random.Random(1)
        rows = ["".join(draw.choices(".#", [4, 1], k=900)) for _ in range(900)]
        for method, params in [
                ("plan.solve", {"brain": brain, "max_nodes": 10000000}),
                ("agent.spawn", {"brain": "wide", "count": 2000000}),
                ("level.put", {"level": {"name": "rubble", "grid": {"rows": rows}}})]:
            self.assertEqual(self.fill(client, method, lambda _: params), 0, method)
        client.send(b'{"jsonrpc":"2.0","id":1,"method":"agent.remove","params":{"ids":[0'
                    + b",0" * 8000000 + b"]}}\n")
        self.refused(client.reply()["error"])
        World(client, "default").spawn("wide", count=1000)

    def test_a_full_daemon_serves_checkpoints_and_recovers_its_room(self):
        arguments = "--data", self.folder()
        daemon, client = self.capped(*arguments)
        world = World(client, "default")
        world.spawn("wide", count=2000)
        world.call("world.save", name="herd")
        # A long history takes much memory for little work.
        client.call("brain.put", brain=worker())
        client.call("world.create", world="ballast", clock="manual", history=1024)
        ballast = {"world": "ballast", "brain": worker()["name"], "count": 1000}
        self.assertGreater(self.fill(client, "agent.spawn", lambda _: ballast), 10)
        self.fill(client, "world.load", lambda number: {"world": f"w{number}", "name": "herd"})
        self.fill(client, "agent.spawn", lambda _: {"brain": "wide", "count": 200})
        world.step()
        world.call("agent.set", agents=[{"id": number, "facts": {"fact0": 1, "fact1": 2}}
                                        for number in range(1, 2000)] * 3)
        before = world.call("world.get")["hash"]
        client.call("world.save", name="full")
        client.call("world.delete", world="ballast")
        client.call("world.create", world="new")
        World(client, "new").spawn("wide", count=2000)
        daemon.stop()
        small = self.write("config.json", {"limits": {"memory_bytes": MIB}})
        client = self.serve(*arguments, "--config", small).connect()
        self.assertEqual(client.call("world.get")["hash"], before)
        self.assertEqual(self.fill(client, "world.create", lambda _: {"world": "more"}), 0)


class Reads(WebCase):
    def setUp(self):
        self.default_client = self.serve_limited(read_candidates=4000).connect()
        self.crows = self.world(CROW)
        self.crows.spawn("crow", count=200, area=AREA)

    def test_an_expensive_where_gets_short_pages_that_miss_nobody(self):
        pages = [self.crows.call("agent.list", where="count(flock) == 199", fields=[])]
        while cursor := pages[-1]["cursor"]:
            pages.append(self.crows.call("agent.list", where="count(flock) == 199", fields=[],
                                         cursor=cursor))
        self.assertLess(max(len(page["agents"]) for page in pages), 10)
        self.assertEqual([agent for page in pages for agent in page["agents"]],
                         self.crows.call("agent.list", fields=[])["agents"])

    def test_a_read_that_cannot_be_cut_short_fails(self):
        self.world({**CROW, "name": "judge", "goals": {"calm": {"wants": "rich"}},
                    "actions": {"rule": {"requires": "exists(nested)",
                                         "effects": ["rich = true"]}}},
                   name="other")
        self.crows.spawn("judge", "j")
        for method, params in [("agent.list", {"where": "exists(nested)"}),
                               ("agent.explain", {"id": "j"}), ("plan.solve", {"id": "j"})]:
            error = self.crows.error(method, **params)
            self.assertEqual(error.code, OVER_LIMIT, method)
            self.assertIn("limits.read_candidates", error.message)
        view = self.crows.call("world.view", brain="crow", where="not exists(nested)")
        self.assertEqual((view["total"], view["untested"]), (0, 200))

    def test_a_list_gives_plans_when_asked(self):
        world = self.world(brain := worker(), name="shop")
        world.spawn(brain["name"], count=3)
        world.spawn("crow", count=1)
        world.step(2)
        self.assertNotIn("plan", world.call("agent.list")["agents"][0])
        agents = world.call("agent.list", fields=["plan"])["agents"]
        self.assertEqual([agent["plan"]["status"] for agent in agents], ["found"] * 3 + ["none"])
        for agent in agents:
            self.assertEqual(agent["plan"], world.call("agent.plan", id=agent["id"]))


class Operating(WebCase):
    def test_a_world_that_keeps_overrunning_is_named(self):
        daemon = self.serve_web()
        client = daemon.connect()
        client.call("brain.put", brain={**CROW, "sensors": {
            "look": ["seen = count(near) + count(flock)"]}})
        client.call("brain.put", brain={"name": "lark", "facts": {"age": 0},
                                        "sensors": {"grow": ["age += dt"]}})
        client.call("world.create", world="slow", tick_rate=1000)
        for brain, count in ("lark", 10), ("crow", 1500):
            World(client, "slow").spawn(brain, count=count, area=AREA)
        wait_for(lambda: ("world_overrunning", "slow", "crow", "flock")
                 in parse(daemon.get("/metrics")[2]))
        self.assertEqual(client.call("server.stats")["worlds"][0]["overrunning"],
                         {"brain": "crow", "query": "flock"})
        client.call("world.pause", world="slow")
        self.assertNotIn("overrunning", client.call("server.stats")["worlds"][0])
        wait_for(lambda: "world 'slow' keeps overrunning" in daemon.log())

    def test_a_world_expires_once_its_game_has_gone(self):
        arguments = "--data", self.folder()
        daemon = self.serve(*arguments)
        game, viewer = daemon.connect(), daemon.connect()

        def worlds():
            return {world["world"]: world for world in viewer.call("world.list")["worlds"]}

        game.batch(("world.create", {"world": "match", "expire_after": 0.2}), (
            "world.attach", {"world": "match"}))
        game.call("world.create", world="lasting")
        game.call("world.create", world="later", expire_after=86400.5)
        game.call("world.create", world="unused", expire_after=1)
        wait_for(lambda: "unused" not in worlds())
        listed = worlds()
        self.assertEqual((listed["match"]["attached"], listed["match"]["idle_seconds"]), (True, 0))
        self.assertFalse(listed["lasting"]["attached"])
        self.assertGreaterEqual(viewer.call("world.get", world="lasting")["idle_seconds"], 1)
        self.assertEqual(game.batch(("world.pause", {"world": "lasting"}), (
            "world.get", {"world": "lasting"}))[1]["idle_seconds"], 0)
        game.close()
        wait_for(lambda: "match" not in worlds())
        for _ in "journal", "checkpoint":
            daemon.kill()
            daemon = self.serve(*arguments)
            viewer = daemon.connect()
            self.assertEqual({name: world.get("expire_after") for name, world in worlds().items()},
                             {"lasting": None, "later": 86400.5})

    def test_many_worlds_are_summed_and_no_counter_falls(self):
        config = self.write("config.json", {"http": "127.0.0.1:0", "metrics_worlds": 2})
        daemon = self.serve_web("--config", config)
        self.default_client = daemon.connect()
        sizes = []
        for number in 1, 2, 3, 4:
            world = self.world(CROW, name=f"w{number}")
            world.spawn("crow", count=number)
            world.step(number)
            sizes.append(len(samples := parse(daemon.get("/metrics")[2])))
        self.assertEqual((sizes[0], sizes[2]), (sizes[3], sizes[3]))
        self.assertGreater(sizes[1], sizes[0])
        self.assertEqual((samples["agents",], samples["tick_duration_seconds_count",]), (10, 10))
        self.client.call("world.delete", world="w2")
        self.client.call("world.delete", world="w3")
        self.world(name="w3").step()
        samples = parse(daemon.get("/metrics")[2])
        self.assertEqual((samples["agents",], samples["tick_duration_seconds_count",]), (5, 11))
