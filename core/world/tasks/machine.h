// Runs the focused agent's state machines: hooks, changes of state and the tasks beneath them.
#pragma once

#include "world/store/worker.h"

// A visit, unless it is a clockwork and not the agent's turn; then the state's task.
void cw_states_update(cw_worker *worker, uint32_t machine);
void cw_states_settle(cw_worker *worker, uint32_t machine);
void cw_states_cancel(cw_worker *worker, uint32_t machine);
// Enters `initial` if need be, which is all that CW_NONE does. True when a transition fired.
bool cw_states_deliver(cw_worker *worker, uint32_t machine, uint32_t event);
// A transition by request, entering `initial` first if need be; to `next` for CW_NONE.
void cw_states_force(cw_worker *worker, uint32_t machine, uint32_t state);
