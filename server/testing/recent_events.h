// Each agent's last few events, to show with a failure. The world's own history has no actions.
#pragma once

#include "world/api/world.h"
#include "json/writer.h"

enum { CW_RECENT_EVENTS = 12 };

typedef struct {
    char *events[CW_RECENT_EVENTS]; // as JSON, in a ring
    size_t count;                   // ever added
} cw_event_ring;

// Empty when zeroed.
typedef struct {
    cw_names ids;
    CW_VECTOR(cw_event_ring) rings; // by id
} cw_recent_events;

// `id` is spelt by cw_id_text. Both texts are copied.
void cw_recent_add(cw_recent_events *recent, const char *id, const char *event);
// Indented lines, oldest first. A living agent's choices are merged in from its history.
void cw_write_recent(cw_writer *text, const cw_recent_events *recent, const cw_world *world,
                     const char *id, cw_arena *arena);
void cw_recent_free(cw_recent_events *recent);
