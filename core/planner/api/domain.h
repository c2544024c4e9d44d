// A goal and the actions that matter to it, compiled for searching; and what can be asked of it
// without a search. A domain is immutable, so threads share it. Its brain must outlive it.
#pragma once

#include "brain/brain.h"
#include "expr/evaluate.h"

typedef struct cw_domain cw_domain;

// `actions` are those that it may use; NULL for all of the brain's.
cw_domain *cw_domain_create(const cw_brain *brain, uint32_t goal, const cw_indexes *actions);
void cw_domain_destroy(cw_domain *domain);
// The actions that can matter to the goal.
cw_indexes cw_domain_actions(const cw_domain *domain);

// How one action stands for one agent.
typedef struct {
    bool available;
    bool waived; // its `requires` counts as met
    cw_value target;
    cw_vec3 position; // of the target
} cw_offer;

// One agent as the planner sees it. The planner sets the scope's target local as it needs.
typedef struct {
    cw_scope *scope;
    // Picks an action's target. Asked of the actions with a target or with `needs`, and of all
    // when `restricted`; any other is available.
    cw_offer (*offer)(cw_scope *scope, const cw_domain *domain, uint32_t action);
    bool restricted;
    double distance_cost;
    uint32_t max_nodes;
} cw_situation;

// False when, for the target in the scope, the action's `requires` fails whatever a plan does.
// Only the conditions that read the target count.
bool cw_domain_could_hold(const cw_domain *domain, uint32_t action, cw_scope *scope);

// A search's frozen input is this many words, without pointers. Agents that agree on what matters
// to the goal get equal words.
size_t cw_domain_input_words(const cw_domain *domain);
// Also fills in `targets`, by the brain's action index, for the domain's actions with a target.
void cw_domain_freeze(const cw_domain *domain, const cw_situation *situation, uint64_t *input,
                      cw_value *targets);
// Whether words of unknown origin, such as a save's, are safe to search with at most so many nodes.
bool cw_domain_input_is_sound(const cw_domain *domain, const uint64_t *input, uint32_t max_nodes);

// Changes when the truth of a condition, or a cost, changes. Runs no target query, and ignores what
// movement alone does to a cost. A running plan is worth another search when this changes.
uint64_t cw_domain_signature(const cw_domain *domain, cw_scope *scope);
// Changes with anything that could give a goal without a plan one: the facts that matter, which
// actions are available and which agents they aim at, but not where anyone stands.
uint64_t cw_domain_retry_digest(const cw_domain *domain, const cw_situation *situation);

// The steps of a plan that are still to do.
typedef struct {
    const uint32_t *actions;
    const cw_handle *targets; // 0 for a step that aims at no agent
    uint32_t count;
    bool first_running;                               // so its `requires` is not read again
    bool (*waived)(cw_scope *scope, uint32_t action); // may be NULL
} cw_remainder;

// Whether the steps, run forward from the agent's facts, are valid and reach the goal. What a
// step's `requires` reads of a point target counts as met.
bool cw_domain_plan_holds(const cw_domain *domain, cw_scope *scope, const cw_remainder *steps);
