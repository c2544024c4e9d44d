// Other agents as a worker may see them. In a parallel pass, that is as they were when it began.
#pragma once

#include "world/store/worker.h"

// The column with a fact of a living agent, as the worker may see it; `fact` is the owner's.
static inline const void *cw_visible_column(const cw_worker *worker, const cw_slot *slot,
                                            uint32_t fact) {
    const cw_block *block = slot->block;
    const cw_table *table = block->table;
    bool self = block == worker->block && slot->lane == worker->lane;
    const unsigned char *columns = table->shadowed[fact] && !self ? block->view : block->columns;
    return columns + table->brain->facts[fact].offset;
}

static inline cw_value cw_visible_fact(const cw_worker *worker, const cw_slot *slot,
                                       uint32_t fact) {
    return cw_column_load(cw_visible_column(worker, slot, fact),
                          slot->block->table->brain->facts[fact].type.kind, slot->lane);
}

// `tag` is the worker's brain's.
bool cw_has_visible_tag(const cw_worker *worker, cw_handle agent, uint32_t tag);

// The owner's index for one of the reader's facts, or CW_NONE if it lacks that.
static inline uint32_t cw_owners_fact(const cw_table *reader, const cw_table *owner,
                                      uint32_t fact) {
    return cw_fact_bucket(owner, reader->shared_names[fact])->fact;
}
