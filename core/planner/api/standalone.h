// An agent in no world, for planning from a brain and some facts alone. Every target exists, at
// distance 0; it has no tags, and it is time 0. The brain must outlive it.
#pragma once

#include "planner/api/domain.h"

typedef struct cw_standalone cw_standalone;

// Every fact starts at its default.
cw_standalone *cw_standalone_create(const cw_brain *brain);
void cw_standalone_destroy(cw_standalone *agent);
// A stand-in for the agent of that name, as the value of an agent fact.
cw_handle cw_standalone_agent(cw_standalone *agent, const char *name);
// The name that it was given, or NULL.
const char *cw_standalone_name(const cw_standalone *agent, cw_handle other);
void cw_standalone_set(cw_standalone *agent, uint32_t fact, cw_value value);
void cw_standalone_set_world(cw_standalone *agent, uint32_t world_fact, cw_value value);
// What that fact reads as on every other agent.
void cw_standalone_set_other(cw_standalone *agent, uint32_t fact, cw_value value);
// With the default planner keys.
cw_situation cw_standalone_situation(cw_standalone *agent, cw_arena *scratch);
