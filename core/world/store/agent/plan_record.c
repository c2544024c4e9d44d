#include "world/store/agent/plan_record.h"

static size_t bytes_for(uint32_t count) {
    return sizeof(cw_plan) + count * sizeof(cw_plan_step);
}

cw_plan *cw_plan_create(cw_world *world, uint32_t count) {
    cw_plan *plan = cw_pool_take(&world->pool, bytes_for(count));
    *plan = (cw_plan){.count = count};
    return plan;
}

cw_plan *cw_plan_copy(const cw_plan *plan, cw_arena *arena) {
    return cw_arena_copy(arena, plan, bytes_for(plan->count));
}

void cw_plan_free(cw_world *world, cw_plan *plan) {
    cw_pool_give(&world->pool, plan, bytes_for(plan->count));
}

void cw_plan_drop(cw_world *world, cw_goal_state *goal_state) {
    if (goal_state->plan) {
        cw_plan_free(world, goal_state->plan);
        goal_state->plan = NULL;
    }
}
