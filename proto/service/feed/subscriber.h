// Whoever receives a feed's notifications. This is all that a feed knows of a session.
#pragma once

#include "json/writer.h"

typedef struct cw_subscription cw_subscription;

// Each is called with the subscriber's `user`, on the thread that runs the feed's world.
typedef struct {
    bool (*is_open)(const void *user);   // false once it takes no more notifications
    size_t (*backlog)(const void *user); // the bytes that its client has not been sent yet
    void (*wake)(void *user);            // `output` has grown
    void (*drop)(void *user);            // its backlog is over limits.output_bytes
} cw_subscriber_hooks;

typedef struct {
    // Set by its owner, and borrowed.
    const cw_subscriber_hooks *hooks;
    void *user;
    cw_writer *output;                                 // gets whole lines
    uint64_t *notification_count, *subscription_count; // statistics that feeds keep up to date

    // Zero at first, and then managed by feeds.
    CW_VECTOR(cw_subscription *) subscriptions;
    int64_t last_number;
    bool resuming; // a new subscription may have past events to send
} cw_subscriber;

// Sends new subscriptions their past events. Call it after the reply to `subscribe` is written.
void cw_subscriber_catch_up(cw_subscriber *subscriber);
// Ends its subscriptions, without notifications.
void cw_subscriber_close(cw_subscriber *subscriber);
