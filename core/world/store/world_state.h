// The inside of a world. Only the folders of core/world can include it.
#pragma once

#include "base/outbox.h"
#include "base/record_pool.h"
#include "space/grid.h"
#include "world/store/table.h"

typedef struct cw_worker cw_worker;
typedef struct cw_bodies cw_bodies;
typedef struct cw_navigation cw_navigation;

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
    uint32_t exclusive : 1; // its one holder shares it with nobody
    uint32_t holders : 25;  // how many have claimed it
    uint32_t lane : 7;
} cw_slot;

typedef struct {
    const cw_fact *fact; // as the first brain that has it declares it, or NULL
    cw_value value;
    double fraction;         // of an int, as in store/agent/fractions.h
    cw_external_value given; // without a declaration; owns its text
} cw_world_fact;

typedef struct {
    uint32_t parent;
    bool reserved; // a timeline names it
    bool indexed;  // some spatial index has it
} cw_tag_family;

// A tag that has been forgotten. Nobody matches it.
#define CW_GONE_TAG (CW_NONE - 1)

// The agents that queries with one tag and brain look among.
typedef struct {
    uint32_t tag; // CW_NONE for any, or CW_GONE_TAG
    char *brain;  // or NULL
    cw_grid *grid;
    bool unsettled;
    atomic_size_t passed_over; // members that queries found claimed; see store/claims.h
} cw_index;

typedef struct {
    cw_handle agent;
    uint64_t signature, retry_digest; // as the search began
    cw_value *targets;                // its own, by binding; NULL when the goal has none
} cw_waiter;

// A search that outlasted its first slice. Agents with equal inputs share one.
typedef struct {
    uint32_t id;
    cw_table *table;
    uint16_t planner, goal;
    const cw_domain *domain; // as wide as the input needs
    uint64_t *input;
    uint64_t digest;
    uint64_t granted; // work, in all
    CW_VECTOR(cw_waiter) waiters;
    cw_search *search;         // while it has a slot
    const cw_outcome *outcome; // in the tick in which it ends
} cw_long_search;

typedef CW_VECTOR(cw_block *) cw_blocks;
typedef CW_VECTOR(const cw_brain *) cw_brains;

typedef struct cw_kept_ids cw_kept_ids;

// Who exists, and where. Spawns and removals, in `requests`, change it.
typedef struct {
    CW_VECTOR(cw_slot) slots;
    CW_VECTOR(uint32_t) free_slots;
    uint32_t *id_buckets; // a slot's index plus one, or 0
    size_t id_bucket_count, agent_count;
    uint64_t last_serial;
    int64_t last_automatic_id;
    cw_roster roster;
    cw_kept_ids *id_lists;
    uint64_t removals; // requests that removed agents, any of which may have broken a plan
} cw_directory;

typedef struct {
    cw_handle target;
    uint32_t next; // of the same holder, or among the free records; 0 ends a list
} cw_claim;

// Owned by store/claims.c.
typedef struct {
    CW_VECTOR(cw_claim) records; // the first is never used
    CW_VECTOR(uint32_t) first;   // by the holder's slot, up to the last that has claimed
    uint32_t first_free;
    bool racing;               // one that lost a claim is choosing again, and no target changes
    const cw_expr *full_for;   // the `slots` by which those in `full` have none left
    CW_VECTOR(cw_handle) full; // empty but during a round of claims
} cw_claims;

// What the brains make of one name of agents' facts. Owned by brains/link.c.
typedef struct {
    const cw_fact *fact; // as the first brain that has it declares it
    bool remote;         // some brain reads it on other agents
    CW_VECTOR(cw_table *) owners;
} cw_fact_name;

// The names that all brains share, each numbered as it came.
typedef struct {
    cw_names facts, tags;
    cw_names brains;      // numbered as the tables
    cw_names agent_facts; // of every brain
    CW_VECTOR(cw_fact_name) agent_fact_uses;
    uint32_t tags_after_sweep; // how many the last sweep left
    CW_VECTOR(cw_world_fact) fact_values;
    CW_VECTOR(cw_tag_family) tag_families;
} cw_shared_names;

