// What the methods of worlds do in a fleet.
#pragma once

#include "methods/common/page.h"
#include "service/fleet.h"

// Ends a handler that has made a world: puts its summary, after moving it to the best node unless
// more of the batch follows.
bool cw_place_new_world(cw_call *call, const cw_hosted *hosted, cw_error *error);
bool cw_list_fleet_worlds(cw_call *call, cw_page page, cw_error *error);
