// What a view sorts agents by. A label is the index of a tag, state, goal or action, or CW_UNSET.
#pragma once

#include "world/api/map_view.h"
#include "world/store/world_state.h"

// NULL past the table's last label.
const char *cw_label_name(const cw_table *table, cw_view_key by, uint32_t label);
// Writes a label for every lane; those outside `lanes` mean nothing.
void cw_label_lanes(const cw_block *block, cw_view_key by, cw_lanes lanes, uint16_t *labels);
