#include "brain/renames.h"

#include <stdio.h>
#include <string.h>

static const char *without_scope(const char *name, const char *scope) {
    size_t length = scope ? strlen(scope) : 0;
    bool scoped = scope && strncmp(name, scope, length) == 0 && name[length] == '.';
    return scoped ? name + length + 1 : name;
}

static uint32_t find_scoped(const cw_names *names, const char *scope, const char *name) {
    size_t size = strlen(scope) + strlen(name) + sizeof ".";
    char *scoped = cw_allocate(size, 1);
    (void)snprintf(scoped, size, "%s.%s", scope, name);
    uint32_t index = cw_names_find(names, scoped);
    free(scoped);
    return index;
}

const char *cw_renamed(const cw_rename_list *list, const char *scope, const char *name) {
    if (!list->old_names.count) {
        return NULL;
    }
    uint32_t index = scope ? find_scoped(&list->old_names, scope, name) : CW_NONE;
    if (index == CW_NONE) {
        index = cw_names_find(&list->old_names, name);
    }
    return index == CW_NONE ? NULL : without_scope(list->new_names[index], scope);
}

static void offer_facts(const cw_fact *facts, uint32_t count, cw_nearest *nearest) {
    for (uint32_t index = 0; index < count; index++) {
        cw_nearest_offer(nearest, facts[index].name);
    }
}

bool cw_has_named_fact(const cw_brain *brain, const char *name, cw_nearest *nearest) {
    if (cw_names_find(&brain->fact_names, name) < brain->fact_count ||
        cw_pair_fact_find(brain, name) != CW_NONE || cw_own_collection(brain, name) ||
        cw_collection_find(brain, true, without_scope(name, "world")) ||
        cw_names_find(&brain->world_fact_names, without_scope(name, "world")) != CW_NONE) {
        return true;
    }
    offer_facts(brain->facts, brain->fact_count, nearest);
    offer_facts(brain->perception.pair_facts, brain->perception.pair_fact_count, nearest);
    offer_facts(brain->world_facts, brain->world_fact_count, nearest);
    return false;
}

bool cw_has_named_state(const cw_brain *brain, const char *name, cw_nearest *nearest) {
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        const cw_machine *machine = &brain->machines[index];
        const char *wanted = without_scope(name, machine->name);
        for (uint32_t state = 0; state < machine->state_count; state++) {
            if (strcmp(machine->states[state].name, wanted) == 0) {
                return true;
            }
        }
    }
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        const cw_machine *machine = &brain->machines[index];
        for (uint32_t state = 0; state < machine->state_count; state++) {
            cw_nearest_offer(nearest, machine->states[state].name);
        }
    }
    return false;
}
