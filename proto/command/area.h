// A place in a request or a scenario: a box, {"min": [x, y, z], "max": [x, y, z]}, or a zone.
#pragma once

#include "service/method.h"
#include "space/box.h"

extern const cw_rpc_param cw_area_keys[];

bool cw_read_area(const cJSON *area, cw_box *box, cw_error *error);
// The zone of that name in the world's level, or CW_NONE. An error's path is "zone".
uint32_t cw_find_zone(const cw_world *world, const char *name, cw_error *error);
