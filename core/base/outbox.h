// What agents produce in parallel and the tick consumes in spawn order. Each worker posts to its
// own outbox. In one pass, one worker runs all of an agent, so gathering after every pass and a
// stable sort give the same order at any worker count.
#pragma once

#include "base/memory.h"

typedef struct {
    uint64_t key;
    void *item;
} cw_post;

typedef CW_VECTOR(cw_post) cw_outbox;

// Orders by stage, then by the agent's spawn serial.
static inline uint64_t cw_post_key(uint32_t stage, uint64_t serial) {
    return (uint64_t)stage << 56 | serial;
}

// Moves every post of `from` to the end of `to`.
void cw_outbox_gather(cw_outbox *to, cw_outbox *from);
// Frees an empty outbox that a burst, such as a crowd's first tick, has left far too large.
void cw_outbox_trim(cw_outbox *outbox, size_t most);
// Stable. `spare` is working memory.
void cw_outbox_sort(cw_outbox *outbox, cw_outbox *spare);
