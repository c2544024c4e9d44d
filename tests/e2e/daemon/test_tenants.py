"""Tokens that are limited to some worlds: what they reach, their rotation, and the audit log."""

import json
import signal

from harness import World, clockwork, wait_for, without_use
from web import WebCase

FORBIDDEN = -32003
FOREIGN = "us-secret"
TOKENS = [{"name": "ops", "token": "ops-1f3a", "access": "full"},
          {"name": "eu", "token": "eu-77c0", "access": "game", "worlds": ["eu-*", "lobby"]},
          {"name": "eu-ops", "token": "eu-ops-09d2", "access": "full", "worlds": ["eu-*"]},
          {"name": "eu-viewer", "token": "eu-view-5be1", "access": "read", "worlds": ["eu-*"]}]
BRAIN = {"name": "cow", "facts": {"fed": False}, "actions": {"eat": {"effects": ["fed = true"]}},
         "goals": {"full": {"wants": "fed"}}}
LEVEL = {"name": "field", "wkt": "POLYGON ((-9 -9, 9 -9, 9 9, -9 9, -9 -9))"}


class TenantCase(WebCase):
    def start(self, *arguments, tokens=TOKENS):
        self.file = self.write("tokens.json", tokens)
        self.daemon = self.serve_web("--token-file", self.file, *arguments)
        self.ops = self.connect("ops")
        self.ops.call("brain.put", brain=BRAIN)
        self.ops.call("level.put", level=LEVEL)
        for name in "eu-1", FOREIGN, "default":
            self.ops.call("world.create", world=name, clock="manual", level="field")
            World(self.ops, name).spawn("cow", 1)

    def connect(self, name):
        client = self.daemon.connect()
        client.call("server.auth", token=self.secret(name))
        return client

    def secret(self, name):
        return next(token["token"] for token in TOKENS if token["name"] == name)

    def reload(self, tokens):
        """Returns the log's line about it."""
        def lines():
            return [line for line in self.daemon.log().splitlines() if str(self.file) in line]
        before = len(lines())
        self.write(self.file.name, tokens, self.file.parent)
        self.daemon.process.send_signal(signal.SIGHUP)
        return wait_for(lambda: lines()[before:])[0]


