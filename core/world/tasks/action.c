#include "world/tasks/action.h"

#include "brain/variants.h"
#include "world/eval/events.h"
#include "world/eval/statements.h"
#include "world/motion/bodies.h"
#include "world/motion/movement.h"
#include "world/store/agent/failed_targets.h"
#include "world/store/agent/history.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/moving_target.h"
#include "world/tasks/params.h"
#include "world/tasks/plan.h"
#include "world/tasks/reservations.h"
#include "world/tasks/utility.h"

#include <assert.h>
#include <string.h>

// The static functions here work on the worker's `channel`, which the others set for them.
static cw_action_columns *columns_of(const cw_worker *worker) {
    return &worker->block->actions[worker->channel];
}

static cw_aim_columns *aims_of(const cw_worker *worker) {
    return &worker->block->aims[worker->channel];
}

static cw_action_lanes *lanes_of(const cw_worker *worker) {
    return cw_lanes_on(worker->block, worker->channel);
}

static const cw_action *current_action(const cw_worker *worker) {
    return &worker->brain->actions[columns_of(worker)->action[worker->lane]];
}

// Whether an action on the channel belongs to the agent's goal, if it has one.
static bool is_a_step(const cw_worker *worker) {
    return !worker->block->channels ||
           cw_has_channel(cw_plan_channels(worker->block, worker->lane), worker->channel);
}

static bool aims_at(const cw_action *action, cw_kind kind) {
    return action->has_target && action->target_type.kind == kind;
}

