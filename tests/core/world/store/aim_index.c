#include "core/world/fixture.h"
#include "world/store/world_state.h"

// A save can hold such a handle, which reads as an agent that has gone.
Test(aim_index, a_target_beyond_the_slots_is_passed_over) {
    cw_world *world = busy_world(12);
    cw_block *block = world->directory.slots.items[0].block;
    for (int tick = 0; tick < 100 && __builtin_popcountll(block->running) < 2; tick++) {
        cw_world_step(world, NULL);
    }
    cr_assert_geq(__builtin_popcountll(block->running), 2);
    CW_EACH_LANE (lane, block->running) {
        block->aims->target[lane] = (cw_handle)1 << CW_SLOT_BITS | CW_SLOT_MASK;
    }
    cw_block_mark_targeted(block);
    cw_handle removed = block->handle[0];
    cw_agents_remove(world, &removed, 1);
    cr_expect_eq(cw_world_agent_count(world), 11);
    cr_expect_eq(world->aim_index.aimers.count, 0);
    cw_world_destroy(world);
}
