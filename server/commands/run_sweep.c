// Many runs of a scenario: each variant with each seed. A worker takes whole runs, in a service of
// its own. Their lines are printed in order, so the output does not depend on the worker count.
#include "run.h"

#include "server/experiment/sweep_results.h"
#include "server/report/interrupt.h"
#include "server/report/progress.h"
#include "server/sim/engine.h"

#include <pthread.h>

typedef struct {
    const cw_run_job *job;
    cw_engine *engines; // by worker
    size_t total;
    pthread_mutex_t lock; // guards the rest
    char **lines;         // by run, from when it ends until it is printed
    size_t printed;
    int status;
    cw_progress progress;
    cw_sweep_results results;
} sweep;

static void print_ready_lines(sweep *all) {
    cw_progress_clear(&all->progress);
    for (; all->printed < all->total && all->lines[all->printed]; all->printed++) {
        (void)puts(all->lines[all->printed]);
        cw_sweep_add(&all->results, all->printed / all->results.seeds, all->lines[all->printed]);
        free(all->lines[all->printed]);
        all->lines[all->printed] = NULL;
    }
    (void)fflush(stdout);
    cw_progress_draw(&all->progress, (double)all->printed / (double)all->total, "%zu of %zu runs",
                     all->printed, all->total);
}

// A run that was interrupted has no line, since its figures would spoil the means.
static void finish_run(sweep *all, size_t index, cw_run_job *job, int status) {
    pthread_mutex_lock(&all->lock);
    cw_sources_print(job->sources, stderr);
    all->status = status > all->status ? status : all->status;
    if (job->line->length) {
        all->lines[index] = cw_copy_text(cw_writer_text(job->line));
        print_ready_lines(all);
    }
    pthread_mutex_unlock(&all->lock);
}

static void run_one(void *context, size_t index, uint32_t worker) {
    sweep *all = context;
    if (cw_interrupted()) {
        return;
    }
    cw_run_options options = *all->job->options;
    options.report = (cw_output){0};
    if (options.seeds.count) {
        options.seed = options.seeds.items[index % options.seeds.count];
    }
    cw_sources sources = {.limits = all->job->sources->limits};
    cw_writer line = {0};
    cw_run_job job = *all->job;
    job.options = &options;
    job.sources = &sources;
    job.service = all->engines[worker].service;
    job.variant = index / all->results.seeds;
    job.line = &line;
    int status = CW_EXIT_USAGE;
    if (cw_run_prepare(&job)) {
        cw_run_fill_in_defaults(&job);
        status = cw_run_once(&job);
    }
    cw_run_release(&job);
    finish_run(all, index, &job, status);
    cw_writer_free(&line);
    cw_sources_free(&sources);
}

static void conclude(sweep *all) {
    cw_run_options *options = all->job->options;
    cw_progress_clear(&all->progress);
    if (!options->json) {
        cw_writer text = {0};
        cw_write_sweep_text(&text, &all->results);
        (void)fputs(cw_writer_text(&text), stderr);
        cw_writer_free(&text);
    }
    if (options->report.open) {
        cw_write_sweep_page(&options->report.pending, &all->results);
    }
    if (all->printed < all->total && all->status == CW_EXIT_SUCCESS) {
        all->status = CW_EXIT_NEGATIVE;
    }
}

int cw_run_sweep(cw_run_job *job) {
    const cw_run_options *options = job->options;
    const cw_parallel *parallel = job->service->options.host.parallel;
    size_t seeds = options->seeds.count ? options->seeds.count : 1;
    sweep all = {.job = job,
                 .engines = cw_allocate(parallel->workers, sizeof(cw_engine)),
                 .total = job->variants->count * seeds,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .progress = cw_progress_begin(),
                 .results = {.scenario = basename(job->scenario->path),
                             .variants = job->variants,
                             .seeds = seeds,
                             .has_stop_rule = options->until || options->until_empty}};
    all.lines = cw_allocate(all.total, sizeof *all.lines);
    cw_config config = *job->config;
    config.workers = 1;
    for (uint32_t worker = 0; worker < parallel->workers; worker++) {
        all.engines[worker] = cw_engine_create(&config, options->world);
    }
    cw_parallel_for(parallel, run_one, &all, all.total);
    conclude(&all);
    for (uint32_t worker = 0; worker < parallel->workers; worker++) {
        cw_engine_destroy(&all.engines[worker]);
    }
    for (size_t index = all.printed; index < all.total; index++) {
        free(all.lines[index]);
    }
    free((void *)all.lines);
    free(all.engines);
    cw_sweep_results_free(&all.results);
    return all.status;
}
