// What only some agents need to remember, and only for a while. Keeping it in a short list for each
// such agent, not in columns, keeps the others small.
#pragma once

#include "world/api/control.h"
#include "world/store/worker.h"

// The first kinds are the overrides, by cw_override.
typedef enum {
    CW_NOTE_RESTING = CW_OVERRIDE_KINDS, // action `subject` is left out before `tick`
    CW_NOTE_NO_PLAN,  // goal `subject`, `detail` as in failures.c; not retried before `tick`
    CW_NOTE_PRIORITY, // of goal `subject`, as last read
    CW_NOTE_BIAS,     // utility `subject`, option `detail`, given at `tick`
    CW_NOTE_EVENT,    // event `subject` waits; a CW_NOTE_FIELD follows for each of its fields
    CW_NOTE_FIELD,    // field `detail` of event `subject`
    CW_NOTE_CACHE,    // query `subject` is cached until `tick`
    CW_NOTE_RESULT,   // one of its results
    CW_NOTE_KINDS,
} cw_note_kind;

typedef struct {
    uint16_t kind, subject;
    uint32_t detail;
    int64_t tick;
    union {
        cw_value value;
        struct {
            double amount, seconds;
        } bias;
        struct {
            uint64_t prospects;
            uint32_t reasons; // a digest of what was reported
            uint32_t status;
        } failure;
    };
} cw_note;

struct cw_notes {
    uint32_t count, capacity;
    cw_note items[];
};

// The focused agent's notes, oldest first; valid until one is added or removed.
static inline cw_note *cw_notes_of(const cw_mind *mind, uint32_t *count) {
    cw_notes *notes =
        cw_mind_in(mind, mind->block->noted) ? mind->block->thoughts->notes[mind->lane] : NULL;
    *count = notes ? notes->count : 0;
    return notes ? notes->items : NULL;
}

// What a bias adds now.
static inline double cw_bias_left(const cw_world *world, const cw_note *note) {
    double seconds = note->bias.seconds;
    double left = seconds > 0 ? 1 - cw_seconds_since(world, note->tick) / seconds : 1;
    return left > 0 ? note->bias.amount * left : 0;
}

// CW_NONE matches any subject or detail.
cw_note *cw_note_search(const cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                        uint32_t detail);

static inline cw_note *cw_note_find(const cw_mind *mind, uint32_t kind, uint32_t subject,
                                    uint32_t detail) {
    return cw_mind_in(mind, mind->block->noted)
               ? cw_note_search(mind->block, mind->lane, kind, subject, detail)
               : NULL;
}

// Appends a note, zeroed but for these three.
cw_note *cw_note_add(cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                     uint32_t detail);
// The matching note, added if there is none.
cw_note *cw_note_put(cw_mind *mind, uint32_t kind, uint32_t subject, uint32_t detail);
void cw_notes_remove(cw_mind *mind, uint32_t kind, uint32_t subject, uint32_t detail);
// Drops the rests and biases that have run out.
void cw_notes_expire(cw_mind *mind);
void cw_notes_clear(cw_block *block, uint32_t lane);
