// Telling agents what they perceive, and reading it back, between ticks. A handle passed in must be
// of a living agent, and indexes are those of the perceiver's brain.
#pragma once

#include "world/api/world.h"

// `position` is NULL for where the other agent is. Wakes the agent unless that sense remembered the
// other already.
void cw_agent_perceive(cw_world *world, cw_handle agent, cw_handle other, uint32_t sense,
                       const cw_vec3 *position);
// Does nothing unless the other agent is remembered. The value must come from cw_world_convert.
void cw_agent_set_pair_fact(cw_world *world, cw_handle agent, cw_handle other, uint32_t fact,
                            cw_value value);
// `other` is 0 for everyone, and `sense` is CW_NONE for all.
void cw_agent_forget(cw_world *world, cw_handle agent, cw_handle other, uint32_t sense);

// What one sense remembers of one agent.
typedef struct {
    cw_handle other;
    uint32_t sense;
    double age;
    cw_vec3 position;
    const cw_value *facts; // the pair's; valid until the world changes
} cw_percept;

// Walks them by agent, the longest known first, then by sense. Start with `*cursor` 0.
bool cw_agent_next_percept(const cw_world *world, cw_handle agent, uint32_t *cursor,
                           cw_percept *percept);

// How often an agent thinks.
typedef struct {
    uint32_t tier; // as it last looked; CW_NONE when it sleeps, or its brain has no tiers
    bool asleep, suspended;
} cw_think_status;

cw_think_status cw_agent_think_status(const cw_world *world, cw_handle agent);
