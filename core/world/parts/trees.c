// Where an agent is in each of its behaviour trees.
#include "world/parts/outer_values.h"
#include "world/store/trees/alarms.h"
#include "world/store/trees/state.h"

// Far beyond any real tick, and far from overflow.
static const uint64_t MOST_TICKS = (uint64_t)1 << 60;

static size_t size_of_trees(const cw_table *table) {
    return table->brain->tree_count * sizeof(cw_tree_columns);
}

static size_t size_of_nodes(const cw_table *table) {
    return table->brain->node_count * sizeof(cw_node_columns);
}

static size_t size_of_slots(const cw_table *table) {
    return table->brain->node_slot_count * sizeof(cw_slot_column);
}

static void reset(cw_block *block, uint32_t lane) {
    for (uint32_t slot = 0; slot < block->table->brain->node_slot_count; slot++) {
        block->node_slots[slot].number[lane] = 0;
    }
}

static void release(cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->tree_count; index++) {
        cw_tree_state state = cw_tree_state_of(block, lane, index);
        cw_tree_forget(block->table->world, &state);
    }
}

static const char *validate_node(const cw_tree_state *state, uint32_t number) {
    const cw_tree_node *node = &state->tree->nodes[number];
    bool entered = cw_node_is_entered(state, number);
    if (entered ? cw_node_has_ended(state, number) : cw_node_is_running(state, number)) {
        return "a tree's node both runs and does not";
    }
    if (entered && node->parent != CW_NONE && !cw_node_is_running(state, node->parent)) {
        return "a tree's node runs that its parent does not";
    }
    uint32_t children = 0;
    CW_EACH_CHILD (child, state->tree, number) {
        children += cw_node_is_entered(state, child);
    }
    return children > 1 && node->kind != CW_NODE_PARALLEL ? "a tree's node runs two children"
                                                          : NULL;
}

static const char *validate_tree(const cw_tree_state *state) {
    bool active = cw_tree_is_active(state);
    bool suspended = cw_tree_is_suspended(state);
    if ((active && suspended) || (active || suspended) != cw_node_is_entered(state, 0) ||
        (suspended && !state->tree->resumes) || (state->columns->ended & state->bit)) {
        return "a tree's masks disagree with its root";
    }
    const char *fault = NULL;
    for (uint32_t number = 0; !fault && number < state->tree->node_count; number++) {
        fault = validate_node(state, number);
    }
    return fault;
}

static bool is_overslept(const cw_block *block, int64_t tick) {
    return tick > block->table->world->tick && tick < block->next_alarm;
}

static const char *validate_alarms(const cw_block *block, const cw_tree_state *state) {
    for (uint32_t place = 0; place < state->tree->timed.count; place++) {
        uint32_t number = state->tree->timed.items[place];
        const cw_tree_node *node = &state->tree->nodes[number];
        if ((node->timeout && cw_node_is_entered(state, number) &&
             is_overslept(block, *cw_slot_number(state, node, CW_SLOT_TIMEOUT))) ||
            (node->kind == CW_NODE_WAIT && cw_node_is_running(state, number) &&
             is_overslept(block, *cw_slot_number(state, node, CW_SLOT_BODY)))) {
            return "a tree's timer ends before its block's alarm";
        }
    }
    return NULL;
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const char *fault = NULL;
    for (uint32_t index = 0; !fault && index < block->table->brain->tree_count; index++) {
        cw_tree_state state = cw_tree_state_of(block, lane, index);
        fault = validate_tree(&state);
        if (!fault && cw_tree_is_active(&state)) {
            fault = validate_alarms(block, &state);
        }
    }
    return fault;
}

static size_t records(const cw_block *block, uint32_t lane) {
    size_t count = 0;
    for (uint32_t index = 0; index < block->table->brain->tree_count; index++) {
        cw_tree_state state = cw_tree_state_of(block, lane, index);
        for (uint32_t number = 0; number < state.tree->node_count; number++) {
            count +=
                state.tree->nodes[number].kind == CW_NODE_FOR && cw_node_is_running(&state, number);
        }
    }
    return count;
}

static void code_timer(cw_codec *codec, int64_t *tick) {
    if (cw_code_bool(codec, *tick != CW_NEVER)) {
        CW_CODE(cw_code_signed, codec, *tick, MOST_TICKS);
    } else if (codec->reading) {
        *tick = CW_NEVER;
    }
}

