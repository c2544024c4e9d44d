// Whether a world's game is still there, and since when the world has not been used.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Shared by a connection and the worlds that it has attached to, which it does not hold when it
// closes. Counted, and safe from any thread.
typedef struct cw_presence cw_presence;

cw_presence *cw_presence_create(void);
// The connection closed at that time, by the host's clock.
void cw_presence_end(cw_presence *presence, uint64_t now);
// Makes `*holder` a reference to `presence`, and releases the one that it was. Either may be NULL.
void cw_presence_assign(cw_presence **holder, cw_presence *presence);

typedef struct {
    cw_presence *game;   // of the last connection that attached, or NULL
    uint64_t used_at;    // when a request last changed or stepped the world
    double expire_after; // seconds; 0 for never
} cw_usage;

bool cw_is_attached(const cw_usage *usage);
// 0 while it is attached.
double cw_idle_seconds(const cw_usage *usage, uint64_t now);
bool cw_has_expired(const cw_usage *usage, uint64_t now);
