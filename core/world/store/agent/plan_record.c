#include "world/store/agent/plan_record.h"

static size_t bytes_for(const cw_plan *plan) {
    return sizeof *plan +
           plan->count * (sizeof(cw_plan_step) + plan->kept_values * sizeof(cw_value));
}

cw_plan *cw_plan_create(cw_world *world, const cw_brain *brain, uint32_t count) {
    cw_plan head = {.count = count, .kept_values = (uint8_t)brain->kept_values};
    cw_plan *plan = cw_pool_take(&world->pool, bytes_for(&head));
    *plan = head;
    return plan;
}

cw_plan *cw_plan_copy(const cw_plan *plan, cw_arena *arena) {
    return cw_arena_copy(arena, plan, bytes_for(plan));
}

void cw_plan_free(cw_world *world, cw_plan *plan) {
    cw_pool_give(&world->pool, plan, bytes_for(plan));
}

void cw_step_values(const cw_brain *brain, cw_plan *plan, uint32_t step, cw_value *values) {
    const cw_action *action = &brain->actions[plan->steps[step].action];
    for (uint32_t index = 0; index < action->name_count; index++) {
        values[index] = action->has_items ? cw_step_items(plan, step)[index]
                                          : action->names[index].value->constant;
    }
}

void cw_plan_drop(cw_world *world, cw_goal_state *goal_state) {
    if (goal_state->plan) {
        cw_plan_free(world, goal_state->plan);
        goal_state->plan = NULL;
    }
}
