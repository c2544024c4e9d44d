// Which transition a state machine takes now. It only reads: the world runs the hooks and changes
// the state.
#pragma once

#include "brain/brain.h"
#include "expr/batch.h"
#include "expr/clauses.h"

typedef struct {
    uint32_t to;     // CW_NONE when nothing fires; the same state for an internal one
    uint32_t number; // of the transition: the machine's `any` are counted first, then the state's
    bool otherwise;  // by its `else`, so `then` does not run
} cw_firing;

const cw_transition *cw_machine_transition(const cw_machine *machine, uint32_t state,
                                           uint32_t number);

typedef enum {
    CW_ALL_TRANSITIONS,
    CW_THOSE_THAT_INTERRUPT,
    CW_THOSE_THAT_WAIT, // with `interrupt: false`
} cw_transition_set;

// Tries the transitions that wait for `event`, or the polled ones when that is CW_NONE.
cw_firing cw_machine_decide(const cw_machine *machine, uint32_t state, uint32_t event,
                            cw_transition_set set, cw_scope *scope);

// Those of `lanes`, all in `state`, for which polling would surely fire nothing and draw no random
// number.
cw_lanes cw_machine_filter(const cw_machine *machine, uint32_t state, cw_batch *batch,
                           cw_lanes lanes);

typedef enum {
    CW_TRANSITION_FIRES,
    CW_TRANSITION_OUTRANKED, // it yields a target, but another fires
    CW_TRANSITION_REMAINS,   // it yields no target
    CW_TRANSITION_WAITS,     // for an event, or for an uninterruptible action to end
} cw_transition_verdict;

typedef struct {
    const cw_transition *transition;
    bool any, holds;
    uint32_t target;
    cw_transition_verdict verdict;
    cw_false_clauses unmet; // left to the caller
} cw_transition_report;

// Fills in one report for each of `any` and of the state's transitions, by number.
// `restrained`: an uninterruptible action runs beneath the state.
void cw_machine_explain(const cw_machine *machine, uint32_t state, bool restrained, cw_scope *scope,
                        cw_transition_report *reports);
