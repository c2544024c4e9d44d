"""A node's life: joining, moving worlds, draining, dying, and losing its database."""

import signal

from fleet import AWAY, COUNTER, MOVED, FleetCase, ask
from harness import Case, RpcError, World, clockwork, result_of, wait_for

WORKER = {"name": "worker", "facts": {"made": {"type": "int"}},
          "actions": {"work": {"effects": ["made += 1"]}},
          "machines": {"life": {"states": {"busy": {"run": "work"}}}}}


class NodeCase(FleetCase):
    def counting(self, node, name="default", **params):
        node.call("brain.put", brain=COUNTER)
        self.create_on(node, name, **params)
        world = World(node.client, name)
        world.spawn("counter", "a")
        return world


class Moving(NodeCase):
    def test_a_game_keeps_its_lease_its_run_tokens_and_its_cursor(self):
        first, second = self.node(), self.node()
        first.call("brain.put", brain=WORKER)
        self.create_on(first, "default")
        game, world = first.connect(), World(first.client, "default")
        old_lease = game.call("world.attach")["lease"]
        lease = world.call("world.attach")["lease"]
        cursor = game.call("subscribe")["cursor"]
        world.spawn("worker", "ada")
        start, before = world.step_until("action.start"), world.hash()
        self.assertEqual(world.call("world.move", to=second.address)["node"], second.address)
        while "reason" not in (notice := game.notification()):
            pass
        self.assertEqual((notice["reason"], notice["address"]), ("world.move", second.address))
        self.assertEqual(world.error("world.step").code, MOVED)

        world = World(second.client, "default")
        self.assertEqual(world.hash(), before)
        self.assertEqual(world.error("world.attach", lease=old_lease).code, -32005)
        self.assertEqual(world.call("world.attach", lease=lease)["running"][0]["run"], start["run"])
        world.call("subscribe", since=cursor)
        self.assertIn(start, second.client.notification()["events"])
        self.assertEqual(world.report(start), [])
        self.assertEqual(world.facts("ada")["made"], 1)
        self.assertIn("replaying 0 requests and 0 ticks", second.log())

    def test_a_move_that_cannot_be_made_leaves_the_world_where_it_is(self):
        node = self.node()
        world = self.counting(node)
        self.assertEqual(world.error("world.move").code, -32006)
        self.assertEqual(world.error("world.move", to="127.0.0.1:1").path, "to")
        node.client.send([node.client.request(name) for name in ("world.move", "world.step")])
        self.assertEqual(["error" in reply for reply in node.client.reply()], [True, False])
        self.assertEqual(world.call("world.move", to=node.address)["node"], node.address)

    def test_a_step_that_a_move_interrupts_is_not_told_that_its_world_is_gone(self):
        first, _ = self.node(), self.node()
        world, game = self.counting(first), first.connect()
        world.spawn("counter", count=20000)
        game.send([game.request("world.step", ticks=10000)] * 50)
        wait_for(lambda: world.call("world.get", hash=False)["tick"])
        world.call("world.move")
        self.assertIsNone(game.receive())

    def test_a_node_that_drains_or_stops_gives_its_worlds_away_first(self):
        first, second, third = self.node(), self.node(), self.node()
        hashes = {name: self.counting(first, name).hash() for name in "abcd"}
        self.assertEqual(first.get("/readyz").status, 200)
        self.assertEqual(first.call("server.drain"), {"moved": 4, "remaining": 0})
        self.assertEqual(first.get("/readyz")[::2], (503, "draining\n"))
        self.assertEqual(first.get("/healthz").status, 200)
        self.assertNotEqual(first.call("world.create", world="e")["node"], first.address)
        second.stop()
        self.assertEqual({name: third.call("world.get", world=name)["hash"] for name in hashes},
                         hashes)
        self.assertEqual(third.call("server.drain"), {"moved": 0, "remaining": 5})
        heir = self.node()
        wait_for(lambda: all(world["node"] == heir.address
                             for world in heir.call("world.list")["worlds"]))

    def test_a_new_node_takes_a_share(self):
        first = self.node(rebalance=True)
        for number in range(8):
            self.create_on(first, f"w{number}")
        self.node(rebalance=True)
        wait_for(lambda: [node["worlds"] for node in first.call("fleet.nodes")["nodes"]] == [4, 4])


