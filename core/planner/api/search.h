// The search for a cheapest plan. Its outcome, `work` included, is a pure function of the domain
// and the frozen input, however the work is sliced. One thread uses a cw_search at a time; it keeps
// its memory for the next search, so a steady caller does not allocate.
#pragma once

#include "planner/api/domain.h"

typedef enum { CW_PLAN_FOUND, CW_PLAN_IMPOSSIBLE, CW_PLAN_BUDGET } cw_plan_status;

typedef struct {
    uint32_t action;  // the brain's index
    uint32_t binding; // among the frozen `targets`; CW_NONE without a target, or with an open one
    double cost;      // with the travel to its target
} cw_step;

// Agents with equal inputs share an outcome, and each binds its steps to its own targets.
static inline cw_plan_step cw_bind_step(cw_step step, const cw_value *targets) {
    cw_plan_step bound = {
        .cost = step.cost, .action = step.action, .bound = step.binding != CW_NONE};
    if (bound.bound) {
        bound.target = targets[step.binding];
    }
    return bound;
}

typedef struct {
    cw_plan_status status;
    bool optimal; // of a plan: it is proved that none is cheaper, with any targets
    double cost;
    const cw_step *steps;
    uint32_t step_count;
    const char *const *blocked_by; // fact names, which live as long as the domain
    uint32_t blocked_count;
    uint32_t expanded;
    uint64_t work; // a unit is about what generating one successor state takes
} cw_outcome;

typedef struct cw_search cw_search;

cw_search *cw_search_create(void);
void cw_search_destroy(cw_search *search);
// The domain and the input must stay as they are until the search ends or begins again.
void cw_search_begin(cw_search *search, const cw_domain *domain, const uint64_t *input);
// Goes on until the search ends or its work in all has reached `work`. Returns the outcome, valid
// until the next search begins, or NULL. The last step may take the outcome's work past `work`.
const cw_outcome *cw_search_run(cw_search *search, uint64_t work);

// The memory of its states and queues, which is all that grows as it runs.
size_t cw_search_growing_bytes(const cw_search *search);

typedef struct {
    uint32_t parent, action; // CW_NONE for the root
    double cost, estimate;
    bool expanded, on_plan;
} cw_search_node;

// Up to `most` of the stored nodes, parents first: the plan's, if any, and the earliest others.
uint32_t cw_search_snapshot(const cw_search *search, cw_search_node *nodes, uint32_t most);
