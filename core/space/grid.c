// Keeps a grid's slots current as its members come, move and go.
#include "space/cells.h"

#include <assert.h>
#include <string.h>

// The layout is reconsidered after this many changes for each member, and this many besides.
enum { REVIEW_CHANGES_EACH = 32, REVIEW_CHANGES = 16384 };

static void clear_words(cw_words *words, size_t count) {
    CW_RESERVE(*words, count);
    words->count = count;
    memset(words->items, 0, count * sizeof *words->items);
}

static void clear_slots(cw_grid *grid) {
    size_t slots = (size_t)1 << (grid->layout.bits[0] + grid->layout.bits[1]);
    clear_words(&grid->heads, slots);
    clear_words(&grid->counts, slots);
    clear_words(&grid->crowd_numbers, slots);
    grid->stale_crowds.count = 0;
    grid->free_crowds.count = 0;
    for (uint32_t i = 0; i < grid->crowds.count; i++) {
        grid->crowds.items[i].stale = false;
        CW_PUSH(grid->free_crowds, i);
    }
}

cw_grid *cw_grid_create(double reach) {
    cw_grid *grid = cw_allocate(1, sizeof *grid);
    grid->reach = reach;
    grid->bounds = cw_box_empty();
    CW_PUSH(grid->members, (cw_member){.slot = CW_NONE});
    grid->layout = cw_layout_choose(grid);
    clear_slots(grid);
    return grid;
}

void cw_grid_destroy(cw_grid *grid) {
    if (!grid) {
        return;
    }
    for (size_t i = 0; i < grid->crowds.count; i++) {
        cw_tree_free(&grid->crowds.items[i].tree);
    }
    CW_FREE_VECTOR(grid->crowds);
    CW_FREE_VECTOR(grid->stale_crowds);
    CW_FREE_VECTOR(grid->free_crowds);
    CW_FREE_VECTOR(grid->heads);
    CW_FREE_VECTOR(grid->counts);
    CW_FREE_VECTOR(grid->crowd_numbers);
    CW_FREE_VECTOR(grid->members);
    cw_tree_free(&grid->loads.tree);
    CW_FREE_VECTOR(grid->loads.entry_of);
    CW_FREE_VECTOR(grid->loads.by_entry);
    CW_FREE_VECTOR(grid->loads.by_node);
    CW_FREE_VECTOR(grid->loads.nearest);
    free(grid);
}

static uint32_t slot_of(const cw_layout *layout, cw_vec3 position) {
    return cw_slot_at(layout, cw_cell_of(layout, cw_along(position, layout->axes[0])),
                      cw_cell_of(layout, cw_along(position, layout->axes[1])));
}

static uint32_t take_crowd(cw_grid *grid) {
    if (grid->free_crowds.count) {
        return grid->free_crowds.items[--grid->free_crowds.count];
    }
    CW_PUSH(grid->crowds, (cw_crowd){0});
    return (uint32_t)grid->crowds.count - 1;
}

// Notes a change to a slot: if it is crowded, its tree is out of date.
static void touch(cw_grid *grid, uint32_t slot) {
    if (grid->counts.items[slot] <= CW_CROWDED) {
        return;
    }
    if (!grid->crowd_numbers.items[slot]) {
        grid->crowd_numbers.items[slot] = take_crowd(grid) + 1;
    }
    uint32_t index = grid->crowd_numbers.items[slot] - 1;
    cw_crowd *crowd = &grid->crowds.items[index];
    if (!crowd->stale) {
        crowd->slot = slot;
        crowd->stale = true;
        CW_PUSH(grid->stale_crowds, index);
    }
}

static void enter_slot(cw_grid *grid, uint32_t ticket, uint32_t slot) {
    cw_member *member = &grid->members.items[ticket];
    member->slot = slot;
    member->previous = 0;
    member->next = grid->heads.items[slot];
    grid->members.items[member->next].previous = ticket; // harmless for ticket 0
    grid->heads.items[slot] = ticket;
    grid->counts.items[slot]++;
    touch(grid, slot);
}

static void leave_slot(cw_grid *grid, uint32_t ticket) {
    const cw_member *member = &grid->members.items[ticket];
    touch(grid, member->slot);
    if (member->previous) {
        grid->members.items[member->previous].next = member->next;
    } else {
        grid->heads.items[member->slot] = member->next;
    }
    grid->members.items[member->next].previous = member->previous;
    grid->counts.items[member->slot]--;
}

