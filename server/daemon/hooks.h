// The parts of a running daemon, and the host hooks through which its service reaches them.
#pragma once

#include "server/daemon/status_line.h"
#include "server/http/metrics.h"
#include "server/net/network.h"
#include "server/sim/reloader.h"
#include "server/storage/data_dir.h"
#include "server/storage/input_log.h"

typedef struct {
    const cw_config *config;
    cw_service *service;
    cw_simulation *simulation;
    cw_network *network;
    cw_data_dir *data_dir;    // NULL without --data
    cw_reloader *reloader;    // NULL without --watch
    cw_journal_end recovered; // zero if nothing was
    cw_file_digests digests;
    cw_brain_files brain_files; // empty without --data or --watch
    cw_input_log input_log;
    cw_status_totals status;
    uint64_t last_epoch;
} cw_daemon;

// Completes the service's host, and adopts the worlds that it has so far: each gets a new epoch and
// its place in the schedule.
void cw_hooks_install(cw_daemon *daemon);
// For cw_http_options; `daemon` is a cw_daemon.
void cw_hooks_take_metrics(void *daemon, cw_metrics *metrics);
