#include "world/store/sparse_state.h"

#include <string.h>

static size_t bytes_for(uint32_t capacity) {
    return sizeof(cw_notes) + capacity * sizeof(cw_note);
}

static bool matches(const cw_note *note, uint32_t kind, uint32_t subject, uint32_t detail) {
    return note->kind == kind && (subject == CW_NONE || note->subject == subject) &&
           (detail == CW_NONE || note->detail == detail);
}

cw_note *cw_note_search(const cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                        uint32_t detail) {
    cw_notes *notes = cw_has_lane(block->noted, lane) ? block->thoughts->notes[lane] : NULL;
    for (uint32_t index = 0; notes && index < notes->count; index++) {
        if (matches(&notes->items[index], kind, subject, detail)) {
            return &notes->items[index];
        }
    }
    return NULL;
}

static cw_notes *grown(cw_pool *pool, cw_notes *notes) {
    uint32_t capacity = notes ? notes->capacity * 2 + 1 : 1;
    cw_notes *larger = cw_pool_take(pool, bytes_for(capacity));
    larger->count = 0;
    if (notes) {
        memcpy(larger, notes, bytes_for(notes->count));
        cw_pool_give(pool, notes, bytes_for(notes->capacity));
    }
    larger->capacity = capacity;
    return larger;
}

cw_note *cw_note_add(cw_block *block, uint32_t lane, uint32_t kind, uint32_t subject,
                     uint32_t detail) {
    cw_notes *notes = block->thoughts->notes[lane];
    if (!notes || notes->count == notes->capacity) {
        notes = block->thoughts->notes[lane] = grown(&block->table->world->pool, notes);
    }
    block->noted |= cw_lane_bit(lane);
    cw_note *note = memset(&notes->items[notes->count++], 0, sizeof *note);
    note->kind = (uint16_t)kind;
    note->subject = (uint16_t)subject;
    note->detail = detail;
    return note;
}

cw_note *cw_note_put(cw_mind *mind, uint32_t kind, uint32_t subject, uint32_t detail) {
    cw_note *note = cw_note_find(mind, kind, subject, detail);
    return note ? note : cw_note_add(mind->block, mind->lane, kind, subject, detail);
}

static void keep_first(cw_mind *mind, uint32_t kept) {
    if (kept) {
        mind->block->thoughts->notes[mind->lane]->count = kept;
    } else {
        cw_notes_clear(mind->block, mind->lane);
    }
}

void cw_notes_remove(cw_mind *mind, uint32_t kind, uint32_t subject, uint32_t detail) {
    uint32_t count = 0;
    uint32_t kept = 0;
    cw_note *notes = cw_notes_of(mind, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (!matches(&notes[index], kind, subject, detail)) {
            notes[kept++] = notes[index];
        }
    }
    keep_first(mind, kept);
}

static bool has_run_out(const cw_world *world, const cw_note *note) {
    if (note->kind == CW_NOTE_BIAS) {
        return note->bias.seconds > 0 && cw_seconds_since(world, note->tick) >= note->bias.seconds;
    }
    return note->kind == CW_NOTE_RESTING && note->tick <= world->tick;
}

void cw_notes_expire(cw_mind *mind) {
    uint32_t count = 0;
    uint32_t kept = 0;
    cw_note *notes = cw_notes_of(mind, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (!has_run_out(mind->world, &notes[index])) {
            notes[kept++] = notes[index];
        }
    }
    keep_first(mind, kept);
}

void cw_notes_clear(cw_block *block, uint32_t lane) {
    if (!cw_has_lane(block->noted, lane)) {
        return;
    }
    cw_notes *notes = block->thoughts->notes[lane];
    cw_pool_give(&block->table->world->pool, notes, bytes_for(notes->capacity));
    block->thoughts->notes[lane] = NULL;
    cw_set_lane(&block->noted, lane, false);
}
