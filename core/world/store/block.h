// A block: 64 rows of one table, as columns. During a parallel pass one worker owns a block; others
// read only its identities, `view` and `seen_tags`. A row is also called a lane.
#pragma once

#include "brain/brain.h"
#include "crowd/body.h"
#include "world/store/part_list.h"
#include "world/store/trees/columns.h"

#include <stdatomic.h>

// "No index" in a 16-bit column.
#define CW_UNSET UINT16_MAX
#define CW_NEVER INT64_MAX

// So few of a block's lanes are cheaper to walk one by one than as whole columns.
enum { CW_FEW_WALKERS = 8 };

static inline uint32_t cw_widen(uint16_t index) {
    return index == CW_UNSET ? CW_NONE : index;
}

typedef struct cw_table cw_table;
typedef struct cw_sparse_state cw_sparse_state;
typedef struct cw_plan cw_plan;
typedef struct cw_memory cw_memory;
typedef struct cw_send_counts cw_send_counts;
typedef struct cw_route_columns cw_route_columns;

typedef struct {
    int64_t lane[CW_LANES];
} cw_ticks;

typedef struct {
    cw_ticks thought; // when each last thought, or was spawned
    uint32_t history_end[CW_LANES], history_tick[CW_LANES]; // of the latest entry
    uint32_t draws[CW_LANES];
    cw_sparse_state *sparse[CW_LANES];
} cw_thought_columns;

// For a brain with think tiers or `unless_tags`.
typedef struct {
    int64_t
        next_visit;   // no later than the next tick in which a tier is due or tiers are reassigned
    cw_lanes pending; // were woken, and have not thought since
    cw_lanes forced_awake;         // were woken by something that ends even sleep, for one think
    cw_lanes tiers[CW_MOST_TIERS]; // a lane in none sleeps
    cw_lanes halted;               // frozen walkers, during the advance phase
} cw_tier_columns;

typedef struct {
    uint16_t action[CW_LANES]; // running, or about to claim, or ended with an `outcome`
    uint8_t outcome[CW_LANES]; // a cw_result that its parent task has yet to see, or 0
    uint32_t epoch[CW_LANES];  // among the world's
    uint32_t duration[CW_LANES], timeout[CW_LANES]; // ticks; a timeout of 0 is none
    int64_t started[CW_LANES], deadline[CW_LANES];
} cw_action_columns;

// The members of cw_action_lanes.
#define CW_ACTION_LANES                                                                            \
    cw_lanes running, claiming;                                                                    \
    cw_lanes finishing; /* the deadline is the action's end, not its timeout */                    \
    cw_lanes expired;   /* deadline reached; the think phase ends these */

// Of one channel.
typedef struct {
    CW_ACTION_LANES
} cw_action_lanes;

// For each channel of a brain that has several.
typedef struct {
    cw_action_lanes lanes; // not used for `main`
    uint32_t run[CW_LANES];
} cw_channel_columns;

typedef struct {
    cw_handle target[CW_LANES];
    cw_vec3 destination[CW_LANES];
    float range[CW_LANES];
    uint16_t point[CW_LANES]; // for CW_FOLLOWS_POINT: which of its query's, from 1; or 0
} cw_aim_columns;

typedef struct {
    cw_lanes in_crowd; // were steered in the last step; only these have a state
    cw_steering_state states[CW_LANES];
} cw_steering_columns;

enum {
    CW_GOAL_FLAG_ACTIVATED = 1 << 0,     // by `agent.activate`
    CW_GOAL_FLAG_CHANGED = 1 << 1,       // something relevant changed since the plan was made
    CW_GOAL_FLAG_FORCED = 1 << 2,        // a request asked for a new plan
    CW_GOAL_FLAG_ACTION_ENDED = 1 << 3,  // since the planner last looked
    CW_GOAL_FLAG_QUEUED = 1 << 4,        // it is in the world's queue of searches
    CW_GOAL_FLAG_WAYS_IN_DOUBT = 1 << 5, // a door has closed since the plan's ways were checked
    CW_GOAL_FLAGS = (1 << 6) - 1,
};

