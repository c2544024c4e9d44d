// One question to the planner, as plan.solve and `clockwork plan` ask it. A solver retains its
// brain and needs no world or service, so any one thread may run it.
#pragma once

#include "service/memory_budget.h"
#include "world/api/inspect.h"
#include "json/writer.h"

#include <stdatomic.h>

typedef struct cw_solver cw_solver;

typedef struct {
    // NULL takes what a planner would: the highest-priority goal that may be pursued, is not yet
    // reached and has a plan. With none such, the best of the others.
    const char *goal;
    // NULL, or the utility whose options' goals are tried in place of those, the best first.
    const char *utility;
    // NULL, or an object whose keys are NAME, world.NAME or target.NAME.
    const cJSON *facts;
    uint32_t max_nodes;  // 0 for that of the brain's root planner, or the default
    uint32_t node_limit; // caps it, unless it is 0
} cw_question;

// For an agent in no world. An error's path is "goal" or "utility", or starts with "facts".
cw_solver *cw_solver_create(const cw_brain *brain, const cw_question *question, cw_error *error);
// For a live agent's frozen search, which it takes over.
cw_solver *cw_solver_adopt(cw_what_if *what_if);
void cw_solver_destroy(cw_solver *solver);

// A run then gives up when its search would pass the budget.
void cw_solver_set_budget(cw_solver *solver, cw_memory_budget *budget);
// Fails if the last run did.
bool cw_solver_had_memory(const cw_solver *solver, cw_error *error);

// The whole search, from the facts to the steps; a second run remembers nothing of the first. The
// outcome is valid until the next. NULL only if it gave up, or if `cancelled`, which may be NULL,
// was set.
const cw_outcome *cw_solver_run(cw_solver *solver, const atomic_bool *cancelled);
// The same, but it gives up after so much work, and its result's status is then `searching`.
void cw_solver_glance(cw_solver *solver, uint64_t work);

// The rest are for after a run. The goal is an index in the brain.
uint32_t cw_solver_goal(const cw_solver *solver);
// The values of each step's `for`.
const cw_fields *cw_solver_params(const cw_solver *solver, cw_arena *arena);
// Puts the members of plan.solve's result into an open object.
void cw_solver_put_result(const cw_solver *solver, cw_writer *writer);
// Puts `tree`: at most `most` of the search's nodes, parents first.
void cw_solver_put_tree(const cw_solver *solver, uint32_t most, cw_writer *writer);

// The same members for any outcome. `targets` and `params` are by step, and may be NULL.
void cw_put_plan(cw_writer *writer, const cw_brain *brain, uint32_t goal, const cw_outcome *outcome,
                 const cw_external_value *targets, const cw_fields *params);
// `status`, `goal`, which may be NULL, a null `cost` and no `steps`.
void cw_put_no_plan(cw_writer *writer, const char *status, const char *goal);
void cw_put_blocked_by(cw_writer *writer, const char *const *facts, uint32_t count);
