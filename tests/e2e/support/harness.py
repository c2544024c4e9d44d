"""Drives the real `clockwork` program, for the end-to-end tests.

The program is $CLOCKWORK, or build/clockwork. Derive tests from `Case`: whatever it starts is
stopped when the test ends, and a sanitizer report or an unclean exit fails the test.
"""

import copy
import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, Iterable, Optional, Union

Json = Any
Event = dict[str, Json]
Argument = Union[str, int, Path]

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("CLOCKWORK", ROOT / "build" / "clockwork")).resolve()
# Seconds after which something counts as hung. No test depends on being quicker than this.
PATIENCE = 120.0
SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")


def environment(extra: Optional[dict[str, str]]) -> dict[str, str]:
    """The caller's environment, without the user's own Clockwork settings."""
    kept = {name: text for name, text in os.environ.items() if not name.startswith("CLOCKWORK_")}
    return {**kept, **(extra or {})}


def clockwork(*arguments: Argument, status: Optional[int] = 0, stdin: str = "",
              env: Optional[dict[str, str]] = None,
              cwd: Optional[Path] = None) -> "subprocess.CompletedProcess[str]":
    """Runs a command to its end, and checks its exit status unless `status` is None."""
    command = [str(BINARY), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace",
                          timeout=PATIENCE, env=environment(env), cwd=cwd)
    crashed = done.returncode < 0 or SANITIZER_REPORT.search(done.stderr)
    if crashed or status not in (None, done.returncode):
        raise AssertionError(f"{' '.join(command)} exited with {done.returncode}\n"
                             f"{done.stdout[-2000:]}{done.stderr}")
    return done


def read_jsonc(path: Path) -> Json:
    """Reads JSON that has // comments."""
    return json.loads(re.sub(r'("(?:[^"\\]|\\.)*")|//.*', r"\1", path.read_text()))


def read_scenario(path: Path) -> Json:
    """Reads a scenario and makes its paths absolute, so that a variant can be written anywhere."""
    scenario = read_jsonc(path)
    scenario["brains"] = [str((path.parent / brain).resolve()) for brain in scenario["brains"]]
    if "level" in scenario:
        scenario["level"] = str((path.parent / scenario["level"]).resolve())
    return scenario


def scaled(scenario: Json, factor: float) -> Json:
    """The scenario with `factor` times the agents, at the same density. Named agents stay.

    A level does not stretch, so at any other size the scenario is on open ground.
    """
    scenario = copy.deepcopy(scenario)
    if factor != 1:
        scenario.pop("level", None)
    named = 0
    for spawn in scenario["spawn"]:
        if "count" in spawn:
            spawn["count"] = max(1, round((spawn["count"] + named) * factor) - named)
        named = len(spawn.get("ids", []))
        for corner in spawn.get("area", {}).values():
            corner[:] = [value * factor ** 0.5 for value in corner]
    return scenario


def loopback_name() -> str:
    """`localhost`, except on a bare system that has no /etc/hosts yet."""
    return "localhost" if Path("/etc/hosts").exists() else "127.0.0.1"


