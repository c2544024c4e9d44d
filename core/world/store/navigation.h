// A world's level and what the world knows of it: which doors are closed, and how often each line
// was crossed.
#pragma once

#include "nav/path.h"
#include "world/store/worker.h"

struct cw_navigation {
    const cw_level *level;
    uint32_t *door_facts; // by door: its world fact
    cw_door_set closed;   // follows those facts, between the phases of a tick
    uint32_t closed_count;
    bool ticking;       // so `closed` must wait for the next phase, and stay equal to `heeded`
    cw_door_set heeded; // what was closed when routes and plans were last reconsidered
    atomic_uint_fast64_t (*crossings)[2]; // by line: forwards, then backwards; any worker adds
};

// Retains the level, and gives each door its world fact. Lines keep their counts by name. Tables
// and agents are left as they are.
void cw_navigation_set(cw_world *world, const cw_level *level);
void cw_navigation_destroy(cw_navigation *navigation);
// Brings `closed` up to date with the world facts, and returns whether it changed.
bool cw_doors_read(cw_world *world);

static inline void cw_set_ticking(cw_world *world, bool ticking) {
    if (world->navigation) {
        world->navigation->ticking = ticking;
    }
}

// NULL when all are open.
static inline const cw_door_set *cw_closed_doors(const cw_world *world) {
    return world->navigation->closed_count ? &world->navigation->closed : NULL;
}

static inline bool cw_walks_on_level(const cw_world *world) {
    return world->navigation && world->settings.simulated;
}

// Gives the table what it needs of the world's level, in place of what it had of another.
void cw_table_join_level(cw_table *table);
void cw_table_leave_level(cw_table *table);
// For asking about the paths of the table's agents, with the doors as they are.
cw_nav_query cw_paths_for(cw_worker *worker, cw_table *table);

// For a planner, of the focused agent; all NULL without a level.
static inline cw_nav_query cw_planning_paths(cw_worker *worker) {
    return worker->table->terrain ? cw_paths_for(worker, worker->table) : (cw_nav_query){0};
}

static inline double cw_radius_on_level(const cw_brain *brain) {
    return fmin(brain->body_radius, CW_NAV_MAX_RADIUS);
}

// Moves an agent that can walk to the nearest place where it fits, and returns whether it moved.
// For a world that walks on a level.
bool cw_put_on_floor(cw_worker *worker, cw_block *block, uint32_t lane);
// The same between passes, for any agent of any world, after something has put it somewhere.
void cw_put_on_floor_now(cw_block *block, uint32_t lane);

// Counts the lines that a straight move crosses. Any worker may call it.
void cw_count_crossings(const cw_world *world, cw_nav_point from, cw_nav_point to);

// The first door that the world fact of that name opens, or NULL.
const cw_level_door *cw_door_opened_by(const cw_world *world, const char *fact);
// Says that the door's fact must be a bool, and returns false.
bool cw_fail_door_fact(const cw_level_door *door, cw_error *error);
