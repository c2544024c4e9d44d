#include "world/pass/prefetch.h"

#include "world/pass/think_tiers.h"
#include "world/store/agent/history.h"

// More than this would push out of the cache what the current block still needs.
enum { MOST_BYTES = 8192, MOST_TREE_BYTES = 2048, MOST_FACTS = 12, USUAL_PLAN_BYTES = 256 };

// With tiers, most of those that are awake do not think when their block is visited.
static cw_lanes likely_thinkers(const cw_block *block) {
    return block->table->tiered ? cw_tiers_due(block) | (block->woken & block->awake)
                                : block->awake;
}

// The think filter follows the masks of the nodes, and reads cooldowns on its way.
static void prefetch_trees(const cw_block *block) {
    const cw_brain *brain = block->table->brain;
    size_t masks = brain->node_count * sizeof *block->nodes;
    size_t slots = brain->node_slot_count * sizeof *block->node_slots;
    cw_prefetch(block->trees);
    cw_prefetch_bytes(block->nodes, masks < MOST_TREE_BYTES ? masks : MOST_TREE_BYTES);
    cw_prefetch_bytes(block->node_slots, slots < MOST_TREE_BYTES ? slots : 0);
}

void cw_prefetch_thinkers(cw_batch *batch, const cw_block *block) {
    batch->ahead = batch->ahead_end = NULL;
    cw_lanes lanes = block ? likely_thinkers(block) : 0;
    if (!block || (block->table->tiered && !lanes)) {
        return;
    }
    const cw_table *table = block->table;
    const cw_fact *facts = table->brain->facts;
    const unsigned char *start = block->columns + facts[CW_SPEED].offset + sizeof(cw_numbers);
    size_t bytes = (size_t)((const unsigned char *)block->thoughts->draws - start);
    batch->ahead = start;
    batch->ahead_end = start + (bytes < MOST_BYTES ? bytes : MOST_BYTES);
    if (table->senses_at_random) {
        cw_prefetch_bytes(block->thoughts->draws, sizeof block->thoughts->draws);
        cw_prefetch_bytes(block->serial, sizeof block->serial);
    }
    CW_EACH_LANE (lane, block->goal_states ? lanes & ~block->checked : 0) {
        cw_prefetch(&block->goal_states[lane]);
        cw_prefetch(&block->handle[lane]);
    }
    if (table->brain->query_count) {
        cw_prefetch_bytes(cw_block_vectors(block, &facts[CW_POSITION]), CW_LANES * sizeof(cw_vec3));
    }
}

void cw_prefetch_deadlines(const cw_block *block) {
    if (block && block->trees && block->awake) {
        prefetch_trees(block);
    }
    if (block && block->table->all_private && block->next_deadline <= block->table->world->tick) {
        cw_prefetch_bytes(block->actions->deadline, sizeof block->actions->deadline);
        cw_prefetch_bytes(block->actions->action, sizeof block->actions->action);
    }
}

static void prefetch_lanes(const cw_block *block, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes) {
        cw_prefetch(&block->handle[lane]);
        cw_prefetch(&block->runs[lane]);
        cw_prefetch(&block->serial[lane]);
        if (block->aims) {
            cw_prefetch(&block->aims->target[lane]);
            cw_prefetch(&block->aims->destination[lane]);
            cw_prefetch(&block->aims->range[lane]);
        }
        if (block->actions) {
            cw_prefetch(&block->actions->action[lane]);
            cw_prefetch(&block->actions->outcome[lane]);
            cw_prefetch(&block->actions->epoch[lane]);
            cw_prefetch(&block->actions->duration[lane]);
            cw_prefetch(&block->actions->timeout[lane]);
            cw_prefetch(&block->actions->started[lane]);
        }
        if (block->goal_states) {
            cw_prefetch(&block->goal_states[lane]);
        }
    }
}

void cw_prefetch_rows(const cw_block *block, cw_lanes lanes) {
    prefetch_lanes(block, lanes);
    CW_EACH_LANE (lane, lanes) {
        cw_history_prefetch(block, lane);
    }
}

void cw_prefetch_scattered(const cw_block *block, cw_lanes lanes) {
    const cw_brain *brain = block->table->brain;
    CW_EACH_LANE (lane, lanes) {
        for (uint32_t index = 0; index < brain->fact_count && index < MOST_FACTS; index++) {
            const cw_fact *fact = &brain->facts[index];
            cw_prefetch(block->columns + fact->offset +
                        (size_t)lane * cw_kind_size(fact->type.kind));
        }
        cw_prefetch(&block->thoughts->history_end[lane]);
    }
    prefetch_lanes(block, lanes);
}

void cw_prefetch_records(const cw_block *block, uint32_t lane) {
    cw_history_prefetch(block, lane);
    if (block->goal_states) {
        cw_prefetch_bytes(block->goal_states[lane].plan, USUAL_PLAN_BYTES);
    }
}

void cw_prefetch_plans(const cw_block *block) {
    CW_EACH_LANE (lane, block && block->goal_states
                            ? likely_thinkers(block) & (~block->checked | block->woken)
                            : 0) {
        cw_prefetch_bytes(block->goal_states[lane].plan, USUAL_PLAN_BYTES);
    }
}

static void prefetch_few_walkers(const cw_block *block) {
    const cw_fact *facts = block->table->brain->facts;
    CW_EACH_LANE (lane, block->walking) {
        cw_prefetch(&cw_block_vectors(block, &facts[CW_POSITION])[lane]);
        cw_prefetch(&cw_block_vectors(block, &facts[CW_FACING])[lane]);
        cw_prefetch(block->columns + facts[CW_SPEED].offset + lane * sizeof(double));
        cw_prefetch(&block->aims->destination[lane]);
        cw_prefetch(&block->aims->range[lane]);
    }
}

void cw_prefetch_walkers(cw_batch *batch, const cw_block *block) {
    batch->ahead = batch->ahead_end = NULL;
    if (!block || !block->walking) {
        return;
    }
    if (block->next_deadline <= block->table->world->tick) {
        cw_prefetch_bytes(block->actions->deadline, sizeof block->actions->deadline);
    }
    if (__builtin_popcountll(block->walking) <= CW_FEW_WALKERS) {
        prefetch_few_walkers(block);
        return;
    }
    batch->ahead = block->columns; // position, facing and speed come first
    batch->ahead_end =
        block->columns + block->table->brain->facts[CW_SPEED].offset + sizeof(cw_numbers);
    cw_prefetch_bytes(block->aims->destination, sizeof block->aims->destination);
    cw_prefetch_bytes(block->aims->range, sizeof block->aims->range);
}
