// A tiny world for planner tests, and a planner for it that shares no code with the real one: it
// runs the brain's own expressions on whole worlds, under plain Dijkstra.
#pragma once

#include "planner/api/choose_targets.h"
#include "support/brains.h"

// Handles run from SELF to `agents`. At first, query i finds agent 2 + i % 2 alone.
enum { SELF = 1, AGENTS = 4 };

typedef struct {
    cw_scope scope;
    const cw_brain *brain;
    const cw_domain *domain; // of the first goal
    cw_search *search;
    cw_situation situation;
    cw_value *facts; // each agent's, then the world's
    size_t fact_count;
    bool *disabled, *waived; // by action; they count when the situation is `restricted`
    cw_handle gone;
    uint32_t agents;
    uint32_t *results; // by query: a bit for each agent that it finds
    cw_value found[32];
    cw_frozen frozen;    // of the last search
    cw_plan_step *steps; // of the last plan
    cw_arena arena, scratch;
} sandbox;

sandbox *sandbox_create_with(const char *json, uint32_t agents);
sandbox *sandbox_create(const char *json);
void sandbox_destroy(sandbox *box);
// Agent 0 is the world.
void sandbox_set(sandbox *box, cw_handle agent, const char *fact, double number);
void sandbox_move(sandbox *box, cw_handle agent, float x, float z);
uint32_t sandbox_action(const sandbox *box, const char *name);

// Makes the query find the agents from `first` to `last`.
void sandbox_find(sandbox *box, const char *query, cw_handle first, cw_handle last);

// Freezes the input with every target and begins a search.
void sandbox_begin(sandbox *box);
// Searches as a world does, to the end. Fails the test unless a plan is valid and costs what it
// says.
const cw_outcome *sandbox_plan(sandbox *box);
// The steps, or else the status and `blocked_by`, such as "load aim" or "impossible: has_gun".
const char *sandbox_describe(sandbox *box);

// What the steps cost; negative unless they reach the goal.
double sandbox_replay(sandbox *box, const cw_plan_step *steps, uint32_t count);
bool sandbox_holds(sandbox *box, const cw_plan_step *steps, uint32_t count, bool first_running);
// The action's targets as the facts now stand; one, of zero, if it has no `target`.
uint32_t sandbox_targets(sandbox *box, uint32_t index, cw_value *targets);
// Negative when there is no plan; NaN when there are more than `most` states to look at.
double sandbox_dijkstra(sandbox *box, size_t most);
