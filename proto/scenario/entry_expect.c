// The timeline entry `expect`. It is read and checked here, and judged by the timeline's observer.
#include "command/changes.h"
#include "command/names.h"
#include "reader/brain.h"
#include "scenario/entry_agents.h"
#include "scenario/event_pattern.h"
#include "scenario/expectation.h"
#include "scenario/forward_ids.h"
#include "scenario/world_condition.h"

#define ACTIVITY_KEY(key, description)                                                             \
    {                                                                                              \
        key, CW_IS_TEXT | CW_IS_ARRAY | CW_IS_NULL,                                                \
            description " A list means all of them, and null none.", .items = CW_IS_TEXT           \
    }

const cw_rpc_param cw_expect_keys[] = {
    CW_AGENT_KEYS,
    {"holds", CW_IS_TEXT, "A condition on the agent, or without one on the world's facts."},
    {"facts", CW_IS_OBJECT, "Values that its facts have."},
    ACTIVITY_KEY("action", "An action that it is running."),
    ACTIVITY_KEY("state", "A state that it is in, as STATE or MACHINE.STATE."),
    ACTIVITY_KEY("goal", "The goal that it pursues."),
    ACTIVITY_KEY("node", "A tree, or a named node, that it is running."),
    ACTIVITY_KEY("option", "An option that a utility has chosen."),
    {"event", CW_IS_TEXT | CW_IS_OBJECT,
     "An event from now on: an emitted one's name, a type, or members that it must have."},
    {"not", CW_IS_BOOL, "The conditions must not all hold.", .fallback = "false"},
    {"within", CW_IS_NUMBER, "Seconds that it may take to come true.", .fallback = "0",
     .max = CW_LATEST_SECOND},
    {"for", CW_IS_NUMBER, "Seconds that it must then stay true.", .fallback = "0",
     .max = CW_LATEST_SECOND},
    {"count", CW_IS_INTEGER, "Exactly so many of the agents must meet it; by default all."},
    {"at_least", CW_IS_INTEGER, "Instead: at least so many."},
    CW_DESCRIPTION_KEY,
    {0},
};

// The first condition that only an agent can meet, or NULL.
static const char *needs_agent(const cw_expectation *expected) {
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        if (expected->activities[kind]) {
            return cw_activity_names[kind];
        }
    }
    return expected->facts ? "facts" : NULL;
}

static bool check_sense(const cw_expectation *expected, cw_error *error) {
    const char *key = needs_agent(expected);
    bool counts = expected->count >= 0 || expected->at_least >= 0;
    if (!key && !expected->holds && !expected->event && (!counts || expected->negated)) {
        return cw_fail(error, CW_INVALID,
                       "say what to expect, with 'holds', 'facts', 'action', 'state', 'goal', "
                       "'node', 'option', 'event' or 'count'");
    }
    if (key && !expected->of_agents) {
        cw_fail(error, CW_INVALID, "say whose '%s' is meant, with 'id', 'ids', 'brain' or 'tag'",
                key);
        return cw_fail_within(error, "%s", key);
    }
    if (expected->event && (expected->negated ? expected->lasting : expected->within) == 0 &&
        (expected->count != 0 || expected->lasting == 0)) {
        cw_fail(error, CW_INVALID,
                expected->negated ? "give 'for', the seconds in which the event must not come"
                                  : "give 'within', the seconds in which the event must come");
        return cw_fail_within(error, "event");
    }
    return true;
}

static bool read_conditions(const cJSON *body, cw_expectation *expected, cw_error *error) {
    expected->holds = cJSON_GetStringValue(cw_json_member(body, "holds"));
    expected->facts = cw_optional_member(body, "facts");
    expected->event = cw_optional_member(body, "event");
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        const cJSON *names = cw_json_member(body, cw_activity_names[kind]);
        if (cJSON_IsArray(names) && !names->child) {
            cw_fail(error, CW_INVALID, "the list is empty; write null to expect none");
            return cw_fail_within(error, "%s", cw_activity_names[kind]);
        }
        expected->activities[kind] = names;
    }
    expected->count = expected->at_least = -1;
    return cw_json_get_bool(body, "not", &expected->negated, error) &&
           cw_json_get_number(body, "within", 0, CW_LATEST_SECOND, &expected->within, error) &&
           cw_json_get_number(body, "for", 0, CW_LATEST_SECOND, &expected->lasting, error) &&
           cw_json_get_integer(body, "count", 0, CW_MAX_AGENTS, &expected->count, error) &&
           cw_json_get_integer(body, "at_least", 1, CW_MAX_AGENTS, &expected->at_least, error) &&
           (expected->count < 0 || cw_refuse_beside(body, CW_KEYS("at_least"), "count", error));
}

