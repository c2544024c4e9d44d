// The three jobs of `clockwork run`, each of which starts from the scenario's world at tick 0.
#pragma once

#include "commands.h"

#include "server/experiment/stop_rule.h"
#include "server/experiment/variants.h"
#include "server/report/output.h"
#include "server/report/run_page.h"

typedef struct {
    int64_t ticks, warmup, seed, min_capacity;         // -1 when not given
    double seconds, sample_every, time_limit, max_p99; // the same
    cw_output events, trajectories, report;            // open if they have a path
    uint32_t trajectory_format;                        // CW_NONE when not given
    cw_texts settings;
    const char *seeds_text, *until;
    cw_seeds seeds; // empty unless `seeds_text` is given
    bool json, capacity, until_empty;
    cw_world_options world;
} cw_run_options;

typedef struct {
    cw_run_options *options; // with its defaults filled in, and `ticks` in place of `seconds`
    cw_sources *sources;
    const cw_config *config;
    const cw_source_file *scenario;
    const cw_variants *variants;
    size_t variant;
    cw_service *service;
    cw_writer *line; // in a sweep: takes the run's JSON, and nothing is printed
    // Set by cw_run_prepare.
    const cJSON *json; // the variant's
    cw_hosted *world;
    cw_stop_rule stop;
    cw_arena arena;
} cw_run_job;

// Each returns the exit status, and leaves the outputs to be closed.
int cw_run_once(cw_run_job *job);
int cw_run_capacity(cw_run_job *job);
// It needs no world of the job's, nor the defaults.
int cw_run_sweep(cw_run_job *job);

// Starts the job's variant. Reports failures. Either way, release it afterwards.
bool cw_run_prepare(cw_run_job *job);
void cw_run_release(cw_run_job *job);
void cw_run_fill_in_defaults(const cw_run_job *job);

// Starts the job's scenario, or a variant of it, with the seed of the options. Reports failures.
cw_hosted *cw_run_start(const cw_run_job *job, const cJSON *scenario);
// To the nearest tick, and at least one if positive.
int64_t cw_run_ticks(const cw_run_job *job, double seconds);
void cw_write_run_json(cw_writer *writer, const cw_run_job *job, const cw_run_summary *run);
void cw_print_run(const cw_run_job *job, const cw_run_summary *run);
