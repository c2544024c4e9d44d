// The seconds from each lane's tick to now, to the same bits as one at a time.
#pragma once

#include "world/store/world_state.h"

// As cw_seconds_since.
void cw_seconds_by_lane(const cw_world *world, const cw_ticks *ticks, cw_numbers *seconds);
// As cw_fading_seconds.
void cw_fading_seconds_by_lane(const cw_world *world, const cw_ticks *ticks, cw_numbers *seconds);
