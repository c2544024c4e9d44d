// What the tests of the world share.
#pragma once

#include "base/random.h"
#include "support/brains.h"
#include "support/busy_brain.h"
#include "world/api/agents.h"

#include <criterion/criterion.h>

// A world that holds one brain.
static inline cw_world *world_of(const char *json, cw_world_settings settings) {
    cw_world *world = cw_world_create(&settings, &(cw_world_options){0});
    const cw_brain *brain = test_brain(json);
    cw_world_put_brain(world, brain);
    cw_brain_release(brain);
    return world;
}

static inline cw_handle spawn(cw_world *world, const cw_id *id) {
    size_t agents = 0;
    return cw_agent_spawn(world, cw_world_brain_at(world, 0, &agents), id);
}

static inline cw_world *busy_world(int agents) {
    cw_world_settings settings = cw_world_default_settings();
    settings.simulated = true;
    settings.plan_budget = 4000;
    cw_world *world = world_of(busy_brain, settings);
    for (int index = 0; index < agents; index++) {
        cw_handle agent = spawn(world, NULL);
        cw_vec3 place = cw_place_in_box(world, cw_agent_brain(world, agent), 0, (cw_vec3){0},
                                        (cw_vec3){3, 0, 3});
        cw_agent_set(world, agent, CW_POSITION, (cw_value){.vector = place});
    }
    return world;
}

static inline uint32_t roll(uint64_t *draws, uint32_t sides) {
    return (uint32_t)(cw_mix(++*draws) % sides);
}
