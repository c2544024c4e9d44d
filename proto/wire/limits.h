// Every limit of the daemon, in one table that feeds the defaults, the config reader and
// server.info. Going over one is CW_OVER_LIMIT, or a closed connection.
#pragma once

#include "reader/brain.h"
#include "json/writer.h"

typedef struct {
    // Enforced by framing, sessions and subscriptions.
    uint64_t line_bytes, json_depth, batch_length, output_bytes, reply_bytes, notification_bytes;
    uint64_t unauthenticated_bytes, subscriptions, watched_facts, backlog_ticks, backlog_bytes;
    uint64_t step_ticks;
    // Enforced by the host.
    uint64_t connections, input_bytes, auth_seconds, memory_bytes;
    // Enforced by methods.
    uint64_t worlds, agents, brains, brain_versions, levels, brain_bytes, page_items,
        read_candidates, save_bytes, tick_rate;
    uint64_t plan_budget, rewind_bytes;
    // Handed to worlds.
    uint64_t search_nodes, contexts, sends, chain, tags, history;
    // Handed to the brain reader.
    uint64_t brain_facts, brain_tasks, task_depth, includes, query_values, brain_values;
    uint64_t event_fields, expression_depth;
} cw_limits;

// Of an agent's id and a world's name.
enum { CW_LONGEST_ID = 256 };

typedef struct {
    const char *name, *description;
    size_t offset; // in cw_limits
    uint64_t initial, min, max;
} cw_limit;

// Ends with an entry without a name.
extern const cw_limit cw_limit_table[];

cw_limits cw_default_limits(void);
// Overrides limits from a config's object, such as {"agents": 5000}.
bool cw_limits_read(cw_limits *limits, const cJSON *object, cw_error *error);
void cw_limits_write(cw_writer *writer, const cw_limits *limits);
cw_brain_limits cw_limits_for_brains(const cw_limits *limits);

// Fails when `amount` is above the limit: "WHAT: 12 is over the limit of 10 (limits.FIELD)".
#define CW_WITHIN_LIMIT(limits, field, amount, what, error)                                        \
    ((uint64_t)(amount) <= (limits)->field ||                                                      \
     cw_fail_limit(error, what, (uint64_t)(amount), #field, (limits)->field))

bool cw_fail_limit(cw_error *error, const char *what, uint64_t amount, const char *name,
                   uint64_t limit);
