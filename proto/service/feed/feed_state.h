// The inside of a feed, private to this folder.
#pragma once

#include "service/feed/backlog.h"
#include "service/feed/feed.h"

// The key of the feed in an earlier process. Its cursors hold up to the tick that was recovered:
// if later ticks were lost, the world has run them again, perhaps differently.
typedef struct {
    uint64_t key;
    int64_t last_tick;
} cw_earlier_key;

struct cw_feed {
    cw_world *world;
    const char *name;
    const cw_limits *limits;
    uint64_t key;
    CW_VECTOR(cw_earlier_key) earlier_keys; // oldest first
    CW_VECTOR(cw_subscription *) subscriptions;
    bool had_subscriptions; // in the process whose inputs are being replayed
    cw_interest interest;
    bool interest_changed; // since it was last stored
    uint64_t lingering;    // ticks that it still records if nobody subscribes
    cw_backlog backlog;
    cw_writer output; // one subscription's notifications, until they are sent
};
