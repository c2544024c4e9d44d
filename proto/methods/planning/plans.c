// plan.solve, which searches on a background thread, and agent.plan.
#include "methods/planning/plans.h"

#include "command/changes.h"
#include "methods/brains/library.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/planning/assumed_facts.h"
#include "methods/planning/solver.h"
#include "methods/worlds/worlds.h"

static cw_solver *ask_brain(cw_call *call, const cw_question *question, cw_error *error) {
    const cJSON *json = cw_param_of(call, "brain");
    cw_compiled compiled = {0};
    if (cJSON_IsObject(json)) {
        cw_compile_brain(call, json, &compiled, error);
    } else {
        compiled.brain = cw_brain_for(call->service, NULL, json->valuestring, error);
        if (!compiled.brain) {
            cw_fail_within(error, "brain");
        }
    }
    cw_solver *solver = compiled.brain ? cw_solver_create(compiled.brain, question, error) : NULL;
    cw_compiled_free(&compiled);
    return solver;
}

static bool read_assumption(cw_command_context context, const cw_brain *brain, const cJSON *member,
                            cw_assumed_fact *assumption, cw_error *error) {
    cw_assumptions assumed;
    if (!cw_read_assumptions(brain, member, &assumed, error)) {
        return false;
    }
    if (assumed.owner == CW_OTHER_FACT) {
        return cw_fail(error, CW_INVALID, "a what-if reads other agents as they are");
    }
    assumption->world = assumed.owner == CW_WORLD_FACT;
    assumption->fact = assumed.index;
    return cw_read_value(&context, member, assumed.fact, &assumption->value, error);
}

static cw_solver *ask_agent(cw_call *call, const cw_question *question, cw_missing *missing,
                            cw_error *error) {
    const cw_hosted *hosted = cw_service_world(call->service, cw_world_param(call), error);
    if (!hosted) {
        cw_fail_within(error, "world");
        return NULL;
    }
    cw_handle agent = cw_named_agent(call, hosted->world, error);
    const cw_brain *brain = agent ? cw_agent_brain(hosted->world, agent) : NULL;
    uint32_t goal = CW_NONE;
    if (!brain || !cw_read_goal(brain, question->goal, &goal, error)) {
        return NULL;
    }
    cw_command_context context = {call->service, hosted->world, call->arena, missing};
    const cJSON *given = question->facts;
    if (!cw_flatten_assumptions(call->arena, brain, &given, error)) {
        return NULL;
    }
    cw_assumed_fact *facts = CW_NEW(call->arena, cw_assumed_fact, cw_json_count(given));
    size_t count = 0;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, given) {
        if (!read_assumption(context, brain, member, &facts[count++], error)) {
            cw_fail_within(error, "facts.%s", member->string);
            return NULL;
        }
    }
    cw_begin_read(call->service, hosted->world);
    cw_what_if *what_if =
        cw_agent_what_if(hosted->world, agent, goal, facts, count, question->max_nodes);
    if (!cw_end_read(call->service, hosted->world, error)) {
        cw_what_if_destroy(what_if);
        return NULL;
    }
    return cw_solver_adopt(what_if);
}

static bool read_question(const cw_call *call, cw_question *question, cw_error *error) {
    const cw_limits *limits = &call->service->options.limits;
    int64_t nodes = 0;
    if (!cw_json_get_integer(call->params, "max_nodes", 1, CW_JSON_MAX_INTEGER, &nodes, error)) {
        return false;
    }
    if (!CW_WITHIN_LIMIT(limits, search_nodes, nodes, "search nodes", error)) {
        return cw_fail_within(error, "max_nodes");
    }
    *question = (cw_question){
        .goal = cw_text_param(call, "goal"),
        .utility = cw_text_param(call, "utility"),
        .facts = cw_param_of(call, "facts"),
        .max_nodes = (uint32_t)nodes,
        .node_limit = (uint32_t)limits->search_nodes,
    };
    return true;
}

typedef struct {
    cw_solver *solver;
    cw_writer missing; // a member of the result, or nothing
} solving;

static void run_solver(void *state, const atomic_bool *cancelled) {
    cw_solver_run(((solving *)state)->solver, cancelled);
}

static bool finish_solver(void *state, cw_writer *result, cw_error *error) {
    const solving *work = state;
    if (!cw_solver_had_memory(work->solver, error)) {
        return false;
    }
    cw_solver_put_result(work->solver, result);
    if (work->missing.length) {
        cw_write_raw(result, work->missing.bytes, work->missing.length);
    }
    return true;
}

static void destroy_solver(void *state) {
    solving *work = state;
    cw_solver_destroy(work->solver);
    cw_writer_free(&work->missing);
    free(work);
}

static void hold_for_agent(const cJSON *params, cw_hold_set *holds) {
    if (cw_json_member(params, "id")) {
        cw_hold_named_world(params, holds);
    }
}

static bool plan_solve(cw_call *call, cw_error *error) {
    bool standalone = cw_param_of(call, "brain") != NULL;
    if (standalone == (cw_param_of(call, "id") != NULL)) {
        cw_fail(error, CW_INVALID, "give either 'brain', or the 'id' of a live agent");
        return cw_fail_within(error, standalone ? "id" : "brain");
    }
    if (cw_param_of(call, "utility") && (!standalone || cw_param_of(call, "goal"))) {
        cw_fail(error, CW_INVALID, "'utility' goes with 'brain', and in place of 'goal'");
        return cw_fail_within(error, "utility");
    }
    cw_question question = {0};
    if (!read_question(call, &question, error)) {
        return false;
    }
    cw_missing missing = {0};
    cw_solver *solver = standalone ? ask_brain(call, &question, error)
                                   : ask_agent(call, &question, &missing, error);
    if (!solver) {
        return false;
    }
    solving *work = cw_allocate(1, sizeof *work);
    work->solver = solver;
    cw_solver_set_budget(solver, call->service->options.memory);
    if (missing.first) {
        cw_put_missing_ids(&work->missing, &missing);
    }
    return cw_call_defer(
        call, (cw_work){work, run_solver, finish_solver, destroy_solver, .is_search = true}, error);
}

