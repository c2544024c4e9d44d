// Whether an expectation is met at this moment. Judging changes nothing in the world.
#pragma once

#include "scenario/expectation.h"
#include "scenario/world_condition.h"
#include "world/api/inspect.h"

// Start with {.world, .entry}. It keeps `holds` compiled, so the world's brains must not change.
typedef struct {
    cw_world *world;
    const cw_timeline_entry *entry;
    CW_VECTOR(cw_brain_filter) conditions; // `where` is NULL for a brain that cannot read it
    cw_world_condition *on_world;
    cw_arena arena;
} cw_judge;

typedef struct {
    bool met;
    size_t chosen, meeting; // agents
    const char *example;    // the id of one that shows why it is not met; NULL if none does
} cw_verdict;

// `seen` has the ids of the agents whose awaited event has come. The result is in `scratch`.
cw_verdict cw_judge_now(cw_judge *judge, const cw_names *seen, cw_arena *scratch);
void cw_judge_free(cw_judge *judge);

// One of the agent's facts, or with 0 for the agent one of the world's; NULL if there is none.
const cJSON *cw_fact_json(const cw_world *world, cw_handle agent, const char *name,
                          cw_arena *arena);
