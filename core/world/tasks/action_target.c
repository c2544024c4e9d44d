#include "world/tasks/action_target.h"

#include "world/eval/percept_ops.h"
#include "world/eval/queries.h"
#include "world/eval/visibility.h"
#include "world/store/claims.h"
#include "world/store/sparse_state.h"
#include "world/tasks/utility.h"

// What a target must allow: `requires` now or, with a domain, at some step of a plan.
typedef struct {
    uint32_t action;
    const cw_domain *domain;
    bool waived;
} demand;

static const cw_value no_target;

bool cw_requires_waived(cw_scope *scope, uint32_t action) {
    return cw_sparse_find(cw_worker_of(scope), CW_WAIVE_REQUIRES, action, CW_NONE) != NULL;
}

static bool suits(cw_worker *worker, const cw_value *target, const void *context) {
    const demand *wanted = context;
    const cw_expr *requires = worker->brain->actions[wanted->action].requires;
    worker->scope.locals[CW_LOCAL_TARGET] = *target;
    if (wanted->waived || !requires) {
        return true;
    }
    return wanted->domain ? cw_domain_could_hold(wanted->domain, wanted->action, &worker->scope)
                          : cw_worker_holds(worker, requires);
}

static bool is_last_known_position(const cw_expr *target) {
    return target->op == CW_OP_PERCEIVED && cw_percept_member(target->index) == CW_PERCEPT_POSITION;
}

// That of an agent which is not remembered is no target, though it reads as the origin.
static bool find_last_known(cw_worker *worker, const cw_expr *target, cw_value *position) {
    cw_handle agent = cw_value_agent(cw_evaluate(target->operands[0], &worker->scope));
    cw_neighbour known;
    bool found = cw_last_known(worker, agent, cw_percept_senses(target->index), &known);
    if (found) {
        position->vector = known.position;
    }
    return found;
}

static cw_action_verdict find_target(cw_worker *worker, const demand *wanted, cw_offer *offer) {
    const cw_action *action = &worker->brain->actions[wanted->action];
    bool is_agent = action->target_type.kind == CW_AGENT;
    if (action->target && is_last_known_position(action->target)) {
        if (!find_last_known(worker, action->target, &offer->target)) {
            return CW_ACTION_NO_TARGET;
        }
    } else if (action->target) {
        offer->target = cw_evaluate(action->target, &worker->scope);
        cw_handle agent = is_agent ? cw_value_agent(offer->target) : 0;
        if (is_agent && (!cw_slot_of(worker->world, agent) ||
                         (action->claims && cw_claimed_by_another(worker, agent)))) {
            return CW_ACTION_NO_TARGET;
        }
    } else if (!cw_query_first(worker, action->target_query, action->claims, suits, wanted,
                               &offer->target)) {
        cw_value any;
        bool some = !wanted->domain && action->requires &&
                    cw_query_first(worker, action->target_query, action->claims, NULL, NULL, &any);
        return some ? CW_ACTION_REQUIRES_FALSE : CW_ACTION_NO_TARGET;
    }
    if (is_agent) {
        const cw_slot *slot = cw_living(worker->world, cw_value_agent(offer->target));
        offer->position = cw_visible_fact(worker, slot, CW_POSITION).vector;
    } else if (action->target_type.kind == CW_VEC3) {
        offer->position = offer->target.vector;
    } else {
        offer->position = cw_block_vectors(worker->block, worker->brain->facts)[worker->lane];
    }
    return !action->target || suits(worker, &offer->target, wanted) ? CW_ACTION_READY
                                                                    : CW_ACTION_REQUIRES_FALSE;
}

static cw_action_verdict assess(cw_worker *worker, uint32_t index, const cw_domain *domain,
                                cw_offer *offer) {
    const cw_action *action = &worker->brain->actions[index];
    *offer = (cw_offer){.waived = cw_requires_waived(&worker->scope, index)};
    demand wanted = {index, domain, offer->waived};
    if (cw_sparse_find(worker, CW_DISABLE_ACTION, index, CW_NONE)) {
        return CW_ACTION_DISABLED;
    }
    const cw_sparse_item *rest = cw_sparse_find(worker, CW_SPARSE_RESTING, index, CW_NONE);
    if (rest && rest->tick > worker->world->tick) {
        return CW_ACTION_RESTING;
    }
    if (action->needs && (action->needs & ~cw_bound_names(worker))) {
        return CW_ACTION_UNBOUND;
    }
    if (action->has_target) {
        return find_target(worker, &wanted, offer);
    }
    return domain || suits(worker, &no_target, &wanted) ? CW_ACTION_READY
                                                        : CW_ACTION_REQUIRES_FALSE;
}

cw_action_verdict cw_action_assess(cw_worker *worker, uint32_t action, cw_offer *offer) {
    return assess(worker, action, NULL, offer);
}

static cw_offer make_offer(cw_scope *scope, const cw_domain *domain, uint32_t action) {
    cw_offer offer;
    bool available = assess(cw_worker_of(scope), action, domain, &offer) == CW_ACTION_READY;
    offer.available = available;
    return offer;
}

cw_situation cw_situation_of(cw_worker *worker, uint32_t planner) {
    const cw_planner *keys = planner == CW_UNSET ? NULL : &worker->brain->planners[planner];
    uint32_t max_nodes = keys ? keys->max_nodes : CW_DEFAULT_MAX_NODES;
    uint32_t cap = worker->world->settings.max_nodes;
    return (cw_situation){.scope = &worker->scope,
                          .offer = make_offer,
                          .restricted = cw_worker_in(worker, worker->block->has_sparse),
                          .distance_cost = keys ? keys->distance_cost : CW_DEFAULT_DISTANCE_COST,
                          .max_nodes = max_nodes < cap ? max_nodes : cap};
}
