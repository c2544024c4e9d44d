// The two jobs of `clockwork run`, each of which starts from the scenario's world at tick 0.
#pragma once

#include "commands.h"

#include "server/report/output.h"
#include "server/report/run_page.h"

typedef struct {
    int64_t ticks, warmup, seed;              // -1 when not given
    double seconds, sample_every, time_limit; // the same
    cw_output events, trajectories, report;   // open if they have a path
    uint32_t trajectory_format;               // CW_NONE when not given
    bool json, capacity;
    cw_world_options world;
} cw_run_options;

typedef struct {
    cw_run_options *options; // with its defaults filled in, and `ticks` in place of `seconds`
    cw_sources *sources;
    const cw_source_file *scenario;
    cw_service *service;
    cw_hosted *world;
} cw_run_job;

// Each returns the exit status, and leaves the outputs to be closed.
int cw_run_once(cw_run_job *job);
int cw_run_capacity(cw_run_job *job);

// Starts the job's scenario, or a variant of it, with the seed of the options. Reports failures.
cw_hosted *cw_run_start(const cw_run_job *job, const cJSON *scenario);
// To the nearest tick, and at least one if positive.
int64_t cw_run_ticks(const cw_run_job *job, double seconds);
void cw_print_run(const cw_run_summary *run, bool json);
