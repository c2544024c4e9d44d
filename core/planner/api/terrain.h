// A level as one brain plans on it. Travel is then the cost of a path, and an action whose effect
// opens a door matters to every goal that needs a walk, so a terrain has domains of its own. It is
// reference-counted, and any number of threads may share one.
#pragma once

#include "planner/api/domain.h"

typedef struct cw_terrain cw_terrain;

// It retains the brain and `index`, which is the level's for the brain's radius.
const cw_terrain *cw_terrain_create(const cw_brain *brain, const cw_level *level,
                                    const cw_nav_index *index);
// Both take NULL.
const cw_terrain *cw_terrain_retain(const cw_terrain *terrain);
void cw_terrain_release(const cw_terrain *terrain);
// As cw_domain_of. The domain lives as long as the terrain.
const cw_domain *cw_domain_on(const cw_terrain *terrain, uint32_t planner, uint32_t goal);

// Whether its plans depend on a level: one of its actions has a target, or it asks about the level.
bool cw_domain_has_terrain(const cw_domain *domain);
// Whether the action sets a door's fact to a constant that it does not have now.
bool cw_domain_would_move_door(const cw_domain *domain, cw_scope *scope, uint32_t action);
