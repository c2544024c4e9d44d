// One agent in the world's stream. Only what has meaning is written, never what an ended task has
// left in its columns, so that equal worlds give equal streams.
#include "world/pass/think_tiers.h"
#include "world/save/parts.h"
#include "world/store/history.h"
#include "world/store/sparse_state.h"
#include "world/store/tags.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal_failures.h"
#include "world/tasks/plan.h"

typedef struct {
    cw_codec *codec;
    cw_block *block;
    uint32_t lane;
    const cw_table *table;
    const cw_brain *brain;
} row;

static bool code_lane(const row *at, cw_lanes *lanes) {
    bool set = cw_code_bool(at->codec, cw_has_lane(*lanes, at->lane));
    cw_set_lane(lanes, at->lane, set);
    return set;
}

static void code_past(const row *at, int64_t *ticks) {
    ticks[at->lane] = cw_code_past(at->codec, ticks[at->lane]);
}

static void code_word(const row *at, uint32_t *words) {
    words[at->lane] = (uint32_t)cw_code_number(at->codec, words[at->lane], UINT32_MAX);
}

static bool code_index(const row *at, uint16_t *index, uint32_t count) {
    *index = (uint16_t)cw_code_optional(at->codec, cw_widen(*index), count);
    return *index != CW_UNSET;
}

static void code_column(const row *at, unsigned char *column, cw_type type) {
    cw_value value = cw_code_value(at->codec, type, cw_column_load(column, type.kind, at->lane));
    if (at->codec->reading) {
        cw_column_store(column, type.kind, at->lane, value);
    }
}

static void code_facts(const row *at) {
    for (uint32_t index = 0; index < at->brain->fact_count; index++) {
        const cw_fact *fact = &at->brain->facts[index];
        unsigned char *column = at->block->columns + fact->offset;
        code_column(at, column, fact->type);
        if (fact->type.kind == CW_INT || fact->type.kind == CW_NUMBER) {
            double number = cw_column_load(column, fact->type.kind, at->lane).number;
            cw_codec_require(at->codec, number >= fact->min && number <= fact->max);
        }
    }
    uint32_t count = (uint32_t)at->codec->world->tag_names.count;
    uint32_t tag = cw_tag_next_held(at->block, at->lane, 0);
    while ((tag = cw_code_optional(at->codec, tag, count)) != CW_NONE) {
        cw_tag_set(at->block, at->lane, tag, true);
        tag = cw_tag_next_held(at->block, at->lane, tag + 1);
    }
}

static void code_deciders(const row *at) {
    cw_block *block = at->block;
    for (uint32_t index = 0; index < at->brain->machine_count; index++) {
        cw_machine_columns *columns = &block->machines[index];
        if (code_index(at, &columns->state[at->lane], at->brain->machines[index].state_count)) {
            columns->active |= cw_lane_bit(at->lane);
            code_past(at, columns->entered.lane);
        }
    }
    for (uint32_t index = 0; index < at->brain->utility_count; index++) {
        cw_choice_columns *columns = &block->choices[index];
        if (code_index(at, &columns->option[at->lane], at->brain->utilities[index].option_count)) {
            columns->active |= cw_lane_bit(at->lane);
            columns->score[at->lane] = cw_code_real(at->codec, columns->score[at->lane]);
            code_past(at, columns->started.lane);
        }
    }
    for (uint32_t index = 0; index < at->table->penalty_count; index++) {
        cw_penalty_columns *columns = &block->penalties[index];
        columns->amount[at->lane] = cw_code_real(at->codec, columns->amount[at->lane]);
        code_past(at, columns->since.lane);
    }
    for (uint32_t index = 0; index < at->table->timer_count; index++) {
        code_past(at, block->timers[index].lane);
    }
    for (uint32_t local = at->brain->first_binding; local < at->brain->local_count; local++) {
        code_column(at, block->bindings + at->table->binding_offsets[local],
                    at->brain->locals[local].type);
    }
}

