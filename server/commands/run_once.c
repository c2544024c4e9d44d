// One run of a scenario. Results are collected between ticks, outside their times.
#include "run.h"

#include "command/world_facts.h"
#include "server/os/system.h"
#include "server/report/interrupt.h"
#include "server/report/progress.h"
#include "server/report/trajectories.h"
#include "wire/values.h"
#include "world/api/save.h"
#include "json/read.h"

#include <inttypes.h>

typedef struct {
    cw_run_job *job;
    cw_run_end end; // as far as the stop rule goes
    cw_emit_stats emits;
    const cw_world *world;
    cw_trajectories trajectories;
    cw_line_flows flows;
    cw_progress progress;
    cw_writer line;
} simulation_run;

static void write_events(simulation_run *run, cw_output *output) {
    size_t count = 0;
    const cw_event *const *events = cw_world_events(run->world, &count);
    for (size_t index = 0; index < count && cw_output_flush(output); index++) {
        run->line.length = 0;
        cw_write_event(&run->line, events[index], cw_world_tick(run->world));
        CW_WRITE_LITERAL(&run->line, "\n");
        cw_write_bytes(&output->pending, run->line.bytes, run->line.length);
    }
}

// Returns the tick's duration.
static uint64_t tick(simulation_run *run) {
    cw_run_options *options = run->job->options;
    uint64_t duration = cw_timed_tick(run->job->service, run->job->world, options->events.open);
    int64_t now = cw_world_tick(run->world);
    if (options->events.open) {
        write_events(run, &options->events);
    }
    if (options->trajectories.open && now % run->trajectories.sample_ticks == 0) {
        cw_trajectories_sample(&run->trajectories, run->world);
    }
    run->end = cw_stop_rule_read(&run->job->stop, run->world);
    cw_progress_draw(&run->progress, (double)now / (double)(options->warmup + options->ticks),
                     "tick %" PRId64 ", %zu agents, %.2f ms", now, cw_world_agent_count(run->world),
                     (double)duration / (double)CW_MILLISECOND);
    return duration;
}

static bool goes_on(const simulation_run *run, int64_t last_tick) {
    const cw_run_options *options = run->job->options;
    return cw_world_tick(run->world) < last_tick && run->end == CW_ENDED_BY_LIMIT &&
           !cw_interrupted() && !options->events.failure && !options->trajectories.failure;
}

static void warm_up(simulation_run *run) {
    cw_run_options *options = run->job->options;
    if (options->trajectories.open) {
        cw_trajectories_begin(&run->trajectories, run->world);
        cw_trajectories_sample(&run->trajectories, run->world);
    }
    while (goes_on(run, options->warmup)) {
        tick(run);
    }
}

// The time series may be NULL.
static void time_ticks(simulation_run *run, cw_timings *timings, cw_time_series *time_series) {
    const cw_run_options *options = run->job->options;
    if (time_series) {
        cw_time_series_begin(time_series, run->world);
    }
    while (goes_on(run, options->warmup + options->ticks)) {
        uint64_t duration = tick(run);
        cw_timings_add(timings, run->world, duration);
        cw_emit_stats_add(&run->emits, run->world);
        cw_line_flows_add(&run->flows, run->world);
        if (time_series) {
            cw_time_series_add(time_series, duration);
        }
    }
    if (time_series) {
        cw_time_series_end(time_series);
    }
    cw_timings_sort(timings);
    cw_emit_stats_sort(&run->emits);
    cw_progress_clear(&run->progress);
}

static cw_run_end end_of(const simulation_run *run) {
    const cw_run_options *options = run->job->options;
    bool early = cw_world_tick(run->world) < options->warmup + options->ticks;
    return run->end == CW_ENDED_BY_LIMIT && early ? CW_ENDED_BY_INTERRUPT : run->end;
}

static int status_of(const cw_run_job *job, const cw_run_summary *summary) {
    double p99 = cw_timings_percentile(summary->timings, 99);
    if (job->options->max_p99 >= 0 && p99 > job->options->max_p99) {
        cw_complain("the 99th-percentile tick, %.4g ms, is over --max-p99 %g", p99,
                    job->options->max_p99);
        return CW_EXIT_NEGATIVE;
    }
    return summary->end == CW_ENDED_BY_INTERRUPT ? CW_EXIT_NEGATIVE : CW_EXIT_SUCCESS;
}

static const cJSON *world_facts_of(cw_run_job *job) {
    cw_command_context context = {
        .service = job->service, .world = job->world->world, .arena = &job->arena};
    cw_writer json = {0};
    cw_world_facts_write(context, &json);
    cw_error error;
    const char *text = cw_arena_text(&job->arena, json.bytes, json.length);
    const cJSON *facts =
        cw_json_parse(&job->arena, text, json.length, (cw_json_options){0}, &error);
    assert(facts);
    cw_writer_free(&json);
    return facts;
}

int cw_run_once(cw_run_job *job) {
    cw_run_options *options = job->options;
    simulation_run run = {
        .job = job,
        .world = job->world->world,
        .trajectories = {&options->trajectories, options->trajectory_format,
                         options->sample_every > 0 ? cw_run_ticks(job, options->sample_every) : 1},
        .end = cw_stop_rule_read(&job->stop, job->world->world),
        .progress = job->line ? (cw_progress){0} : cw_progress_begin()};
    cw_world_listen_to_emits(job->world->world);
    cw_timings timings = {0};
    cw_time_series time_series = {0};
    warm_up(&run);
    run.flows = cw_line_flows_begin(run.world);
    cw_run_summary summary = {.scenario = basename(job->scenario->path),
                              .world = job->world,
                              .workers = job->service->options.host.parallel->workers,
                              .timings = &timings,
                              .emits = &run.emits,
                              .has_stop_rule = options->until || options->until_empty,
                              .flows = &run.flows,
                              .before = cw_world_get_stats(run.world).total};
    time_ticks(&run, &timings, options->report.open ? &time_series : NULL);
    summary.world_facts = world_facts_of(job);
    summary.peak_resident_bytes = cw_peak_resident_bytes();
    summary.hash = cw_world_hash(run.world);
    summary.end = end_of(&run);
    if (options->report.open) {
        cw_write_run_page(&options->report.pending, &summary, &time_series);
    }
    // The summary comes after whole lines, should they share standard output.
    cw_output_drain(&options->events);
    cw_output_drain(&options->trajectories);
    if (!job->line) {
        cw_print_run(job, &summary);
    } else if (summary.end != CW_ENDED_BY_INTERRUPT) {
        cw_write_run_json(job->line, job, &summary);
    }
    int status = status_of(job, &summary);
    cw_emit_stats_free(&run.emits);
    cw_time_series_free(&time_series);
    cw_timings_free(&timings);
    cw_line_flows_free(&run.flows);
    cw_writer_free(&run.line);
    return status;
}
