// Plays a log or a recording into an empty service: its checkpoint, then its inputs, under the
// limits and with the run tokens that they had.
#pragma once

#include "server/config/file_digests.h"
#include "server/storage/record.h"
#include "server/storage/source_cache.h"

typedef struct {
    // Go on past an input that fails or a hash that differs, as recovery must.
    bool persist;
    // With `stop`, ends as soon as that world, or any if it is NULL, has reached the tick.
    bool stop;
    const char *world;
    int64_t tick;
    cw_file_digests *digests; // gets those of the file, unless it is NULL
    cw_source_cache *cache;   // may be NULL
} cw_replay_options;

typedef struct {
    uint64_t requests, ticks, hashes; // played, and compared
    bool other_simulation;            // it was written by a build that simulates differently
    uint64_t rematched_reports;       // see diverged_reports.h
    uint64_t differences;
    cw_error first_difference;
    bool stopped; // at the tick that was asked for
    bool ended;   // it has an END record
    cw_tail tail; // what could not be read, and was passed over
    size_t tail_offset, tail_size;
} cw_replay_report;

// Whether the worlds may not be as they were when the file was written.
bool cw_replay_may_have_diverged(const cw_replay_report *report);

// Fails when the checkpoint cannot be restored. The bytes may be anything.
bool cw_replay(const char *bytes, size_t size, cw_service *service,
               const cw_replay_options *options, cw_replay_report *report, cw_error *error);
bool cw_replay_file(const char *path, cw_service *service, const cw_replay_options *options,
                    cw_replay_report *report, cw_error *error);
