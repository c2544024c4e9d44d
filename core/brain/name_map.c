#include "brain/name_map.h"

#include <string.h>

// Matches two arrays whose items each begin with a name.
static uint32_t *match(cw_arena *arena, const void *from, uint32_t from_count, const void *to,
                       uint32_t to_count, size_t size) {
    cw_names names = {0};
    uint32_t *places = cw_allocate(to_count, sizeof *places);
    for (uint32_t index = 0; index < to_count; index++) {
        places[cw_names_add(&names, *(const char *const *)((const char *)to + index * size))] =
            index;
    }
    uint32_t *matches = CW_NEW(arena, uint32_t, from_count);
    for (uint32_t index = 0; index < from_count; index++) {
        uint32_t name =
            cw_names_find(&names, *(const char *const *)((const char *)from + index * size));
        matches[index] = name == CW_NONE ? CW_NONE : places[name];
    }
    free(places);
    cw_names_free(&names);
    return matches;
}

#define MATCH(arena, from, to, items, count)                                                       \
    match(arena, (from)->items, (from)->count, (to)->items, (to)->count, sizeof *(to)->items)

uint32_t cw_map_task(const cw_name_map *map, cw_task_kind kind, uint32_t index) {
    uint32_t task = map->tasks[cw_task_of(map->from, kind, index)];
    return task == CW_NONE ? CW_NONE : map->to->tasks[task].index;
}

static void match_members(cw_name_map *map) {
    const cw_brain *from = map->from;
    static const cw_machine no_machine = {0};
    static const cw_utility no_utility = {0};
    map->states = CW_NEW(&map->arena, uint32_t *, from->machine_count);
    map->options = CW_NEW(&map->arena, uint32_t *, from->utility_count);
    for (uint32_t index = 0; index < from->machine_count; index++) {
        uint32_t mapped = cw_map_task(map, CW_TASK_MACHINE, index);
        const cw_machine *machine = mapped == CW_NONE ? &no_machine : &map->to->machines[mapped];
        map->states[index] =
            MATCH(&map->arena, &from->machines[index], machine, states, state_count);
    }
    for (uint32_t index = 0; index < from->utility_count; index++) {
        uint32_t mapped = cw_map_task(map, CW_TASK_UTILITY, index);
        const cw_utility *utility = mapped == CW_NONE ? &no_utility : &map->to->utilities[mapped];
        map->options[index] =
            MATCH(&map->arena, &from->utilities[index], utility, options, option_count);
    }
}

cw_name_map cw_name_map_between(const cw_brain *from, const cw_brain *to) {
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
        if (mapped != CW_NONE && to->locals[mapped].type.kind != from->locals[local].type.kind) {
            map.locals[local] = CW_NONE;
        }
    }
    match_members(&map);
    return map;
}