static void aim(cw_worker *worker) {
    const cw_action *action = current_action(worker);
    cw_value *target = &worker->scope.locals[CW_LOCAL_TARGET];
    if (aims_at(action, CW_VEC3)) {
        target->vector = aims_of(worker)->destination[worker->lane];
    } else {
        *target = cw_agent_value(action->has_target ? aims_of(worker)->target[worker->lane] : 0);
    }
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

// The params of the options, states and nodes above the action, and the values of its `for`, with
// room for its own params.
static cw_field *inherit_params(cw_worker *worker, cw_arena *arena, uint32_t *count) {
    const cw_brain *brain = worker->brain;
    const cw_action *action = current_action(worker);
    uint32_t room =
        action->name_count + action->param_count + brain->local_count - brain->first_binding;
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
    cw_value values[CW_MOST_FOR_NAMES];
    cw_variant_values(action, &worker->scope, true, values);
    cw_fields chosen = cw_for_fields(worker->world, arena, action, values);
    for (uint32_t index = 0; index < chosen.count; index++) {
        put_param(found.fields, &found.count, chosen.items[index]);
    }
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

static void describe(cw_worker *worker, cw_arena *arena, cw_event *start) {
    const cw_action *action = current_action(worker);
    start->action.run = cw_run_of(worker->block, worker->lane, worker->channel);
    start->action.channel = cw_channel_name(worker->brain, worker->channel);
    start->action.has_position = action->has_target;
    if (action->has_target) {
        start->action.position = aims_of(worker)->destination[worker->lane];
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
    cw_action_columns *columns = columns_of(worker);
    uint32_t lane = worker->lane;
    const cw_action *action = current_action(worker);
    lanes_of(worker)->running |= cw_lane_bit(lane);
    block->runs[lane]++;
    if (block->channels) {
        block->channels[worker->channel].run[lane] = block->runs[lane];
    }
    columns->epoch[lane] = (uint32_t)worker->world->epochs.count - 1;
    columns->started[lane] = worker->world->tick;
    worker->counters.actions_started++;

    cw_event *event = cw_post_event(worker, CW_EVENT_ACTION_START, action->name);
    if (event) {
        describe(worker, &worker->kept, event);
    } else {
        read_params(worker, NULL, NULL);
    }
    columns->duration[lane] = ticks_of(worker, action->duration);
    columns->timeout[lane] = ticks_of(worker, action->timeout);
    if (action->has_target) {
        double range = cw_evaluate_number(action->range, &worker->scope);
        aims_of(worker)->range[lane] = cw_narrow(cw_max(range, cw_bodies_least_range(block, lane)));
    }
    cw_movement_begin(worker, action);
    cw_run_statements(worker, action->on_start);
}

// The list may change while the action runs.
static void keep_items(cw_worker *worker, const cw_action *action) {
    cw_value values[CW_MOST_FOR_NAMES];
    cw_variant_values(action, &worker->scope, false, values);
    for (uint32_t index = 0; index < action->name_count; index++) {
        if (action->names[index].local != CW_NONE) {
            cw_worker_bind(worker, action->names[index].local, values[index]);
        }
    }
}

static void take_up(cw_worker *worker, cw_offer offer) {
    assert(!cw_is_acting(worker, worker->channel) && !worker->read_only);
    cw_block *block = worker->block;
    const cw_action *action = &worker->brain->actions[offer.variant];
    columns_of(worker)->action[worker->lane] = (uint16_t)offer.variant;
    columns_of(worker)->outcome[worker->lane] = 0;
    if (action->has_items) {
        keep_items(worker, action);
    }
    if (action->following == CW_FOLLOWS_POINT) {
        aims_of(worker)->point[worker->lane] = (uint16_t)offer.target.point.number;
    }
    if (block->aims) {
        aims_of(worker)->target[worker->lane] =
            aims_at(action, CW_AGENT) ? cw_value_agent(offer.target) : 0;
        aims_of(worker)->destination[worker->lane] = offer.position;
    }
    if (aims_at(action, CW_AGENT)) {
        cw_block_mark_targeted(cw_living(worker->world, cw_value_agent(offer.target))->block);
    }
    if (action->claims || (is_a_step(worker) && cw_plan_lacks_claims(worker))) {
        lanes_of(worker)->claiming |= cw_lane_bit(worker->lane);
        cw_defer(worker, CW_DEFER_CLAIM, worker->scope.self);
    } else {
        begin(worker);
    }
}

bool cw_action_start(cw_worker *worker, uint32_t action) {
    worker->channel = worker->brain->actions[action].channel;
    cw_offer offer;
    bool ready = cw_action_assess(worker, action, &offer) == CW_ACTION_READY;
    if (ready) {
        take_up(worker, offer);
    }
    worker->channel = CW_MAIN_CHANNEL;
    return ready;
}

bool cw_action_start_planned(cw_worker *worker, uint32_t variant, const cw_value *target) {
    worker->channel = worker->brain->actions[variant].channel;
    cw_offer offer;
    bool ready = cw_action_assess_planned(worker, variant, target, &offer) == CW_ACTION_READY;
    if (ready) {
        take_up(worker, offer);
    }
    worker->channel = CW_MAIN_CHANNEL;
    return ready;
}

const cw_action *cw_waiting_action(const cw_worker *worker, uint32_t channel, cw_handle *target) {
    const cw_block *block = worker->block;
    if (!cw_worker_in(worker, cw_lanes_on(block, channel)->claiming)) {
        return NULL;
    }
    *target = block->aims[channel].target[worker->lane];
    return &worker->brain->actions[block->actions[channel].action[worker->lane]];
}

void cw_action_begin_claimed(cw_worker *worker, uint32_t channel) {
    worker->channel = channel;
    cw_set_lane(&lanes_of(worker)->claiming, worker->lane, false);
    uint32_t fact = current_action(worker)->claim_fact;
    if (fact != CW_NONE) {
        cw_write_fact(worker->block, worker->lane, fact,
                      cw_agent_value(aims_of(worker)->target[worker->lane]));
    }
    aim(worker);
    begin(worker);
    worker->channel = CW_MAIN_CHANNEL;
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
    const cw_expr *fixed = action->target;
    if (!action->has_target || (fixed && fixed->op != CW_OP_LOCAL && fixed->op != CW_OP_NEAREST)) {
        return;
    }
    const cw_action_columns *columns = columns_of(worker);
    aim(worker);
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
    aim(worker);
    worker->scope.locals[CW_LOCAL_RESULT].number = result;
    cw_run_statements(worker, action->on_end);
    worker->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
}

static void record_end(cw_worker *worker, const cw_action *action, cw_result result) {
    uint32_t lane = worker->lane;
    int64_t ended = worker->world->tick + (worker->stage == CW_STAGE_REQUEST);
    cw_history_entry entry = {.kind = CW_HISTORY_ACTION,
                              .task = action->declared,
                              .result = result,
                              .duration = (uint32_t)(ended - columns_of(worker)->started[lane])};
    if (aims_at(action, CW_AGENT)) {
        entry.aim = CW_AIMED_AT_AGENT;
        entry.target = aims_of(worker)->target[lane];
    } else if (action->has_target) {
        entry.aim = CW_AIMED_AT_POINT;
        entry.position = aims_of(worker)->destination[lane];
    }
    cw_history_record(worker, &entry);
}

static void end(cw_worker *worker, cw_result result) {
    assert(cw_running_action(worker, worker->channel) && !worker->read_only);
    cw_block *block = worker->block;
    uint32_t lane = worker->lane;
    const cw_action *action = current_action(worker);
    if (result == CW_DONE) {
        cw_plan_before_effects(worker);
        aim(worker);
        result = cw_apply_effects(worker, action) ? CW_DONE : CW_FAILED;
    }
    cw_event *event = cw_post_action_event(worker, CW_EVENT_ACTION_END, worker->channel);
    if (event) {
        event->action.result = result;
    }
    worker->counters.actions_ended[result]++;
    record_end(worker, action, result);
    cw_set_lane(&lanes_of(worker)->running, lane, false);
    cw_set_lane(&lanes_of(worker)->finishing, lane, false);
    if (worker->channel == CW_MAIN_CHANNEL) {
        cw_movement_end(block, lane);
    }
    cw_release_unneeded(worker);
    remember_outcome(worker, result);
    if (result == CW_FAILED || result == CW_TIMEOUT) {
        cw_action_rest(worker, columns_of(worker)->action[lane]);
    }
    cw_task_ended(worker, action->task);
    bool was_a_step = is_a_step(worker) && cw_plan_step_ended(worker, result);
    if (action->on_end.count) {
        run_on_end(worker, action, result);
    }
    if (was_a_step) {
        columns_of(worker)->action[lane] = CW_UNSET;
    } else {
        columns_of(worker)->outcome[lane] = (uint8_t)result;
    }
}

void cw_action_end(cw_worker *worker, uint32_t channel, cw_result result) {
    worker->channel = channel;
    end(worker, result);
    worker->channel = CW_MAIN_CHANNEL;
}

void cw_action_cancel(cw_worker *worker, uint32_t channel) {
    cw_block *block = worker->block;
    if (!block->actions || channel == CW_NONE) {
        return;
    }
    if (cw_running_action(worker, channel)) {
        cw_action_end(worker, channel, CW_CANCELLED);
    }
    cw_set_lane(&cw_lanes_on(block, channel)->claiming, worker->lane, false);
    block->actions[channel].action[worker->lane] = CW_UNSET;
    block->actions[channel].outcome[worker->lane] = 0;
}

static bool keep_up(cw_worker *worker) {
    const cw_action *action = cw_running_action(worker, worker->channel);
    if (!action) {
        return true;
    }
    uint32_t index = columns_of(worker)->action[worker->lane];
    aim(worker);
    worker->not_before = columns_of(worker)->started[worker->lane];
    cw_run_statements(worker, action->on_think);
    worker->not_before = 0;
    if (!cw_worker_holds(worker, action->keeps)) {
        end(worker, CW_CANCELLED);
    } else if (action->until && cw_worker_holds(worker, action->until)) {
        if (action->effects.count && !worker->table->private_actions[index]) {
            cw_defer_end(worker, worker->channel, CW_DONE);
            return false;
        }
        end(worker, CW_DONE);
    }
    return true;
}

bool cw_action_upkeep(cw_worker *worker) {
    bool may_go_on = true;
    CW_EACH_CHANNEL (channel, worker->block) {
        worker->channel = channel;
        may_go_on &= keep_up(worker);
    }
    worker->channel = CW_MAIN_CHANNEL;
    return may_go_on;
}

void cw_action_follow_targets(cw_worker *worker) {
    CW_EACH_CHANNEL (channel, worker->block) {
        cw_vec3 position;
        worker->channel = channel;
        if (cw_target_has_moved(worker, channel, &position)) {
            aims_of(worker)->destination[worker->lane] = position;
            cw_event *event = cw_post_action_event(worker, CW_EVENT_ACTION_UPDATE, channel);
            if (event) {
                event->action.position = position;
            }
        }
    }
    worker->channel = CW_MAIN_CHANNEL;
}

bool cw_action_would_go_on(cw_worker *worker, uint32_t channel) {
    worker->channel = channel;
    const cw_action *action = current_action(worker);
    aim(worker);
    cw_vec3 position;
    bool goes_on = cw_worker_holds(worker, action->keeps) &&
                   !cw_target_has_moved(worker, channel, &position) &&
                   !(action->until && cw_worker_holds(worker, action->until));
    worker->channel = CW_MAIN_CHANNEL;
    return goes_on;
}

void cw_action_aim(cw_worker *worker, uint32_t channel) {
    worker->channel = channel;
    aim(worker);
    worker->channel = CW_MAIN_CHANNEL;
}

void cw_action_describe(cw_worker *worker, uint32_t channel, cw_arena *arena, cw_event *start) {
    worker->channel = channel;
    aim(worker);
    describe(worker, arena, start);
    worker->channel = CW_MAIN_CHANNEL;
}
