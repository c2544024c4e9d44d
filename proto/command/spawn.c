#include "command/spawn.h"

#include "command/names.h"
#include "command/world_facts.h"
#include "service/levels.h"
#include "wire/values.h"
#include "world/api/costs.h"
#include "world/api/level.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

const cw_rpc_param cw_spawn_params[] = {CW_SPAWN_PARAMS, {0}};
const cw_rpc_param cw_spawn_keys[] = {CW_SPAWN_PARAMS, CW_DESCRIPTION_KEY, {0}};

// `seen` holds ids as texts, so that 7 and "7" count as the same id.
static bool check_free(const cw_world *world, cw_id id, cw_names *seen, cw_error *error) {
    char digits[24];
    if (!id.text) {
        (void)snprintf(digits, sizeof digits, "%" PRId64, id.number);
    }
    const char *text = id.text ? id.text : digits;
    if (world && cw_agent_find(world, id)) {
        return cw_fail(error, CW_EXISTS, "the agent '%s' exists already", text);
    }
    size_t before = seen->count;
    if (cw_names_add(seen, text) < before) {
        return cw_fail(error, CW_EXISTS, "the id '%s' is given twice", text);
    }
    return true;
}

bool cw_read_distinct_ids(const cJSON *list, const cw_world *world, cw_id *ids, cw_error *error) {
    cw_names seen = {0};
    size_t index = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!cw_read_id(item, &ids[index], error) || !check_free(world, ids[index], &seen, error)) {
            break;
        }
        index++;
    }
    cw_names_free(&seen);
    return !item || cw_fail_within(error, "ids[%zu]", index);
}

const cw_brain *cw_find_usable_brain(cw_command_context context, const char *name,
                                     cw_error *error) {
    const cw_world *world = context.world;
    const cw_brain *brain = cw_brain_for(context.service, world, name, error);
    if (brain && !cw_world_brain(world, brain->name) &&
        (!CW_WITHIN_LIMIT(&context.service->options.limits, brains, cw_world_brain_count(world) + 1,
                          "brains in the world", error) ||
         !cw_world_check_brain(world, brain, error))) {
        cw_brain_release(brain);
        brain = NULL;
    }
    if (!brain) {
        cw_fail_within(error, "brain");
    }
    return brain;
}

bool cw_reserve_agents(cw_command_context context, const cw_brain *brain, size_t count,
                       cw_error *error) {
    uint64_t bytes = cw_world_bytes_for_agents(context.world, brain, count);
    if (!cw_world_brain(context.world, brain->name)) {
        bytes += cw_bytes_to_index_for(cw_world_level(context.world), brain);
    }
    if (cw_service_reserve_memory(context.service, CW_MEMORY_LASTING, bytes, "these agents",
                                  error)) {
        return true;
    }
    cw_brain_release(brain);
    return false;
}

void cw_ensure_brain(cw_world *world, const cw_brain *brain) {
    if (!cw_world_brain(world, brain->name)) {
        cw_world_put_brain(world, brain);
    }
}

static bool read_ids_or_count(cw_command_context context, cw_spawn_command *command,
                              cw_error *error) {
    const cJSON *list = cw_optional_member(command->json, "ids");
    bool counted = cw_optional_member(command->json, "count") != NULL;
    if (counted == (list != NULL)) {
        cw_fail(error, CW_INVALID, "give either 'ids' or 'count'");
        return cw_fail_within(error, list ? "count" : "ids");
    }
    int64_t count = (int64_t)cw_json_count(list);
    if (counted &&
        !cw_json_get_integer(command->json, "count", 0, CW_JSON_MAX_INTEGER, &count, error)) {
        return false;
    }
    command->count = (size_t)count;
    size_t total = cw_world_agent_count(context.world) + command->count;
    if (!CW_WITHIN_LIMIT(&context.service->options.limits, agents, total, "agents", error)) {
        return cw_fail_within(error, list ? "ids" : "count");
    }
    if (counted) {
        return true;
    }
    cw_id *ids = CW_NEW(context.arena, cw_id, command->count);
    command->ids = ids;
    return cw_read_distinct_ids(list, context.world, ids, error);
}

