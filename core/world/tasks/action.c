#include "world/tasks/action.h"

#include "world/eval/statements.h"
#include "world/motion/bodies.h"
#include "world/motion/movement.h"
#include "world/store/claims.h"
#include "world/store/events.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan.h"
#include "world/tasks/utility.h"

#include <string.h>

static const cw_action *current_action(const cw_mind *mind) {
    return &mind->brain->actions[mind->block->actions->action[mind->lane]];
}

static bool aims_at(const cw_action *action, cw_kind kind) {
    return action->has_target && action->target_type.kind == kind;
}

void cw_action_aim(cw_mind *mind) {
    const cw_action *action = current_action(mind);
    const cw_aim_columns *aims = mind->block->aims;
    cw_value *target = &mind->scope.locals[CW_LOCAL_TARGET];
    if (aims_at(action, CW_VEC3)) {
        target->vector = aims->destination[mind->lane];
    } else {
        *target = cw_agent_value(action->has_target ? aims->target[mind->lane] : 0);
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

// The params of the options above the action, with room for its own.
static cw_field *inherit_params(cw_mind *mind, cw_arena *arena, uint32_t *count) {
    uint32_t room = current_action(mind)->param_count;
    for (uint32_t utility = 0; utility < mind->brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(mind, utility);
        room += option ? option->param_count : 0;
    }
    cw_field *fields = CW_NEW(arena, cw_field, room);
    for (uint32_t utility = 0; utility < mind->brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(mind, utility);
        for (uint32_t index = 0; option && index < option->param_count; index++) {
            const cw_param *param = &option->params[index];
            cw_datum value =
                cw_datum_kept(mind->world, arena, mind->brain->locals[param->local].type,
                              mind->scope.locals[param->local]);
            put_param(fields, count, (cw_field){param->name, value});
        }
    }
    return fields;
}

// Params are evaluated even without an event to fill in: listening must not change the run.
static void read_params(cw_mind *mind, cw_arena *arena, cw_event *start) {
    const cw_action *action = current_action(mind);
    uint32_t count = 0;
    cw_field *fields = start ? inherit_params(mind, arena, &count) : NULL;
    for (uint32_t index = 0; index < action->param_count; index++) {
        const cw_param *param = &action->params[index];
        cw_value value = cw_evaluate(param->value, &mind->scope);
        if (param->local != CW_NONE && !mind->only_looking) {
            cw_mind_bind(mind, param->local, value);
        }
        if (start) {
            cw_datum datum = cw_datum_kept(mind->world, arena, param->value->type, value);
            put_param(fields, &count, (cw_field){param->name, datum});
        }
    }
    if (start) {
        start->action.params = (cw_fields){fields, count};
    }
}

void cw_action_describe(cw_mind *mind, cw_arena *arena, cw_event *start) {
    const cw_action *action = current_action(mind);
    start->action.run = cw_run_of(mind->block, mind->lane);
    start->action.has_position = action->has_target;
    if (action->has_target) {
        start->action.position = mind->block->aims->destination[mind->lane];
    }
    if (aims_at(action, CW_AGENT)) {
        start->action.target = cw_datum_kept(mind->world, arena, action->target_type,
                                             mind->scope.locals[CW_LOCAL_TARGET]);
    }
    read_params(mind, arena, start);
}

static uint32_t ticks_of(cw_mind *mind, const cw_expr *seconds) {
    return seconds ? cw_ticks_of(mind->world, cw_evaluate_number(seconds, &mind->scope)) : 0;
}

// The action and its target are in their columns, and the target in the scope.
static void begin(cw_mind *mind) {
    cw_block *block = mind->block;
    cw_action_columns *columns = block->actions;
    uint32_t lane = mind->lane;
    const cw_action *action = current_action(mind);
    block->running |= cw_lane_bit(lane);
    block->runs[lane]++;
    columns->epoch[lane] = (uint32_t)mind->world->epochs.count - 1;
    columns->started[lane] = mind->world->tick;
    mind->counters.actions_started++;

    cw_event *event = cw_announce(mind, CW_EVENT_ACTION_START, action->name);
    if (event) {
        cw_action_describe(mind, &mind->kept, event);
    } else {
        read_params(mind, NULL, NULL);
    }
    columns->duration[lane] = ticks_of(mind, action->duration);
    columns->timeout[lane] = ticks_of(mind, action->timeout);
    if (action->has_target) {
        double range = cw_evaluate_number(action->range, &mind->scope);
        block->aims->range[lane] = cw_narrow(cw_max(range, cw_bodies_least_range(block, lane)));
    }
    cw_movement_begin(block, lane, action);
    cw_run_statements(mind, action->on_start);
}

bool cw_action_start(cw_mind *mind, uint32_t index) {
    cw_offer offer;
    if (cw_action_assess(mind, index, &offer) != CW_ACTION_READY) {
        return false;
    }
    cw_block *block = mind->block;
    const cw_action *action = &mind->brain->actions[index];
    block->actions->action[mind->lane] = (uint16_t)index;
    block->actions->outcome[mind->lane] = 0;
    if (block->aims) {
        block->aims->target[mind->lane] =
            aims_at(action, CW_AGENT) ? cw_value_agent(offer.target) : 0;
        block->aims->destination[mind->lane] = offer.position;
    }
    if (aims_at(action, CW_AGENT)) {
        cw_block_mark_targeted(cw_living(mind->world, cw_value_agent(offer.target))->block);
    }
    if (action->claims) {
        block->claiming |= cw_lane_bit(mind->lane);
        cw_intend(mind, CW_INTEND_CLAIM, mind->scope.self);
    } else {
        begin(mind);
    }
    return true;
}

void cw_action_claim(cw_mind *mind) {
    cw_block *block = mind->block;
    if (!cw_mind_in(mind, block->claiming)) {
        return;
    }
    cw_set_lane(&block->claiming, mind->lane, false);
    cw_handle target = block->aims->target[mind->lane];
    cw_claim_review(mind->world, target);
    if (cw_claimed_by_another(mind, target)) {
        block->actions->action[mind->lane] = CW_UNSET;
        cw_wake(block, mind->lane);
        return;
    }
    uint32_t fact = current_action(mind)->claim_fact;
    if (fact != CW_NONE) {
        cw_write_fact(block, mind->lane, fact, cw_agent_value(target));
    }
    cw_claim_take(mind->world, mind->scope.self, target);
    cw_action_aim(mind);
    begin(mind);
}

void cw_action_rest(cw_mind *mind, uint32_t action) {
    uint32_t ticks = cw_ticks_of(mind->world, mind->brain->actions[action].retry_after);
    // A request falls after its tick, and the rest counts from the next, when the end is told.
    int64_t ended = mind->world->tick + (mind->stage == CW_STAGE_REQUEST);
    if (ticks) {
        cw_note_put(mind, CW_NOTE_RESTING, action, 0)->tick = ended + ticks;
    }
}

static void run_on_end(cw_mind *mind, const cw_action *action, cw_result result) {
    cw_action_aim(mind);
    mind->scope.locals[CW_LOCAL_RESULT].number = result;
    cw_run_statements(mind, action->on_end);
    mind->scope.locals[CW_LOCAL_RESULT].number = CW_TEXT_EMPTY;
}

void cw_action_end(cw_mind *mind, cw_result result) {
    cw_block *block = mind->block;
    uint32_t lane = mind->lane;
    const cw_action *action = current_action(mind);
    if (result == CW_DONE) {
        cw_plan_before_effects(mind);
        cw_action_aim(mind);
        result = cw_apply_effects(mind, action->effects) ? CW_DONE : CW_FAILED;
    }
    cw_event *event = cw_announce(mind, CW_EVENT_ACTION_END, action->name);
    if (event) {
        event->action.run = cw_run_of(block, lane);
        event->action.result = result;
    }
    mind->counters.actions_ended[result]++;
    cw_set_lane(&block->running, lane, false);
    cw_movement_end(block, lane);
    if (action->claims && action->claim_fact == CW_NONE) {
        cw_intend(mind, CW_INTEND_RELEASE, block->aims->target[lane]);
    }
    if (result == CW_FAILED || result == CW_TIMEOUT) {
        cw_action_rest(mind, block->actions->action[lane]);
    }
    cw_task_ended(mind, action->task);
    bool was_a_step = cw_plan_step_ended(mind, result);
    if (action->on_end.count) {
        run_on_end(mind, action, result);
    }
    if (was_a_step) {
        block->actions->action[lane] = CW_UNSET;
    } else {
        block->actions->outcome[lane] = (uint8_t)result;
    }
}

void cw_action_cancel(cw_mind *mind) {
    if (!mind->block->actions) {
        return;
    }
    if (cw_running_action(mind)) {
        cw_action_end(mind, CW_CANCELLED);
    }
    cw_set_lane(&mind->block->claiming, mind->lane, false);
    mind->block->actions->action[mind->lane] = CW_UNSET;
    mind->block->actions->outcome[mind->lane] = 0;
}

bool cw_action_upkeep(cw_mind *mind) {
    const cw_action *action = cw_running_action(mind);
    if (!action) {
        return true;
    }
    uint32_t index = mind->block->actions->action[mind->lane];
    cw_action_aim(mind);
    mind->not_before = mind->block->actions->started[mind->lane];
    cw_run_statements(mind, action->on_think);
    mind->not_before = 0;
    if (!cw_mind_holds(mind, action->keeps)) {
        cw_action_end(mind, CW_CANCELLED);
    } else if (action->until && cw_mind_holds(mind, action->until)) {
        if (action->effects.count && !mind->table->private_actions[index]) {
            cw_intend(mind, CW_INTEND_END, mind->scope.self)->result = CW_DONE;
            return false;
        }
        cw_action_end(mind, CW_DONE);
    }
    return true;
}