// Owned by store/spatial_index.c.
typedef struct {
    CW_VECTOR(cw_index) indexes;
    cw_names keys;                 // of the indexes: their tags and brains
    CW_VECTOR(uint32_t) unsettled; // indexes changed since their grids were last settled
    bool indexes_added;            // so every block must enrol again
    cw_blocks unsynced;            // changed since the indexes were last updated
    bool still_agent_moved;        // so every walker must read its target's position again
} cw_spatial;

typedef struct {
    cw_entry entry;
    uint32_t next; // with the same target: an index plus one, or 0
} cw_aimer;

// Owned by store/aim_index.c.
typedef struct {
    CW_VECTOR(uint32_t) firsts; // by the target's slot, as `next`
    CW_VECTOR(cw_aimer) aimers;
    int64_t good_until; // the tick that outdates it
} cw_aim_index;

// The searches that agents have asked for. Owned by the plan phase, in `tick`.
typedef struct {
    cw_outbox requests; // from the last pass, not yet in the queue
    CW_VECTOR(cw_handle) queue;
    size_t queue_head;
    bool backlog; // the last tick left some in the queue
    CW_VECTOR(cw_long_search) long_running;
    CW_VECTOR(cw_search *) spare;
    uint32_t last_id;
} cw_searches;

// Working memory of one tick, kept so that the next need not allocate. Owned by `tick`.
typedef struct {
    const cw_parallel *parallel;
    cw_blocks busy, pass, shadowed;
    cw_bodies *bodies; // NULL until there are any
    cw_outbox events, deferred, messages, spare;
} cw_tick_scratch;

// What the last tick produced, and what the next is asked to produce. Owned by `tick`.
typedef struct {
    bool listening, listening_to_emits, tracing;
    bool listening_to_some;      // some bit of the next is set
    uint64_t listened_slots[64]; // a bit for each slot that is heard anyway, modulo their number
    CW_VECTOR(const cw_event *) events;
    CW_VECTOR(cw_search_trace) traces;
    cw_arena request_arena;      // holds the events that requests caused before that tick
    cw_brains retiring, retired; // replaced brains whose names events still point to
    uint64_t phase_nanoseconds[CW_PHASES];
} cw_published;

struct cw_world {
    cw_world_settings settings;
    cw_world_options options;
    int64_t tick;
    bool profiling;             // see api/costs.h
    uint32_t sends_by_requests; // events that they have caused `send` to post since that tick
    CW_VECTOR(uint64_t) epochs; // the last is the current one
    CW_VECTOR(cw_table *) tables;
    cw_pool pool; // of plans, sparse state and memories

    cw_directory directory;
    cw_claims claims;
    cw_shared_names names;
    cw_spatial spatial;
    cw_aim_index aim_index;
    cw_searches searches;
    cw_tick_scratch tick_scratch;
    cw_published published;
    cw_navigation *navigation; // NULL without a level

    cw_worker *request_worker;
    CW_VECTOR(cw_worker *) workers; // by thread
};

// NULL when the handle is null or its agent has gone.
static inline cw_slot *cw_slot_of(const cw_world *world, cw_handle agent) {
    size_t index = agent & CW_SLOT_MASK;
    if (index >= world->directory.slots.count) {
        return NULL;
    }
    cw_slot *slot = &world->directory.slots.items[index];
    return slot->generation == agent >> CW_SLOT_BITS && slot->block ? slot : NULL;
}

static inline bool cw_is_listened_to(const cw_world *world, cw_handle agent) {
    return world->published.listening ||
           (world->published
                    .listened_slots[agent / 64 % CW_COUNT_OF(world->published.listened_slots)] >>
                agent % 64 &
            1);
}

// The slot of an agent that is known to live.
static inline cw_slot *cw_living(const cw_world *world, cw_handle agent) {
    return &world->directory.slots.items[agent & CW_SLOT_MASK];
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
    if (ticks < 1) {
        return seconds > 0;
    }
    return ticks >= UINT32_MAX ? UINT32_MAX : (uint32_t)ticks;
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
    return (cw_handle)world->directory.slots.items[slot].generation << CW_SLOT_BITS | slot;
}