def sample(method, param):
    """A value of the parameter's type, which is valid where the method reads the library."""
    schema = param["schema"]
    known = {"name": "field" if method.startswith("level.") else "cow", "level": LEVEL,
             "brain": BRAIN if method.startswith("brain.") else "cow",
             "from": [0, 0], "to": [1, 1], "point": [0, 0]}
    kind = schema.get("type", "object")
    plain = {"string": "x", "integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
    return known.get(param["name"], schema["enum"][0] if "enum" in schema
                     else plain[kind if isinstance(kind, str) else kind[0]])


class ForeignWorlds(TenantCase):
    def methods(self):
        """Each method of the daemon's table, its parameters' names, and its required ones."""
        for method in self.ops.call("rpc.discover")["methods"]:
            yield (method["name"], {param["name"] for param in method["params"]},
                   {param["name"]: sample(method["name"], param) for param in method["params"]
                    if param.get("required")})

    def state(self):
        return [without_use(self.ops.call("world.get", world=name))
                for name in (FOREIGN, "default")]

    def test_every_method_that_names_a_foreign_world_is_forbidden(self):
        self.start("--data", self.folder())
        before, tried = self.state(), 0
        for token in "eu", "eu-ops", "eu-viewer":
            client = self.connect(token)
            for method, names, required in self.methods():
                for foreign in FOREIGN, "us-absent", "eu":
                    ways = {"world": foreign, "worlds": ["eu-1", foreign], "as": foreign}
                    for key in names & ways.keys():
                        own = {"world": "eu-1"} if key == "as" else {}
                        error = client.error(method, **{**required, **own, key: ways[key]})
                        self.assertEqual(error.code, FORBIDDEN, (token, method, key, error))
                        tried += 1
        self.assertGreater(tried, 300)
        self.assertEqual(self.state(), before)

    def test_no_method_reaches_the_default_world_or_tells_of_another(self):
        self.start()
        before, client = self.state(), self.connect("eu-ops")
        for method, names, required in self.methods():
            variants = [{**required, "save": "x"} if method == "world.load" else required]
            variants += [{**required, "world": name} for name in ("eu-secret", "eu-1")
                         if "world" in names and (name, method) != ("eu-1", "world.delete")]
            variants += [{**required, "worlds": "all"}] * ("worlds" in names)
            variants += [{**required, "id": 1}] * (method == "plan.solve")
            for params in variants * (method != "rpc.discover"):
                client.send(client.request(method, **params))
                reply = client.reply()
                self.assertNotIn(FOREIGN, json.dumps(reply), method)
                if method.split(".")[0] in ("world", "agent") and "world" in names - set(params):
                    self.assertEqual(reply["error"]["code"], FORBIDDEN, method)
        self.assertEqual(self.state(), before)

    def test_lists_stats_and_metrics_have_only_its_worlds(self):
        self.start()
        client = self.connect("eu")
        client.call("world.create", world="lobby")
        self.assertEqual(client.error("world.create", world="lobby2").code, FORBIDDEN)
        for method in "world.list", "server.stats":
            self.assertEqual([world["world"] for world in client.call(method)["worlds"]],
                             ["eu-1", "lobby"])
        self.assertEqual(client.call("brain.get", name="cow")["worlds"], ["eu-1"])
        for name, sees_all in ("eu", False), ("ops", True):
            text = self.daemon.get("/metrics", Authorization=f"Bearer {self.secret(name)}")[2]
            self.assertIn('world="eu-1"', text)
            self.assertEqual(FOREIGN in text, sees_all)
            self.assertIn(f"\nclockwork_worlds {4 if sees_all else 2}\n", text)

    def test_a_game_may_change_its_worlds_but_not_the_library(self):
        self.start()
        self.ops.call("brain.put", brain={**BRAIN, "facts": {"fed": True}})
        game = self.connect("eu")
        for method, _, required in self.methods():
            if method.split(".")[1:] in (["put"], ["patch"], ["delete"]) and "world" not in method:
                self.assertEqual(game.error(method, **required).code, FORBIDDEN, method)
        self.assertEqual(game.call("brain.apply", name="cow", worlds="all")["worlds"], ["eu-1"])
        game.call("brain.apply", name="cow", version=1, worlds="all")
        self.assertEqual(game.error("brain.apply", name="cow", version=1, worlds=[],
                                    default=True).code, FORBIDDEN)
        self.assertEqual(self.ops.call("brain.get", name="cow")["version"], 2)
        game.call("world.delete", world="eu-1")

    def test_a_named_save_belongs_to_its_world(self):
        self.start("--data", self.folder())
        game = self.connect("eu")
        self.ops.call("world.save", world=FOREIGN, name="theirs")
        self.assertEqual(game.error("world.load", world="eu-2", name="theirs").code, FORBIDDEN)
        self.assertEqual(game.error("world.save", world="eu-1", name="theirs").code, FORBIDDEN)
        for _ in range(2):
            game.call("world.save", world="eu-1", name="mine")
        game.call("world.load", world="eu-2", name="mine")
        self.ops.call("world.load", world="copy", name="theirs")
        self.assertEqual(self.ops.call("world.get", world="copy")["hash"], self.state()[0]["hash"])

    def test_a_batch_may_give_its_tokens_on_the_way(self):
        self.start()
        results = self.daemon.connect().batch(
            ("server.auth", {"token": self.secret("eu")}), ("world.step", {"world": "eu-1"}),
            ("brain.apply", {"name": "cow", "worlds": "all"}),
            ("server.auth", {"token": self.secret("ops")}),
            ("brain.put", {"brain": {**BRAIN, "facts": {"fed": True}}, "worlds": "all"}))
        self.assertEqual(results[0], {"access": "game", "worlds": ["eu-*", "lobby"]})
        self.assertEqual(results[-1]["outdated"], [])

    def test_a_subscription_does_not_pass_to_a_narrower_token(self):
        self.start()
        self.ops.call("subscribe", world=FOREIGN)
        self.assertEqual(self.ops.error("server.auth", token=self.secret("eu")).code, FORBIDDEN)
        self.ops.call("unsubscribe", world=FOREIGN)
        self.ops.call("server.auth", token=self.secret("eu"))


class Rotation(TenantCase):
    def test_only_a_revoked_token_loses_its_connections(self):
        self.start()
        stays, moves, narrowed, widened = map(self.connect, ["eu", "eu", "eu-ops", "eu-viewer"])
        stays.call("subscribe", world="eu-1")
        fresh = {**TOKENS[1], "token": "eu-new-4410"}
        self.assertIn("reloaded", self.reload([*TOKENS, fresh]))
        moves.call("server.auth", token=fresh["token"])
        self.reload([TOKENS[0], fresh, {**TOKENS[2], "worlds": ["eu-1"]},
                     {**TOKENS[3], "worlds": ["e*", FOREIGN]}])
        self.assertEqual([stays.receive(), narrowed.receive()], [None, None])
        moves.call("world.step", world="eu-1")
        widened.call("world.get", world=FOREIGN)
        self.assertEqual(self.daemon.connect().error("server.auth", token=self.secret("eu")).code,
                         FORBIDDEN)
        self.assertEqual(self.daemon.get("/metrics", Authorization="Bearer eu-77c0")[0], 401)

    def test_a_broken_file_changes_nothing_and_shows_no_secret(self):
        self.start()
        for text in ["", '[{"name": "a", "token": hush7}]', '["hush7"]', '"hush7"',
                     [{"name": "a", "token": "hush7"}],
                     [{"name": "a", "token": ["hush7"], "access": "full"}],
                     [{"name": "a", "token": "hush7", "access": "game", "world": ["a"]}],
                     [{"name": "a", "token": "hush7", "access": "game", "worlds": "a"}],
                     [{"name": "a", "token": "hush7", "access": "game", "worlds": None}],
                     [{"name": "a", "token": "hush7", "access": "game", "worlds": ["*-a"]}],
                     [{"name": name, "token": "hush7", "access": "full"} for name in "ab"]]:
            self.assertRegex(self.reload(text), r"tokens.json:\d+:\d+: .*stay in use")
            self.connect("eu")
        refusal = clockwork("serve", "--listen", "127.0.0.1:0", "--token-file", self.file, status=2)
        self.assertIn("must differ", refusal.stderr)
        self.assertNotIn("hush7", self.daemon.log() + refusal.stderr)

    def test_an_empty_list_lets_nobody_in(self):
        for config in {"tokens": []}, {"token_file": str(self.write("none.json", []))}:
            daemon = self.serve("--config", self.write("config.json", config))
            self.assertEqual(daemon.connect().error("server.info").code, FORBIDDEN)

    def test_the_config_and_a_file_as_windows_saves_it_add_up(self):
        folder = self.folder()
        text = "// ours\r\n" + json.dumps({"tokens": TOKENS[1:]})
        (folder / "tokens.json").write_bytes(text.encode("utf-16"))
        config = self.write("config.json", {"tokens": TOKENS[:1], "token_file": "tokens.json"},
                            folder)
        self.daemon = self.serve("--config", config)
        for token in TOKENS:
            self.connect(token["name"])


class Audit(TenantCase):
    def test_the_log_says_who_did_what(self):
        self.start("--log-format", "json")
        game = self.connect("eu")
        game.error("server.auth", token="hush7")
        game.error("world.delete", world=FOREIGN)
        for method in "create", "attach", "get", "delete":
            game.call(f"world.{method}", world="eu-2")
        self.ops.call("brain.put", brain={**BRAIN, "facts": {"fed": True}}, worlds=["eu-1"])
        self.ops.call("brain.delete", name="cow")
        self.daemon.get("/metrics", Authorization="Bearer hush7")
        peer = "%s:%d" % game.socket.getsockname()
        self.daemon.stop()
        lines = [line for line in map(json.loads, self.daemon.log().splitlines()) if "peer" in line]
        self.assertEqual(
            [(line["event"], line.get("token"), line.get("world") or line["detail"])
             for line in lines[1:2] + lines[5:]],
            [("level.put", "ops", "level 'field', version 1"), ("server.auth", "eu", "wrong token"),
             ("world.create", "eu", "eu-2"), ("world.attach", "eu", "eu-2"),
             ("world.delete", "eu", "eu-2"),
             ("brain.put", "ops", "brain 'cow', version 2, the default; upgraded 'eu-1'"),
             ("brain.delete", "ops", "cow"), ("/metrics", None, "wrong token")])
        self.assertEqual({line["peer"] for line in lines if line.get("token") == "eu"}, {peer})
        for secret in "hush7", *(token["token"] for token in TOKENS):
            self.assertNotIn(secret, self.daemon.log())
