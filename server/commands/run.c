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
    if (!options->capacity) {
        if (options->ticks < 0 && options->seconds < 0) {
            return "run needs --ticks N, --seconds S or --capacity";
        }
        return options->time_limit >= 0 ? "--time-limit needs --capacity" : NULL;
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

static void fill_in_defaults(const cw_run_job *job) {
    cw_run_options *options = job->options;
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
static int run_with_outputs(cw_run_job *job) {
    cw_run_options *options = job->options;
    cw_output *outputs[] = {&options->events, &options->trajectories, &options->report};
    bool ready = true;
    for (size_t index = 0; ready && index < CW_COUNT_OF(outputs); index++) {
        ready = cw_output_open(outputs[index], &job->sources->paths);
    }
    int status = CW_EXIT_USAGE;
    if (ready) {
        cw_catch_interrupts();
        status = (options->capacity ? cw_run_capacity : cw_run_once)(job);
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

static int run_scenario(cw_invocation *invocation, void *argument) {
    cw_run_job job = {.options = argument, .sources = &invocation->sources};
    const char *conflict = find_conflict(job.options);
    if (conflict) {
        return cw_complain("%s (see 'clockwork run --help')", conflict);
    }
    job.scenario = cw_sources_read(job.sources, invocation->operands.items[0]);
    if (!job.scenario) {
        return CW_EXIT_USAGE;
    }
    cw_engine engine = cw_engine_create(&invocation->config, job.options->world);
    job.service = engine.service;
    job.world = cw_run_start(&job, job.scenario->json);
    int status = CW_EXIT_USAGE;
    if (job.world) {
        fill_in_defaults(&job);
        status = run_with_outputs(&job);
    }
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
    return cw_invoke(&invocation, &usage, arguments, run_scenario, &options);
}
