#include "brain/brain.h"

#include <stdatomic.h>

// The count is the one part of a brain that changes after it is compiled.
static _Atomic uint32_t *references_of(const cw_brain *brain) {
    return &((cw_brain *)brain)->references;
}

const cw_brain *cw_brain_retain(const cw_brain *brain) {
    atomic_fetch_add_explicit(references_of(brain), 1, memory_order_relaxed);
    return brain;
}

void cw_brain_release(const cw_brain *brain) {
    if (!brain || atomic_fetch_sub_explicit(references_of(brain), 1, memory_order_acq_rel) > 1) {
        return;
    }
    cw_brain *owned = (cw_brain *)brain;
    cw_names_free(&owned->fact_names);
    cw_names_free(&owned->world_fact_names);
    cw_names_free(&owned->task_names);
    cw_names_free(&owned->event_names);
    cw_arena_free(&owned->arena);
    free(owned);
}
