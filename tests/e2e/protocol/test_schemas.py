"""The schemas describe what the daemon really takes and gives, by an independent validator."""

import copy
import json
import re
import sys

from jsonschema import Draft7Validator

from fleet import FleetCase
from harness import ROOT, Case, clockwork, of_type, read_jsonc
from samples import CAT, DOOR, MethodCase, worker

sys.path.insert(0, str(ROOT))
from tools.generate import generated  # noqa: E402

CONTRACT_EVENTS = {"action.start", "action.end", "plan", "plan.failed", "goal.done", "state",
                   "emit"}
HOPELESS = {"name": "hopeless", "facts": {"key": False, "open": False},
            "actions": {"unlock": {"requires": "key", "effects": ["open = true"]}},
            "goals": {"enter": {"wants": "open"}}}
DIZZY = {"name": "dizzy", "machines": {"spin": {"states": {
    "left": {"on_enter": ["emit('turn', way = 1)", "goto('right')"]},
    "right": {"on_enter": ["goto('left')"]}}}}}


def schema(kind):
    return json.loads((ROOT / "proto/schema" / f"{kind}.json").read_text())


def faults(value, against):
    return [f"{'.'.join(map(str, error.absolute_path))}: {error.message}"
            for error in Draft7Validator(against).iter_errors(value)]


def kind_of(document):
    return ("level" if document.keys() & {"grid", "wkt", "mesh"} else
            "brain" if "name" in document else
            "scenario" if "spawn" in document or "brains" in document else "config")


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for member in value.values() if isinstance(value, dict) else value:
        if isinstance(member, (dict, list)):
            yield from objects_in(member)


def close(protocol):
    """Results are open to a later release's members. Today's must all be described."""
    event = protocol["components"]["schemas"]["event"]
    for case in event["allOf"]:
        case["then"]["properties"].update(event["properties"])
        case["then"]["additionalProperties"] = False
    for part in objects_in([protocol["methods"], protocol["x-notifications"]]):
        if "properties" in part and "type" in part:
            part.setdefault("additionalProperties", False)
    return protocol


class Files(Case):
    def test_generated_files_are_current(self):
        for path, text in generated().items():
            with self.subTest(path.name):
                self.assertTrue(path.read_text() == text, "run ./dev generate")

    def test_the_manual_lists_every_method(self):
        listed = re.findall(r"^### (\S+)$", (ROOT / "docs/protocol.md").read_text(), re.M)
        protocol = schema("openrpc")
        self.assertCountEqual(listed, [method["name"] for method in
                                       protocol["methods"] + protocol["x-notifications"]])

    def test_each_is_a_schema_with_every_key_described(self):
        for kind in "brain", "scenario", "config":
            Draft7Validator.check_schema(schema(kind))
            bare = [key for part in objects_in(schema(kind)) if "type" in part
                    for key, member in part.get("properties", {}).items()
                    if member is not True and not member.get("description")]
            self.assertEqual(bare, [])

    def test_none_has_a_keyword_that_strict_validators_refuse(self):
        for kind in "brain", "scenario", "config":
            parts = [schema(kind)]
            for part in parts:
                self.assertLessEqual(set(part), set(Draft7Validator.META_SCHEMA["properties"]))
                inner = [part.get(key) for key in ("items", "additionalProperties", "if", "then")]
                parts += [each for each in [*inner, *part.get("properties", {}).values()]
                          if isinstance(each, dict)]

    def test_every_shipped_file_is_valid(self):
        paths = [path for folder in ("config", "examples", "bench", "packaging", "docker")
                 for path in (ROOT / folder).rglob("*.json") if path.name != "expected.json"]
        kinds = set()
        for path in paths:
            with self.subTest(str(path)):
                document = read_jsonc(path)
                kinds.add(kind_of(document))
                self.assertEqual(faults(document, schema(kind_of(document))), [])
        self.assertEqual(len(kinds), 4)

    def test_what_the_check_refuses_for_its_form_they_refuse_too(self):
        for document in (
                {"name": "a", "fact": {}}, {"name": "a", "facts": {"x": [1, 2]}},
                {"name": "a", "facts": {"x": {"type": "float"}}},
                {"name": "a", "goals": {"g": {"priority": 1}}},
                {"name": "a", "actions": {"go": {"interruptible": "never"}}},
                {"name": "a", "think": {"every": -1}},
                {"spawn": [{"count": 1}]}, {"spawn": [], "clock": "fast"},
                {"spawn": [{"brain": "marker", "count": 1, "aera": {}}]},
                {"workers": -1}, {"workers": 1, "lissen": ""}, {"limits": {"agent": 5}},
                {"limits": {"agents": 0}}):
            with self.subTest(document):
                clockwork("check", self.write("file.json", document), status=1)
                self.assertNotEqual(faults(document, schema(kind_of(document))), [])

    def test_the_default_config_shows_the_defaults(self):
        described = schema("config")["properties"]
        shown = read_jsonc(ROOT / "config/clockwork.json")
        for key, value in shown.pop("limits").items():
            self.assertEqual(described["limits"]["properties"][key]["default"], value, key)
        shown.pop("$schema", None)
        self.assertEqual(shown, {key: member["default"] for key, member in described.items()
                                 if "default" in member and key != "format"})