static bool read_initial_state(cw_command_context context, cw_spawn_command *command,
                               cw_error *error) {
    context.missing = NULL; // a fact may name one of the new agents
    if (!cw_read_fact_changes(context, command->brain, command->json, &command->facts, error) ||
        !cw_read_tags(context, command->json, "tags", &command->tags, error)) {
        return false;
    }
    if (!cw_world_check_tags(context.world, command->tags.items, command->tags.count, error)) {
        return cw_fail_within(error, "tags");
    }
    const cJSON *area = cw_optional_member(command->json, "area");
    const char *zone = cJSON_GetStringValue(cw_optional_member(command->json, "zone"));
    if (area && zone) {
        cw_fail(error, CW_INVALID, "give either 'area' or 'zone'");
        return cw_fail_within(error, "zone");
    }
    command->zone = zone ? cw_find_zone(context.world, zone, error) : CW_NONE;
    if (!area) {
        return !zone || command->zone != CW_NONE;
    }
    cw_box *box = CW_NEW(context.arena, cw_box, 1);
    command->area = box;
    return cw_read_area(area, box, error) || cw_fail_within(error, "area");
}

static bool read_command(cw_command_context context, const cJSON *json, bool with_agents,
                         cw_spawn_command *command, cw_error *error) {
    const char *name = cJSON_GetStringValue(cw_json_member(json, "brain"));
    assert(name);
    *command =
        (cw_spawn_command){.brain = cw_find_usable_brain(context, name, error), .json = json};
    if (!command->brain) {
        return false;
    }
    if ((with_agents && !read_ids_or_count(context, command, error)) ||
        !read_initial_state(context, command, error)) {
        cw_brain_release(command->brain);
        return false;
    }
    return true;
}

bool cw_spawn_read(cw_command_context context, const cJSON *json, cw_spawn_command *command,
                   cw_error *error) {
    return read_command(context, json, true, command, error);
}

bool cw_spawn_read_template(cw_command_context context, const cJSON *json,
                            cw_spawn_command *command, cw_error *error) {
    return read_command(context, json, false, command, error);
}

// NULL unless the command has an area or a zone.
static cw_vec3 *scatter(cw_world *world, const cw_spawn_command *command) {
    const cw_box *area = command->area;
    if (!area && command->zone == CW_NONE) {
        return NULL;
    }
    cw_vec3 *places = cw_reallocate(NULL, command->count + 1, sizeof *places);
    for (size_t index = 0; index < command->count; index++) {
        places[index] = area ? cw_place_in_box(world, command->brain, index, area->low, area->high)
                             : cw_place_in_zone(world, command->brain, index, command->zone);
    }
    return places;
}

cw_handle *cw_spawn_apply(cw_command_context context, cw_spawn_command *command) {
    cw_world *world = context.world;
    assert(!command->count ||
           cw_world_agent_count(world) + command->count <= context.service->options.limits.agents);
    const cJSON *references = cw_world_references_for(context, command->brain);
    cw_ensure_brain(world, command->brain);
    cw_handle *agents = cw_reallocate(NULL, command->count + 1, sizeof *agents);
    cw_vec3 *places = scatter(world, command);
    cw_agents_spawn(world, command->brain, command->ids, places, command->count, agents);
    cw_world_references_resolve(context, references);
    // A fact may name one of the new agents, which the first reading could not find.
    cw_error unused;
    cw_read_fact_changes(context, command->brain, command->json, &command->facts, &unused);
    for (size_t index = 0; index < command->count; index++) {
        cw_apply_fact_changes(world, agents[index], command->facts);
        cw_apply_tags(world, agents[index], command->tags, true);
        if (places) {
            cw_agent_set(world, agents[index], CW_POSITION, (cw_value){.vector = places[index]});
        } else {
            cw_agent_put_on_floor(world, agents[index]);
        }
    }
    free(places);
    cw_brain_release(command->brain);
    command->brain = NULL;
    return agents;
}