static void code_items(cw_codec *codec, cw_type type, cw_items **place) {
    uint32_t count = (uint32_t)cw_code_count(codec, codec->reading ? 0 : (*place)->count);
    if (codec->reading) {
        *place = cw_items_create(codec->world, count);
    }
    if (!cw_codec_require(codec, count > 0)) {
        return;
    }
    cw_items *items = *place;
    CW_CODE(cw_code_number, codec, items->current, count - 1);
    for (uint32_t index = 0; index < count; index++) {
        cw_value value =
            cw_code_value(codec, type, codec->reading ? (cw_value){0} : items->values[index]);
        if (codec->reading) {
            items->values[index] = value;
        }
    }
}

static void code_body(cw_codec *codec, const cw_brain *brain, const cw_tree_state *state,
                      const cw_tree_node *node) {
    if (node->kind == CW_NODE_FOR) {
        code_items(codec, brain->locals[node->params.items[0].local].type,
                   cw_slot_items(state, node));
    } else if (node->kind == CW_NODE_WAIT) {
        code_timer(codec, cw_slot_number(state, node, CW_SLOT_BODY));
    } else if (cw_has_slot(node, CW_SLOT_BODY)) {
        CW_CODE(cw_code_signed, codec, *cw_slot_number(state, node, CW_SLOT_BODY), MOST_TICKS);
    }
}

static void code_entered(cw_codec *codec, cw_block *block, const cw_tree_state *state,
                         uint32_t number) {
    const cw_tree_node *node = &state->tree->nodes[number];
    if (node->timeout) {
        code_timer(codec, cw_slot_number(state, node, CW_SLOT_TIMEOUT));
    }
    for (cw_slot_use use = CW_SLOT_TRIES; use <= CW_SLOT_PASSES; use++) {
        if (cw_has_slot(node, use)) {
            CW_CODE(cw_code_signed, codec, *cw_slot_number(state, node, use), MOST_TICKS);
        }
    }
    cw_code_outer_values(codec, block, state->lane, &node->params);
    if (cw_node_is_running(state, number)) {
        code_body(codec, block->table->brain, state, node);
    }
}

enum { ENTERED = 1, RUNNING = 2, DONE = 4, FAILED = 8, ALL_FLAGS = 15 };

static uint64_t flags_of(const cw_tree_state *state, uint32_t number) {
    const cw_node_columns *columns = &state->nodes[number];
    return (columns->entered & state->bit ? ENTERED : 0) |
           (columns->running & state->bit ? RUNNING : 0) | (columns->done & state->bit ? DONE : 0) |
           (columns->failed & state->bit ? FAILED : 0);
}

static void set_flags(const cw_tree_state *state, uint32_t number, uint64_t flags) {
    cw_node_columns *columns = &state->nodes[number];
    cw_set_lane(&columns->entered, state->lane, flags & ENTERED);
    cw_set_lane(&columns->running, state->lane, flags & RUNNING);
    cw_set_lane(&columns->done, state->lane, flags & DONE);
    cw_set_lane(&columns->failed, state->lane, flags & FAILED);
}

// Nodes that cannot run together share slots, so a stream's slots are read only once its flags are
// known to be sound.
static bool code_flags(cw_codec *codec, const cw_tree_state *state) {
    cw_code_lane(codec, &state->columns->active, state->lane);
    cw_code_lane(codec, &state->columns->suspended, state->lane);
    for (uint32_t number = 0; number < state->tree->node_count; number++) {
        uint64_t flags = cw_code_number(codec, flags_of(state, number), ALL_FLAGS);
        if (codec->reading) {
            set_flags(state, number, flags);
        }
    }
    if (!codec->reading || cw_codec_require(codec, !validate_tree(state))) {
        return true;
    }
    for (uint32_t number = 0; number < state->tree->node_count; number++) {
        set_flags(state, number, 0);
    }
    return false;
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    for (uint32_t index = 0; index < block->table->brain->tree_count; index++) {
        cw_tree_state state = cw_tree_state_of(block, lane, index);
        if (!code_flags(codec, &state)) {
            return;
        }
        for (uint32_t number = 0; number < state.tree->node_count; number++) {
            const cw_tree_node *node = &state.tree->nodes[number];
            if (node->cooldown) {
                code_timer(codec, cw_slot_number(&state, node, CW_SLOT_COOLDOWN));
            }
            if (cw_node_is_entered(&state, number)) {
                code_entered(codec, block, &state, number);
            }
        }
    }
    if (codec->reading) {
        cw_alarm_set(block, 0);
    }
}

typedef struct {
    const cw_migration *move;
    cw_tree_state from, to;
    const uint32_t *matches;
} tree_move;

