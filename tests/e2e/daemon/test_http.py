"""The HTTP port: where it listens, the inspector's files, /healthz, and requests that are wrong."""

import os
import random
import socket
from pathlib import Path

from harness import clockwork, loopback_name, wait_for
from web import WebCase, handshake

TOKEN = {"CLOCKWORK_TOKEN": "secret"}
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"


def descriptors(daemon):
    found = set()
    for link in Path(f"/proc/{daemon.process.pid}/fd").iterdir():
        try:
            found.add(os.readlink(link))
        except FileNotFoundError:
            pass
    return found


def listeners(daemon):
    """The addresses on which the process listens, as the kernel has them."""
    own, found = descriptors(daemon), set()
    for table, family in [("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)]:
        path = Path("/proc/net") / table
        for row in map(str.split, path.read_text().splitlines()[1:] if path.exists() else []):
            if row[3] == "0A" and f"socket:[{row[9]}]" in own:
                host, port = row[1].split(":")
                words = [bytes.fromhex(host[i:i + 8])[::-1] for i in range(0, len(host), 8)]
                found.add((socket.inet_ntop(family, b"".join(words)), int(port, 16)))
    return found


def exchange(daemon, request, hang_up=False):
    """All that comes back for those bytes, until the daemon closes."""
    client = daemon.raw()
    try:
        client.send(request)
        if hang_up:
            client.socket.shutdown(socket.SHUT_WR)
        return client.reader.read()
    except OSError as error:
        if isinstance(error, TimeoutError):
            raise
        return b""
    finally:
        client.close()


class Listening(WebCase):
    def test_it_is_off_by_default(self):
        daemon = self.serve()
        self.assertEqual(listeners(daemon), {("127.0.0.1", daemon.port)})

    def test_it_binds_only_the_address_given(self):
        daemon = self.serve_web()
        self.assertEqual(daemon.url, f"http://127.0.0.1:{daemon.http_port}/")
        self.assertEqual(listeners(daemon),
                         {("127.0.0.1", daemon.port), ("127.0.0.1", daemon.http_port)})

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        daemon = self.serve_web("--http", "[::1]:0")
        self.assertIn(("::1", daemon.http_port), listeners(daemon))
        daemon.websocket(Origin=daemon.url[:-1]).call("server.info")

    def test_bad_settings_stop_the_start(self):
        taken = self.serve_web().http
        for flags, message in [(["--http", "0.0.0.0:0"], "without a token"),
                               (["--http", "7780"], "expected HOST:PORT"),
                               (["--http", taken], f"cannot listen on {taken}"),
                               (["--http", taken, "--http-host", "https://a"], "--http-host: exp"),
                               (["--http", "127.0.0.1:0", "missing.json"], "missing.json")]:
            done = clockwork("serve", "--listen", "127.0.0.1:0", *flags, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_the_config_sets_it_and_is_checked(self):
        config = self.write("c.json", {"http": f"{loopback_name()}:0", "http_hosts": ["box"]})
        self.serve_web("--config", config).websocket(Host="box").call("server.info")
        for settings, place in [({"http": "nowhere"}, "http"),
                                ({"http_hosts": ["a", "b/"]}, "http_hosts[1]")]:
            done = clockwork("check", self.write("c.json", settings), status=1)
            self.assertIn(f"{place}: expected", done.stdout + done.stderr)


class Files(WebCase):
    def test_the_inspector_is_served_or_said_to_be_missing(self):
        daemon = self.serve_web(env=TOKEN)
        page = daemon.get("/")
        if page.status == 404:
            self.assertIn("built without the inspector", page.text)
            return
        tags = set()
        for path, kind in [("/?world=w", "text/html"), ("/inspector.js", "text/javascript"),
                           ("/inspector.css", "text/css"), ("/notices.txt", "text/plain")]:
            status, headers, text = daemon.get(path)
            self.assertEqual((status, headers.get_content_type()), (200, kind))
            self.assertEqual(len(text.encode()), int(headers["Content-Length"]))
            self.assertEqual(daemon.get(path, If_None_Match=headers["ETag"]).status, 304)
            self.assertEqual(daemon.get(path, If_None_Match='"0"').text, text)
            tags.add(headers["ETag"])
        self.assertEqual(len(tags), 4)

    def test_responses_forbid_framing_sniffing_and_outside_requests(self):
        daemon = self.serve_web()
        for path in ["/", "/metrics", "/nothing"]:
            headers = daemon.get(path).headers
            self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
            policy = headers["Content-Security-Policy"].split("; ")
            self.assertLessEqual({"default-src 'none'", "script-src 'self'", "connect-src 'self'",
                                  "frame-ancestors 'none'"}, set(policy))

    def test_what_is_not_served_says_so(self):
        daemon = self.serve_web()
        for path in ["/nothing", "/../CMakeLists.txt", "/%2e%2e/LICENSE", "/" + "x" * 3000]:
            self.assertIn(daemon.get(path).status, [403, 404], path)
        self.assertEqual(daemon.get("/rpc").status, 426)
        self.assertEqual(daemon.get("/rpc", "POST").status, 405)
        self.assertIn("--http-host", daemon.get("/", Host="other.test").text)

    def test_an_unknown_offer_is_passed_over(self):
        daemon = self.serve_web()
        for offer in ["TLS/1.2", "TLS/1.0, HTTP/1.1", "websockets", "h2c, other", "", "x" * 5000]:
            headers = {"Upgrade": offer, "Connection": "Upgrade"}
            self.assertEqual(daemon.get("/healthz", **headers).text, "ok\n")
            self.assertEqual(daemon.get("/metrics", **headers).status, 200)
            self.assertEqual(daemon.get("/rpc", **headers).status, 426)
        self.assertIn(b" 200 ", exchange(daemon, HEALTH[:-2] + b"uPGRADE:a\r\nUpgrade: b\r\n\r\n"))

    def test_an_offer_of_http_2_is_passed_over(self):
        daemon = self.serve_web()
        offer = {"Upgrade": "h2c", "Connection": "Upgrade, HTTP2-Settings",
                 "HTTP2_Settings": "AAMAAABk"}
        self.assertEqual(daemon.get("/healthz", **offer).text, "ok\n")
        self.assertIn("clockwork_worlds 0", daemon.get("/metrics", **offer).text)
        self.assertEqual(daemon.get("/metrics", Host="other.test", **offer).status, 403)
        self.assertEqual(daemon.get("/rpc", **offer).status, 426)


class Health(WebCase):
    def test_it_needs_no_token_and_no_known_name(self):
        daemon = self.serve_web(env=TOKEN)
        status, _, text = daemon.get("/healthz", Host="service", Cookie="x" * 20000)
        self.assertEqual((status, text), (200, "ok\n"))
        self.assertRegex(exchange(daemon, HEALTH.replace(b"GET", b"HEAD")),
                         rb"(?s)^HTTP/1.1 200 .*Content-Length: 3\r.*\r\n\r\n\Z")

    def test_one_stuck_world_leaves_the_daemon_healthy(self):
        data = self.folder()
        daemon = self.serve_web("--data", data)
        game = daemon.connect()
        game.call("world.create", world="w", clock="manual")
        (data / "saves").mkdir(exist_ok=True)
        os.mkfifo(data / "saves" / "slow.save")
        # The ticks see to it that a runner, not the network thread, gets to the pipe.
        game.send([game.request("world.step", world="w", ticks=10000),
                   game.request("world.load", world="other", name="slow")])
        with open(data / "saves" / "slow.save", "wb"):
            for path in "/healthz", "/readyz", "/metrics":
                self.assertEqual(daemon.get(path).status, 200)
        self.assertIn("error", game.reply()[1])

    def test_call_serves_as_a_health_check(self):
        for env in [None, TOKEN]:
            daemon = self.serve(env=env)
            check = ["call", "server.info", "--connect", daemon.address]
            clockwork(*check, env=env)
            if env:
                self.assertNotEqual(clockwork(*check, status=None).returncode, 0)
            daemon.stop()


class BadRequests(WebCase):
    def test_a_request_may_trickle_or_hang_up(self):
        daemon = self.serve_web()
        client = daemon.raw()
        for byte in HEALTH:
            client.send(bytes([byte]))
        self.assertTrue(client.reader.read().endswith(b"\r\n\r\nok\n"))
        self.assertTrue(exchange(daemon, HEALTH, hang_up=True).endswith(b"\r\n\r\nok\n"))
        self.assertNotIn(b" 200 ", exchange(daemon, HEALTH[:-4], hang_up=True))

    def test_only_the_first_of_pipelined_requests_is_answered(self):
        daemon = self.serve_web()
        for rest in [HEALTH, HEALTH * 5000, handshake(daemon.http)]:
            answer = exchange(daemon, HEALTH + rest)
            self.assertEqual(answer.count(b"HTTP/1.1 "), 1)
            self.assertTrue(answer.endswith(b"\r\n\r\nok\n"))

    def test_bodies_are_ignored(self):
        daemon = self.serve_web()
        for method, status in [(b"GET", b"200"), (b"POST", b"405"), (b"PUT", b"405")]:
            for length in [b"0", b"5", b"3000", b"-1", b"9" * 30, b"x"]:
                request = b"%s /healthz HTTP/1.1\r\nContent-Length: %s\r\n\r\n" % (method, length)
                answer = exchange(daemon, request + b"12345" + HEALTH)
                self.assertEqual(answer[9:12], status, request)

    def test_no_way_of_declaring_a_body_stalls_the_port(self):
        daemon = self.serve_web()
        for method in [b"GET", b"POST", b"PATCH"]:
            for line in [b"A: b", b"Transfer-Encoding: chunked", b"A: b\rContent-Length: 5",
                         b"Content-Length: 5\r\nContent-Length: 7", b" Content-Length: 5",
                         b"Content-Length : 5", b"\rContent-Length: 5"]:
                for ending in [b"\r\n", b"\n", b"\r"]:
                    exchange(daemon, b"%s /healthz HTTP/1.1%s%s\r\n\r\n12345"
                             % (method, ending, line), hang_up=True)
        self.assertEqual(daemon.get("/healthz").status, 200)

    def test_nonsense_gets_no_success_and_leaves_nothing_behind(self):
        daemon = self.serve_web()
        daemon.get("/healthz")
        for request in [b"\0" * 100, b"\x16\x03\x01\x02\x00" * 50, b'{"jsonrpc":"2.0"}\n',
                        b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", b"GET x HTTP/1.1\r\n\r\n",
                        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"GET /%zz HTTP/1.1\r\n\r\n",
                        HEALTH[:-2] + b"Cookie: " + b"x" * 70000 + b"\r\n\r\n",
                        handshake(daemon.http, Upgrade="other"),
                        handshake(daemon.http, Connection="close"),
                        handshake(daemon.http, **{"Sec-WebSocket-Key": "k" * 500}),
                        handshake(daemon.http, **{"Sec-WebSocket-Protocol": "other"})]:
            self.assertNotRegex(exchange(daemon, request, hang_up=True), rb"^HTTP/1.. [12]",
                                request[:80])
        draw = random.Random(1)
        for _ in range(300):
            request = bytearray(draw.choice([HEALTH, handshake("localhost")]))
            for _ in range(draw.randrange(1, 4)):
                at = draw.randrange(len(request))
                request[at:at + draw.randrange(3)] = draw.choice(
                    [b"", b"\r\n", b"\0", b":", b" ", b"%", b"?", b"\xff", request[:at]])
            exchange(daemon, bytes(request), hang_up=True)
        self.assertEqual(daemon.get("/healthz").status, 200)
        idle = self.serve_web()

        def sockets(process):
            return sum(name.startswith("socket:") for name in descriptors(process))
        wait_for(lambda: sockets(daemon) == sockets(idle))

    def test_idle_sockets_make_way(self):
        daemon = self.serve_web()
        page = daemon.websocket()
        idle = [daemon.raw() for _ in range(300)]
        self.assertEqual(daemon.get("/healthz").status, 200)
        self.assertEqual(idle[0].reader.read(), b"")
        page.call("server.info")
