// Whose events a feed must record; private to this layer. A subscription's interest lasts for
// limits.backlog_ticks after it has ended, so that it can resume. What nobody is interested in is
// neither built nor written: a viewer of one agent, or of positions alone, costs a tick nothing.
#pragma once

#include "world/api/world.h"

// The agents whose events one subscription wants. Their ids are distinct.
typedef struct {
    bool everyone;
    const cw_id *ids;
    size_t count;
} cw_audience;

typedef struct {
    uint32_t holders;
    int64_t last_tick; // that it lasts for without them
} cw_hold;

typedef struct {
    uint64_t key;
    cw_id id; // owns its text
    int64_t first_tick;
    cw_hold hold;
} cw_followed;

// Empty when zeroed.
typedef struct {
    cw_hold everyone;
    CW_VECTOR(cw_followed) followed; // sorted by key
} cw_interest;

void cw_interest_free(cw_interest *interest);

// From `tick` on. Returns whether it holds an interest in everyone, as it does for too many ids.
bool cw_interest_hold(cw_interest *interest, cw_audience audience, int64_t tick);
// Ends a hold on everyone, or on the ids with those keys, once `last_tick` has run.
void cw_interest_release(cw_interest *interest, bool everyone, const uint64_t *keys, size_t count,
                         int64_t last_tick);
// Ends every hold, once `last_tick` has run.
void cw_interest_release_all(cw_interest *interest, int64_t last_tick);
// The entry of that id. A new one is followed from `tick` on, and has no holders.
cw_followed *cw_interest_follow(cw_interest *interest, cw_id id, int64_t tick);

// Call before each tick: has the world build the events that are of interest.
void cw_interest_listen(cw_interest *interest, cw_world *world);
bool cw_interest_in_everyone(const cw_interest *interest, int64_t tick);
// Whether it has followed the id with that key from `tick` until now.
bool cw_interest_follows(const cw_interest *interest, uint64_t key, int64_t tick);
