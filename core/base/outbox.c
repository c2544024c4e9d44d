#include "base/outbox.h"

#include <string.h>

enum { DIGITS = 256, MOST_MERGED_RUNS = 32 };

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

static void swap_with_spare(cw_outbox *outbox, cw_outbox *spare) {
    cw_outbox sorted = {spare->items, outbox->count, spare->capacity};
    *spare = (cw_outbox){outbox->items, 0, outbox->capacity};
    *outbox = sorted;
}

static void merge_runs(cw_outbox *outbox, cw_outbox *spare) {
    size_t count = outbox->count;
    while (run_end(outbox->items, 0, count) < count) {
        for (size_t start = 0; start < count;) {
            size_t middle = run_end(outbox->items, start, count);
            size_t end = run_end(outbox->items, middle, count);
            merge(outbox->items, spare->items, start, middle, end);
            start = end;
        }
        swap_with_spare(outbox, spare);
    }
}

static void sort_by_digit(cw_outbox *outbox, cw_outbox *spare, uint32_t shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t index = 0; index < outbox->count; index++) {
        starts[(outbox->items[index].key >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t index = 0; index < outbox->count; index++) {
        cw_post post = outbox->items[index];
        spare->items[starts[(post.key >> shift) % DIGITS]++] = post;
    }
    swap_with_spare(outbox, spare);
}

// Where rows are in spawn order, the posts arrive in a few long runs, which merge quickly. Where
// they are ordered by place, a radix sort over the bits that differ is quicker.
void cw_outbox_sort(cw_outbox *outbox, cw_outbox *spare) {
    size_t breaks = 0;
    uint64_t differing = 0;
    for (size_t index = 1; index < outbox->count; index++) {
        breaks += outbox->items[index - 1].key > outbox->items[index].key;
        differing |= outbox->items[index - 1].key ^ outbox->items[index].key;
    }
    if (!breaks) {
        return;
    }
    CW_RESERVE(*spare, outbox->count);
    if (breaks < MOST_MERGED_RUNS) {
        merge_runs(outbox, spare);
        return;
    }
    while (differing) {
        uint32_t shift = (uint32_t)__builtin_ctzll(differing);
        sort_by_digit(outbox, spare, shift);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
    }
}
