#include "run.h"

#include "server/report/interrupt.h"
#include "server/report/trajectories.h"
#include "server/sim/engine.h"
#include "json/read.h"

enum { MOST_SECONDS = 1000000000 };
// For --capacity.
enum { TRIAL_WARMUP = 300, TRIAL_TICKS = 300, SEARCH_SECONDS = 300 };

// NULL when they go together.
static const char *find_conflict(const cw_run_options *options) {
    if (options->ticks >= 0 && options->seconds >= 0) {
        return "give either --ticks or --seconds";
    }
    if (options->sample_every >= 0 && !options->trajectories.path) {
        return "--sample-every needs --trajectories FILE";
    }
    if (options->trajectory_format != CW_NONE && !options->trajectories.path) {
        return "--trajectory-format needs --trajectories FILE";
    }
    if (options->seed >= 0 && options->seeds_text) {
        return "give either --seed or --seeds";
    }
    bool stops = options->until || options->until_empty;
    if (!options->capacity) {
        if (options->ticks < 0 && options->seconds < 0 && !stops) {
            return "run needs --ticks N, --seconds S, --until EXPR, --until-empty or --capacity";
        }
        return options->time_limit >= 0 ? "--time-limit needs --capacity" : NULL;
    }
    if (stops || options->max_p99 >= 0) {
        return "--capacity takes none of --until, --until-empty and --max-p99";
    }
    if (options->events.path || options->trajectories.path) {
        return "--capacity writes neither --events nor --trajectories";
    }
    return options->ticks == 0 || options->seconds == 0 ? "--capacity needs ticks to time" : NULL;
}

cw_hosted *cw_run_start(const cw_run_job *job, const cJSON *scenario) {
    cw_source_file file = *job->scenario;
    file.json = scenario;
    uint64_t seed = (uint64_t)job->options->seed;
    return cw_sources_start_scenario(job->sources, &file, job->service,
                                     job->options->seed < 0 ? NULL : &seed);
}

int64_t cw_run_ticks(const cw_run_job *job, double seconds) {
    double ticks = round(seconds * cw_world_get_settings(job->world->world)->tick_rate);
    return seconds > 0 ? (int64_t)fmax(1, ticks) : 0;
}

bool cw_run_prepare(cw_run_job *job) {
    const cw_run_options *options = job->options;
    cw_error error;
    job->json = cw_variant_scenario(job->variants, job->variant, &job->arena, &error);
    job->world = job->json ? cw_run_start(job, job->json) : NULL;
    if (job->world &&
        cw_stop_rule_begin(&job->stop, job->world, options->until, options->until_empty, &error)) {
        return true;
    }
    if (job->world || !job->json) {
        cw_complain("%s", error.message);
    } else if (job->variants->setting_count) {
        cw_complain("the scenario does not start with %s:",
                    cw_variant_label(job->variants, job->variant, false, &job->arena));
    }
    return false;
}

void cw_run_release(cw_run_job *job) {
    if (job->world) {
        cw_service_remove_world(job->service, job->world);
    }
    cw_stop_rule_free(&job->stop);
    cw_arena_free(&job->arena);
    job->world = NULL;
    job->stop = (cw_stop_rule){0};
    job->arena = (cw_arena){0};
}

void cw_run_fill_in_defaults(const cw_run_job *job) {
    cw_run_options *options = job->options;
    if (options->ticks < 0 && options->seconds < 0 && !options->capacity) {
        options->ticks = CW_MOST_TICKS;
    }
    if (options->ticks < 0) {
        options->ticks = options->seconds < 0 ? TRIAL_TICKS : cw_run_ticks(job, options->seconds);
    }
    if (options->warmup < 0) {
        options->warmup = options->capacity ? TRIAL_WARMUP : 0;
    }
    if (options->trajectory_format == CW_NONE) {
        options->trajectory_format = CW_TRAJECTORIES_CSV;
    }
    options->sample_every = options->sample_every < 0 ? 1 : options->sample_every;
    options->time_limit = options->time_limit < 0 ? SEARCH_SECONDS : options->time_limit;
}

// By now every input has been read, so no output can be mistaken for one.
static int run_with_outputs(cw_run_job *job, int (*perform)(cw_run_job *job)) {
    cw_run_options *options = job->options;
    cw_output *outputs[] = {&options->events, &options->trajectories, &options->report};
    bool ready = true;
    for (size_t index = 0; ready && index < CW_COUNT_OF(outputs); index++) {
        ready = cw_output_open(outputs[index], &job->sources->paths);
    }
    int status = CW_EXIT_USAGE;
    if (ready) {
        cw_catch_interrupts();
        status = perform(job);
    }
    for (size_t index = 0; index < CW_COUNT_OF(outputs); index++) {
        if (!ready) {
            cw_output_abandon(outputs[index]);
        } else if (!cw_output_close(outputs[index])) {
            status = CW_EXIT_USAGE;
        }
    }
    return status;
}

static int run_single(cw_run_job *job) {
    int status = CW_EXIT_USAGE;
    if (cw_run_prepare(job)) {
        cw_run_fill_in_defaults(job);
        status = run_with_outputs(job, job->options->capacity ? cw_run_capacity : cw_run_once);
    }
    cw_run_release(job);
    return status;
}

