// One agent's state in one behaviour tree.
#pragma once

#include "world/store/world_state.h"

typedef struct {
    const cw_tree *tree;
    cw_tree_columns *columns;
    cw_node_columns *nodes; // by the tree's own numbers
    cw_slot_column *slots;
    uint32_t lane;
    cw_lanes bit;
} cw_tree_state;

static inline cw_tree_state cw_tree_state_of(const cw_block *block, uint32_t lane, uint32_t index) {
    const cw_tree *tree = &block->table->brain->trees[index];
    return (cw_tree_state){
        tree, &block->trees[index], block->nodes + tree->first_node, block->node_slots,
        lane, cw_lane_bit(lane)};
}

static inline bool cw_tree_is_active(const cw_tree_state *state) {
    return state->columns->active & state->bit;
}

static inline bool cw_tree_is_suspended(const cw_tree_state *state) {
    return state->columns->suspended & state->bit;
}

static inline bool cw_node_is_entered(const cw_tree_state *state, uint32_t node) {
    return state->nodes[node].entered & state->bit;
}

static inline bool cw_node_is_running(const cw_tree_state *state, uint32_t node) {
    return state->nodes[node].running & state->bit;
}

static inline bool cw_node_has_ended(const cw_tree_state *state, uint32_t node) {
    return (state->nodes[node].done | state->nodes[node].failed) & state->bit;
}

static inline bool cw_has_slot(const cw_tree_node *node, cw_slot_use use) {
    return node->slots[use] != CW_NONE;
}

static inline int64_t *cw_slot_number(const cw_tree_state *state, const cw_tree_node *node,
                                      cw_slot_use use) {
    return &state->slots[node->slots[use]].number[state->lane];
}

static inline cw_items **cw_slot_items(const cw_tree_state *state, const cw_tree_node *node) {
    return &state->slots[node->slots[CW_SLOT_BODY]].items[state->lane];
}

// NULL for a count of 0. The values are not set.
cw_items *cw_items_create(cw_world *world, uint32_t count);
void cw_items_free(cw_world *world, cw_items *items);

// The first child that is entered, or CW_NONE.
uint32_t cw_entered_child(const cw_tree_state *state, uint32_t node);
// Moves the ends of its waits and timeouts by so many ticks.
void cw_tree_shift_timers(const cw_tree_state *state, int64_t ticks);
// Forgets where it was, running nothing. Cooldowns stay.
void cw_tree_forget(cw_world *world, const cw_tree_state *state);
