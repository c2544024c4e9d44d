// A world's level. Doors follow their world facts. In a simulated world agents that can walk stay
// on the floor: any other position that they are given becomes the nearest one at which they fit.
#pragma once

#include "nav/path.h"
#include "world/api/world.h"

// NULL for none.
const cw_level *cw_world_level(const cw_world *world);
// Whether each door's fact is a bool, if the world has it.
bool cw_world_check_level(const cw_world *world, const cw_level *level, cw_error *error);
// After the check: retains the level, in place of any other. It builds the indexes for the radii
// of the world's brains, unless the level has them.
void cw_world_set_level(cw_world *world, const cw_level *level);
// Whether a world with a level needs an index for this brain's radius.
bool cw_brain_finds_paths(const cw_brain *brain);

// The rest are for a world that has a level.

// NULL when all are open.
const cw_door_set *cw_world_closed_doors(cw_world *world);

// Forwards is towards the side that cw_level_crossing calls 1.
typedef struct {
    uint64_t forwards, backwards;
} cw_crossings;

cw_crossings cw_world_crossings(const cw_world *world, uint32_t line);

// For a new agent, whose default position may be off the floor, unless it is given another.
void cw_agent_put_on_floor(cw_world *world, cw_handle agent);
// As cw_place_in_box, for a zone. If the agent fits nowhere, it is by the zone's first corner.
cw_vec3 cw_place_in_zone(cw_world *world, const cw_brain *brain, size_t later, uint32_t zone);
// The way to the target of its action on `main`, from where it stands, in the arena. Returns the
// number of points, which is 0 when it is not on its way anywhere.
size_t cw_agent_path(cw_world *world, cw_handle agent, cw_arena *arena, const cw_vec3 **points);
