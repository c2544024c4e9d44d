"""The daemon in the surroundings that supervisors, terminals and file systems give it."""

import signal
import socket
import subprocess
from pathlib import Path

from harness import BINARY, PATIENCE, Case, Client, clockwork, environment, wait_for


def connect(port):
    try:
        return Client("127.0.0.1", port)
    except ConnectionError:
        return None


class Process(Case):
    def test_sighup_is_survived(self):
        daemon = self.serve()
        client = daemon.connect()
        for _ in range(2):
            daemon.process.send_signal(signal.SIGHUP)
            client.call("server.info")

    def test_it_stops_cleanly_whichever_standard_descriptors_are_closed(self):
        data = self.folder()
        for number, closed in enumerate(["<&-", ">&-", "2>&-", "<&- >&- 2>&-"]):
            # Bound but not listening, so that nobody else takes the port.
            with socket.socket() as holder:
                holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                holder.bind(("127.0.0.1", 0))
                port = holder.getsockname()[1]
                process = subprocess.Popen(
                    ["sh", "-c", f'exec "$@" {closed}', "sh", BINARY, "serve", "--data", data,
                     "--listen", f"127.0.0.1:{port}"],
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment(None))
                self.addCleanup(process.kill)
                client = wait_for(lambda: connect(port))
            self.assertEqual(len(client.call("world.list")["worlds"]), number)
            client.call("world.create", world=closed)
            client.close()
            process.terminate()
            self.assertEqual(process.wait(PATIENCE), 0, closed)

    def test_jemalloc_returns_memory_from_a_thread_of_its_own(self):
        process = Path(f"/proc/{self.serve().process.pid}")
        if "libjemalloc" not in (process / "maps").read_text():
            self.skipTest("this build has no jemalloc")
        wait_for(lambda: any("jemalloc_bg" in path.read_text()
                             for path in process.glob("task/*/comm")))

    def test_tokens_that_are_blank_or_equal_but_for_white_space_are_refused(self):
        for full, read, cause in [("\n", "", "more than white space"), ("a\n", "a", "must differ")]:
            env = {"CLOCKWORK_TOKEN": full, "CLOCKWORK_READ_TOKEN": read}
            done = clockwork("serve", "--listen", "127.0.0.1:0", env=env, status=2)
            self.assertIn(cause, done.stderr)
