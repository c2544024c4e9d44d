// The targets at which the focused agent's actions have failed. It avoids each for a while, and
// for twice as long after each further failure there.
#pragma once

#include "world/store/sparse_state.h"

// An agent remembers no more; the one whose avoidance ends first makes room.
enum { CW_MOST_FAILED_TARGETS = 64 };

// `spent` is the ticks that the attempt and the rest after it take.
void cw_target_failed(cw_worker *worker, uint32_t action, cw_value target, int64_t spent);
void cw_target_succeeded(cw_worker *worker, uint32_t action, cw_value target);

// Whether the item is of a failure at the target, which is still avoided.
bool cw_item_avoids(const cw_worker *worker, const cw_sparse_item *item, cw_value target);
// Whether the action will still avoid the target at that tick.
bool cw_avoids_target(const cw_worker *worker, uint32_t action, cw_value target, int64_t tick);
// The first tick after `tick` at which the action, or any for CW_NONE, stops avoiding a target; or
// CW_NEVER.
int64_t cw_next_avoidance_end(const cw_worker *worker, uint32_t action, int64_t tick);
