"""A fleet under faults, without clients, so that the sanitizers see it too."""

from fleet import FleetCase, ask
from fleet_faults import Faults
from harness import wait_for


class UnderFaults(FleetCase):
    def test_nothing_acknowledged_is_lost_and_a_real_time_world_goes_on(self):
        faults = Faults(self)
        ask(faults.nodes[0], "world.create", world="live", clock="realtime")
        ask(faults.nodes[0], "agent.spawn", world="live", brain="counter", ids=["a"])

        def count():
            return ask(faults.nodes[0], "agent.get", world="live", id="a")["facts"]["count"]
        faults.run()
        before = count()
        wait_for(lambda: count() > before)
