"""The bounds on events between agents."""

from harness import Case, World, of_type

GUARD = {"name": "guard", "think": {"every": 0}, "facts": {"heard": 0, "calls": False},
         "queries": {"allies": {"brain": "guard", "within": 30}},
         "sensors": {"call": ["if calls: send(allies, 'hello')", "calls = false"]},
         "machines": {"m": {"states": {"s": {"transitions": [
             {"on": "alarm", "to": "s", "then": ["send(allies, 'alarm')"]},
             {"on": "greet", "to": "s", "then": ["send(allies, 'hello')"]},
             {"on": "hello", "to": "s", "then": ["heard += 1"]}]}}}}}


class Sends(Case):
    def guards(self, count, workers=2, sends=1000000, **facts):
        config = self.write("config.json", {"limits": {"sends": sends}})
        self.daemon = self.serve("--config", config, "--workers", workers)
        world = World(self.daemon.connect(), "w")
        world.client.call("brain.put", brain=GUARD)
        world.call("world.create", clock="manual")
        world.spawn("guard", *range(count), facts=facts)
        return world

    def test_a_chain_reaction_is_bounded_and_reported(self):
        world = self.guards(20)
        world.call("agent.event", ids=[0], event="alarm")
        world.step(4)
        events = world.step()
        self.assertEqual(len(of_type(events, "state")), 20 * 1024)
        self.assertEqual(len(of_type(events, "send.dropped", name="alarm")), 20)
        self.daemon.stop()
        self.assertEqual(self.daemon.log().count("limits.sends"), 1)

    def test_the_first_in_spawn_order_are_delivered_at_any_worker_count(self):
        hashes = set()
        for workers in (1, 3):
            world = self.guards(400, workers, sends=1000, calls=True)
            dropped = of_type(world.step(), "send.dropped")
            self.assertEqual([(each["agent"], each["count"]) for each in dropped],
                             [(2, 3 * 399 - 1000)] + [(each, 399) for each in range(3, 400)])
            self.assertEqual(len(of_type(world.step(), "state", cause="hello")), 1000)
            hashes.add(world.hash())
        self.assertEqual(len(hashes), 1)

    def test_one_agent_can_address_a_crowd(self):
        world = self.guards(3000)
        world.set(0, calls=True)
        events = world.step(2)
        self.assertEqual(len(of_type(events, "state", cause="hello")), 2999)
        self.assertFalse(of_type(events, "send.dropped"))

    def test_requests_share_one_limit_even_across_a_save(self):
        world = self.guards(11, sends=25)
        for _ in range(2):
            world.call("agent.event", ids=[0], event="greet")
        copy = World(world.client, "copy")
        copy.call("world.load", save=world.call("world.save")["save"])
        for each in (world, copy):
            each.call("agent.event", ids=[0], event="greet")
            events = each.step()
            self.assertEqual(len(of_type(events, "state", cause="hello")), 25)
            self.assertEqual([drop["count"] for drop in of_type(events, "send.dropped")], [5])
        self.assertEqual(copy.hash(), world.hash())
