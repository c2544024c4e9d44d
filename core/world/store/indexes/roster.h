// Agents in spawn order. An entry outlives its agent and is passed over until enough have gone to
// be worth a sweep, so a removal costs nothing here.
#pragma once

#include "world/api/world.h"
#include "world/store/block.h"

enum { CW_SLOT_BITS = 24, CW_SLOT_MASK = (1 << CW_SLOT_BITS) - 1 };

// A serial above a slot's index: entries sort into spawn order.
typedef uint64_t cw_entry;

// Empty when zeroed.
typedef struct {
    cw_entry *items;
    size_t count, capacity;
    size_t gone;
    bool unsorted;
} cw_roster;

static inline cw_entry cw_entry_of(const cw_block *block, uint32_t lane) {
    return block->serial[lane] << CW_SLOT_BITS | (block->handle[lane] & CW_SLOT_MASK);
}

// The entry's agent, or 0 if it has gone or, given a `table`, is in another.
cw_handle cw_entry_agent(const cw_world *world, const cw_table *table, cw_entry entry);

void cw_roster_add(cw_roster *roster, cw_entry entry);
// Sorts and sweeps if that is due. Call it after adding out of order, or counting some as `gone`.
void cw_roster_tidy(cw_roster *roster, const cw_world *world, const cw_table *table);
// The first agent whose serial is above `*cursor`, which then becomes that serial; or 0.
cw_handle cw_roster_next(const cw_roster *roster, const cw_world *world, const cw_table *table,
                         uint64_t *cursor);
