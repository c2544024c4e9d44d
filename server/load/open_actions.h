// The running actions of a game that plays a scenario. Each walks its agent straight towards the
// target, takes its duration, and is reported as done.
#pragma once

#include "server/load/workload.h"
#include "json/writer.h"

typedef struct cw_open_action cw_open_action;

// Start with {.workload = ...}.
typedef struct {
    const cw_workload *workload;
    CW_VECTOR(cw_open_action) open;
    CW_VECTOR(uint64_t) ended; // the keys of the runs that have ended since the last frame
    CW_VECTOR(cw_vec3) moved;
    int64_t frame;
} cw_open_actions;

void cw_open_actions_free(cw_open_actions *actions);

// Moves on by a frame, and puts the `ids` and `columns` of agent.set. Returns how many facts.
size_t cw_open_actions_put_facts(cw_open_actions *actions, cw_writer *writer);
// Puts the `reports` of action.report, for the actions that end in this frame.
void cw_open_actions_put_reports(const cw_open_actions *actions, cw_writer *writer);

// Each takes an event of its type, and is false if that cannot be understood.
bool cw_open_actions_start(cw_open_actions *actions, const cJSON *event);
bool cw_open_actions_end(cw_open_actions *actions, const cJSON *event);
