#include "service/feed/recovery.h"

#include "service/feed/feed_state.h"
#include "wire/values.h"

#include <assert.h>

// Restarts over which one cursor can resume.
enum { MOST_EARLIER_KEYS = 256 };

static void save_hold(cw_writer *writer, cw_hold hold) {
    cw_write_word(writer, hold.holders);
    cw_write_word(writer, (uint64_t)hold.last_tick);
}

static cw_hold load_hold(cw_cursor *bytes) {
    uint32_t holders = (uint32_t)cw_cursor_word(bytes);
    return (cw_hold){holders, (int64_t)cw_cursor_word(bytes)};
}

void cw_feed_save_interest(const cw_feed *feed, cw_writer *writer) {
    cw_write_word(writer, feed->key);
    cw_write_word(writer, feed->earlier_keys.count);
    for (size_t i = 0; i < feed->earlier_keys.count; i++) {
        cw_write_word(writer, feed->earlier_keys.items[i].key);
        cw_write_word(writer, (uint64_t)feed->earlier_keys.items[i].last_tick);
    }
    cw_write_word(writer, feed->subscriptions.count || feed->had_subscriptions);
    cw_write_word(writer, feed->lingering);
    save_hold(writer, feed->interest.everyone);
    cw_write_word(writer, feed->interest.followed.count);
    for (size_t i = 0; i < feed->interest.followed.count; i++) {
        const cw_followed *followed = &feed->interest.followed.items[i];
        cw_write_terminated(writer, followed->id.text ? followed->id.text : "");
        cw_write_word(writer, (uint64_t)followed->id.number);
        cw_write_word(writer, (uint64_t)followed->first_tick);
        save_hold(writer, followed->hold);
    }
}

static void load_followed(cw_interest *interest, cw_cursor *bytes) {
    const char *text = cw_cursor_text(bytes);
    cw_id id = {*text ? text : NULL, (int64_t)cw_cursor_word(bytes)};
    cw_followed *followed = cw_interest_follow(interest, id, (int64_t)cw_cursor_word(bytes));
    followed->hold = load_hold(bytes);
}

bool cw_feed_load_interest(cw_feed *feed, cw_cursor *bytes) {
    assert(!feed->subscriptions.count);
    feed->key = cw_cursor_word(bytes);
    feed->earlier_keys.count = 0;
    for (uint64_t left = cw_cursor_word(bytes); left && !bytes->overrun; left--) {
        uint64_t key = cw_cursor_word(bytes);
        int64_t last_tick = (int64_t)cw_cursor_word(bytes);
        CW_PUSH(feed->earlier_keys, (cw_earlier_key){key, last_tick});
    }
    feed->had_subscriptions = cw_cursor_word(bytes);
    feed->lingering = cw_cursor_word(bytes);
    cw_interest_free(&feed->interest);
    feed->interest = (cw_interest){.everyone = load_hold(bytes)};
    for (uint64_t left = cw_cursor_word(bytes); left && !bytes->overrun; left--) {
        load_followed(&feed->interest, bytes);
    }
    return !bytes->overrun;
}

bool cw_feed_interest_changed(const cw_feed *feed) {
    return feed->interest_changed;
}

void cw_feed_mark_interest_stored(cw_feed *feed) {
    feed->interest_changed = false;
}

// An event's kind is stored by name, because releases add kinds.
static void save_tick(cw_writer *writer, const cw_kept_tick *tick) {
    cw_write_word(writer, tick->of_everyone);
    cw_write_word(writer, tick->text.length);
    cw_write_bytes(writer, tick->text.bytes, tick->text.length);
    cw_write_word(writer, tick->entries.count);
    for (size_t i = 0; i < tick->entries.count; i++) {
        const cw_kept_event *event = &tick->entries.items[i];
        cw_write_word(writer, event->id_key);
        cw_write_word(writer, event->end - event->start);
        cw_write_terminated(writer, cw_event_kind_name(event->kind));
    }
}

static bool load_kind(cw_cursor *bytes, cw_event_kind *kind) {
    const char *name = cw_cursor_text(bytes);
    for (*kind = 0; *kind < CW_EVENT_KINDS; ++*kind) {
        if (strcmp(name, cw_event_kind_name(*kind)) == 0) {
            return true;
        }
    }
    return false;
}

static bool load_tick(cw_kept_tick *tick, cw_cursor *bytes) {
    tick->of_everyone = cw_cursor_word(bytes);
    uint64_t length = cw_cursor_word(bytes);
    const char *text = cw_cursor_take(bytes, length);
    if (!text) {
        return false;
    }
    if (length) {
        cw_write_bytes(&tick->text, text, length);
    }
    size_t start = 0;
    for (uint64_t left = cw_cursor_word(bytes); left; left--) {
        cw_kept_event event = {.id_key = cw_cursor_word(bytes), .start = start};
        uint64_t size = cw_cursor_word(bytes);
        if (!load_kind(bytes, &event.kind) || !size || start > length || size > length - start) {
            return false;
        }
        event.end = start + size;
        CW_PUSH(tick->entries, event);
        start = event.end + 1; // after the comma
    }
    return !bytes->overrun;
}

void cw_feed_save(const cw_feed *feed, cw_writer *writer) {
    cw_feed_save_interest(feed, writer);
    cw_write_word(writer, feed->backlog.ticks);
    for (const cw_kept_tick *tick = feed->backlog.oldest; tick; tick = tick->next) {
        save_tick(writer, tick);
    }
}

bool cw_feed_load(cw_feed *feed, cw_cursor *bytes) {
    int64_t now = cw_world_tick(feed->world);
    bool valid = !feed->backlog.oldest && cw_feed_load_interest(feed, bytes);
    uint64_t left = cw_cursor_word(bytes);
    valid = valid && !bytes->overrun && left <= (uint64_t)now;
    for (; valid && left; left--) {
        cw_kept_tick *tick = cw_allocate(1, sizeof *tick);
        tick->tick = now - (int64_t)left + 1;
        valid = load_tick(tick, bytes);
        cw_backlog_append(&feed->backlog, tick);
    }
    return valid;
}

// Forgets the keys whose cursors are all older than the backlog.
static void drop_expired_keys(cw_feed *feed) {
    int64_t oldest = cw_world_tick(feed->world) - (int64_t)feed->backlog.ticks;
    size_t count = feed->earlier_keys.count;
    size_t kept = 0;
    for (size_t i = count > MOST_EARLIER_KEYS ? count - MOST_EARLIER_KEYS : 0; i < count; i++) {
        if (feed->earlier_keys.items[i].last_tick >= oldest) {
            feed->earlier_keys.items[kept++] = feed->earlier_keys.items[i];
        }
    }
    feed->earlier_keys.count = kept;
}

void cw_feed_restart(cw_feed *feed, uint64_t key, bool exact) {
    assert(!feed->subscriptions.count);
    int64_t now = cw_world_tick(feed->world);
    if (feed->had_subscriptions) {
        feed->had_subscriptions = false;
        feed->lingering = feed->limits->backlog_ticks;
    }
    cw_interest_release_all(&feed->interest, now + (int64_t)feed->limits->backlog_ticks);
    cw_backlog_trim(&feed->backlog, feed->limits);
    CW_PUSH(feed->earlier_keys, (cw_earlier_key){feed->key, now});
    drop_expired_keys(feed);
    if (!exact) {
        feed->earlier_keys.count = 0;
    }
    feed->key = key;
}
