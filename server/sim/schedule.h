// When each real-time world ticks next. Deadlines are absolute, so lateness never adds up. A world
// that misses one slips: it counts an overrun and goes on from there, without catching up.
#pragma once

#include "server/sim/world_locks.h"

// The locks of the running worlds, by `due`. That is the deadline, or later while the requests of
// an overdue world have their share of its time.
typedef TAILQ_HEAD(cw_schedule, cw_world_lock) cw_schedule;

// In nanoseconds; 0 for a world that is manual or paused.
uint64_t cw_period_of(const cw_hosted *world);
// Moves the deadline on after the tick that ran from `start` to `end`. False after an overrun.
bool cw_advance_deadline(uint64_t *deadline, uint64_t period, uint64_t start, uint64_t end);

// `due` may be CW_NEVER, which takes the world off the schedule.
void cw_schedule_set(cw_schedule *schedule, cw_world_lock *world, uint64_t due);
// The earliest that nobody holds, or NULL. Without `heavy`, it passes over heavy worlds.
cw_world_lock *cw_schedule_first(const cw_schedule *schedule, bool heavy);
