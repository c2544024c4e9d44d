"""The two tokens, and what a connection may do before it has given one."""

from harness import Case

FULL, READ = "full-7c1f9a", "read-2be804"
TOKENS = {"CLOCKWORK_TOKEN": FULL, "CLOCKWORK_READ_TOKEN": READ}
READS = ["server.info", "server.stats", "world.get", "world.list", "brain.list", "agent.list",
         "subscribe", "unsubscribe"]
WRITES = ["world.create", "world.step", "world.set", "world.pause", "world.resume", "world.delete",
          "world.attach", "world.load", "brain.put", "brain.patch", "brain.delete", "agent.spawn",
          "agent.set", "agent.remove", "agent.event", "agent.transition", "agent.override",
          "agent.activate", "agent.update_goals", "agent.replan", "agent.bias", "agent.set_brain",
          "machine.set_list", "action.report"]


class Access(Case):
    def connect(self, daemon, token):
        client = daemon.connect()
        client.call("server.auth", token=token)
        return client

    def limited(self, **limits):
        return self.serve("--config", self.write("config.json", {"limits": limits}), env=TOKENS)

    def test_a_stranger_may_only_authenticate(self):
        stranger = self.serve(env=TOKENS).connect()
        for token in ["", FULL[:-1], FULL + "x", FULL.upper()]:
            self.assertEqual(stranger.error("server.auth", token=token).code, -32003)
        for name in [*READS, *WRITES, "plan.solve", "world.save"]:
            self.assertEqual(stranger.error(name).code, -32003, name)
        self.assertEqual(stranger.call("server.auth", token=FULL), {"access": "full"})
        stranger.call("world.create")

    def test_the_read_token_changes_nothing(self):
        daemon = self.serve(env=TOKENS)
        self.connect(daemon, FULL).call("world.create", clock="manual")
        viewer = self.connect(daemon, READ)
        for name in READS:
            viewer.call(name)
        for name in WRITES:
            self.assertEqual(viewer.error(name).code, -32003, name)
        self.assertEqual(viewer.error("world.save", name="kept").code, -32003)

    def test_a_read_token_alone_leaves_no_way_to_write(self):
        daemon = self.serve(env={"CLOCKWORK_READ_TOKEN": READ})
        self.assertEqual(daemon.connect().error("server.info").code, -32003)
        self.assertEqual(self.connect(daemon, READ).error("world.create").code, -32003)

    def test_a_token_from_a_file_works_with_or_without_its_line_break(self):
        for stored in [FULL + "\n", FULL + "\r\n", "\ufeff" + FULL + " \n", FULL]:
            client = self.serve(env={"CLOCKWORK_TOKEN": stored}).connect()
            for given in [FULL, FULL + "\n", stored]:
                self.assertEqual(client.call("server.auth", token=given)["access"], "full")
            for wrong in ["\n", FULL[:-1] + "\n", FULL + "\nx"]:
                self.assertEqual(client.error("server.auth", token=wrong).code, -32003)

    def test_without_tokens_any_will_do(self):
        self.assertEqual(self.client.call("server.auth", token="any"), {"access": "full"})

    def test_tokens_are_never_logged_or_reported(self):
        daemon = self.serve("--log-level", "trace", env=TOKENS)
        client = self.connect(daemon, FULL)
        client.error("server.auth", token=FULL + "x")
        client.error("server.auth", **{FULL: READ})
        for line in [[FULL], {"jsonrpc": "2.0", "id": 1, "method": FULL}, READ.encode() + b"\n"]:
            client.send(line)
            client.reply()
        reported = str([client.call("server.info"), client.call("server.stats")])
        daemon.stop()
        for token in TOKENS.values():
            self.assertNotIn(token, daemon.log() + reported)

    def test_a_stranger_may_send_little(self):
        daemon = self.limited(unauthenticated_bytes=200)
        stranger = daemon.connect()
        stranger.send(b" " * 201)
        self.assertEqual(stranger.reply()["error"]["code"], -32004)
        self.assertIsNone(stranger.receive())
        game = daemon.connect()
        game.send(game.request("server.auth", token=FULL))
        game.send(b" " * 1000)
        game.send(game.request("server.info"))
        self.assertEqual(["result" in game.reply() for _ in range(2)], [True, True])

    def test_a_stranger_has_a_deadline(self):
        daemon = self.limited(auth_seconds=1)
        game = self.connect(daemon, FULL)
        self.assertIsNone(daemon.connect().receive())
        self.assertEqual(game.call("server.stats")["errors"], 0)
