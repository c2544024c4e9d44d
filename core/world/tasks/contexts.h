// Which of the contexts of an option's `for` the focused agent passes over.
#pragma once

#include "world/store/worker.h"

// Whether the context in the scope is one at which an action has lately failed, or that the
// option's goal would have to claim and cannot, while the option has another.
bool cw_context_is_passed_over(cw_worker *worker, const cw_option *option);
// Whether the context in the scope names the agent.
bool cw_context_has(const cw_worker *worker, const cw_option *option, cw_handle agent);
