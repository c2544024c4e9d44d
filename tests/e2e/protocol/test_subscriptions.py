"""subscribe and unsubscribe: filters, split ticks and watched facts."""

import random

from harness import Case, World

WORKER = {
    "name": "worker",
    "facts": {"jobs": 0, "done": False, "mood": {"type": "enum", "values": ["calm", "cross"]},
              "friend": {"type": "agent"}},
    "think": {"every": 0},
    "actions": {"work": {"effects": ["done = true"], "duration": 0.1, "params": {"pace": 0.5},
                         "on_start": ["emit('began', jobs = jobs)"]}},
    "goals": {"job": {"wants": "done", "on_end": ["done = false", "jobs += 1"]}},
}


def read_tick(client):
    """The parts of the next tick's notification."""
    parts = [client.notification()]
    while parts[-1].get("more"):
        parts.append(client.notification())
    return parts


def read_events(client, ticks):
    return [event for _ in range(ticks) for part in read_tick(client) for event in part["events"]]


class Watched(Case):
    """A simulated world of workers, with a connection for the game and one for a viewer."""

    def start(self, count=3, **limits):
        self.daemon = self.serve("--config", self.write("config.json", {"limits": limits}))
        self.default_client = self.daemon.connect()
        self.viewer = self.daemon.connect()
        world = self.world(WORKER, actions="simulated")
        world.spawn("worker", *range(count))
        return world


class Subscriptions(Watched):
    def test_a_subscriber_gets_what_a_step_returns(self):
        world = self.start()
        self.viewer.call("subscribe")
        events = world.step(12)
        ticks = [self.viewer.notification() for _ in range(12)]
        self.assertEqual([(tick["world"], tick["tick"]) for tick in ticks],
                         [("default", n) for n in range(1, 13)])
        self.assertEqual([event for tick in ticks for event in tick["events"]], events)
        self.assertEqual({event["type"] for event in events},
                         {"plan", "action.start", "action.end", "goal.done", "emit"})

    def test_events_go_out_when_the_step_wants_none(self):
        world = self.start()
        self.viewer.call("subscribe")
        self.assertEqual(world.call("world.step", events=False)["events"], [])
        self.assertTrue(read_events(self.viewer, 1))

    def test_a_real_time_world_notifies_every_tick(self):
        self.world(clock="realtime", tick_rate=200)
        first = self.client.call("subscribe")["tick"] + 1
        self.assertEqual([self.client.notification()["tick"] for _ in range(5)],
                         list(range(first, first + 5)))

    def test_filters(self):
        world = self.start()
        self.viewer.call("subscribe", types=["action.start", "emit"], ids=["1", "late"])
        world.step(2)
        world.spawn("worker", "late", "other")
        world.step(8)
        wanted = [event for event in world.events if event["agent"] in (1, "late")
                  and event["type"] in ("action.start", "emit")]
        self.assertEqual({event["agent"] for event in wanted}, {1, "late"})
        self.assertEqual(read_events(self.viewer, 10), wanted)

    def test_a_large_tick_is_split(self):
        world = self.start(count=50, notification_bytes=1000)
        self.viewer.call("subscribe")
        events = world.step()
        parts = read_tick(self.viewer)
        self.assertGreater(len(parts), 5)
        self.assertEqual([event for part in parts for event in part["events"]], events)
        self.assertEqual(len({part["cursor"] for part in parts}), len(parts))

    def test_notifications_stay_out_of_a_batch_reply(self):
        self.start()
        _, step = self.client.batch(("subscribe", {}), ("world.step", {"ticks": 3}))
        self.assertEqual(read_events(self.client, 3), step["events"])

    def test_unsubscribe(self):
        world = self.start()
        first, second = (self.viewer.call("subscribe")["subscription"] for _ in range(2))
        self.assertEqual(self.client.error("unsubscribe", subscription=first).code, -32001)
        self.viewer.call("unsubscribe", subscription=first)
        world.step()
        self.assertEqual(self.viewer.call("unsubscribe", world="default"), {"ended": 1})
        world.step()
        self.assertEqual(self.viewer.call("server.stats")["subscriptions"], 0)
        self.assertEqual([note["params"]["subscription"] for note in self.viewer.notifications],
                         [second])

    def test_deleting_the_world_ends_its_subscriptions(self):
        world = self.start()
        self.viewer.call("subscribe")
        world.call("world.delete")
        self.assertEqual(self.viewer.receive()["method"], "unsubscribed")
        self.world().step()
        self.assertEqual(self.viewer.call("server.stats")["subscriptions"], 0)
        self.assertEqual(self.viewer.notifications, [])

    def test_misspelt_names_are_refused(self):
        world = self.start()
        for params, path, cause in [({"types": ["action.strat"]}, "types[0]", "'action.start'?"),
                                    ({"watch": ["jobs", "mod"]}, "watch[1]", "'mood'?"),
                                    ({"every": 2}, "every", "`watch`")]:
            error = world.error("subscribe", **params)
            self.assertEqual((error.code, error.path), (-32602, path))
            self.assertIn(cause, error.message)
        self.assertEqual(self.client.call("server.stats")["subscriptions"], 0)


