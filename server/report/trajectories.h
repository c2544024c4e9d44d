// Agents' positions as CSV (RFC 4180, with line feeds), one row for each agent and sample.
#pragma once

#include "server/report/output.h"
#include "world/api/world.h"

void cw_trajectories_begin(cw_output *output);
// Every agent as it is now, in spawn order.
void cw_trajectories_sample(cw_output *output, const cw_world *world);
