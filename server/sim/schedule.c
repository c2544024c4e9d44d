#include "server/sim/schedule.h"

#include "server/os/system.h"

#include <assert.h>
#include <math.h>

uint64_t cw_period_of(const cw_hosted *world) {
    const double longest = 1e18; // keeps deadlines within 64 bits
    if (world->manual || world->paused) {
        return 0;
    }
    return (uint64_t)fmin((double)CW_SECOND / cw_world_get_settings(world->world)->tick_rate + 0.5,
                          longest);
}

bool cw_advance_deadline(uint64_t *deadline, uint64_t period, uint64_t start, uint64_t end) {
    assert(start <= end);
    *deadline += period;
    if (*deadline >= end) {
        return true;
    }
    *deadline = start + period > end ? start + period : end;
    return false;
}

void cw_schedule_set(cw_schedule *schedule, cw_world_lock *world, uint64_t due) {
    if (world->scheduled && world->due == due) {
        return;
    }
    if (world->scheduled) {
        TAILQ_REMOVE(schedule, world, entry);
    }
    world->due = due;
    world->scheduled = due != CW_NEVER;
    if (!world->scheduled) {
        return;
    }
    // Among worlds of one rate, the one that has just ticked belongs at the end.
    cw_world_lock *before = TAILQ_LAST(schedule, cw_schedule);
    while (before && before->due > due) {
        before = TAILQ_PREV(before, cw_schedule, entry);
    }
    if (before) {
        TAILQ_INSERT_AFTER(schedule, before, world, entry);
    } else {
        TAILQ_INSERT_HEAD(schedule, world, entry);
    }
}

cw_world_lock *cw_schedule_first(const cw_schedule *schedule, bool heavy) {
    cw_world_lock *world = TAILQ_FIRST(schedule);
    while (world && (world->owner || (world->is_heavy && !heavy))) {
        world = TAILQ_NEXT(world, entry);
    }
    return world;
}