static bool read_expect(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    cw_expectation *expected = CW_NEW(arena, cw_expectation, 1);
    entry->expectation = expected;
    if (entry->rate > 0) {
        return cw_fail(error, CW_INVALID, "an expectation takes 'at' or 'every', and not 'rate'");
    }
    if (!cw_entry_read_ids(entry, arena, error) ||
        !cw_entry_read_selector(entry, CW_OLDEST_FIRST, arena, error) ||
        !cw_check_declared_types(entry->body, cw_expect_keys, error) ||
        !read_conditions(entry->body, expected, error)) {
        return false;
    }
    entry->count = 1; // it is due even with an empty `ids`
    const cw_selector *selector = &entry->selector;
    expected->of_agents = entry->ids || selector->brain || selector->tag || selector->area ||
                          expected->count >= 0 || expected->at_least >= 0;
    return check_sense(expected, error);
}

static bool check_activity(cw_command_context context, const cw_brain *brain, cw_activity_kind kind,
                           const char *name, cw_error *error) {
    cw_activities all = cw_brain_activities(brain, kind, context.arena);
    if (cw_activities_include(all, name)) {
        return true;
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < all.count; index++) {
        cw_nearest_offer(&nearest, all.items[index].name);
    }
    cw_fail_lacking(error, brain, cw_activity_names[kind], &nearest);
    return cw_fail_within(error, "%s", cw_activity_names[kind]);
}

static bool check_for_brain(cw_command_context context, const cw_timeline_entry *entry,
                            const cw_brain *brain, cw_error *error) {
    const cw_expectation *expected = entry->expectation;
    if (expected->holds && !cw_brain_condition(brain, expected->holds, context.arena, error)) {
        return cw_fail_within(error, "holds");
    }
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        const cJSON *names = expected->activities[kind];
        if (cJSON_IsString(names) &&
            !check_activity(context, brain, kind, names->valuestring, error)) {
            return false;
        }
        const cJSON *name = NULL;
        cJSON_ArrayForEach (name, names) {
            if (!check_activity(context, brain, kind, name->valuestring, error)) {
                return false;
            }
        }
    }
    cw_fact_changes facts;
    return cw_read_fact_changes(context, brain, entry->body, &facts, error);
}

static bool check_world_condition(const cw_world *world, const char *text, cw_error *error) {
    cw_world_condition *condition = cw_world_condition_create(world, text, error);
    if (!condition) {
        cw_fail(error, error->code,
                "%s (without 'id', 'ids', 'brain' or 'tag' it reads world facts)", error->message);
        return cw_fail_within(error, "holds");
    }
    cw_world_condition_destroy(condition);
    return true;
}

static bool prepare_expect(cw_command_context context, const cw_timeline_entry *entry,
                           cw_error *error) {
    const cw_expectation *expected = entry->expectation;
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, entry->ids) {
        if (!cw_check_spawned(context.world, entry->timeline, id, error)) {
            return cw_fail_within(error, cw_json_member(entry->body, "id") ? "id" : "ids");
        }
    }
    if (expected->event &&
        !cw_event_pattern_check(context.world, expected->event, context.arena, error)) {
        return cw_fail_within(error, "event");
    }
    if (expected->of_agents) {
        return cw_entry_check_brains(context, entry, check_for_brain, error);
    }
    return !expected->holds || check_world_condition(context.world, expected->holds, error);
}

static uint64_t play_expect(const cw_playback *playback, uint64_t due) {
    (void)due;
    const cw_timeline_observer *observer = playback->hosted->timeline->observer;
    if (observer) {
        observer->expect(observer->user, playback->entry);
    }
    return 0;
}

const cw_entry_type cw_expect_entry = {
    .key = "expect",
    .keys = cw_expect_keys,
    .read = read_expect,
    .prepare = prepare_expect,
    .play = play_expect,
};
