#include "service/feed/backlog.h"

#include "wire/values.h"

// Enough for a usual event, in buffers that have just doubled.
enum { MOST_BYTES_AN_EVENT = 512 };

static size_t record_size(const cw_kept_tick *tick) {
    return sizeof *tick + tick->text.capacity + tick->entries.capacity * sizeof(cw_kept_event);
}

static void free_record(cw_kept_tick *tick) {
    if (tick) {
        cw_writer_free(&tick->text);
        CW_FREE_VECTOR(tick->entries);
        free(tick);
    }
}

static void evict_oldest(cw_backlog *backlog) {
    cw_kept_tick *oldest = backlog->oldest;
    backlog->oldest = oldest->next;
    backlog->ticks--;
    backlog->bytes -= record_size(oldest);
    free_record(backlog->spare);
    backlog->spare = oldest;
}

void cw_backlog_clear(cw_backlog *backlog) {
    while (backlog->oldest) {
        evict_oldest(backlog);
    }
    free_record(backlog->spare);
    backlog->spare = NULL;
}

// A spare from a burst would keep its size, and crowd many ordinary ticks out of the backlog.
// In a small world, most of whose ticks are empty, every record would in time be that large.
static cw_kept_tick *blank_record(cw_backlog *backlog, size_t events) {
    cw_kept_tick *blank = backlog->spare;
    backlog->spare = NULL;
    if (!blank || record_size(blank) > sizeof *blank + MOST_BYTES_AN_EVENT * events) {
        free_record(blank);
        return cw_allocate(1, sizeof *blank);
    }
    blank->next = NULL;
    blank->text.length = blank->entries.count = 0;
    return blank;
}

void cw_backlog_record(cw_backlog *backlog, const cw_world *world, const cw_interest *interest) {
    size_t count = 0;
    const cw_event *const *events = cw_world_events(world, &count);
    int64_t now = cw_world_tick(world);
    bool everyone = cw_interest_in_everyone(interest, now);
    cw_kept_tick *tick = blank_record(backlog, everyone ? count : interest->followed.count);
    tick->tick = now;
    tick->of_everyone = everyone;
    CW_RESERVE(tick->entries, everyone ? count : 0);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = cw_id_key(events[i]->agent);
        if (everyone || cw_interest_follows(interest, key, now)) {
            size_t start = tick->text.length + (tick->entries.count > 0); // after the comma
            cw_write_event(&tick->text, events[i], now);
            CW_PUSH(tick->entries, (cw_kept_event){key, start, tick->text.length, events[i]->kind});
        }
    }
    cw_backlog_append(backlog, tick);
}

void cw_backlog_append(cw_backlog *backlog, cw_kept_tick *tick) {
    *(backlog->oldest ? &backlog->newest->next : &backlog->oldest) = tick;
    backlog->newest = tick;
    backlog->ticks++;
    backlog->bytes += record_size(tick);
}

const cw_kept_tick *cw_backlog_find(const cw_backlog *backlog, int64_t tick) {
    const cw_kept_tick *found =
        backlog->oldest && backlog->newest->tick == tick ? backlog->newest : backlog->oldest;
    while (found && found->tick != tick) {
        found = found->next;
    }
    return found;
}

bool cw_backlog_covers(const cw_kept_tick *tick, const cw_interest *interest,
                       cw_audience audience) {
    while (tick && tick->of_everyone) {
        tick = tick->next;
    }
    for (size_t i = 0; tick && i < audience.count; i++) {
        if (!cw_interest_follows(interest, cw_id_key(audience.ids[i]), tick->tick)) {
            return false;
        }
    }
    return !tick || !audience.everyone;
}

void cw_backlog_trim(cw_backlog *backlog, const cw_limits *limits) {
    while (backlog->oldest &&
           (backlog->ticks > limits->backlog_ticks || backlog->bytes > limits->backlog_bytes)) {
        evict_oldest(backlog);
    }
}
