// A world's timeline: the spawns, removals and events that its scenario sets for later. What is due
// follows from the tick alone, so its text is all that a save or a checkpoint has to keep. It is
// read by methods/timeline_reader.h.
#pragma once

#include "service/service.h"
#include "world/api/selection.h"

typedef enum { CW_CUE_SPAWN, CW_CUE_REMOVE, CW_CUE_SEND, CW_CUE_KINDS } cw_cue_kind;

enum { CW_FASTEST_RATE = 1000000000 };

// The `count` of a cue that takes every agent that matches.
#define CW_EVERY_MATCH INT64_MAX

// One entry. It plays before each tick that starts at `first` or later, and before `end`.
typedef struct {
    cw_cue_kind kind;
    int64_t first, end;
    double rate;           // agents a second; 0 when it plays once in each `period` instead
    int64_t period, count; // ticks; agents each time
    const cJSON *body;     // the object under the kind's key
    const cJSON *ids;      // may be NULL
    cw_selector selector;
    bool warned;
} cw_cue;

// In agents, since the world was created or loaded.
typedef struct {
    uint64_t done[CW_CUE_KINDS];
    uint64_t skipped; // for a limit, an id that is taken or gone, or a request that failed
} cw_timeline_totals;

// The arena holds all that it points to.
struct cw_timeline {
    const char *text; // the list, as JSON
    cw_cue *cues;
    size_t count;
    cw_timeline_totals totals;
    cw_arena arena, scratch;
};

// Does what is due before the world's next tick. What cannot be done is skipped, counted, and
// logged once for each cue. The service must have the methods of cw_methods.
void cw_timeline_play(cw_service *service, cw_hosted *world);
// The agents that it would spawn in a world's first ticks, if none were skipped. NULL spawns none.
double cw_timeline_spawns(const cw_timeline *timeline, int64_t ticks, double tick_rate);
// The params of the cue's agent.spawn or agent.event, without `ids` and `count`.
cJSON *cw_cue_params(const cw_cue *cue, const char *world, cw_arena *arena);

// A send, as one brain takes it.
typedef struct {
    const cw_brain *brain;
    uint32_t event; // CW_NONE if the brain does not name it
    cw_value *fields;
} cw_cue_event;

bool cw_cue_read_event(const cw_cue *cue, const cw_world *world, const cw_brain *brain,
                       cw_arena *arena, cw_cue_event *read, cw_error *error);

// Puts "timeline": {spawned, removed, sent, skipped}, unless it is NULL.
void cw_put_timeline(cw_writer *writer, const cw_timeline *timeline);
// NULL is fine.
void cw_timeline_destroy(cw_timeline *timeline);
