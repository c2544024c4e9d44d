// When each real-time world ticks next. Deadlines are absolute, so lateness never adds up. A world
// that misses one slips: it counts an overrun and goes on from there, without catching up.
#pragma once

#include "service/service.h"

typedef struct {
    uint64_t deadline; // CW_NEVER while it is paused
    cw_hosted *world;
} cw_schedule_entry;

// Empty when zeroed.
typedef CW_VECTOR(cw_schedule_entry) cw_schedule;

// Manual worlds are ignored.
void cw_schedule_add(cw_schedule *schedule, cw_hosted *world);
void cw_schedule_remove(cw_schedule *schedule, const cw_hosted *world);
// The earliest deadline, or NULL when no world is running. A world that is new or was resumed is
// due one period after `now`. Valid until a world is added or removed.
cw_schedule_entry *cw_schedule_next(cw_schedule *schedule, uint64_t now);
// After the tick that ran from `start` to `end`.
void cw_schedule_advance(cw_schedule_entry *entry, uint64_t start, uint64_t end);
