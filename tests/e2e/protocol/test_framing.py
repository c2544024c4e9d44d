"""JSON-RPC over lines: batches, notifications, pipelining and malformed input."""

import json
import socket

from harness import Case


def request(method, request_id=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return message if request_id is None else {**message, "id": request_id}


def codes(replies):
    return [reply["error"]["code"] if "error" in reply else None for reply in replies]


class Framing(Case):
    def test_pipelined_requests_are_answered_in_order(self):
        self.world()
        lines = [json.dumps(request("world.step", n, ticks=n % 3 + 1)) for n in range(300)]
        self.client.send("\r\n".join(lines).encode() + b"\n")
        replies = [self.client.reply() for _ in lines]
        self.assertEqual([reply["id"] for reply in replies], list(range(300)))
        self.assertEqual(replies[-1]["result"]["tick"], 600)

    def test_ids_are_echoed_exactly(self):
        for text in ['"é\\n"', "0", "-1.5", "76561198000000001", "null"]:
            self.client.send(f'{{"jsonrpc":"2.0","method":"world.list","id":{text}}}\n'.encode())
            reply = self.client.reply()
            self.assertEqual(reply["id"], json.loads(text))
            self.assertIn("result", reply)

    def test_a_failure_does_not_stop_its_batch(self):
        self.client.send([request("world.create", 1, clock="manual"), request("world.create", 2),
                          7, request("world.step", ticks=2), request("world.stpe", 3),
                          request("world.get", 4)])
        replies = self.client.reply()
        self.assertEqual([reply["id"] for reply in replies], [1, 2, None, 3, 4])
        self.assertEqual(codes(replies), [None, -32002, -32600, -32601, None])
        self.assertIn("'world.step'", replies[3]["error"]["message"])
        self.assertEqual(replies[4]["result"]["tick"], 2)

    def test_notifications_get_no_answer(self):
        world = self.world()
        self.client.send(request("world.step"))
        self.client.send(request("no.such.method"))
        self.client.send([request("world.step", ticks=3), request("world.step", ticks="many")])
        self.assertEqual(world.call("world.get")["tick"], 4)

    def test_no_tick_falls_inside_a_batch(self):
        self.world(clock="realtime", tick_rate=1000)
        for _ in range(5):
            results = self.client.batch(*[("world.get", {})] * 1000)
            self.assertEqual(len({result["tick"] for result in results}), 1)

    def test_the_connection_survives_malformed_lines(self):
        envelope = b'{"jsonrpc":"2.0","id":1,"method":"world.list"'
        for line, code, cause in [
            (b"hello", -32700, "quotes"),
            (envelope, -32700, "end of the text"),
            (envelope + b"} {}", -32700, "nothing after"),
            (envelope + b',"id":2}', -32700, "duplicate"),
            (envelope + b',"params":{"limit":1e999}}', -32700, "finite"),
            (envelope + b',"params":{"cursor":"\xff"}}', -32700, "UTF-8"),
            (b"\0", -32700, "zero byte"),
            (b"[" * 100000, -32004, "nested"),
            (b"[]", -32600, "empty"),
            (b'"text"', -32600, "request object"),
            (b'{"id":1,"method":"world.list"}', -32600, "2.0"),
            (b'{"jsonrpc":"2.0","id":{},"method":"world.list"}', -32600, "string or a number"),
            (b'{"jsonrpc":"2.0","id":1,"method":5}', -32600, "string"),
            (envelope + b',"param":{}}', -32600, "'params'"),
            (envelope + b',"params":[1]}', -32602, "by name"),
        ]:
            with self.subTest(line=line[:80]):
                self.client.send(line + b"\n")
                error = self.client.reply()["error"]
                self.assertEqual(error["code"], code)
                self.assertIn(cause, error["message"])
        self.assertEqual(self.client.call("server.info")["name"], "clockwork")

    def test_bad_parameters_are_named(self):
        world = self.world()
        for method, params, path, cause in [
            ("world.step", {"tick": 1}, "tick", "did you mean 'ticks'"),
            ("world.step", {"ticks": "3"}, "ticks", "remove the quotes"),
            ("world.step", {"ticks": 1.5}, "ticks", "integer"),
            ("world.step", {"ticks": -1}, "ticks", "from 0"),
            ("world.attach", {"roster": [1, True]}, "roster[1]", "found true"),
            ("world.attach", {"roster": [10**15]}, "roster[0]", "as a string"),
            ("world.attach", {"roster": [10**17]}, "roster[0]", "as a string"),
            ("agent.get", {}, "id", "missing"),
        ]:
            with self.subTest(params=params):
                error = world.error(method, **params)
                self.assertEqual((error.code, error.path), (-32602, path))
                self.assertIn(cause, error.message)
        self.assertEqual(world.call("world.step", ticks=2.0, events=None)["tick"], 2)

    def test_a_client_that_stops_writing_still_gets_its_answers(self):
        self.world()
        self.client.send(request("world.step", 1, ticks=500))
        self.client.send(json.dumps(request("world.get", 2)).encode())
        self.client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([self.client.reply()["result"]["tick"] for _ in range(2)], [500, 500])
        self.assertIsNone(self.client.receive())

    def test_http_closes_the_connection_before_its_body_runs(self):
        daemon = self.serve()
        body = json.dumps(request("world.create", 1)).encode()
        for head in [b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n", b"REPORT /x HTTP/1.0\r\n\r\n",
                     b"host: localhost\r\n"]:
            browser = daemon.connect()
            browser.send(head + body + b"\n")
            self.assertIsNone(browser.receive())
        self.assertEqual(daemon.connect().error("world.get").code, -32001)
