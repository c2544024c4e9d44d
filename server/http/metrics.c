#include "server/http/metrics.h"

#include "server/net/connection.h"
#include "server/os/memory_use.h"
#include "server/os/system.h"
#include "service/summary.h"
#include "wire/values.h"

static void take_world(cw_world_metrics *metrics, const cw_world_summary *hosted) {
    cw_world_stats stats = hosted->stats;
    *metrics = (cw_world_metrics){.serial = hosted->serial,
                                  .overrun_report = hosted->overrun_report,
                                  .agents = hosted->agents,
                                  .overruns = hosted->overruns,
                                  .searches_waiting = stats.searches_waiting,
                                  .searches_long = stats.searches_long,
                                  .total = stats.total,
                                  .tick_time = cw_bands_of(hosted->tick_time)};
    memcpy(metrics->phase_nanoseconds, stats.phase_nanoseconds, sizeof stats.phase_nanoseconds);
    memcpy(metrics->name, hosted->name, strnlen(hosted->name, CW_LONGEST_ID));
}

void cw_metrics_take(cw_metrics *metrics, const cw_service *service) {
    const cw_service_stats *stats = &service->root->stats;
    cw_histogram request_times = cw_service_request_times(service);
    metrics->uptime = cw_service_now(service) - service->started;
    metrics->memory_limit = service->options.limits.memory_bytes;
    metrics->errors = stats->errors;
    metrics->notifications = stats->notifications;
    metrics->brains = stats->brains;
    metrics->sessions = stats->sessions;
    metrics->sessions_opened = stats->sessions_opened;
    metrics->sessions_dropped = stats->sessions_dropped;
    metrics->subscriptions = stats->subscriptions;
    metrics->background_jobs = stats->background_jobs;
    metrics->requests = stats->requests;
    metrics->request_time = cw_bands_of(&request_times);
    metrics->worlds.count = 0;
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *summary = NULL; (summary = cw_summaries_next(&worlds));) {
        cw_world_metrics world;
        take_world(&world, summary);
        CW_PUSH(metrics->worlds, world);
    }
    cw_summaries_close(&worlds);
}

void cw_metrics_free(cw_metrics *metrics) {
    CW_FREE_VECTOR(metrics->worlds);
}

// Prometheus's convention: the name tells the type.
static cw_metric begin(cw_writer *text, const char *name, const char *help) {
    const char *ending = strrchr(name, '_');
    return cw_metric_begin(text, name, strcmp(ending, "_total") == 0 ? "counter" : "gauge", help);
}

static void write_count(cw_writer *text, const char *name, uint64_t count, const char *help) {
    cw_metric metric = begin(text, name, help);
    cw_metric_count(&metric, count);
}

static void write_process(cw_writer *text, const cw_metrics *metrics) {
    cw_metric metric = begin(text, "clockwork_build_info", "Always 1; the label has the release.");
    metric.label = "version";
    metric.value = CLOCKWORK_VERSION;
    cw_metric_count(&metric, 1);
    metric = begin(text, "clockwork_uptime_seconds", "Time since the daemon started.");
    cw_metric_seconds(&metric, metrics->uptime);
    metric = begin(text, "process_cpu_seconds_total", "Processor time of all threads.");
    cw_metric_seconds(&metric, cw_cpu_nanoseconds());
    write_count(text, "clockwork_peak_resident_bytes", cw_peak_resident_bytes(),
                "The largest resident memory so far.");
    write_count(text, "clockwork_memory_limit_bytes", metrics->memory_limit,
                "limits.memory_bytes.");
}

static void write_allocator(cw_writer *text) {
    static const char *const figures[][3] = {
        {"stats.allocated", "clockwork_jemalloc_allocated_bytes", "Memory that is in use."},
        {"stats.active", "clockwork_jemalloc_active_bytes", "Pages that hold memory in use."},
        {"stats.resident", "clockwork_jemalloc_resident_bytes", "At most this is resident."},
        {"stats.mapped", "clockwork_jemalloc_mapped_bytes", "Memory that is mapped."},
    };
    bool linked = cw_allocator_refresh();
    for (size_t i = 0; linked && i < CW_COUNT_OF(figures); i++) {
        write_count(text, figures[i][1], cw_allocator_figure(figures[i][0]), figures[i][2]);
    }
}

