#include "commands.h"

#include "rpc/values.h"
#include "server/engine.h"
#include "server/files.h"
#include "server/system.h"
#include "world/save.h"
#include "json/read.h"

#include <inttypes.h>
#include <math.h>

static const char *const phase_names[CW_PHASES] = {"advance", "think", "plan", "commit"};

typedef struct {
    int64_t ticks, warmup, seed; // -1 when not given
    const char *events;
    bool json;
    cw_world_options world;
} run_options;

typedef struct {
    cw_service *service;
    cw_hosted *hosted;
    FILE *events; // may be NULL
    cw_writer lines;
    // Of the timed ticks, in nanoseconds.
    CW_VECTOR(uint64_t) ticks;
    uint64_t total, phases[CW_PHASES];
    cw_world_counters before;
    uint64_t peak_resident_bytes;
} simulation_run;

static void write_events(simulation_run *run) {
    const cw_world *world = run->hosted->world;
    size_t count = 0;
    const cw_event *const *events = cw_world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        run->lines.length = 0;
        cw_write_event(&run->lines, events[i], cw_world_tick(world));
        CW_WRITE_LITERAL(&run->lines, "\n");
        (void)fwrite(run->lines.bytes, 1, run->lines.length, run->events);
    }
}

// Returns the tick's duration.
static uint64_t tick(simulation_run *run) {
    cw_error never; // only a journal refuses ticks
    uint64_t start = cw_now();
    cw_service_tick(run->service, run->hosted, run->events != NULL, &never);
    uint64_t duration = cw_now() - start;
    if (run->events) {
        write_events(run);
    }
    return duration;
}

