// Replaces a brain under its running agents. Whatever the new version has no place for is first
// left in the usual way, under the old one; the rest migrates by name.
#pragma once

#include "world/api/upgrade.h"
#include "world/store/world_state.h"

// Moves every agent of `old` to `table`, which takes its place in the world, and destroys `old`.
void cw_upgrade(cw_table *old, cw_table *table, const cw_renames *renames,
                cw_dropped_list *dropped);
