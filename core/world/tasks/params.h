// The names that the focused agent's states and tree nodes bind.
#pragma once

#include "world/store/worker.h"

// Keeps the values that the names have now, and binds those that have an expression.
void cw_params_bind(cw_worker *worker, const cw_params *params);
// Puts back the values that were kept, and keeps the present ones in their place. Doing so again
// undoes it, which is how a task with `resume` gets its names back.
void cw_params_swap(cw_worker *worker, const cw_params *params);

// Calls `visit` with the params of each running state and node, and the task that it runs, which
// is CW_NONE for a `for`.
typedef void (*cw_params_visitor)(void *context, const cw_params *params, uint32_t task);
void cw_params_visit(const cw_worker *worker, cw_params_visitor visit, void *context);
// The names that those bind.
cw_bindings cw_params_bound(const cw_worker *worker);
