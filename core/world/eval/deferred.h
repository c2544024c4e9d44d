// What an agent may not do while others think: it posts an intent, and the commit phase carries
// those out in spawn order.
#pragma once

#include "world/store/worker.h"

typedef enum {
    CW_INTEND_WRITE,
    CW_INTEND_SEND,
    CW_INTEND_END, // the running action's, as `result`
    CW_INTEND_RELEASE,
    CW_INTEND_CLAIM,
} cw_intent_kind;

typedef struct {
    cw_intent_kind kind;
    cw_handle agent; // whom it is done to; 0 for the world
    cw_result result;
    uint32_t run; // how many actions its author had started
    const cw_table *author;
    const cw_statement *statement; // of a write or a send
    const cw_value *values;        // the operand, or the arguments
} cw_intent;

// The intent lives until the next tick begins.
cw_intent *cw_intend(cw_mind *mind, cw_intent_kind kind, cw_handle agent);

// Carries out the intents that are gathered in the world or posted by `mind`, and any that those
// lead to: writes, then ends and releases, then starts and claims.
void cw_commit(cw_mind *mind);
// In the advance phase: ends the actions that have been posted, and frees what they held. Writes
// and events that those post wait for the tick's end.
void cw_commit_ends(cw_mind *mind);
