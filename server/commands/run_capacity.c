// Runs a scenario at the sizes that the capacity search asks for. A size is the most agents that a
// trial could have: those at the start, and all that its timeline spawns.
#include "run.h"

#include "scenario/timeline.h"
#include "server/os/system.h"
#include "server/report/capacity.h"
#include "server/report/capacity_report.h"
#include "server/report/interrupt.h"
#include "server/report/progress.h"
#include "server/report/scaling.h"

#include <inttypes.h>

typedef struct {
    cw_run_job *job;
    double own_size; // the scenario's, as it is written
    uint64_t deadline, memory_budget;
    uint64_t largest; // of the sizes tried
    cw_capacity search;
    cw_capacity_result result;
} capacity_run;

static bool must_stop(capacity_run *run) {
    if (cw_interrupted()) {
        run->result.end = CW_BY_INTERRUPT;
    } else if (cw_now() >= run->deadline) {
        run->result.end = CW_BY_TIME_LIMIT;
    }
    return run->result.end != CW_BY_TICK_TIME;
}

// Ends as soon as too many ticks have overrun. False when it was stopped without a verdict.
static bool time_world(capacity_run *run, cw_hosted *world, cw_timings *timings) {
    const cw_run_options *options = run->job->options;
    int64_t total = options->warmup + options->ticks;
    uint64_t allowed = (uint64_t)options->ticks / 100;
    cw_progress progress = cw_progress_begin();
    int64_t tick = 0;
    for (; tick < total && timings->overruns <= allowed && !must_stop(run); tick++) {
        uint64_t duration = cw_timed_tick(run->job->service, world, false);
        if (tick >= options->warmup) {
            cw_timings_add(timings, world->world, duration);
        }
        cw_progress_draw(&progress, (double)tick / (double)total, "trying %zu agents, %.2f ms",
                         cw_world_agent_count(world->world),
                         (double)duration / (double)CW_MILLISECOND);
    }
    cw_progress_clear(&progress);
    cw_timings_sort(timings);
    return tick == total || timings->overruns > allowed;
}

static void say(const capacity_run *run, cw_writer *text) {
    if (!run->job->options->json) {
        (void)puts(cw_writer_text(text));
        (void)fflush(stdout);
    }
    cw_writer_free(text);
}

static void note_trial(capacity_run *run, uint64_t size, const cw_world *world,
                       const cw_timings *timings) {
    cw_trial trial = {.scale = (double)size / run->own_size,
                      .agents = timings->peak_agents,
                      .ticks = timings->ticks.count,
                      .p50 = cw_timings_percentile(timings, 50),
                      .p99 = cw_timings_percentile(timings, 99),
                      .max = cw_timings_percentile(timings, 100),
                      .searches_waiting = cw_world_get_stats(world).searches_waiting};
    double load = trial.p99 / cw_period_milliseconds(world);
    trial.held = load <= 1;
    cw_capacity_note(&run->search, size, load);
    CW_PUSH(run->result.trials, trial);
    cw_writer line = {0};
    cw_write_trial_line(&line, &trial);
    say(run, &line);
}

// False when the scenario does not start at that size.
static bool try_size(capacity_run *run, uint64_t size) {
    cw_arena arena = {0};
    cw_hosted *world = cw_run_start(
        run->job, cw_scale_scenario(&arena, run->job->json, (double)size / run->own_size));
    cw_arena_free(&arena);
    if (!world) {
        cw_complain("the scenario does not start at %.4g times its size:",
                    (double)size / run->own_size);
        return false;
    }
    cw_timings timings = {0};
    if (time_world(run, world, &timings)) {
        note_trial(run, size, world->world, &timings);
    }
    cw_timings_free(&timings);
    cw_service_remove_world(run->job->service, world);
    run->largest = size > run->largest ? size : run->largest;
    return true;
}

// The program's own memory is charged to the agents too, which errs on the safe side.
static uint64_t most_in_memory(const capacity_run *run) {
    double share = (double)run->memory_budget / fmax(1, (double)cw_peak_resident_bytes());
    return run->largest ? (uint64_t)((double)run->largest * fmax(1, share)) : UINT64_MAX;
}

static bool search(capacity_run *run) {
    uint64_t limit = run->job->service->options.limits.agents;
    while (!must_stop(run)) {
        uint64_t fitting = most_in_memory(run);
        uint64_t size = cw_capacity_next(&run->search, fitting < limit ? fitting : limit);
        if (!size) {
            if (!run->search.missed.size) {
                run->result.end = fitting < limit ? CW_BY_MEMORY : CW_BY_AGENTS;
            }
            break;
        }
        if (!try_size(run, size)) {
            return false;
        }
    }
    return true;
}

static int conclude(const capacity_run *run) {
    cw_run_options *options = run->job->options;
    cw_writer text = {0};
    (options->json ? cw_write_capacity_json : cw_write_capacity_verdict)(&text, &run->result);
    cw_print_line(&text);
    if (options->report.open) {
        cw_write_capacity_page(&options->report.pending, &run->result);
    }
    const cw_trial *best = cw_best_trial(&run->result);
    int64_t capacity = best ? (int64_t)best->agents : 0;
    if (capacity < options->min_capacity) {
        cw_complain("the capacity, %" PRId64 ", is below --min-capacity %" PRId64, capacity,
                    options->min_capacity);
        return CW_EXIT_NEGATIVE;
    }
    return best && run->result.end != CW_BY_INTERRUPT ? CW_EXIT_SUCCESS : CW_EXIT_NEGATIVE;
}

int cw_run_capacity(cw_run_job *job) {
    const cw_run_options *options = job->options;
    double tick_rate = cw_world_get_settings(job->world->world)->tick_rate;
    capacity_run run = {
        .job = job,
        .own_size =
            (double)cw_world_agent_count(job->world->world) +
            cw_timeline_spawns(job->world->timeline, options->warmup + options->ticks, tick_rate),
        .deadline = cw_now() + (uint64_t)(options->time_limit * (double)CW_SECOND),
        .memory_budget = cw_available_bytes() / 2,
        .result = {.scenario = basename(job->scenario->path),
                   .tick_rate = tick_rate,
                   .workers = job->service->options.host.parallel->workers,
                   .warmup = options->warmup,
                   .ticks = options->ticks},
    };
    if (run.own_size == 0) {
        return cw_complain("%s: --capacity needs agents, and there are none by tick %" PRId64,
                           job->scenario->path, options->warmup + options->ticks);
    }
    cw_service_remove_world(job->service, job->world);
    job->world = NULL;
    run.search.first = (uint64_t)fmin(run.own_size, (double)job->service->options.limits.agents);
    cw_writer heading = {0};
    cw_write_capacity_heading(&heading, &run.result);
    say(&run, &heading);
    int status = search(&run) ? conclude(&run) : CW_EXIT_USAGE;
    CW_FREE_VECTOR(run.result.trials);
    return status;
}
