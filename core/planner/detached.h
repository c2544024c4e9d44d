// An agent in no world, for planning from a brain and some facts alone. Every target exists, at
// distance 0; it has no tags, and it is time 0. The brain must outlive it.
#pragma once

#include "planner/domain.h"

typedef struct cw_detached cw_detached;

// Every fact starts at its default.
cw_detached *cw_detached_create(const cw_brain *brain);
void cw_detached_destroy(cw_detached *agent);
// A stand-in for the agent of that name, as the value of an agent fact.
cw_handle cw_detached_agent(cw_detached *agent, const char *name);
void cw_detached_set(cw_detached *agent, uint32_t fact, cw_value value);
void cw_detached_set_world(cw_detached *agent, uint32_t world_fact, cw_value value);
// What that fact reads as on every other agent.
void cw_detached_set_other(cw_detached *agent, uint32_t fact, cw_value value);
// With the default planner keys.
cw_situation cw_detached_situation(cw_detached *agent);
