#include "world/prefetch.h"

#include "world/state.h"

// More than this would push out of the cache what the current block still needs.
enum { MOST_BYTES = 4096 };

static void prefetch_some(const void *memory, size_t bytes) {
    cw_prefetch_bytes(memory, bytes < MOST_BYTES ? bytes : MOST_BYTES);
}

void cw_prefetch_facts(const cw_block *block) {
    if (!block) {
        return;
    }
    const cw_brain *brain = block->table->brain;
    if (brain->fact_count > CW_BUILT_IN_FACTS) {
        uint32_t first = brain->facts[CW_BUILT_IN_FACTS].offset;
        prefetch_some(block->columns + first, brain->column_bytes - first);
    }
    cw_prefetch_bytes(block->thoughts, sizeof(cw_ticks));
    if (brain->query_count) {
        cw_prefetch_bytes(cw_block_vectors(block, &brain->facts[CW_POSITION]),
                          CW_LANES * sizeof(cw_vec3));
    }
}

void cw_prefetch_deciders(const cw_block *block) {
    if (!block) {
        return;
    }
    const cw_table *table = block->table;
    prefetch_some(block->machines, table->brain->machine_count * sizeof *block->machines);
    prefetch_some(block->choices, table->brain->utility_count * sizeof *block->choices);
    if (table->all_private && block->next_deadline <= table->world->tick) {
        cw_prefetch_bytes(block->actions->deadline, sizeof block->actions->deadline);
        cw_prefetch_bytes(block->actions->action, sizeof block->actions->action);
    }
    prefetch_some(block->penalties, table->penalty_count * sizeof *block->penalties);
}

void cw_prefetch_walkers(const cw_block *block) {
    if (!block || !block->walking) {
        return;
    }
    const cw_fact *facts = block->table->brain->facts;
    cw_prefetch_bytes(cw_block_vectors(block, &facts[CW_POSITION]), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(cw_block_vectors(block, &facts[CW_FACING]), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(block->columns + facts[CW_SPEED].offset, CW_LANES * sizeof(double));
    cw_prefetch_bytes(block->aims->destination, sizeof block->aims->destination);
    cw_prefetch_bytes(block->aims->range, sizeof block->aims->range);
}
