"""rpc.discover describes what the daemon really takes and gives."""

from harness import of_type
from samples import CAT, DOOR, MethodCase, worker

TYPES = {"null": type(None), "boolean": bool, "integer": int, "number": (int, float),
         "string": str, "array": list, "object": dict}


def faults(value, schema, path):
    """Where the value departs from the schema, or has a member that the schema does not list."""
    names = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if not any(isinstance(value, TYPES[name]) and isinstance(value, bool) == (name == "boolean")
               for name in names) or value not in schema.get("enum", [value]):
        yield f"{path} is {value!r}"
    elif isinstance(value, list) and "items" in schema:
        for item in value:
            yield from faults(item, schema["items"], path + "[]")
    elif isinstance(value, dict) and "properties" in schema:
        yield from (f"{path} lacks {key}" for key in schema["required"] if key not in value)
        for key, member in value.items():
            if key in schema["properties"]:
                yield from faults(member, schema["properties"][key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is not described"


class Discover(MethodCase):
    def call(self, name, /, **params):
        method = self.methods[name]
        schema = {"type": "object",
                  "properties": {param["name"]: param["schema"] for param in method["params"]},
                  "required": [param["name"] for param in method["params"] if param["required"]]}
        result = self.client.call(name, **params)
        self.assertEqual([*faults(params, schema, name),
                          *faults(result, {"properties": {}, "required": [],
                                           **method["result"]["schema"]}, name + " result")], [])
        self.called.add(name)
        return result

    def test_traffic_to_every_method_fits_its_description(self):
        self.default_client = self.serve("--workers", 1, env={"CLOCKWORK_TOKEN": "key"}).connect()
        self.client.call("server.auth", token="key")
        self.methods = {method["name"]: method
                        for method in self.client.call("rpc.discover")["methods"]}
        self.called = set()
        call = self.call
        call("server.auth", token="key")
        call("world.create", clock="manual", seed=1)
        clockwork = {"name": "unit", "machines": {"turn": {"per_tick": 1, "states": {"a": {}}}}}
        for number, brain in enumerate([worker(), DOOR, CAT, clockwork], 1):
            call("brain.put", brain=brain)
            call("agent.spawn", brain=brain["name"], ids=[number], tags=["a"],
                 area={"min": [0, 0, 0], "max": [1, 1, 1]})
        call("agent.plan", id=1)
        call("subscribe", types=["emit"])
        start, = of_type(call("world.step")["events"], "action.start", agent=1)
        call("unsubscribe")
        call("world.attach", roster=[1, 2, 3, 4, 5])
        for name in "agent.get", "agent.plan", "agent.explain", "agent.history", "plan.solve":
            call(name, id=1)
        call("plan.solve", brain=worker(actions=["eat"]))
        call("action.report", reports=[{"agent": 1, "run": start["run"], "result": "done"}])
        call("agent.set", agents=[{"id": 1, "facts": {"hunger": 9}, "add_tags": ["b"]}])
        call("agent.event", event="knock", data={"by": 1})
        call("agent.transition", id=2, machine="latch")
        call("agent.override", ids=[1], force_goal=None)
        call("agent.bias", ids=[3], option="rest", amount=1)
        call("machine.set_list", machine="turn", ids=[4])
        call("agent.set_brain", ids=[3], brain="door")
        for name in "agent.activate", "agent.update_goals", "agent.replan", "agent.remove":
            call(name, ids=[1, "gone"])
        call("brain.patch", name="cat", patch=[], worlds=["default"])
        call("brain.get", name="cat")
        call("brain.delete", name="cat")
        call("world.set", facts={})
        call("world.load", world="copy", save=call("world.save")["save"])
        for name in ("rpc.discover", "server.info", "server.stats", "brain.list", "agent.list",
                     "world.list", "world.get", "world.pause", "world.resume", "world.delete"):
            call(name)
        self.assertEqual(self.called, set(self.methods))
