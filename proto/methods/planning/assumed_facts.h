// Facts that a question to the planner takes as given: NAME, world.NAME or target.NAME.
#pragma once

#include "brain/brain.h"
#include "world/api/external_value.h"

#include <cjson/cJSON.h>

typedef enum { CW_OWN_FACT, CW_WORLD_FACT, CW_OTHER_FACT } cw_fact_owner;

typedef struct {
    cw_fact_owner owner;
    uint32_t index;
    const cw_fact *fact;
    cw_external_value value; // borrowed from the JSON, and not yet checked against the fact
} cw_assumptions;

// Replaces `facts`, which may be NULL, with an object that has lists and maps as their entries.
bool cw_flatten_assumptions(cw_arena *arena, const cw_brain *brain, const cJSON **facts,
                            cw_error *error);
// Reads one member of `facts`.
bool cw_read_assumptions(const cw_brain *brain, const cJSON *member, cw_assumptions *assumed,
                         cw_error *error);
// The goal's index; CW_NONE when `name` is NULL. Fails for a brain without goals. The path is
// "goal".
bool cw_read_goal(const cw_brain *brain, const char *name, uint32_t *goal, cw_error *error);
