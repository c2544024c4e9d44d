"""The Python client."""

import json
import os
import sys
import unittest.mock

import conformance
from conformance import CLIENTS, EXAMPLE
from harness import BINARY, PATIENCE, Case, RpcError, ended, environment, started

sys.path.insert(0, str(CLIENTS / "python"))
import clockwork  # noqa: E402


class Driver:
    """Does in this process what the other languages' drivers do."""

    def __init__(self):
        self.client, self.ids, self.heard = None, None, []

    def close(self):
        if self.client:
            self.client.close()

    def do(self, verb, **arguments):
        if "json" in arguments:
            arguments["values"] = json.loads(arguments.pop("json") or "{}")
        try:
            return getattr(self, verb)(**arguments)
        except clockwork.Error as error:
            raise RpcError({"code": error.code, "message": error.message,
                            "data": {**error.data, "path": error.path}})
        except ValueError as error:
            raise RpcError({"code": 0, "message": str(error)})

    def create(self, address, timeout, token=None, tls_ca=None, tls_no_verify=False):
        self.close()
        self.client = clockwork.Client(address, token=token, timeout=timeout, tls_ca=tls_ca,
                                       tls_verify=not tls_no_verify)
        self.client.on_notification = lambda method, params: self.heard.append(params)

    def call(self, method, values):
        return self.client.call(method, **values)

    def roster(self, ids):
        self.ids = ids

    def attach(self, world, wait, type=None):
        self.client.attach(world, roster=self.ids and (lambda: self.ids), types=type and [type],
                           wait=wait)

    def set(self, agent, fact, value):
        self.client.set(agent, **{fact: json.loads(json.dumps(value).replace('"NaN"', "NaN"))})

    def write(self, kind, agent, name, value, of, values):
        client = self.client
        {"spawn": lambda: client.spawn(agent, name, values),
         "remove": lambda: client.remove(agent),
         "event": lambda: client.event(agent, name, values),
         "perceive": lambda: client.perceive(agent, of, name, (1, 2, 3.5)),
         "tag": lambda: client.tag(agent, name),
         "untag": lambda: client.tag(agent, name, held=False),
         "float": lambda: client.set_column([agent], name, [value]),
         "json": lambda: client.set(agent, **{name: values})}[kind]()

    def detach(self):
        self.client.detach()

    def report(self, agent, run, result, values={}):
        self.client.report(agent, run, result, values)

    def frame(self, ticks, wait):
        return self.client.frame(ticks, wait=wait)

    def poll(self):
        self.client.poll(0.01)

    def failure(self):
        return self.client.failure and vars(self.client.failure)

    def state(self):
        return {name: getattr(self.client, name) for name in ("attached", "tick", "gaps")}


class Python(conformance.Conformance, conformance.Examples, Case):
    driver = Driver
    language, example_source = "python", "game_server.py"

    def setUp(self):
        self.enterContext(unittest.mock.patch.dict(os.environ, environment({}), clear=True))

    def command_for(self, source):
        return ["env", f"PYTHONPATH={CLIENTS / 'python'}", sys.executable, "-S", source]

    def test_a_private_daemon(self):
        os.environ["CLOCKWORK_TOKEN"] = "shared with the daemon"
        with clockwork.Daemon(EXAMPLE / "arena.json", program=BINARY) as daemon:
            with daemon.connect(timeout=PATIENCE) as client:
                self.assertEqual(client.call("world.get", world="arena")["tick"], 0)
            self.assertRaisesRegex(clockwork.Error, "closed", client.call, "server.info")
        self.assertIn("stop", daemon.log)
        with daemon.connect(timeout=PATIENCE) as client:
            self.assertRaisesRegex(clockwork.Error, "refused", client.call, "server.info")

    def test_where_the_program_is_found(self):
        folder = self.folder()
        os.environ.update(PATH=str(folder), CLOCKWORK="")
        self.assertRaisesRegex(FileNotFoundError, "PATH", clockwork.Daemon)
        os.environ["CLOCKWORK"] = str(BINARY)
        clockwork.Daemon().close()
        del os.environ["CLOCKWORK"]
        (folder / "clockwork").symlink_to(BINARY)
        clockwork.Daemon().close()

    def test_a_daemon_that_does_not_start_says_why(self):
        with self.assertRaisesRegex(clockwork.Error, "absent.json"):
            clockwork.Daemon(self.folder() / "absent.json", program=BINARY)

    def test_a_result_can_be_given_by_name(self):
        game = self.playing()
        game.driver.client.report(7, game.open[7]["run"], result="failed", facts={"health": 60})
        self.assertEqual(ended(game.frame()), [("work", "failed")])
        self.assertEqual(self.facts(7)["health"], 60)

    def test_an_attach_that_raises_can_be_made_again(self):
        self.start()
        self.populate([7])
        with clockwork.Client(self.daemon.address, timeout=PATIENCE) as client:
            self.assertRaises(TypeError, client.attach, roster=[7])
            self.assertRaises(TypeError, client.attach, types="plan")
            self.assertRaises(ZeroDivisionError, client.attach, roster=lambda: [1 / 0])
            client.attach(roster=lambda: [7])
            self.assertEqual(started(client.frame()), ["work"])

    def test_an_interrupted_attach_is_not_taken_for_the_next(self):
        self.start()
        self.populate([7])
        with clockwork.Client(self.daemon.address, timeout=PATIENCE) as client:
            client.call("server.info")
            with unittest.mock.patch.object(client._link, "pump") as pump:
                pump.side_effect = None, KeyboardInterrupt
                self.assertRaises(KeyboardInterrupt, client.attach)
            self.assertRaisesRegex(clockwork.Error, "unknown world", client.attach, "other")

    def test_a_poll_with_no_connection_sleeps(self):
        with clockwork.Client("127.0.0.1:1") as client, unittest.mock.patch("time.sleep") as sleep:
            client.poll(0.1)
        sleep.assert_called_once_with(0.1)

    def test_a_host_that_cannot_be_looked_up_is_refused_at_once(self):
        self.assertRaisesRegex(ValueError, "HOST:PORT", clockwork.Client, "a..b:7700")

    def test_a_fact_is_copied_when_it_is_set(self):
        game = self.playing()
        position = [1, 2, 3]
        game.driver.client.set(7, position=position)
        position[0] = 9
        game.frame()
        self.assertEqual(self.facts(7)["position"], [1, 2, 3])
