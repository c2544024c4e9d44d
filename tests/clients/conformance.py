"""What all clients do alike. Each language's suite mixes these tests into a Case."""

import contextlib
import json
import random
import select
import shutil
import socket
import struct
import subprocess
import threading

from certificates import Certificate
from frame_writes import FrameWrites
from harness import (BINARY, PATIENCE, ROOT, RpcError, ended, environment, loopback_name, of_type,
                     started, wait_for)
from proxy import Proxy

CLIENTS = ROOT / "proto" / "clients"
EXAMPLE = ROOT / "examples" / "game_server"
DISCONNECTED, TIMEOUT = -1, -2
ODD_ID = 'zoë "\\\n\x01 世界 🙂'

WORKER = {
    "name": "worker",
    "facts": {"made": {"type": "int"}, "health": 100, "awake": True, "friend": {"type": "agent"}},
    "actions": {
        "work": {"target": "position", "effects": ["made += 1"], "on_end": ["emit('rested')"]},
        "flee": {"target": "friend"},
    },
    "machines": {"mood": {"states": {
        "working": {"run": "work", "transitions": [{"when": "health < 50", "to": "fleeing"}]},
        "fleeing": {"run": "flee", "transitions": [{"when": "health >= 50", "to": "working"}]},
    }}},
    "think": {"every": 0},
}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          timeout=5 * PATIENCE, **options)
    if done.returncode:
        raise AssertionError(f"{command} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def read_line(process):
    if not select.select([process.stdout], [], [], PATIENCE)[0]:
        raise AssertionError(f"{process.args} is silent")
    if not (line := process.stdout.readline()):
        raise AssertionError(f"{process.args} exited with {process.wait()}")
    return line.decode()


def single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def place_of(event):
    """What an action takes up: its agent, or one of that agent's other channels."""
    return (event["agent"], event["channel"]) if "channel" in event else event["agent"]


class Driver:
    """A program that does with its client what it is told. Its own refusals have the code 0."""

    ending = b"\n"

    def __init__(self, command, env=None):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=environment(env))
        self.heard = []  # notifications, and the outcomes of `send`

    def close(self):
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, f"the driver exited with {self.process.returncode}"

    def read_answer(self):
        return self.process.stdout.readline()

    def do(self, verb, **arguments):
        self.process.stdin.write(json.dumps({"do": verb, **arguments}).encode() + self.ending)
        self.process.stdin.flush()
        found = {"heard": self.heard, "event": [], "value": [None], "end": []}
        while not found["end"]:
            (key, value), = json.loads(self.read_answer()).items()
            found[key].append(value)
        if error := found["end"][0]:
            data = {**(error.get("data") or {}), "path": error.get("path")}
            raise RpcError({**error, "data": data})
        return list(map(self.checked, found["event"])) if verb == "frame" else found["value"][-1]

    @staticmethod
    def checked(fields):
        """The event's JSON, which its typed members have to agree with."""
        event = fields[0]
        names = "type", "agent", "action", "run", "target", "result"
        expected = [*(str(event.get(name, "")) for name in names), event["tick"],
                    *map(single, event.get("position", []))]
        assert fields[1:] == expected, fields
        return event


class Game:
    """A client, through its driver. Every frame checks that actions start and end in turn."""

    def __init__(self, driver):
        self.driver, self.do = driver, driver.do
        self.open, self.begun = {}, set()

    def call(self, method, **params):
        return self.do("call", method=method, json=json.dumps(params, indent=1))

    def attach(self, wait=True, **options):
        self.do("attach", world="default", wait=wait, **options)

    def set(self, agent, **facts):
        for fact, value in facts.items():
            self.do("set", agent=agent, fact=fact, value=value)

    def report(self, agent, result="done", **facts):
        self.do("report", agent=agent, run=self.open[agent]["run"], result=result,
                json=json.dumps(facts) if facts else None)

    def frame(self, ticks=1, wait=True):
        events = self.do("frame", ticks=ticks, wait=wait)
        for event in events:
            if event["type"] == "action.start":
                assert place_of(event) not in self.open and event["run"] not in self.begun, event
                self.open[place_of(event)] = event
                self.begun.add(event["run"])
            elif event["type"] == "action.end":
                assert self.open.pop(place_of(event))["run"] == event["run"], event
        return events

    def state(self):
        return self.do("state")


