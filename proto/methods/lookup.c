#include "methods/lookup.h"

#include "wire/values.h"

#include <inttypes.h>

const cJSON *cw_param_of(const cw_call *call, const char *name) {
    return cw_json_member(call->params, name);
}

const char *cw_text_param(const cw_call *call, const char *name) {
    const cJSON *value = cw_param_of(call, name);
    return value ? value->valuestring : NULL;
}

cw_handle cw_named_agent(const cw_call *call, const cw_world *world, cw_error *error) {
    cw_id id;
    if (cw_read_id(cw_param_of(call, "id"), &id, error)) {
        cw_handle agent = cw_agent_find(world, id);
        if (agent) {
            return agent;
        }
        if (id.text) {
            cw_fail_unknown(error, CW_NOT_FOUND, "agent", id.text, NULL);
        } else {
            cw_fail(error, CW_NOT_FOUND, "unknown agent %" PRId64, id.number);
        }
    }
    cw_fail_within(error, "id");
    return 0;
}

static uint32_t kind_of(cw_crowd *crowd, const cw_brain *brain) {
    for (uint32_t kind = crowd->brain_count; kind > 0; kind--) {
        if (crowd->brains[kind - 1] == brain) {
            return kind - 1;
        }
    }
    crowd->brains[crowd->brain_count] = brain;
    return crowd->brain_count++;
}

static void add_to_crowd(cw_crowd *crowd, const cw_world *world, cw_handle agent) {
    crowd->agents[crowd->count] = agent;
    crowd->kinds[crowd->count++] = agent ? kind_of(crowd, cw_agent_brain(world, agent)) : CW_NONE;
    crowd->missing += !agent;
}

bool cw_read_crowd(cw_call *call, cw_crowd *crowd, cw_error *error) {
    const cw_world *world = call->world->world;
    const cJSON *ids = cw_param_of(call, "ids");
    size_t count = ids ? cw_json_count(ids) : cw_world_agent_count(world);
    *crowd = (cw_crowd){
        .agents = cw_arena_take(call->arena, count * sizeof(cw_handle)),
        .kinds = cw_arena_take(call->arena, count * sizeof(uint32_t)),
        .brains = CW_NEW(call->arena, const cw_brain *, cw_world_brain_count(world)),
        .ids = ids,
    };
    for (uint64_t cursor = 0; !ids && crowd->count < count;) {
        add_to_crowd(crowd, world, cw_agents_next(world, &cursor));
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, ids) {
        cw_id id;
        if (!cw_read_id(item, &id, error)) {
            return cw_fail_within(error, "ids[%zu]", crowd->count);
        }
        add_to_crowd(crowd, world, cw_agent_find(world, id));
    }
    return true;
}

void cw_put_missing(cw_writer *writer, const cw_crowd *crowd) {
    cw_put_array(writer, "missing");
    const cJSON *item = crowd->missing ? crowd->ids->child : NULL;
    for (size_t index = 0; item; item = item->next, index++) {
        if (!crowd->agents[index]) {
            cw_write_tree(writer, item);
        }
    }
    cw_write_end_array(writer);
}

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
        return cw_brain_retain(entry->brain);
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

uint32_t cw_find_fact(const cw_brain *brain, const char *name, cw_error *error) {
    uint32_t found = cw_names_find(&brain->fact_names, name);
    if (found < brain->fact_count) {
        return found;
    }
    cw_nearest nearest = {.wanted = name};
    for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
        cw_nearest_offer(&nearest, brain->facts[fact].name);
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
