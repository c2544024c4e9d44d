"""Games in each language play on a fleet under faults, and end as they do on a single daemon."""

import random

import test_client_c
import test_client_csharp
import test_client_python
from conformance import DISCONNECTED, TIMEOUT, WORKER, Game
from fleet import AWAY, FleetCase, ask
from fleet_faults import Faults
from harness import PATIENCE, RpcError

BRAIN = {**WORKER, "run": ["mood", "skin"],
         "facts": {**WORKER["facts"], "pokes": {"type": "int"}},
         "machines": {**WORKER["machines"], "skin": {"states": {"calm": {"transitions": [
             {"on": "poke", "to": "calm", "then": ["pokes += 1"]}]}}}}}


class Player:
    """What it sends follows from its seed and from the events that it has heard."""

    def __init__(self, driver, address, world, timeout):
        driver.do("create", address=address, token=None, timeout=timeout)
        driver.do("attach", world=world, wait=True)
        self.game, self.dice = Game(driver), random.Random(world)
        self.ids, self.events, self.frames = [], [], 0

    def write(self, kind, agent, name=""):
        self.game.do("write", kind=kind, agent=agent, name=name, value=0, of="", json=None)

    def change(self):
        dice = self.dice
        for agent in self.ids:
            if agent in self.game.open and dice.random() < 0.3:
                self.game.report(agent)
            if dice.random() < 0.2:
                self.game.set(agent, health=dice.randrange(30, 100))
            if dice.random() < 0.2:
                self.write("event", agent, "poke")
        if len(self.ids) < 3 or dice.random() < 0.1:
            self.ids.append(f"agent-{self.frames}")
            self.write("spawn", self.ids[-1], "worker")
        if len(self.ids) > 6:
            self.write("remove", self.ids.pop(dice.randrange(6)))

    def frame(self):
        self.change()
        self.frames += 1
        ticks = 1
        while True:
            try:
                self.events += [{**event, "run": None} for event in self.game.frame(ticks)]
                if not (ticks := self.frames - self.game.state()["tick"]):
                    return
                assert ticks == 1, ticks
            except RpcError as error:
                assert error.code in (DISCONNECTED, TIMEOUT, AWAY), error
                ticks = 0

    def play(self, over):
        while not over.wait(0.02):
            self.frame()


class Games(FleetCase):
    def driver(self, suite):
        driver = suite().driver()
        self.addCleanup(driver.close)
        return driver

    def test_every_game_ends_with_the_hash_and_the_events_of_an_undisturbed_one(self):
        suites = {"python": test_client_python.Python, "c": test_client_c.C,
                  "csharp": test_client_csharp.CSharp}
        for suite in suites.values():
            self.addCleanup(suite.doClassCleanups)
            suite.setUpClass()
        faults = Faults(self)
        ask(faults.nodes[0], "brain.put", brain=BRAIN)
        for world in suites:
            ask(faults.nodes[0], "world.create", world=world, clock="manual", seed=1)
        players = {world: Player(self.driver(suite), faults.addresses, world, 3)
                   for world, suite in suites.items()}
        faults.run([player.play for player in players.values()],
                   lambda: min(player.frames for player in players.values()))

        for world, player in players.items():
            calm = self.world(BRAIN, name=world, seed=1)
            reference = Player(self.driver(suites[world]), self.default_daemon.address, world,
                               PATIENCE)
            while reference.frames < player.frames:
                reference.frame()
            self.assertEqual(player.game.state()["gaps"], 0)
            self.assertEqual(len(player.events), len(reference.events))
            for event, expected in zip(player.events, reference.events):
                self.assertEqual(event, expected)
            self.assertEqual(ask(faults.nodes[0], "world.get", world=world)["hash"], calm.hash())