static void write_service(cw_writer *text, const cw_metrics *metrics) {
    cw_metric metric = cw_metric_begin(text, "clockwork_request_duration_seconds", "histogram",
                                       "Time to run a request, without its wait in the queue.");
    cw_metric_histogram(&metric, &metrics->request_time);
    write_count(text, "clockwork_requests_total", metrics->requests, "Requests run.");
    write_count(text, "clockwork_request_errors_total", metrics->errors, "Requests that failed.");
    write_count(text, "clockwork_notifications_total", metrics->notifications,
                "Notifications sent.");
    write_count(text, "clockwork_subscriptions", metrics->subscriptions, "Live subscriptions.");
    write_count(text, "clockwork_background_jobs", metrics->background_jobs,
                "Requested searches and saves that are waiting or running.");
    write_count(text, "clockwork_brains", metrics->brains, "Brains in the library.");
    write_count(text, "clockwork_connections", metrics->sessions,
                "Open JSON-RPC connections, over TCP or WebSocket.");
    write_count(text, "clockwork_connections_opened_total", metrics->sessions_opened,
                "JSON-RPC connections opened.");
    write_count(text, "clockwork_connections_dropped_total", metrics->sessions_dropped,
                "Subscribers closed for falling behind.");
}

static void write_journal(cw_writer *text, const cw_metrics *metrics) {
    write_count(text, "clockwork_journal_bytes", metrics->journal_bytes, "The journal's size.");
    write_count(text, "clockwork_journal_checkpoints_total", metrics->journal_checkpoints,
                "Checkpoints that replaced the journal.");
    write_count(text, "clockwork_journal_full", metrics->journal_full,
                "1 while changes are refused for lack of disk space.");
}

static void write_node(cw_writer *text, const cw_metrics *metrics) {
    write_count(text, "clockwork_store_available", metrics->store_available,
                "1 while this node can commit changes.");
    write_count(text, "clockwork_store_commits_total", metrics->store_commits,
                "Groups of inputs that it has committed.");
    write_count(text, "clockwork_store_written_bytes_total", metrics->store_bytes,
                "Of inputs and checkpoints, compressed.");
    write_count(text, "clockwork_worlds_taken_total", metrics->worlds_taken,
                "Worlds that came to this node.");
    write_count(text, "clockwork_worlds_given_total", metrics->worlds_given,
                "Worlds that it handed to others.");
    write_count(text, "clockwork_node_fenced_total", metrics->times_fenced,
                "Times that it was taken for dead.");
}

static void write_network(cw_writer *text, const cw_network *network) {
    uint64_t unsent = 0;
    uint64_t paused = 0;
    for (const cw_connection *next = LIST_FIRST(&network->connections); next;
         next = LIST_NEXT(next, entry)) {
        unsent += next->closed ? 0 : cw_mailbox_unsent(next->mailbox);
        paused += !next->closed && next->paused;
    }
    write_count(text, "clockwork_connections_refused_total", network->refused,
                "Connections turned away, at the limit or for lack of descriptors.");
    write_count(text, "clockwork_connections_paused", paused,
                "Connections that are not being read, because their queue of requests is full.");
    write_count(text, "clockwork_reads_paused_total", network->pauses,
                "Times that a connection's queue of requests became full.");
    write_count(text, "clockwork_output_queue_bytes", unsent,
                "Replies and notifications that wait for their sockets.");
    write_count(text, "clockwork_read_bytes_total", network->bytes_read, "JSON-RPC bytes read.");
    write_count(text, "clockwork_written_bytes_total", network->bytes_written,
                "JSON-RPC bytes written.");
}

static const char *plan_status(int index) {
    return cw_plan_status_text((cw_plan_status)index);
}

static const char *action_result(int index) {
    return cw_result_name((cw_result)index);
}

static const char *phase(int index) {
    return cw_phase_names[index];
}

// A member of cw_world_metrics; with a label, the items `first` to `last` of an array.
typedef struct {
    const char *name;
    size_t offset;
    const char *help, *label;
    const char *(*value)(int index);
    int first, last;
    bool nanoseconds;
} world_figure;

#define FIGURE(metric, member, ...)                                                                \
    { .name = metric, .offset = offsetof(cw_world_metrics, member), .help = __VA_ARGS__ }

