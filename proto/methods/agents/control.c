// Steering planners and utilities: overrides, manual activation and bias.
#include "world/api/control.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"

#include <float.h>

static bool for_each_agent(cw_call *call, void (*act)(cw_world *, cw_handle), cw_error *error) {
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index]) {
            act(call->world->world, crowd.agents[index]);
        }
    }
    cw_put_missing(call->result, &crowd);
    return true;
}

static bool agent_activate(cw_call *call, cw_error *error) {
    return for_each_agent(call, cw_agent_activate, error);
}

static bool agent_update_goals(cw_call *call, cw_error *error) {
    return for_each_agent(call, cw_agent_update_goals, error);
}

static bool agent_replan(cw_call *call, cw_error *error) {
    return for_each_agent(call, cw_agent_replan, error);
}

static const struct {
    const char *key;
    cw_task_kind subjects;
} override_keys[CW_OVERRIDE_KINDS] = {
    [CW_BAN_GOAL] = {"ban_goals", CW_TASK_GOAL},
    [CW_FORCE_GOAL] = {"force_goal", CW_TASK_GOAL},
    [CW_WAIVE_REQUIRES] = {"waive_requires", CW_TASK_ACTION},
    [CW_DISABLE_ACTION] = {"disable_actions", CW_TASK_ACTION},
};

// One kind of override for one brain: whether each goal or action is to have it.
typedef struct {
    bool *wanted;
    uint32_t count; // 0 when the request leaves that kind alone
} override_set;

typedef struct {
    override_set kinds[CW_OVERRIDE_KINDS];
} overrides;

static bool read_override_set(cw_call *call, const cw_brain *brain, cw_override kind,
                              override_set *set, cw_error *error) {
    const char *key = override_keys[kind].key;
    const cJSON *given = cw_param_of(call, key);
    if (!given && !cJSON_IsTrue(cw_param_of(call, "clear"))) {
        return true;
    }
    cw_task_kind subjects = override_keys[kind].subjects;
    set->count = subjects == CW_TASK_GOAL ? brain->goal_count : brain->action_count;
    set->wanted = CW_NEW(call->arena, bool, set->count);
    if (given && cJSON_IsString(given)) {
        uint32_t subject = cw_find_task(brain, subjects, given->valuestring, error);
        if (subject == CW_NONE) {
            return cw_fail_within(error, "%s", key);
        }
        set->wanted[subject] = true;
    }
    size_t index = 0;
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, given) {
        uint32_t subject = cw_find_task(brain, subjects, name->valuestring, error);
        if (subject == CW_NONE) {
            return cw_fail_within(error, "%s[%zu]", key, index);
        }
        set->wanted[subject] = true;
        index++;
    }
    return true;
}

// Touches only what differs, so that repeating a request causes no replan.
static void apply_overrides(cw_world *world, cw_handle agent, const overrides *read) {
    for (cw_override kind = 0; kind < CW_OVERRIDE_KINDS; kind++) {
        const override_set *set = &read->kinds[kind];
        for (uint32_t subject = 0; subject < set->count; subject++) {
            if (cw_agent_has_override(world, agent, kind, subject) != set->wanted[subject]) {
                cw_agent_override(world, agent, kind, subject, set->wanted[subject]);
            }
        }
    }
}

static bool agent_override(cw_call *call, cw_error *error) {
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    overrides *by_brain = CW_NEW(call->arena, overrides, crowd.brain_count);
    for (uint32_t brain = 0; brain < crowd.brain_count; brain++) {
        for (cw_override kind = 0; kind < CW_OVERRIDE_KINDS; kind++) {
            if (!read_override_set(call, crowd.brains[brain], kind, &by_brain[brain].kinds[kind],
                                   error)) {
                return false;
            }
        }
    }
    for (size_t index = 0; index < crowd.count; index++) {
        if (crowd.agents[index]) {
            apply_overrides(call->world->world, crowd.agents[index], &by_brain[crowd.kinds[index]]);
        }
    }
    cw_put_missing(call->result, &crowd);
    return true;
}

typedef struct {
    uint32_t utility, option;
} option_place;

// Looks in the utility `only`, or in all when that is CW_NONE.
static bool find_option(const cw_brain *brain, uint32_t only, const char *name, option_place *place,
                        cw_error *error) {
    cw_nearest nearest = {.wanted = name};
    place->utility = CW_NONE;
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        const cw_utility *utility = &brain->utilities[index];
        uint32_t count = only == CW_NONE || only == index ? utility->option_count : 0;
        for (uint32_t option = 0; option < count; option++) {
            if (strcmp(utility->options[option].name, name) != 0) {
                cw_nearest_offer(&nearest, utility->options[option].name);
            } else if (place->utility == CW_NONE) {
                *place = (option_place){index, option};
            } else {
                return cw_fail(error, CW_INVALID,
                               "both '%s' and '%s' have an option '%s'; give 'utility'",
                               brain->utilities[place->utility].name, utility->name, name);
            }
        }
    }
    return place->utility != CW_NONE || cw_fail_lacking(error, brain, "option", &nearest);
}