// Every variant is started first, so that a mistake in the last does not show an hour later.
static int run_many(cw_run_job *job) {
    const cw_run_options *options = job->options;
    if (options->capacity || options->events.path || options->trajectories.path) {
        return cw_complain("--capacity, --events and --trajectories are for one run, and do not go "
                           "with --seeds or several values of --set");
    }
    if (job->variants->count * options->seeds.count > CW_MOST_RUNS) {
        return cw_complain("a sweep may have at most %d runs", CW_MOST_RUNS);
    }
    for (job->variant = 0; job->variant < job->variants->count; job->variant++) {
        bool started = cw_run_prepare(job);
        cw_run_release(job);
        if (!started) {
            return CW_EXIT_USAGE;
        }
    }
    return run_with_outputs(job, cw_run_sweep);
}

static bool sets_seed(const cw_variants *variants) {
    for (size_t index = 0; index < variants->setting_count; index++) {
        if (strcmp(variants->settings[index].path, "/seed") == 0) {
            return true;
        }
    }
    return false;
}

static int run_scenario(cw_invocation *invocation, void *argument) {
    cw_run_options *options = argument;
    cw_variants variants;
    cw_run_job job = {.options = options,
                      .sources = &invocation->sources,
                      .config = &invocation->config,
                      .variants = &variants};
    options->capacity |= options->min_capacity >= 0;
    const char *conflict = find_conflict(options);
    if (conflict) {
        return cw_complain("%s (see 'clockwork run --help')", conflict);
    }
    job.scenario = cw_sources_read(job.sources, invocation->operands.items[0]);
    if (!job.scenario ||
        !cw_variants_read(&variants, job.sources, job.scenario, options->settings) ||
        (options->seeds_text && !cw_seeds_read(options->seeds_text, &options->seeds))) {
        return CW_EXIT_USAGE;
    }
    if (sets_seed(&variants) && (options->seed >= 0 || options->seeds_text)) {
        return cw_complain("--set /seed goes with neither --seed nor --seeds");
    }
    cw_engine engine = cw_engine_create(&invocation->config, options->world);
    job.service = engine.service;
    int status = options->seeds.count || variants.count > 1 ? run_many(&job) : run_single(&job);
    cw_engine_destroy(&engine);
    return status;
}

int cw_command_run(char **arguments) {
    cw_invocation invocation;
    cw_run_options options = {.ticks = -1,
                              .warmup = -1,
                              .seed = -1,
                              .seconds = -1,
                              .sample_every = -1,
                              .time_limit = -1,
                              .max_p99 = -1,
                              .min_capacity = -1,
                              .trajectory_format = CW_NONE};
    const cw_cli_flag flags[] = {
        {"ticks", "N", "The ticks to time", .integer = &options.ticks, .max = CW_MOST_TICKS},
        {"seconds", "S", "Instead: the simulated seconds to time", .number = &options.seconds,
         .max = MOST_SECONDS},
        {"warmup", "N", "Ticks that come first and are not timed", .integer = &options.warmup,
         .max = CW_MOST_TICKS},
        cw_workers_flag(&invocation),
        {"seed", "N", "Replace the scenario's seed", .integer = &options.seed,
         .max = (double)CW_JSON_MAX_INTEGER},
        {"seeds", "LIST", "Run once for each seed, as in 1..20, in parallel",
         .text = &options.seeds_text},
        {"set", "PATH=VALUE", "Change the scenario at a JSON pointer; several values sweep",
         .texts = &options.settings},
        {"until", "EXPR", "Stop when this condition on world facts holds", .text = &options.until},
        {"until-empty", NULL, "Stop when no agent that thinks is left, or still to come",
         .on = &options.until_empty},
        {"max-p99", "MS", "Exit with 1 if the 99th-percentile tick takes longer",
         .number = &options.max_p99, .max = MOST_SECONDS},
        {"report", "FILE", "Write a report with charts to FILE, as one HTML page",
         .text = &options.report.path},
        {"events", "FILE", "Write every event to FILE, as JSON Lines",
         .text = &options.events.path},
        {"trajectories", "FILE", "Write the agents' positions to FILE",
         .text = &options.trajectories.path},
        {"trajectory-format", "FORMAT", "csv (the default), or pedpy for PedPy's text format",
         .choice = &options.trajectory_format, .choices = cw_trajectory_formats},
        {"sample-every", "S", "Simulated seconds between positions (default 1; 0 is every tick)",
         .number = &options.sample_every, .max = MOST_SECONDS},
        {"capacity", NULL, "Find how many agents this machine holds at the tick rate",
         .on = &options.capacity},
        {"min-capacity", "N", "The same, and exit with 1 if that is fewer than N",
         .integer = &options.min_capacity, .max = (double)CW_JSON_MAX_INTEGER},
        {"time-limit", "S", "Real seconds that --capacity may take (default 300)",
         .number = &options.time_limit, .max = MOST_SECONDS},
        {"json", NULL, "Report as JSON", .on = &options.json},
        {"portable", NULL, "Use no vector instructions", .on = &options.world.portable},
        {"scalar", NULL, "Evaluate one agent at a time", .on = &options.world.scalar},
        {"no-plan-cache", NULL, "Keep no plans for reuse", .on = &options.world.no_plan_cache},
        {"validate", NULL, "Check each world after every tick, and abort if it is inconsistent",
         .on = &options.world.validate},
        cw_config_flag(&invocation),
        cw_log_level_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "run",
        "SCENARIO",
        "Simulate a scenario flat out, with no network, and report its hash "
        "and timings.\nCtrl-C stops early and keeps the results so far.",
        .min_operands = 1,
        .max_operands = 1,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    int status = cw_invoke(&invocation, &usage, arguments, run_scenario, &options);
    CW_FREE_VECTOR(options.settings);
    CW_FREE_VECTOR(options.seeds);
    return status;
}
