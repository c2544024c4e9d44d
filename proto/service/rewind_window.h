// The ticks that a world can be rewound to. The host keeps what that takes; see hooks.h.
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct cw_rewind_buffer cw_rewind_buffer;

typedef struct {
    double seconds; // simulated; 0 keeps nothing
    // The host's, and zero while it keeps nothing.
    cw_rewind_buffer *buffer; // owned
    void (*free_buffer)(cw_rewind_buffer *buffer);
    int64_t oldest_snapshot; // its tick
    uint64_t bytes;
} cw_rewind_window;

static inline int64_t cw_rewind_ticks(const cw_rewind_window *window, double tick_rate) {
    return (int64_t)ceil(window->seconds * tick_rate);
}

// The first tick of the window, whose last is `now`.
static inline int64_t cw_rewind_start(const cw_rewind_window *window, int64_t now,
                                      double tick_rate) {
    int64_t wanted = now - cw_rewind_ticks(window, tick_rate);
    int64_t kept = window->bytes ? window->oldest_snapshot : now;
    return wanted > kept ? wanted : kept;
}

static inline void cw_rewind_forget(cw_rewind_window *window) {
    if (window->buffer) {
        window->free_buffer(window->buffer);
    }
    *window = (cw_rewind_window){.seconds = window->seconds};
}
