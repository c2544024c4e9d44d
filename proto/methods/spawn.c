// Agents coming, going and changing their brains.
#include "methods/spawn.h"

#include "methods/changes.h"
#include "methods/handlers.h"
#include "wire/values.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    size_t count;
    cw_id *ids; // NULL to have them numbered
    cw_fact_changes facts;
    cw_tag_list tags;
    bool scattered;
    cw_box area;
} spawning;

// `seen` holds ids as texts, so that 7 and "7" meet.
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

static bool read_who(cw_call *call, spawning *plan, cw_error *error) {
    const cJSON *ids = cw_param_of(call, "ids");
    if (!ids == !cw_param_of(call, "count")) {
        cw_fail(error, CW_INVALID, "give either 'ids' or 'count'");
        return cw_fail_within(error, ids ? "count" : "ids");
    }
    int64_t count = (int64_t)cw_json_count(ids);
    if (!cw_json_get_integer(call->params, "count", 0, CW_JSON_MAX_INTEGER, &count, error)) {
        return false;
    }
    plan->count = (size_t)count;
    size_t total = cw_world_agent_count(call->world->world) + plan->count;
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, agents, total, "agents", error)) {
        return cw_fail_within(error, ids ? "ids" : "count");
    }
    plan->ids = ids ? CW_NEW(call->arena, cw_id, plan->count) : NULL;
    return !ids || cw_read_distinct_ids(ids, call->world->world, plan->ids, error);
}

bool cw_check_declared_keys(const cJSON *object, const cw_rpc_param *keys, cw_error *error) {
    CW_VECTOR(const char *) names = {0};
    for (const cw_rpc_param *key = keys; key->name; key++) {
        CW_PUSH(names, key->name);
    }
    CW_PUSH(names, NULL);
    bool valid = cw_json_check_keys(object, names.items, error);
    CW_FREE_VECTOR(names);
    return valid;
}

bool cw_read_area(const cJSON *area, cw_box *box, cw_error *error) {
    if (!cw_check_declared_keys(area, cw_area_keys, error) ||
        !cw_json_require(area, "min", error) || !cw_json_require(area, "max", error) ||
        !cw_json_get_vec3(area, "min", &box->low, error) ||
        !cw_json_get_vec3(area, "max", &box->high, error)) {
        return false;
    }
    if (box->low.x > box->high.x || box->low.y > box->high.y || box->low.z > box->high.z) {
        return cw_fail(error, CW_INVALID, "'min' is above 'max' on some axis");
    }
    return true;
}

static bool read_spawning(cw_call *call, const cw_brain *brain, spawning *plan, cw_error *error) {
    if (!read_who(call, plan, error) ||
        !cw_read_fact_changes(call, brain, call->params, &plan->facts, error) ||
        !cw_read_tags(call, call->params, "tags", &plan->tags, error)) {
        return false;
    }
    if (!cw_world_check_tags(call->world->world, plan->tags.items, plan->tags.count, error)) {
        return cw_fail_within(error, "tags");
    }
    const cJSON *area = cw_param_of(call, "area");
    plan->scattered = area != NULL;
    return !area || cw_read_area(area, &plan->area, error) || cw_fail_within(error, "area");
}

static void spawn(cw_call *call, const cw_brain *brain, spawning *plan) {
    cw_world *world = call->world->world;
    cw_handle *agents = cw_reallocate(NULL, plan->count + 1, sizeof *agents);
    for (size_t index = 0; index < plan->count; index++) {
        agents[index] = cw_agent_spawn(world, brain, plan->ids ? &plan->ids[index] : NULL);
    }
    // A fact may name one of the new agents, which the first reading could not find.
    cw_error unused;
    cw_read_fact_changes(call, brain, call->params, &plan->facts, &unused);
    cw_put_array(call->result, "ids");
    for (size_t index = 0; index < plan->count; index++) {
        cw_apply_fact_changes(world, agents[index], plan->facts);
        cw_apply_tags(world, agents[index], plan->tags, true);
        if (plan->scattered) {
            cw_agent_scatter(world, agents[index], plan->area.low, plan->area.high);
        }
        cw_write_id(call->result, cw_agent_id(world, agents[index]));
    }
    cw_write_end_array(call->result);
    free(agents);
}