def wait_for(condition: Callable[[], Json]) -> Json:
    """Polls until `condition` returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("the condition never came to hold")
        time.sleep(0.01)
    return result


def without_use(world: Json) -> Json:
    """A world as world.get gives it, less what changes with the clock and with connections."""
    return {key: value for key, value in world.items() if key not in ("attached", "idle_seconds")}


def of_type(events: Iterable[Event], kind: str, **fields: Json) -> list[Event]:
    """The events of one type that have the given fields."""
    return [event for event in events if event["type"] == kind
            and all(event.get(name) == value for name, value in fields.items())]


def started(events: Iterable[Event], **fields: Json) -> list[str]:
    """The names of the actions that started."""
    return [event["action"] for event in of_type(events, "action.start", **fields)]


def ended(events: Iterable[Event], **fields: Json) -> list[tuple[str, str]]:
    """The name and result of each action that ended."""
    return [(event["action"], event["result"]) for event in of_type(events, "action.end", **fields)]


class RpcError(Exception):
    """An error reply."""

    def __init__(self, error: dict[str, Json]) -> None:
        super().__init__(json.dumps(error))
        self.code: int = error["code"]
        self.message: str = error["message"]
        self.data: dict[str, Json] = error.get("data") or {}
        self.path: Optional[str] = self.data.get("path")


def result_of(reply: dict[str, Json]) -> Json:
    if "error" in reply:
        raise RpcError(reply["error"])
    return reply["result"]


class Client:
    """One connection. Notifications that arrive before a reply collect in `notifications`."""

    def __init__(self, host: str, port: int) -> None:
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        self.notifications: list[dict[str, Json]] = []
        self.last_id = 0

    def close(self) -> None:
        self.reader.close()
        self.socket.close()

    def send(self, message: Json) -> None:
        """Sends bytes as they are, and anything else as a line of JSON."""
        raw = message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
        self.socket.sendall(raw)

    def receive(self) -> Json:
        """The next message, or None once the daemon has closed the connection."""
        try:
            line = self.reader.readline()
        except ConnectionResetError:
            return None
        return json.loads(line) if line else None

    def reply(self) -> Json:
        """The next message that is not a notification."""
        while (message := self.receive()) is not None:
            if isinstance(message, list) or "method" not in message:
                return message
            self.notifications.append(message)
        raise AssertionError("the daemon closed the connection")

    def notification(self) -> Json:
        """The parameters of the next notification."""
        message = self.notifications.pop(0) if self.notifications else self.receive()
        if message is None or "method" not in message:
            raise AssertionError(f"expected a notification, not {message}")
        return message["params"]

    def request(self, method: str, /, **params: Json) -> dict[str, Json]:
        """Builds a request with a new id, without sending it."""
        self.last_id += 1
        return {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}

    def call(self, method: str, /, **params: Json) -> Json:
        """The result of one request; raises RpcError for an error."""
        self.send(self.request(method, **params))
        return result_of(self.reply())

    def error(self, method: str, /, **params: Json) -> RpcError:
        """The error of a request that has to fail."""
        try:
            result = self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} succeeded with {result}")

    def batch(self, *calls: tuple[str, dict[str, Json]]) -> list[Json]:
        """The results of (method, params) pairs sent as one batch."""
        self.send([self.request(method, **params) for method, params in calls])
        return [result_of(reply) for reply in self.reply()]


class Daemon:
    """`clockwork serve` on a free port of the loopback interface."""

    def __init__(self, *arguments: Argument, env: Optional[dict[str, str]] = None,
                 wrapper: Iterable[str] = ()) -> None:
        """`wrapper` is a command that executes the rest of its arguments, such as prlimit."""
        command = [*wrapper, str(BINARY), "serve", *map(str, arguments)]
        if "--listen" not in command:
            command += ["--listen", "127.0.0.1:0"]
        self.log_file = tempfile.TemporaryFile()
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                        stderr=self.log_file, env=environment(env))
        self.clients: list[Client] = []
        self.final_log: Optional[str] = None
        assert self.process.stdout
        ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline().decode() if ready else ""
        if not line.startswith("listening on "):
            self.kill()
            raise AssertionError(f"the daemon did not start: {line}\n{self.log()}")
        self.address = line.split()[-1]
        host, port = self.address.rsplit(":", 1)
        self.host, self.port = host.strip("[]"), int(port)

    def connect(self) -> Client:
        self.clients.append(Client(self.host, self.port))
        return self.clients[-1]

    def log(self) -> str:
        """Its standard error so far."""
        if self.final_log is not None:
            return self.final_log
        descriptor = self.log_file.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def kill(self) -> None:
        """Ends it at once, as a crash would."""
        self.process.kill()
        self.process.communicate()
        self.final_log = self.log()
        self.log_file.close()
        for client in self.clients:
            client.close()

    def stop(self, signal_number: int = signal.SIGTERM) -> None:
        """Asks it to stop, and checks that it does so cleanly. Does nothing the second time."""
        if self.final_log is not None:
            return
        self.process.send_signal(signal_number)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.kill()
        if self.process.returncode != 0 or SANITIZER_REPORT.search(self.log()):
            raise AssertionError(f"the daemon exited with {self.process.returncode}\n{self.log()}")


class World:
    """Requests to one world. `events` holds everything that `step` has returned."""

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self.events: list[Event] = []

    def call(self, method: str, /, **params: Json) -> Json:
        return self.client.call(method, world=self.name, **params)

    def error(self, method: str, /, **params: Json) -> RpcError:
        return self.client.error(method, world=self.name, **params)

    def spawn(self, brain: str, *ids: Json, **params: Json) -> list[Json]:
        """Spawns the given ids, or with none `count` agents."""
        if ids:
            params["ids"] = ids
        return list(self.call("agent.spawn", brain=brain, **params)["ids"])

    def step(self, ticks: int = 1) -> list[Event]:
        """Runs exactly so many ticks and returns their events."""
        events: list[Event] = []
        while ticks > 0:
            result = self.call("world.step", ticks=min(ticks, 10000))
            events += result["events"]
            ticks -= result["stepped"]
        self.events += events
        return events

    def step_until(self, kind: str, limit: int = 600, **fields: Json) -> Event:
        """Steps tick by tick to the first event of a type with the given fields."""
        for _ in range(limit):
            if found := of_type(self.step(), kind, **fields):
                return found[0]
        raise AssertionError(f"no {kind} {fields} in {limit} ticks; last: {self.events[-10:]}")

    def agent(self, agent_id: Json) -> Json:
        return self.call("agent.get", id=agent_id)

    def facts(self, agent_id: Json) -> Json:
        return self.agent(agent_id)["facts"]

    def set(self, agent_id: Json, /, **facts: Json) -> None:
        self.call("agent.set", agents=[{"id": agent_id, "facts": facts}])

    def report(self, start: Event, result: str = "done", **facts: Json) -> list[str]:
        """Answers an `action.start`, and returns the stale run tokens."""
        report = {"agent": start["agent"], "run": start["run"], "result": result}
        if facts:
            report["facts"] = facts
        return list(self.call("action.report", reports=[report])["stale"])

    def hash(self) -> str:
        return str(self.call("world.get")["hash"])


class Case(unittest.TestCase):
    """A test that owns its daemons and files."""

    maxDiff = None
    default_client: Optional[Client] = None
    default_daemon: Daemon

    def serve(self, *arguments: Argument, env: Optional[dict[str, str]] = None) -> Daemon:
        daemon = Daemon(*arguments, env=env)
        self.addCleanup(daemon.stop)
        return daemon

    @property
    def client(self) -> Client:
        """A connection to this test's default daemon, which starts on first use."""
        if self.default_client is None:
            self.default_daemon = self.serve("--workers", 2)
            self.default_client = self.default_daemon.connect()
        return self.default_client

    def world(self, *brains: Json, name: str = "default", **params: Json) -> World:
        """Puts the brains into the default daemon and creates a world, by default a manual one."""
        for brain in brains:
            self.client.call("brain.put", brain=brain)
        self.client.call("world.create", **{"world": name, "clock": "manual", **params})
        return World(self.client, name)

    def folder(self) -> Path:
        """An empty folder that is removed after the test."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def terminal(self) -> tuple[int, int]:
        """The two ends of a new pseudo-terminal, which the caller closes."""
        try:
            return os.openpty()
        except OSError:
            self.skipTest("there are no pseudo-terminals: /dev/pts is not mounted")

    def write(self, name: str, content: Json, folder: Optional[Path] = None) -> Path:
        """Writes a temporary file: text as it is, and anything else as JSON."""
        path = (folder or self.folder()) / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path