uint32_t cw_grid_add(cw_grid *grid, cw_vec3 position, uint64_t rank, uint64_t payload) {
    uint32_t ticket = grid->free_ticket;
    if (ticket) {
        grid->free_ticket = grid->members.items[ticket].next;
    } else {
        ticket = (uint32_t)grid->members.count;
        CW_PUSH(grid->members, (cw_member){0});
    }
    grid->members.items[ticket] =
        (cw_member){.position = position, .rank = rank, .payload = payload};
    cw_box_include(&grid->bounds, position);
    enter_slot(grid, ticket, slot_of(&grid->layout, position));
    grid->count++;
    grid->changes++;
    grid->loads.current = false;
    return ticket;
}

void cw_grid_move(cw_grid *grid, uint32_t ticket, cw_vec3 position) {
    cw_member *member = &grid->members.items[ticket];
    uint32_t slot = slot_of(&grid->layout, position);
    member->position = position;
    cw_box_include(&grid->bounds, position);
    grid->changes++;
    grid->loads.current = false;
    if (slot == member->slot) {
        touch(grid, slot);
        return;
    }
    leave_slot(grid, ticket);
    enter_slot(grid, ticket, slot);
}

void cw_grid_remove(cw_grid *grid, uint32_t ticket) {
    leave_slot(grid, ticket);
    grid->members.items[ticket] = (cw_member){.slot = CW_NONE, .next = grid->free_ticket};
    grid->free_ticket = ticket;
    grid->count--;
    grid->changes++;
    grid->loads.current = false;
}

size_t cw_grid_count(const cw_grid *grid) {
    return grid->count;
}

cw_neighbour cw_grid_member(const cw_grid *grid, uint32_t ticket) {
    assert(ticket > 0 && ticket < grid->members.count);
    const cw_member *member = &grid->members.items[ticket];
    return (cw_neighbour){.payload = member->payload, .position = member->position};
}

static void tighten_bounds(cw_grid *grid) {
    grid->bounds = cw_box_empty();
    for (size_t ticket = 1; ticket < grid->members.count; ticket++) {
        if (grid->members.items[ticket].slot != CW_NONE) {
            cw_box_include(&grid->bounds, grid->members.items[ticket].position);
        }
    }
}

// Sizes come from a sample and tables round up, so a small difference is noise.
static bool much_the_same(const cw_layout *now, const cw_layout *wanted) {
    uint32_t bits_now = now->bits[0] + now->bits[1];
    uint32_t bits_wanted = wanted->bits[0] + wanted->bits[1];
    return now->axes[0] == wanted->axes[0] && now->axes[1] == wanted->axes[1] &&
           now->size < 1.5 * wanted->size && wanted->size < 1.5 * now->size &&
           now->bits[0] + 1 >= wanted->bits[0] && now->bits[1] + 1 >= wanted->bits[1] &&
           bits_now + 1 >= bits_wanted && bits_now <= bits_wanted + 2;
}

static void review_layout(cw_grid *grid) {
    grid->reviewed_count = grid->count;
    grid->changes = 0;
    tighten_bounds(grid);
    cw_layout wanted = cw_layout_choose(grid);
    if (much_the_same(&grid->layout, &wanted)) {
        return;
    }
    grid->layout = wanted;
    clear_slots(grid);
    for (uint32_t ticket = 1; ticket < grid->members.count; ticket++) {
        const cw_member *member = &grid->members.items[ticket];
        if (member->slot != CW_NONE) {
            enter_slot(grid, ticket, slot_of(&wanted, member->position));
        }
    }
}

static bool review_is_due(const cw_grid *grid) {
    uint64_t count = grid->count;
    if (count > 2 * (uint64_t)grid->reviewed_count || 2 * count < grid->reviewed_count) {
        return true;
    }
    // Crowds suggest that the layout no longer fits, and cost more to keep than a survey does.
    if (grid->stale_crowds.count) {
        return grid->changes >= count;
    }
    return grid->changes > REVIEW_CHANGES_EACH * count + REVIEW_CHANGES;
}

static void refresh_crowd(cw_grid *grid, uint32_t index) {
    cw_crowd *crowd = &grid->crowds.items[index];
    crowd->stale = false;
    if (grid->counts.items[crowd->slot] <= CW_CROWDED) {
        grid->crowd_numbers.items[crowd->slot] = 0;
        CW_PUSH(grid->free_crowds, index);
        return;
    }
    crowd->tree.entries.count = 0;
    for (uint32_t ticket = grid->heads.items[crowd->slot]; ticket;) {
        const cw_member *member = &grid->members.items[ticket];
        CW_PUSH(crowd->tree.entries, (cw_tree_entry){member->position, ticket, member->rank});
        ticket = member->next;
    }
    cw_tree_build(&crowd->tree);
}

void cw_grid_settle(cw_grid *grid) {
    if (review_is_due(grid)) {
        review_layout(grid);
    }
    for (size_t i = 0; i < grid->stale_crowds.count; i++) {
        refresh_crowd(grid, grid->stale_crowds.items[i]);
    }
    grid->stale_crowds.count = 0;
}
