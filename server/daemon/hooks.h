// The parts of a running daemon, and the host hooks through which its service reaches them.
#pragma once

#include "server/daemon/status_line.h"
#include "server/fleet/node.h"
#include "server/http/metrics.h"
#include "server/net/network.h"
#include "server/sim/reloader.h"
#include "server/storage/input_writer.h"

typedef struct cw_daemon cw_daemon;

// The `user` of one view's hooks, or of the root's.
typedef struct {
    cw_daemon *daemon;
    cw_input_writer inputs;
    uint64_t last_epoch;
} cw_view_host;

struct cw_daemon {
    const cw_config *config;
    cw_service *service;
    cw_view_host root_host;
    cw_simulation *simulation;
    cw_network *network;
    cw_logs *logs;                 // NULL without --data or --store
    cw_node *node;                 // NULL without --store; the logs own it
    cw_recording *recording;       // NULL without --record
    cw_reloader *reloader;         // NULL without --watch
    cw_background_pool *snapshots; // see rewind_buffer.h
    bool recovered;                // the store had something
    bool started;                  // so the service is in the store
    // These two belong to whoever holds the library.
    cw_file_digests digests;
    cw_brain_files brain_files; // empty without logs or --watch
    cw_status_totals status;
};

// Completes the service's host, and adopts the worlds that it has so far: each gets a new epoch.
void cw_hooks_install(cw_daemon *daemon);
cw_view_source cw_hooks_views(cw_daemon *daemon);
// For cw_brain_files; `daemon` is a cw_daemon.
void cw_hooks_store_digests(void *daemon);
// These two are for cw_http_options; `daemon` is a cw_daemon.
const char *cw_hooks_unready(void *daemon);
void cw_hooks_take_metrics(void *daemon, cw_metrics *metrics);
