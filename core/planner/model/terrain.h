// Internal: what a terrain is made of, and its doors as a search sees them.
#pragma once

#include "nav/approach.h"
#include "planner/api/terrain.h"

#include <stdatomic.h>

struct cw_terrain {
    _Atomic uint32_t references;
    const cw_brain *brain;
    const cw_level *level;
    const cw_nav_index *index;
    uint32_t *door_facts; // by door: the brain's world fact that opens it, or CW_NONE
    bool *opens_door;     // by the brain's world fact
    // No path costs less than this share of the straight line. It is below 1 if a link does.
    double least_share;
    struct cw_domain_table *domains;
};

// Sets the doors whose facts the brain declares as the scope reads them, which a question may have
// changed, and the others as they are in `present`.
void cw_terrain_read_doors(const cw_terrain *terrain, cw_scope *scope, const cw_door_set *present,
                           cw_door_set *closed);
// That of the action at the scope's target. One that is drawn at random counts as 0.
double cw_planned_range(const cw_action *action, cw_scope *scope);
// A cost that no path beats, and that grows with the distance in three dimensions, as the results
// of a query do.
double cw_terrain_least_cost(const cw_terrain *terrain, cw_vec3 from, cw_vec3 to);

static inline bool cw_action_walks(const cw_action *action) {
    return action->has_target && action->channel == CW_MAIN_CHANNEL;
}
