// Who thinks, in a brain with think tiers or `unless_tags`. A block's lanes in one tier think in
// the same tick, so they still make one batch, and a block is visited only when a tier that it
// holds is due or when tiers are reassigned, once a second. A brain with `unless_tags` alone has
// one tier without a bound.
#pragma once

#include "world/store/worker.h"

// Fills in the table's periods and, once its tags are linked, its index.
void cw_tiers_link(cw_table *table);

// CW_NONE for an agent that sleeps.
uint32_t cw_tier_of(const cw_block *block, uint32_t lane);
// The lanes that have one of `unless_tags`.
cw_lanes cw_suspended(const cw_block *block);

// The lanes whose tiers' periods fall on this tick.
cw_lanes cw_tiers_due(const cw_block *block);

// Sorts the lanes of the open block that are due or are `*woken` into tiers, and returns
// those that think. `*woken` becomes those among them that must think in full.
cw_lanes cw_tiers_admit(cw_worker *worker, cw_lanes *woken);