static const world_figure world_figures[] = {
    FIGURE("clockwork_agents", agents, "Agents."),
    FIGURE("clockwork_tick_overruns_total", overruns, "Deadlines that a real-time world missed."),
    FIGURE("clockwork_last_tick_phase_seconds", phase_nanoseconds, "The last tick's time by phase.",
           "phase", phase, 0, CW_PHASES - 1, true),
    FIGURE("clockwork_thinks_total", total.thinks, "Times that an agent thought."),
    FIGURE("clockwork_searches_total", total.searches, "Plan searches, cache hits included."),
    FIGURE("clockwork_plan_cache_hits_total", total.cache_hits,
           "Searches that the plan cache answered."),
    FIGURE("clockwork_search_work_total", total.search_work,
           "Search work, in the units of plan_budget."),
    FIGURE("clockwork_searches_waiting", searches_waiting, "Searches queued for a first slice."),
    FIGURE("clockwork_searches_long", searches_long, "Searches that outlasted their first slice."),
    FIGURE("clockwork_plans_total", total.plans, "Outcomes of planning.", "status", plan_status,
           CW_PLAN_FOUND, CW_PLAN_BUDGET),
    FIGURE("clockwork_actions_started_total", total.actions_started, "Actions started."),
    FIGURE("clockwork_actions_ended_total", total.actions_ended, "Actions ended.", "result",
           action_result, CW_DONE, CW_TIMEOUT),
    FIGURE("clockwork_transitions_total", total.transitions, "Transitions that machines took."),
    FIGURE("clockwork_chains_capped_total", total.chains_capped,
           "Chains of transitions that limits.chain cut short."),
    FIGURE("clockwork_sends_dropped_total", total.sends_dropped,
           "Events between agents that limits.sends dropped."),
};

// A sum has no name.
static const char *label_of(const cw_world_metrics *world) {
    return world->name[0] ? world->name : NULL;
}

static void write_figure(cw_metric metric, const world_figure *figure,
                         const cw_world_metrics *world) {
    const uint64_t *values = (const uint64_t *)((const char *)world + figure->offset);
    metric.world = label_of(world);
    metric.label = figure->label;
    for (int index = figure->first; index <= figure->last; index++) {
        metric.value = figure->label ? figure->value(index) : NULL;
        (figure->nanoseconds ? cw_metric_seconds : cw_metric_count)(&metric, values[index]);
    }
}

static void write_worlds(cw_writer *text, const cw_world_metrics *worlds, size_t count) {
    cw_metric metric =
        cw_metric_begin(text, "clockwork_tick_duration_seconds", "histogram", "Time of a tick.");
    for (size_t i = 0; i < count; i++) {
        metric.world = label_of(&worlds[i]);
        cw_metric_histogram(&metric, &worlds[i].tick_time);
    }
    for (size_t figure = 0; figure < CW_COUNT_OF(world_figures); figure++) {
        metric = begin(text, world_figures[figure].name, world_figures[figure].help);
        for (size_t i = 0; i < count; i++) {
            write_figure(metric, &world_figures[figure], &worlds[i]);
        }
    }
}

static void write_overrunning(cw_writer *text, const cw_world_metrics_list *worlds) {
    cw_metric metric = begin(text, "clockwork_world_overrunning",
                             "1 for a world that keeps overrunning, with what costs most in it.");
    metric.label = "brain";
    metric.second_label = "query";
    for (size_t i = 0; i < worlds->count; i++) {
        const cw_overrun_report *report = &worlds->items[i].overrun_report;
        if (report->overrunning) {
            metric.world = worlds->items[i].name;
            metric.value = report->brain;
            metric.second_value = report->query;
            cw_metric_count(&metric, 1);
        }
    }
}

void cw_metrics_write(cw_writer *text, const cw_metrics *metrics, const cw_network *network,
                      const cw_world_metrics_list *worlds, const cw_world_metrics *sum) {
    write_process(text, metrics);
    write_allocator(text);
    write_service(text, metrics);
    if (metrics->has_journal) {
        write_journal(text, metrics);
    }
    if (metrics->is_node) {
        write_node(text, metrics);
    }
    write_network(text, network);
    write_count(text, "clockwork_worlds", worlds->count, "Worlds.");
    write_overrunning(text, worlds);
    write_worlds(text, sum ? sum : worlds->items, sum ? 1 : worlds->count);
}
