// The events of a world's latest ticks, as JSON; private to this layer. Each is written once, and
// subscribers get copies of the bytes.
#pragma once

#include "service/feed/interest.h"
#include "wire/limits.h"
#include "json/writer.h"

typedef struct {
    uint64_t id_key;
    size_t start, end; // in its tick's text
    cw_event_kind kind;
} cw_kept_event;

typedef struct cw_kept_tick {
    struct cw_kept_tick *next;
    int64_t tick;
    bool of_everyone; // or only of the ids that were followed
    cw_writer text;
    CW_VECTOR(cw_kept_event) entries;
} cw_kept_tick;

// Consecutive ticks, up to the world's. Empty when zeroed.
typedef struct {
    cw_kept_tick *oldest, *newest;
    cw_kept_tick *spare; // saves a steady tick from allocating
    size_t ticks, bytes;
} cw_backlog;

// Appends those of the last tick's events that are of interest.
void cw_backlog_record(cw_backlog *backlog, const cw_world *world, const cw_interest *interest);
// Takes over the tick, which must follow the newest.
void cw_backlog_append(cw_backlog *backlog, cw_kept_tick *tick);
void cw_backlog_trim(cw_backlog *backlog, const cw_limits *limits);
// Empties it, and frees its memory.
void cw_backlog_clear(cw_backlog *backlog);
// NULL when it is not kept.
const cw_kept_tick *cw_backlog_find(const cw_backlog *backlog, int64_t tick);
// Whether that tick, which may be NULL, and all after it hold every event of the audience.
bool cw_backlog_covers(const cw_kept_tick *tick, const cw_interest *interest, cw_audience audience);
