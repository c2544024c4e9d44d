#include "world/store/worker.h"

#include "world/eval/expr_callbacks.h"
#include "world/store/spatial_index.h"

#include <string.h>

cw_mind *cw_mind_create(cw_world *world) {
    cw_mind *mind = cw_allocate_aligned(sizeof *mind);
    mind->world = world;
    mind->search = cw_search_create();
    mind->cache = cw_plan_cache_create();
    cw_host_install(mind);
    return mind;
}

void cw_mind_destroy(cw_mind *mind) {
    for (size_t depth = 0; depth < mind->frames.count; depth++) {
        cw_query_frame *frame = mind->frames.items[depth];
        CW_FREE_VECTOR(frame->results);
        cw_grid_walk_destroy(frame->walk);
        free(frame);
    }
    CW_FREE_VECTOR(mind->frames);
    CW_FREE_VECTOR(mind->locals);
    CW_FREE_VECTOR(mind->events);
    CW_FREE_VECTOR(mind->intents);
    CW_FREE_VECTOR(mind->searches);
    CW_FREE_VECTOR(mind->traces);
    CW_FREE_VECTOR(mind->touched);
    cw_arena_free(&mind->scratch);
    cw_arena_free(&mind->kept);
    cw_search_destroy(mind->search);
    cw_plan_cache_destroy(mind->cache);
    free(mind);
}

void cw_mind_open(cw_mind *mind, cw_block *block) {
    mind->block = block;
    mind->table = block->table;
    mind->brain = block->table->brain;
    CW_RESERVE(mind->locals, mind->brain->local_count);
    mind->scope.locals = memset(mind->locals.items, 0, mind->brain->local_count * sizeof(cw_value));
    mind->scope.columns = mind->batch.columns = block->columns;
    mind->scope.time = mind->batch.time = cw_seconds_since(mind->world, 0);
    mind->machine = mind->jump = CW_NONE;
    mind->last_ran = mind->elapsed_from = NULL;
    mind->not_before = 0;
    cw_arena_reset(&mind->scratch);
}

cw_mind *cw_mind_turn(cw_mind *mind, cw_handle agent) {
    const cw_slot *slot = cw_living(mind->world, agent);
    cw_mind_open(mind, slot->block);
    cw_mind_focus(mind, slot->lane);
    return mind;
}

cw_mind *cw_mind_for_request(cw_world *world, cw_handle agent) {
    cw_spatial_sync(world);
    world->request_mind->only_looking = false;
    return cw_mind_turn(world->request_mind, agent);
}

cw_mind *cw_mind_for_looking(cw_world *world, cw_handle agent) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    mind->only_looking = true;
    mind->trial_draws = 0;
    return mind;
}
