#include "server/daemon/hooks.h"

#include "server/os/system.h"
#include "server/storage/rewind_buffer.h"

static cw_daemon *daemon_of(void *user) {
    return ((cw_view_host *)user)->daemon;
}

static cw_input_writer *inputs_of(void *user) {
    return &((cw_view_host *)user)->inputs;
}

static uint64_t draw_epoch(void *user) {
    cw_view_host *host = user;
    host->last_epoch = cw_entropy();
    cw_input_drew(&host->inputs, host->last_epoch);
    return host->last_epoch;
}

static int64_t read_date(void *user) {
    int64_t date = cw_date();
    cw_input_drew(inputs_of(user), (uint64_t)date);
    return date;
}

static void send_lines(void *user, void *mailbox, cw_writer *lines, uint64_t ticket) {
    (void)user;
    cw_mailbox_send(mailbox, lines, ticket);
}

static void wake(void *user, void *mailbox) {
    (void)user;
    cw_mailbox_wake(mailbox);
}

static size_t unsent(void *user, void *mailbox) {
    (void)user;
    return cw_mailbox_unsent(mailbox);
}

static void start_background(void *user, void *mailbox, cw_background *job) {
    (void)user;
    cw_mailbox_start_background(mailbox, job);
}

// A world is added right after its epoch is drawn.
static void world_added(void *user, cw_hosted *world) {
    world->epoch = ((const cw_view_host *)user)->last_epoch;
}

static bool before_write(void *user, const cw_change *change, cw_error *error) {
    return cw_input_before_write(inputs_of(user), change, error);
}

static bool reserve(void *user, size_t bytes, cw_error *error) {
    return cw_input_reserve(inputs_of(user), bytes, error);
}

static bool take_brain(void *user, const cw_brain *brain, cw_error *error) {
    return cw_input_take_brain(inputs_of(user), brain, error);
}

static bool take_level(void *user, const cw_level *level, cw_error *error) {
    return cw_input_take_level(inputs_of(user), level, error);
}

static void upgrade_world(void *user, cw_hosted *world, const cw_brain *brain,
                          const cw_renames *renames) {
    cw_input_upgrade_world(inputs_of(user), world, brain, renames);
}

static void set_world_level(void *user, cw_hosted *world, const cw_level *level) {
    cw_input_set_world_level(inputs_of(user), world, level);
}

static void after_write(void *user, bool succeeded) {
    cw_daemon *daemon = daemon_of(user);
    cw_service *view = inputs_of(user)->service;
    const char *new_world = inputs_of(user)->change.new_world;
    if (succeeded && new_world && daemon->node) {
        cw_node_describe_new_world(daemon->node, cw_service_world(view, new_world, NULL));
    }
    cw_input_after_write(inputs_of(user), succeeded);
    if (view->holds_library && !daemon->config->watch) {
        daemon->brain_files.service = view;
        cw_brain_files_after_request(&daemon->brain_files);
    }
}

void cw_hooks_store_digests(void *daemon) {
    const cw_daemon *running = daemon;
    if (running->started) {
        cw_input_store_digests(inputs_of(running->brain_files.service->options.host.user));
    }
}

static void after_subscribe(void *user, cw_hosted *world) {
    cw_input_store_interest(inputs_of(user), world);
}

static bool before_tick(void *user, cw_hosted *world, cw_error *error) {
    return cw_input_before_tick(inputs_of(user), world, error);
}

static void after_tick(void *user, cw_hosted *world) {
    cw_input_after_tick(inputs_of(user), world);
}

static bool write_save(void *user, const char *name, const void *bytes, size_t size,
                       cw_error *error) {
    cw_store *store = daemon_of(user)->logs->store;
    return store->call->write_save(store, name, bytes, size, error);
}

static bool read_save(void *user, const char *name, cw_writer *bytes, cw_error *error) {
    const cw_daemon *daemon = daemon_of(user);
    cw_store *store = daemon->logs->store;
    size_t start = bytes->length;
    return store->call->read_save(store, name, daemon->config->limits.save_bytes, bytes, error) &&
           cw_input_read_save(inputs_of(user), bytes->bytes + start, bytes->length - start, error);
}

static cw_rewind *open_rewind(void *user, const cw_hosted *world, int64_t tick) {
    return cw_rewind_open(world, inputs_of(user)->service, tick);
}

static bool take_save(void *user, const cw_writer *save, cw_error *error) {
    return cw_input_read_save(inputs_of(user), save->bytes, save->length, error);
}

static void write_info(void *user, cw_writer *result) {
    const cw_config *config = daemon_of(user)->config;
    cw_put_bool(result, "data", config->data || config->store);
    if (config->store) {
        cw_put_text(result, "node", cw_node_fleet(daemon_of(user)->node)->address);
    }
    cw_put_bool(result, "fsync", config->fsync || config->store);
    cw_put_bool(result, "recording", config->record != NULL);
    cw_put_bool(result, "watch", config->watch);
}

