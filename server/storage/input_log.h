// Turns what changes a service into records for the journal and the recording, and decides when the
// journal gets a checkpoint. Call it with the simulation lock. Most functions implement the
// service's hooks of the same names.
#pragma once

#include "server/config/config.h"
#include "server/storage/journal.h"
#include "server/storage/recording.h"

// Set the first four; the rest start as zero. It owns neither file.
typedef struct {
    const cw_config *config;
    const cw_service *service;
    cw_journal *journal;     // may be NULL
    cw_recording *recording; // may be NULL

    // The request that is running, and what it took from outside the service.
    cw_writer request, epochs, save;
    bool in_request;
    cw_writer records;
    bool behind; // real-time worlds have ticked while the disk was full
    bool refusing;
    uint64_t started;     // the running request or tick
    uint64_t work, bytes; // since the last checkpoint
} cw_input_log;

void cw_input_log_free(cw_input_log *input_log);

bool cw_input_log_before_write(cw_input_log *input_log, const char *request, size_t length,
                               cw_error *error);
void cw_input_log_drew_epoch(cw_input_log *input_log, uint64_t epoch);
bool cw_input_log_read_save(cw_input_log *input_log, const char *bytes, size_t size,
                            cw_error *error);
void cw_input_log_after_write(cw_input_log *input_log, bool succeeded);
bool cw_input_log_before_tick(cw_input_log *input_log, const cw_hosted *world, cw_error *error);
void cw_input_log_after_tick(cw_input_log *input_log, const cw_hosted *world);
// Between requests and ticks: takes a checkpoint if one is due.
void cw_input_log_checkpoint_if_due(cw_input_log *input_log);
