// Each agent's ring of recent changes. An entry is the low half of its tick and a code whose digits
// are sized to the brain, so that most brains need six bytes for one.
#pragma once

#include "world/api/inspect.h"
#include "world/store/worker.h"

// Why a state changed. The brain's events follow these, and then its texts, for named transitions.
enum {
    CW_CAUSE_INITIAL,
    CW_CAUSE_WHEN,
    CW_CAUSE_ELSE,
    CW_CAUSE_GOTO,
    CW_CAUSE_NEXT,
    CW_CAUSE_REQUEST,
    CW_CAUSE_FIRST_EVENT,
};

typedef struct {
    cw_history_kind kind;
    int64_t tick;
    uint32_t task;     // among those of its kind
    uint32_t from, to; // or CW_NONE
    uint32_t cause;
} cw_history_entry;

cw_history_shape cw_history_shape_of(const cw_brain *brain, uint32_t length);
const char *cw_cause_name(const cw_brain *brain, uint32_t cause);
// Whether every index in it is one of the brain's.
bool cw_history_entry_is_sound(const cw_brain *brain, const cw_history_entry *record);

void cw_history_append(cw_block *block, uint32_t lane, cw_history_entry record);
// Asks for the memory that the next entry will go to.
void cw_history_prefetch(const cw_block *block, uint32_t lane);
// Appends for the focused agent, with the tick that the change's event has.
void cw_history_record(cw_worker *worker, cw_history_entry record);
uint32_t cw_history_count(const cw_block *block, uint32_t lane);
// From the oldest.
cw_history_entry cw_history_at(const cw_block *block, uint32_t lane, uint32_t index);
