#include "base/outbox.h"

#include <string.h>

void cw_outbox_gather(cw_outbox *to, cw_outbox *from) {
    if (!from->count) {
        return;
    }
    if (!to->count && to->capacity < from->count) {
        cw_outbox empty = *to;
        *to = *from;
        *from = empty;
        return;
    }
    CW_RESERVE(*to, to->count + from->count);
    memcpy(to->items + to->count, from->items, from->count * sizeof *from->items);
    to->count += from->count;
    from->count = 0;
}

void cw_outbox_trim(cw_outbox *outbox, size_t most) {
    if (!outbox->count && outbox->capacity > most) {
        CW_FREE_VECTOR(*outbox);
    }
}

static size_t run_end(const cw_post *posts, size_t start, size_t count) {
    size_t end = start < count ? start + 1 : count;
    while (end < count && posts[end - 1].key <= posts[end].key) {
        end++;
    }
    return end;
}

static void merge(const cw_post *from, cw_post *to, size_t start, size_t middle, size_t end) {
    size_t left = start;
    size_t right = middle;
    for (size_t at = start; at < end; at++) {
        bool take_left = right == end || (left < middle && from[left].key <= from[right].key);
        to[at] = take_left ? from[left++] : from[right++];
    }
}

// Blocks are handed out in order, so the posts arrive in a few long runs: merge those.
void cw_outbox_sort(cw_outbox *outbox, cw_outbox *spare) {
    size_t count = outbox->count;
    while (run_end(outbox->items, 0, count) < count) {
        CW_RESERVE(*spare, count);
        for (size_t start = 0; start < count;) {
            size_t middle = run_end(outbox->items, start, count);
            size_t end = run_end(outbox->items, middle, count);
            merge(outbox->items, spare->items, start, middle, end);
            start = end;
        }
        cw_outbox merged = {spare->items, count, spare->capacity};
        *spare = (cw_outbox){outbox->items, 0, outbox->capacity};
        *outbox = merged;
    }
}