class Conformance(FrameWrites):
    """Needs `language` and `driver()`."""

    exact_numbers = 0.1, -1.5e-300, 1 / 3, 1.7976931348623157e308, 5e-324, 12.5

    def game(self, address, token=None, timeout=PATIENCE, **tls):
        driver = self.driver()
        self.addCleanup(driver.close)
        driver.do("create", address=address, token=token, timeout=timeout, **tls)
        return Game(driver)

    def start(self, *arguments, limits=None, port=0, env=None):
        config = self.write("config.json", {"limits": limits or {}})
        self.daemon = self.serve("--workers", 1, "--config", config, "--listen",
                                 f"127.0.0.1:{port}", *arguments, env=env)
        self.tool = self.daemon.connect()

    def populate(self, ids, clock="manual"):
        self.tool.call("brain.put", brain=WORKER)
        self.tool.call("world.create", clock=clock, tick_rate=100)
        self.tool.call("agent.spawn", brain="worker", ids=ids)

    def playing(self, *arguments, ids=("ada", 7), limits=None, timeout=PATIENCE):
        """A game behind a proxy, whose agents have each begun to work."""
        self.start(*arguments, limits=limits)
        self.populate(ids)
        self.proxy = Proxy(self.daemon.port)
        self.addCleanup(self.proxy.close)
        game = self.game(self.proxy.address, timeout=timeout)
        game.do("roster", ids=ids)
        game.attach()
        self.assertEqual(started(game.frame()), ["work"] * len(ids))
        return game

    def restart(self, *arguments):
        self.daemon.kill()
        self.start(*arguments)
        self.proxy.port = self.daemon.port

    def go_down(self):
        self.proxy.down = True
        wait_for(lambda: not self.proxy.connected)

    def facts(self, agent):
        return self.tool.call("agent.get", id=agent)["facts"]

    def refusal(self, code, function, *arguments, **options):
        with self.assertRaises(RpcError) as caught:
            function(*arguments, **options)
        self.assertEqual(caught.exception.code, code, caught.exception)
        return caught.exception

    def test_tls_carries_frames_and_reconnects(self):
        authority = Certificate(self.folder(), "daemon")
        self.start(*authority.flags)
        authority.secure(self.tool)
        ids = [f"agent-{index:0100}" for index in range(2000)]
        self.populate(ids)
        self.proxy = Proxy(self.daemon.port)
        self.addCleanup(self.proxy.close)
        address = f"tls://{loopback_name()}:{self.proxy.address.split(':')[1]}"
        game = self.game(address, tls_ca=str(authority.path))
        game.do("roster", ids=ids)
        game.attach()
        self.assertEqual(started(game.frame()), ["work"] * len(ids))
        self.go_down()
        self.proxy.down = False
        game.report(ids[0])
        self.assertEqual(ended(game.frame()), [("work", "done")])

    def test_tls_verifies_the_certificate_unless_told_not_to(self):
        folder = self.folder()
        authority = Certificate(folder, "authority", rsa=self.language == "csharp")
        impostor = Certificate(self.folder(), "authority", rsa=authority.rsa)
        for certificate, trusted in [
                (Certificate(folder, "good", authority), True), (authority, True),
                (impostor, False), (Certificate(folder, "forged", impostor), False),
                (Certificate(folder, "elsewhere", authority, "DNS:elsewhere.test"), False)]:
            self.start(*certificate.flags)
            address = f"tls://{self.daemon.address}"
            game = self.game(address, tls_ca=str(authority.path))
            if trusted:
                game.call("server.info")
            else:
                with self.subTest(certificate.path.name):
                    error = self.refusal(DISCONNECTED, game.call, "server.info")
                    self.assertIn("not trusted", error.message)
        error = self.refusal(DISCONNECTED, self.game(address).call, "server.info")
        self.assertIn("not trusted", error.message)
        self.game(address, tls_no_verify=True).call("server.info")
        error = self.refusal(-32003, self.game(self.daemon.address).call, "server.info")
        self.assertIn("tls://", error.message)
        with self.assertRaisesRegex(RpcError, "none.pem"):
            self.game(address, tls_ca=str(folder / "none.pem"))

    def test_an_error_has_the_daemons_words(self):
        game = self.playing()
        params = {"agents": [{"id": 7, "facts": {"helth": 1}}]}
        error = self.refusal(-32602, game.call, "agent.set", **params)
        expected = self.tool.error("agent.set", **params)
        self.assertEqual((error.message, error.path), (expected.message, "agents[0].facts.helth"))
        error = self.refusal(-32602, game.call, "brain.put", brain={"name": "x", "run": "y"})
        self.assertEqual(len(error.data["errors"]), 1)
        self.assertEqual(game.call("agent.get", id=7), self.tool.call("agent.get", id=7))

    def test_misuse_is_refused(self):
        game = self.game("127.0.0.1:1")
        self.assertIn("before", self.refusal(-32006, game.frame).message)
        for address in "localhost", "127.0.0.1:", ":7700", "127.0.0.1:65536", "127.0.0.1:7x":
            with self.assertRaisesRegex(RpcError, "expected HOST:PORT"):
                game.do("create", address=address, timeout=1)
        game = self.playing()
        self.assertIn("already", self.refusal(-32006, game.attach).message)
        self.assertRaises(RpcError, game.frame, -1)

    def test_tokens(self):
        self.start(env={"CLOCKWORK_TOKEN": 'sé"cret', "CLOCKWORK_READ_TOKEN": "peek"})
        self.tool.call("server.auth", token='sé"cret')
        self.populate([1])
        game = self.game(self.daemon.address)
        for token in None, "wrong", "peek":
            game.do("create", address=self.daemon.address, token=token, timeout=PATIENCE)
            self.refusal(-32003, game.call, "world.delete")
            self.refusal(-32003, game.attach)
        game = self.game(f"{loopback_name()}:{self.daemon.port}", token='sé"cret')
        # Far more than the daemon reads before it has accepted a token.
        game.call("brain.put", brain={"name": "wordy", "description": "x" * 300_000})
        game.attach()
        self.assertEqual(started(game.frame()), ["work"])

    def test_nobody_listens(self):
        with socket.socket() as bound:
            bound.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{bound.getsockname()[1]}"
            game = self.game(address)
            error = self.refusal(DISCONNECTED, game.call, "server.info")
            self.assertRegex(error.message, f"{address}.*refused")
            game.do("create", address=address, timeout=0.2)
            self.assertIn(address, self.refusal(TIMEOUT, game.attach).message)
            game.attach(wait=False)
            self.assertEqual(game.frame(wait=False), [])
            self.assertFalse(game.state()["attached"])
            self.assertIn(address, game.do("failure")["message"])

    def test_another_kind_of_server(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            game = self.game(f"127.0.0.1:{listener.getsockname()[1]}")
            game.attach(wait=False)
            wait_for(lambda: game.frame(wait=False) or select.select([listener], [], [], 0)[0])
            with listener.accept()[0] as peer:
                peer.sendall(b"HTTP/1.1 400 Bad Request\r\n")
                # It hangs up, and tries again.
                wait_for(lambda: game.frame(wait=False) or select.select([listener], [], [], 0)[0])

    def test_a_full_daemon_is_tried_again(self):
        self.start(limits={"connections": 1})
        self.populate([1])
        game = self.game(self.daemon.address)
        self.assertRaises(RpcError, game.call, "server.info")
        game.attach(wait=False)
        refused = self.tool.call("server.stats")["network"]["connections_refused"]
        wait_for(lambda: game.frame(0, wait=False) or
                 self.tool.call("server.stats")["network"]["connections_refused"] > refused + 1)
        self.tool.close()
        self.assertEqual(started(game.frame()), ["work"])

    def test_values_arrive_exactly(self):
        game = self.playing(ids=[ODD_ID, 999_999_999_999_999])
        for health in self.exact_numbers:
            game.set(ODD_ID, health=0)
            game.set(ODD_ID, health=health)
            game.frame(0)
            self.assertEqual(self.facts(ODD_ID)["health"], health)
            self.assertEqual(game.call("agent.get", id=ODD_ID)["facts"]["health"], health)
        game.set(ODD_ID, awake=False, friend=999_999_999_999_999)
        game.set(999_999_999_999_999, friend=ODD_ID, position=[0.1, -2.5, 1e10], health=1)
        for bad in {"health": "NaN"}, {"position": [0, "NaN", 0]}:
            self.refusal(0, game.set, ODD_ID, **bad)
        starts = of_type(game.frame(), "action.start", action="flee")
        self.assertEqual({start["agent"]: start["target"] for start in starts},
                         {ODD_ID: 999_999_999_999_999, 999_999_999_999_999: ODD_ID})
        self.assertEqual(self.facts(999_999_999_999_999)["position"], [0.1, -2.5, 1e10])
        game.set(ODD_ID, friend=None)
        game.frame(0)
        self.assertEqual((self.facts(ODD_ID)["awake"], self.facts(ODD_ID)["friend"]), (False, None))

    def test_reports(self):
        game = self.playing()
        game.report("ada", health=75)
        game.report("ada", "failed")
        game.report(7, "failed")
        game.do("report", agent=7, run="no such run", result="done")
        events = game.frame(3)
        self.assertEqual(ended(events, agent="ada") + ended(events, agent=7),
                         [("work", "done"), ("work", "failed")])
        self.assertEqual((self.facts("ada")["made"], self.facts("ada")["health"]), (1, 75))
        self.assertEqual(game.state(), {"attached": True, "tick": 4, "gaps": 0})

    def test_a_refused_frame_loses_no_event_or_report(self):
        game = self.playing(ids=["ada", 7, 8])
        game.set("ada", helth=1)
        self.assertIn("did you mean 'health'", self.refusal(-32602, game.frame).message)
        game.report("ada", health=60)
        game.report(7, helth=1)
        game.report(8, health=70)
        self.assertEqual(self.refusal(-32602, game.frame).path, "reports[1].facts.helth")
        self.assertEqual(ended(game.frame()), [("work", "done")] * 3)
        self.assertEqual((self.facts("ada")["health"], self.facts(8)["health"]), (60, 70))

    def test_one_bad_write_drops_no_other(self):
        ids = list(range(8))
        game = self.playing(ids=ids, limits={"line_bytes": 4096})
        for health, (agent, bad, code) in enumerate([
                (3, {"made": 1.5}, -32602), (3, {"gone": 1}, -32602), ("", {"made": 1}, -32602),
                (3, {"awake": "yes"}, -32602), ("x" * 300, {"made": 1}, -32004),
                (3, {"friend": "x" * 5000}, -32004)], 60):
            for each in ids:
                game.set(each, health=health)
                if each == 3:
                    game.set(agent, **bad)
            tick = game.state()["tick"]
            self.assertEqual(len(self.refusal(code, game.frame).data["rejected"]), 1)
            self.assertEqual([self.facts(each)["health"] for each in ids], [health] * len(ids))
            self.assertEqual(game.state()["tick"], tick + 1)
            game.frame()

    def test_a_bad_write_in_every_frame_keeps_no_event_back(self):
        game, rejected = self.playing(), []
        for _ in range(8):
            game.set(7, gone=1)
            game.report("ada")
            try:
                game.frame()
            except RpcError as error:
                rejected += [(str(each["id"]), each["fact"]) for each in error.data["rejected"]]
        self.assertEqual(self.facts("ada")["made"], 4)
        self.assertEqual(rejected, [("7", "gone")] * 7)  # the last waits for the next frame

    def test_more_facts_than_a_line_holds_are_all_set(self):
        ids = list(range(300))
        game = self.playing(ids=ids, limits={"line_bytes": 4096})
        for health in 70, 80:
            for agent in ids:
                game.set(agent, health=health)
            game.frame()
            listed = self.tool.call("agent.list", where=f"health == {health}")["agents"]
            self.assertEqual(len(listed), len(ids))
        self.assertEqual(game.state()["tick"], 3)

    def test_writes_and_calls_apply_in_the_order_of_their_making(self):
        ids, draw = [1, 2, 3], random.Random(4)
        game = self.playing(ids=ids)
        made = dict.fromkeys(ids, 0)
        for _ in range(40):
            unreported = set(game.open)
            for _ in range(draw.randrange(9)):
                agent, value, move = draw.choice(ids), draw.randrange(99), draw.randrange(8)
                if move < 3:
                    game.set(agent, made=value)
                elif move < 5 and agent in unreported:
                    unreported.remove(agent)
                    game.report(agent, **{"made": value} if move == 3 else {})
                    value = value if move == 3 else made[agent] + 1
                elif move == 5:
                    game.call("agent.set", agents=[{"id": agent, "facts": {"made": value}}])
                elif move == 6:
                    unreported.discard(agent)
                    game.call("agent.remove", ids=[agent])
                    game.call("agent.spawn", brain="worker", ids=[agent], facts={"made": value})
                else:
                    value = made[agent]
                    self.assertEqual(game.call("agent.get", id=agent)["facts"]["made"], value)
                made[agent] = value
            game.frame(2)
            self.assertEqual({agent: self.facts(agent)["made"] for agent in ids}, made)

    def test_a_call_after_an_outage_follows_the_writes_before_it(self):
        game = self.playing()
        self.go_down()
        wait_for(lambda: game.frame(0, wait=False) or not game.state()["attached"])
        game.set("ada", made=5)
        self.refusal(DISCONNECTED, game.call, "agent.remove", ids=["ada"])
        self.proxy.down = False
        wait_for(lambda: game.do("poll") or not game.do("failure"))
        self.assertEqual(game.call("agent.get", id="ada")["facts"]["made"], 5)

    def test_a_write_that_is_sent_again_does_not_undo_a_later_call(self):
        game = self.playing()
        game.set("ada", made=1, health=70)
        self.proxy.stalled = "replies"
        self.proxy.cut_after(replies=0)
        threading.Thread(target=lambda: (wait_for(lambda: self.facts("ada")["made"] == 2),
                                         setattr(self.proxy, "stalled", None))).start()
        self.refusal(DISCONNECTED, game.call, "agent.set", ids=["ada"], columns={"made": [2]})
        game.frame()
        self.assertEqual((self.facts("ada")["made"], self.facts("ada")["health"]), (2, 70))

    def test_a_write_before_the_attach_does_not_reach_a_later_agent_of_that_id(self):
        self.start()
        self.populate(["ada", 7])
        game = self.game(self.daemon.address)
        game.set("ada", made=1)
        game.set(7, made=2)
        game.call("agent.remove", ids=["ada"])
        game.call("agent.spawn", brain="worker", ids=["ada"])
        game.attach()
        game.frame()
        self.assertEqual((self.facts("ada")["made"], self.facts(7)["made"]), (0, 2))

    def test_a_refusal_in_the_last_world_does_not_fail_the_next_attach(self):
        game = self.playing()
        self.proxy.stalled = "replies"
        game.set("ada", helth=1)
        game.frame(wait=False)
        wait_for(lambda: self.tool.call("world.get")["tick"] == 2)
        self.tool.call("world.delete")
        self.proxy.stalled = None
        wait_for(lambda: game.do("poll") or not game.state()["attached"])
        self.populate([7])
        game.attach()
        self.assertEqual(started(game.frame()), ["work"])

    def test_more_reports_than_a_line_holds_go_in_several_frames(self):
        ids = list(range(200))
        game = self.playing(ids=ids, limits={"line_bytes": 4096})
        for agent in ids:
            game.report(agent, health=70)
        ends = []
        for _ in range(30):
            with contextlib.suppress(RpcError):
                ends += ended(game.frame())
        self.assertEqual(ends, [("work", "done")] * len(ids))

    def test_a_saved_game_is_loaded(self):
        game = self.playing()
        save = game.call("world.save")["save"]
        game.report("ada")
        game.frame(3)
        game.call("world.delete")
        game.call("world.load", save=save)
        game = self.game(self.daemon.address)
        game.attach()
        self.assertEqual(started(game.frame(0)), ["work"] * 2)
        game.report("ada")
        self.assertEqual(ended(game.frame()), [("work", "done")])
        self.assertEqual((self.facts("ada")["made"], game.state()["tick"]), (1, 2))

    def test_a_line_that_is_too_long(self):
        game = self.playing(limits={"line_bytes": 4096})
        self.refusal(-32004, game.call, "agent.get", id="x" * 5000)
        game.report(7, friend="x" * 5000)
        self.refusal(-32004, game.frame)
        self.assertEqual(ended(game.frame()), [("work", "done")])

    def test_large_requests_and_replies(self):
        self.start()
        game = self.game(self.daemon.address)
        brain = {"name": "wordy", "description": "é" * 2_500_000}
        game.do("call", method="brain.put", json=json.dumps({"brain": brain}, ensure_ascii=False))
        self.assertTrue(game.call("brain.get", name="wordy")["brain"] == brain)

    def test_the_roster_settles_who_exists(self):
        self.start()
        self.populate(["ada", "ghost"])
        self.tool.call("world.step")
        game = self.game(self.daemon.address)
        game.do("roster", ids=["ada", ODD_ID])
        game.attach(type="emit")
        events = game.frame()
        self.assertEqual([(event["type"], event["agent"]) for event in events
                          if event["agent"] != "ghost"],
                         [("agent.missing", ODD_ID), ("action.start", "ada")])
        self.assertEqual(self.tool.error("agent.get", id="ghost").code, -32001)
        game.set("ada", health=1)
        self.assertEqual({event["type"] for event in game.frame()}, {"action.end", "emit"})

    def test_an_action_that_a_request_began_starts_once(self):
        self.start()
        self.populate(["ada"])
        self.tool.call("agent.set", agents=[{"id": "ada", "facts": {"health": 1, "friend": "ada"}}])
        self.tool.call("agent.transition", id="ada", machine="mood", to="fleeing")
        game = self.game(self.daemon.address)
        game.attach()
        self.assertEqual(started(game.frame(2))[-1], "flee")
        self.assertEqual(game.open["ada"]["run"],
                         self.tool.call("agent.get", id="ada")["action"]["run"])

    def play_with_cuts(self, cuts):
        """Plays a fixed match. Returns what the game saw, and the world's hash."""
        ids = list(range(12))
        game = self.playing(ids=ids, limits={"notification_bytes": 300})
        moves, seen = random.Random(1), []
        for _ in range(24):
            for agent in moves.sample(ids, 4):
                game.set(agent, health=moves.choice([10, 90, 90]), friend=moves.choice(ids))
            for agent in moves.sample(sorted(game.open), min(5, len(game.open))):
                game.report(agent)
            if cuts:
                self.proxy.cut_after(**{cuts.choice(["requests", "replies", "replies"]):
                                        cuts.choice([0, cuts.randrange(3000)])})
            events = game.frame(moves.choice([1, 1, 3]))
            seen.append(([{**event, "run": None} for event in events], game.state()))
        return seen, self.tool.call("world.get")["hash"]

    def test_broken_connections_do_not_change_a_match_in_lock_step(self):
        expected = self.play_with_cuts(None)
        self.assertEqual(self.play_with_cuts(random.Random(2)), expected)
        self.assertGreater(self.proxy.cuts, 10)

    def test_a_split_tick_comes_whole(self):
        ids = list(range(300))
        game = self.playing(ids=ids, limits={"notification_bytes": 300})
        for agent in ids:
            game.report(agent)
        self.proxy.cut_after(replies=5000)
        game.frame(1, wait=False)
        self.assertEqual(len(ended(wait_for(lambda: game.frame(0, wait=False)))), 300)
        self.assertEqual((self.proxy.cuts, game.state()["tick"]), (1, 2))

    def test_a_call_that_timed_out_leaves_no_reply_behind(self):
        game = self.playing()
        game.do("create", address=self.proxy.address, timeout=0.3)

        def answer(agent):
            try:
                return game.call("agent.get", id=agent)
            except RpcError as error:
                self.assertEqual(error.code, TIMEOUT)  # the machine is busy

        wait_for(lambda: answer(7))
        self.proxy.stalled = "replies"
        self.refusal(TIMEOUT, game.call, "agent.get", id=7)
        self.proxy.stalled = None
        self.assertEqual(wait_for(lambda: answer("ada"))["id"], "ada")

    def test_a_call_is_not_sent_twice(self):
        game = self.playing()
        self.proxy.cut_after(replies=0)
        self.refusal(DISCONNECTED, game.call, "agent.spawn", brain="worker", count=1)
        self.assertEqual(self.tool.call("world.get")["agents"], 3)
        game.frame()
        self.assertEqual(self.tool.call("world.get")["agents"], 2)  # it is not in the roster

    def test_frames_do_not_wait_for_a_silent_daemon(self):
        game = self.playing()
        self.proxy.stalled = "replies"
        for _ in range(100):
            self.assertEqual(game.frame(wait=False), [])
        self.proxy.stalled = None
        game.frame(0)
        self.assertEqual(game.state()["tick"], 1 + 1 + 60)  # one was out; so many may queue

    def test_an_outage_keeps_the_last_facts_and_stops_the_clock(self):
        game = self.playing()
        self.go_down()
        wait_for(lambda: game.frame(0, wait=False) or not game.state()["attached"])
        self.assertEqual(game.do("failure")["code"], DISCONNECTED)
        game.report("ada")
        game.set(7, awake=False)
        for health in range(300):
            game.set("ada", health=health)
            game.set("x" * 250, health=health)
            game.frame(wait=False)
        self.proxy.down = False
        self.assertEqual(ended(game.frame()), [("work", "done")])
        self.assertEqual((self.facts("ada")["health"], self.facts(7)["awake"]), (299, False))
        self.assertIsNone(game.do("failure"))
        self.assertEqual(game.state(), {"attached": True, "tick": 2, "gaps": 0})

    def test_a_cursor_that_is_gone(self):
        game = self.playing(limits={"backlog_ticks": 2})
        self.go_down()
        self.tool.call("agent.set", agents=[{"id": 7, "facts": {"health": 1, "friend": "ada"}}])
        self.tool.call("world.step", ticks=10)
        self.proxy.down = False
        events = game.frame()
        self.assertEqual(ended(events, agent=7), [("work", "unknown")])
        self.assertEqual(started(events), ["flee"])
        self.assertEqual(game.state()["gaps"], 1)

    def test_a_position_that_moved_during_a_gap(self):
        game = self.playing(limits={"backlog_ticks": 2})
        self.tool.call("brain.put", brain={
            "name": "escort", "facts": {"ward": {"type": "agent"}}, "think": {"every": 0},
            "queries": {"ahead": {"ring": {"radius": 2, "count": 1}, "around": "ward"}},
            "actions": {"go": {"target": "ahead"}}, "trees": {"t": {"run": "go"}}})
        self.tool.call("agent.spawn", brain="escort", ids=["jo"], facts={"ward": "ada"})
        game.do("roster", ids=["ada", 7, "jo"])
        self.assertEqual(started(game.frame()), ["go"])
        self.go_down()
        self.tool.call("agent.set", agents=[{"id": "ada", "facts": {"position": [1.5, 0, 0]}}])
        self.tool.call("world.step", ticks=10)
        self.proxy.down = False
        self.assertEqual([(event["type"], event.get("position")) for event in game.frame()
                          if event["agent"] == "jo"], [("action.update", [1.5, 0, 2])])

    def test_several_open_actions_of_one_agent(self):
        game = self.playing(limits={"backlog_ticks": 2})
        self.tool.call("brain.put", brain={
            "name": "juggler", "facts": {"tired": False}, "think": {"every": 0},
            "actions": {"walk": {}, "wave": {"channel": "arms"}, "sing": {"channel": "voice"},
                        "hum": {"channel": "voice"}},
            "trees": {"all": {"parallel": ["walk", "wave", {"reactive": True, "selector": [
                {"run": "hum", "when": "tired"}, "sing"]}]}}})
        self.tool.call("agent.spawn", brain="juggler", ids=["jo"])
        game.do("roster", ids=["ada", 7, "jo"])
        self.assertEqual(started(game.frame()), ["walk", "wave", "sing"])
        self.go_down()
        game.do("report", agent="jo", run=game.open["jo", "arms"]["run"], result="done", json=None)
        self.tool.call("agent.set", agents=[{"id": "jo", "facts": {"tired": True}}])
        self.tool.call("world.step", ticks=10)
        self.proxy.down = False
        events = game.frame()
        self.assertEqual((ended(events), started(events)),
                         ([("sing", "unknown"), ("wave", "done")], ["hum"]))
        game.report("jo")
        self.assertEqual(ended(game.frame()), [("walk", "done")])

    def test_a_crash_with_a_reply_lost(self):
        data = self.folder()
        game = self.playing("--data", data)
        game.report("ada")
        self.proxy.stalled = "replies"
        game.frame(3, wait=False)
        wait_for(lambda: self.tool.call("world.get")["tick"] == 4)
        self.restart("--data", data)
        self.go_down()
        self.proxy.stalled, self.proxy.down = None, False
        events = game.frame(0)
        self.assertEqual((ended(events), started(events)), ([("work", "done")], ["work"]))
        self.assertEqual(self.facts("ada")["made"], 1)
        self.assertEqual(game.state(), {"attached": True, "tick": 4, "gaps": 0})
        game.report(7)
        self.assertEqual(ended(game.frame()), [("work", "done")])

    def test_a_report_that_a_power_cut_undid_is_sent_again(self):
        data, backup = self.folder(), self.folder()
        game = self.playing("--data", data)
        shutil.copytree(data, backup, dirs_exist_ok=True)
        game.report("ada")
        game.frame(0)
        self.restart("--data", backup)
        self.assertEqual(self.facts("ada")["made"], 0)
        self.assertEqual(ended(game.frame()), [("work", "done")])

    def test_a_fenced_game_stays_out_until_it_attaches(self):
        game = self.playing()
        self.tool.call("world.attach")
        game.report("ada")
        self.refusal(-32005, game.frame)
        self.go_down()
        self.proxy.down = False
        game.call("server.info")
        self.refusal(-32005, game.frame)
        self.tool.call("world.step")
        game.attach()
        self.assertEqual(ended(game.frame()), [("work", "done")])
        self.assertEqual(self.tool.error("world.step").code, -32005)

    def test_a_game_that_was_replaced_while_away_does_not_take_the_world_back(self):
        game = self.playing()
        self.go_down()
        self.tool.call("world.attach")
        self.tool.call("agent.spawn", brain="worker", ids=["newcomer"])
        self.proxy.down = False
        self.refusal(-32005, game.frame)
        self.assertEqual(self.tool.call("world.get")["agents"], 3)
        self.tool.call("world.step")
        game.attach()
        game.frame()
        self.assertEqual(self.tool.call("world.get")["agents"], 2)

    def test_a_world_that_is_made_again(self):
        game = self.playing()
        self.tool.call("world.delete")
        self.populate([7])
        self.refusal(-32001, game.frame, 0)
        game.attach()
        events = game.frame()
        self.assertEqual((ended(events), started(events)), ([("work", "unknown")] * 2, ["work"]))
        self.restart()
        self.refusal(-32001, game.frame)
        self.assertEqual(game.driver.heard, [])

    def test_a_frame_of_the_last_world_does_not_end_the_next(self):
        game = self.playing()
        self.proxy.stalled = "requests"
        game.frame(wait=False)
        self.tool.call("world.delete")
        wait_for(lambda: game.do("poll") or not game.state()["attached"])
        game.attach(wait=False)
        self.proxy.stalled = None
        wait_for(lambda: b"unknown world" in self.proxy.last_replies)
        self.populate([7])
        self.assertEqual(started(game.frame()), ["work"])

    def test_real_time(self):
        game = self.playing()
        self.tool.call("world.delete")
        self.refusal(-32001, game.frame)
        self.populate(["ada", 7], clock="realtime")
        game.attach()
        results = []
        for count in range(1, 6):
            wait_for(lambda: results.extend(ended(game.frame(0, wait=False), result="done")) or
                     len(results) == count - 1 and len(game.begun) >= count + 3)
            self.proxy.cut_after(**{"replies" if count % 2 else "requests": 150})
            game.report("ada")
        wait_for(lambda: game.frame(0) and self.facts("ada")["made"] == 5)
        self.assertEqual(game.state()["gaps"], 1)  # the new world
        self.assertIn("real time", self.refusal(-32006, game.frame, 1).message)

    def test_a_subscription_of_ones_own(self):
        game = self.playing()
        game.call("subscribe", types=[], watch=["health"], ids=[7])
        self.tool.call("world.step")
        wait_for(lambda: game.do("poll") or game.driver.heard)
        self.assertEqual([each["changes"] for each in game.driver.heard],
                         [{"health": {"ids": [7], "values": [100]}}])


class Examples:
    """Needs `language`, `example_source`, and `command_for(source)` to run a file."""

    def example(self):
        return self.command_for(EXAMPLE / self.example_source)

    def test_the_example_survives_a_crash(self):
        arguments = EXAMPLE / "arena.json", "--data", self.folder()
        self.start(*arguments)
        server = subprocess.Popen([*self.example(), self.daemon.address], stdout=subprocess.PIPE,
                                  bufsize=0, env=environment({"LC_ALL": "C.UTF-8"}))
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        running, begun = {}, set()

        def watch_until(condition):
            while True:
                name, verb, action, token, result, *_ = read_line(server).split()
                if verb == "starts":
                    self.assertNotIn(token, begun)
                    self.assertIsNone(running.get(name))
                    running[name] = token
                    begun.add(token)
                else:
                    self.assertEqual(running.pop(name), token)
                if condition(name, action, token, result):
                    return

        watch_until(lambda name, action, token, result: result == "done")
        self.daemon.kill()
        self.start(*arguments, port=self.daemon.port)
        self.assertEqual(self.tool.call("world.get", world="arena")["agents"], 3)
        # A token begins with a number that the daemon draws when it starts.
        epoch = min(begun).split("-")[0]
        waiting = {"ada", "bo", "zoë", "strike", "drink"}
        watch_until(lambda name, action, token, result: result == "done" and
                    not token.startswith(epoch) and
                    not (waiting.difference_update({name, action}) or waiting))
        facts = self.tool.call("agent.get", world="arena", id="zoë")["facts"]
        self.assertNotEqual(facts["position"], [0, 0, 8])

    def test_the_manuals_program(self):
        self.start(EXAMPLE / "arena.json")
        manual = (ROOT / "docs" / "clients.md").read_text()
        code = manual.split(f"```{self.language}\n")[1].split("```")[0]
        code = code.replace("127.0.0.1:7700", self.daemon.address)
        source = self.write(self.example_source, code)
        output = run(*self.command_for(source), cwd=EXAMPLE,
                     env=environment({"CLOCKWORK": str(BINARY)}))
        self.assertGreater(output.splitlines().count("ada strike"), 1)

    def test_the_example_is_short(self):
        self.assertLess(len((EXAMPLE / self.example_source).read_text().splitlines()), 150)


class OwnJson:
    """For the clients that read JSON themselves, and can send a call without waiting."""

    def test_json_is_read_as_python_reads_it(self):
        game, draw = self.game("127.0.0.1:1"), random.Random(3)

        def value(depth):
            kind = draw.randrange(6 if depth else 4)
            if kind == 0:
                return draw.choice([None, True, False, 0, draw.randrange(-10**15, 10**15)])
            if kind == 1:
                power = draw.choice([0, 3, -5, draw.randint(-300, 290)])
                return draw.uniform(-1, 1) * 10.0 ** power
            if kind < 4:
                return "".join(draw.choices('a"\\/\b\n\x1f,[{é世🙂', k=draw.randrange(4)))
            items = [value(depth - 1) for _ in range(draw.randrange(4))]
            return items if kind == 4 else {f"é{index}": item for index, item in enumerate(items)}

        texts = ["", "01", "1.", "-", "+1", "[1,]", '{"a"}', "nul", '"\\x"', '"\\u12"', '"\\',
                 "1 2", "1" * 60, "0." + "0" * 60 + "125", "-0.0E+2", ' { "a" : [ ] } ', '"\\/"']
        for _ in range(300):
            text = json.dumps(value(3), ensure_ascii=draw.random() < 0.5)
            cut = draw.randrange(len(text))
            texts += [text, text[:cut], text[:cut] + draw.choice(',:"[]{} ') + text[cut + 1:]]
        for text in texts:
            try:
                expected = json.loads(text, parse_int=float)
                json.dumps(expected, ensure_ascii=False).encode()  # no half of a surrogate pair
            except ValueError:
                self.refusal(0, game.do, "parse", json=text)
            else:
                read = json.dumps(game.do("parse", json=text))
                self.assertEqual(json.loads(read, parse_int=float), expected, text)
        self.refusal(0, game.do, "parse", json="[" * 100_000)

    def test_each_call_that_is_sent_is_answered_once(self):
        self.start()
        game = self.game(self.daemon.address)
        for method in "world.create", "world.create", "world.delete":
            game.do("send", method=method)
        heard = game.driver.heard
        wait_for(lambda: game.do("poll") or len(heard) == 3)
        game.do("send", method="server.info")
        game.do("create", address=self.daemon.address, timeout=1)
        self.assertEqual([each.get("code") for each in heard], [None, -32002, None, DISCONNECTED])
