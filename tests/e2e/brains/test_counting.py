"""`count` and `exists` agree with a plain list, and `check` warns of an unbounded query."""

import itertools
import math
import random

from harness import Case

KEYS = {"tag": [None, "red"], "within": [None, 7.5, 1000], "fov": [None, 100], "limit": [None, 3],
        "where": [None, "it.rich"]}
QUERIES = {f"q{index}": {key: value for key, value in zip(KEYS, values) if value}
           for index, values in enumerate(itertools.product(*KEYS.values()))}
COUNTER = {
    "name": "counter", "queries": QUERIES, "think": {"every": 0},
    "facts": {"rich": False, **{f"count_{name}": 0 for name in QUERIES},
              **{f"any_{name}": False for name in QUERIES}},
    "sensors": {"look": [f"count_{name} = count({name})" for name in QUERIES]
                + [f"any_{name} = exists({name})" for name in QUERIES]}}


def admits(query, agent, other):
    x, _, z = (there - here for here, there in zip(agent["position"], other["position"]))
    distance = math.hypot(x, z)
    return (other is not agent and ("tag" not in query or other["red"])
            and distance <= query.get("within", math.inf)
            and ("fov" not in query or z >= math.cos(math.radians(50)) * distance)
            and ("where" not in query or other["rich"]))


class Counting(Case):
    def test_counts_agree_with_a_plain_list(self):
        for size in 1, 2, 9, 90:
            draw = random.Random(size)
            world = self.world(COUNTER, name=str(size))
            agents = [{"position": [draw.randint(-9, 9), 0, draw.randint(-9, 9)],
                       "rich": draw.random() < 0.3, "red": draw.random() < 0.5}
                      for _ in range(size)]
            for number, agent in enumerate(agents):
                world.spawn("counter", number, tags=["red"] * agent["red"],
                            facts={"position": agent["position"], "rich": agent["rich"],
                                   "facing": [0, 0, 1]})
            world.step()
            for agent, listed in zip(agents, world.call("agent.list")["agents"], strict=True):
                for name, query in QUERIES.items():
                    count = min(sum(admits(query, agent, other) for other in agents),
                                query.get("limit", size))
                    facts = listed["facts"]
                    self.assertEqual((facts[f"count_{name}"], facts[f"any_{name}"]),
                                     (count, count > 0), query)

    def test_a_query_without_within_or_limit_gets_a_warning(self):
        warnings = self.client.call("brain.check", brain=COUNTER)["warnings"]
        self.assertEqual([found["path"] for found in warnings if "neither" in found["message"]],
                         [f"queries.{name}" for name, query in QUERIES.items()
                          if "within" not in query and "limit" not in query])
