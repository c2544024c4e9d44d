#include "wire/limits.h"

#include "world/api/agents.h"
#include "json/read.h"

#include <inttypes.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (MIB * KIB)
#define MANY UINT64_C(1000000000)
#define LIMIT(field, initial, min, max, description)                                               \
    { #field, description, offsetof(cw_limits, field), initial, min, max }

const cw_limit cw_limit_table[] = {
    LIMIT(line_bytes, 16 * MIB, 64, GIB - 1, "The length of one request line."),
    LIMIT(json_depth, CW_JSON_DEFAULT_DEPTH, 4, CW_JSON_DEPTH_CEILING / 2,
          "Levels of nesting in a request."),
    LIMIT(batch_length, 10000, 1, MANY, "Requests in one batch."),
    LIMIT(output_bytes, 64 * MIB, KIB, 64 * GIB,
          "Unread output of one connection. Its requests wait at half of this; a subscriber "
          "beyond it is closed."),
    LIMIT(reply_bytes, 16 * MIB, 1, GIB, "The size at which a world.step stops early."),
    LIMIT(notification_bytes, MIB, 1, GIB, "The size at which a tick's notification is split."),
    LIMIT(unauthenticated_bytes, 64 * KIB, 64, GIB,
          "All that a connection may send before it has given a token."),
    LIMIT(subscriptions, 64, 0, MANY, "Subscriptions of one connection."),
    LIMIT(watched_facts, 64, 0, 4096, "Facts that one subscription watches."),
    LIMIT(backlog_ticks, 1800, 1, MANY, "Ticks whose events a world keeps for `since`."),
    LIMIT(backlog_bytes, 16 * MIB, 0, 64 * GIB, "Memory for those events, in each world."),
    LIMIT(step_ticks, 10000, 1, MANY, "Ticks in one world.step."),
    LIMIT(connections, 1024, 1, MANY, "Open connections."),
    LIMIT(input_bytes, 32 * MIB, KIB, 64 * GIB,
          "Memory for one connection's waiting requests. Beyond it, the daemon stops reading."),
    LIMIT(auth_seconds, 10, 1, 86400, "The time that a connection has to give a token."),
    LIMIT(memory_bytes, 0, 0, MIB *GIB,
          "The daemon's memory; 0 for 80% of what its control group or machine has."),
    LIMIT(worlds, 1024, 1, MANY, "Worlds."),
    LIMIT(agents, 2000000, 1, CW_MAX_AGENTS, "Agents in one world."),
    LIMIT(brains, 4096, 1, MANY, "Brains in the library."),
    LIMIT(brain_versions, 10, 1, 1000, "The latest versions that the library keeps of each brain."),
    LIMIT(levels, 256, 1, MANY, "Levels in the library."),
    LIMIT(brain_bytes, 8 * MIB, 1, GIB - 1, "The JSON text of one brain."),
    LIMIT(page_items, 10000, 1, MANY, "Items in one page of a list."),
    LIMIT(read_candidates, 4000000, 1, MANY * 1000,
          "Candidates that the queries of one read may test."),
    LIMIT(save_bytes, GIB, 1, 64 * GIB, "A save, uncompressed."),
    LIMIT(tick_rate, 1000, 1, 1000000, "A world's ticks a second."),
    LIMIT(plan_budget, MANY, 1, MANY * 1000, "A world's search work in one tick."),
    LIMIT(rewind_bytes, 256 * MIB, KIB, 64 * GIB, "Memory for the past that one world keeps."),
    LIMIT(search_nodes, 10000000, 1, MANY, "States that one search stores."),
    LIMIT(contexts, 4096, 1, MIB, "Contexts of one utility option."),
    LIMIT(sends, 1000000, 1, MANY, "Events that `send` makes in one tick."),
    LIMIT(chain, 32, 1, 1024,
          "Transitions of one machine in a row; passes of trees' loops in one think."),
    LIMIT(tags, 4096, 1, 65535, "Different tags in use in one world."),
    LIMIT(history, 1024, 0, 65535, "History entries that a world may keep for each agent."),
    LIMIT(brain_facts, 16384, 1, 65536, "A brain's own, world and other facts, each."),
    LIMIT(brain_tasks, 65536, 1, 65536,
          "A brain's actions, goals, planners, utilities and machines."),
    LIMIT(task_depth, 32, 1, 128, "Tasks that run one beneath another."),
    LIMIT(includes, 63, 0, 63, "Brains that one brain includes, however they are reached."),
    LIMIT(query_values, 65536, 1, MANY, "Points and values in all of a brain's queries."),
    LIMIT(brain_values, 1000000, 1, MANY, "JSON values in a brain and its includes."),
    LIMIT(event_fields, 256, 1, 4096, "Different field names in all of a brain's events."),
    LIMIT(expression_depth, 64, 1, 128,
          "Nesting of brackets, prefixes, ifs, defines and routines."),
    {0},
};

static uint64_t *field_of(cw_limits *limits, const cw_limit *limit) {
    return (uint64_t *)((char *)limits + limit->offset);
}

cw_limits cw_default_limits(void) {
    cw_limits limits = {0};
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        *field_of(&limits, limit) = limit->initial;
    }
    return limits;
}

bool cw_limits_read(cw_limits *limits, const cJSON *object, cw_error *error) {
    const char *names[CW_COUNT_OF(cw_limit_table)];
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        names[i] = cw_limit_table[i].name;
    }
    if (!cw_json_check_keys(object, names, error)) {
        return false;
    }
    cw_limits changed = *limits;
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        int64_t value = (int64_t)*field_of(&changed, limit);
        if (!cw_json_get_integer(object, limit->name, (int64_t)limit->min, (int64_t)limit->max,
                                 &value, error)) {
            return false;
        }
        *field_of(&changed, limit) = (uint64_t)value;
    }
    *limits = changed;
    return true;
}

void cw_limits_write(cw_writer *writer, const cw_limits *limits) {
    cw_limits copy = *limits;
    cw_write_begin_object(writer);
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        cw_put_integer(writer, limit->name, (int64_t)*field_of(&copy, limit));
    }
    cw_write_end_object(writer);
}

cw_brain_limits cw_limits_for_brains(const cw_limits *limits) {
    return (cw_brain_limits){
        .facts = (uint32_t)limits->brain_facts,
        .tasks = (uint32_t)limits->brain_tasks,
        .task_depth = (uint32_t)limits->task_depth,
        .includes = (uint32_t)limits->includes,
        .query_values = (uint32_t)limits->query_values,
        .event_fields = (uint32_t)limits->event_fields,
        .expression_depth = (uint32_t)limits->expression_depth,
        .json_values = (uint32_t)limits->brain_values,
    };
}

bool cw_fail_limit(cw_error *error, const char *what, uint64_t amount, const char *name,
                   uint64_t limit) {
    return cw_fail(error, CW_OVER_LIMIT,
                   "%s: %" PRIu64 " is over the limit of %" PRIu64 " (limits.%s)", what, amount,
                   limit, name);
}
