#include "world/tasks/action.h"

#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/motion/bodies.h"
#include "world/motion/movement.h"
#include "world/store/failed_targets.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/params.h"
#include "world/tasks/plan.h"
#include "world/tasks/reservations.h"
#include "world/tasks/utility.h"

#include <assert.h>
#include <string.h>

static const cw_action *current_action(const cw_worker *worker) {
    return &worker->brain->actions[worker->block->actions->action[worker->lane]];
}

static bool aims_at(const cw_action *action, cw_kind kind) {
    return action->has_target && action->target_type.kind == kind;
}

void cw_action_aim(cw_worker *worker) {
    const cw_action *action = current_action(worker);
    const cw_aim_columns *aims = worker->block->aims;
    cw_value *target = &worker->scope.locals[CW_LOCAL_TARGET];
    if (aims_at(action, CW_VEC3)) {
        target->vector = aims->destination[worker->lane];
    } else {
        *target = cw_agent_value(action->has_target ? aims->target[worker->lane] : 0);
    }
}

cw_run cw_run_of(const cw_block *block, uint32_t lane) {
    return (cw_run){block->table->world->epochs.items[block->actions->epoch[lane]],
                    block->serial[lane], block->runs[lane]};
}

static void put_param(cw_field *fields, uint32_t *count, cw_field param) {
    uint32_t place = 0;
    while (place < *count && strcmp(fields[place].name, param.name) != 0) {
        place++;
    }
    fields[place] = param;
    *count += place == *count;
}

typedef struct {
    cw_worker *worker;
    cw_arena *arena;
    cw_channels channel;
    cw_field *fields;
    uint32_t count;
} inheritance;

// Whatever runs beside the action, and not above it, has no use for its channel.
static void inherit(void *context, const cw_params *params, uint32_t task) {
    inheritance *found = context;
    const cw_worker *worker = found->worker;
    if (task == CW_NONE || !(worker->brain->tasks[task].channels & found->channel)) {
        return;
    }
    for (uint32_t index = 0; index < params->count; index++) {
        const cw_param *param = &params->items[index];
        cw_external_value value =
            cw_external_kept(worker->world, found->arena, worker->brain->locals[param->local].type,
                             worker->scope.locals[param->local]);
        put_param(found->fields, &found->count, (cw_field){param->name, value});
    }
}

// The params of the options, states and nodes above the action, with room for its own.
static cw_field *inherit_params(cw_worker *worker, cw_arena *arena, uint32_t *count) {
    const cw_brain *brain = worker->brain;
    const cw_action *action = current_action(worker);
    uint32_t room = action->param_count + brain->local_count - brain->first_binding;
    inheritance found = {worker, arena, brain->tasks[action->task].channels,
                         CW_NEW(arena, cw_field, room), 0};
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(worker, utility);
        if (option) {
            inherit(&found, &(cw_params){.items = option->params, .count = option->param_count},
                    option->run);
        }
    }
    cw_params_visit(worker, inherit, &found);
    *count = found.count;
    return found.fields;
}

// Params are evaluated even without an event to fill in: listening must not change the run.
static void read_params(cw_worker *worker, cw_arena *arena, cw_event *start) {
    const cw_action *action = current_action(worker);
    uint32_t count = 0;
    cw_field *fields = start ? inherit_params(worker, arena, &count) : NULL;
    for (uint32_t index = 0; index < action->param_count; index++) {
        const cw_param *param = &action->params[index];
        cw_value value = cw_evaluate(param->value, &worker->scope);
        if (param->local != CW_NONE && !worker->read_only) {
            cw_worker_bind(worker, param->local, value);
        }
        if (start) {
            cw_external_value external =
                cw_external_kept(worker->world, arena, param->value->type, value);
            put_param(fields, &count, (cw_field){param->name, external});
        }
    }
    if (start) {
        start->action.params = (cw_fields){fields, count};
    }
}

