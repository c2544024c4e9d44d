// Upgrades of the worlds that brain.put and brain.patch name: their `renames`, and what they drop.
#pragma once

#include "service/method.h"
#include "world/api/upgrade.h"

extern const cw_rpc_param cw_renames_fields[], cw_dropped_fields[];

// Checks the parameters `worlds` and `renames`. Free `renames` either way.
bool cw_check_upgrades(const cw_call *call, const cw_brain *brain, cw_renames *renames,
                       cw_error *error);
// Upgrades the worlds, and logs and puts "dropped".
void cw_apply_upgrades(const cw_call *call, const cw_brain *brain, const cw_renames *renames);
void cw_renames_free(cw_renames *renames);