class Failing(NodeCase):
    def test_the_heir_of_a_dead_node_replays_to_the_same_hash(self):
        first, second = self.node(timeout=2), self.node(timeout=2)
        world = self.counting(first)
        world.step(50)
        first.call("brain.put", brain={**COUNTER, "sensors": {}}, worlds="all")
        world.step(5)
        before = world.hash()
        first.crash()
        self.assertEqual(ask(second, "world.get")["hash"], before)
        self.assertIn("and 55 ticks", second.log())

    def test_an_owner_that_was_stopped_acknowledges_nothing_and_joins_again(self):
        first, second = self.node(timeout=2), self.node(timeout=2)
        self.counting(first)
        first.process.send_signal(signal.SIGSTOP)
        late = [first.connect(), first.connect()]
        late[0].send(late[0].request("agent.spawn", brain="marker", ids=["late"]))
        late[1].send(late[1].request("world.get"))
        wait_for(lambda: second.address in [
            world.get("node") for world in ask(second, "world.list")["worlds"]])
        first.process.send_signal(signal.SIGCONT)
        for client in late:
            self.assertIn(client.reply()["error"]["code"], (AWAY, MOVED))
        self.assertEqual(ask(second, "world.get")["agents"], 1)
        wait_for(lambda: len(ask(first, "fleet.nodes")["nodes"]) == 2)
        self.assertIn("clockwork_node_fenced_total 1", first.get("/metrics").text)

    def test_the_database_refuses_a_write_of_a_former_epoch(self):
        node = self.node()
        world = self.counting(node)
        self.sql("UPDATE clockwork.logs SET epoch = epoch + 1 WHERE world = 'default'")
        node.client.send(node.client.request("agent.spawn", brain="marker", ids=["lost"]))
        self.assertIsNone(node.client.receive())
        self.assertEqual(ask(node, "world.get", world=world.name)["agents"], 1)

    def test_nothing_is_acknowledged_or_published_before_it_is_committed(self):
        node = self.node()
        world, viewer = self.counting(node), node.connect()
        viewer.call("subscribe")
        ticks = node.call("server.stats")["ticks"]
        node.proxy.silent = True
        world.client.send(world.client.request("world.step"))
        other = node.connect()
        wait_for(lambda: other.call("server.stats")["ticks"] > ticks)
        for client in world.client, viewer:
            client.socket.settimeout(0.2)
            self.assertRaises(TimeoutError, client.socket.recv, 1)
            client.socket.settimeout(100)
        node.proxy.silent = False
        self.assertEqual(result_of(world.client.reply())["tick"], viewer.notification()["tick"])

    def test_without_the_database_changes_fail_and_worlds_wait(self):
        node = self.node()
        self.counting(node, clock="realtime", tick_rate=1000)  # so some ticks are not committed
        self.postgres.stop()
        try:
            wait_for(lambda: node.get("/readyz")[::2] == (503, "the store is away\n"))
            client = node.connect()
            refusal = client.error("agent.spawn", brain="counter", count=1)
            self.assertEqual((refusal.code, "the store is away" in refusal.message), (AWAY, True))
            ticks = client.call("server.stats")["ticks"]
            self.assertIn("clockwork_store_available 0", node.get("/metrics").text)
        finally:
            self.postgres.start()
        wait_for(lambda: ask(node, "world.get")["tick"] > ticks + 5)
        self.assertEqual(ask(node, "world.get")["agents"], 1)

    def test_checkpoints_bound_the_tables(self):
        config = self.write("config.json", {"checkpoint_bytes": 2000, "http": "127.0.0.1:0"})
        world = self.counting(self.node("--config", config))
        for _ in range(300):
            world.step()
        wait_for(lambda: int(self.sql("SELECT count(*) FROM clockwork.inputs")) < 100)
        world.call("world.delete")
        self.assertEqual(self.sql("SELECT (SELECT count(*) FROM clockwork.inputs WHERE log > 0),"
                                  " count(*) FROM clockwork.checkpoints WHERE log > 0"), "0|0")

    def test_a_damaged_world_is_kept_and_stops_no_other(self):
        first = self.node()
        for name in "good", "bad":
            self.counting(first, name)
        first.stop()
        self.sql("UPDATE clockwork.checkpoints SET records = 'junk' FROM clockwork.logs"
                 " WHERE id = log AND world = 'bad'")
        second = self.node()
        self.assertEqual(ask(second, "world.get", world="good")["agents"], 1)
        wait_for(lambda: "could not read its log" in second.error("world.get", world="bad").message)


class Starting(FleetCase):
    def test_the_password_is_never_printed(self):
        url = self.postgres.url(self.database).replace("@", f":{self.postgres.password}@")
        daemon = self.serve("--log-level", "trace", env={"CLOCKWORK_STORE": url})
        shown = [str(daemon.connect().call("server.info")), daemon.log()]
        self.assertIn("'node'", shown[0])
        for broken in "postgresql://me:hunter2@x@127.0.0.1/db", "postgresql://me:hunter2%zz@/db":
            shown.append(clockwork("serve", "--store", broken, "--listen", "127.0.0.1:0",
                                   status=2).stderr)
        self.assertNotRegex("".join(shown), f"hunter2|{self.postgres.password}")

    def test_a_schema_that_is_too_new_is_refused(self):
        self.node().stop()
        self.sql("UPDATE clockwork.schema_version SET version = 99, oldest_usable = 99")
        with self.assertRaisesRegex(AssertionError, "knows its version 99"):
            self.node()

    def test_a_wildcard_address_is_not_advertised(self):
        with self.assertRaisesRegex(AssertionError, "--advertise"):
            self.node("--advertise", "0.0.0.0")
        node = self.node("--advertise", "games.example")
        self.assertEqual(node.call("server.info")["node"], f"games.example:{node.port}")


class Alone(Case):
    def test_a_single_daemon_says_that_it_is_no_fleet(self):
        self.world()
        for method in "fleet.nodes", "world.move", "server.drain":
            with self.assertRaisesRegex(RpcError, "-32006.*--store"):
                self.client.call(method)
        for flags in ["--advertise", "a:1"], ["--store", "postgresql://", "--watch"]:
            self.assertIn("--store", clockwork("serve", *flags, status=2).stderr)
