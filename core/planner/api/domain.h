// A goal and the actions that matter to it, compiled for searching; and what can be asked of it
// without a search. Any number of threads may share a domain.
#pragma once

#include "brain/brain.h"
#include "expr/evaluate.h"
#include "nav/path.h"

typedef struct cw_domain cw_domain;

// The goal with the actions of that planner, or with all of the brain's for CW_NONE. It is compiled
// when it is first asked for, and lives as long as the brain.
const cw_domain *cw_domain_of(const cw_brain *brain, uint32_t planner, uint32_t goal);
// The actions that can matter to the goal. To the planner, each variant is an action.
cw_indexes cw_domain_actions(const cw_domain *domain);
// Whether an effect can change what the action's target expression yields.
bool cw_domain_target_varies(const cw_domain *domain, uint32_t action);

// The targets that a search may choose among for one action.
typedef struct cw_candidates cw_candidates;

// Offers a target. It is left out if `requires` fails there whatever a plan does. Returns false
// when the target is too far away to be kept, so a caller that goes nearest first can stop.
bool cw_candidates_add(cw_candidates *candidates, cw_value target, cw_vec3 position);
// How many have been kept.
uint32_t cw_candidates_count(const cw_candidates *candidates);

// With CW_WAIVED, the action's `requires` counts as met.
typedef enum { CW_UNAVAILABLE, CW_AVAILABLE, CW_WAIVED } cw_availability;

// What the planner asks of an agent's surroundings.
typedef struct {
    // Asked of the actions that have a target or `needs` or are conditional, and of all when the
    // situation is `restricted`; any other is available.
    cw_availability (*availability)(cw_scope *scope, uint32_t action);
    // Adds the results of the action's query, or the value of its target expression.
    void (*list_targets)(cw_scope *scope, uint32_t action, cw_candidates *candidates);
    // Finds a target that an effect could give the action. False when it may not aim there.
    bool (*locate)(cw_scope *scope, uint32_t action, cw_value target, cw_vec3 *position);
} cw_surroundings;

// One agent as the planner sees it. The planner sets the scope's target local as it needs.
typedef struct {
    cw_scope *scope;
    const cw_surroundings *surroundings;
    cw_arena *scratch;  // for what is frozen; the caller resets it
    cw_nav_query paths; // on a level, with the doors as they are
    bool restricted;
    double distance_cost;
    uint32_t max_nodes;
} cw_situation;

// Which of each action's targets are frozen.
typedef struct {
    uint32_t most; // the nearest so many
    double
        ceiling; // the cost of a known plan, or INFINITY; targets too far to beat it are left out
} cw_target_limits;

// All that a search needs. Agents that agree on what matters to the goal get equal inputs.
typedef struct {
    const cw_domain *domain; // the one that was frozen, or a wider one with room for more targets
    uint64_t *input;         // without pointers or handles
    cw_value *targets;       // by a step's `binding`
    bool partial;            // higher limits would give more targets
} cw_frozen;

cw_frozen cw_domain_freeze(const cw_domain *domain, const cw_situation *situation,
                           cw_target_limits limits);
// The lengths of a cw_frozen's `input` and `targets`.
size_t cw_domain_input_words(const cw_domain *domain);
uint32_t cw_domain_binding_count(const cw_domain *domain);
// The action whose target that binding holds.
uint32_t cw_domain_binding_action(const cw_domain *domain, uint32_t binding);
// How many targets of each action it has room for: a power of two.
uint32_t cw_domain_width(const cw_domain *domain);
// The same goal with at least that width, or NULL if that is more than it can have.
const cw_domain *cw_domain_widen(const cw_domain *domain, uint32_t width);
// Whether words of unknown origin, such as a save's, are safe to search with at most so many nodes.
bool cw_domain_input_is_sound(const cw_domain *domain, const uint64_t *input, uint32_t max_nodes);

// Changes when the truth of a condition, or a cost, changes. Runs no target query, and ignores what
// movement alone does to a cost. A running plan is worth another search when this changes.
uint64_t cw_domain_signature(const cw_domain *domain, cw_scope *scope);

typedef struct {
    uint64_t hash;
    uint32_t targets; // how many beyond the nearest were read, as a measure of what it cost
} cw_retry_digest;

// Changes with anything that could give a goal without a plan one: the facts that matter, which
// actions are available and which agents they could aim at, but not where anyone stands.
cw_retry_digest cw_domain_retry_digest(const cw_domain *domain, const cw_situation *situation);

// A step of one agent's plan: an action, and what the search chose for it.
typedef struct {
    cw_value target;
    double cost; // with the travel to its target
    uint32_t action;
    bool bound; // false when the action has no target, or finds one only when it starts
} cw_plan_step;

// The steps of a plan that are still to do.
typedef struct {
    const cw_plan_step *steps;
    uint32_t count;
    bool first_running;                               // so its `requires` is not read again
    bool (*waived)(cw_scope *scope, uint32_t action); // may be NULL
    cw_nav_query paths;                               // on a level, with the doors as they are
    bool check_ways; // each step must also have a way to its target
} cw_remainder;

// Whether the steps, run forward from the agent's facts, are valid and reach the goal. What a
// step's `requires` reads of a point, or of a target that is not yet bound, counts as met.
bool cw_domain_plan_holds(const cw_domain *domain, cw_scope *scope, const cw_remainder *rest);
