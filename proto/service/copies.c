#include "service/copies.h"

// It is encoded in about a millisecond.
enum { SMALL_WORLD_AGENTS = 1000 };

cw_world_copy *cw_service_copy_world(const cw_service *service, const cw_hosted *world,
                                     cw_copy_purpose purpose) {
    const cw_service_options *options = &service->options;
    bool small = cw_world_agent_count(world->world) <= SMALL_WORLD_AGENTS;
    if (small && !options->world_options.validate) {
        return NULL;
    }
    if (++service->root->copies > CW_MOST_COPIES) {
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