class Traffic(MethodCase, FleetCase):
    def check(self, value, against):
        self.assertEqual(faults(value, {**against, "components": self.protocol["components"]}), [])

    def check_params(self, method, params):
        self.check(params, {
            "properties": {param["name"]: param["schema"] for param in method["params"]},
            "required": [param["name"] for param in method["params"] if param["required"]],
            "additionalProperties": False})

    def call(self, name, /, **params):
        method, = (method for method in self.protocol["methods"] if method["name"] == name)
        self.check_params(method, params)
        result = self.client.call(name, **params)
        self.check(result, method["result"]["schema"])
        self.called.add(name)
        return result

    def check_notifications(self):
        described = {method["name"]: method for method in self.protocol["x-notifications"]}
        sent = self.client.notifications
        for notification in sent:
            self.check_params(described[notification["method"]], notification["params"])
        self.assertEqual({notification["method"] for notification in sent}, set(described))
        seen = {event["type"] for notification in sent
                for event in notification["params"].get("events", [])}
        cases = self.protocol["components"]["schemas"]["event"]["allOf"]
        self.assertEqual(seen, {case["if"]["properties"]["type"]["const"] for case in cases})
        self.assertLessEqual(CONTRACT_EVENTS, seen)

    def test_every_method_and_event_fits_its_description(self):
        self.default_client = self.serve("--workers", 1, env={"CLOCKWORK_TOKEN": "key"}).connect()
        self.client.call("server.auth", token="key")
        published = self.client.call("rpc.discover")
        self.assertEqual(published, schema("openrpc"))
        self.protocol = close(copy.deepcopy(published))
        self.called = set()
        call = self.call
        call("server.auth", token="key")
        call("world.create", clock="manual", seed=1)
        unit = {"name": "unit", "machines": {"turn": {"per_tick": 1, "states": {"a": {}}}}}
        for number, brain in enumerate([worker(), DOOR, CAT, unit, HOPELESS, DIZZY, worker()], 1):
            call("brain.put", brain=brain)
            call("agent.spawn", brain=brain["name"], ids=[number], tags=["a"],
                 area={"min": [0, 0, 0], "max": [1, 1, 1]})
        call("agent.plan", id=1)
        call("unsubscribe", subscription=call("subscribe", types=["emit"])["subscription"])
        call("subscribe", watch=["position"])
        starts = of_type(call("world.step")["events"], "action.start")
        start, = of_type(starts, "action.start", agent=1)
        while starts := of_type(starts, "action.start", agent=7):
            call("action.report", reports=[{"agent": 7, "run": starts[0]["run"], "result": "done"}])
            events = call("world.step")["events"]
            starts = [] if of_type(events, "goal.done") else events
        call("world.attach", roster=[1, 2, 3, 4, 5, 8])
        call("world.step")
        for name in "agent.get", "agent.plan", "agent.explain", "agent.history", "plan.solve":
            call(name, id=1)
        call("plan.solve", brain=worker(actions=["eat"]))
        call("action.report", reports=[{"agent": 1, "run": start["run"], "result": "done"}])
        call("agent.set", agents=[{"id": 1, "facts": {"hunger": 9}, "add_tags": ["b"]}])
        call("agent.event", event="knock", data={"by": 1})
        call("agent.transition", id=2, machine="latch")
        call("agent.import", agent={**call("agent.export", id=2)["agent"], "id": "twin"})
        call("agent.set", ids={"i32": "AQAAAA=="}, id_list="one", columns={}, sequence=1)
        call("world.detach")
        call("agent.override", ids=[1], force_goal=None)
        call("agent.bias", ids=[3], option="rest", amount=1)
        call("brain.put", brain={"name": "listener", "senses": {"hearing": {}},
                                 "sensors": {"idle": []}, "think": {"unless_tags": ["deaf"]}})
        call("agent.spawn", brain="listener", ids=["ear"])
        call("agent.perceive", perceptions=[{"id": "ear", "of": 3, "sense": "hearing"}])
        call("brain.put", brain={
            "name": "shouter", "sensors": {"shout": ["send(self, 'x')"] * 1025},
            "machines": {"m": {"states": {"a": {"transitions": [{"on": "x", "to": "a"}]}}}}})
        call("agent.spawn", brain="shouter", ids=["mouth"])
        call("world.step")
        call("agent.get", id="ear")
        call("agent.forget", ids=["ear"])
        call("machine.set_list", machine="turn", ids=[4])
        call("agent.set_brain", ids=[3], brain="door")
        for name in "agent.activate", "agent.update_goals", "agent.replan", "agent.remove":
            call(name, ids=[1, "gone"])
        call("brain.patch", name="cat", patch=[], worlds=["default"])
        call("brain.apply", name="cat", version=1, worlds=["default", "ended"])
        call("brain.get", name="cat")
        call("brain.check", brain=worker(), includes=[])
        call("brain.delete", name="cat")
        call("world.set", facts={})
        call("world.view", by="goal", area={"min": [0, 0, 0], "max": [9, 9, 9]})
        call("level.put", level={"name": "room", "grid": {"rows": ["..", ".."]}},
             worlds=["default"])
        for name in "level.path", "level.trace":
            call(name, **{"from": [1, 1], "to": [5, 1]})
        call("level.nearest", level="room", point=[3, 3])
        call("level.view", **{"from": [1, 1]})
        call("level.list")
        for name in "level.get", "level.delete":
            call(name, name="room")
        call("world.create", world="park", clock="manual", actions="simulated")
        call("subscribe", world="park")
        call("brain.put", brain={
            "name": "escort", "facts": {"ward": {"type": "agent"}, "wave": False},
            "queries": {"sides": {"ring": {"radius": 0.1, "count": 2}, "around": "ward"},
                        "hands": {"values": ["left"]}},
            "actions": {"go": {"for": {"hand": "hands"}, "target": "sides", "external": True,
                               "effects": ["wave = true"]}},
            "goals": {"g": {"wants": "wave"}}})
        call("agent.spawn", world="park", brain="marker", ids=["ward"])
        call("agent.spawn", world="park", brain="escort", ids=["escort"], facts={"ward": "ward"})
        call("world.step", world="park", ticks=2)
        call("agent.set", world="park", agents=[{"id": "ward", "facts": {"position": [1, 0, 0]}}])
        call("world.step", world="park", ticks=5)
        call("agent.plan", world="park", id="escort")
        call("world.set", world="park", rewind_seconds=1)
        call("world.rewind", world="park", tick=call("world.get", world="park")["tick"],
             **{"as": "past"})
        call("world.delete", world="park")
        call("world.load", world="copy", save=call("world.save")["save"])
        for name in ("rpc.discover", "server.info", "server.stats", "brain.list", "agent.list",
                     "world.list", "world.get", "world.pause", "world.resume", "world.delete"):
            call(name)
        self.client.call("server.info")
        self.check_notifications()
        node, _ = self.node(), self.node()
        self.default_client = node.client
        self.create_on(node, "default")
        for name in ("server.info", "server.stats", "world.list", "fleet.nodes", "world.move",
                     "server.drain"):
            call(name)
        self.assertEqual(self.called, {method["name"] for method in self.protocol["methods"]})
