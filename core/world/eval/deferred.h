// What an agent may not do while others think: it posts a deferred operation, and the commit phase
// applies those in spawn order.
#pragma once

#include "world/store/worker.h"

typedef enum {
    CW_DEFER_WRITE,
    CW_DEFER_END,     // of a running action, as `result`
    CW_DEFER_RELEASE, // of the claims that the agent no longer needs
    CW_DEFER_CLAIM,   // of what its plan and its next action need
} cw_deferred_kind;

typedef struct {
    cw_deferred_kind kind;
    cw_handle agent; // whom it is done to; 0 for the world
    cw_result result;
    uint32_t run; // the number of the run that is to end
    const cw_table *author;
    const cw_statement *statement; // of a write
    const cw_value *values;        // its operand; for `remove_at`, the index and the item
} cw_deferred;

// The deferred operation lives until the next tick begins.
cw_deferred *cw_defer(cw_worker *worker, cw_deferred_kind kind, cw_handle agent);
// The end of the action that runs on that channel.
void cw_defer_end(cw_worker *worker, uint32_t channel, cw_result result);
