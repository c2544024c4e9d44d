// The positions that go on changing while an action aims at them: see cw_following.
#pragma once

#include "world/store/worker.h"

// Whether the position that the channel's running action aims at has moved, and where to.
bool cw_target_has_moved(cw_worker *worker, uint32_t channel, cw_vec3 *position);