static const cw_external_value *step_targets(cw_call *call, const cw_plan_view *plan) {
    cw_external_value *targets = CW_NEW(call->arena, cw_external_value, plan->outcome.step_count);
    for (uint32_t step = 0; plan->targets && step < plan->outcome.step_count; step++) {
        targets[step] = cw_world_export(call->world->world, (cw_type){.kind = CW_AGENT},
                                        (cw_value){.number = (double)plan->targets[step]});
    }
    return targets;
}

void cw_put_agent_plan(cw_call *call, cw_handle agent) {
    const cw_brain *brain = cw_agent_brain(call->world->world, agent);
    cw_plan_view plan = cw_agent_plan(call->world->world, agent, call->arena);
    bool settled = !plan.none && !plan.searching;
    if (settled) {
        cw_put_plan(call->result, brain, plan.goal, &plan.outcome, step_targets(call, &plan),
                    plan.params);
    } else {
        cw_put_no_plan(call->result, plan.searching ? "searching" : "none",
                       plan.goal == CW_NONE ? NULL : brain->goals[plan.goal].name);
        cw_put_integer(call->result, "expanded", 0);
    }
    cw_write_key(call->result, "step");
    if (settled && plan.outcome.status == CW_PLAN_FOUND) {
        cw_write_integer(call->result, plan.step);
    } else {
        cw_write_null(call->result);
    }
}

static bool agent_plan(cw_call *call, cw_error *error) {
    cw_handle agent = cw_named_agent(call, call->world->world, error);
    if (agent) {
        cw_put_agent_plan(call, agent);
    }
    return agent != 0;
}

static const cw_rpc_param step_fields[] = {
    {"action", CW_IS_TEXT, "Its name.", .required = true},
    {"cost", CW_IS_NUMBER, "With the travel to its target.", .required = true},
    {"target", CW_IS_ID, "The agent that it aims at."},
    {"params", CW_IS_OBJECT, "The values of its `for`."},
    {0},
};

static const cw_rpc_param option_fields[] = {
    {"name", CW_IS_TEXT, "Its name.", .required = true},
    {"run", CW_IS_TEXT, "The task that it runs.", .required = true},
    {"score", CW_IS_NUMBER, "In its best context.", .required = true},
    {0},
};

#define PLAN_RESULTS(...)                                                                          \
    {"status", CW_IS_TEXT, "`impossible` is proved.", .required = true,                            \
     .choices = CW_KEYS("found", "impossible", __VA_ARGS__)},                                      \
        {"goal", CW_IS_TEXT | CW_IS_NULL, "What the plan is for.", .required = true},              \
        {"cost", CW_IS_NUMBER | CW_IS_NULL, "Null without a plan.", .required = true},             \
        {"optimal", CW_IS_BOOL, "With a plan: whether it is proved that none is cheaper."},        \
        {"steps",          CW_IS_ARRAY,           "In order.",                                     \
         .required = true, .items = CW_IS_OBJECT, .fields = step_fields},                          \
        {"blocked_by", CW_IS_ARRAY, "Facts that no action supplies, or that fall short.",          \
         .items = CW_IS_TEXT},                                                                     \
    {                                                                                              \
        "expanded", CW_IS_INTEGER, "The states that the search expanded.", .required = true        \
    }

const cw_rpc_method cw_method_plan_solve = {
    .name = "plan.solve",
    .description = "Finds the cheapest plan for a brain, or for a live agent. It changes nothing.",
    .handler = plan_solve,
    .holds = hold_for_agent,
    .access = CW_READS,
    .params = CW_PARAMS(
        {"brain", CW_IS_TEXT | CW_IS_OBJECT, "A name in the library, or a whole brain.",
         .component = "brain"},
        CW_INCLUDES_PARAM, CW_WORLD_PARAM, {"id", CW_IS_ID, "Instead of a brain: a live agent."},
        {"goal", CW_IS_TEXT, "By default, the one that it would pursue."},
        {"utility", CW_IS_TEXT, "With `brain`, instead of a goal: the utility that chooses one."},
        {"facts", CW_IS_OBJECT, "Values to suppose, as NAME, world.NAME or target.NAME."},
        {"max_nodes", CW_IS_INTEGER, "The states that the search may store."}),
    .result = CW_PARAMS(PLAN_RESULTS("budget"),
                        {"options", CW_IS_ARRAY,
                         "With `utility`: the options that score and could start, the best first.",
                         .items = CW_IS_OBJECT, .fields = option_fields},
                        {"missing", CW_IS_ARRAY,
                         "The ids in a what-if's `facts` that name no agent.", .items = CW_IS_ID}),
};

const cw_rpc_param cw_agent_plan_fields[] = {
    PLAN_RESULTS("budget", "none", "searching"),
    {"step", CW_IS_INTEGER | CW_IS_NULL, "The index of the running step.", .required = true},
    {0},
};

const cw_rpc_method cw_method_agent_plan = {
    .name = "agent.plan",
    .description = "Reads the plan that an agent follows, or why it has none.",
    .handler = agent_plan,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM),
    .result = cw_agent_plan_fields,
};
