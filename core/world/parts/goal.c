// An agent's active goal, its plan, and the search that it waits for.
#include "world/parts/part.h"
#include "world/store/agent/plan_record.h"

static size_t size(const cw_table *table) {
    return table->has_goals ? CW_LANES * sizeof(cw_goal_state) : 0;
}

static void reset(cw_block *block, uint32_t lane) {
    block->goal_states[lane] = (cw_goal_state){
        .goal = CW_UNSET, .planner = CW_UNSET, .sought_goal = CW_UNSET, .sought_planner = CW_UNSET};
}

static void release(cw_block *block, uint32_t lane) {
    cw_plan_drop(block->table->world, &block->goal_states[lane]);
}

// Format 1 kept the agent that a step aimed at, and no point: that step finds one when it starts.
static void code_step(cw_codec *codec, const cw_brain *brain, const cw_domain *domain,
                      cw_plan_step *step) {
    if (codec->reading) {
        *step = (cw_plan_step){0};
    }
    CW_CODE(cw_code_word, codec, step->action);
    CW_CODE(cw_code_real, codec, step->cost);
    if (codec->reading &&
        !cw_codec_require(codec, cw_indexes_contain(cw_domain_actions(domain), step->action))) {
        return;
    }
    const cw_action *action = &brain->actions[step->action];
    if (codec->version < 2) {
        cw_handle agent = cw_code_handle(codec, 0);
        step->bound = agent && action->has_target && action->target_type.kind == CW_AGENT;
        step->target = cw_agent_value(step->bound ? agent : 0);
        return;
    }
    if (action->has_target) {
        CW_CODE(cw_code_bool, codec, step->bound);
    }
    if (step->bound) {
        cw_value target = cw_code_value(codec, action->target_type, step->target);
        if (codec->reading) {
            step->target = target;
        }
    }
}

static void code_items(cw_codec *codec, const cw_action *action, cw_value *items) {
    for (uint32_t index = 0; action->has_items && index < action->name_count; index++) {
        cw_value given = codec->reading ? (cw_value){.vector = {0}} : items[index];
        cw_value item = cw_code_value(codec, action->names[index].value->type, given);
        if (codec->reading) {
            items[index] = item;
        }
    }
}

static void code_plan(cw_codec *codec, const cw_table *table, cw_goal_state *state) {
    uint32_t count = (uint32_t)cw_code_count(codec, state->plan ? state->plan->count : 0);
    if (!count) {
        return;
    }
    if (codec->reading) {
        state->plan = cw_plan_create(codec->world, table->brain, count);
    }
    cw_plan *plan = state->plan;
    assert(plan);
    const cw_domain *domain = // a copy of the world may be written after its level has gone
        codec->reading ? cw_table_domain(table, state->planner, state->goal) : NULL;
    CW_CODE(cw_code_bits, codec, state->signature);
    CW_CODE(cw_code_real, codec, plan->cost);
    CW_CODE(cw_code_number, codec, plan->step, count - 1);
    CW_CODE(cw_code_word, codec, plan->expanded);
    if (codec->version >= 2) {
        CW_CODE(cw_code_bool, codec, plan->optimal);
    }
    for (uint32_t step = 0; step < count; step++) {
        code_step(codec, table->brain, domain, &plan->steps[step]);
        if (!codec->failed) {
            code_items(codec, &table->brain->actions[plan->steps[step].action],
                       cw_step_items(plan, step));
        }
    }
}

// Returns whether there is a goal.
static bool code_goal(cw_codec *codec, const cw_table *table, uint16_t *planner, uint16_t *goal) {
    if (!cw_code_index(codec, goal, table->brain->goal_count)) {
        return false;
    }
    cw_code_index(codec, planner, table->brain->planner_count);
    return cw_codec_require(codec, cw_table_pursues(table, *planner, *goal));
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_goal_state *state = &block->goal_states[lane];
    CW_CODE(cw_code_number, codec, state->flags, CW_GOAL_FLAGS);
    if (code_goal(codec, block->table, &state->planner, &state->goal)) {
        code_plan(codec, block->table, state);
    }
    if (code_goal(codec, block->table, &state->sought_planner, &state->sought_goal)) {
        CW_CODE(cw_code_word, codec, state->job);
    }
}

// The plan stays behind: the new version may have a cheaper one, or none.
static void migrate(const cw_migration *move) {
    const cw_goal_state *old = &move->old->goal_states[move->old_lane];
    cw_goal_state *state = &move->block->goal_states[move->lane];
    state->flags = old->flags & (CW_GOAL_FLAG_ACTIVATED | CW_GOAL_FLAG_QUEUED);
    if (old->goal != CW_UNSET) {
        state->flags |= CW_GOAL_FLAG_FORCED;
        state->goal = (uint16_t)cw_map_task(move->map, CW_TASK_GOAL, old->goal);
        if (old->planner != CW_UNSET) {
            state->planner = (uint16_t)cw_map_task(move->map, CW_TASK_PLANNER, old->planner);
        }
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const cw_goal_state *state = &block->goal_states[lane];
    if (state->plan && (state->goal == CW_UNSET || state->plan->step >= state->plan->count)) {
        return "a plan has no goal, or no step left";
    }
    return NULL;
}

static size_t records(const cw_block *block, uint32_t lane) {
    return block->goal_states[lane].plan != NULL;
}

static void copy(cw_block *block, cw_arena *arena) {
    CW_EACH_LANE (lane, block->alive) {
        cw_prefetch(block->goal_states[lane].plan);
    }
    CW_EACH_LANE (lane, block->alive) {
        cw_plan **plan = &block->goal_states[lane].plan;
        *plan = *plan ? cw_plan_copy(*plan, arena) : NULL;
    }
}

const cw_part cw_goal_states_part = {
    .size = size,
    .reset = reset,
    .release = release,
    .code = code,
    .copy = copy,
    .migrate = migrate,
    .validate = validate,
    .records = records,
};
