// Steering agents' workers between ticks. A handle passed in must be of a living agent, and indexes
// are those of its brain, among the tasks of their kind.
#pragma once

#include "world/api/world.h"

// Ends the running action as CW_DONE or CW_FAILED. False, and no change, when the token is stale.
bool cw_agent_report(cw_world *world, cw_handle agent, cw_run run, cw_result result);

typedef enum {
    CW_RUN_FOREIGN, // of another agent, or of an epoch that the world does not know
    CW_RUN_ENDED,
    CW_RUN_OPEN,
    CW_RUN_FUTURE, // the agent has not started so many actions
} cw_run_status;

cw_run_status cw_agent_run_status(const cw_world *world, cw_handle agent, cw_run run);

// Delivers an event now. `fields` has a value for each of the event's fields.
void cw_agent_deliver(cw_world *world, cw_handle agent, uint32_t event, const cw_value *fields);

// `state` is CW_NONE for the current state's `next`. Fails, changing nothing, when the machine is
// not running or there is no such successor.
bool cw_agent_transition(cw_world *world, cw_handle agent, uint32_t machine, uint32_t state,
                         cw_error *error);

// Starts a new agent's machines in `states`, one for each or CW_NONE, without passing through
// `initial`. What is left in `states` is beneath no such state, and was not entered.
void cw_agent_enter_states(cw_world *world, cw_handle agent, uint32_t *states);

// Sets a clockwork's list, to agents of that brain; NULL gives it back its own.
void cw_world_set_list(cw_world *world, const cw_brain *brain, uint32_t machine,
                       const cw_handle *agents, size_t count);

void cw_agent_activate(cw_world *world, cw_handle agent);
void cw_agent_update_goals(cw_world *world, cw_handle agent);
void cw_agent_replan(cw_world *world, cw_handle agent);

typedef enum {
    CW_BAN_GOAL,
    CW_FORCE_GOAL, // one at a time: its planners put it first, whatever its `when` and priority
    CW_WAIVE_REQUIRES,
    CW_DISABLE_ACTION,
    CW_OVERRIDE_KINDS,
} cw_override;

void cw_agent_override(cw_world *world, cw_handle agent, cw_override kind, uint32_t subject,
                       bool on);
bool cw_agent_has_override(const cw_world *world, cw_handle agent, cw_override kind,
                           uint32_t subject);

enum { CW_MOST_FADING_BIASES = 64 };

// Adds to an option's score. The amount fades to zero over `seconds`, or stays when that is 0. At
// the agent's limit, a fading one replaces the one that has the least left.
void cw_agent_bias(cw_world *world, cw_handle agent, uint32_t utility, uint32_t option,
                   double amount, double seconds);
void cw_agent_clear_bias(cw_world *world, cw_handle agent, uint32_t utility, uint32_t option);
