#include "methods/common/lookup.h"

#include "wire/values.h"

#include <inttypes.h>

const cJSON *cw_param_of(const cw_call *call, const char *name) {
    return cw_json_member(call->params, name);
}

const char *cw_text_param(const cw_call *call, const char *name) {
    const cJSON *value = cw_param_of(call, name);
    return value ? value->valuestring : NULL;
}

const char *cw_world_param(const cw_call *call) {
    const char *name = cw_text_param(call, "world");
    return name ? name : "default";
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

cw_crowd cw_empty_crowd(cw_call *call, size_t room) {
    return (cw_crowd){
        .agents = cw_arena_take(call->arena, room * sizeof(cw_handle)),
        .kinds = cw_arena_take(call->arena, room * sizeof(uint32_t)),
        .brains = CW_NEW(call->arena, const cw_brain *, cw_world_brain_count(call->world->world)),
    };
}

void cw_add_to_crowd(cw_crowd *crowd, const cw_world *world, cw_handle agent) {
    crowd->agents[crowd->count] = agent;
    crowd->kinds[crowd->count++] = agent ? kind_of(crowd, cw_agent_brain(world, agent)) : CW_NONE;
    crowd->missing += !agent;
}

bool cw_read_crowd_within(cw_call *call, cw_command_context context, cw_crowd *crowd,
                          cw_error *error) {
    const cw_world *world = call->world->world;
    const cJSON *ids = cw_param_of(call, "ids");
    size_t count = ids ? cw_json_count(ids) : cw_world_agent_count(world);
    *crowd = cw_empty_crowd(call, count);
    crowd->ids = ids;
    for (uint64_t cursor = 0; !ids && crowd->count < count;) {
        cw_add_to_crowd(crowd, world, cw_agents_next(world, &cursor));
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, ids) {
        cw_id id;
        bool well_formed = cw_read_id(item, &id, error);
        cw_handle agent = well_formed ? cw_agent_find(world, id) : 0;
        if (!well_formed) {
            cw_fail_within(error, "ids[%zu]", crowd->count);
            if (!cw_reject(context.rejections, NULL, NULL, error)) {
                return false;
            }
        } else if (!agent) {
            cw_missing_add_subject(context.missing, call->arena, item);
        }
        cw_add_to_crowd(crowd, world, agent);
    }
    return true;
}

bool cw_read_crowd(cw_call *call, cw_crowd *crowd, cw_error *error) {
    return cw_read_crowd_within(call, cw_call_context(call), crowd, error);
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
