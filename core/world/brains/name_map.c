#include "world/brains/name_map.h"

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

static uint32_t task_of(const cw_brain *brain, cw_task_kind kind, uint32_t index) {
    switch (kind) {
    case CW_TASK_ACTION:
        return brain->actions[index].task;
    case CW_TASK_GOAL:
        return brain->goals[index].task;
    case CW_TASK_PLANNER:
        return brain->planners[index].task;
    case CW_TASK_UTILITY:
        return brain->utilities[index].task;
    default:
        return brain->machines[index].task;
    }
}

uint32_t cw_renamed(const cw_renames *renames, cw_task_kind kind, uint32_t index) {
    uint32_t task = renames->tasks[task_of(renames->from, kind, index)];
    return task == CW_NONE ? CW_NONE : renames->to->tasks[task].index;
}

static void match_members(cw_renames *renames) {
    const cw_brain *from = renames->from;
    static const cw_machine no_machine = {0};
    static const cw_utility no_utility = {0};
    renames->states = CW_NEW(&renames->arena, uint32_t *, from->machine_count);
    renames->options = CW_NEW(&renames->arena, uint32_t *, from->utility_count);
    for (uint32_t index = 0; index < from->machine_count; index++) {
        uint32_t twin = cw_renamed(renames, CW_TASK_MACHINE, index);
        const cw_machine *machine = twin == CW_NONE ? &no_machine : &renames->to->machines[twin];
        renames->states[index] =
            MATCH(&renames->arena, &from->machines[index], machine, states, state_count);
    }
    for (uint32_t index = 0; index < from->utility_count; index++) {
        uint32_t twin = cw_renamed(renames, CW_TASK_UTILITY, index);
        const cw_utility *utility = twin == CW_NONE ? &no_utility : &renames->to->utilities[twin];
        renames->options[index] =
            MATCH(&renames->arena, &from->utilities[index], utility, options, option_count);
    }
}

cw_renames cw_renames_between(const cw_brain *from, const cw_brain *to) {
    cw_renames renames = {.from = from, .to = to};
    renames.tasks = MATCH(&renames.arena, from, to, tasks, task_count);
    renames.sensors = MATCH(&renames.arena, from, to, sensors, sensor_count);
    renames.events = MATCH(&renames.arena, from, to, events, event_count);
    renames.locals = MATCH(&renames.arena, from, to, locals, local_count);
    renames.texts = MATCH(&renames.arena, &from->texts, &to->texts, names, count);
    for (uint32_t task = 0; task < from->task_count; task++) {
        uint32_t twin = renames.tasks[task];
        if (twin != CW_NONE && to->tasks[twin].kind != from->tasks[task].kind) {
            renames.tasks[task] = CW_NONE;
        }
    }
    for (uint32_t local = 0; local < from->local_count; local++) {
        uint32_t twin = renames.locals[local];
        if (twin != CW_NONE && to->locals[twin].type.kind != from->locals[local].type.kind) {
            renames.locals[local] = CW_NONE;
        }
    }
    match_members(&renames);
    return renames;
}
