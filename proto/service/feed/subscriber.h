// Whoever receives a feed's notifications. This is all that a feed knows of a session. Its
// subscriptions may be to several worlds, which other threads hold.
#pragma once

#include "base/arena.h"
#include "json/writer.h"

#include <pthread.h>

typedef struct cw_subscription cw_subscription;
typedef struct cw_feed cw_feed;

// Each is called with the subscriber's `user`, on the thread that holds the feed's world.
typedef struct {
    bool (*is_open)(const void *user);   // false once it takes no more notifications
    size_t (*backlog)(const void *user); // the bytes that its client has not been sent yet
    void (*send)(void *user, cw_writer *lines, uint64_t ticket); // as the host's `send`
    void (*drop)(void *user); // its backlog is over limits.output_bytes
} cw_subscriber_hooks;

typedef struct {
    // Set by its owner, and borrowed.
    const cw_subscriber_hooks *hooks;
    void *user;
    _Atomic uint64_t *notification_count, *subscription_count; // feeds keep these up to date

    pthread_mutex_t lock; // guards the list; a subscription itself belongs to its world
    CW_VECTOR(cw_subscription *) subscriptions;
    int64_t last_number;
    bool resuming; // a new subscription may have past events to send
} cw_subscriber;

size_t cw_subscriber_count(cw_subscriber *subscriber);
// A copy of the name of that subscription's world; with number 0, of any. NULL if there is none.
const char *cw_subscriber_world(cw_subscriber *subscriber, int64_t number, cw_arena *arena);
// Whether `test` holds for the world of each subscription.
bool cw_subscriber_all_worlds(cw_subscriber *subscriber, bool (*test)(const void *, const char *),
                              const void *context);

// The caller of these holds the feed's world.

// Sends new subscriptions their past events. Call it after the reply to `subscribe` is sent.
void cw_subscriber_catch_up(cw_subscriber *subscriber, cw_feed *feed, uint64_t ticket);
// Ends that subscription, or with number 0 all, without notifications. Returns how many it ended.
size_t cw_subscriber_end(cw_subscriber *subscriber, cw_feed *feed, int64_t number);