// One agent's goal and search. A planner of CW_UNSET means that the goal runs directly.
typedef struct {
    cw_plan *plan;
    uint64_t signature;
    uint32_t job; // the long search that it waits for, or 0
    uint16_t goal, planner;
    uint16_t sought_goal, sought_planner;
    uint8_t flags;
} cw_goal_state;

typedef struct {
    cw_lanes active, turn; // `turn`: a clockwork visits these in this tick
    uint64_t visits, transitions;
    uint16_t state[CW_LANES];
    cw_ticks entered;
} cw_machine_columns;

// Where a machine with `resume` was left.
typedef struct {
    uint16_t state[CW_LANES];
    cw_ticks elapsed; // in that state
} cw_resume_columns;

typedef struct {
    cw_lanes active;
    uint16_t option[CW_LANES];
    double score[CW_LANES];
    cw_ticks started;
} cw_choice_columns;

// Which point of a ring or grid a running choice has bound, from 1; 0 for any other value.
typedef struct {
    uint16_t lane[CW_LANES];
} cw_point_column;

typedef struct {
    double amount[CW_LANES];
    cw_ticks since;
} cw_penalty_columns;

typedef struct {
    cw_lanes held, matched; // `matched` adds the holders of tags beneath it
    uint32_t tag;
} cw_tag_lanes;

// In the order of the world's tags. It may list some that nobody matches any longer.
typedef CW_VECTOR(cw_tag_lanes) cw_block_tags;

typedef struct {
    cw_lanes members;
    uint32_t index; // the spatial one
    uint32_t tickets[CW_LANES];
} cw_membership;

typedef struct cw_block {
    // What other agents and the scheduler read comes first, in one cache line.
    cw_table *table;
    unsigned char *columns;    // the facts
    const unsigned char *view; // the facts as others see them: `columns`, or `shadow`

    cw_lanes awake, woken; // think at the block's period; think in the next think phase
    cw_lanes walking;
    int64_t next_deadline; // no later than any lane's
    uint32_t index, phase;

    cw_lanes alive;
    union { // `running` is short for `main.running`, and so on
        cw_action_lanes main;
        struct {
            CW_ACTION_LANES
        };
    };
    int64_t next_alarm; // no later than the end of any wait or timeout in a tree
    // Their plans were found good, and nothing of theirs has been written since. Only a shortcut.
    cw_lanes checked;
    uint64_t checked_at_removals;
    cw_lanes chasing; // walking to an agent that can move
    cw_lanes has_sparse, searching;
    cw_lanes moved; // since the spatial indexes were last told
    bool tags_changed, unsynced;
    bool enrolled;        // it has a membership of every index that its agents could belong to
    atomic_bool targeted; // some action may aim at one of its agents; any worker sets it

    unsigned char *shadow;
    uint32_t history_room; // bytes for each lane
    // Each is NULL until an agent of the block needs it.
    unsigned char *history;
    cw_vec3 *residues;  // by lane
    double **fractions; // by fact and then lane; NULL for a fact that has had none
    cw_send_counts *sends;
    cw_route_columns *routes;
    cw_block_tags tags, seen_tags;
    CW_VECTOR(cw_membership *) memberships;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define CW_MEMBER(name, type) type *name;
#define CW_NO_MEMBER(name)
    CW_AGENT_PARTS(CW_MEMBER, CW_NO_MEMBER)
#undef CW_MEMBER
#undef CW_NO_MEMBER

    cw_handle handle[CW_LANES];
    uint64_t serial[CW_LANES]; // in spawn order
    uint32_t runs[CW_LANES];   // actions started
} cw_block;

static inline cw_vec3 *cw_block_vectors(const cw_block *block, const cw_fact *fact) {
    return (cw_vec3 *)(block->columns + fact->offset);
}

static inline void cw_set_lane(cw_lanes *lanes, uint32_t lane, bool set) {
    *lanes = set ? *lanes | cw_lane_bit(lane) : *lanes & ~cw_lane_bit(lane);
}

static inline void cw_block_mark_targeted(cw_block *block) {
    if (!atomic_load_explicit(&block->targeted, memory_order_relaxed)) {
        atomic_store_explicit(&block->targeted, true, memory_order_relaxed);
    }
}
