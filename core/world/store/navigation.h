// A world's level and what the world knows of it: which doors are closed, and how often each line
// was crossed.
#pragma once

#include "nav/path.h"
#include "world/store/world_state.h"

struct cw_navigation {
    const cw_level *level;
    uint32_t *door_facts; // by door: its world fact
    cw_door_set closed;   // follows those facts, between the phases of a tick
    uint32_t closed_count;
    atomic_uint_fast64_t (*crossings)[2]; // by line: forwards, then backwards; any worker adds
};

// Retains the level, and gives each door its world fact. Lines keep their counts by name. Tables
// and agents are left as they are.
void cw_navigation_set(cw_world *world, const cw_level *level);
void cw_navigation_destroy(cw_navigation *navigation);
// Brings `closed` up to date with the world facts, and returns whether it changed.
bool cw_doors_read(cw_world *world);

// NULL when all are open.
static inline const cw_door_set *cw_closed_doors(const cw_world *world) {
    return world->navigation->closed_count ? &world->navigation->closed : NULL;
}

static inline bool cw_walks_on_level(const cw_world *world) {
    return world->navigation && world->settings.simulated;
}

// Counts the lines that a straight move crosses. Any worker may call it.
void cw_count_crossings(const cw_world *world, cw_nav_point from, cw_nav_point to);

// The first door that the world fact of that name opens, or NULL.
const cw_level_door *cw_door_opened_by(const cw_world *world, const char *fact);
// Says that the door's fact must be a bool, and returns false.
bool cw_fail_door_fact(const cw_level_door *door, cw_error *error);
