#include "core/world/fixture.h"
#include "world/api/inspect.h"

static const char wheel[] = TEST_JSON({
    "think" : {"every" : 0},
    "machines" : {
        "wheel" : {
            "states" : {
                "s0" : {"transitions" : [ {"to" : "s1"} ]},
                "s1" : {"transitions" : [ {"to" : "s2"} ]},
                "s2" : {"transitions" : [ {"to" : "s0"} ]}
            }
        }
    }
});

// The first tick enters s0 and goes on to s1; tick N ends in state N modulo 3.
static void check_ring(const cw_world *world, cw_handle agent, uint32_t length) {
    cw_arena arena = {0};
    uint32_t count = 0;
    const cw_history_report *entries = cw_agent_history(world, agent, &arena, &count);
    uint32_t changes = (uint32_t)cw_world_tick(world) + 1;
    cr_assert_eq(count, changes < length ? changes : length);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t change = changes - count + index;
        cr_assert_eq(entries[index].tick, change ? change : 1);
        cr_assert_eq(entries[index].to[1], '0' + (int)(change % 3));
        cr_assert(change ? entries[index].from[1] == '0' + (int)((change - 1) % 3)
                         : !entries[index].from);
        cr_assert_str_eq(entries[index].cause, change ? "when" : "initial");
    }
    cw_arena_free(&arena);
}

Test(history, keeps_the_latest_entries_in_order_as_the_ring_wraps) {
    const uint32_t lengths[] = {0, 1, 2, 5, 32};
    for (size_t index = 0; index < CW_COUNT_OF(lengths); index++) {
        cw_world_settings settings = cw_world_default_settings();
        settings.history = lengths[index];
        cw_world *world = world_of(wheel, settings);
        cw_handle first = spawn(world, NULL);
        cw_handle second = spawn(world, NULL);
        for (int tick = 0; tick < 140; tick++) {
            cw_world_step(world, NULL);
            check_ring(world, first, lengths[index]);
            check_ring(world, second, lengths[index]);
        }
        cw_world_destroy(world);
    }
}

Test(history, a_new_agent_does_not_inherit_that_of_its_row) {
    cw_world *world = world_of(wheel, cw_world_default_settings());
    cw_handle agent = spawn(world, NULL);
    spawn(world, NULL);
    cw_world_step(world, NULL);
    cw_agents_remove(world, &agent, 1);
    cw_arena arena = {0};
    uint32_t count = 1;
    cw_agent_history(world, spawn(world, NULL), &arena, &count);
    cr_assert_eq(count, 0);
    cw_arena_free(&arena);
    cw_world_destroy(world);
}
