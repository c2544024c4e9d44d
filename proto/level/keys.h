// The records of the level format. Each list ends with a key that has no name.
#pragma once

#include "level/reader.h"

#define CW_LEVEL_LEAST_CELL 0.001
#define CW_LEVEL_MAX_COST 1e9

extern const cw_key cw_level_keys[], cw_grid_keys[], cw_mesh_keys[], cw_wall_keys[], cw_door_keys[],
    cw_link_keys[], cw_line_keys[];
