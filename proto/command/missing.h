// The ids in a request that name no agent, whether as the subject of a change or as a value.
#pragma once

#include "world/api/agents.h"
#include "json/read.h"
#include "json/writer.h"

#define CW_MISSING_RESULT                                                                          \
    { "missing", CW_IS_ARRAY, "The ids that name no agent.", .required = true, .items = CW_IS_ID }

typedef struct cw_missing_id {
    const cJSON *json; // borrowed; as a value, its key is the name of the fact or field
    bool is_subject;
    struct cw_missing_id *next;
} cw_missing_id;

// Empty when zeroed.
typedef struct {
    cw_missing_id *first, *last;
} cw_missing;

// For a value, and for the subject of a change. `missing` may be NULL.
void cw_missing_add(cw_missing *missing, cw_arena *arena, const cJSON *id);
void cw_missing_add_subject(cw_missing *missing, cw_arena *arena, const cJSON *id);
// 0 also for what is no id.
cw_handle cw_agent_named(const cw_world *world, const cJSON *id);
cJSON *cw_id_json(cw_arena *arena, cw_id id);
// Puts "missing", with each id once, and subjects first.
void cw_put_missing_ids(cw_writer *writer, const cw_missing *missing);
