// Upgrades of the worlds that brain.put, brain.patch and brain.apply name: their `renames`, and
// what they drop.
#pragma once

#include "service/method.h"
#include "world/api/upgrade.h"

extern const cw_rpc_param cw_renames_fields[], cw_dropped_fields[];

// Set the first three; the rest start as zero.
typedef struct {
    const cw_brain *brain;
    bool skips_missing; // a name that no world has is no error
    bool introduces;    // a named world that has no version of the brain yet takes this one
    cw_renames renames;
    CW_VECTOR(cw_hosted *) worlds; // those that will change
} cw_upgrades;

// Checks the parameters `worlds` and `renames`. Free the upgrades either way.
bool cw_check_upgrades(const cw_call *call, cw_upgrades *upgrades, cw_error *error);
// Upgrades the worlds, and logs and puts "dropped".
void cw_apply_upgrades(cw_call *call, const cw_upgrades *upgrades);
void cw_upgrades_free(cw_upgrades *upgrades);
