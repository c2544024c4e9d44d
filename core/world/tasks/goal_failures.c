#include "world/tasks/goal_failures.h"

#include "base/random.h"

// Only agents count: points and numbers drift, and would make every think a new context.
static uint64_t digest_context(const cw_worker *worker, const cw_domain *domain) {
    const cw_brain *brain = worker->brain;
    cw_indexes actions = cw_domain_actions(domain);
    cw_bindings needs = 0;
    for (uint32_t index = 0; index < actions.count; index++) {
        needs |= brain->actions[actions.items[index]].needs;
    }
    uint64_t digest = 0;
    for (; needs; needs &= needs - 1) {
        uint32_t local = brain->first_binding + (uint32_t)__builtin_ctzll(needs);
        if (brain->locals[local].type.kind == CW_AGENT) {
            digest = cw_hash_combine(digest, cw_value_agent(worker->scope.locals[local]));
        }
    }
    return digest;
}

// The planner, under 15 bits of the context; so never CW_NONE. Contexts that collide share an item.
static uint32_t detail_of(const cw_worker *worker, uint32_t planner, uint32_t goal) {
    const cw_domain *domain =
        worker->table->binding_bytes ? cw_table_domain(worker->table, planner, goal) : NULL;
    return planner | (domain ? (uint32_t)(digest_context(worker, domain) >> 49) << 16 : 0);
}

cw_sparse_item *cw_failure_find(const cw_worker *worker, uint32_t planner, uint32_t goal) {
    return cw_worker_in(worker, worker->block->has_sparse)
               ? cw_sparse_find(worker, CW_SPARSE_NO_PLAN, goal, detail_of(worker, planner, goal))
               : NULL;
}

// Contexts come and go, so the oldest gives way once there are more than one option can have.
static void make_room(cw_worker *worker, uint32_t goal) {
    uint32_t count = 0;
    const cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    uint32_t failures = 0;
    for (uint32_t index = 0; index < count; index++) {
        failures += sparse[index].kind == CW_SPARSE_NO_PLAN && sparse[index].subject == goal;
    }
    if (failures > worker->world->settings.max_contexts + worker->brain->planner_count) {
        cw_sparse_remove(worker, CW_SPARSE_NO_PLAN, goal,
                         cw_sparse_find(worker, CW_SPARSE_NO_PLAN, goal, CW_NONE)->detail);
    }
}

cw_sparse_item *cw_failure_put(cw_worker *worker, uint32_t planner, uint32_t goal) {
    make_room(worker, goal);
    return cw_sparse_put(worker, CW_SPARSE_NO_PLAN, goal, detail_of(worker, planner, goal));
}

void cw_failure_forget(cw_worker *worker, uint32_t planner, uint32_t goal) {
    if (cw_worker_in(worker, worker->block->has_sparse)) {
        cw_sparse_remove(worker, CW_SPARSE_NO_PLAN, goal, detail_of(worker, planner, goal));
    }
}

cw_sparse_item *cw_failure_in_background(const cw_block *block, uint32_t lane, uint32_t planner,
                                         uint32_t goal) {
    cw_sparse_state *sparse =
        cw_has_lane(block->has_sparse, lane) ? block->thoughts->sparse[lane] : NULL;
    for (uint32_t index = 0; sparse && index < sparse->count; index++) {
        cw_sparse_item *item = &sparse->items[index];
        if (item->kind == CW_SPARSE_NO_PLAN && item->subject == goal &&
            cw_failure_planner(item) == planner && item->failure.in_background) {
            return item;
        }
    }
    return NULL;
}
