// The changes to some facts that one subscriber is sent; private to this layer. A watch keeps the
// values that it last sent and compares, so the simulation pays nothing for tracking.
#pragma once

#include "world/api/fact_scan.h"
#include "json/writer.h"

typedef struct cw_watch cw_watch;

typedef struct {
    int64_t every; // ticks
    bool by_id;    // only the agents given to cw_watch_add_id
    bool by_area;
    bool packed; // its columns, where they can be
    cw_fact_scan_box area;
} cw_watch_scope;

cw_watch *cw_watch_create(cw_watch_scope scope);
void cw_watch_destroy(cw_watch *watch);
// Both copy their texts, and are for a watch that has not begun.
void cw_watch_add_fact(cw_watch *watch, const char *name);
void cw_watch_add_id(cw_watch *watch, cw_id id);

// Starts a pass over the agents, if one is due at the world's tick.
bool cw_watch_begin(cw_watch *watch, const cw_world *world);
// Goes on with the pass until it has about `room` bytes, and puts `changes` and `gone` if there are
// any. True when the pass is over; the world must not change before then.
bool cw_watch_put(cw_watch *watch, const cw_world *world, cw_writer *output, size_t room);
