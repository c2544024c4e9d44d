// What the focused agent's expressions and queries read from its memory.
#pragma once

#include "world/store/worker.h"

// `index` is a CW_OP_PERCEIVED node's.
cw_value cw_perceived(const cw_worker *worker, cw_handle agent, uint32_t index);

// Where the agent was last known by these senses, with the distance to there. False when it is not
// remembered by them.
bool cw_last_known(const cw_worker *worker, cw_handle agent, uint32_t senses, cw_neighbour *known);
// Lists the remembered agents within the radius that have the query's senses, tag and brain,
// nearest first, in `found`, which has room for CW_LARGEST_MEMORY. Returns how many.
uint32_t cw_list_perceived(const cw_worker *worker, const cw_query *query, double radius,
                           cw_neighbour *found);
// The value of `perceived(AGENT).position`. False if the agent is not remembered.
bool cw_last_known_position(cw_worker *worker, const cw_expr *expr, cw_vec3 *position);
