// What the fuzz targets share. They call the libraries directly: no socket or file is involved.
#pragma once

#include "reader/brain.h"
#include "world/api/agents.h"
#include "world/api/save.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "broken: %s\n", claim);
        abort();
    }
}

// The hash of a few agents of the brain after a few simulated ticks.
static inline uint64_t simulate(const cw_brain *brain, bool scalar) {
    cw_world_settings settings = cw_world_default_settings();
    settings.simulated = true;
    settings.max_nodes = 200;
    settings.max_contexts = 16;
    settings.max_sends = 64;
    cw_world *world = cw_world_create(&settings, &(cw_world_options){.scalar = scalar});
    cw_error error;
    if (cw_world_check_brain(world, brain, &error)) {
        cw_world_put_brain(world, brain);
        for (int i = 0; i < 9; i++) {
            cw_handle agent = cw_agent_spawn(world, brain, NULL);
            cw_vec3 place = cw_place_in_box(world, cw_agent_brain(world, agent), 0,
                                            (cw_vec3){-4, 0, -4}, (cw_vec3){4, 1, 4});
            cw_agent_set(world, agent, CW_POSITION, (cw_value){.vector = place});
        }
    }
    for (int tick = 0; tick < 5; tick++) {
        cw_world_step(world, NULL);
    }
    uint64_t hash = cw_world_hash(world);
    cw_world_destroy(world);
    return hash;
}