static void code_tiers(const row *at) {
    cw_tier_columns *tiering = at->block->tiering;
    code_lane(at, &tiering->pending);
    code_lane(at, &tiering->forced_awake);
    uint32_t tier =
        cw_code_optional(at->codec, cw_tier_of(at->block, at->lane), at->table->tiers.count);
    if (tier != CW_NONE) {
        tiering->tiers[tier] |= cw_lane_bit(at->lane);
    }
}

static void code_epoch(const row *at) {
    if (at->codec->hashing) {
        return;
    }
    cw_world *world = at->codec->world;
    uint32_t *index = &at->block->actions->epoch[at->lane];
    uint64_t epoch = cw_code_bits(at->codec, world->epochs.items[*index]);
    if (at->codec->reading && world->epochs.items[world->epochs.count - 1] != epoch) {
        cw_world_set_epoch(world, epoch);
    }
    *index = at->codec->reading ? (uint32_t)world->epochs.count - 1 : *index;
}

static void code_aim(const row *at, const cw_action *action) {
    cw_aim_columns *aims = at->block->aims;
    if (action->target_type.kind == CW_AGENT) {
        aims->target[at->lane] = cw_code_handle(at->codec, aims->target[at->lane]);
    }
    aims->destination[at->lane] = cw_code_vector(at->codec, aims->destination[at->lane]);
    aims->range[at->lane] = cw_narrow(cw_code_real(at->codec, aims->range[at->lane]));
    cw_codec_require(at->codec, aims->range[at->lane] >= 0);
    code_lane(at, &at->block->walking);
}

static void code_action(const row *at) {
    cw_action_columns *columns = at->block->actions;
    uint32_t lane = at->lane;
    if (!code_index(at, &columns->action[lane], at->brain->action_count)) {
        return;
    }
    columns->outcome[lane] = (uint8_t)cw_code_number(at->codec, columns->outcome[lane], CW_TIMEOUT);
    if (columns->outcome[lane]) {
        return;
    }
    at->block->running |= cw_lane_bit(lane);
    code_epoch(at);
    code_word(at, columns->duration);
    code_word(at, columns->timeout);
    code_past(at, columns->started);
    columns->deadline[lane] = cw_code_future(at->codec, columns->deadline[lane]);
    code_lane(at, &at->block->finishing);
    if (at->brain->actions[columns->action[lane]].has_target) {
        code_aim(at, &at->brain->actions[columns->action[lane]]);
    }
}

static void code_plan(const row *at, cw_goal_state *goal_state) {
    cw_codec *codec = at->codec;
    uint32_t count = (uint32_t)cw_code_count(codec, goal_state->plan ? goal_state->plan->count : 0);
    if (!count) {
        return;
    }
    if (codec->reading) {
        goal_state->plan = cw_plan_create(codec->world, count);
    }
    cw_plan *plan = goal_state->plan;
    const cw_domain *domain = *cw_table_domain(at->table, goal_state->planner, goal_state->goal);
    goal_state->signature = cw_code_bits(codec, goal_state->signature);
    plan->cost = cw_code_real(codec, plan->cost);
    plan->step = (uint32_t)cw_code_number(codec, plan->step, count - 1);
    plan->expanded = (uint32_t)cw_code_number(codec, plan->expanded, UINT32_MAX);
    for (uint32_t step = 0; step < count; step++) {
        uint32_t *action = &cw_plan_actions(plan)[step];
        *action = (uint32_t)cw_code_number(codec, *action, UINT32_MAX);
        cw_plan_costs(plan)[step] = cw_code_real(codec, cw_plan_costs(plan)[step]);
        cw_plan_targets(plan)[step] = cw_code_handle(codec, cw_plan_targets(plan)[step]);
        cw_codec_require(codec,
                         !codec->reading || cw_indexes_contain(cw_domain_actions(domain), *action));
    }
}

