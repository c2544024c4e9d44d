#include "server/sim/schedule.h"

#include "server/os/system.h"

#include <assert.h>
#include <math.h>

static uint64_t period_of(const cw_hosted *world) {
    const double longest = 1e18; // keeps deadlines within 64 bits
    return (uint64_t)fmin((double)CW_SECOND / cw_world_get_settings(world->world)->tick_rate + 0.5,
                          longest);
}

void cw_schedule_add(cw_schedule *schedule, cw_hosted *world) {
    if (!world->manual) {
        CW_PUSH(*schedule, (cw_schedule_entry){.deadline = CW_NEVER, .world = world});
    }
}

void cw_schedule_remove(cw_schedule *schedule, const cw_hosted *world) {
    for (size_t i = 0; i < schedule->count; i++) {
        if (schedule->items[i].world == world) {
            schedule->items[i] = schedule->items[--schedule->count];
            return;
        }
    }
}

cw_schedule_entry *cw_schedule_next(cw_schedule *schedule, uint64_t now) {
    cw_schedule_entry *earliest = NULL;
    for (size_t i = 0; i < schedule->count; i++) {
        cw_schedule_entry *next = &schedule->items[i];
        if (next->world->paused) {
            next->deadline = CW_NEVER;
            continue;
        }
        if (next->deadline == CW_NEVER) {
            next->deadline = now + period_of(next->world);
        }
        if (!earliest || next->deadline < earliest->deadline) {
            earliest = next;
        }
    }
    return earliest;
}

void cw_schedule_advance(cw_schedule_entry *entry, uint64_t start, uint64_t end) {
    assert(entry->deadline != CW_NEVER && start <= end);
    uint64_t period = period_of(entry->world);
    entry->deadline += period;
    if (entry->deadline < end) {
        entry->world->overruns++;
        entry->deadline = start + period > end ? start + period : end;
    }
}
