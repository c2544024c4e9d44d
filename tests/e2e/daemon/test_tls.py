"""TLS on both ports, and in `call` and `load`."""

import json
import shutil
import signal
import socket
import ssl

from certificates import Certificate
from harness import clockwork, wait_for
from web import WebCase, WebSocket, handshake


class Tls(WebCase):
    def setUp(self):
        self.files = self.folder()
        self.certificate = Certificate(self.files, "first")

    def start(self, *arguments, **limits):
        config = self.write("config.json", {"http": "127.0.0.1:0", "limits": limits})
        self.daemon = self.serve_web("--config", config, *self.certificate.flags, *arguments)
        self.address = f"tls://{self.daemon.address}"

    def connect(self, certificate=None):
        return (certificate or self.certificate).secure(self.daemon.connect())

    def get(self, path, *headers):
        client = self.certificate.secure(self.daemon.raw())
        client.send("\r\n".join([f"GET {path} HTTP/1.1", "Host: localhost", *headers, "", ""])
                    .encode())
        return client.reader.read().decode()

    def test_messages_of_every_size_pass_both_ways(self):
        self.start()
        client = self.connect()
        for size in 0, 16300, 16384, 70000, 3_000_000:
            client.send({"jsonrpc": "2.0", "id": "x" * (size % 100), "method": "brain.list"})
            self.assertEqual(client.reply()["id"], "x" * (size % 100))
            client.send(b'{"jsonrpc":"2.0","id":1,' + b" " * size + b'"method":"server.info"}\n')
            self.assertIn("version", client.reply()["result"])
        client.call("brain.put", brain={"name": "idle"})
        client.call("world.create", clock="manual")
        self.assertEqual(len(client.call("agent.spawn", brain="idle", count=100000)["ids"]), 100000)

    def test_a_reader_that_lags_gets_everything_also_after_it_half_closes(self):
        self.start()
        client = self.connect()
        for _ in range(60):
            client.send(client.request("rpc.discover"))
        socket.socket.shutdown(client.socket, socket.SHUT_WR)
        self.assertEqual([json.loads(line)["id"] for line in client.reader], list(range(1, 61)))

    def test_the_http_port(self):
        self.start()
        self.assertTrue(self.daemon.url.startswith("https://"))
        self.assertRegex(self.get("/healthz"), r"^HTTP/1.1 200 OK(.|\n)*\nok\n$")
        self.assertIn("clockwork_worlds 0", self.get("/metrics"))
        for offer in "h2c", "TLS/1.2", "websockets":
            answer = self.get("/healthz", "Connection: Upgrade", f"Upgrade: {offer}")
            self.assertIn("200 OK", answer)
        opening = handshake(self.daemon.http, Origin=f"https://{self.daemon.http}")
        client = WebSocket(self.daemon.http_host, self.daemon.http_port, opening,
                           self.certificate.secure)
        self.daemon.clients.append(client)
        self.assertIn("methods", client.call("rpc.discover"))
        self.daemon.process.terminate()
        self.assertIsNone(client.receive())
        self.assertEqual(client.close_code, 1001)
        client.close()
        self.daemon.process.wait()

    def test_a_plain_client_is_told_what_is_wrong(self):
        self.start()
        self.assertIn("tls://", self.daemon.connect().error("server.info").message)
        self.assertEqual(self.daemon.get("/healthz")[::2],
                         (400, "this daemon needs TLS: use https://\n"))

    def test_a_handshake_that_stalls_or_breaks_gives_its_place_up(self):
        self.start(connections=1, auth_seconds=1)
        stalled = self.daemon.connect()
        stalled.send(b"\x16\x03\x01")
        self.assertEqual(stalled.reader.read(), b"")

        def admitted():
            client = self.connect()
            client.send(client.request("server.info"))
            return "result" in client.reply()
        wait_for(admitted)
        self.assertIn("too many connections", self.connect().receive()["error"]["message"])

    def test_sighup_reloads_the_certificate_and_keeps_a_good_one(self):
        first, self.certificate = self.certificate, Certificate(self.files, "served")
        served, second = self.certificate, Certificate(self.files, "second")
        shutil.copy(first.path, served.path)
        shutil.copy(first.key, served.key)
        self.start()
        early = self.connect(first)
        shutil.copy(second.path, served.path)
        self.daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "the last certificate stays in use" in self.daemon.log())
        self.connect(first).call("server.info")
        shutil.copy(second.key, served.key)
        self.daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "reloaded the certificate" in self.daemon.log())
        self.connect(second).call("server.info")
        self.assertIn("200 OK", self.get("/healthz"))
        self.assertRaises(ssl.SSLCertVerificationError, self.connect, first)
        early.call("server.info")

    def test_bad_files_are_named(self):
        other, path = Certificate(self.files, "other"), self.certificate.path
        for flags, words in [(["--tls-cert", path], "go together"),
                             (["--tls-cert", "none.pem", "--tls-key", other.key], "none.pem"),
                             (["--tls-cert", other.key, "--tls-key", other.key], "PEM certificate"),
                             (["--tls-cert", path, "--tls-key", other.key], "other.key")]:
            self.assertIn(words, clockwork("serve", "--listen", "127.0.0.1:0", *flags,
                                           status=2).stderr)

    def test_call_verifies(self):
        self.start()
        call = "call", "server.info", "--connect", self.address
        self.assertIn("not trusted", clockwork(*call, status=2).stderr)
        clockwork(*call, "--tls-ca", self.certificate.path)
        clockwork(*call, env={"CLOCKWORK_TLS_CA": str(self.certificate.path)})
        clockwork(*call, "--tls-no-verify")
        self.assertIn("none.pem", clockwork(*call, "--tls-ca", "none.pem", status=2).stderr)
        self.assertIn("tls://", clockwork(*call[:3], self.daemon.address, status=1).stderr)
        self.certificate = Certificate(self.files, "elsewhere", hosts="DNS:elsewhere.test")
        self.start()
        self.assertIn("mismatch", clockwork(*call[:3], self.address, "--tls-ca",
                                            self.certificate.path, status=2).stderr)

    def test_load_verifies(self):
        self.start()
        load = ("load", "--connect", self.address, "--games", 2, "--agents", 500, "--json",
                "--warmup-seconds", 0, "--seconds", 0.2, "--timeout", 100)
        self.assertIn("not trusted", clockwork(*load, status=2).stderr)
        clockwork(*load, "--tls-ca", self.certificate.path)
        self.assertGreater(self.connect().call("server.stats")["network"]["bytes_read"], 100000)
