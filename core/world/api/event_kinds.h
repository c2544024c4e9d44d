// The events. These rows define their names, their JSON (proto/wire/event_json.c), their place in a
// save (world/save/events.c) and their published description (proto/describe/messages.c).
#pragma once

// For an event that only a tick posts. A save holds only what requests posted since the last tick.
enum { CW_NEVER_SAVED = 0 };

// EVENT(NAME, name, format, description, fields) defines CW_EVENT_NAME.
// FIELD(key, type, format, description, pointers into the cw_event `event`)
//
// `format` is the first format of saves that holds it. A field that an older save lacks reads as
// zero. Saves depend on the order, so add events at the end, and leave fields in their order.
//
// A field's type is one of these, each of which the three files above implement:
//   text, number, boolean, run, result, plan_status, vec3   always present
//   nullable_text                            null for NULL
//   names                                    an array and its count
//   optional_id, optional_fields, optional_text   left out when null or empty
//   optional_vec3                            a flag and a vector; left out without the flag
//   optional_field_lists                     an array and its count; left out for NULL
// clang-format off
#define CW_EVENTS(EVENT, FIELD) \
    EVENT(ACTION_START, "action.start", CW_NEVER_SAVED, "The agent begins an action.", \
        FIELD("action", text, 1, "Its name.", &event->name) \
        FIELD("run", run, 1, "The token of this run of it.", &event->action.run) \
        FIELD("target", optional_id, 1, "The agent that it aims at.", &event->action.target) \
        FIELD("position", optional_vec3, 1, "Where its target is.", \
              &event->action.has_position, &event->action.position) \
        FIELD("params", optional_fields, 1, "The values of its `for` and its `params`.", &event->action.params) \
        FIELD("channel", optional_text, 2, "Its channel, unless that is `main`.", \
              &event->action.channel)) \
    EVENT(ACTION_END, "action.end", 1, "An action is over. Every start has exactly one.", \
        FIELD("action", text, 1, "Its name.", &event->name) \
        FIELD("run", run, 1, "The token of this run of it.", &event->action.run) \
        FIELD("result", result, 1, "How it ended.", &event->action.result) \
        FIELD("channel", optional_text, 2, "Its channel, unless that is `main`.", \
              &event->action.channel)) \
    EVENT(PLAN, "plan", CW_NEVER_SAVED, "The agent has a new plan.", \
        FIELD("goal", text, 1, "The goal's name.", &event->name) \
        FIELD("steps", names, 1, "Its actions, in order.", &event->plan.names, &event->plan.count) \
        FIELD("cost", number, 1, "Of all its steps, with travel.", &event->plan.cost) \
        FIELD("optimal", boolean, 2, "Whether it is proved that no plan is cheaper.", \
              &event->plan.optimal) \
        FIELD("params", optional_field_lists, 2, \
              "If any step has a `for`: the values of each step's names.", \
              &event->plan.params, &event->plan.count)) \
    EVENT(PLAN_FAILED, "plan.failed", CW_NEVER_SAVED, "A goal has no plan.", \
        FIELD("goal", text, 1, "The goal's name.", &event->name) \
        FIELD("status", plan_status, 1, "Whether that is proved, or the search gave up.", \
              &event->plan.status) \
        FIELD("blocked_by", names, 1, "The needed facts that no action supplies, or that fall short.", \
              &event->plan.names, &event->plan.count)) \
    EVENT(GOAL_DONE, "goal.done", 1, "A goal is reached.", \
        FIELD("goal", text, 1, "The goal's name.", &event->name)) \
    EVENT(STATE, "state", 1, "A machine enters a state.", \
        FIELD("machine", text, 1, "The machine's name.", &event->name) \
        FIELD("from", nullable_text, 1, "The last state; null at first.", &event->state.from) \
        FIELD("to", text, 1, "The new one.", &event->state.to) \
        FIELD("cause", text, 1, "What led to it.", &event->state.cause)) \
    EVENT(EMIT, "emit", 1, "A statement has called `emit`.", \
        FIELD("name", text, 1, "Its first argument.", &event->name) \
        FIELD("data", optional_fields, 1, "The others, by name.", &event->data)) \
    EVENT(CHAIN_CAPPED, "chain.capped", 1, \
          "A chain of transitions was stopped at `limits.chain`.", \
        FIELD("machine", text, 1, "The machine's name.", &event->name) \
        FIELD("trail", names, 1, "The states that it went through.", \
              &event->trail.states, &event->trail.count)) \
    EVENT(SEND_DROPPED, "send.dropped", 2, \
          "Events that the agent sent were dropped at `limits.sends`.", \
        FIELD("name", text, 2, "The last one's name.", &event->name) \
        FIELD("count", number, 2, "How many, at least.", &event->dropped)) \
    EVENT(ACTION_UPDATE, "action.update", CW_NEVER_SAVED, \
          "The position that a running action aims at has changed.", \
        FIELD("action", text, 2, "Its name.", &event->name) \
        FIELD("run", run, 2, "The token of this run of it.", &event->action.run) \
        FIELD("position", vec3, 2, "Where it aims now.", &event->action.position) \
        FIELD("channel", optional_text, 2, "Its channel, unless that is `main`.", \
              &event->action.channel)) \
    EVENT(ACTION_ARRIVED, "action.arrived", CW_NEVER_SAVED, \
          "In a simulated world, an `external` action now waits for its report.", \
        FIELD("action", text, 2, "Its name.", &event->name) \
        FIELD("run", run, 2, "The token of this run of it.", &event->action.run) \
        FIELD("channel", optional_text, 2, "Its channel, unless that is `main`.", \
              &event->action.channel))
// clang-format on

#define CW_IGNORE_FIELD(...)

#define CW_EVENT_ENUMERATOR(kind, ...) CW_EVENT_##kind,
typedef enum { CW_EVENTS(CW_EVENT_ENUMERATOR, CW_IGNORE_FIELD) CW_EVENT_KINDS } cw_event_kind;
#undef CW_EVENT_ENUMERATOR
