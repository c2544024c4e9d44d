// The daemon's figures in Prometheus's text format. A runner copies them from the summaries, which
// is quick, and written out on the network thread.
#pragma once

#include "server/http/prometheus.h"
#include "server/net/network.h"

typedef struct {
    char name[CW_LONGEST_ID + 1];
    uint64_t serial;
    cw_overrun_report overrun_report;
    uint64_t agents, overruns, searches_waiting, searches_long;
    cw_world_counters total;
    uint64_t phase_nanoseconds[CW_PHASES];
    cw_bands tick_time;
} cw_world_metrics;

typedef CW_VECTOR(cw_world_metrics) cw_world_metrics_list;

// Empty when zeroed.
typedef struct {
    uint64_t uptime, requests, errors, notifications, brains;
    uint64_t sessions, sessions_opened, sessions_dropped, subscriptions, background_jobs;
    cw_bands request_time;
    bool has_journal, journal_full;
    uint64_t journal_bytes, journal_checkpoints;
    bool is_node, store_available;
    uint64_t store_commits, store_bytes, worlds_taken, worlds_given, times_fenced;
    uint64_t memory_limit;
    cw_world_metrics_list worlds; // by name
} cw_metrics;

// From any thread. Fills in all but the journal's and the node's figures.
void cw_metrics_take(cw_metrics *metrics, const cw_service *service);
// On the network thread. Adds the figures of the network, the process and the allocator. Of the
// worlds it writes these, or if there is a `sum` that instead.
void cw_metrics_write(cw_writer *text, const cw_metrics *metrics, const cw_network *network,
                      const cw_world_metrics_list *worlds, const cw_world_metrics *sum);
void cw_metrics_free(cw_metrics *metrics);
