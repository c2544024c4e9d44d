// A world's timeline: the changes and expectations that its scenario sets for later. What is due
// follows from the tick alone, so its text is all that a save or a checkpoint has to keep. It is
// read by timeline_reader.h.
#pragma once

#include "service/service.h"
#include "world/api/selection.h"

// Each has a row in entry_kinds.c.
typedef enum {
    CW_TIMELINE_SPAWN,
    CW_TIMELINE_REMOVE,
    CW_TIMELINE_SEND,
    CW_TIMELINE_SET,
    CW_TIMELINE_PERCEIVE,
    CW_TIMELINE_REPORT,
    CW_TIMELINE_EXPECT,
    CW_TIMELINE_KINDS
} cw_timeline_kind;

enum { CW_FASTEST_RATE = 1000000000, CW_LATEST_SECOND = 1000000000 };

// The `count` of an entry that takes every agent that matches.
#define CW_EVERY_MATCH INT64_MAX

typedef struct cw_expectation cw_expectation;

// One entry. It plays before each tick that starts at `first` or later, and before `end`.
typedef struct {
    const cw_timeline *timeline;
    cw_timeline_kind kind;
    int64_t first, end;
    double rate;           // agents a second; 0 when it plays once in each `period` instead
    int64_t period, count; // ticks; agents each time
    const cJSON *body;     // the object under the kind's key
    const cJSON *ids;      // may be NULL
    cw_selector selector;
    const cw_expectation *expectation; // of an `expect`
    bool warned;
} cw_timeline_entry;

// A test that follows the timeline. Without one, an `expect` does nothing.
typedef struct {
    void *user;
    void (*expect)(void *user, const cw_timeline_entry *entry);
    // In place of the log, the first time that an entry cannot do something.
    void (*skipped)(void *user, const cw_timeline_entry *entry, const cw_error *cause);
} cw_timeline_observer;

// In agents, since the world was created or loaded.
typedef struct {
    uint64_t done[CW_TIMELINE_KINDS];
    uint64_t skipped; // for a limit, an id that is taken or gone, or a request that failed
} cw_timeline_totals;

// It owns all that it points to.
struct cw_timeline {
    // The list, as JSON. If there are references, {"references": [...]} is added to its end.
    const char *text;
    const cJSON *references; // to agents that it spawns (references.h); may be NULL
    cw_timeline_entry *entries;
    size_t count;
    cw_names spawned_ids;                   // that its entries list, as cw_id_text spells them
    CW_VECTOR(const char *) spawned_brains; // for each of those; NULL if it has several
    cw_timeline_totals totals;
    const cw_timeline_observer *observer; // borrowed, or NULL
    cw_arena arena;
    cw_arena scratch, tick_scratch; // for one entry, and for all those of a tick
};

// Gives a world that has none the timeline, which may be NULL. It then plays before each tick. What
// cannot be done is skipped, counted, and logged once for each entry.
void cw_timeline_attach(cw_hosted *world, cw_timeline *timeline);
// The agents that it would spawn in a world's first ticks, if none were skipped. NULL spawns none.
double cw_timeline_spawns(const cw_timeline *timeline, int64_t ticks, double tick_rate);
// The world's tick when the entry last plays; INT64_MAX if it never stops.
int64_t cw_entry_last_tick(const cw_timeline_entry *entry);
// An id as a text, so that 7 and "7" are alike. It borrows the id's text.
const char *cw_id_text(cw_arena *arena, cw_id id);

// Puts "timeline": {spawned, removed, sent, skipped}, unless it is NULL.
void cw_put_timeline(cw_writer *writer, const cw_timeline *timeline);
// NULL is fine.
void cw_timeline_destroy(cw_timeline *timeline);
