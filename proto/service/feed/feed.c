#include "service/feed/feed.h"

#include "service/feed/feed_state.h"
#include "wire/hex_triple.h"

#include <assert.h>
#include <inttypes.h>

// A buffer that one large tick grew is not kept for small ones.
enum { KEPT_OUTPUT = 4 << 20 };

int cw_compare_keys(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

cw_feed *cw_feed_create(cw_world *world, const char *name, const cw_limits *limits, uint64_t key) {
    cw_feed *feed = cw_allocate(1, sizeof *feed);
    *feed = (cw_feed){.world = world, .name = name, .limits = limits, .key = key};
    return feed;
}

void cw_feed_set_limits(cw_feed *feed, const cw_limits *limits) {
    feed->limits = limits;
}

static bool is_open(const cw_subscriber *subscriber) {
    return subscriber->hooks->is_open(subscriber->user);
}

static cw_writer *begin_notification(const cw_subscription *subscription, const char *method) {
    cw_writer *output = &subscription->feed->output;
    CW_WRITE_LITERAL(output, "{\"jsonrpc\":\"2.0\",\"method\":");
    cw_write_text(output, method);
    CW_WRITE_LITERAL(output, ",\"params\":{\"subscription\":");
    cw_write_integer(output, subscription->number);
    cw_put_text(output, "world", subscription->feed->name);
    ++*subscription->subscriber->notification_count;
    return output;
}

void cw_feed_listen(cw_feed *feed, bool all) {
    cw_interest_listen(&feed->interest, feed->world);
    if (all) {
        cw_world_listen(feed->world, true);
    }
}

void cw_feed_write_cursor(const cw_feed *feed, cw_writer *writer, cw_position position) {
    cw_write_triple(writer, (cw_triple){{feed->key, (uint64_t)position.tick, position.events}});
}

static bool is_own_cursor(const cw_feed *feed, cw_triple cursor) {
    for (size_t i = 0; i < feed->earlier_keys.count; i++) {
        const cw_earlier_key *earlier = &feed->earlier_keys.items[i];
        if (earlier->key == cursor.parts[0]) {
            uint64_t last = (uint64_t)earlier->last_tick;
            return cursor.parts[1] < last || (cursor.parts[1] == last && !cursor.parts[2]);
        }
    }
    return cursor.parts[0] == feed->key;
}

bool cw_feed_read_cursor(const cw_feed *feed, const char *cursor, cw_audience audience,
                         cw_position *position, cw_error *error) {
    cw_triple triple;
    if (!cw_parse_triple(cursor, &triple)) {
        return cw_fail(error, CW_INVALID, "cannot resume: '%s' is not a cursor", cursor);
    }
    if (!is_own_cursor(feed, triple)) {
        return cw_fail(error, CW_WRONG_STATE,
                       "cannot resume: the cursor is of another world, or of ticks that a restart "
                       "did not recover");
    }
    uint64_t now = (uint64_t)cw_world_tick(feed->world);
    const cw_kept_tick *next = triple.parts[1] < now
                                   ? cw_backlog_find(&feed->backlog, (int64_t)triple.parts[1] + 1)
                                   : NULL;
    if (triple.parts[1] < now && !next) {
        return cw_fail(error, CW_WRONG_STATE,
                       "cannot resume: the events of tick %" PRIu64
                       " are no longer kept (limits.backlog_ticks, limits.backlog_bytes)",
                       triple.parts[1] + 1);
    }
    if (triple.parts[1] > now || triple.parts[2] > (next ? next->entries.count : 0)) {
        return cw_fail(error, CW_INVALID, "cannot resume: this world never gave that cursor");
    }
    if (!cw_backlog_covers(next, &feed->interest, audience)) {
        return cw_fail(error, CW_WRONG_STATE,
                       "cannot resume: nobody had subscribed to some of these agents' events, so "
                       "they were not kept; resume with the `ids` and `types` that you had");
    }
    *position = (cw_position){(int64_t)triple.parts[1], triple.parts[2]};
    return true;
}

void cw_subscription_begin(cw_subscription *subscription, cw_audience audience) {
    cw_subscriber *subscriber = subscription->subscriber;
    cw_feed *feed = subscription->feed;
    assert(subscription->sent.tick <= cw_world_tick(feed->world));
    subscription->number = ++subscriber->last_number;
    subscription->holds_everyone =
        cw_interest_hold(&feed->interest, audience, cw_world_tick(feed->world) + 1);
    pthread_mutex_lock(&subscriber->lock);
    CW_PUSH(subscriber->subscriptions, subscription);
    pthread_mutex_unlock(&subscriber->lock);
    CW_PUSH(feed->subscriptions, subscription);
    feed->interest_changed = true;
    ++*subscriber->subscription_count;
    subscriber->resuming = true;
}

static void unlist(cw_subscription **items, size_t *count, const cw_subscription *subscription) {
    assert(*count > 0);
    size_t index = --*count;
    while (items[index] != subscription) {
        assert(index > 0);
        index--;
    }
    memmove((void *)(items + index), (void *)(items + index + 1), (*count - index) * sizeof *items);
}

static void end_subscription(cw_subscription *subscription) {
    cw_subscriber *subscriber = subscription->subscriber;
    cw_feed *feed = subscription->feed;
    --*subscriber->subscription_count;
    pthread_mutex_lock(&subscriber->lock);
    unlist(subscriber->subscriptions.items, &subscriber->subscriptions.count, subscription);
    pthread_mutex_unlock(&subscriber->lock); // from here the subscriber may be gone
    unlist(feed->subscriptions.items, &feed->subscriptions.count, subscription);
    feed->lingering = feed->limits->backlog_ticks;
    feed->interest_changed = true;
    cw_interest_release(&feed->interest, subscription->holds_everyone, subscription->id_keys.items,
                        subscription->id_keys.count,
                        cw_world_tick(feed->world) + (int64_t)feed->lingering);
    cw_watch_destroy(subscription->watch);
    CW_FREE_VECTOR(subscription->id_keys);
    free(subscription);
}

static bool wants(const cw_subscription *subscription, const cw_kept_event *event) {
    if (!(subscription->kinds >> event->kind & 1)) {
        return false;
    }
    return !subscription->by_id ||
           (subscription->id_keys.count &&
            bsearch(&event->id_key, subscription->id_keys.items, subscription->id_keys.count,
                    sizeof(uint64_t), cw_compare_keys));
}

// Puts events until the output would pass `full`, but at least one. False when some are left.
static bool put_events(cw_subscription *subscription, const cw_kept_tick *tick, size_t full) {
    cw_writer *output = &subscription->feed->output;
    cw_put_array(output, "events");
    size_t empty = output->length;
    size_t index = subscription->sent.events;
    for (; index < tick->entries.count; index++) {
        const cw_kept_event *event = &tick->entries.items[index];
        if (!wants(subscription, event)) {
            continue;
        }
        if (output->length > empty && output->length + (event->end - event->start) > full) {
            break;
        }
        cw_write_raw(output, tick->text.bytes + event->start, event->end - event->start);
    }
    cw_write_end_array(output);
    subscription->sent.events = index;
    return index == tick->entries.count;
}

static void send_tick(cw_subscription *subscription, const cw_kept_tick *tick, bool live) {
    const cw_feed *feed = subscription->feed;
    bool watching = live && subscription->watch && cw_watch_begin(subscription->watch, feed->world);
    for (bool whole = false; !whole;) {
        size_t full = feed->output.length + feed->limits->notification_bytes;
        cw_writer *output = begin_notification(subscription, "tick");
        cw_put_integer(output, "tick", tick->tick);
        whole = put_events(subscription, tick, full);
        if (whole && watching) {
            size_t room = full > output->length ? full - output->length : 0;
            whole = cw_watch_put(subscription->watch, feed->world, output, room);
        }
        if (whole) {
            subscription->sent = (cw_position){.tick = tick->tick};
        } else {
            cw_put_bool(output, "more", true);
        }
        cw_write_key(output, "cursor");
        cw_feed_write_cursor(feed, output, subscription->sent);
        CW_WRITE_LITERAL(output, "}}\n");
    }
}

static void send_output(const cw_subscription *subscription, uint64_t ticket) {
    cw_writer *output = &subscription->feed->output;
    subscription->subscriber->hooks->send(subscription->subscriber->user, output, ticket);
    assert(!output->length);
    if (output->capacity > KEPT_OUTPUT) {
        cw_writer_free(output);
    }
}

// Facts are watched only straight after a tick, when they are still as it left them.
static void send_missed(cw_subscription *subscription, bool live, uint64_t ticket) {
    cw_subscriber *subscriber = subscription->subscriber;
    const cw_feed *feed = subscription->feed;
    if (!is_open(subscriber) || subscription->sent.tick == cw_world_tick(feed->world)) {
        return;
    }
    if (subscriber->hooks->backlog(subscriber->user) > feed->limits->output_bytes) {
        subscriber->hooks->drop(subscriber->user);
        return;
    }
    for (const cw_kept_tick *tick = cw_backlog_find(&feed->backlog, subscription->sent.tick + 1);
         tick; tick = tick->next) {
        send_tick(subscription, tick, live && !tick->next);
    }
    send_output(subscription, ticket);
}

size_t cw_subscriber_count(cw_subscriber *subscriber) {
    pthread_mutex_lock(&subscriber->lock);
    size_t count = subscriber->subscriptions.count;
    pthread_mutex_unlock(&subscriber->lock);
    return count;
}

const char *cw_subscriber_world(cw_subscriber *subscriber, int64_t number, cw_arena *arena) {
    const char *name = NULL;
    pthread_mutex_lock(&subscriber->lock);
    for (size_t i = 0; !name && i < subscriber->subscriptions.count; i++) {
        const cw_subscription *subscription = subscriber->subscriptions.items[i];
        if (!number || subscription->number == number) {
            name = cw_arena_text(arena, subscription->feed->name, strlen(subscription->feed->name));
        }
    }
    pthread_mutex_unlock(&subscriber->lock);
    return name;
}

bool cw_subscriber_all_worlds(cw_subscriber *subscriber, bool (*test)(const void *, const char *),
                              const void *context) {
    bool holds = true;
    pthread_mutex_lock(&subscriber->lock);
    for (size_t i = 0; holds && i < subscriber->subscriptions.count; i++) {
        holds = test(context, subscriber->subscriptions.items[i]->feed->name);
    }
    pthread_mutex_unlock(&subscriber->lock);
    return holds;
}

void cw_subscriber_catch_up(cw_subscriber *subscriber, cw_feed *feed, uint64_t ticket) {
    for (size_t i = 0; i < feed->subscriptions.count; i++) {
        if (feed->subscriptions.items[i]->subscriber == subscriber) {
            send_missed(feed->subscriptions.items[i], false, ticket);
        }
    }
}

size_t cw_subscriber_end(cw_subscriber *subscriber, cw_feed *feed, int64_t number) {
    size_t ended = 0;
    for (size_t i = feed->subscriptions.count; i-- > 0;) {
        cw_subscription *subscription = feed->subscriptions.items[i];
        if (subscription->subscriber == subscriber && (!number || subscription->number == number)) {
            end_subscription(subscription);
            ended++;
        }
    }
    return ended;
}

bool cw_feed_is_recording(cw_feed *feed) {
    if (feed->subscriptions.count || feed->had_subscriptions || feed->lingering) {
        return true;
    }
    cw_backlog_clear(&feed->backlog);
    cw_writer_free(&feed->output);
    return false;
}

void cw_feed_publish(cw_feed *feed, uint64_t ticket) {
    feed->lingering -= feed->lingering > 0;
    cw_backlog_record(&feed->backlog, feed->world, &feed->interest);
    for (size_t i = 0; i < feed->subscriptions.count; i++) {
        send_missed(feed->subscriptions.items[i], true, ticket);
    }
    cw_backlog_trim(&feed->backlog, feed->limits);
}

void cw_feed_destroy(cw_feed *feed, const char *address, uint64_t ticket) {
    for (size_t i = feed->subscriptions.count; i-- > 0;) {
        cw_subscription *subscription = feed->subscriptions.items[i];
        send_missed(subscription, false, ticket);
        if (is_open(subscription->subscriber)) {
            cw_writer *output = begin_notification(subscription, "unsubscribed");
            cw_put_text(output, "reason", address ? "world.move" : "world.delete");
            if (address) {
                cw_put_text(output, "address", address);
            }
            CW_WRITE_LITERAL(output, "}}\n");
            send_output(subscription, ticket);
        }
        end_subscription(subscription);
    }
    cw_backlog_clear(&feed->backlog);
    cw_writer_free(&feed->output);
    cw_interest_free(&feed->interest);
    CW_FREE_VECTOR(feed->subscriptions);
    CW_FREE_VECTOR(feed->earlier_keys);
    free(feed);
}
