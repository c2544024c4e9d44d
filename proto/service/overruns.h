// Finds the worlds that keep missing their deadlines. Such a world is profiled, and then named in
// the log and in its summary with the brain and the query that cost most.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cw_service cw_service;
typedef struct cw_hosted cw_hosted;

enum { CW_CULPRIT_BYTES = 96 };

typedef struct {
    bool overrunning;
    char brain[CW_CULPRIT_BYTES], query[CW_CULPRIT_BYTES]; // each is empty if there is none
} cw_overrun_report;

// Zero at first.
typedef struct {
    cw_overrun_report report;
    bool profiling, logged;
    // Of the span of ticks that is being judged.
    uint32_t ticks, missed;
    uint64_t began, busy;
    uint64_t next_log;
} cw_overrun_watch;

// After each real-time tick, which ran between those times of the host's clock.
void cw_service_note_deadline(const cw_service *service, cw_hosted *world, bool met, uint64_t start,
                              uint64_t end);
