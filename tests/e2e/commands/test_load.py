"""clockwork load. No test asserts that anything is fast, only that a stall is seen."""

import json
import os
import select
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from harness import (BINARY, PATIENCE, SANITIZER_REPORT, Case, clockwork, environment, wait_for,
                     without_use)

SMALL = ["--games", 2, "--agents", 30, "--warmup-seconds", 0, "--timeout", int(PATIENCE)]
LONG = ["--seconds", 100]


def load(*arguments, status=0, env=None):
    done = clockwork("load", *SMALL, "--json", *arguments, status=status, env=env)
    return json.loads(done.stdout)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children_of(parent):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(path.read_text().rsplit(")", 1)[1].split()[1]) == parent:
                found.append(int(path.parent.name))
        except (FileNotFoundError, ProcessLookupError):
            pass
    return found


class Loading(Case):
    def start(self, *arguments, **options):
        process = subprocess.Popen(
            [BINARY, "load", *map(str, [*SMALL, "--json", *arguments])], env=environment(None),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options})
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, errors)
        self.assertIsNone(SANITIZER_REPORT.search(errors), errors)
        return json.loads(output), errors


class OwnDaemon(Loading):
    def test_every_frame_is_played_and_counted(self):
        report = load("--seconds", 0.5, "--warmup-seconds", 0.2, "--tick-rate", 40, "--workers", 1,
                      env={"CLOCKWORK_READ_TOKEN": "meant for another daemon"})
        self.assertEqual((report["passed"], report["complete"], report["errors"]), (True, True, 0))
        self.assertEqual((report["totals"]["frames"], report["totals"]["facts"]), (40, 40 * 30 * 2))
        self.assertEqual(sum(each["frame_ms"]["count"] for each in report["timeline"]), 56)
        times = [report["frame_ms"][key] for key in ["p50", "p99", "p999", "max"]]
        self.assertEqual(times, sorted(times))
        self.assertGreater(times[0], 0)

    def test_thresholds_set_the_status_and_the_page_says_why(self):
        page = self.folder() / "load.html"
        done = clockwork("load", *SMALL, "--seconds", "0.1", "--max-p50", 10**7, "--max-p99", 0,
                         "--max-frame", 0, "--report", page, status=1)
        self.assertRegex(done.stdout, r"p50 +p99 +p99.9 +max\nframe +\d")
        self.assertIn("FAILED", done.stdout)
        for text in [done.stderr, page.read_text()]:
            self.assertIn("over --max-p99 0", text)
            self.assertIn("over --max-frame 0", text)
            self.assertNotIn("over --max-p50", text)
        for drawn in [">--max-p50 1e+07</text>", ">--max-p99 0</text>", ">measured</text>"]:
            self.assertIn(drawn, page.read_text())
        for thresholds, verdict in [([], "no threshold"), (["--max-p999", 10**7], "passed")]:
            done = clockwork("load", *SMALL, "--seconds", "0.1", *thresholds)
            self.assertIn(verdict, done.stdout.splitlines()[-1])

    def test_games_join_along_the_ramp(self):
        report = load("--games", 4, "--ramp", 2, "--seconds", 0.2, "--tick-rate", 10)
        self.assertEqual([(each["start"], each["games"], each["frame_ms"]["count"])
                          for each in report["timeline"]], [(0, 2, 15), (1, 4, 35), (2, 4, 8)])
        self.assertEqual(report["frame_ms"]["count"], 8)

    def test_its_daemon_does_not_outlive_a_kill(self):
        process = self.start(*LONG)
        child = wait_for(lambda: children_of(process.pid))[0]
        wait_for(lambda: len(os.listdir(f"/proc/{child}/task")) > 2)
        process.kill()
        wait_for(lambda: not is_running(child))

    def test_a_terminal_shows_progress_and_ctrl_c_spares_the_daemon(self):
        ours, theirs = self.terminal()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        process = self.start(*LONG, stderr=theirs, start_new_session=True)
        shown = b""
        while b"2 games, p99" not in shown:
            self.assertTrue(select.select([ours], [], [], PATIENCE)[0], shown)
            shown += os.read(ours, 4096)
        child, = children_of(process.pid)
        os.killpg(process.pid, signal.SIGINT)
        report = json.loads(process.communicate(timeout=PATIENCE)[0])
        self.assertEqual((process.returncode, report["errors"]), (1, 0))
        self.assertFalse(is_running(child))

    def test_bad_usage(self):
        for arguments, cause in [(["--games", 0], "from 1"), (["--connect", "7700"], "--connect"),
                                 (["--report", self.folder() / "no" / "page"], "no/page"),
                                 (["--tick-rat", 5], "--tick-rate"), (["--warmup", 30], "unknown"),
                                 (["--connect", self.serve().address, "--workers", 2], "own")]:
            self.assertIn(cause, clockwork("load", *arguments, status=2).stderr)


