#include "world/store/indexes/roster.h"

#include "world/store/world_state.h"

cw_handle cw_entry_agent(const cw_world *world, const cw_table *table, cw_entry entry) {
    const cw_slot *slot = &world->directory.slots.items[entry & CW_SLOT_MASK];
    const cw_block *block = slot->block;
    if (!block || block->serial[slot->lane] != entry >> CW_SLOT_BITS) {
        return 0;
    }
    return !table || block->table == table ? block->handle[slot->lane] : 0;
}

void cw_roster_add(cw_roster *roster, cw_entry entry) {
    roster->unsorted |= roster->count && roster->items[roster->count - 1] >= entry;
    CW_PUSH(*roster, entry);
}

static int compare_entries(const void *left, const void *right) {
    cw_entry first = *(const cw_entry *)left;
    cw_entry second = *(const cw_entry *)right;
    return (first > second) - (first < second);
}

void cw_roster_tidy(cw_roster *roster, const cw_world *world, const cw_table *table) {
    if (roster->unsorted) {
        qsort(roster->items, roster->count, sizeof *roster->items, compare_entries);
    } else if (roster->gone * 4 <= roster->count) {
        return;
    }
    size_t kept = 0;
    for (size_t index = 0; index < roster->count; index++) {
        cw_entry entry = roster->items[index];
        if (cw_entry_agent(world, table, entry) && (!kept || roster->items[kept - 1] != entry)) {
            roster->items[kept++] = entry;
        }
    }
    *roster = (cw_roster){.items = roster->items, .count = kept, .capacity = roster->capacity};
}

cw_handle cw_roster_next(const cw_roster *roster, const cw_world *world, const cw_table *table,
                         uint64_t *cursor) {
    size_t low = 0;
    for (size_t high = roster->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (roster->items[middle] >> CW_SLOT_BITS <= *cursor) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < roster->count; low++) {
        cw_handle agent = cw_entry_agent(world, table, roster->items[low]);
        if (agent) {
            *cursor = roster->items[low] >> CW_SLOT_BITS;
            return agent;
        }
    }
    return 0;
}