void cw_action_describe(cw_worker *worker, cw_arena *arena, cw_event *start) {
    const cw_action *action = current_action(worker);
    start->action.run = cw_run_of(worker->block, worker->lane);
    start->action.has_position = action->has_target;
    if (action->has_target) {
        start->action.position = worker->block->aims->destination[worker->lane];
    }
    if (aims_at(action, CW_AGENT)) {
        start->action.target = cw_external_kept(worker->world, arena, action->target_type,
                                                worker->scope.locals[CW_LOCAL_TARGET]);
    }
    read_params(worker, arena, start);
}

static uint32_t ticks_of(cw_worker *worker, const cw_expr *seconds) {
    return seconds ? cw_ticks_of(worker->world, cw_evaluate_number(seconds, &worker->scope)) : 0;
}

// The action and its target are in their columns, and the target in the scope.
static void begin(cw_worker *worker) {
    cw_block *block = worker->block;
    cw_action_columns *columns = block->actions;
    uint32_t lane = worker->lane;
    const cw_action *action = current_action(worker);
    block->running |= cw_lane_bit(lane);
    block->runs[lane]++;
    columns->epoch[lane] = (uint32_t)worker->world->epochs.count - 1;
    columns->started[lane] = worker->world->tick;
    worker->counters.actions_started++;

    cw_event *event = cw_post_event(worker, CW_EVENT_ACTION_START, action->name);
    if (event) {
        cw_action_describe(worker, &worker->kept, event);
    } else {
        read_params(worker, NULL, NULL);
    }
    columns->duration[lane] = ticks_of(worker, action->duration);
    columns->timeout[lane] = ticks_of(worker, action->timeout);
    if (action->has_target) {
        double range = cw_evaluate_number(action->range, &worker->scope);
        block->aims->range[lane] = cw_narrow(cw_max(range, cw_bodies_least_range(block, lane)));
    }
    cw_movement_begin(block, lane, action);
    cw_run_statements(worker, action->on_start);
}

bool cw_action_start(cw_worker *worker, uint32_t index, const cw_value *planned) {
    assert(!cw_is_acting(worker) && !worker->read_only);
    cw_offer offer;
    if (cw_action_assess_planned(worker, index, planned, &offer) != CW_ACTION_READY) {
        return false;
    }
    cw_block *block = worker->block;
    const cw_action *action = &worker->brain->actions[index];
    block->actions->action[worker->lane] = (uint16_t)index;
    block->actions->outcome[worker->lane] = 0;
    if (block->aims) {
        block->aims->target[worker->lane] =
            aims_at(action, CW_AGENT) ? cw_value_agent(offer.target) : 0;
        block->aims->destination[worker->lane] = offer.position;
    }
    if (aims_at(action, CW_AGENT)) {
        cw_block_mark_targeted(cw_living(worker->world, cw_value_agent(offer.target))->block);
    }
    if (action->claims || cw_plan_lacks_claims(worker)) {
        block->claiming |= cw_lane_bit(worker->lane);
        cw_defer(worker, CW_DEFER_CLAIM, worker->scope.self);
    } else {
        begin(worker);
    }
    return true;
}

const cw_action *cw_waiting_action(const cw_worker *worker, cw_handle *target) {
    if (!cw_worker_in(worker, worker->block->claiming)) {
        return NULL;
    }
    *target = worker->block->aims->target[worker->lane];
    return current_action(worker);
}

void cw_action_begin_claimed(cw_worker *worker) {
    cw_block *block = worker->block;
    cw_set_lane(&block->claiming, worker->lane, false);
    uint32_t fact = current_action(worker)->claim_fact;
    if (fact != CW_NONE) {
        cw_write_fact(block, worker->lane, fact, cw_agent_value(block->aims->target[worker->lane]));
    }
    cw_action_aim(worker);
    begin(worker);
}

void cw_action_rest(cw_worker *worker, uint32_t action) {
    uint32_t ticks = cw_ticks_of(worker->world, worker->brain->actions[action].retry_after);
    // A request falls after its tick, and the rest counts from the next, when the end is told.
    int64_t ended = worker->world->tick + (worker->stage == CW_STAGE_REQUEST);
    if (ticks) {
        cw_sparse_put(worker, CW_SPARSE_RESTING, action, 0)->tick = ended + ticks;
    }
}

