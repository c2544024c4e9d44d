// Wakes agents in the very tick at which a tree's `wait` or `timeout` ends, so that nothing has to
// look at those in between.
#pragma once

#include "world/store/table.h"

// Tells the block of a wait or a timeout that ends at that tick.
static inline void cw_alarm_set(cw_block *block, int64_t tick) {
    if (tick < block->next_alarm) {
        block->next_alarm = tick;
    }
}

// Wakes the lanes whose time is this tick, and finds the block's next alarm.
void cw_alarms_ring(cw_block *block);