static bool read_option(const cw_call *call, const cw_brain *brain, option_place *place,
                        cw_error *error) {
    const char *name = cw_text_param(call, "utility");
    uint32_t only = name ? cw_find_task(brain, CW_TASK_UTILITY, name, error) : CW_NONE;
    if (name && only == CW_NONE) {
        return cw_fail_within(error, "utility");
    }
    return find_option(brain, only, cw_text_param(call, "option"), place, error) ||
           cw_fail_within(error, "option");
}

static bool agent_bias(cw_call *call, cw_error *error) {
    bool clear = cJSON_IsTrue(cw_param_of(call, "clear"));
    const cJSON *amount = cw_param_of(call, "amount");
    if (!clear && !amount) {
        cw_fail(error, CW_INVALID, "give 'amount', or 'clear'");
        return cw_fail_within(error, "amount");
    }
    double seconds = 0;
    cw_crowd crowd;
    if (!cw_json_get_number(call->params, "seconds", 0, DBL_MAX, &seconds, error) ||
        !cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    option_place *places = CW_NEW(call->arena, option_place, crowd.brain_count);
    for (uint32_t kind = 0; kind < crowd.brain_count; kind++) {
        if (!read_option(call, crowd.brains[kind], &places[kind], error)) {
            return false;
        }
    }
    for (size_t index = 0; index < crowd.count; index++) {
        cw_handle agent = crowd.agents[index];
        const option_place *place = agent ? &places[crowd.kinds[index]] : NULL;
        if (place && clear) {
            cw_agent_clear_bias(call->world->world, agent, place->utility, place->option);
        }
        if (place && amount) {
            cw_agent_bias(call->world->world, agent, place->utility, place->option,
                          amount->valuedouble, seconds);
        }
    }
    cw_put_missing(call->result, &crowd);
    return true;
}

static const cw_rpc_param crowd_params[] = {CW_WORLD_PARAM, CW_IDS_PARAM, {0}};
static const cw_rpc_param crowd_result[] = {CW_MISSING_RESULT, {0}};

const cw_rpc_method cw_method_agent_activate = {
    .name = "agent.activate",
    .description = "Wakes planners whose `activation` is manual.",
    .handler = agent_activate,
    .access = CW_WRITES,
    .in_world = true,
    .params = crowd_params,
    .result = crowd_result,
};

const cw_rpc_method cw_method_agent_update_goals = {
    .name = "agent.update_goals",
    .description = "Has planners whose `goal_update` is manual read their goals' priorities.",
    .handler = agent_update_goals,
    .access = CW_WRITES,
    .in_world = true,
    .params = crowd_params,
    .result = crowd_result,
};

const cw_rpc_method cw_method_agent_replan = {
    .name = "agent.replan",
    .description = "Has agents choose a goal and search afresh in the next tick.",
    .handler = agent_replan,
    .access = CW_WRITES,
    .in_world = true,
    .params = crowd_params,
    .result = crowd_result,
};

const cw_rpc_method cw_method_agent_override = {
    .name = "agent.override",
    .description = "Overrules planners. Each kind that is given replaces the last of that kind.",
    .handler = agent_override,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, CW_IDS_PARAM,
        {"ban_goals", CW_IS_ARRAY, "Goals that may not be pursued.", .items = CW_IS_TEXT},
        {"force_goal", CW_IS_TEXT | CW_IS_NULL, "The goal to put first; null for none."},
        {"waive_requires", CW_IS_ARRAY, "Actions whose `requires` counts as met.",
         .items = CW_IS_TEXT},
        {"disable_actions", CW_IS_ARRAY, "Actions that may not be used.", .items = CW_IS_TEXT},
        {"clear", CW_IS_BOOL, "Clears the kinds that are not given.", .fallback = "false"}),
    .result = crowd_result,
};

const cw_rpc_method cw_method_agent_bias = {
    .name = "agent.bias",
    .description = "Adds to the score of a utility's option.",
    .handler = agent_bias,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, CW_IDS_PARAM, {"option", CW_IS_TEXT, "Its name.", .required = true},
        {"utility", CW_IS_TEXT, "Needed when several have an option of that name."},
        {"amount", CW_IS_NUMBER, "What to add; it may be negative."},
        {"seconds", CW_IS_NUMBER, "It fades to zero over so long; at 0 it stays.", .fallback = "0"},
        {"clear", CW_IS_BOOL, "Removes the option's earlier biases.", .fallback = "false"}),
    .result = crowd_result,
};
