// A world as a map shows it: the agents in a box, counted by category, and an even sample of them.
// It reads whole blocks at a time, and changes neither the run nor its hash.
#pragma once

#include "space/box.h"
#include "world/api/inspect.h"

typedef enum { CW_BY_STATE, CW_BY_GOAL, CW_BY_ACTION, CW_BY_BRAIN } cw_view_key;

typedef struct {
    cw_filter filter;
    cw_box area;
    cw_view_key by;
    const char *category; // sample only the categories of this name; NULL for all
    size_t limit;
} cw_view_query;

typedef struct {
    const cw_brain *brain;
    const char *name; // NULL for those with no state, goal or action
    bool passive;     // its brain decides nothing, so its agents go by their first tag
    size_t count;
} cw_view_category;

typedef struct {
    cw_id id;
    cw_vec3 position;
    uint32_t category;
} cw_view_agent;

// In the caller's arena; it borrows from the world until that next changes.
typedef struct {
    cw_view_category *categories;
    cw_view_agent *agents;
    size_t category_count, agent_count;
    size_t total;    // of which `agents` is a sample
    size_t untested; // in the box, but `where` was too expensive to evaluate for every agent
} cw_view;

// Each agent has a fixed rank, and the sample is the best ranked. So it changes little from one
// call to the next, and a smaller box keeps those of the sample that are inside it.
cw_view cw_world_view(cw_world *world, const cw_view_query *query, cw_arena *arena);

// The least box around all agents; a point at the origin when there are none.
cw_box cw_world_bounds(const cw_world *world);
