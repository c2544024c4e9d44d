// What the next version of a brain calls the facts and states that it has renamed.
#pragma once

#include "brain/brain.h"

// A fact is an own fact, a pair fact or a world fact of that name; "world.NAME" is only the last. A
// state is that of any machine which has it; "MACHINE.NAME" is only that machine's.
typedef struct {
    cw_names old_names;
    const char **new_names; // by old name; borrowed
} cw_rename_list;

// Empty when zeroed.
typedef struct {
    cw_rename_list facts, states;
} cw_renames;

// What `name` becomes, without its scope, or NULL. `scope` is a machine's name, "world" or NULL.
const char *cw_renamed(const cw_rename_list *list, const char *scope, const char *name);

// Whether the brain has something that such a name stands for. A miss offers the nearest name.
bool cw_has_named_fact(const cw_brain *brain, const char *name, cw_nearest *nearest);
bool cw_has_named_state(const cw_brain *brain, const char *name, cw_nearest *nearest);
