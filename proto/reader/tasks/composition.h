// What each task takes up while it runs, found from the tasks beneath it, and whether tasks can
// therefore run side by side.
#pragma once

#include "reader/reader.h"

// Of a task or a tree's node, with all that can run beneath it.
typedef struct {
    cw_channels channels;
    cw_bindings binds, reads;
    cw_bindings params; // those of `binds` that a state or a node binds
    uint64_t steps;     // the most nodes and tasks that one update can reach
} cw_footprint;

typedef struct {
    cw_reader *reader;
    cw_footprint *footprints; // by task
    // By task: the branch of a `parallel` that last reached it, as numbered by `branches`.
    uint32_t *reached_by;
    uint32_t branches;
    cw_channels channels_of_goals; // of those that may plan with every action
} cw_composition;

cw_composition cw_composition_begin(cw_reader *reader);
// Call it for each task after those beneath it. It also finishes a tree's nodes.
void cw_compose_task(cw_composition *all, uint32_t number);
// Refuses `later`, at `json`, if it cannot run beside `earlier`. `whose` names the two.
bool cw_check_side_by_side(cw_reader *reader, const cJSON *json, const char *whose,
                           const cw_footprint *earlier, const cw_footprint *later);
