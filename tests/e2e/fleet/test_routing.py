"""Any address works: redirects, placement, lists, the shared library, and the commands."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from fleet import COUNTER, MOVED, FleetCase, ask
from harness import BINARY, PATIENCE, ROOT, World, clockwork, environment, wait_for

VILLAGE = ROOT / "config" / "scenarios" / "village.json"


class Routing(FleetCase):
    def test_nothing_of_a_batch_runs_if_one_of_its_worlds_is_elsewhere(self):
        here, there = self.node(), self.node()
        self.create_on(there, "far")
        self.create_on(here, "near")
        client = here.client
        client.send([client.request("brain.put", brain=COUNTER),
                     client.request("world.step", world="far")])
        for reply in client.reply():
            self.assertEqual(reply["error"]["code"], MOVED)
            self.assertEqual(reply["error"]["data"],
                             {"path": "", "address": there.address, "http": there.url})
        self.assertEqual(there.call("brain.list")["brains"], [])
        both = here.error("brain.put", brain=COUNTER, worlds=["near", "far"])
        self.assertEqual((both.code, there.address in both.message), (-32006, True))
        self.assertEqual(here.error("world.get", world="none").code, -32001)
        self.assertEqual(here.error("world.create", world="far").code, -32002)

    def test_every_method_of_a_world_is_redirected(self):
        here, there = self.node(), self.node()
        self.create_on(there, "far")
        named = {method["name"]: key for method in here.call("rpc.discover")["methods"]
                 for param in method["params"] if (key := param["name"]) in ("world", "worlds")}
        self.assertGreater(len(named), 40)
        for name in named.keys() - {"world.create", "world.load"}:
            params = {"world": "far"} if named[name] == "world" else {"worlds": ["far"]}
            with self.subTest(name):
                extra = {"id": 1} if name == "plan.solve" else {}
                self.assertEqual(here.error(name, **params, **extra).code, MOVED)

    def test_new_worlds_are_spread_and_every_node_lists_them(self):
        nodes = [self.node() for _ in range(3)]
        placed = {f"w{number}": nodes[0].call("world.create", world=f"w{number}")["node"]
                  for number in range(9)}
        for node in nodes:
            first = node.call("world.list", limit=5)
            rest = node.call("world.list", cursor=first["cursor"])
            self.assertEqual([(world["world"], world["node"], world["http"])
                              for world in first["worlds"] + rest["worlds"]],
                             [(name, at, self.peers[at].url) for name, at in placed.items()])
        listed = nodes[1].call("fleet.nodes")["nodes"]
        self.assertEqual({each["node"]: (each["worlds"], each["self"]) for each in listed},
                         {node.address: (3, node is nodes[1]) for node in nodes})
        ask(nodes[2], "world.delete", world="w0")
        self.assertEqual(len(nodes[1].call("world.list")["worlds"]), 8)
        nodes[1].call("world.create", world="w0")

    def test_a_token_learns_nothing_of_foreign_worlds_and_moves_none(self):
        config = self.write("config.json", {"http": "127.0.0.1:0", "token": "all", "tokens": [
            {"name": "eu", "token": "eu", "access": "game", "worlds": ["eu-*"]}]})
        here, there = self.node("--config", config), self.node("--config", config)
        there.call("server.auth", token="all")
        for world in "eu-1", "us-1":
            self.create_on(there, world)
        self.assertEqual(here.error("world.get", world="eu-1").code, -32003)
        here.call("server.auth", token="eu")
        self.assertEqual([each["world"] for each in here.call("world.list")["worlds"]], ["eu-1"])
        self.assertEqual(here.error("world.get", world="eu-1").code, MOVED)
        for method, params in [("world.get", {"world": "us-1"}), ("fleet.nodes", {}),
                               ("world.move", {"world": "eu-1"}), ("server.drain", {})]:
            self.assertEqual(here.error(method, **params).code, -32003)


class Library(FleetCase):
    def test_a_change_is_on_every_node_once_it_is_acknowledged(self):
        nodes = [self.node() for _ in range(3)]

        def put_and_read(node):
            readers, versions = [each.connect() for each in nodes], []
            for number in range(8):
                brain = {**COUNTER, "description": f"{node.address} {number}"}
                versions.append(node.call("brain.put", brain=brain)["version"])
                for reader in readers:
                    self.assertGreaterEqual(reader.call("brain.get", name="counter")["version"],
                                            versions[-1])
            return versions
        with ThreadPoolExecutor(3) as threads:
            self.assertEqual(sorted(sum(threads.map(put_and_read, nodes), [])), [*range(1, 25)])
        nodes[0].call("level.put", level={"name": "yard", "grid": {"rows": ["..", ".#"]}})
        nodes[1].call("brain.delete", name="counter")
        for node in [*nodes, self.node()]:
            self.assertEqual(node.call("brain.list")["brains"], [])
            self.assertEqual(node.call("level.get", name="yard")["version"], 1)

    def test_named_saves_are_shared(self):
        one, other = self.node(), self.node()
        self.create_on(one, "first")
        world = World(one.client, "first")
        world.spawn("marker", "a")
        world.call("world.save", name="slot")
        other.call("world.load", world="second", name="slot")
        self.assertEqual(ask(other, "world.get", world="second")["hash"], world.hash())
        self.assertEqual(other.error("world.load", world="third", name="none").code, -32001)
        other.call("world.create", world="third")

    def test_a_scenario_starts_once_and_the_fleet_outlasts_all_its_nodes(self):
        first, second = self.node(VILLAGE), self.node(VILLAGE)
        self.assertEqual([world["node"] for world in second.call("world.list")["worlds"]],
                         [first.address])
        first.call("world.pause", world="village")
        before = first.call("world.get", world="village")["hash"]
        first.stop()
        second.stop()
        last = self.node()
        self.assertEqual(ask(last, "world.get", world="village")["hash"], before)
        self.assertEqual(last.call("brain.get", name="villager")["version"], 1)

    def test_all_means_one_node_and_call_reaches_every_node(self):
        nodes = [self.node(), self.node()]
        nodes[0].call("brain.put", brain=COUNTER)
        for number, node in enumerate(nodes):
            self.create_on(node, f"w{number}")
            node.call("agent.spawn", world=f"w{number}", brain="counter", count=1)
        nodes[0].call("brain.put", brain={**COUNTER, "description": "new"})
        params = {"name": "counter", "version": 1, "worlds": "all", "default": False}
        others = [nodes[1].address]
        wait_for(lambda: nodes[0].call("brain.apply", **params)["other_nodes"] == others)
        lines = clockwork("call", "--connect", nodes[0].address, "--every-node", "brain.apply",
                          json.dumps({**params, "version": 2})).stdout.splitlines()
        changed = {line["node"]: line["result"]["worlds"] for line in map(json.loads, lines)}
        self.assertEqual(changed, {nodes[0].address: ["w0"], nodes[1].address: ["w1"]})


class Commands(FleetCase):
    def test_call_follows_a_redirect_and_waits_for_the_heir_of_a_dead_node(self):
        owner, other = self.node(timeout=2), self.node(timeout=2)
        self.create_on(owner, "default")

        def node_of(*addresses):
            return json.loads(clockwork("call", "--connect", ", ".join(addresses), "world.get",
                                        "--timeout", PATIENCE).stdout)["node"]
        self.assertEqual(node_of(other.address), owner.address)
        owner.crash()
        self.assertEqual(node_of(owner.address, other.address), other.address)

    def test_load_follows_its_worlds_when_they_move_and_when_a_node_dies(self):
        for mode in [], ["--realtime"]:
            doomed, other = self.node(timeout=2), self.node(timeout=2)
            command = [BINARY, "load", "--connect", f"{doomed.address},{other.address}", "--json",
                       "--games", "2", "--agents", "20", "--seconds", "5", "--timeout", "99",
                       *mode]
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment({})) as load:
                worlds = wait_for(lambda: len(ticking := [
                    world for world in ask(other, "world.list")["worlds"] if world["tick"]]) == 2
                    and ticking)
                for world in worlds:
                    ask(other, "world.move", world=world["world"], to=doomed.address)
                doomed.crash()
                report = json.loads(load.communicate(timeout=PATIENCE)[0])
            self.assertEqual((report["errors"], report["unanswered"]), (0, 0), report)
            self.assertEqual(ask(other, "world.list")["worlds"], [])
            other.stop()
