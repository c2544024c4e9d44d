#include "world/store/block.h"

#include "world/store/table.h"

#include <string.h>

enum { CACHE_LINE = 64 };

// Hands out the next part of a block, on a cache line; with no memory yet, it only measures.
static void *carve(unsigned char *memory, size_t *used, size_t count, size_t size) {
    void *part = memory && count && size ? memory + *used : NULL;
    *used += (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return part;
}

static size_t lay_out(cw_block *block, const cw_table *table, unsigned char *memory) {
    const cw_brain *brain = table->brain;
    size_t used = 0;
    carve(memory, &used, 1, sizeof *block);
    // From here to the first column of `thoughts` is what a batch reads, and is prefetched as one.
    block->columns = carve(memory, &used, 1, brain->column_bytes);
    block->machines = carve(memory, &used, brain->machine_count, sizeof *block->machines);
    block->choices = carve(memory, &used, brain->utility_count, sizeof *block->choices);
    block->penalties = carve(memory, &used, table->penalty_count, sizeof *block->penalties);
    block->thoughts = carve(memory, &used, table->thinks, sizeof *block->thoughts);
    block->timers = carve(memory, &used, table->timer_count, sizeof *block->timers);
    block->actions = carve(memory, &used, table->acts, sizeof *block->actions);
    block->aims = carve(memory, &used, table->aims, sizeof *block->aims);
    block->goal_states =
        carve(memory, &used, table->has_goals, CW_LANES * sizeof *block->goal_states);
    block->bindings = carve(memory, &used, 1, table->binding_bytes);
    block->tiering = carve(memory, &used, table->tiered, sizeof *block->tiering);
    block->memories =
        carve(memory, &used, brain->perception.sense_count > 0, CW_LANES * sizeof(cw_memory *));
    return used;
}

cw_block *cw_block_create(cw_table *table, uint32_t index) {
    cw_block measured;
    // From arenas, since an allocator would round a block's odd size up by as much as a quarter.
    size_t bytes = lay_out(&measured, table, NULL);
    cw_block *block =
        memset(cw_arena_take_aligned(&table->block_memory, bytes, CACHE_LINE), 0, bytes);
    lay_out(block, table, (unsigned char *)block);

    if (table->history.length) {
        block->history = cw_arena_take(&table->block_memory,
                                       (size_t)table->history.length * table->history.entry_bytes);
    }
    block->table = table;
    block->index = index;
    block->view = block->columns;
    block->next_deadline = CW_NEVER;
    return block;
}

void cw_block_destroy(cw_block *block) {
    for (size_t index = 0; index < block->memberships.count; index++) {
        free(block->memberships.items[index]);
    }
    CW_FREE_VECTOR(block->memberships);
    CW_FREE_VECTOR(block->tags);
    CW_FREE_VECTOR(block->seen_tags);
    free(block->shadow);
}

static void clear_deciders(cw_block *block, uint32_t lane) {
    const cw_table *table = block->table;
    const cw_brain *brain = table->brain;
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        block->machines[machine].state[lane] = CW_UNSET;
        block->machines[machine].entered.lane[lane] = 0;
        cw_set_lane(&block->machines[machine].active, lane, false);
    }
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        block->choices[utility].option[lane] = CW_UNSET;
        cw_set_lane(&block->choices[utility].active, lane, false);
    }
    for (uint32_t penalty = 0; penalty < table->penalty_count; penalty++) {
        block->penalties[penalty].amount[lane] = 0;
        block->penalties[penalty].since.lane[lane] = 0;
    }
    for (uint32_t timer = 0; timer < table->timer_count; timer++) {
        block->timers[timer].lane[lane] = CW_NOT_YET;
    }
    for (uint32_t local = brain->first_binding; local < brain->local_count; local++) {
        cw_binding_store(block, lane, local, (cw_value){.vector = {0}});
    }
    if (block->goal_states) {
        block->goal_states[lane] = (cw_goal_state){.goal = CW_UNSET,
                                                   .planner = CW_UNSET,
                                                   .sought_goal = CW_UNSET,
                                                   .sought_planner = CW_UNSET};
    }
}

void cw_block_open_row(cw_block *block, uint32_t lane, int64_t now) {
    const cw_brain *brain = block->table->brain;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        cw_column_store(block->columns + fact->offset, fact->type.kind, lane, fact->initial);
    }
    if (block->thoughts) {
        block->thoughts->thought.lane[lane] = now;
        block->thoughts->draws[lane] = 0;
        block->thoughts->history_count[lane] = 0;
    }
    if (block->actions) {
        block->actions->action[lane] = CW_UNSET;
        block->actions->outcome[lane] = 0;
        block->actions->started[lane] = 0;
    }
    clear_deciders(block, lane);
    block->runs[lane] = 0;
    block->alive |= cw_lane_bit(lane);
}

static void clear_tiers(cw_tier_columns *tiering, uint32_t lane) {
    cw_set_lane(&tiering->pending, lane, false);
    cw_set_lane(&tiering->forced_awake, lane, false);
    for (uint32_t tier = 0; tier < CW_MOST_TIERS; tier++) {
        cw_set_lane(&tiering->tiers[tier], lane, false);
    }
}

void cw_block_close_row(cw_block *block, uint32_t lane) {
    cw_lanes *masks[] = {&block->alive,   &block->awake,     &block->woken,  &block->walking,
                         &block->running, &block->finishing, &block->chasing};
    for (size_t index = 0; index < CW_COUNT_OF(masks); index++) {
        cw_set_lane(masks[index], lane, false);
    }
    if (block->tiering) {
        clear_tiers(block->tiering, lane);
    }
    for (size_t tag = 0; tag < block->tags.count; tag++) {
        cw_set_lane(&block->tags.items[tag].held, lane, false);
        cw_set_lane(&block->tags.items[tag].matched, lane, false);
    }
    block->tags_changed = true;
}
