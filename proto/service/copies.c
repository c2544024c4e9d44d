#include "service/copies.h"

#include "world/api/costs.h"

enum {
    SMALL_WORLD_AGENTS = 1000, // it is encoded in about a millisecond
    MOST_COPIES = 4,           // which bounds their memory
};

bool cw_has_room_to_copy(const cw_service *service, const cw_hosted *world, uint32_t copies) {
    cw_memory_budget *memory = service->options.memory;
    uint64_t bytes = cw_world_bytes_of_agents(world->world) * copies;
    cw_error error;
    bool room = cw_memory_reserve(memory, CW_MEMORY_BRIEF, bytes, "a copy", &error);
    cw_memory_release(memory, room ? bytes : 0);
    return room;
}

bool cw_is_worth_copying(const cw_hosted *world) {
    return cw_world_agent_count(world->world) > SMALL_WORLD_AGENTS;
}

cw_world_copy *cw_service_copy_world(const cw_service *service, const cw_hosted *world,
                                     cw_copy_purpose purpose) {
    const cw_service_options *options = &service->options;
    bool small = !cw_is_worth_copying(world);
    if ((small && !options->world_options.validate) || !cw_has_room_to_copy(service, world, 1)) {
        return NULL;
    }
    if (++service->root->copies > MOST_COPIES) {
        service->root->copies--;
        return NULL;
    }
    return cw_world_copy_take(world->world, purpose, options->host.parallel);
}

void cw_service_free_copy(cw_service *root, cw_world_copy *copy) {
    if (copy) {
        cw_world_copy_free(copy);
        root->copies--;
    }
}
