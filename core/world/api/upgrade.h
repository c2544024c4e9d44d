// Replacing a brain under its running agents, with renames, and hearing what was lost.
#pragma once

#include "brain/renames.h"
#include "world/api/world.h"

typedef enum {
    CW_DROPPED_FACT,
    CW_DROPPED_WORLD_FACT,
    CW_DROPPED_PAIR_FACT,
    CW_DROPPED_SENSE,
    CW_DROPPED_STATE,
} cw_dropped_kind;

// Something that had no place in the new version. Names are the old version's, and last until the
// next tick.
typedef struct {
    cw_dropped_kind kind;
    const char *name;
    const char *machine; // of a state
    size_t agents;       // that lost it; 0 for a world fact
} cw_dropped;

typedef CW_VECTOR(cw_dropped) cw_dropped_list;

// cw_world_put_brain, which also appends to `dropped`.
void cw_world_upgrade(cw_world *world, const cw_brain *brain, const cw_renames *renames,
                      cw_dropped_list *dropped);
