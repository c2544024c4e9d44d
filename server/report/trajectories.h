// Agents' positions, one row for each agent and sample.
#pragma once

#include "server/report/output.h"
#include "world/api/world.h"

typedef enum {
    CW_TRAJECTORIES_CSV,   // RFC 4180, with line feeds
    CW_TRAJECTORIES_PEDPY, // the text that PedPy's load_trajectory reads
} cw_trajectory_format;

// Their names, and then NULL.
extern const char *const cw_trajectory_formats[];

typedef struct {
    cw_output *output;
    cw_trajectory_format format;
    int64_t sample_ticks; // from one sample to the next
} cw_trajectories;

void cw_trajectories_begin(const cw_trajectories *trajectories, const cw_world *world);
// The agents as they are now, in spawn order.
void cw_trajectories_sample(const cw_trajectories *trajectories, const cw_world *world);