class SharedDaemon(Loading):
    def share(self, env=None, **limits):
        self.daemon = self.serve("--config", self.write("config.json", {"limits": limits}), env=env)
        self.default_client = self.daemon.connect()
        if env:
            self.client.call("server.auth", token=env["CLOCKWORK_TOKEN"])
        self.theirs = self.world({"name": "miner", "facts": {"theirs": 0}}, name="load")
        self.theirs.spawn("miner", 1)
        self.before = self.contents()
        return "--connect", self.daemon.address

    def contents(self):
        worlds = [without_use(world) for world in self.client.call("world.list")["worlds"]]
        return worlds, self.client.call("brain.list"), self.theirs.hash()

    def playing(self, count=2):
        def ticking():
            worlds = self.client.call("world.list")["worlds"]
            names = [world["world"] for world in worlds if world["tick"]]
            return names if len(names) == count else None
        return wait_for(ticking)

    def stall(self):
        self.daemon.process.send_signal(signal.SIGSTOP)
        self.addCleanup(self.daemon.process.send_signal, signal.SIGCONT)

    def test_two_tests_at_once_leave_everything_as_it_was(self):
        connect = self.share()
        first = self.start(*connect, *LONG)
        self.playing()
        self.assertEqual(load(*connect, "--seconds", 0.2, "--realtime")["totals"]["frames"], 12)
        self.playing()
        first.send_signal(signal.SIGINT)
        report, errors = self.finish(first, 1)
        self.assertEqual((report["complete"], report["errors"]), (False, 0))
        self.assertIn("interrupted", errors)
        self.assertEqual(self.contents(), self.before)

    def test_the_games_move_everyone_and_finish_what_the_planner_starts(self):
        process = self.start(*self.share(), *LONG, "--action-seconds", 0.1)
        world = self.playing()[0]
        viewer = self.daemon.connect()
        viewer.call("subscribe", world=world, watch=["position", "danger"])
        viewer.notification()
        seen = set()
        while not {"plan", "goal.done", "done", "failed"} <= seen:
            tick = viewer.notification()
            self.assertEqual(tick["changes"]["position"]["ids"], list(range(30)))
            self.assertEqual(tick["changes"]["danger"]["ids"], list(range(30)))
            seen |= {event.get("result", event["type"]) for event in tick["events"]}
        viewer.close()
        process.terminate()
        totals = self.finish(process, 1)[0]["totals"]
        self.assertGreater(min(totals["plans"], totals["actions_ended"]), 0)

    def check_stall(self, *arguments):
        """Each frame that falls due in a stall waits for its end, not only the one under way."""
        process = self.start(*self.share(), *LONG, "--max-overruns", 0, *arguments)
        world = self.playing()[0]
        self.stall()
        time.sleep(0.6)
        self.daemon.process.send_signal(signal.SIGCONT)
        tick = self.client.call("world.get", world=world)["tick"]
        wait_for(lambda: self.client.call("world.get", world=world)["tick"] > tick + 2)
        process.terminate()
        report, errors = self.finish(process, 1)
        self.assertGreater(report["frame_ms"]["max"], 500)
        self.assertGreaterEqual(report["overruns"], 2 * 13)
        self.assertIn("over --max-overruns 0", errors)
        self.assertEqual(report["errors"], 0)

    def test_a_stall_is_seen_in_lock_step(self):
        self.check_stall()

    def test_a_stall_is_seen_in_real_time(self):
        self.check_stall("--realtime")

    def test_a_daemon_that_wakes_after_the_test_gave_up_still_clears_up(self):
        process = self.start(*self.share(), *LONG, "--timeout", 2)
        self.playing()
        self.stall()
        report, errors = self.finish(process, 1)
        self.assertIn("--timeout", report["first_error"])
        self.assertIn("may be left", errors)
        self.daemon.process.send_signal(signal.SIGCONT)
        wait_for(lambda: self.contents() == self.before)

    def test_a_real_time_frame_waits_for_a_tick(self):
        process = self.start(*self.share(), "--realtime", *LONG)
        world = self.playing()[0]
        self.client.call("world.pause", world=world)
        time.sleep(0.3)
        process.terminate()
        report = self.finish(process, 1)[0]
        self.assertGreaterEqual(report["unanswered"], 8)
        self.assertGreater(report["frame_ms"]["max"], 1000)

    def test_a_deleted_world_is_counted_in_errors(self):
        process = self.start(*self.share(), *LONG)
        world = self.playing()[0]
        self.client.call("world.delete", world=world)
        wait_for(lambda: self.client.call("server.stats")["errors"] >= 3)
        process.terminate()
        report, errors = self.finish(process, 1)
        self.assertIn(world, report["first_error"])
        self.assertIn("over --max-errors 0", errors)
        self.assertEqual(self.contents(), self.before)

    def test_a_daemon_that_dies_ends_the_test(self):
        process = self.start(*self.share(), *LONG)
        self.playing()
        self.daemon.kill()
        report, errors = self.finish(process, 1)
        self.assertFalse(report["complete"])
        self.assertRegex(errors, r"worlds 'load_\w+_\*' may be left")

    def test_a_refusal_part_way_through_setting_up_leaves_nothing(self):
        done = clockwork("load", *SMALL, *self.share(worlds=2), status=2)
        self.assertIn("game 2: world.create:", done.stderr)
        self.assertEqual(self.contents(), self.before)

    def test_frames_over_the_line_limit(self):
        report = load(*self.share(line_bytes=20000), "--agents", 1200, *LONG, status=1)
        self.assertIn("line_bytes", report["first_error"])
        self.assertEqual(self.contents(), self.before)

    def test_tokens(self):
        tokens = {"CLOCKWORK_TOKEN": "full secret", "CLOCKWORK_READ_TOKEN": "read secret"}
        connect = self.share(tokens)
        for token in ["", "wrong", "read secret"]:
            done = clockwork("load", *SMALL, *connect, status=2, env={"CLOCKWORK_TOKEN": token})
            self.assertIn("CLOCKWORK_TOKEN", done.stderr)
            self.assertNotIn("may be left", done.stderr)
        self.assertTrue(load(*connect, "--seconds", 0.1, env=tokens)["passed"])
        self.assertEqual(self.contents(), self.before)