static bool code_goal(const row *at, uint16_t *planner, uint16_t *goal) {
    if (!code_index(at, goal, at->brain->goal_count)) {
        return false;
    }
    code_index(at, planner, at->brain->planner_count);
    return cw_codec_require(at->codec, *cw_table_domain(at->table, *planner, *goal) != NULL);
}

static void code_goal_state(const row *at) {
    cw_goal_state *goal_state = &at->block->goal_states[at->lane];
    goal_state->flags = (uint8_t)cw_code_number(at->codec, goal_state->flags, CW_GOAL_FLAGS);
    if (code_goal(at, &goal_state->planner, &goal_state->goal)) {
        code_plan(at, goal_state);
    }
    if (code_goal(at, &goal_state->sought_planner, &goal_state->sought_goal)) {
        goal_state->job = (uint32_t)cw_code_number(at->codec, goal_state->job, UINT32_MAX);
    }
}

static uint32_t subject_count(const cw_brain *brain, uint32_t kind) {
    switch (kind) {
    case CW_WAIVE_REQUIRES:
    case CW_DISABLE_ACTION:
    case CW_SPARSE_RESTING:
        return brain->action_count;
    case CW_SPARSE_BIAS:
        return brain->utility_count;
    case CW_SPARSE_EVENT:
    case CW_SPARSE_FIELD:
        return brain->event_count;
    case CW_SPARSE_CACHE:
    case CW_SPARSE_RESULT:
        return brain->query_count;
    default:
        return brain->goal_count;
    }
}

static void code_failure(const row *at, cw_sparse_item *item) {
    cw_codec *codec = at->codec;
    uint32_t planner = cw_failure_planner(item);
    bool known = planner == CW_UNSET || planner < at->brain->planner_count;
    cw_codec_require(codec, known && *cw_table_domain(at->table, planner, item->subject));
    item->failure.retry_digest = cw_code_bits(codec, item->failure.retry_digest);
    item->failure.reasons = (uint32_t)cw_code_number(codec, item->failure.reasons, UINT32_MAX);
    item->failure.status = (uint32_t)cw_code_number(codec, item->failure.status, CW_PLAN_BUDGET);
}

static void code_sparse_item(const row *at, cw_sparse_item *item) {
    cw_codec *codec = at->codec;
    const cw_brain *brain = at->brain;
    item->kind = (uint16_t)cw_code_number(codec, item->kind, CW_SPARSE_KINDS - 1);
    item->subject = (uint16_t)cw_code_number(codec, item->subject, UINT16_MAX);
    item->detail = (uint32_t)cw_code_number(codec, item->detail, INT32_MAX);
    item->tick = cw_code_future(codec, item->tick);
    if (!cw_codec_require(codec, item->subject < subject_count(brain, item->kind))) {
        return;
    }
    if (item->kind == CW_SPARSE_NO_PLAN) {
        code_failure(at, item);
    } else if (item->kind == CW_SPARSE_PRIORITY) {
        item->value.number = cw_code_real(codec, item->value.number);
    } else if (item->kind == CW_SPARSE_BIAS) {
        cw_codec_require(codec, item->detail < brain->utilities[item->subject].option_count);
        item->bias.amount = cw_code_real(codec, item->bias.amount);
        item->bias.seconds = cw_code_real(codec, item->bias.seconds);
    } else if (item->kind == CW_SPARSE_RESULT) {
        item->value = cw_code_value(codec, brain->queries[item->subject].type, item->value);
    } else if (item->kind == CW_SPARSE_FIELD &&
               cw_codec_require(codec, item->detail < brain->events[item->subject].field_count)) {
        cw_type type = brain->events[item->subject].fields[item->detail].fact.type;
        item->value = cw_code_value(codec, type, item->value);
    }
}

static void code_sparse_state(const row *at) {
    cw_sparse_state *sparse = at->block->thoughts->sparse[at->lane];
    size_t count = cw_code_count(at->codec, sparse ? sparse->count : 0);
    for (size_t index = 0; index < count && !at->codec->failed; index++) {
        code_sparse_item(at, sparse ? &sparse->items[index]
                                    : cw_sparse_add(at->block, at->lane, 0, 0, 0));
    }
}

