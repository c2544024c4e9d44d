// Each agent's recent changes, as a run of variable-length entries. The runs of a block's agents
// have equal room, which grows until each holds as many entries as the world keeps.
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

// About the room that an entry takes.
enum { CW_HISTORY_ENTRY_BYTES = 12 };

typedef enum { CW_AIMED_NOWHERE, CW_AIMED_AT_AGENT, CW_AIMED_AT_POINT } cw_history_aim;

// What a kind does not use is zero.
typedef struct {
    cw_history_kind kind;
    int64_t tick;
    uint32_t task;     // among those of its kind
    uint32_t from, to; // states or options; `from` may be CW_NONE
    // It happened so many more times, the last of them `span` ticks later.
    uint32_t repeats, span;

    uint32_t cause;
    uint32_t transition; // that left `from`, as in cw_firing; or CW_NONE

    float score, rival_score; // a score of 0 is not known
    uint32_t rival;           // the runner-up, or CW_NONE

    cw_result result;
    uint32_t duration; // ticks
    cw_history_aim aim;
    cw_handle target;
    cw_vec3 position;
} cw_history_entry;

const char *cw_cause_name(const cw_brain *brain, uint32_t cause);
// Whether every index in it is one of the brain's.
bool cw_history_entry_is_sound(const cw_brain *brain, const cw_history_entry *entry);

void cw_history_append(cw_block *block, uint32_t lane, const cw_history_entry *entry);
// Asks for the memory that the next entry will go to.
void cw_history_prefetch(const cw_block *block, uint32_t lane);
// For the focused agent, with the tick that the change's event has. A repeat is folded into the
// entry that it repeats.
void cw_history_record(cw_worker *worker, cw_history_entry *entry);

// Goes through an agent's entries, from the oldest.
typedef struct {
    const unsigned char *next;
    uint32_t left;
    int64_t tick;
} cw_history_cursor;

cw_history_cursor cw_history_open(const cw_block *block, uint32_t lane);
cw_history_entry cw_history_next(cw_history_cursor *cursor);
