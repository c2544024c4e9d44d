// Finds the agents whose running actions aim at a given agent. Actions start only in ticks, so the
// index is built when first asked after a tick, and serves every request until the next.
#pragma once

#include "world/store/world_state.h"

// For an agent that is being removed: appends their entries, as keys, and forgets them. An action
// may have ended since the index was built.
void cw_list_aimers(cw_world *world, cw_handle target, cw_outbox *found);
void cw_aim_index_free(cw_aim_index *index);
