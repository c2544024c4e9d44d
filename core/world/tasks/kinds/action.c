// An action as a task.
#include "world/tasks/action.h"
#include "brain/variants.h"
#include "world/eval/statements.h"
#include "world/tasks/action_target.h"
#include "world/tasks/dispatch.h"

static uint32_t channel_of(const cw_worker *worker, uint32_t index) {
    return worker->brain->actions[index].channel;
}

static cw_status settle(cw_worker *worker, uint32_t index) {
    cw_result outcome = worker->block->actions[channel_of(worker, index)].outcome[worker->lane];
    if (!outcome) {
        return CW_RUNNING;
    }
    cw_action_cancel(worker, channel_of(worker, index));
    return outcome == CW_DONE ? CW_SUCCEEDED : CW_GAVE_UP;
}

// After a search or a lost claim, the tasks go on before the next think has settled anything.
static cw_status update(cw_worker *worker, uint32_t index) {
    if (cw_is_acting(worker, channel_of(worker, index))) {
        return CW_RUNNING;
    }
    cw_status ended = settle(worker, index);
    if (ended != CW_RUNNING) {
        return ended;
    }
    return cw_action_start(worker, index) ? CW_RUNNING : CW_GAVE_UP;
}

static void cancel(cw_worker *worker, uint32_t index) {
    cw_action_cancel(worker, channel_of(worker, index));
}

static bool can_start(cw_worker *worker, uint32_t index) {
    cw_offer offer;
    return cw_action_assess(worker, index, &offer) == CW_ACTION_READY;
}

static cw_lanes filter(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    return lanes & cw_lanes_on(worker->block, channel_of(worker, index))->running;
}

// The upgrade itself checks the running action, since that may also be a step of a plan.
static void prune(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    (void)worker;
    (void)index;
    (void)next;
}

static cw_action_report report_on(cw_worker *worker, uint32_t index, cw_arena *arena) {
    const cw_action *action = &worker->brain->actions[index];
    cw_value *target = &worker->scope.locals[CW_LOCAL_TARGET];
    cw_action_report report = {.verdict = CW_ACTION_RUNNING};
    cw_offer offer = {0};
    const cw_action *running = cw_running_action(worker, action->channel);
    if (running && running->declared == index) {
        action = running;
        cw_action_aim(worker, action->channel);
        offer.position = action->has_target
                             ? worker->block->aims[action->channel].destination[worker->lane]
                             : offer.position;
    } else {
        report.verdict = cw_action_assess(worker, index, &offer);
        action = &worker->brain->actions[offer.variant];
    }
    if (report.verdict == CW_ACTION_REQUIRES_FALSE) {
        report.unmet = cw_action_unmet(worker, offer.variant, arena);
    } else if (report.verdict == CW_ACTION_READY) {
        const cw_fact *fact = cw_try_effects(worker, action, arena);
        report.out_of_range = fact ? fact->name : NULL;
    }
    bool is_open = report.verdict == CW_ACTION_RUNNING || report.verdict == CW_ACTION_READY;
    if (is_open) {
        cw_value values[CW_MOST_FOR_NAMES];
        cw_variant_values(action, &worker->scope, report.verdict == CW_ACTION_RUNNING, values);
        report.params = cw_for_fields(worker->world, arena, action, values);
    }
    if (is_open && action->has_target) {
        cw_vec3 here =
            cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION])[worker->lane];
        report.distance = cw_distance(here, offer.position);
        report.target = action->target_type.kind == CW_AGENT ? cw_value_agent(*target) : 0;
    } else {
        *target = (cw_value){.vector = {0}};
    }
    report.cost = fmax(cw_evaluate_number(action->cost, &worker->scope), 0);
    return report;
}

static void explain(cw_worker *worker, uint32_t index, cw_arena *arena, void *report) {
    *(cw_action_report *)report = report_on(worker, index, arena);
}

const cw_task_ops cw_action_ops = {
    .update = update,
    .settle = settle,
    .cancel = cancel,
    .can_start = can_start,
    .filter = filter,
    .prune = prune,
    .explain = explain,
};
