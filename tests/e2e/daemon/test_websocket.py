"""The WebSocket at /rpc: one more client of the same sessions, under the same limits."""

import json
import random
import signal
import socket
import struct
import threading

from harness import World, of_type, wait_for
from web import BINARY, CLOSE, CONTINUATION, PING, TEXT, Refused, WebCase, frame

TOKENS = {"CLOCKWORK_TOKEN": "secret", "CLOCKWORK_READ_TOKEN": "look"}
IDLER = {"name": "idler", "actions": {"rest": {"duration": 0.01}}, "run": "rest"}


def info(request_id, padding=0):
    request = {"jsonrpc": "2.0", "id": request_id, "method": "world.list"}
    return json.dumps(request, ensure_ascii=False).encode() + b" " * padding


def busy_world(client, agents):
    client.call("brain.put", brain=IDLER)
    client.call("world.create", world="w", clock="manual")
    world = World(client, "w")
    world.spawn("idler", count=agents)
    return world


class Messages(WebCase):
    def test_it_shares_the_service_with_tcp(self):
        daemon = self.serve_web()
        page, world = daemon.websocket(), busy_world(daemon.connect(), 3)
        self.assertEqual(page.call("server.stats")["connections"], 2)
        page.call("subscribe", world="w")
        stepped = world.step()
        self.assertEqual(len(of_type(stepped, "action.start")), 3)
        self.assertEqual(of_type(page.notification()["events"], "action.start"),
                         of_type(stepped, "action.start"))
        self.assertEqual(len(page.batch(("server.info", {}), ("world.list", {}))), 2)

    def test_messages_survive_any_fragmentation(self):
        page = self.serve_web().websocket()
        draw = random.Random(1)
        names = ["é☃" * draw.choice([1, 40, 30000]) + str(i) for i in range(40)]
        for name in names:
            text = info(name)
            cuts = sorted(draw.choice([0, len(text), draw.randrange(len(text))]) for _ in range(3))
            pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)])]
            stream = b"".join(frame(piece, CONTINUATION if i else TEXT, i == 3) + frame(b"p", PING)
                              for i, piece in enumerate(pieces))
            cut = draw.randrange(len(stream))
            page.send(stream[:cut])
            page.send(stream[cut:])
            self.assertEqual(page.reply()["id"], name)
        self.assertEqual(set(page.pongs), {b"p"})

    def test_replies_around_the_size_of_a_fragment_arrive_whole(self):
        page = self.serve_web().websocket()
        for size in range(65536 - 80, 65536 - 20):
            page.send(frame(info("x" * size)))
            self.assertEqual(len(page.reply()["id"]), size)

    def test_a_binary_message_counts_as_text(self):
        page = self.serve_web().websocket()
        page.send(frame(info(1), BINARY))
        self.assertEqual(page.reply()["id"], 1)

    def test_a_client_that_does_not_wait_for_the_handshake_hurts_nobody(self):
        daemon = self.serve_web()
        for padding in [0, 5000, 100000]:
            daemon.websocket(early=frame(info(1, padding))).close()
        page = daemon.websocket()
        wait_for(lambda: page.call("server.stats")["connections"] == 1)

    def test_bad_messages_get_errors_and_the_connection_goes_on(self):
        page = self.serve_limited(line_bytes=2000).websocket()
        for message, code in [(frame(b"{"), -32700), (frame(info(1) + b"\n" + info(2)), -32700),
                              (frame(b'"\xff"', BINARY), -32700), (frame(b"7"), -32600),
                              (frame(info(1, 300000)), -32004)]:
            page.send(frame(b"") + message)
            self.assertEqual(page.reply()["error"]["code"], code)
            self.assertEqual(page.call("server.info")["name"], "clockwork")

    def test_broken_frames_close_only_their_connection(self):
        daemon = self.serve_web()
        bystander = daemon.websocket()
        for name, data in {"invalid UTF-8": frame(b'"\xff"'), "opcode": frame(b"x", 3),
                           "continuation": frame(b"x", CONTINUATION),
                           "long ping": frame(b"x" * 200, PING),
                           "length": b"\x81\xff" + b"\xff" * 12}.items():
            with self.subTest(name):
                page = daemon.websocket()
                page.send(data)
                self.assertIsNone(page.receive())
                page.close()
        wait_for(lambda: bystander.call("server.stats")["connections"] == 1)

    def test_every_way_of_leaving_ends_the_session(self):
        daemon = self.serve_web()
        world = busy_world(daemon.connect(), 1)
        pages = [daemon.websocket() for _ in range(4)]
        for page in pages:
            page.call("subscribe", world="w")
        pages[0].send(frame(struct.pack("!H", 1000), CLOSE))
        self.assertIsNone(pages[0].receive())
        self.assertEqual(pages[0].close_code, 1000)
        pages[1].socket.shutdown(socket.SHUT_WR)
        pages[2].socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        pages[2].close()
        pages[3].send(frame(info(1))[:-5])
        pages[3].close()
        wait_for(lambda: world.client.call("server.stats")["subscriptions"] == 0)

    def test_what_was_sent_before_a_goodbye_is_run(self):
        daemon = self.serve_web()
        page, world = daemon.websocket(), busy_world(daemon.connect(), 1)
        step = frame(json.dumps(page.request("world.step", world="w", ticks=100)).encode())
        page.send(step * 20 + frame(struct.pack("!H", 1000), CLOSE))
        while page.receive() is not None:
            pass
        wait_for(lambda: world.client.call("server.stats")["connections"] == 1)
        self.assertEqual(world.call("world.get")["tick"], 2000)

    def test_requests_over_several_lines_are_recovered(self):
        data = self.folder()
        daemon = self.serve_web("--data", data, "--fsync")
        page = daemon.websocket()
        page.send(frame(json.dumps(page.request("brain.put", brain=IDLER), indent=2).encode()))
        self.assertIn("result", page.reply())
        self.assertEqual(page.call("brain.get", name="idler")["brain"], IDLER)
        daemon.kill()
        again = self.serve_web("--data", data).websocket()
        self.assertEqual(again.call("brain.get", name="idler")["brain"], IDLER)

    def test_a_stop_answers_what_was_read_and_says_goodbye(self):
        daemon = self.serve_web()
        page, idle = daemon.websocket(), daemon.websocket()
        daemon.raw().send(b"GET /hea")
        busy_world(page, 1)
        step = page.request("world.step", world="w", ticks=500)
        page.send(frame(info(1)) + frame(json.dumps(step).encode()))
        self.assertEqual(page.reply()["id"], 1)
        daemon.process.send_signal(signal.SIGTERM)
        self.assertEqual(page.reply()["result"]["stepped"], 500)
        self.assertEqual([page.receive(), idle.receive()], [None, None])
        self.assertEqual([page.close_code, idle.close_code], [1001, 1001])
        self.assertEqual(daemon.process.wait(), 0)