static void put_store(cw_writer *result, cw_node_counters counters) {
    cw_put_object(result, "store");
    cw_put_integer(result, "commits", (int64_t)counters.commits);
    cw_put_integer(result, "input_bytes", (int64_t)counters.input_bytes);
    cw_put_integer(result, "stored_input_bytes", (int64_t)counters.stored_input_bytes);
    cw_put_integer(result, "stored_checkpoint_bytes", (int64_t)counters.stored_checkpoint_bytes);
    cw_put_integer(result, "worlds_taken", (int64_t)counters.worlds_taken);
    cw_put_integer(result, "worlds_given", (int64_t)counters.worlds_given);
    cw_put_integer(result, "times_fenced", (int64_t)counters.times_fenced);
    cw_write_end_object(result);
}

static void write_stats(void *user, cw_writer *result) {
    const cw_daemon *daemon = daemon_of(user);
    cw_put_number(result, "cpu_seconds", (double)cw_cpu_nanoseconds() / (double)CW_SECOND);
    cw_put_integer(result, "peak_resident_bytes", (int64_t)cw_peak_resident_bytes());
    cw_put_object(result, "network");
    cw_network_put_stats(daemon->network, result);
    cw_write_end_object(result);
    const cw_logs *logs = daemon->logs;
    if (logs) {
        cw_put_object(result, "journal");
        cw_put_integer(result, "bytes", (int64_t)(logs->checkpoint_bytes + logs->bytes));
        cw_put_integer(result, "checkpoints", (int64_t)logs->checkpoints);
        cw_put_bool(result, "full", logs->refusing > 0);
        cw_write_end_object(result);
    }
    if (daemon->node) {
        put_store(result, cw_node_count(daemon->node));
    }
}

const char *cw_hooks_unready(void *daemon) {
    cw_node *node = ((const cw_daemon *)daemon)->node;
    return node ? cw_node_unready(node) : NULL;
}

static void take_node_metrics(cw_node *node, cw_metrics *metrics) {
    cw_error error;
    cw_node_counters counters = cw_node_count(node);
    metrics->is_node = true;
    metrics->store_available = cw_node_is_available(node, &error);
    metrics->store_commits = counters.commits;
    metrics->store_bytes = counters.stored_input_bytes + counters.stored_checkpoint_bytes;
    metrics->worlds_taken = counters.worlds_taken;
    metrics->worlds_given = counters.worlds_given;
    metrics->times_fenced = counters.times_fenced;
}

void cw_hooks_take_metrics(void *daemon, cw_metrics *metrics) {
    const cw_daemon *running = daemon;
    const cw_logs *logs = running->logs;
    cw_metrics_take(metrics, running->service);
    if (logs) {
        metrics->has_journal = true;
        metrics->journal_bytes = logs->checkpoint_bytes + logs->bytes;
        metrics->journal_checkpoints = logs->checkpoints;
        metrics->journal_full = logs->refusing > 0;
    }
    if (running->node) {
        take_node_metrics(running->node, metrics);
    }
}

static cw_service *open_view(void *user) {
    cw_daemon *daemon = user;
    cw_service *view = cw_view_open(daemon->service);
    cw_view_host *host = cw_allocate(1, sizeof *host);
    host->daemon = daemon;
    host->inputs = (cw_input_writer){.service = view,
                                     .logs = daemon->logs,
                                     .recording = daemon->recording,
                                     .snapshots = daemon->snapshots};
    view->options.host.user = host;
    return view;
}

static void close_view(void *user, cw_service *view) {
    (void)user;
    cw_input_writer_free(inputs_of(view->options.host.user));
    free(view->options.host.user);
    cw_view_close(view);
}

cw_view_source cw_hooks_views(cw_daemon *daemon) {
    return (cw_view_source){.open = open_view, .close = close_view, .user = daemon};
}

void cw_hooks_install(cw_daemon *daemon) {
    cw_service *service = daemon->service;
    cw_service_host *host = &service->options.host;
    daemon->root_host = (cw_view_host){.daemon = daemon};
    host->user = &daemon->root_host;
    host->draw_epoch = draw_epoch;
    host->date = read_date;
    host->send = send_lines;
    host->wake = wake;
    host->unsent = unsent;
    host->start_background = start_background;
    host->world_added = world_added;
    host->write_info = write_info;
    host->write_stats = write_stats;
    host->before_write = before_write;
    host->reserve = reserve;
    host->take_brain = take_brain;
    host->take_level = take_level;
    host->upgrade_world = upgrade_world;
    host->set_world_level = set_world_level;
    host->after_write = after_write;
    host->after_subscribe = after_subscribe;
    host->before_tick = before_tick;
    host->after_tick = after_tick;
    host->open_rewind = open_rewind;
    host->play_rewind = cw_rewind_play;
    host->close_rewind = cw_rewind_close;
    host->take_save = daemon->logs || daemon->config->record ? take_save : NULL;
    if (daemon->logs) {
        host->write_save = write_save;
        host->read_save = read_save;
    }
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_world_set_epoch(service->worlds.items[i]->world, draw_epoch(host->user));
        world_added(host->user, service->worlds.items[i]);
    }
}
