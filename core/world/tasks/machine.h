// Runs the focused agent's state machines: hooks, changes of state and the tasks beneath them.
#pragma once

#include "world/store/worker.h"

// Where a machine that is not running would start: where it was left, or in `initial`.
static inline uint32_t cw_first_state(const cw_block *block, uint32_t lane, uint32_t machine) {
    const cw_machine *declared = &block->table->brain->machines[machine];
    bool resumes = declared->resumes && block->resumes[machine].state[lane] != CW_UNSET;
    return resumes ? block->resumes[machine].state[lane] : declared->initial;
}

// Whether the running machine's transitions with `interrupt: false` have to wait now.
bool cw_states_are_restrained(const cw_worker *worker, uint32_t machine);

// A visit, unless it is a clockwork and not the agent's turn; then the state's task.
cw_status cw_states_update(cw_worker *worker, uint32_t machine);
cw_status cw_states_settle(cw_worker *worker, uint32_t machine);
void cw_states_cancel(cw_worker *worker, uint32_t machine);
// Enters `initial` if need be, which is all that CW_NONE does. True when a transition fired.
bool cw_states_deliver(cw_worker *worker, uint32_t machine, uint32_t event);
// A transition by request, to `next` for CW_NONE. A machine that is not running starts in `state`.
void cw_states_force(cw_worker *worker, uint32_t machine, uint32_t state);
