// A box in a request or a scenario: {"min": [x, y, z], "max": [x, y, z]}.
#pragma once

#include "service/method.h"
#include "space/box.h"

extern const cw_rpc_param cw_area_keys[];

bool cw_read_area(const cJSON *area, cw_box *box, cw_error *error);
