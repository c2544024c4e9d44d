#include "world/tasks/contexts.h"

#include "world/eval/queries.h"
#include "world/store/agent/failed_targets.h"
#include "world/store/claims.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal_failures.h"

typedef struct {
    const cw_option *option;
    uint32_t local;
} bound_name;

static bool aims_at_name(const cw_action *action, uint32_t local) {
    return action->target && action->target->op == CW_OP_LOCAL && action->target->index == local;
}

static bool has_failed(const cw_worker *worker, uint32_t local) {
    uint32_t count = 0;
    const cw_sparse_item *items = cw_sparse_items(worker, &count);
    for (const cw_sparse_item *item = items; count; count--, item++) {
        if (item->kind == CW_SPARSE_FAILED_TARGET &&
            aims_at_name(&worker->brain->actions[item->subject], local) &&
            cw_item_avoids(worker, item, worker->scope.locals[local])) {
            return true;
        }
    }
    return false;
}

// An action finds this out when it is asked whether it can start. A goal would take a search.
static bool is_taken(cw_worker *worker, const bound_name *name) {
    const cw_task *task = &worker->brain->tasks[name->option->run];
    if (!worker->table->claims || task->kind != CW_TASK_GOAL ||
        worker->brain->locals[name->local].type.kind != CW_AGENT) {
        return false;
    }
    cw_handle agent = cw_value_agent(worker->scope.locals[name->local]);
    if (!cw_slot_of(worker->world, agent) || !cw_claimed_by_another(worker, agent)) {
        return false;
    }
    cw_indexes actions = cw_domain_actions(cw_table_domain(worker->table, CW_UNSET, task->index));
    for (uint32_t place = 0; place < actions.count; place++) {
        const cw_action *action = &worker->brain->actions[actions.items[place]];
        if (action->claims && aims_at_name(action, name->local) &&
            !cw_claim_is_open(worker, action, agent)) {
            return true;
        }
    }
    return false;
}

static bool is_poor(cw_worker *worker, const bound_name *name) {
    return has_failed(worker, name->local) || is_taken(worker, name);
}

// While the failed action rested, a goal had no plan in any context. Each is soon tried again.
static bool awaits_retry(const cw_worker *worker, const cw_option *option) {
    const cw_task *task = &worker->brain->tasks[option->run];
    const cw_sparse_item *failure =
        task->kind == CW_TASK_GOAL ? cw_failure_find(worker, CW_UNSET, task->index) : NULL;
    return failure && failure->tick > worker->world->tick;
}

static bool is_alternative(cw_worker *worker, const cw_value *result, const void *context) {
    const bound_name *name = context;
    cw_value outer = worker->scope.locals[name->local];
    worker->scope.locals[name->local] = *result;
    bool usable =
        !is_poor(worker, name) && cw_worker_holds(worker, name->option->when) &&
        (awaits_retry(worker, name->option) || cw_task_can_start(worker, name->option->run));
    worker->scope.locals[name->local] = outer;
    return usable;
}

bool cw_context_is_passed_over(cw_worker *worker, const cw_option *option) {
    for (uint32_t index = 0; index < option->source_count; index++) {
        bound_name name = {option, option->sources[index].local};
        cw_value other;
        if (is_poor(worker, &name) && cw_query_first(worker, option->sources[index].query, NULL,
                                                     is_alternative, &name, &other)) {
            return true;
        }
    }
    return false;
}

bool cw_context_has(const cw_worker *worker, const cw_option *option, cw_handle agent) {
    const cw_brain *brain = worker->brain;
    for (cw_bindings binds = option->binds; binds; binds &= binds - 1) {
        uint32_t local = brain->first_binding + (uint32_t)__builtin_ctzll(binds);
        if (brain->locals[local].type.kind == CW_AGENT &&
            cw_value_agent(worker->scope.locals[local]) == agent) {
            return true;
        }
    }
    return false;
}
