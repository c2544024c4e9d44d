#include "server/sim/schedule.h"

#include "server/os/system.h"

#include <criterion/criterion.h>

#define MS CW_MILLISECOND

Test(schedule, late_starts_do_not_add_up) {
    cw_schedule schedule = TAILQ_HEAD_INITIALIZER(schedule);
    const uint64_t periods[] = {10 * MS, 40 * MS};
    cw_world_lock worlds[] = {{.deadline = periods[0]}, {.deadline = periods[1]}};
    int ticks[] = {0, 0};
    cw_schedule_set(&schedule, &worlds[0], worlds[0].deadline);
    cw_schedule_set(&schedule, &worlds[1], worlds[1].deadline);
    uint64_t now = 0;
    cw_world_lock *next = NULL;
    while ((next = cw_schedule_first(&schedule, true))->due <= 10 * CW_SECOND) {
        uint64_t start = (next->due > now ? next->due : now) + 2 * MS;
        now = start + MS;
        ticks[next - worlds]++;
        cr_assert(cw_advance_deadline(&next->deadline, periods[next - worlds], start, now));
        cw_schedule_set(&schedule, next, next->deadline);
    }
    cr_assert(ticks[0] == 1000 && ticks[1] == 250);
}

Test(schedule, a_late_world_slips_without_a_burst) {
    uint64_t deadline = 10 * MS;
    cr_assert_not(cw_advance_deadline(&deadline, 10 * MS, 500 * MS, 501 * MS)); // a stall
    cr_assert_eq(deadline, 510 * MS);
    cr_assert_not(cw_advance_deadline(&deadline, 10 * MS, 510 * MS, 545 * MS)); // a long tick
    cr_assert_eq(deadline, 545 * MS);
}

Test(schedule, the_first_is_the_earliest_that_can_run) {
    cw_schedule schedule = TAILQ_HEAD_INITIALIZER(schedule);
    cw_world_lock held = {.owner = &schedule};
    cw_world_lock heavy = {.is_heavy = true};
    cw_world_lock light = {0};
    cw_schedule_set(&schedule, &light, 3);
    cw_schedule_set(&schedule, &held, 1);
    cw_schedule_set(&schedule, &heavy, 2);
    cr_assert_eq(cw_schedule_first(&schedule, true), &heavy);
    cr_assert_eq(cw_schedule_first(&schedule, false), &light);
    cw_schedule_set(&schedule, &light, CW_NEVER);
    cr_assert_null(cw_schedule_first(&schedule, false));
}
