#include "world/tasks/action_target.h"

#include "brain/variants.h"
#include "world/eval/percept_ops.h"
#include "world/eval/queries.h"
#include "world/eval/visibility.h"
#include "world/store/agent/failed_targets.h"
#include "world/store/claims.h"
#include "world/store/navigation.h"
#include "world/tasks/utility.h"

bool cw_requires_waived(cw_scope *scope, uint32_t action) {
    const cw_worker *worker = cw_worker_of(scope);
    return cw_sparse_find(worker, CW_WAIVE_REQUIRES, worker->brain->actions[action].declared,
                          CW_NONE) != NULL;
}

// Why the action is closed to the agent at any target, or CW_ACTION_READY.
static cw_action_verdict assess_agent(cw_worker *worker, uint32_t index) {
    const cw_action *action = &worker->brain->actions[index];
    if (cw_sparse_find(worker, CW_DISABLE_ACTION, action->declared, CW_NONE)) {
        return CW_ACTION_DISABLED;
    }
    const cw_sparse_item *rest = cw_sparse_find(worker, CW_SPARSE_RESTING, index, CW_NONE);
    if (rest && rest->tick > worker->world->tick) {
        return CW_ACTION_RESTING;
    }
    if (action->needs && (action->needs & ~cw_bound_names(worker))) {
        return CW_ACTION_UNBOUND;
    }
    return CW_ACTION_READY;
}

static cw_vec3 position_of(cw_worker *worker, const cw_action *action, cw_value target) {
    if (action->target_type.kind != CW_AGENT) {
        return target.vector;
    }
    const cw_slot *slot = cw_living(worker->world, cw_value_agent(target));
    return cw_visible_fact(worker, slot, CW_POSITION).vector;
}

// For a target that does not come from walking the action's query.
static bool may_aim_at(cw_worker *worker, const cw_action *action, cw_value target) {
    if (action->target_type.kind != CW_AGENT) {
        return true;
    }
    cw_handle agent = cw_value_agent(target);
    return cw_slot_of(worker->world, agent) &&
           (!action->claims || cw_claim_is_open(worker, action, agent));
}

static bool evaluate_target(cw_worker *worker, const cw_action *action, cw_value *target) {
    if (cw_is_last_known_position(action->target)) {
        // That of an agent which is not remembered is no target, though it reads as the origin.
        return cw_last_known_position(worker, action->target, &target->vector);
    }
    *target = cw_evaluate(action->target, &worker->scope);
    return may_aim_at(worker, action, *target);
}

static bool aims_at_nearest(const cw_action *action) {
    return action->target && action->target->op == CW_OP_NEAREST;
}

// `nearest(query)` is the query with a limit of 1.
static bool first_result(cw_worker *worker, const cw_action *action, const cw_target_filter *filter,
                         cw_query_test test, const void *context, cw_value *found) {
    if (!aims_at_nearest(action)) {
        return cw_query_first(worker, action->target_query, filter, test, context, found);
    }
    return cw_query_first(worker, action->target->index, filter, NULL, NULL, found) &&
           may_aim_at(worker, action, *found) && (!test || test(worker, found, context));
}