// The brain in the parameter `brain`, if it can enter the world. The caller releases it.
static const cw_brain *find_entrant(const cw_call *call, cw_error *error) {
    const cw_world *world = call->world->world;
    const cw_brain *brain = cw_brain_for(call->service, world, cw_text_param(call, "brain"), error);
    if (brain && !cw_world_brain(world, brain->name) &&
        (!CW_WITHIN_LIMIT(&call->service->options.limits, brains, cw_world_brain_count(world) + 1,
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

static void enter(cw_world *world, const cw_brain *brain) {
    if (!cw_world_brain(world, brain->name)) {
        cw_world_put_brain(world, brain);
    }
}

static bool agent_spawn(cw_call *call, cw_error *error) {
    const cw_brain *brain = find_entrant(call, error);
    if (!brain) {
        return false;
    }
    spawning plan = {0};
    bool valid = read_spawning(call, brain, &plan, error);
    if (valid) {
        enter(call->world->world, brain);
        spawn(call, brain, &plan);
    }
    cw_brain_release(brain);
    return valid;
}

static bool agent_remove(cw_call *call, cw_error *error) {
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    cw_agents_remove(call->world->world, crowd.agents, crowd.count);
    cw_put_missing(call->result, &crowd);
    return true;
}

static bool agent_set_brain(cw_call *call, cw_error *error) {
    cw_crowd crowd;
    const cw_brain *brain = cw_read_crowd(call, &crowd, error) ? find_entrant(call, error) : NULL;
    if (!brain) {
        return false;
    }
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index]) {
            enter(call->world->world, brain);
            cw_agent_set_brain(call->world->world, crowd.agents[index], brain);
        }
    }
    cw_brain_release(brain);
    cw_put_missing(call->result, &crowd);
    return true;
}

#define BRAIN_PARAM                                                                                \
    { "brain", CW_IS_TEXT, "A brain of the world or of the library.", .required = true }

#define SPAWN_PARAMS                                                                               \
    BRAIN_PARAM, {"ids", CW_IS_ARRAY, "Their ids.", .items = CW_IS_ID},                            \
        {"count", CW_IS_INTEGER, "Instead of ids: how many, to be numbered."},                     \
        {"facts", CW_IS_OBJECT, "Values in place of the defaults."},                               \
        {"tags", CW_IS_ARRAY, "The tags that they hold.", .items = CW_IS_TEXT}, {                  \
        "area", CW_IS_OBJECT, "A box over which their positions are scattered.",                   \
            .fields = cw_area_keys                                                                 \
    }

const cw_rpc_param cw_area_keys[] = {
    {"min", CW_IS_ARRAY, "Its least corner, as [x, y, z].", .required = true,
     .items = CW_IS_NUMBER},
    {"max", CW_IS_ARRAY, "Its greatest corner.", .required = true, .items = CW_IS_NUMBER},
    CW_DESCRIPTION_KEY,
    {0},
};

const cw_rpc_param cw_spawn_keys[] = {SPAWN_PARAMS, CW_DESCRIPTION_KEY, {0}};

const cw_rpc_method cw_method_agent_spawn = {
    .name = "agent.spawn",
    .description = "Adds agents, which think in their first tick.",
    .handler = agent_spawn,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, SPAWN_PARAMS),
    .result = CW_PARAMS(CW_IDS_PARAM),
};

const cw_rpc_method cw_method_agent_remove = {
    .name = "agent.remove",
    .description = "Removes agents, nulls references to them and cancels actions aimed at them.",
    .handler = agent_remove,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_IDS_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};

const cw_rpc_method cw_method_agent_set_brain = {
    .name = "agent.set_brain",
    .description = "Gives agents another brain. Tags carry over, and facts by name and type.",
    .handler = agent_set_brain,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_IDS_PARAM, BRAIN_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};
