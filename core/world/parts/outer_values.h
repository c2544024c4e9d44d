// The values that an agent's states and tree nodes keep for the names that they bind. Each is
// coded and migrated with the state or node that keeps it.
#pragma once

#include "world/parts/part.h"

void cw_code_outer_values(cw_codec *codec, cw_block *block, uint32_t lane, const cw_params *params);
// The two must match (cw_params_match).
void cw_migrate_outer_values(const cw_migration *move, const cw_params *old,
                             const cw_params *params);
// A value of an old binding, as the same binding of the new version holds it.
cw_value cw_migrate_binding(const cw_name_map *map, uint32_t old_local, cw_value value);
