// The inside of a world. Only this layer includes it.
#pragma once

#include "space/grid.h"
#include "world/store/outbox.h"
#include "world/store/record_pool.h"
#include "world/store/table.h"

typedef struct cw_worker cw_worker;
typedef struct cw_bodies cw_bodies;

// With the slot, a generation fills the 53 bits that a double holds exactly.
#define CW_LAST_GENERATION ((1U << 29) - 1)

// Where an agent is. A handle is a generation, from 1, above a slot's index.
typedef struct {
    cw_block *block; // NULL when the slot is free
    union {
        int64_t number;
        char *text;
    } id;
    uint32_t generation : 29, has_text_id : 1;
    uint32_t holder : 25; // the slot that claims it, plus one
    uint32_t lane : 7;
} cw_slot;

typedef struct {
    const cw_fact *fact; // as the first brain that has it declares it, or NULL
    cw_value value;
    cw_external_value given; // without a declaration; owns its text
} cw_world_fact;

typedef struct {
    uint32_t parent, first_child, next_sibling;
} cw_tag_family;

// The agents that queries with one tag and brain look among.
typedef struct {
    uint32_t tag; // or CW_NONE
    char *brain;  // or NULL
    cw_grid *grid;
} cw_index;

typedef struct {
    cw_handle agent;
    uint64_t signature, retry_digest; // as the search began
} cw_waiter;

// A search that outlasted its first slice. Agents with equal inputs share one.
typedef struct {
    uint32_t id;
    cw_table *table;
    uint16_t planner, goal;
    uint64_t *input;
    uint64_t digest;
    uint64_t granted; // work, in all
    CW_VECTOR(cw_waiter) waiters;
    cw_search *search;         // while it has a slot
    const cw_outcome *outcome; // in the tick in which it ends
} cw_long_search;

typedef CW_VECTOR(cw_block *) cw_blocks;
typedef CW_VECTOR(const cw_brain *) cw_brains;

struct cw_world {
    cw_world_settings settings;
    cw_world_options options;
    int64_t tick;
    CW_VECTOR(uint64_t) epochs; // the last is the current one
    bool listening, tracing;
    bool listening_to_some; // some bit of the next is set
    uint64_t
        listened_slots[64]; // a bit for each slot that is heard regardless, modulo their number

    CW_VECTOR(cw_table *) tables;
    CW_VECTOR(cw_slot) slots;
    CW_VECTOR(uint32_t) free_slots;
    uint32_t *id_buckets; // a slot's index plus one, or 0
    size_t id_bucket_count, agent_count;
    uint64_t last_serial;
    int64_t last_automatic_id;
    cw_roster roster;
    uint64_t removals; // requests that removed agents, any of which may have broken a plan

    cw_names fact_names, tag_names;
    CW_VECTOR(cw_world_fact) facts;
    CW_VECTOR(cw_tag_family) tag_families;
    CW_VECTOR(cw_index) indexes;
    cw_blocks unsynced;
    bool still_agent_moved; // so every walker must look at its target again

    CW_VECTOR(cw_handle) search_queue;
    size_t search_queue_head;
    bool search_backlog; // the last tick left some in the queue
    CW_VECTOR(cw_long_search) long_searches;
    CW_VECTOR(cw_search *) spare_searches;
    uint32_t last_search_id;

    cw_worker *request_worker;
    CW_VECTOR(cw_worker *) workers; // by worker
    const cw_parallel *parallel;
    cw_blocks busy, pass, shadowed;
    cw_bodies *bodies; // working memory; NULL until there are any
    cw_outbox events, deferred, search_requests, spare;
    cw_arena published_requests; // of the request events that opened the last tick
    CW_VECTOR(const cw_event *) published;
    CW_VECTOR(cw_search_trace) traces;
    cw_brains retiring, retired; // replaced brains whose names events still point to
    uint32_t sends;              // since the last tick began
    cw_pool pool;
    uint64_t phase_nanoseconds[CW_PHASES];
};

// NULL when the handle is null or its agent has gone.
static inline cw_slot *cw_slot_of(const cw_world *world, cw_handle agent) {
    size_t index = agent & CW_SLOT_MASK;
    if (index >= world->slots.count) {
        return NULL;
    }
    cw_slot *slot = &world->slots.items[index];
    return slot->generation == agent >> CW_SLOT_BITS && slot->block ? slot : NULL;
}

static inline bool cw_is_listened_to(const cw_world *world, cw_handle agent) {
    return world->listening ||
           (world->listened_slots[agent / 64 % CW_COUNT_OF(world->listened_slots)] >> agent % 64 &
            1);
}

// The slot of an agent that is known to live.
static inline cw_slot *cw_living(const cw_world *world, cw_handle agent) {
    return &world->slots.items[agent & CW_SLOT_MASK];
}

static inline cw_value cw_agent_value(cw_handle agent) {
    return (cw_value){.number = (double)(int64_t)agent};
}

static inline cw_handle cw_value_agent(cw_value value) {
    return (cw_handle)(int64_t)value.number;
}

// The value, or null if it is an agent that has gone.
static inline cw_value cw_unless_gone(const cw_world *world, cw_kind kind, cw_value value) {
    return kind != CW_AGENT || cw_slot_of(world, cw_value_agent(value)) ? value : cw_agent_value(0);
}

// To the nearest tick, and at least one if positive.
static inline uint32_t cw_ticks_of(const cw_world *world, double seconds) {
    double ticks = seconds * world->settings.tick_rate + 0.5;
    return seconds <= 0 ? 0 : ticks < 1 ? 1 : ticks >= UINT32_MAX ? UINT32_MAX : (uint32_t)ticks;
}

static inline double cw_seconds_since(const cw_world *world, int64_t tick) {
    return (double)(world->tick - tick) / world->settings.tick_rate;
}

// The same but for rounding, without a division: for what fades, and is never compared exactly.
static inline double cw_fading_seconds(const cw_world *world, int64_t tick) {
    return (double)(world->tick - tick) * (1 / world->settings.tick_rate);
}

// NULL when the world has no brain of that name.
cw_table *cw_world_table(const cw_world *world, const char *name);

static inline cw_handle cw_handle_of(const cw_world *world, uint32_t slot) {
    return (cw_handle)world->slots.items[slot].generation << CW_SLOT_BITS | slot;
}
