"""The daemon as a process: starting, stopping, clocks, access, and clients that behave badly."""

import json
import os
import resource
import select
import signal
import socket
import time

from harness import ROOT, Case, clockwork, wait_for

BAKER = ROOT / "config" / "scenarios" / "baker.json"
FREE_PORT = ["--listen", "127.0.0.1:0"]
# No plan exists, and proving that takes more states than any search may store.
ENDLESS = {
    "name": "endless",
    "facts": {name: {"type": "int", "min": 0, "max": 1000000} for name in "ab"},
    "actions": {name: {"effects": [f"{name} += 2"]} for name in "ab"},
    "goals": {"odd": {"wants": "(a * b + a) % 2 == 1"}},
}


def line(method, number=1, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method,
                       "params": params}).encode() + b"\n"


def tick(client, world="default"):
    return client.call("world.get", world=world)["tick"]


def await_ticks(client, ticks, world="default"):
    target = tick(client, world) + ticks
    wait_for(lambda: tick(client, world) >= target)


class DaemonCase(Case):
    def limited(self, env=None, **limits):
        return self.serve("--config", self.write("config.json", {"limits": limits}), env=env)


class Lifetime(DaemonCase):
    def test_the_default_config_states_the_defaults(self):
        configured = self.serve("--config", ROOT / "config" / "clockwork.json").connect()
        self.assertEqual(configured.call("server.info")["limits"],
                         self.client.call("server.info")["limits"])

    def test_flags_override_the_config(self):
        config = self.write("c.json", {"workers": 5, "scenarios": [str(BAKER)], "status": 0.01})
        daemon = self.serve("--config", config, "--workers", 3)
        self.assertIn("with 3 workers", daemon.log())
        wait_for(lambda: "status: worlds 1, agents 1," in daemon.log())

    def test_a_port_in_use_is_refused(self):
        done = clockwork("serve", "--listen", self.serve().address, status=2)
        self.assertIn("address already in use", done.stderr)

    def test_two_scenarios_cannot_share_a_world(self):
        self.assertIn("baker", clockwork("serve", BAKER, BAKER, *FREE_PORT, status=2).stderr)

    def test_a_signal_lets_requests_finish(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            daemon = self.serve()
            client = daemon.connect()
            client.send(line("world.create", clock="manual") + line("world.step", ticks=10000) * 3)
            client.reply()
            daemon.process.send_signal(number)
            self.assertEqual([client.reply()["result"]["tick"] for _ in range(3)],
                             [10000, 20000, 30000])
            self.assertIsNone(client.receive())
            self.assertEqual(daemon.process.wait(), 0)

    def test_users_text_stays_on_its_log_line(self):
        daemon = self.serve("--log-level", "debug")
        daemon.connect().error("brain.get", name="x\nforged \x1b[2J")
        wait_for(lambda: "x\\x0aforged \\x1b[2J" in daemon.log())

    def test_an_idle_daemon_sleeps(self):
        daemon = self.serve("--workers", 2)
        daemon.connect().call("world.create", clock="manual")

        def switches():
            tasks = f"/proc/{daemon.process.pid}/task"
            total = []
            for task in os.listdir(tasks):
                with open(f"{tasks}/{task}/status") as status:
                    total += [row for row in status if "ctxt_switches" in row or "State" in row]
            return total

        def is_still():
            before = switches()
            time.sleep(0.05)
            return switches() == before and "running" not in "".join(before)

        wait_for(is_still)


class Clocks(DaemonCase):
    def test_worlds_keep_their_own_rates(self):
        self.client.batch(("world.create", {"world": "fast", "tick_rate": 200}),
                          ("world.create", {"world": "rare", "tick_rate": 0.001}),
                          ("world.create", {"world": "manual", "clock": "manual"}))
        await_ticks(self.client, 20, "fast")
        self.assertEqual([tick(self.client, "rare"), tick(self.client, "manual")], [0, 0])

    def test_pause_resume_and_delete(self):
        client = self.client
        client.batch(("world.create", {"tick_rate": 500}),
                     ("world.create", {"world": "witness", "tick_rate": 500}))
        client.call("world.pause")
        paused = tick(client)
        await_ticks(client, 10, "witness")
        self.assertEqual(tick(client), paused)
        client.call("world.delete", world="witness")
        client.batch(("world.resume", {}), ("subscribe", {}))
        await_ticks(client, 3)

    def test_a_stalled_world_counts_an_overrun_and_skips_nothing(self):
        daemon = self.serve()
        client = daemon.connect()
        client.call("brain.put", brain={"name": "pulse", "think": {"every": 0},
                                        "sensors": {"beat": ["emit('beat')"]}})
        client.batch(("world.create", {"tick_rate": 100}), ("subscribe", {}),
                     ("agent.spawn", {"brain": "pulse", "count": 1}))
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)
        daemon.process.send_signal(signal.SIGCONT)
        self.assertEqual([client.notification()["tick"] for _ in range(20)], list(range(1, 21)))
        self.assertGreater(client.call("server.stats")["worlds"][0]["overruns"], 0)

    def test_requests_are_served_while_ticks_are_always_late(self):
        client = self.limited(tick_rate=1000000).connect()
        client.call("world.create", tick_rate=1000000)
        client.call("agent.spawn", brain="marker", count=100)
        client.send(line("world.get") * 200)
        ticks = [client.reply()["result"]["tick"] for _ in range(200)]
        self.assertLess(ticks[0], ticks[-1])