static cw_items *migrate_items(const cw_migration *move, uint32_t local, const cw_items *old) {
    cw_items *items = cw_items_create(move->block->table->world, old->count);
    items->current = old->current;
    for (uint32_t index = 0; index < old->count; index++) {
        items->values[index] = cw_migrate_binding(move->map, local, old->values[index]);
    }
    return items;
}

static void migrate_slot(const tree_move *both, uint32_t number, cw_slot_use use, int64_t absent) {
    const cw_tree_node *old = &both->from.tree->nodes[number];
    const cw_tree_node *node = &both->to.tree->nodes[both->matches[number]];
    if (cw_has_slot(node, use)) {
        *cw_slot_number(&both->to, node, use) =
            cw_has_slot(old, use) ? *cw_slot_number(&both->from, old, use) : absent;
    }
}

static void migrate_place(const tree_move *both, uint32_t number) {
    const cw_tree_node *old = &both->from.tree->nodes[number];
    const cw_tree_node *node = &both->to.tree->nodes[both->matches[number]];
    set_flags(&both->to, both->matches[number], flags_of(&both->from, number));
    if (!cw_node_is_entered(&both->from, number)) {
        return;
    }
    migrate_slot(both, number, CW_SLOT_TIMEOUT, CW_NEVER);
    migrate_slot(both, number, CW_SLOT_TRIES, 0);
    migrate_slot(both, number, CW_SLOT_PASSES, 0);
    cw_migrate_outer_values(both->move, &old->params, &node->params);
    if (node->kind != CW_NODE_FOR) {
        migrate_slot(both, number, CW_SLOT_BODY, 0);
    } else if (cw_node_is_running(&both->from, number)) {
        *cw_slot_items(&both->to, node) =
            migrate_items(both->move, old->params.items[0].local, *cw_slot_items(&both->from, old));
    }
}

// An active tree has been pruned to what carries over. A suspended one starts afresh unless all of
// its place does.
static bool keeps_its_place(const tree_move *both) {
    if (!cw_tree_is_suspended(&both->from)) {
        return true;
    }
    for (uint32_t number = 0; number < both->from.tree->node_count; number++) {
        if (cw_node_is_entered(&both->from, number) && both->matches[number] == CW_NONE) {
            return false;
        }
    }
    return both->to.tree->resumes;
}

static void migrate_tree(const tree_move *both) {
    bool keeps = keeps_its_place(both);
    for (uint32_t number = 0; number < both->from.tree->node_count; number++) {
        if (both->matches[number] == CW_NONE) {
            continue;
        }
        migrate_slot(both, number, CW_SLOT_COOLDOWN, 0);
        if (keeps) {
            migrate_place(both, number);
        }
    }
    cw_set_lane(&both->to.columns->active, both->to.lane, cw_tree_is_active(&both->from));
    cw_set_lane(&both->to.columns->suspended, both->to.lane,
                keeps && cw_tree_is_suspended(&both->from));
}

static void migrate(const cw_migration *move) {
    for (uint32_t index = 0; index < move->map->from->tree_count; index++) {
        uint32_t mapped = cw_map_task(move->map, CW_TASK_TREE, index);
        if (mapped != CW_NONE) {
            migrate_tree(&(tree_move){move, cw_tree_state_of(move->old, move->old_lane, index),
                                      cw_tree_state_of(move->block, move->lane, mapped),
                                      move->map->nodes[index]});
        }
    }
    cw_alarm_set(move->block, 0);
}

static void copy(cw_block *block, cw_arena *arena) {
    for (uint32_t index = 0; index < block->table->brain->tree_count; index++) {
        const cw_tree *tree = &block->table->brain->trees[index];
        for (uint32_t number = 0; number < tree->node_count; number++) {
            const cw_tree_node *node = &tree->nodes[number];
            cw_lanes running = block->nodes[tree->first_node + number].running;
            CW_EACH_LANE (lane, node->kind == CW_NODE_FOR ? running : 0) {
                cw_items **items = &block->node_slots[node->slots[CW_SLOT_BODY]].items[lane];
                size_t bytes = sizeof **items + (*items)->count * sizeof(cw_value);
                *items = cw_arena_copy(arena, *items, bytes);
            }
        }
    }
}

const cw_part cw_trees_part = {
    .size = size_of_trees,
    .placement = CW_PLACE_FOR_BATCHES,
    .reset = reset,
    .release = release,
    .code = code,
    .since_version = 2,
    .copy = copy,
    .migrate = migrate,
    .validate = validate,
    .records = records,
};

// The part above looks after these two.
const cw_part cw_nodes_part = {.size = size_of_nodes, .placement = CW_PLACE_FOR_BATCHES};
const cw_part cw_node_slots_part = {.size = size_of_slots};
