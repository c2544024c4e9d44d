"""A private PostgreSQL on the loopback interface, for the fleet's demo, tests and benchmarks."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Optional

UNPACKED = Path(__file__).resolve().parents[1] / "build" / "postgresql"
START_SECONDS = 120


def reserve_port() -> socket.socket:
    """Bound but not listening: PostgreSQL can take the port, and the system gives it to no other
    socket while PostgreSQL is starting or down."""
    reserved = socket.socket()
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reserved.bind(("127.0.0.1", 0))
    return reserved


def programs_under(root: Path) -> Optional[Path]:
    found = sorted(root.glob("usr/lib/postgresql/*/bin/postgres"))
    return found[-1].parent if found else None


def account() -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Postgres:
    """It keeps its data in a temporary folder, which `close` removes."""

    def __init__(self, *settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="clockwork-postgres-"))
        self.reserved = reserve_port()
        self.port: int = self.reserved.getsockname()[1]
        self.password = secrets.token_hex(16)
        self.settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "jit=off",
                         f"port={self.port}", *settings]
        self.process: Optional["subprocess.Popen[bytes]"] = None
        self.environment = {"PATH": os.defpath, "PGPASSWORD": self.password}
        try:
            self.programs = self.find_programs()
            self.initialise()
            self.start()
        except BaseException:
            self.close()
            raise

    def find_programs(self) -> Path:
        root = UNPACKED if programs_under(UNPACKED) else Path("/")
        if root == UNPACKED and account():  # that account may not reach the clone
            root = Path(shutil.copytree(root, self.folder / "programs", symlinks=True,
                                        ignore=shutil.ignore_patterns("*LLVM*", "libz3*", "doc")))
        if root != Path("/"):
            self.environment["LD_LIBRARY_PATH"] = ":".join(map(str, root.glob("usr/lib/*-linux-*")))
        programs = programs_under(root)
        if not programs:
            raise RuntimeError("PostgreSQL is not installed; ./dev unpacks it on Debian and Ubuntu")
        return programs

    def initialise(self) -> None:
        (self.folder / "password").write_text(self.password)
        if owner := account():
            for path in self.folder, self.folder / "password":
                os.chown(path, owner["user"], owner["group"])
        self.run("initdb", "--pgdata=data", "--username=clockwork", "--pwfile=password",
                 "--auth=scram-sha-256", "--no-sync", "--encoding=UTF8", "--locale=C")

    def run(self, program: str, *arguments: str) -> str:
        done = subprocess.run([self.programs / program, *arguments], capture_output=True, text=True,
                              cwd=self.folder, env=self.environment, **account())
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")
        return str(done.stdout).strip()

    def url(self, database: str = "postgres", port: Optional[int] = None) -> str:
        """Without the password, which goes in PGPASSWORD."""
        return f"postgresql://clockwork@127.0.0.1:{port or self.port}/{database}"

    def query(self, sql: str, database: str = "postgres") -> str:
        return self.run("psql", "--no-psqlrc", "-tAc", sql, self.url(database))

    def start(self) -> None:
        flags = [f"--{setting}" for setting in self.settings]
        with (self.folder / "log").open("ab") as log:
            # In a session of its own, so that Ctrl-C stops the nodes first.
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-D", "data", *flags], stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, cwd=self.folder, env=self.environment,
                start_new_session=True, **account())
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start:\n{self.log()}")
            time.sleep(0.02)

    def is_ready(self) -> bool:
        pid_file = self.folder / "data" / "postmaster.pid"
        try:
            return pid_file.read_text().split()[-1:] == ["ready"]
        except FileNotFoundError:
            return False

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def stop(self) -> None:
        """At once, as in a crash: it starts again by replaying its log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        self.process = None

    def close(self) -> None:
        self.stop()
        self.reserved.close()
        shutil.rmtree(self.folder)
