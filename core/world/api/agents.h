// Spawning, changing and removing agents between ticks. A handle passed in must be of a living
// agent, and indexes are those of its brain.
#pragma once

#include "world/api/world.h"

// The most agents that a world can hold.
#define CW_MAX_AGENTS ((1U << 24) - 1)

// 0 when there is none.
cw_handle cw_agent_find(const cw_world *world, cw_id id);
bool cw_agent_exists(const cw_world *world, cw_handle agent);
cw_id cw_agent_id(const cw_world *world, cw_handle agent);
const cw_brain *cw_agent_brain(const cw_world *world, cw_handle agent);

// The brain must be in the world and the id free. Without an id it takes the next free integer.
cw_handle cw_agent_spawn(cw_world *world, const cw_brain *brain, const cw_id *id);
// The same for `count` agents. `ids` may be NULL. So may `places`, where the caller is going to put
// them, which only orders their rows.
void cw_agents_spawn(cw_world *world, const cw_brain *brain, const cw_id *ids,
                     const cw_vec3 *places, size_t count, cw_handle *agents);
// A random point of the box for the agent that will be spawned next, or so many later. On a level
// it is one where that fits.
cw_vec3 cw_place_in_box(cw_world *world, const cw_brain *brain, size_t later, cw_vec3 min,
                        cw_vec3 max);
// Handles that are null or gone are passed over.
void cw_agents_remove(cw_world *world, const cw_handle *agents, size_t count);
// The brain must be in the world. Tags carry over, and facts by name; its tasks end.
void cw_agent_set_brain(cw_world *world, cw_handle agent, const cw_brain *brain);

// Walks the agents in spawn order. Start with `*cursor` 0; returns 0 at the end. A cursor stays
// good across spawns, removals and saves.
cw_handle cw_agents_next(const cw_world *world, uint64_t *cursor);

cw_value cw_agent_get(const cw_world *world, cw_handle agent, uint32_t fact);
// The value must come from cw_world_convert.
void cw_agent_set(cw_world *world, cw_handle agent, uint32_t fact, cw_value value);
// The same for agents of one brain, with a value for each. Null handles are passed over.
void cw_agents_set(cw_world *world, const cw_handle *agents, size_t count, uint32_t fact,
                   const cw_value *values);

// Whether these are well-formed tags, and the world has room for the new ones.
bool cw_world_check_tags(const cw_world *world, const char *const *tags, size_t count,
                         cw_error *error);
void cw_agent_set_tag(cw_world *world, cw_handle agent, const char *tag, bool held);
void cw_agent_clear_tags(cw_world *world, cw_handle agent);
// Holding `a.b` also matches `a`.
bool cw_agent_has_tag(const cw_world *world, cw_handle agent, const char *tag);
// Walks the tags that it holds. Start with `*cursor` 0; returns NULL at the end.
const char *cw_agent_next_tag(const cw_world *world, cw_handle agent, uint32_t *cursor);