static void code_history(const row *at) {
    cw_codec *codec = at->codec;
    size_t count = cw_code_count(codec, cw_history_count(at->block, at->lane));
    for (uint32_t index = 0; index < count && !codec->failed; index++) {
        cw_history_entry record =
            codec->reading ? (cw_history_entry){0} : cw_history_at(at->block, at->lane, index);
        record.kind = (cw_history_kind)cw_code_number(codec, record.kind, CW_HISTORY_PLAN_FAILED);
        record.tick = cw_code_past(codec, record.tick);
        record.task = (uint32_t)cw_code_number(codec, record.task, UINT16_MAX);
        record.from = cw_code_optional(codec, record.from, UINT16_MAX);
        record.to = cw_code_optional(codec, record.to, UINT16_MAX);
        record.cause = (uint32_t)cw_code_number(codec, record.cause, UINT32_MAX);
        if (codec->reading &&
            cw_codec_require(codec, cw_history_entry_is_sound(at->brain, &record))) {
            cw_history_append(at->block, at->lane, record);
        }
    }
}

// Nothing may run that its parent does not: the tasks rely on that.
static bool tasks_are_rooted(const row *at) {
    const cw_block *block = at->block;
    uint32_t rooted = 0;
    uint32_t running = 0;
    const cw_task *leaf = NULL;
    for (uint32_t root = 0; root < at->brain->roots.count; root++) {
        for (uint32_t task = at->brain->roots.items[root]; task != CW_NONE;
             task = cw_task_beneath(block, at->lane, task)) {
            const cw_task *entry = &at->brain->tasks[task];
            leaf = entry->kind < CW_TASK_UTILITY ? entry : leaf;
            rooted += entry->kind == CW_TASK_MACHINE &&
                      cw_has_lane(block->machines[entry->index].active, at->lane);
            rooted += entry->kind == CW_TASK_UTILITY &&
                      cw_has_lane(block->choices[entry->index].active, at->lane);
        }
    }
    for (uint32_t index = 0; index < at->brain->machine_count; index++) {
        running += cw_has_lane(block->machines[index].active, at->lane);
    }
    for (uint32_t index = 0; index < at->brain->utility_count; index++) {
        running += cw_has_lane(block->choices[index].active, at->lane);
    }
    const cw_goal_state *goal_state = block->goal_states ? &block->goal_states[at->lane] : NULL;
    if (goal_state && goal_state->goal != CW_UNSET) {
        uint32_t parent = goal_state->planner == CW_UNSET
                              ? at->brain->goals[goal_state->goal].task
                              : at->brain->planners[goal_state->planner].task;
        return running <= rooted && leaf == &at->brain->tasks[parent];
    }
    uint32_t action = block->actions ? block->actions->action[at->lane] : CW_UNSET;
    return running <= rooted &&
           (action == CW_UNSET || leaf == &at->brain->tasks[at->brain->actions[action].task]);
}

void cw_code_row(cw_codec *codec, cw_block *block, uint32_t lane) {
    row at = {codec, block, lane, block->table, block->table->brain};
    code_facts(&at);
    code_word(&at, block->runs);
    if (!block->thoughts) {
        return;
    }
    code_lane(&at, &block->awake);
    code_lane(&at, &block->woken);
    if (block->tiering) {
        code_tiers(&at);
    }
    code_past(&at, block->thoughts->thought.lane);
    code_word(&at, block->thoughts->draws);
    code_deciders(&at);
    if (block->actions) {
        code_action(&at);
    }
    if (block->goal_states) {
        code_goal_state(&at);
    }
    code_sparse_state(&at);
    code_history(&at);
    if (codec->reading && !codec->failed) {
        cw_codec_require(codec, tasks_are_rooted(&at));
    }
}
