// A table: the agents of one brain in one world, and what the world has worked out about that
// brain. The world owns its tables, and a table its blocks and a reference to its brain.
#pragma once

#include "planner/api/terrain.h"
#include "utility/utility.h"
#include "world/store/indexes/roster.h"

// A timer that has never been set.
#define CW_NOT_YET (-1)

// Whose turn it is in a clockwork.
typedef struct {
    CW_VECTOR(cw_entry) list; // set by hand, or as the `list` expression last left it
    uint64_t cursor;          // into `list`; without one, the serial last visited
    bool by_hand;
} cw_round;

typedef struct {
    const cw_scorer *scorer;
    uint32_t *penalties; // by option: its columns, or CW_NONE
    bool penalised, has_while, runs_only_actions;
} cw_utility_link;

typedef struct {
    uint32_t index;          // the spatial one, for agents
    bool unclaimed;          // its `where` needs `not claimed(it)`
    int64_t cache;           // ticks; 0 when it is not cached
    _Atomic uint64_t tested; // candidates, while the world is profiled
} cw_query_link;

typedef struct {
    uint32_t count, bounded; // of tiers; the last may have no bound
    uint32_t periods[CW_MOST_TIERS], reassign_period;
    uint32_t index; // the spatial one of the agents tagged `near`
} cw_tier_link;

// How far plans could raise and lower a world fact.
typedef struct {
    double above, below;
} cw_margins;

typedef struct {
    uint32_t name, fact; // both CW_NONE in an empty bucket
} cw_named_fact;

typedef enum { CW_STABILITY_UNKNOWN, CW_STABLE, CW_UNSTABLE } cw_stability;

// A goal under one planner, or run directly.
typedef struct {
    bool occurs;
    _Atomic cw_stability stability; // worked out by whichever worker first asks
} cw_goal_use;

struct cw_table {
    cw_world *world;
    const cw_brain *brain;
    cw_arena arena, block_memory;
    _Atomic uint32_t *copies; // of its world, which read its brain and its arena; in the arena

    CW_VECTOR(cw_block *) blocks;
    CW_VECTOR(bool) busy_blocks; // false only for a block that has nothing due, ever
    bool busy;
    size_t agent_count, first_open_block;
    _Atomic uint64_t history_bytes; // of its blocks
    uint64_t think_nanoseconds;
    _Atomic uint64_t profiled_nanoseconds;

    // From the brain alone.
    bool thinks, acts, aims, has_goals, has_clockwork, has_upkeep;
    bool has_conditional_actions, follows_targets;
    bool claims, claims_into_facts;
    bool writes_tags, moves, senses_at_random;
    bool tiered;    // it has think tiers or `unless_tags`
    uint64_t parts; // a bit for each part of an agent's state that it uses
    const struct cw_task_ops *const *task_ops; // by kind
    uint32_t acting_root;                      // the first such task, or CW_NONE
    uint32_t channel_count;                    // 0 unless it acts
    uint32_t period;
    uint32_t due_phase; // of the blocks whose period falls on this tick
    uint32_t penalty_count, timer_count, binding_bytes;
    uint32_t *sensor_timers, *task_timers, *visit_timers; // among a block's timers, or CW_NONE
    uint32_t *binding_offsets;                            // by local
    uint32_t *memory_spans;                               // by sense, in ticks
    bool *claim_facts;
    cw_utility_link *utilities;
    cw_goal_use *goal_uses; // by planner, then goal; the last row is for goals that run directly
    bool *stable_actions, *stable_goals; // what they read changes only when `checked` is cleared
    bool *checked_facts;                 // by fact: one of those reads it
    cw_margins *margins;                 // by world fact
    cw_round *rounds;                    // by machine
    cw_roster roster;                    // kept only for a clockwork

    // From the brain's names to the world's.
    uint32_t *tags, *world_facts, *shared_names;
    cw_query_link *queries;
    cw_tier_link tiers;
    cw_named_fact *facts_by_shared_name; // a hash table, by the name's low bits
    uint32_t shared_name_mask;
    bool *shadowed; // by fact: the agent writes it as it thinks, and others read it
    bool has_shadow;
    const cw_fact *watched; // the first of its own that others read, or NULL; only to prefetch
    bool *private_actions;  // nobody else can tell in which order these end
    bool all_private;

    // From the world's level. Owned by store/navigation.c.
    const struct cw_nav_index *paths; // for the brain's radius; NULL until it is needed
    const cw_terrain *terrain;        // NULL unless it has goals
};

// Keeps the brain and the arena beyond cw_table_destroy, which makes the one further release.
void cw_table_retain(cw_table *table);
void cw_table_release(cw_table *table);

// A block has a column of `context_points` for each binding, if any of its options binds a point.
static inline uint16_t *cw_context_point(const cw_block *block, uint32_t lane, uint32_t local) {
    return &block->context_points[local - block->table->brain->first_binding].lane[lane];
}

// In these three, `planner` is CW_UNSET for a goal that runs directly.
static inline cw_goal_use *cw_table_goal_use(const cw_table *table, uint32_t planner,
                                             uint32_t goal) {
    size_t row = planner == CW_UNSET ? table->brain->planner_count : planner;
    return &table->goal_uses[row * table->brain->goal_count + goal];
}

static inline bool cw_table_pursues(const cw_table *table, uint32_t planner, uint32_t goal) {
    return cw_table_goal_use(table, planner, goal)->occurs;
}

static inline const cw_domain *cw_table_domain(const cw_table *table, uint32_t planner,
                                               uint32_t goal) {
    planner = planner == CW_UNSET ? CW_NONE : planner;
    return table->terrain ? cw_domain_on(table->terrain, planner, goal)
                          : cw_domain_of(table->brain, planner, goal);
}

// The bucket that holds the table's own fact of that name, or the empty one that would.
static inline cw_named_fact *cw_fact_bucket(const cw_table *table, uint32_t name) {
    cw_named_fact *buckets = table->facts_by_shared_name;
    uint32_t at = name & table->shared_name_mask;
    // Names come in consecutive runs, which a stride of 1 would walk from end to end.
    uint32_t stride = (name * 0x9E3779B1U) >> 16 | 1;
    while (buckets[at].name != name && buckets[at].name != CW_NONE) {
        at = (at + stride) & table->shared_name_mask;
    }
    return &buckets[at];
}

// Has the agent think in the next think phase or, if it sleeps beyond its tiers, when that ends. In
// a parallel pass, its block is busy already.
static inline void cw_schedule_think(cw_block *block, uint32_t lane) {
    cw_table *table = block->table;
    if (!table->thinks) {
        return;
    }
    block->woken |= cw_lane_bit(lane);
    if (!table->busy_blocks.items[block->index]) {
        table->busy_blocks.items[block->index] = true;
        table->busy = true;
    }
}

// The same, and even an agent that sleeps thinks once.
static inline void cw_wake(cw_block *block, uint32_t lane) {
    cw_schedule_think(block, lane);
    if (block->table->tiered) {
        block->tiering->forced_awake |= cw_lane_bit(lane);
    }
}

static inline cw_value cw_binding_load(const cw_block *block, uint32_t lane, uint32_t local) {
    const cw_table *table = block->table;
    return cw_column_load(block->bindings + table->binding_offsets[local],
                          table->brain->locals[local].type.kind, lane);
}

static inline void cw_binding_store(cw_block *block, uint32_t lane, uint32_t local,
                                    cw_value value) {
    const cw_table *table = block->table;
    cw_column_store(block->bindings + table->binding_offsets[local],
                    table->brain->locals[local].type.kind, lane, value);
}