class Watch(Watched):
    FACTS = ["jobs", "mood", "friend", "position"]

    def follow(self, mirror):
        """Applies one tick's changes, none of which may repeat what is known."""
        for part in read_tick(self.viewer):
            for agent in part.get("gone", []):
                del mirror[agent]
            for fact, column in part.get("changes", {}).items():
                for agent, value in zip(column["ids"], column["values"]):
                    self.assertNotEqual(mirror.setdefault(agent, {}).get(fact, "unknown"), value)
                    mirror[agent][fact] = value

    def churn(self, world: World, chance, alive):
        agent = chance.choice([*range(8), "ann", "bob"])
        if agent in alive and chance.random() < 0.3:
            world.call("agent.remove", ids=[agent])
            alive.remove(agent)
        elif agent in alive:
            world.set(agent, mood=chance.choice(["calm", "cross"]), friend=chance.choice(alive),
                      position=[chance.randrange(10), 0, 0.1])
        else:
            world.spawn("worker", agent)
            alive.append(agent)

    def check_mirror(self, wanted, **narrowing):
        world = self.start(count=8, notification_bytes=150)
        self.viewer.call("subscribe", types=[], watch=self.FACTS, **narrowing)
        chance, alive, mirror = random.Random(1), list(range(8)), {}
        for _ in range(40):
            for _ in range(4):
                self.churn(world, chance, alive)
            world.step()
            self.follow(mirror)
            truth = {agent: world.facts(agent) for agent in alive}
            self.assertEqual(mirror, {agent: {name: facts[name] for name in self.FACTS}
                                      for agent, facts in truth.items() if wanted(agent, facts)})

    def test_changes_keep_a_copy_in_step(self):
        self.check_mirror(lambda agent, facts: True)

    def test_narrowed_by_ids(self):
        self.check_mirror(lambda agent, facts: agent in (2, 5, "bob"), ids=["bob", 5, "2", 2])

    def test_narrowed_by_area(self):
        self.check_mirror(lambda agent, facts: 2 <= facts["position"][0] <= 6,
                          area={"min": [2, -1, -1], "max": [6, 1, 1]})

    def test_a_lower_rate_and_agents_without_the_fact(self):
        world = self.start(count=1)
        world.spawn("marker", "tree")
        self.viewer.call("subscribe", watch=["jobs"], every=10)
        world.step(21)
        ticks = [self.viewer.notification() for _ in range(21)]
        self.assertEqual([tick["tick"] for tick in ticks if "changes" in tick], [1, 11, 21])
        self.assertEqual(ticks[0]["changes"], {"jobs": {"ids": [0], "values": [0]}})
