#include "brain/name_map.h"

#include "brain/tree_map.h"
#include "brain/variants.h"

#include <string.h>

// An array whose items each begin with a name.
typedef struct {
    const void *items;
    uint32_t count;
    size_t size;
} named_items;

static const char *name_at(named_items list, uint32_t index) {
    return *(const char *const *)((const char *)list.items + index * list.size);
}

// An item that is renamed takes its new place from whichever item had that name before, unless
// items may `merge`.
static uint32_t *match(cw_arena *arena, named_items from, named_items to,
                       const cw_rename_list *renames, const char *scope, bool merge) {
    cw_names names = {0};
    uint32_t *places = cw_allocate(to.count, sizeof *places);
    bool *taken = cw_allocate(to.count, sizeof *taken);
    for (uint32_t index = 0; index < to.count; index++) {
        places[cw_names_add(&names, name_at(to, index))] = index;
    }
    uint32_t *matches = CW_NEW(arena, uint32_t, from.count);
    for (uint32_t index = 0; index < from.count; index++) {
        const char *renamed = renames ? cw_renamed(renames, scope, name_at(from, index)) : NULL;
        uint32_t name = renamed ? cw_names_find(&names, renamed) : CW_NONE;
        matches[index] = CW_NONE;
        if (name != CW_NONE && !taken[name]) {
            matches[index] = places[name];
            taken[name] = !merge;
        }
    }
    for (uint32_t index = 0; index < from.count; index++) {
        uint32_t name = cw_names_find(&names, name_at(from, index));
        if (matches[index] == CW_NONE && name != CW_NONE && !taken[name]) {
            matches[index] = places[name];
        }
    }
    free(places);
    free(taken);
    cw_names_free(&names);
    return matches;
}

#define ITEMS(holder, items, count)                                                                \
    ((named_items){(holder)->items, (holder)->count, sizeof *(holder)->items})
#define MATCH_RENAMED(arena, from, to, items, count, renames, scope, merge)                        \
    match(arena, ITEMS(from, items, count), ITEMS(to, items, count), renames, scope, merge)
#define MATCH(arena, from, to, items, count)                                                       \
    MATCH_RENAMED(arena, from, to, items, count, NULL, NULL, true)

uint32_t cw_map_task(const cw_name_map *map, cw_task_kind kind, uint32_t index) {
    uint32_t task = map->tasks[cw_task_of(map->from, kind, index)];
    return task == CW_NONE ? CW_NONE : map->to->tasks[task].index;
}

uint32_t cw_map_action(const cw_name_map *map, uint32_t variant) {
    const cw_action *old = &map->from->actions[variant];
    uint32_t declared = cw_map_task(map, CW_TASK_ACTION, variant);
    if (declared == CW_NONE || !old->ordinal) {
        return declared;
    }
    const cw_action *action = &map->to->actions[declared];
    bool same = action->fingerprint == map->from->actions[old->declared].fingerprint &&
                action->variant_count == old->variant_count;
    return same ? cw_variant_index(action, old->ordinal) : CW_NONE;
}

static void match_members(cw_name_map *map, const cw_renames *renames) {
    const cw_brain *from = map->from;
    static const cw_machine no_machine = {0};
    static const cw_utility no_utility = {0};
    map->states = CW_NEW(&map->arena, uint32_t *, from->machine_count);
    map->options = CW_NEW(&map->arena, uint32_t *, from->utility_count);
    for (uint32_t index = 0; index < from->machine_count; index++) {
        uint32_t mapped = cw_map_task(map, CW_TASK_MACHINE, index);
        const cw_machine *machine = mapped == CW_NONE ? &no_machine : &map->to->machines[mapped];
        map->states[index] =
            MATCH_RENAMED(&map->arena, &from->machines[index], machine, states, state_count,
                          &renames->states, from->machines[index].name, true);
    }
    for (uint32_t index = 0; index < from->utility_count; index++) {
        uint32_t mapped = cw_map_task(map, CW_TASK_UTILITY, index);
        const cw_utility *utility = mapped == CW_NONE ? &no_utility : &map->to->utilities[mapped];
        map->options[index] =
            MATCH(&map->arena, &from->utilities[index], utility, options, option_count);
    }
}

