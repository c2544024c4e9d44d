#include "commands.h"

#include "methods/planning/solver.h"
#include "server/os/system.h"
#include "wire/values.h"
#include "json/read.h"
#include "json/tree.h"

typedef struct {
    const char *goal;
    cw_texts settings;
    int64_t max_nodes, repeat; // 0 when not given
    bool json;
} plan_options;

// A value is JSON if it reads as JSON, and else a name: an enum's value or an agent's id.
static bool add_fact(cw_arena *arena, cJSON *facts, const char *setting) {
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting) {
        cw_complain("--set takes FACT=VALUE, not '%s'", setting);
        return false;
    }
    const char *name = cw_arena_text(arena, setting, (size_t)(equals - setting));
    const char *text = equals + 1;
    cw_error error;
    cJSON *value = cw_json_parse(arena, text, strlen(text), (cw_json_options){0}, &error);
    cJSON *earlier = cJSON_GetObjectItemCaseSensitive(facts, name);
    if (earlier) {
        cw_json_detach(facts, earlier);
    }
    cw_json_insert(facts, NULL, name, value ? value : cw_json_new_text(arena, text));
    return true;
}

static cw_solver *create_solver(cw_invocation *invocation, const plan_options *options,
                                const cw_brain *brain) {
    cw_arena *arena = &invocation->sources.arena;
    cJSON *facts = cw_json_new(arena, cJSON_Object);
    for (size_t i = 0; i < options->settings.count; i++) {
        if (!add_fact(arena, facts, options->settings.items[i])) {
            return NULL;
        }
    }
    cw_question question = {
        .goal = options->goal, .facts = facts, .max_nodes = (uint32_t)options->max_nodes};
    cw_error error;
    cw_solver *solver = cw_solver_create(brain, &question, &error);
    if (!solver && strncmp(error.path, "facts.", strlen("facts.")) == 0) {
        cw_complain("--set %s: %s", error.path + strlen("facts."), error.message);
    } else if (!solver) {
        cw_complain("%s", error.message);
    }
    return solver;
}

static void print_json(const cw_solver *solver, const plan_options *options, double seconds) {
    cw_writer writer = {0};
    cw_write_begin_object(&writer);
    cw_solver_put_result(solver, &writer);
    if (options->repeat) {
        cw_put_number(&writer, "seconds", seconds);
    }
    cw_write_end_object(&writer);
    cw_print_line(&writer);
}

static void write_params(cw_writer *text, cw_fields params) {
    for (uint32_t i = 0; i < params.count; i++) {
        cw_writer value = {0};
        cw_write_external(&value, params.items[i].value);
        cw_write_format(text, " %s=", params.items[i].name);
        cw_write_printable(text, cw_writer_text(&value));
        cw_writer_free(&value);
    }
}

static void print_text(const cw_brain *brain, const cw_solver *solver, const cw_outcome *outcome) {
    cw_writer text = {0};
    cw_arena arena = {0};
    const cw_fields *params = cw_solver_params(solver, &arena);
    cw_write_printable(&text, brain->goals[cw_solver_goal(solver)].name);
    cw_write_format(&text, ": %s", cw_plan_status_text(outcome->status));
    if (outcome->status == CW_PLAN_FOUND) {
        cw_write_format(&text, ", cost %.12g", outcome->cost);
        cw_write_format(&text, "%s", outcome->optimal ? "" : " (not proved optimal)");
    }
    cw_write_format(&text, ", %u state%s expanded", outcome->expanded,
                    outcome->expanded == 1 ? "" : "s");
    for (uint32_t i = 0; i < outcome->step_count; i++) {
        cw_write_format(&text, "\n%3u. ", i + 1);
        cw_write_printable(&text, brain->actions[outcome->steps[i].action].name);
        write_params(&text, params[i]);
        cw_write_format(&text, " (%.12g)", outcome->steps[i].cost);
    }
    for (uint32_t i = 0; i < outcome->blocked_count; i++) {
        cw_write_format(&text, "%s", i ? ", " : "\nblocked by: ");
        cw_write_printable(&text, outcome->blocked_by[i]);
    }
    cw_print_line(&text);
    cw_arena_free(&arena);
}

static int solve(cw_solver *solver, const cw_brain *brain, const plan_options *options) {
    int64_t searches = options->repeat ? options->repeat : 1;
    uint64_t start = cw_now();
    const cw_outcome *outcome = cw_solver_run(solver, NULL);
    for (int64_t i = 1; i < searches; i++) {
        outcome = cw_solver_run(solver, NULL);
    }
    double seconds = (double)(cw_now() - start) / (double)CW_SECOND / (double)searches;
    if (options->json) {
        print_json(solver, options, seconds);
    } else {
        print_text(brain, solver, outcome);
        if (options->repeat) {
            printf("seconds: %.3g for each search\n", seconds);
        }
    }
    return outcome->status == CW_PLAN_FOUND ? CW_EXIT_SUCCESS : CW_EXIT_NEGATIVE;
}

static int plan(cw_invocation *invocation, void *options) {
    const cw_brain *brain =
        cw_sources_load_brain(&invocation->sources, invocation->operands.items[0]);
    if (!brain) {
        return CW_EXIT_USAGE;
    }
    int status = CW_EXIT_USAGE;
    cw_solver *solver = create_solver(invocation, options, brain);
    if (solver) {
        status = solve(solver, brain, options);
        cw_solver_destroy(solver);
    }
    cw_brain_release(brain);
    return status;
}

int cw_command_plan(char **arguments) {
    cw_invocation invocation;
    plan_options options = {0};
    const cw_cli_flag flags[] = {
        {"goal", "NAME", "The goal (default: the one that a planner would pursue)",
         .text = &options.goal},
        {"set", "FACT=VALUE", "Start from this value; also world.FACT and target.FACT",
         .texts = &options.settings},
        {"max-nodes", "N", "States that the search may store (default: the planner's)",
         .integer = &options.max_nodes, .min = 1, .max = INT32_MAX},
        {"repeat", "N", "Make the whole search N times, and report the mean time",
         .integer = &options.repeat, .min = 1, .max = CW_MOST_TICKS},
        {"json", NULL, "Print the result of plan.solve", .on = &options.json},
        cw_config_flag(&invocation),
    };
    const cw_cli_usage usage = {"plan",
                                "BRAIN",
                                "Search for the cheapest plan from a brain's default facts.\n"
                                "Exits with 1 when none is found.",
                                .min_operands = 1,
                                .max_operands = 1,
                                .flags = flags,
                                .flag_count = CW_COUNT_OF(flags)};
    int status = cw_invoke(&invocation, &usage, arguments, plan, &options);
    CW_FREE_VECTOR(options.settings);
    return status;
}