// Only a query or an option's `for` could give the action another target next time.
static void remember_outcome(cw_worker *worker, cw_result result) {
    bool failed = result == CW_FAILED || result == CW_TIMEOUT;
    if (!failed && !(result == CW_DONE && cw_worker_in(worker, worker->block->has_sparse))) {
        return;
    }
    const cw_action *action = current_action(worker);
    if (!action->has_target || (action->target && action->target->op != CW_OP_LOCAL)) {
        return;
    }
    const cw_action_columns *columns = worker->block->actions;
    cw_action_aim(worker);
    cw_value target = worker->scope.locals[CW_LOCAL_TARGET];
    if (failed) {
        int64_t spent = worker->world->tick - columns->started[worker->lane] +
                        cw_ticks_of(worker->world, action->retry_after);
        cw_target_failed(worker, columns->action[worker->lane], target, spent);
    } else {
        cw_target_succeeded(worker, columns->action[worker->lane], target);
    }
}

static void run_on_end(cw_worker *worker, const cw_action *action, cw_result result) {
    cw_action_aim(worker);
    worker->scope.locals[CW_LOCAL_RESULT].number = result;
    cw_run_statements(worker, action->on_end);
    worker->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
}

void cw_action_end(cw_worker *worker, cw_result result) {
    assert(cw_running_action(worker) && !worker->read_only);
    cw_block *block = worker->block;
    uint32_t lane = worker->lane;
    const cw_action *action = current_action(worker);
    if (result == CW_DONE) {
        cw_plan_before_effects(worker);
        cw_action_aim(worker);
        result = cw_apply_effects(worker, action->effects) ? CW_DONE : CW_FAILED;
    }
    cw_event *event = cw_post_event(worker, CW_EVENT_ACTION_END, action->name);
    if (event) {
        event->action.run = cw_run_of(block, lane);
        event->action.result = result;
    }
    worker->counters.actions_ended[result]++;
    cw_set_lane(&block->running, lane, false);
    cw_movement_end(block, lane);
    cw_release_unneeded(worker);
    remember_outcome(worker, result);
    if (result == CW_FAILED || result == CW_TIMEOUT) {
        cw_action_rest(worker, block->actions->action[lane]);
    }
    cw_task_ended(worker, action->task);
    bool was_a_step = cw_plan_step_ended(worker, result);
    if (action->on_end.count) {
        run_on_end(worker, action, result);
    }
    if (was_a_step) {
        block->actions->action[lane] = CW_UNSET;
    } else {
        block->actions->outcome[lane] = (uint8_t)result;
    }
}

void cw_action_cancel(cw_worker *worker) {
    if (!worker->block->actions) {
        return;
    }
    if (cw_running_action(worker)) {
        cw_action_end(worker, CW_CANCELLED);
    }
    cw_set_lane(&worker->block->claiming, worker->lane, false);
    worker->block->actions->action[worker->lane] = CW_UNSET;
    worker->block->actions->outcome[worker->lane] = 0;
}

bool cw_action_upkeep(cw_worker *worker) {
    const cw_action *action = cw_running_action(worker);
    if (!action) {
        return true;
    }
    uint32_t index = worker->block->actions->action[worker->lane];
    cw_action_aim(worker);
    worker->not_before = worker->block->actions->started[worker->lane];
    cw_run_statements(worker, action->on_think);
    worker->not_before = 0;
    if (!cw_worker_holds(worker, action->keeps)) {
        cw_action_end(worker, CW_CANCELLED);
    } else if (action->until && cw_worker_holds(worker, action->until)) {
        if (action->effects.count && !worker->table->private_actions[index]) {
            cw_defer(worker, CW_DEFER_END, worker->scope.self)->result = CW_DONE;
            return false;
        }
        cw_action_end(worker, CW_DONE);
    }
    return true;
}