// The facts of a renamed list or map follow it, and take their places from any others.
static void match_renamed_entries(const cw_name_map *map, const cw_collection *from,
                                  const cw_collection *to) {
    uint32_t *matches = from->shared ? map->world_facts : map->facts;
    uint32_t count = from->shared ? map->from->world_fact_count : map->from->fact_count;
    uint32_t lowest = to->first - !to->keys;
    for (uint32_t index = 0; index < count; index++) {
        if (matches[index] >= lowest && matches[index] < to->first + to->size) {
            matches[index] = CW_NONE;
        }
    }
    if (!from->keys) {
        matches[from->first - 1] = lowest;
    }
    for (uint32_t entry = 0; entry < from->size; entry++) {
        uint32_t place = from->keys ? cw_labels_find(to->keys, from->keys->names[entry]) : entry;
        matches[from->first + entry] = place < to->size ? to->first + place : CW_NONE;
    }
}

static void match_collections(const cw_name_map *map, const cw_rename_list *renames) {
    for (uint32_t index = 0; index < map->from->collection_count; index++) {
        const cw_collection *from = &map->from->collections[index];
        const char *name = cw_renamed(renames, from->shared ? "world" : NULL, from->name);
        if (!name || (!from->shared && from->first >= map->from->fact_count)) {
            continue;
        }
        const cw_collection *to = from->shared ? cw_collection_find(map->to, true, name)
                                               : cw_own_collection(map->to, name);
        if (to && !to->keys == !from->keys) {
            match_renamed_entries(map, from, to);
        }
    }
}

static void match_facts(cw_name_map *map, const cw_rename_list *renames) {
    const cw_brain *from = map->from;
    const cw_brain *to = map->to;
    map->facts = MATCH_RENAMED(&map->arena, from, to, facts, fact_count, renames, NULL, false);
    map->world_facts = MATCH_RENAMED(&map->arena, from, to, world_facts, world_fact_count, renames,
                                     "world", false);
    map->pair_facts = MATCH_RENAMED(&map->arena, &from->perception, &to->perception, pair_facts,
                                    pair_fact_count, renames, NULL, false);
}

static bool is_number_or_bool(cw_kind kind) {
    return cw_kind_is_numeric(kind) || kind == CW_BOOL;
}

static bool may_convert(cw_kind from, cw_kind to) {
    return from == to || (is_number_or_bool(from) && is_number_or_bool(to));
}

cw_name_map cw_name_map_between(const cw_brain *from, const cw_brain *to,
                                const cw_renames *renames) {
    cw_name_map map = {.from = from, .to = to};
    map.tasks = MATCH(&map.arena, from, to, tasks, task_count);
    map.sensors = MATCH(&map.arena, from, to, sensors, sensor_count);
    map.events = MATCH(&map.arena, from, to, events, event_count);
    map.locals = MATCH(&map.arena, from, to, locals, local_count);
    map.texts = MATCH(&map.arena, &from->texts, &to->texts, names, count);
    for (uint32_t task = 0; task < from->task_count; task++) {
        uint32_t mapped = map.tasks[task];
        if (mapped != CW_NONE && to->tasks[mapped].kind != from->tasks[task].kind) {
            map.tasks[task] = CW_NONE;
        }
    }
    for (uint32_t local = 0; local < from->local_count; local++) {
        uint32_t mapped = map.locals[local];
        if (mapped != CW_NONE &&
            !may_convert(from->locals[local].type.kind, to->locals[mapped].type.kind)) {
            map.locals[local] = CW_NONE;
        }
    }
    match_members(&map, renames);
    cw_map_nodes(&map);
    match_facts(&map, &renames->facts);
    match_collections(&map, &renames->facts);
    return map;
}
