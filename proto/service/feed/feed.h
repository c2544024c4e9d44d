// A world's subscriptions, and the recent events from which one can resume.
#pragma once

#include "service/feed/fact_watch.h"
#include "service/feed/interest.h"
#include "service/feed/subscriber.h"
#include "wire/limits.h"

// A place in a feed: after all the events of `tick`, and the first `events` of the next tick.
typedef struct {
    int64_t tick;
    size_t events;
} cw_position;

// It is listed by its subscriber and by its world's feed, and ends with either.
struct cw_subscription {
    int64_t number;
    cw_subscriber *subscriber;
    cw_feed *feed;
    uint32_t kinds; // a bit for each cw_event_kind
    bool by_id;
    CW_VECTOR(uint64_t) id_keys; // sorted
    cw_watch *watch;             // may be NULL
    cw_position sent;
    bool holds_everyone; // in the feed's interest, rather than its ids
};

// It borrows the world, its name and the limits. `key` tells its cursors from those of any other
// feed.
cw_feed *cw_feed_create(cw_world *world, const char *name, const cw_limits *limits, uint64_t key);
void cw_feed_set_limits(cw_feed *feed, const cw_limits *limits);
// Tells each subscriber where the world has gone, or with NULL that it was deleted. Here and below,
// `ticket` is the world's.
void cw_feed_destroy(cw_feed *feed, const char *address, uint64_t ticket);
// Call before every tick: has the world build the events that the feed needs, or `all`.
void cw_feed_listen(cw_feed *feed, bool all);
// Call after every tick, and if it is true, cw_feed_publish.
bool cw_feed_is_recording(cw_feed *feed);
void cw_feed_publish(cw_feed *feed, uint64_t ticket);

void cw_feed_write_cursor(const cw_feed *feed, cw_writer *writer, cw_position position);
// Fails unless the feed has every event of the audience after the cursor.
bool cw_feed_read_cursor(const cw_feed *feed, const char *cursor, cw_audience audience,
                         cw_position *position, cw_error *error);

// Takes over a heap-allocated subscription that is filled in, except for `number` and
// `holds_everyone`.
void cw_subscription_begin(cw_subscription *subscription, cw_audience audience);

int cw_compare_keys(const void *left, const void *right);