class Access(DaemonCase):
    TOKENS = {"CLOCKWORK_TOKEN": "full-secret", "CLOCKWORK_READ_TOKEN": "read-secret"}

    def test_no_listener_off_loopback_without_a_token(self):
        done = clockwork("serve", "--listen", "0.0.0.0:0", env={"CLOCKWORK_TOKEN": ""}, status=2)
        self.assertIn("CLOCKWORK_TOKEN", done.stderr)

    def test_tokens_apply_and_are_never_logged(self):
        config = self.write("c.json", {"token": "overridden-secret"})
        daemon = self.serve("--log-level", "trace", "--config", config, env=self.TOKENS)
        client = daemon.connect()
        self.assertEqual(client.error("server.info").code, -32003)
        self.assertEqual(client.error("server.auth", token="overridden-secret").code, -32003)
        client.call("server.auth", token="read-secret")
        self.assertEqual(client.error("world.create").code, -32003)
        client.call("server.auth", token="full-secret")
        client.call("world.create")
        daemon.stop()
        self.assertNotIn("secret", daemon.log())

    def test_equal_tokens_are_refused(self):
        clockwork("serve", *FREE_PORT, env=dict.fromkeys(self.TOKENS, "same"), status=2)

    def test_only_strangers_have_a_deadline(self):
        daemon = self.limited(env=self.TOKENS, auth_seconds=1)
        friend = daemon.connect()
        friend.call("server.auth", token="read-secret")
        self.assertIsNone(daemon.connect().receive())
        friend.call("server.info")


class Connections(DaemonCase):
    def test_a_half_closed_connection_gets_every_answer(self):
        self.client.send(b"".join(line("server.info", number) for number in range(3000))[:-1])
        self.client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([reply["id"] for reply in iter(self.client.receive, None)],
                         list(range(3000)))

    def test_a_trickle_holds_up_nobody(self):
        daemon = self.serve()
        slow, other = daemon.connect(), daemon.connect()
        for byte in line("world.list", 7):
            slow.send(bytes([byte]))
            other.call("world.list")
        self.assertEqual(slow.reply()["id"], 7)

    def test_a_flood_that_never_reads_is_held_back_and_loses_nothing(self):
        daemon = self.limited(input_bytes=65536, output_bytes=65536)
        flood, other = daemon.connect(), daemon.connect()
        other.call("world.create", tick_rate=200)
        flood.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        request = line("world.list", "x" * 4000)
        sent = 0
        while select.select([], [flood.socket], [], 0.3)[1]:
            sent += os.write(flood.socket.fileno(), request[sent % len(request):])
            self.assertLess(sent, 200 << 20, "the daemon never stopped reading")
        await_ticks(other, 10)
        self.assertGreater(other.call("server.stats")["network"]["reads_paused"], 0)
        for _ in range(sent // len(request)):
            self.assertIn("result", flood.reply())

    def test_a_subscriber_that_never_reads_is_closed(self):
        daemon = self.limited(output_bytes=1 << 20)
        viewer, game = daemon.connect(), daemon.connect()
        game.call("brain.put", brain={"name": "loud", "think": {"every": 0},
                                      "sensors": {"shout": ["emit('noise')"]}})
        game.batch(("world.create", {"tick_rate": 1000}),
                   ("agent.spawn", {"brain": "loud", "count": 500}))
        viewer.call("subscribe")
        wait_for(lambda: "fell too far behind" in daemon.log())
        await_ticks(game, 5)

    def test_a_huge_search_holds_up_only_its_connection(self):
        daemon = self.limited(search_nodes=1000000000)
        asker, other = daemon.connect(), daemon.connect()
        other.call("world.create", tick_rate=200)
        asker.send(line("plan.solve", brain=ENDLESS, max_nodes=20000000))
        wait_for(lambda: other.call("server.stats")["background_jobs"])
        await_ticks(other, 5)
        self.assertEqual(other.call("plan.solve", brain=ENDLESS, max_nodes=9)["status"], "budget")
        self.assertEqual(other.call("server.stats")["background_jobs"], 1)
        # A reset tells the daemon that nobody waits, and the search is cancelled.
        asker.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([1, 0, 0, 0] + [0] * 4))
        asker.close()
        wait_for(lambda: not other.call("server.stats")["background_jobs"])

    def test_the_connection_limit(self):
        daemon = self.limited(connections=2)
        first, second = daemon.connect(), daemon.connect()
        second.call("server.info")
        refused = daemon.connect()
        self.assertEqual(refused.receive()["error"]["code"], -32004)
        self.assertIsNone(refused.receive())
        second.close()
        wait_for(lambda: first.call("server.stats")["connections"] == 1)
        daemon.connect().call("server.info")

    def test_running_out_of_descriptors_is_survived(self):
        daemon = self.serve()
        first = daemon.connect()
        first.call("world.create", tick_rate=200)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (32, 32))
        crowd = [daemon.connect() for _ in range(40)]
        self.assertIsNone(crowd[-1].receive())
        await_ticks(first, 5)
        for client in crowd:
            client.close()
        wait_for(lambda: first.call("server.stats")["connections"] == 1)
        daemon.connect().call("server.info")