class Limits(WebCase):
    def test_the_tokens_apply(self):
        page = self.serve_web(env=TOKENS).websocket()
        self.assertEqual(page.error("server.info").code, -32003)
        self.assertEqual(page.error("server.auth", token="guess").code, -32003)
        page.call("server.auth", token="look")
        page.call("server.info")
        self.assertEqual(page.error("brain.put", brain=IDLER).code, -32003)
        page.call("server.auth", token="secret")
        page.call("brain.put", brain=IDLER)

    def test_a_stranger_may_not_stay_or_say_much(self):
        daemon = self.serve_limited(TOKENS, auth_seconds=2, unauthenticated_bytes=4096)
        known = daemon.websocket()
        known.call("server.auth", token="look")
        silent, talker = daemon.websocket(), daemon.websocket()
        talker.send(frame(info(1, 20000)))
        self.assertIn("unauthenticated_bytes", talker.reply()["error"]["message"])
        self.assertEqual([talker.receive(), talker.close_code], [None, 1008])
        self.assertIsNone(silent.receive())
        known.call("server.info")

    def test_both_transports_count_towards_one_limit(self):
        daemon = self.serve_limited(connections=2)
        game = daemon.connect()
        game.call("server.info")
        page = daemon.websocket()
        page.call("server.info")
        late = daemon.websocket()
        self.assertEqual(late.reply()["error"]["code"], -32004)
        self.assertEqual([late.receive(), late.close_code], [None, 1013])
        self.assertEqual(daemon.connect().reply()["error"]["code"], -32004)
        self.assertEqual(daemon.get("/healthz").status, 200)
        page.close()
        wait_for(lambda: game.call("server.stats")["connections"] == 1)
        daemon.websocket().call("server.info")

    def test_a_flood_that_is_not_read_is_paused_and_loses_nothing(self):
        daemon = self.serve_limited(input_bytes=65536, output_bytes=1 << 18)
        page, game = daemon.websocket(), daemon.connect()
        ids = [f"{i}{'x' * (i * 37 % 9000)}" for i in range(3000)]
        sender = threading.Thread(target=page.send, args=[b"".join(frame(info(i)) for i in ids)])
        sender.start()
        wait_for(lambda: game.call("server.stats")["network"]["reads_paused"])
        self.assertTrue(all(page.reply()["id"] == i for i in ids))
        sender.join()

    def test_a_page_that_does_not_read_is_dropped_while_ticks_go_on(self):
        daemon = self.serve_limited(output_bytes=1 << 20)
        page, world = daemon.websocket(), busy_world(daemon.connect(), 1000)
        page.call("subscribe", world="w")

        def dropped():
            world.spawn("idler", count=1000)
            world.call("world.step", events=False)
            return world.client.call("server.stats")["connections_dropped"]
        wait_for(dropped)
        while page.receive() is not None:
            pass
        self.assertEqual(world.client.call("server.stats")["connections"], 1)


