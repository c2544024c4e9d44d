// Reading facts of many agents between ticks, for far less than a call to cw_agents_next and
// cw_agent_get for each. It goes by slot, which for a crowd is also the order of its rows.
#pragma once

#include "world/api/world.h"

// One agent, as it is until the world next changes.
typedef struct {
    uint64_t order; // rises along a pass, and is the same in every pass
    cw_handle handle;
    const cw_brain *brain;
    const unsigned char *columns; // with `lane`, for cw_column_load at a fact's offset
    uint32_t lane;
} cw_scanned_agent;

typedef struct {
    cw_vec3 min, max;
} cw_fact_scan_box;

// Without a branch, since neighbouring rows are anywhere.
static inline bool cw_fact_scan_box_holds(const cw_fact_scan_box *box, cw_vec3 at) {
    return (at.x >= box->min.x) & (at.x <= box->max.x) & (at.y >= box->min.y) &
           (at.y <= box->max.y) & (at.z >= box->min.z) & (at.z <= box->max.z);
}

// Empty when zeroed. It keeps its memory from one pass to the next.
typedef struct {
    size_t next;
    uint64_t removals;
    bool boxed;
    CW_VECTOR(uint64_t) inside; // a bit for each slot
} cw_fact_scan;

// Starts a pass over the agents in the box, or with NULL over all. The world must not change
// during it. Returns whether any agent has been removed since the last pass began.
bool cw_fact_scan_begin(cw_fact_scan *scan, const cw_world *world, const cw_fact_scan_box *box);
// False at the end.
bool cw_fact_scan_next(cw_fact_scan *scan, const cw_world *world, cw_scanned_agent *scanned);
void cw_fact_scan_free(cw_fact_scan *scan);

// The agent must be alive.
cw_scanned_agent cw_scanned_agent_of(const cw_world *world, cw_handle agent);
