#include "command/names.h"

#include "service/view.h"
#include "wire/collections.h"

static void fail_unknown_brain(const cw_service *service, const cw_world *world, const char *name,
                               cw_error *error) {
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < service->library.count; index++) {
        cw_nearest_offer(&nearest, service->library.items[index].brain->name);
    }
    for (size_t index = 0; world && index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        cw_nearest_offer(&nearest, cw_world_brain_at(world, index, &agents)->name);
    }
    for (const char *const *built_in = cw_built_in_brain_names; *built_in; built_in++) {
        cw_nearest_offer(&nearest, *built_in);
    }
    cw_fail_unknown(error, CW_NOT_FOUND, "brain", name, nearest.best);
}

const cw_brain *cw_brain_for(const cw_service *service, const cw_world *world, const char *name,
                             cw_error *error) {
    const cw_brain *held = world ? cw_world_brain(world, name) : NULL;
    if (held) {
        return cw_brain_retain(held);
    }
    const cw_library_entry *entry = cw_service_brain(service, name, NULL);
    if (entry) {
        return cw_service_take_brain(service, entry->brain, error) ? cw_brain_retain(entry->brain)
                                                                   : NULL;
    }
    const char *built_in = cw_built_in_brain_text(name);
    if (built_in) {
        return cw_brain_compile_text(built_in, NULL, error);
    }
    fail_unknown_brain(service, world, name, error);
    return NULL;
}

bool cw_fail_lacking(cw_error *error, const cw_brain *brain, const char *what,
                     const cw_nearest *nearest) {
    if (!nearest->best) {
        return cw_fail(error, CW_INVALID, "unknown %s '%s' in brain '%s'", what, nearest->wanted,
                       brain->name);
    }
    return cw_fail(error, CW_INVALID, "unknown %s '%s' in brain '%s'; did you mean '%s'?", what,
                   nearest->wanted, brain->name, nearest->best);
}

void cw_offer_fact(cw_nearest *nearest, const cw_fact *fact) {
    const cw_collection *collection = fact->collection;
    if (collection && fact == collection->entries) {
        cw_nearest_offer(nearest, collection->name);
    }
    if (!collection || collection->keys) {
        cw_nearest_offer(nearest, fact->name);
    }
}

uint32_t cw_find_fact(const cw_brain *brain, const char *name, cw_error *error) {
    uint32_t found = cw_names_find(&brain->fact_names, name);
    if (found < brain->fact_count) {
        return cw_check_settable(&brain->facts[found], error) ? found : CW_NONE;
    }
    cw_nearest nearest = {.wanted = name};
    for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
        cw_offer_fact(&nearest, &brain->facts[fact]);
    }
    cw_fail_lacking(error, brain, "fact", &nearest);
    return CW_NONE;
}

uint32_t cw_find_task(const cw_brain *brain, cw_task_kind kind, const char *name, cw_error *error) {
    static const char *const kinds[] = {[CW_TASK_ACTION] = "action",
                                        [CW_TASK_GOAL] = "goal",
                                        [CW_TASK_PLANNER] = "planner",
                                        [CW_TASK_UTILITY] = "utility",
                                        [CW_TASK_MACHINE] = "machine"};
    uint32_t found = cw_names_find(&brain->task_names, name);
    if (found != CW_NONE && brain->tasks[found].kind == kind) {
        return brain->tasks[found].index;
    }
    cw_nearest nearest = {.wanted = name};
    for (uint32_t task = 0; task < brain->task_count; task++) {
        if (brain->tasks[task].kind == kind) {
            cw_nearest_offer(&nearest, brain->tasks[task].name);
        }
    }
    cw_fail_lacking(error, brain, kinds[kind], &nearest);
    return CW_NONE;
}

uint32_t cw_find_state(const cw_machine *machine, const char *name, cw_error *error) {
    for (uint32_t state = 0; state < machine->state_count; state++) {
        if (strcmp(machine->states[state].name, name) == 0) {
            return state;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (uint32_t state = 0; state < machine->state_count; state++) {
        cw_nearest_offer(&nearest, machine->states[state].name);
    }
    cw_fail_unknown(error, CW_INVALID, "state", name, nearest.best);
    return CW_NONE;
}
