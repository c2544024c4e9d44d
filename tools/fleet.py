"""Serves the demo on three nodes and a private PostgreSQL, until Ctrl-C."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Iterator

from tests.e2e.support.harness import BINARY, ROOT
from tools.postgres import Postgres

NODES = 3
ADVICE = """
Any node answers. From another terminal:

    build/clockwork call fleet.nodes
    build/clockwork call world.move '{"world": "village"}'
    build/clockwork call agent.plan '{"world": "village", "id": "ada"}'

Kill a node, and another takes its worlds. Ctrl-C stops everything, and deletes the database.
"""


@contextlib.contextmanager
def node(database: Postgres, number: int) -> Iterator[None]:
    command = [str(BINARY), "serve", str(ROOT / "config/scenarios/village.json"),
               "--store", database.url(), "--listen", f"127.0.0.1:{7700 + number}",
               "--http", f"127.0.0.1:{7780 + number}", *sys.argv[1:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True,
                          env={**os.environ, "PGPASSWORD": database.password}) as process:
        try:
            assert process.stdout
            lines = [process.stdout.readline().strip() for _ in ("listening", "http")]
            if not all(lines):
                sys.exit("A node did not start.")
            print(f"process {process.pid}: {', '.join(lines)}", flush=True)
            yield
        finally:
            process.terminate()
            process.send_signal(signal.SIGCONT)


def main() -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        database = stack.enter_context(contextlib.closing(Postgres()))
        for index in range(NODES):
            stack.enter_context(node(database, index))
        print(ADVICE, flush=True)
        try:
            signal.pause()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


if __name__ == "__main__":
    main()
