// A tiny world for planner tests, and a planner for it that shares no code with the real one: it
// runs the brain's own expressions on whole worlds, under plain Dijkstra.
#pragma once

#include "planner/api/search.h"
#include "support/brains.h"

// Handles run from SELF to AGENTS. Query i finds agent 2 + i % 2.
enum { SELF = 1, AGENTS = 4 };

typedef struct {
    cw_scope scope;
    const cw_brain *brain;
    cw_domain *domain; // of the first goal
    cw_search *search;
    cw_situation situation;
    cw_value *facts; // each agent's, then the world's
    size_t fact_count;
    bool *disabled, *waived; // by action; they count when the situation is `restricted`
    cw_handle gone;
    uint64_t *input;
    cw_value *targets;
    cw_value found;
    cw_arena arena;
} sandbox;

sandbox *sandbox_create(const char *json);
void sandbox_destroy(sandbox *box);
// Agent 0 is the world.
void sandbox_set(sandbox *box, cw_handle agent, const char *fact, double number);
void sandbox_move(sandbox *box, cw_handle agent, float x, float z);
uint32_t sandbox_action(const sandbox *box, const char *name);

// Freezes the input and begins a search.
void sandbox_begin(sandbox *box);
// Searches to the end. Fails the test unless a plan is valid and costs what it says.
const cw_outcome *sandbox_plan(sandbox *box);
// The steps, or else the status and `blocked_by`, such as "load aim" or "impossible: has_gun".
const char *sandbox_describe(sandbox *box);

// What the steps cost, with the targets of the last freeze; negative unless they reach the goal.
double sandbox_replay(sandbox *box, const uint32_t *actions, uint32_t count);
// cw_domain_plan_holds, with the same targets.
bool sandbox_holds(sandbox *box, const uint32_t *actions, uint32_t count, bool first_running);
// Negative when there is no plan; NaN when there are more than `most` states to look at.
double sandbox_dijkstra(sandbox *box, size_t most);
