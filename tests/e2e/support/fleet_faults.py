"""Seeded faults for a fleet of three, and a witness of what its nodes acknowledge meanwhile.

FLEET_FAULTS and FLEET_SEED choose how many and which.
"""

import contextlib
import itertools
import os
import random
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from fleet import AWAY, COUNTER, MOVED, ask
from harness import Client, RpcError, wait_for

FAULTS = int(os.environ.get("FLEET_FAULTS", 7))
SEED = int(os.environ.get("FLEET_SEED", 1))
TIMEOUT = 1.0


class Witness:
    """Asks every node, owner or not, to add an agent to one world and step it; and to put brains.

    Two owners at once would acknowledge the same tick, and a lost change would leave an agent out.
    """

    def __init__(self, node):
        ask(node, "brain.put", brain=COUNTER)
        ask(node, "world.create", world="ledger", clock="manual")
        self.numbers = itertools.count(1)
        self.ticks, self.versions, self.refused = {}, [], set()

    def write(self, client):
        number = next(self.numbers)
        client.send([client.request("agent.spawn", world="ledger", brain="marker", ids=[number]),
                     client.request("world.step", world="ledger")])
        if replies := client.receive():
            codes = {reply.get("error", {}).get("code") for reply in replies}
            assert codes in ({None}, {MOVED}, {AWAY}), replies
            if codes == {None}:
                self.ticks[number] = replies[1]["result"]["tick"]
            else:
                self.refused.add(number)
        if replies and number % 40 == 0:
            client.send(client.request("brain.put", brain={**COUNTER, "description": str(number)}))
            if "result" in (replies := client.receive() or {}):
                self.versions.append(replies["result"]["version"])
        return bool(replies)

    def watch(self, host, port, over):
        while not over.wait(0.02):
            with contextlib.suppress(ConnectionError), \
                    contextlib.closing(Client(host, port)) as client:
                while self.write(client) and not over.wait(0.02):
                    pass

    def check(self, case, node):
        ids, cursor = [], None
        while True:
            page = ask(node, "agent.list", world="ledger", cursor=cursor)
            ids += [agent["id"] for agent in page["agents"]]
            if not (cursor := page["cursor"]):
                break
        case.assertGreater(len(self.ticks), FAULTS)
        case.assertEqual(ask(node, "world.get", world="ledger")["tick"], len(ids))
        case.assertEqual(self.ticks, {number: tick for tick, number in enumerate(ids, 1)
                                      if number in self.ticks})
        case.assertFalse(self.refused & set(ids))
        case.assertEqual(len(set(self.versions)), len(self.versions))
        case.assertGreaterEqual(ask(node, "brain.get", name="counter")["version"],
                                max(self.versions, default=1))


class Faults:
    def __init__(self, case):
        self.case, self.dice = case, random.Random(SEED)
        self.config = case.write("config.json", {"checkpoint_bytes": 20000, "http": "127.0.0.1:0"})
        self.nodes = [self.start("127.0.0.1:0") for _ in range(3)]
        self.addresses = ",".join(node.address for node in self.nodes)
        self.witness = Witness(self.nodes[0])

    def start(self, address):
        return self.case.node("--config", self.config, "--listen", address, timeout=TIMEOUT,
                              rebalance=True)

    def pause(self):
        """Around the timeout, so that some nodes come back just as they are taken for dead."""
        time.sleep(self.dice.uniform(0.1, 2.2) * TIMEOUT)

    def restart(self, node):
        # A connection that found nobody listening may have been given that very port.
        def is_free():
            with contextlib.suppress(OSError), socket.create_server((node.host, node.port)):
                return True
        node.proxy.close()
        wait_for(is_free)
        self.nodes[self.nodes.index(node)] = self.start(node.address)

    def kill(self, node):
        node.crash()
        self.pause()
        self.restart(node)

    def terminate(self, node):
        node.stop()
        self.restart(node)

    def freeze(self, node):
        node.process.send_signal(signal.SIGSTOP)
        self.pause()
        node.process.send_signal(signal.SIGCONT)

    def silence(self, node):
        node.proxy.silent = True
        self.pause()
        node.proxy.silent = False

    def refuse(self, node):
        node.proxy.refusing = True
        self.pause()
        node.proxy.refusing = False

    def crash_database(self, _):
        self.case.postgres.stop()
        self.pause()
        self.case.postgres.start()

    def move(self, node):
        for world in ask(node, "world.list")["worlds"]:
            # No other node may be fit to take it, and it may be dropped as any request may.
            with contextlib.suppress(RpcError, AssertionError):
                ask(node, "world.move", world=world["world"])

    def ready(self):
        return all(node.get("/readyz").status == 200 for node in self.nodes)

    def inject(self, progress):
        """Each kind in turn. Most strike an owner, and some before the last has been mended."""
        kinds = [self.kill, self.terminate, self.freeze, self.silence, self.refuse,
                 self.crash_database, self.move]
        for number in range(FAULTS):
            if number % len(kinds) == 0:
                self.dice.shuffle(kinds)
            kind, victim = kinds[number % len(kinds)], self.dice.choice(self.nodes)
            if self.dice.random() < 0.7 or kind == self.terminate:
                before = len(self.witness.ticks), progress()
                wait_for(lambda: len(self.witness.ticks) > before[0] and self.ready()
                         and progress() > before[1])
                owner = self.dice.choice(ask(victim, "world.list")["worlds"]).get("node")
                victim = self.case.peers.get(owner, victim)
            kind(victim)
        wait_for(self.ready)

    def run(self, games=(), progress=time.monotonic):
        """Each game is a function that plays until its argument, an Event, is set."""
        over = threading.Event()
        with ThreadPoolExecutor(len(self.nodes) + len(games)) as threads:
            runs = [threads.submit(self.witness.watch, node.host, node.port, over)
                    for node in self.nodes] + [threads.submit(game, over) for game in games]

            def checked_progress():
                for each in runs:
                    if each.done():
                        each.result()
                return progress()
            try:
                self.inject(checked_progress)
            finally:
                over.set()
            for each in runs:
                each.result()
        self.witness.check(self.case, self.nodes[0])
