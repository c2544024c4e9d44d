// An agent's memory: one entry for each agent that it has perceived, with a trace for each sense
// and the pair's facts. Only its owner reads or writes it. Nothing is swept: a trace that has run
// out, or an entry of an agent that has gone, reads as absent until a write reuses its room. So
// reading changes nothing, and a save holds only what is still remembered.
#pragma once

#include "world/store/world_state.h"

#include <string.h>

typedef struct {
    int64_t tick; // CW_NOT_YET for none
    cw_vec3 position;
} cw_stimulus;

typedef struct {
    cw_handle agent;
    cw_stimulus stimuli[]; // by sense; the pair's facts follow
} cw_memory_entry;

// Walks the entries that are still remembered, in the order in which they were made. Start with
// `*cursor` 0; returns NULL at the end. An entry is valid until another is made.
cw_memory_entry *cw_memory_next(const cw_block *block, uint32_t lane, uint32_t *cursor);
// NULL when the agent is not remembered.
cw_memory_entry *cw_memory_find(const cw_block *block, uint32_t lane, cw_handle agent);

// The latest of these senses that still remembers, the first of equals; or CW_NONE.
uint32_t cw_memory_sense(const cw_table *table, const cw_memory_entry *entry, uint32_t senses);

static inline cw_value *cw_pair_facts(const cw_table *table, cw_memory_entry *entry) {
    return (cw_value *)(entry->stimuli + table->brain->perception.sense_count);
}

// An int pair fact keeps its fraction in the half of its value that a number leaves free.
static inline double cw_pair_fraction(const cw_value *value) {
    double fraction = 0;
    memcpy(&fraction, (const char *)value + sizeof value->number, sizeof fraction);
    return fraction;
}

static inline void cw_pair_fact_put(const cw_fact *fact, cw_value *place, cw_value value,
                                    double fraction) {
    *place = value;
    if (fact->type.kind == CW_INT) {
        memcpy((char *)place + sizeof place->number, &fraction, sizeof fraction);
    }
}

// Records a trace of a living agent, and returns its entry. A full memory gives up the agent that
// it would forget first, the farthest of equals; the result is NULL when that is this one.
cw_memory_entry *cw_remember(cw_block *block, uint32_t lane, cw_handle agent, uint32_t sense,
                             cw_stimulus stimulus);
// `agent` is 0 for all, and `senses` is a mask.
void cw_forget(cw_block *block, uint32_t lane, cw_handle agent, uint32_t senses);
// NULL if the row has none.
cw_memory *cw_memory_copy(const cw_block *block, uint32_t lane, cw_arena *arena);
// Gives back the row's memory.
void cw_memory_clear(cw_block *block, uint32_t lane);
// Copies a row's memory to a fresh row of any brain: senses by name, and facts to the indexes in
// `pair_facts` or, if that is NULL, by name.
void cw_memory_migrate(const cw_block *from, uint32_t from_lane, cw_block *to, uint32_t to_lane,
                       const uint32_t *pair_facts);
