#include "server/sim/schedule.h"

#include "server/os/system.h"

#include <criterion/criterion.h>

#define MS CW_MILLISECOND

static cw_hosted *add_world(cw_schedule *schedule, double tick_rate) {
    cw_world_settings settings = cw_world_default_settings();
    settings.tick_rate = tick_rate;
    cw_hosted *hosted = cw_allocate(1, sizeof *hosted);
    hosted->world = cw_world_create(&settings, &(cw_world_options){0});
    cw_schedule_add(schedule, hosted);
    return hosted;
}

static void clear(cw_schedule *schedule) {
    while (schedule->count) {
        cw_hosted *hosted = schedule->items[0].world;
        cw_schedule_remove(schedule, hosted);
        cw_world_destroy(hosted->world);
        free(hosted);
    }
    CW_FREE_VECTOR(*schedule);
}

Test(schedule, late_starts_do_not_add_up) {
    cw_schedule schedule = {0};
    const cw_hosted *fast = add_world(&schedule, 100);
    const cw_hosted *slow = add_world(&schedule, 25);
    uint64_t now = 0;
    int fast_ticks = 0;
    int slow_ticks = 0;
    cw_schedule_entry *next = NULL;
    while ((next = cw_schedule_next(&schedule, now))->deadline <= 10 * CW_SECOND) {
        uint64_t start = (next->deadline > now ? next->deadline : now) + 2 * MS;
        now = start + MS;
        ++*(next->world == fast ? &fast_ticks : &slow_ticks);
        cw_schedule_advance(next, start, now);
    }
    cr_assert(fast_ticks == 1000 && slow_ticks == 250);
    cr_assert_eq(fast->overruns + slow->overruns, 0);
    clear(&schedule);
}

Test(schedule, a_late_world_slips_without_a_burst) {
    cw_schedule schedule = {0};
    const cw_hosted *world = add_world(&schedule, 100);
    cw_schedule_entry *next = cw_schedule_next(&schedule, 0);
    cw_schedule_advance(next, 500 * MS, 501 * MS); // the machine stalled
    cr_assert_eq(next->deadline, 510 * MS);
    cw_schedule_advance(next, 510 * MS, 545 * MS); // the tick was long
    cr_assert_eq(next->deadline, 545 * MS);
    cr_assert_eq(world->overruns, 2);
    clear(&schedule);
}

Test(schedule, a_pause_is_not_made_up_for) {
    cw_schedule schedule = {0};
    cw_hosted *world = add_world(&schedule, 100);
    cr_assert_not_null(cw_schedule_next(&schedule, 0));
    world->paused = true;
    cr_assert_null(cw_schedule_next(&schedule, MS));
    world->paused = false;
    cr_assert_eq(cw_schedule_next(&schedule, 900 * MS)->deadline, 910 * MS);
    clear(&schedule);
}
