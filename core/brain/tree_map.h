// Finds the nodes of one version of a brain's trees in the next.
#pragma once

#include "brain/name_map.h"

// Fills in the map's `nodes`, from its tasks, events and locals.
void cw_map_nodes(cw_name_map *map);

// Whether the two bind the same names, in the same order.
bool cw_params_match(const cw_name_map *map, const cw_params *old, const cw_params *params);