class Origins(WebCase):
    def status(self, daemon, path="/rpc", **headers):
        try:
            daemon.websocket(path, **headers).call("server.auth", token="secret")
        except Refused as refusal:
            return refusal.status
        return 101

    def test_only_the_daemons_own_pages_connect(self):
        for env in [None, TOKENS]:
            daemon = self.serve_web("--http-host", "minds.test", "--http-host", "box:81", env=env)
            own = daemon.http
            for host, origin, status in [
                    (own, None, 101), (own, f"http://{own}", 101),
                    ("LocalHost:9", "http://localhost:9", 101), ("[::1]:9", "http://[::1]:9", 101),
                    ("10.1.2.3", "http://10.1.2.3", 101), ("box:7780", "http://box:7780", 101),
                    ("minds.test", "https://minds.test", 101), (own, "https://minds.test", 101),
                    (own, "http://box:81", 101), (own, "http://box:82", 403),
                    (own, "http://other.test", 403), (own, "null", 403), (own, "file://", 403),
                    (own, "http://127.0.0.1:1", 403), (own, f"http://{own}.other.test", 403),
                    (own, "https://minds.test.other.test", 403), (own, "http://" + "x" * 2000, 403),
                    ("other.test", "http://other.test", 403), ("other.test", None, 403),
                    ("127.0.0.1.other.test", None, 403), ("localhost.other.test", None, 403),
                    ("localhost:1@other.test", None, 403), ("[::1", None, 403), ("", None, 403)]:
                with self.subTest(host=host, origin=origin, token=bool(env)):
                    headers = {"Host": host, **({"Origin": origin} if origin else {})}
                    self.assertEqual(self.status(daemon, **headers), status)

    def test_a_refusal_names_the_cure(self):
        daemon = self.serve_web()
        with self.assertRaisesRegex(Refused, "Host 'box:1'.*--http-host"):
            daemon.websocket(Host="box:1")
        self.assertEqual(self.status(daemon, "/"), 404)
