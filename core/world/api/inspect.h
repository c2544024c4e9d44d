// What an agent is doing, and why. Nothing here changes the run or its hash. Results are in the
// caller's arena, and borrow from the world until it next changes.
#pragma once

#include "machine/machine.h"
#include "planner/api/terrain.h"
#include "utility/utility.h"
#include "world/api/tree_report.h"
#include "world/api/world.h"

// Each is an index in the agent's brain, or CW_NONE.
uint32_t cw_agent_state(const cw_world *world, cw_handle agent, uint32_t machine);
uint32_t cw_agent_choice(const cw_world *world, cw_handle agent, uint32_t utility);
uint32_t cw_agent_goal(const cw_world *world, cw_handle agent);
uint32_t cw_agent_action(const cw_world *world, cw_handle agent); // on `main`

// Whether the node of that tree is running.
bool cw_agent_is_in_node(const cw_world *world, cw_handle agent, uint32_t tree, uint32_t node);

// The channel's running action as its `action.start` gave it, with the params read again and the
// target where it is now. False when there is none.
bool cw_agent_running(cw_world *world, cw_handle agent, uint32_t channel, cw_arena *arena,
                      cw_event *start);
// The tick in which that action started.
int64_t cw_agent_action_start(const cw_world *world, cw_handle agent, uint32_t channel);

typedef struct {
    const cw_brain *brain;
    const cw_expr *where; // compiled against the brain, and naming nothing new; or NULL
} cw_brain_filter;

typedef struct {
    const char *tag;         // or NULL
    cw_brain_filter *brains; // those whose agents can match
    size_t brain_count;
} cw_filter;

bool cw_agent_matches(cw_world *world, cw_handle agent, const cw_filter *filter);

typedef struct {
    bool none, searching; // when neither, `outcome` is its plan or why its best goal has none
    uint32_t goal;        // CW_NONE with `none`
    cw_outcome outcome;
    const cw_handle *targets; // by step
    const cw_fields *params;  // by step, or NULL
    uint32_t step;
} cw_plan_view;

cw_plan_view cw_agent_plan(cw_world *world, cw_handle agent, cw_arena *arena);

typedef struct {
    bool world;
    uint32_t fact;
    cw_value value;
} cw_assumed_fact;

// A search frozen from a live agent. It retains the brain and the terrain, and no longer needs the
// world, so any thread may run it.
typedef struct {
    const cw_brain *brain;
    const cw_terrain *terrain; // or NULL
    uint32_t goal;
    const cw_domain *domain;
    uint64_t *input;
    cw_external_value *targets; // by binding; null without an agent
    cw_fields *params;          // by variant: the values of its `for`
    cw_arena arena;
} cw_what_if;

// `goal` CW_NONE takes the one it pursues, else its best. `max_nodes` 0 takes its planner's. The
// brain must have a goal.
cw_what_if *cw_agent_what_if(cw_world *world, cw_handle agent, uint32_t goal,
                             const cw_assumed_fact *facts, size_t fact_count, uint32_t max_nodes);
void cw_what_if_destroy(cw_what_if *what_if);

typedef enum {
    CW_GOAL_ACTIVE,
    CW_GOAL_SEARCHING,
    CW_GOAL_ELIGIBLE, // it may be pursued, but is outranked or not selected
    CW_GOAL_REACHED,
    CW_GOAL_NO_PLAN,
    CW_GOAL_WHEN_FALSE,
    CW_GOAL_WHILE_FALSE,
    CW_GOAL_BANNED,
} cw_goal_verdict;

typedef struct {
    double priority, inertia; // the first includes the second
    cw_goal_verdict verdict;
    bool forced;
    const char *const *blocked_by;
    uint32_t blocked_count;
    cw_false_clauses unmet;
} cw_goal_report;

typedef enum {
    CW_ACTION_RUNNING,
    CW_ACTION_READY,
    CW_ACTION_REQUIRES_FALSE,
    CW_ACTION_NO_TARGET,
    CW_ACTION_UNBOUND,
    CW_ACTION_RESTING, // within `retry_after`
    CW_ACTION_DISABLED,
} cw_action_verdict;

typedef struct {
    double cost, distance;
    cw_handle target;
    cw_action_verdict verdict;
    cw_fields params; // the values of its `for`, if it is running or ready
    cw_false_clauses unmet;
    // Of one that is ready: the int that its effects would now take out of range, or NULL.
    const char *out_of_range;
} cw_action_report;

typedef struct {
    bool active;
    const cw_option_report *options;
    uint32_t option_count;
} cw_utility_report;

typedef struct {
    uint32_t state; // CW_NONE when it is not running
    double state_seconds;
    const cw_transition_report *transitions;
    uint32_t transition_count;
} cw_machine_report;

// A planner has nothing to add to the reports of its goals.
typedef char cw_planner_report;

// A list for each kind of task, such as `goals`, with a report on every task of that kind. For the
// search's tree, run a what-if.
typedef struct {
#define CW_REPORTS(constant, name, section, ...) const cw_##name##_report *section;
    CW_EACH_TASK_KIND(CW_REPORTS)
#undef CW_REPORTS
} cw_explanation;

cw_explanation cw_agent_explain(cw_world *world, cw_handle agent, cw_arena *arena);

typedef enum {
    CW_HISTORY_STATE,
    CW_HISTORY_CHOICE,
    CW_HISTORY_PLAN,
    CW_HISTORY_PLAN_FAILED,
    CW_HISTORY_ACTION, // its end
} cw_history_kind;

typedef struct {
    cw_history_kind kind;
    int64_t tick;
    const char *task;      // the machine, utility, goal or action
    const char *from, *to; // states, or options; `from` may be NULL
    uint32_t repeats;      // further times that it happened, up to `last_tick`
    int64_t last_tick;

    const char *cause, *when; // of a state change; `when` may be NULL

    double score, runner_up_score; // of a choice, to four digits; 0 if it is not known
    const char *runner_up;         // or NULL

    int64_t started; // of an action
    const char *channel;
    cw_result result;
    bool has_target;
    cw_external_value target; // an agent, which may have gone, or a point
} cw_history_report;

// Oldest first.
const cw_history_report *cw_agent_history(const cw_world *world, cw_handle agent, cw_arena *arena,
                                          uint32_t *count);
