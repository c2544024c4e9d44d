// What may be known of a world without holding it. Whoever holds a world publishes its summary
// before anyone is told of a change, so lists and statistics never wait for a busy world.
#pragma once

#include "service/service.h"

typedef struct {
    const cw_brain *brain;
    size_t agents;
    cw_machine_stats *machines; // one for each; those of a large world lag by up to 0.1 s
} cw_brain_summary;

typedef struct {
    const char *name;
    uint64_t serial, game;
    bool manual, paused;
    cw_world_settings settings;
    int64_t tick;
    size_t agents;
    const cw_level *level; // or NULL
    CW_VECTOR(cw_brain_summary) brains;
    cw_world_stats stats;
    cw_usage usage;
    double rewind_seconds;
    int64_t rewind_from;
    uint64_t overruns;
    cw_overrun_report overrun_report;
    const cw_histogram *tick_time;
} cw_world_summary;

// The version of that brain which the world holds, or NULL.
const cw_brain *cw_summary_brain(const cw_world_summary *world, const char *name);
// Of a world that the caller holds, as it is now.
const cw_world_summary *cw_summary_of(const cw_hosted *world);

// Goes through every world that the caller, if there is one, may use, by name. Until it is closed
// no world can be added or removed, and the last one given cannot end a tick, so do little
// meanwhile and open no other.
typedef struct {
    cw_service *root;
    const cw_grant *grant;
    size_t next;
    cw_shared_summary *locked;
} cw_summaries;

cw_summaries cw_summaries_open(const cw_service *service);
// Valid until the next call. NULL after the last.
const cw_world_summary *cw_summaries_next(cw_summaries *summaries);
void cw_summaries_close(cw_summaries *summaries);

// The rest are for this layer, and for the world's holder.

void cw_summary_create(cw_hosted *world);
void cw_summary_destroy(cw_hosted *world);
// Leaves the machines' figures as they were.
void cw_summary_publish(const cw_hosted *world);
// With them, if they are cheap or old. `now` is the host's clock.
void cw_summary_publish_all(const cw_hosted *world, uint64_t now);
void cw_summary_time_tick(cw_hosted *world, uint64_t nanoseconds);