class Mock(Loading):
    """A daemon that agrees to everything, until it is sent a frame."""

    def mock(self, on_frame):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.addCleanup(listener.close)
        self.over = threading.Event()
        self.addCleanup(self.over.set)
        self.methods = []

        def talk():
            with listener.accept()[0] as connection, connection.makefile("rb") as lines:
                for line in lines:
                    if line.startswith(b"["):
                        on_frame(connection)
                        self.over.wait(PATIENCE)
                        return
                    self.methods.append(json.loads(line)["method"])
                    connection.sendall(b'{"jsonrpc":"2.0","id":1,"result":{}}\n')

        for _ in range(2):
            threading.Thread(target=talk, daemon=True).start()
        return "--connect", f"127.0.0.1:{listener.getsockname()[1]}", "--games", 1

    def test_frames_that_a_full_socket_holds_back_still_count(self):
        report = load(*self.mock(lambda connection: None), "--agents", 5000, "--tick-rate", 200,
                      "--seconds", 0.5, "--timeout", 2, status=1)
        self.assertEqual((report["unanswered"], report["overruns"]), (100, 100))
        self.assertLess(report["send_lag_ms"]["count"], 100)
        self.assertGreater(report["frame_ms"]["p50"], 1500)
        self.assertEqual(report["totals"]["frames"], 0)
        self.assertIn("--timeout", report["first_error"])
        self.assertEqual(self.methods[-2:], ["world.delete", "brain.delete"])

    def test_nonsense_is_an_error(self):
        step = b'[{"id":3,"result":{"events":[{"type":"action.start","agent":%s}]}}]\n'
        for answer, cause in [(b"hello\n", "not JSON"), (b"{}\n", "not a JSON-RPC reply"),
                              (b"[]\n[]\n", "never sent"), (step % b"30", "no sense"),
                              (step % b"0", "no sense")]:
            report = load(*self.mock(lambda connection: connection.sendall(answer)),
                          "--seconds", 0.01, status=1)
            self.assertIn(cause, report["first_error"])
