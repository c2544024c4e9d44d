#include "core/world/fixture.h"
#include "world/store/world_state.h"

#include <string.h>

static void expect_fault(const cw_world *world, const char *words) {
    const char *fault = cw_world_validate(world);
    cr_expect(fault && strstr(fault, words), "wanted '%s', got '%s'", words,
              fault ? fault : "none");
}

// Changes a value, expects that to be noticed, and puts the value back.
#define EXPECT_NOTICED(world, place, wrong, words)                                                 \
    do {                                                                                           \
        uint64_t right = (place);                                                                  \
        (place) = (wrong);                                                                         \
        expect_fault(world, words);                                                                \
        (place) = right;                                                                           \
        cr_assert_null(cw_world_validate(world));                                                  \
    } while (0)

Test(validate, notices_each_kind_of_damage) {
    cw_world *world = busy_world(12);
    for (int tick = 0; tick < 40; tick++) {
        cw_world_step(world, NULL);
        cr_assert_null(cw_world_validate(world));
    }
    cw_slot *slot = &world->directory.slots.items[3];
    cw_block *block = slot->block;
    EXPECT_NOTICED(world, slot->lane, 4, "slot");
    EXPECT_NOTICED(world, slot->id.number, 99, "id");
    EXPECT_NOTICED(world, slot->holders, 4, "claimed");
    EXPECT_NOTICED(world, block->awake, ~(cw_lanes)0, "mask");
    EXPECT_NOTICED(world, block->machines[0].active, 0, "mask");
    EXPECT_NOTICED(world, block->memberships.items[0]->members, ~block->alive, "spatial");
    EXPECT_NOTICED(world, block->table->agent_count, 11, "miscounts");
    EXPECT_NOTICED(world, world->pool.taken, world->pool.taken + 1, "pool");
    cw_world_destroy(world);
}
