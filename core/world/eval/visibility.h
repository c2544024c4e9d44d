// Other agents as a worker may see them. In a parallel pass, that is as they were when it began.
#pragma once

#include "world/store/worker.h"

// A fact of a living agent, as the worker may see it; `fact` is the owner's.
static inline cw_value cw_visible_fact(const cw_worker *worker, const cw_slot *slot,
                                       uint32_t fact) {
    const cw_block *block = slot->block;
    const cw_table *table = block->table;
    bool self = block == worker->block && slot->lane == worker->lane;
    const unsigned char *columns = table->shadowed[fact] && !self ? block->view : block->columns;
    const cw_fact *declared = &table->brain->facts[fact];
    return cw_column_load(columns + declared->offset, declared->type.kind, slot->lane);
}

// `tag` is the worker's brain's.
bool cw_has_visible_tag(const cw_worker *worker, cw_handle agent, uint32_t tag);

// The owner's index for one of the reader's facts, or CW_NONE if it lacks that.
static inline uint32_t cw_owners_fact(const cw_table *reader, const cw_table *owner,
                                      uint32_t fact) {
    return cw_fact_bucket(owner, reader->shared_names[fact])->fact;
}
