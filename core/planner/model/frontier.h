// Internal: the nodes that a search has stored, an index of them by state, and the queue of those
// still to expand. Each is empty when zeroed, and keeps its memory when it is cleared.
#pragma once

#include "planner/model/model.h"

typedef struct {
    double cost, estimate;
    uint32_t parent;
    uint32_t operator_index; // of the step from the parent, with CW_EXPANDED
    uint64_t state[];
} cw_node;

#define CW_EXPANDED ((uint32_t)1 << 31)

enum { CW_NODE_WORDS = sizeof(cw_node) / sizeof(uint64_t), CW_FIRST_BUCKET_BITS = 6 };

typedef struct {
    CW_VECTOR(uint64_t) memory;
    CW_VECTOR(uint32_t) buckets; // a node plus one, or 0
    uint32_t count, room; // there are twice `room` buckets, and always fewer nodes than `room`
    uint32_t hash_shift;
} cw_nodes;

CW_INLINE cw_node *cw_node_at(const cw_nodes *nodes, uint32_t index, uint32_t words) {
    return (cw_node *)(nodes->memory.items + (size_t)index * (CW_NODE_WORDS + words));
}

CW_INLINE size_t cw_home_bucket(const cw_nodes *nodes, const uint64_t *state, uint32_t words) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < words; i++) {
        hash ^= state[i];
        hash = (hash ^ (hash >> 29)) * 0x9E3779B97F4A7C15U;
    }
    return hash >> nodes->hash_shift;
}

// The bucket that holds the state's node, or the free one where it belongs.
CW_INLINE uint32_t *cw_nodes_find(const cw_nodes *nodes, const uint64_t *state, uint32_t words) {
    for (size_t at = cw_home_bucket(nodes, state, words);;
         at = (at + 1) & ((size_t)nodes->room * 2 - 1)) {
        uint32_t *bucket = &nodes->buckets.items[at];
        if (!*bucket ||
            cw_states_equal(cw_node_at(nodes, *bucket - 1, words)->state, state, words)) {
            return bucket;
        }
    }
}

// Makes more room, which moves the nodes. Returns how many it had to index again.
uint32_t cw_nodes_grow(cw_nodes *nodes, uint32_t words);

CW_INLINE void cw_nodes_clear(cw_nodes *nodes, uint32_t words) {
    nodes->count = 0;
    nodes->room = 1 << (CW_FIRST_BUCKET_BITS - 1);
    nodes->hash_shift = 64 - CW_FIRST_BUCKET_BITS;
    CW_RESERVE(nodes->memory, (size_t)nodes->room * (CW_NODE_WORDS + words));
    CW_RESERVE(nodes->buckets, 1U << CW_FIRST_BUCKET_BITS);
    // One longer memset would become a string instruction, which is slow to start.
    enum { PIECE = 16 };
    for (uint32_t *piece = nodes->buckets.items, *end = piece + nodes->room * 2; piece < end;
         piece += PIECE) {
        memset(piece, 0, PIECE * sizeof *piece);
    }
}

// An entry of a queue, which yields the least first: by `priority`, then by `tie`.
typedef struct {
    uint64_t priority; // the bits of a number that is not negative, which order as it does
    uint64_t tie;
} cw_entry;

typedef CW_VECTOR(cw_entry) cw_queue;

CW_INLINE bool cw_entry_before(cw_entry left, cw_entry right) {
    return (left.priority < right.priority) |
           ((left.priority == right.priority) & (left.tie < right.tie));
}

CW_INLINE void cw_queue_place(cw_entry *heap, size_t hole, cw_entry entry) {
    while (hole && cw_entry_before(entry, heap[(hole - 1) / 2])) {
        heap[hole] = heap[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap[hole] = entry;
}

CW_INLINE void cw_queue_push(cw_queue *queue, cw_entry entry) {
    CW_RESERVE(*queue, queue->count + 1);
    cw_queue_place(queue->items, queue->count++, entry);
}

// Sinks the hole to a leaf before placing the last entry: that takes no unpredictable branch.
CW_INLINE cw_entry cw_queue_pop(cw_queue *queue) {
    cw_entry *heap = queue->items;
    cw_entry least = heap[0];
    size_t count = --queue->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += cw_entry_before(heap[child + 1], heap[child]);
        if (child == count) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    cw_queue_place(heap, hole, heap[count]);
    return least;
}

// A queue that is quicker when entries mostly come in order, as they do when steps cost alike:
// those wait in a line, and only the others in a heap.
typedef struct {
    cw_queue heap, line;
    size_t front; // of the line
} cw_open_list;

CW_INLINE void cw_open_clear(cw_open_list *open) {
    open->heap.count = open->line.count = open->front = 0;
}

CW_INLINE void cw_open_push(cw_open_list *open, cw_entry entry) {
    size_t count = open->line.count;
    const cw_entry *line = open->line.items;
    if (count == open->front || entry.priority > line[count - 1].priority ||
        (entry.priority == line[count - 1].priority && entry.tie > line[count - 1].tie)) {
        CW_PUSH(open->line, entry);
    } else {
        cw_queue_push(&open->heap, entry);
    }
}

// The least entry, or NULL.
CW_INLINE const cw_entry *cw_open_peek(const cw_open_list *open) {
    const cw_entry *front = open->front < open->line.count ? &open->line.items[open->front] : NULL;
    if (open->heap.count && (!front || cw_entry_before(*open->heap.items, *front))) {
        return open->heap.items;
    }
    return front;
}

// `least` is what cw_open_peek gave.
CW_INLINE cw_entry cw_open_pop(cw_open_list *open, const cw_entry *least) {
    return least == open->heap.items ? cw_queue_pop(&open->heap) : open->line.items[open->front++];
}
