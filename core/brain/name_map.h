// Where each thing in one version of a brain is in the next, by name; CW_NONE if it is gone.
#pragma once

#include "brain/renames.h"

typedef struct {
    const cw_brain *from, *to;
    uint32_t *tasks;              // only to a task of the same kind
    uint32_t **states, **options; // by the old machine or utility
    uint32_t **nodes;             // by the old tree; only to one that can carry on as it
    uint32_t *sensors, *events, *texts;
    uint32_t *facts, *world_facts, *pair_facts; // whatever their types; `facts` are its own
    uint32_t *locals;                           // only to one whose kind it converts to
    cw_arena arena;
} cw_name_map;

cw_name_map cw_name_map_between(const cw_brain *from, const cw_brain *to,
                                const cw_renames *renames);

// For an index among the tasks of one kind.
uint32_t cw_map_task(const cw_name_map *map, cw_task_kind kind, uint32_t index);
// For any variant of an action. Those after the first are gone if the action has changed.
uint32_t cw_map_action(const cw_name_map *map, uint32_t variant);

// Whether `run`, in the new version, is the task that `beneath` is in the old.
static inline bool cw_runs_the_same(const cw_name_map *map, uint32_t beneath, uint32_t run) {
    return beneath == CW_NONE || (run != CW_NONE && map->tasks[beneath] == run);
}
