// How many crossed each line of a world's level over the timed ticks, and how fast.
#pragma once

#include "world/api/level.h"
#include "json/writer.h"

typedef struct {
    const cw_level_line *line;
    cw_crossings before, counted;
    uint64_t at_first;  // crossings in the first tick that had any
    double first, last; // the world's seconds at the end of that tick, and of the latest
} cw_line_flow;

// Empty for a world without a level. The world must keep its level meanwhile.
typedef struct {
    cw_line_flow *lines;
    size_t count;
} cw_line_flows;

cw_line_flows cw_line_flows_begin(const cw_world *world);
// After each tick.
void cw_line_flows_add(cw_line_flows *flows, const cw_world *world);
void cw_line_flows_free(cw_line_flows *flows);

// Each writes nothing if there are no lines.
void cw_put_line_flows(cw_writer *json, const cw_line_flows *flows);
void cw_print_line_flows(const cw_line_flows *flows);
void cw_page_line_flows(cw_writer *page, const cw_line_flows *flows);
