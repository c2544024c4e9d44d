#include "world/prefetch.h"

#include "world/history.h"

// More than this would push out of the cache what the current block still needs.
enum { MOST_BYTES = 8192 };

void cw_prefetch_thinkers(cw_batch *batch, const cw_block *block) {
    batch->ahead = batch->ahead_end = NULL;
    if (!block) {
        return;
    }
    const cw_table *table = block->table;
    const cw_fact *facts = table->brain->facts;
    const unsigned char *start = block->columns + facts[CW_SPEED].offset + sizeof(cw_numbers);
    size_t bytes = (size_t)((const unsigned char *)block->thoughts->draws - start);
    batch->ahead = start;
    batch->ahead_end = start + (bytes < MOST_BYTES ? bytes : MOST_BYTES);
    if (table->brain->query_count) {
        cw_prefetch_bytes(cw_block_vectors(block, &facts[CW_POSITION]), CW_LANES * sizeof(cw_vec3));
    }
}

void cw_prefetch_deadlines(const cw_block *block) {
    if (block && block->table->all_private && block->next_deadline <= block->table->world->tick) {
        cw_prefetch_bytes(block->actions->deadline, sizeof block->actions->deadline);
        cw_prefetch_bytes(block->actions->action, sizeof block->actions->action);
    }
}

void cw_prefetch_rows(const cw_block *block, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes) {
        __builtin_prefetch(&block->handle[lane]);
        __builtin_prefetch(&block->runs[lane]);
        cw_history_prefetch(block, lane);
        if (block->actions) {
            __builtin_prefetch(&block->actions->outcome[lane]);
            __builtin_prefetch(&block->actions->epoch[lane]);
            __builtin_prefetch(&block->actions->duration[lane]);
            __builtin_prefetch(&block->actions->timeout[lane]);
            __builtin_prefetch(&block->actions->started[lane]);
        }
        if (block->pursuits) {
            __builtin_prefetch(&block->pursuits[lane]);
        }
    }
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
