// How often each event was emitted in a run, and how its numeric fields were distributed.
#pragma once

#include "world/api/world.h"
#include "json/writer.h"

// Percentiles are exact up to so many values of a field, and then come from a uniform sample.
enum { CW_EXACT_VALUES = 1 << 17 };

typedef struct {
    uint64_t count;
    double mean, min, max;
    CW_VECTOR(double) sample;
} cw_field_stats;

typedef struct {
    uint64_t count;
    cw_names names;
    CW_VECTOR(cw_field_stats) fields; // by name
} cw_emitted_event;

// Empty when zeroed. The events are in the order in which each first came.
typedef struct {
    cw_names names;
    CW_VECTOR(cw_emitted_event) events; // by name
} cw_emit_stats;

// Of the tick that the world has just run; see cw_world_listen_to_emits.
void cw_emit_stats_add(cw_emit_stats *stats, const cw_world *world);
// Call it before reading percentiles.
void cw_emit_stats_sort(cw_emit_stats *stats);
// By nearest rank.
double cw_field_percentile(const cw_field_stats *field, size_t percent);
void cw_emit_stats_free(cw_emit_stats *stats);
