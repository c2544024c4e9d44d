// What a block holds for behaviour trees. Which nodes run is kept as masks of lanes, so that the
// think filter can follow all 64 agents down a tree at once.
#pragma once

#include "brain/brain.h"

typedef struct {
    cw_lanes active;
    cw_lanes suspended; // it was left with `resume`: its nodes stay entered, but nothing runs
    // It ended as it took an event. Its parent settles that before the event's delivery is over.
    cw_lanes ended;
} cw_tree_columns;

typedef struct {
    cw_lanes entered; // between its `on_start` and its `on_end`
    cw_lanes running; // a pass is under way; not so between passes, when the chain limit is reached
    cw_lanes done, failed; // how it last ended, since its parent began; both for cancelled
} cw_node_columns;

// What a `for` goes through, as its query gave it when the pass began. A record of the pool.
typedef struct {
    uint32_t count, current;
    cw_value values[];
} cw_items;

// The column of one cw_slot_use. While a tree is suspended, the ticks at which its waits and
// timeouts end count from zero.
typedef union {
    int64_t number[CW_LANES];
    cw_items *items[CW_LANES]; // NULL for none
} cw_slot_column;

typedef struct {
    cw_value lane[CW_LANES];
} cw_value_column;