// The one place that lists an action's candidates, for starting it and for planning with it. Shows
// them to `test` in their query's order, and gives the first that passes. Targets that have failed
// are let in only while `test` has not set `*served`, and then first those whose avoidance ends
// first.
static bool first_candidate(cw_worker *worker, const cw_action *action, cw_query_test test,
                            const void *context, const bool *served, cw_value *found) {
    if (action->target && !aims_at_nearest(action)) {
        return evaluate_target(worker, action, found) && (!test || test(worker, found, context));
    }
    cw_target_filter filter = {(uint32_t)(action - worker->brain->actions),
                               worker->tries_failed_targets ? CW_NEVER : worker->world->tick};
    while (!first_result(worker, action, &filter, test, context, found)) {
        filter.tick = cw_next_avoidance_end(worker, filter.action, filter.tick);
        if (filter.tick == CW_NEVER || (served && *served)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const cw_expr *requires; // NULL when it is waived
    bool *saw_any;
} requirement;

static bool meets(cw_worker *worker, const cw_value *target, const void *context) {
    const requirement *wanted = context;
    *wanted->saw_any = true;
    worker->scope.locals[CW_LOCAL_TARGET] = *target;
    return !wanted->requires || cw_worker_holds(worker, wanted->requires);
}

typedef struct {
    requirement wanted;
    cw_vec3 planned;
    cw_value *best;
    double *distance; // of the best from the planned point
    bool *found;
} point_search;

static bool keep_if_closer(cw_worker *worker, const cw_value *point, const void *context) {
    const point_search *search = context;
    double distance = cw_distance(search->planned, point->vector);
    if (distance < *search->distance && meets(worker, point, &search->wanted)) {
        *search->best = *point;
        *search->distance = distance;
        *search->found = true;
    }
    return false;
}

// Points around something else have moved with it, so the one closest to the plan's is taken.
static bool keep_planned(cw_worker *worker, const cw_action *action, cw_value planned,
                         const requirement *wanted, cw_value *target) {
    *target = planned;
    const cw_query *query = &worker->brain->queries[action->target_query];
    if (query->kind != CW_QUERY_POINTS || !query->around) {
        return may_aim_at(worker, action, planned) &&
               cw_query_still_admits(worker, action->target_query, planned) &&
               meets(worker, target, wanted);
    }
    double distance = INFINITY;
    cw_value last;
    bool found = false;
    point_search search = {*wanted, planned.vector, target, &distance, &found};
    first_candidate(worker, action, keep_if_closer, &search, &found, &last);
    worker->scope.locals[CW_LOCAL_TARGET] = *target;
    return found;
}

cw_action_verdict cw_action_assess_planned(cw_worker *worker, uint32_t index,
                                           const cw_value *planned, cw_offer *offer) {
    const cw_action *action = &worker->brain->actions[index];
    *offer = (cw_offer){.variant = index};
    cw_action_verdict verdict = assess_agent(worker, index);
    if (verdict != CW_ACTION_READY) {
        return verdict;
    }
    bool saw_any = false;
    requirement wanted = {cw_requires_waived(&worker->scope, index) ? NULL : action->requires,
                          &saw_any};
    if (!action->has_target) {
        return meets(worker, &offer->target, &wanted) ? CW_ACTION_READY : CW_ACTION_REQUIRES_FALSE;
    }
    bool found = planned && !action->target
                     ? keep_planned(worker, action, *planned, &wanted, &offer->target)
                     : first_candidate(worker, action, meets, &wanted, NULL, &offer->target);
    if (!found) {
        return saw_any ? CW_ACTION_REQUIRES_FALSE : CW_ACTION_NO_TARGET;
    }
    offer->position = position_of(worker, action, offer->target);
    return CW_ACTION_READY;
}

typedef struct {
    cw_offer *offer;
    cw_action_verdict verdict; // of the variant that came nearest to starting
    bool tried_any;
} variant_search;

// Tries each value of the name at `depth`, and beneath it those of the later names. The earlier
// names have their values in `index`, where the rest have their first.
static void try_variants(cw_worker *worker, uint32_t index, uint32_t depth,
                         variant_search *search) {
    const cw_action *variant = &worker->brain->actions[index];
    if (depth == variant->name_count) {
        cw_offer offer;
        cw_action_verdict verdict = cw_action_assess_planned(worker, index, NULL, &offer);
        if (!search->tried_any || verdict < search->verdict) {
            *search = (variant_search){search->offer, verdict, true};
            *search->offer = offer;
        }
        return;
    }
    const cw_for_name *name = &variant->names[depth];
    uint32_t count = 0;
    const cw_value *results = cw_query_begin(worker, name->query, UINT32_MAX, &count);
    for (uint32_t place = 0; place < count && search->verdict != CW_ACTION_READY; place++) {
        uint32_t option = cw_option_for_result(worker->brain, name, results[place], place);
        try_variants(worker, cw_variant_index(variant, variant->ordinal + option * name->stride),
                     depth + 1, search);
    }
    cw_query_end(worker);
}

cw_action_verdict cw_action_assess(cw_worker *worker, uint32_t action, cw_offer *offer) {
    if (!worker->brain->actions[action].name_count ||
        cw_sparse_find(worker, CW_DISABLE_ACTION, action, CW_NONE)) {
        return cw_action_assess_planned(worker, action, NULL, offer);
    }
    *offer = (cw_offer){.variant = action};
    variant_search search = {offer, CW_ACTION_UNBOUND, false};
    try_variants(worker, action, 0, &search);
    return search.verdict;
}

cw_false_clauses cw_action_unmet(cw_worker *worker, uint32_t index, cw_arena *arena) {
    const cw_action *action = &worker->brain->actions[index];
    bool saw_any = false;
    cw_value first = {.vector = {0}};
    if (action->has_target) {
        first_candidate(worker, action, meets, &(requirement){NULL, &saw_any}, NULL, &first);
    }
    worker->scope.locals[CW_LOCAL_TARGET] = first;
    return cw_find_false_clauses(action->requires, &worker->scope, arena);
}

static cw_availability availability_of(cw_scope *scope, uint32_t action) {
    cw_worker *worker = cw_worker_of(scope);
    const cw_action *variant = &worker->brain->actions[action];
    if (assess_agent(worker, action) != CW_ACTION_READY ||
        (variant->is_conditional && !cw_variant_is_offered(worker->brain, variant, scope))) {
        return CW_UNAVAILABLE;
    }
    return cw_requires_waived(scope, action) ? CW_WAIVED : CW_AVAILABLE;
}

typedef struct {
    const cw_action *action;
    cw_candidates *candidates;
    bool nearest_first;
    bool *kept_any;
} listing;

// Returns whether no further candidate could be of use.
static bool add_candidate(cw_worker *worker, const cw_value *target, const void *context) {
    const listing *list = context;
    cw_vec3 position = position_of(worker, list->action, *target);
    bool near_enough = cw_candidates_add(list->candidates, *target, position);
    *list->kept_any = cw_candidates_count(list->candidates) > 0;
    return !near_enough && list->nearest_first;
}

static void list_targets(cw_scope *scope, uint32_t index, cw_candidates *candidates) {
    cw_worker *worker = cw_worker_of(scope);
    const cw_action *action = &worker->brain->actions[index];
    bool kept_any = false;
    listing list = {action, candidates,
                    !action->target && cw_query_is_nearest_first(worker, action->target_query),
                    &kept_any};
    cw_value last;
    first_candidate(worker, action, add_candidate, &list, &kept_any, &last);
}

static bool locate(cw_scope *scope, uint32_t index, cw_value target, cw_vec3 *position) {
    cw_worker *worker = cw_worker_of(scope);
    const cw_action *action = &worker->brain->actions[index];
    bool unknown = cw_is_last_known_position(action->target) &&
                   cw_distance_squared(target.vector, (cw_vec3){0}) == 0;
    if (unknown || !may_aim_at(worker, action, target)) {
        return false;
    }
    *position = position_of(worker, action, target);
    return true;
}

cw_situation cw_situation_of(cw_worker *worker, uint32_t planner) {
    static const cw_surroundings surroundings = {availability_of, list_targets, locate};
    const cw_planner *keys = planner == CW_UNSET ? NULL : &worker->brain->planners[planner];
    uint32_t max_nodes = keys ? keys->max_nodes : CW_DEFAULT_MAX_NODES;
    uint32_t cap = worker->world->settings.max_nodes;
    return (cw_situation){.scope = &worker->scope,
                          .surroundings = &surroundings,
                          .scratch = &worker->scratch,
                          .paths = cw_planning_paths(worker),
                          .restricted = cw_worker_in(worker, worker->block->has_sparse),
                          .distance_cost = keys ? keys->distance_cost : CW_DEFAULT_DISTANCE_COST,
                          .max_nodes = max_nodes < cap ? max_nodes : cap};
}
