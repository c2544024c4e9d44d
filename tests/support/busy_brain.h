// A brain that keeps something in every part of a save: nested tasks, contexts, claims, cached
// queries, sent events, timers, memories, tiers, a body, and a search that takes many ticks of a
// small budget.
#pragma once

#define BUSY_JSON(...) #__VA_ARGS__

// clang-format off
static const char busy_brain[] = BUSY_JSON({
  "name": "busy",
  "facts": {
    "a": {"type": "int", "min": 0, "max": 9}, "b": {"type": "int", "min": 0, "max": 9},
    "c": {"type": "int", "min": 0, "max": 9}, "heat": 0, "calm": true, "held": {"type": "agent"},
    "wet": {"type": "int", "min": 0, "max": 9999}, "mode": {"type": "enum", "values": ["work", "rest"]}},
  "other_facts": {"wet": {"type": "int", "min": 0, "max": 9999}},
  "world_facts": {"total": 0},
  "events": {"hail": {"by": {"type": "agent"}}},
  "queries": {"peers": {"within": 9, "limit": 2, "cache": 0.3}, "spots": {"ring": {"radius": 1, "count": 3}},
              "view": {"within": 2, "fov": 200}, "known": {"perceived": true}},
  "senses": {"sight": {"query": "view", "every": 0.3, "forget_after": 0.5}, "smell": {"forget_after": 0}},
  "pair_facts": {"temper": {"type": "enum", "values": ["calm", "cross"]}, "ally": {"type": "agent"}},
  "memory": {"size": 2},
  "think": {"near": "rich", "tiers": [{"within": 0.5, "every": 0}, {"every": 0.1}], "unless_tags": ["dazed"]},
  "body": {"radius": 0.1},
  "sensors": {"warm": {"every": 0.2, "do": ["heat += dt * random()"]},
              "sniff": ["perceive(nearest(known), 'smell', temper = 'cross', ally = held)",
                        "emit('met', temper = perceived(random_of(known)).temper, ally = perceived(held).ally)"]},
  "actions": {
    "mix": {"effects": ["a = (a * 3 + b + 1) % 10"], "duration": 0.1},
    "stir": {"effects": ["b = (b + c * c + 3) % 10"], "cost": "1 + heat", "requires": "mode == 'work'"},
    "pour": {"effects": ["c = (c * 7 + a) % 10", "world.total += 1", "target.wet += 1"],
             "target": "peers", "range": 9},
    "hug": {"target": "peers", "claim": true, "duration": 0.2, "timeout": 0.4, "retry_after": 0.2,
            "on_end": ["send(target, 'hail', by = self)"]},
    "keep": {"target": "peers", "claim": "held", "range": 9, "on_start": ["add_tag('rich.new')"]},
    "wave": {"channel": "arms", "target": "peer", "duration": 0.1},
    "flee": {"target": "spot", "params": {"pace": "params.pace"}, "until": "action_time > 0.2"}},
  "goals": {"brew": {"wants": "a + b * c == 71", "on_end": ["a = 0", "b = 1"]},
            "doze": {"wants": "mode == 'rest'", "priority": "heat - 0.1"}},
  "planners": {"cook": {"actions": ["mix", "stir", "pour"], "max_nodes": 2000}},
  "utilities": {"whim": {"choice": "weighted_all", "options": {
    "hugging": {"run": "hug", "repetition_penalty": 0.3},
    "keeping": {"run": "keep", "when": "held == null"},
    "fleeing": {"run": "flee", "weight": 0.3, "for": {"spot": "spots"}, "params": {"pace": "heat"}}}}},
  "machines": {
    "life": {"states": {
      "born": {"transitions": [{"when": "random() < 0.5", "to": "cooking", "else": "playing"}]},
      "cooking": {"run": "cook", "next": "playing"},
      "playing": {"run": "whim", "transitions": [{"when": "state_time > 1", "to": "cooking"}]}}},
    "mood": {"per_tick": 2, "list": "heat < 5", "states": {
      "glad": {"transitions": [{"on": "hail", "to": "sad", "then": ["emit('hailed', by = event.by)"]}]},
      "sad": {"on_enter": ["calm = not calm"], "transitions": [{"when": "state_time > 0.3", "to": "glad"}]}}}},
  "trees": {"fidget": {"reactive": true, "selector": [
    {"when": "calm", "cooldown": 0.4, "timeout": 0.3, "wait_for": "hail"},
    {"run": "greet", "params": {"warmth": "heat"}, "repeat": 2}]},
            "greet": {"resume": true, "for": {"peer": "peers"},
                      "each": {"order": "random", "sequence": [{"run": "wave", "retry": 1}, {"wait": 0.1}]}}},
  "run": ["life", "mood", "fidget"]
});
// clang-format on
