#include "world/store/trees/state.h"

static size_t bytes_for(uint32_t count) {
    return sizeof(cw_items) + count * sizeof(cw_value);
}

cw_items *cw_items_create(cw_world *world, uint32_t count) {
    if (!count) {
        return NULL;
    }
    cw_items *items = cw_pool_take(&world->pool, bytes_for(count));
    items->count = count;
    items->current = 0;
    return items;
}

void cw_items_free(cw_world *world, cw_items *items) {
    if (items) {
        cw_pool_give(&world->pool, items, bytes_for(items->count));
    }
}

uint32_t cw_entered_child(const cw_tree_state *state, uint32_t node) {
    CW_EACH_CHILD (child, state->tree, node) {
        if (cw_node_is_entered(state, child)) {
            return child;
        }
    }
    return CW_NONE;
}

static void shift(int64_t *tick, int64_t ticks) {
    if (*tick != CW_NEVER) {
        *tick += ticks;
    }
}

void cw_tree_shift_timers(const cw_tree_state *state, int64_t ticks) {
    for (uint32_t index = 0; index < state->tree->timed.count; index++) {
        uint32_t number = state->tree->timed.items[index];
        const cw_tree_node *node = &state->tree->nodes[number];
        if (cw_has_slot(node, CW_SLOT_TIMEOUT) && cw_node_is_entered(state, number)) {
            shift(cw_slot_number(state, node, CW_SLOT_TIMEOUT), ticks);
        }
        if (node->kind == CW_NODE_WAIT && cw_node_is_running(state, number)) {
            shift(cw_slot_number(state, node, CW_SLOT_BODY), ticks);
        }
    }
}

void cw_tree_forget(cw_world *world, const cw_tree_state *state) {
    cw_lanes others = ~state->bit;
    for (uint32_t number = 0; number < state->tree->node_count; number++) {
        const cw_tree_node *node = &state->tree->nodes[number];
        cw_node_columns *columns = &state->nodes[number];
        if (node->kind == CW_NODE_FOR && cw_node_is_running(state, number)) {
            cw_items_free(world, *cw_slot_items(state, node));
        }
        columns->entered &= others;
        columns->running &= others;
        columns->done &= others;
        columns->failed &= others;
    }
    state->columns->active &= others;
    state->columns->suspended &= others;
}
