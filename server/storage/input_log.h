// Turns what changes a service into records for the journal and the recording, and decides when the
// journal gets a checkpoint. Call it with the simulation lock. Most functions implement the
// service's hooks of the same names.
#pragma once

#include "server/config/config.h"
#include "server/storage/journal.h"
#include "server/storage/recording.h"

// Set the first three; the rest start as zero. It owns neither file.
typedef struct {
    const cw_config *config;
    const cw_service *service;
    const cw_file_digests *digests;
    cw_journal *journal;     // may be NULL
    cw_recording *recording; // may be NULL

    // The request that is running, and what it took from outside the service.
    cw_writer request, draws, save;
    bool in_request;
    bool journaled; // it is a deletion, which the journal has already
    cw_writer records;
    uint64_t started;     // the running request or tick
    uint64_t work, bytes; // since the last checkpoint

    // For a full disk.
    bool refusing;
    bool behind;   // real-time worlds have ticked meanwhile
    bool outdated; // no checkpoint has been written since the start, so no input can follow one
    bool shrunk;   // a world has been deleted since the last try at a checkpoint
    uint64_t failed_at, failure_took; // that try
    cw_error failure;
} cw_input_log;

// Starts on the journal, with a checkpoint. If that fails, changes are refused until one succeeds.
bool cw_input_log_open_journal(cw_input_log *input_log, cw_journal *journal, cw_error *error);
void cw_input_log_free(cw_input_log *input_log);

bool cw_input_log_before_write(cw_input_log *input_log, const char *request, size_t length,
                               cw_error *error);
// An epoch or a date.
void cw_input_log_drew(cw_input_log *input_log, uint64_t word);
bool cw_input_log_read_save(cw_input_log *input_log, const char *bytes, size_t size,
                            cw_error *error);
void cw_input_log_after_write(cw_input_log *input_log, bool succeeded);
bool cw_input_log_before_tick(cw_input_log *input_log, const cw_hosted *world, cw_error *error);
void cw_input_log_after_tick(cw_input_log *input_log, const cw_hosted *world);
void cw_input_log_store_interest(cw_input_log *input_log, const cw_hosted *world);
void cw_input_log_store_digests(cw_input_log *input_log);
// Between requests and ticks: takes a checkpoint if one is due.
void cw_input_log_checkpoint_if_due(cw_input_log *input_log);
