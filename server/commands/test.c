#include "commands.h"

#include "server/os/system.h"
#include "server/report/output.h"
#include "server/sim/engine.h"
#include "server/testing/test_run.h"
#include "json/read.h"

typedef struct {
    cw_output junit;
    int64_t seed; // -1 when not given
    cw_world_options world;
} test_options;

static void note_broken(cw_test_result *result, const cw_sources *sources) {
    cw_writer lines = {0};
    for (size_t index = 0; index < sources->lines.count; index++) {
        cw_write_format(&lines, "%s\n", sources->lines.items[index]);
    }
    const char *details = cw_arena_text(&result->arena, cw_writer_text(&lines), lines.length);
    CW_PUSH(result->cases, (cw_test_case){.outcome = CW_CASE_BROKEN,
                                          .name = "the file",
                                          .summary = cw_arena_text(&result->arena, details,
                                                                   strcspn(details, "\n")),
                                          .details = details});
    cw_writer_free(&lines);
}

// Reports its failures.
static cw_hosted *start_test(cw_sources *sources, const cw_source_file *file, cw_service *service,
                             const test_options *options) {
    uint64_t seed = (uint64_t)options->seed;
    cw_hosted *world =
        cw_sources_start_scenario(sources, file, service, options->seed < 0 ? NULL : &seed);
    cw_error error;
    if (world && !cw_check_testable(world, &error)) {
        cw_sources_fail(sources, file, &error);
        return NULL;
    }
    return world;
}

// Each file has a service of its own, so that no test sees another's brains.
static int test_file(cw_invocation *invocation, const test_options *options,
                     cw_test_result *result) {
    uint64_t start = cw_now();
    cw_sources *sources = &invocation->sources;
    sources->unreadable = false;
    cw_engine engine = cw_engine_create(&invocation->config, options->world);
    const cw_source_file *file = cw_sources_read(sources, result->path);
    cw_hosted *world = file ? start_test(sources, file, engine.service, options) : NULL;
    if (world) {
        cw_run_test(engine.service, world, file, result);
    } else {
        note_broken(result, sources);
    }
    sources->lines.count = 0;
    cw_engine_destroy(&engine);
    result->real_seconds = (double)(cw_now() - start) / (double)CW_SECOND;
    cw_writer text = {0};
    cw_write_test_text(&text, result);
    (void)fputs(cw_writer_text(&text), stdout);
    (void)fflush(stdout);
    cw_writer_free(&text);
    if (sources->unreadable) {
        return CW_EXIT_USAGE;
    }
    bool passed = cw_count_cases(result, CW_CASE_PASSED) == result->cases.count;
    return passed ? CW_EXIT_SUCCESS : CW_EXIT_NEGATIVE;
}

static int test_files(cw_invocation *invocation, void *argument) {
    test_options *options = argument;
    size_t count = invocation->operands.count;
    cw_test_result *results = cw_allocate(count, sizeof *results);
    int worst = CW_EXIT_SUCCESS;
    for (size_t index = 0; index < count; index++) {
        results[index].path = invocation->operands.items[index];
        int status = test_file(invocation, options, &results[index]);
        worst = status > worst ? status : worst;
    }
    // Only now is every input known, which the output must not replace.
    bool opened = cw_output_open(&options->junit, &invocation->sources.paths);
    if (options->junit.open) {
        cw_write_junit(&options->junit.pending, results, count);
    }
    if (!opened || !cw_output_close(&options->junit)) {
        worst = CW_EXIT_USAGE;
    }
    for (size_t index = 0; index < count; index++) {
        cw_test_result_free(&results[index]);
    }
    free(results);
    return worst;
}

int cw_command_test(char **arguments) {
    cw_invocation invocation;
    test_options options = {.seed = -1};
    const cw_cli_flag flags[] = {
        {"junit", "FILE", "Write the results to FILE, as JUnit XML", .text = &options.junit.path},
        {"seed", "N", "Replace each scenario's seed", .integer = &options.seed,
         .max = (double)CW_JSON_MAX_INTEGER},
        cw_workers_flag(&invocation),
        {"validate", NULL, "Check each world after every tick, and abort if it is inconsistent",
         .on = &options.world.validate},
        cw_config_flag(&invocation),
        cw_log_level_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "test",
        "FILE...",
        "Run scenarios in simulated time, and check what their timelines expect.\n"
        "Exits with 1 when an expectation fails or a file has an error.",
        .min_operands = 1,
        .max_operands = SIZE_MAX,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, test_files, &options);
}