static int compare_durations(const void *left, const void *right) {
    uint64_t one = *(const uint64_t *)left;
    uint64_t other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

static void simulate(simulation_run *run, const run_options *options) {
    for (int64_t i = 0; i < options->warmup; i++) {
        tick(run);
    }
    run->before = cw_world_get_stats(run->hosted->world).total;
    for (int64_t i = 0; i < options->ticks; i++) {
        uint64_t duration = tick(run);
        CW_PUSH(run->ticks, duration);
        run->total += duration;
        cw_world_stats stats = cw_world_get_stats(run->hosted->world);
        for (int phase = 0; phase < CW_PHASES; phase++) {
            run->phases[phase] += stats.phase_nanoseconds[phase];
        }
    }
    run->peak_resident_bytes = cw_peak_resident_bytes();
    if (run->ticks.count) {
        qsort(run->ticks.items, run->ticks.count, sizeof(uint64_t), compare_durations);
    }
}

// By nearest rank, in milliseconds.
static double percentile(const simulation_run *run, size_t percent) {
    size_t rank = (run->ticks.count * percent + 99) / 100;
    return rank ? (double)run->ticks.items[rank - 1] / (double)CW_MILLISECOND : 0;
}

// For each tick, in milliseconds.
static double mean(const simulation_run *run, uint64_t nanoseconds) {
    size_t ticks = run->ticks.count;
    return ticks ? round((double)nanoseconds / (double)ticks) / (double)CW_MILLISECOND : 0;
}

static void put_times(cw_writer *writer, const simulation_run *run) {
    cw_put_number(writer, "seconds", (double)run->total / (double)CW_SECOND);
    cw_put_object(writer, "tick_ms");
    cw_put_number(writer, "p50", percentile(run, 50));
    cw_put_number(writer, "p99", percentile(run, 99));
    cw_put_number(writer, "max", percentile(run, 100));
    cw_put_number(writer, "mean", mean(run, run->total));
    cw_write_end_object(writer);
    cw_put_object(writer, "phase_ms");
    for (int phase = 0; phase < CW_PHASES; phase++) {
        cw_put_number(writer, phase_names[phase], mean(run, run->phases[phase]));
    }
    cw_write_end_object(writer);
}

static void print_json(const simulation_run *run) {
    const cw_world *world = run->hosted->world;
    cw_world_counters after = cw_world_get_stats(world).total;
    cw_writer writer = {0};
    cw_write_begin_object(&writer);
    cw_put_integer(&writer, "tick", cw_world_tick(world));
    cw_write_key(&writer, "hash");
    cw_write_hex(&writer, cw_world_hash(world));
    cw_put_integer(&writer, "agents", (int64_t)cw_world_agent_count(world));
    cw_put_integer(&writer, "workers", run->service->options.host.parallel->workers);
    put_times(&writer, run);
    cw_put_integer(&writer, "thinks", (int64_t)(after.thinks - run->before.thinks));
    cw_put_integer(&writer, "searches", (int64_t)(after.searches - run->before.searches));
    cw_put_integer(&writer, "cache_hits", (int64_t)(after.cache_hits - run->before.cache_hits));
    cw_put_integer(&writer, "actions_started",
                   (int64_t)(after.actions_started - run->before.actions_started));
    cw_put_integer(&writer, "peak_resident_bytes", (int64_t)run->peak_resident_bytes);
    cw_write_end_object(&writer);
    cw_print_line(&writer);
}

static void print_text(const simulation_run *run) {
    const cw_world *world = run->hosted->world;
    cw_world_counters after = cw_world_get_stats(world).total;
    printf("tick      %" PRId64 "\nhash      %016" PRIx64 "\nagents    %zu\nseconds   %.3f\n",
           cw_world_tick(world), cw_world_hash(world), cw_world_agent_count(world),
           (double)run->total / (double)CW_SECOND);
    printf("tick_ms   p50 %.3f, p99 %.3f, max %.3f, mean %.3f\nphase_ms ", percentile(run, 50),
           percentile(run, 99), percentile(run, 100), mean(run, run->total));
    for (int phase = 0; phase < CW_PHASES; phase++) {
        printf("%s %s %.3f", phase ? "," : "", phase_names[phase], mean(run, run->phases[phase]));
    }
    printf("\nsearches  %" PRIu64 "\nactions   %" PRIu64 "\n",
           after.searches - run->before.searches,
           after.actions_started - run->before.actions_started);
}

static int fail_events(const char *path) {
    cw_error error;
    cw_fail_system(&error, "cannot write");
    return cw_complain("%s: %s", path, error.message);
}

static int run_world(simulation_run *run, const run_options *options) {
    if (options->events && !(run->events = fopen(options->events, "we"))) {
        return fail_events(options->events);
    }
    simulate(run, options);
    if (run->events) {
        bool failed = ferror(run->events);
        if (fclose(run->events) != 0 || failed) {
            return fail_events(options->events);
        }
    }
    (options->json ? print_json : print_text)(run);
    return CW_EXIT_SUCCESS;
}

static int run_scenario(cw_invocation *invocation, void *argument) {
    const run_options *options = argument;
    if (options->ticks < 0) {
        return cw_complain("run needs --ticks N (see 'clockwork run --help')");
    }
    cw_sources *sources = &invocation->sources;
    const cw_source_file *scenario = cw_sources_read(sources, invocation->operands.items[0]);
    if (!scenario) {
        return CW_EXIT_USAGE;
    }
    cw_engine engine = cw_engine_create(&invocation->config, options->world);
    uint64_t seed = (uint64_t)options->seed;
    simulation_run run = {.service = engine.service};
    run.hosted = cw_sources_start_scenario(sources, scenario, engine.service,
                                           options->seed < 0 ? NULL : &seed);
    int status = run.hosted ? run_world(&run, options) : CW_EXIT_USAGE;
    CW_FREE_VECTOR(run.ticks);
    cw_writer_free(&run.lines);
    cw_engine_destroy(&engine);
    return status;
}

int cw_command_run(char **arguments) {
    cw_invocation invocation;
    run_options options = {.ticks = -1, .seed = -1};
    const cw_cli_flag flags[] = {
        {"ticks", "N", "The ticks to time (required)", .integer = &options.ticks,
         .max = CW_MOST_TICKS},
        {"warmup", "N", "Ticks that come first and are not timed", .integer = &options.warmup,
         .max = CW_MOST_TICKS},
        cw_workers_flag(&invocation),
        {"seed", "N", "Replace the scenario's seed", .integer = &options.seed,
         .max = (double)CW_JSON_MAX_INTEGER},
        {"events", "FILE", "Write every event to FILE, as JSON Lines", .text = &options.events},
        {"json", NULL, "Report as JSON", .on = &options.json},
        {"portable", NULL, "Use no vector instructions", .on = &options.world.portable},
        {"scalar", NULL, "Evaluate one agent at a time", .on = &options.world.scalar},
        {"no-plan-cache", NULL, "Keep no plans for reuse", .on = &options.world.no_plan_cache},
        cw_config_flag(&invocation),
        cw_log_level_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "run",
        "SCENARIO",
        "Simulate a scenario flat out, with no network, and report its hash "
        "and timings.",
        .min_operands = 1,
        .max_operands = 1,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, run_scenario, &options);
}
