#include "server/daemon/hooks.h"

#include "server/os/system.h"

static uint64_t draw_epoch(void *user) {
    cw_daemon *daemon = user;
    daemon->last_epoch = cw_entropy();
    cw_input_log_drew(&daemon->input_log, daemon->last_epoch);
    return daemon->last_epoch;
}

static int64_t read_date(void *user) {
    cw_daemon *daemon = user;
    int64_t date = cw_date();
    cw_input_log_drew(&daemon->input_log, (uint64_t)date);
    return date;
}

static void wake(void *user, void *mailbox) {
    (void)user;
    cw_mailbox_wake(mailbox);
}

static size_t unsent(void *user, void *mailbox) {
    (void)user;
    return cw_mailbox_unsent(mailbox);
}

static void start_background(void *user, cw_background *job) {
    const cw_daemon *daemon = user;
    cw_simulation_start_background(daemon->simulation, job);
}

// A world is added right after its epoch is drawn.
static void world_added(void *user, cw_hosted *world) {
    const cw_daemon *daemon = user;
    world->epoch = daemon->last_epoch;
    cw_simulation_world_added(daemon->simulation, world);
}

static void world_removed(void *user, cw_hosted *world) {
    const cw_daemon *daemon = user;
    cw_simulation_world_removed(daemon->simulation, world);
}

static cw_input_log *input_log_of(void *daemon) {
    return &((cw_daemon *)daemon)->input_log;
}

static bool before_write(void *user, const char *request, size_t length, cw_error *error) {
    return cw_input_log_before_write(input_log_of(user), request, length, error);
}

static void after_write(void *user, bool succeeded) {
    cw_daemon *daemon = user;
    cw_input_log_after_write(&daemon->input_log, succeeded);
    if (!daemon->config->watch) {
        cw_brain_files_after_request(&daemon->brain_files);
    }
}

static void after_subscribe(void *user, cw_hosted *world) {
    cw_input_log_store_interest(input_log_of(user), world);
}

static bool before_tick(void *user, cw_hosted *world, cw_error *error) {
    return cw_input_log_before_tick(input_log_of(user), world, error);
}

static void after_tick(void *user, cw_hosted *world) {
    cw_input_log_after_tick(input_log_of(user), world);
}

static bool write_save(void *user, const char *name, const void *bytes, size_t size,
                       cw_error *error) {
    const cw_daemon *daemon = user;
    return cw_data_dir_write_save(daemon->data_dir, name, bytes, size, error);
}

static bool read_save(void *user, const char *name, cw_writer *bytes, cw_error *error) {
    cw_daemon *daemon = user;
    size_t start = bytes->length;
    return cw_data_dir_read_save(daemon->data_dir, name, daemon->config->limits.save_bytes, bytes,
                                 error) &&
           cw_input_log_read_save(&daemon->input_log, bytes->bytes + start, bytes->length - start,
                                  error);
}

static void write_info(void *user, cw_writer *result) {
    const cw_config *config = ((const cw_daemon *)user)->config;
    cw_put_bool(result, "data", config->data != NULL);
    cw_put_bool(result, "fsync", config->fsync);
    cw_put_bool(result, "recording", config->record != NULL);
    cw_put_bool(result, "watch", config->watch);
}

static void write_stats(void *user, cw_writer *result) {
    const cw_daemon *daemon = user;
    cw_put_number(result, "cpu_seconds", (double)cw_cpu_nanoseconds() / (double)CW_SECOND);
    cw_put_integer(result, "peak_resident_bytes", (int64_t)cw_peak_resident_bytes());
    cw_put_object(result, "network");
    cw_network_put_stats(daemon->network, result);
    cw_write_end_object(result);
    if (daemon->input_log.journal) {
        cw_journal_stats journal = cw_journal_get_stats(daemon->input_log.journal);
        cw_put_object(result, "journal");
        cw_put_integer(result, "bytes", (int64_t)journal.bytes);
        cw_put_integer(result, "checkpoints", (int64_t)journal.checkpoints);
        cw_put_bool(result, "full", daemon->input_log.refusing);
        cw_write_end_object(result);
    }
}

void cw_hooks_take_metrics(void *daemon, cw_metrics *metrics) {
    const cw_input_log *input_log = input_log_of(daemon);
    cw_metrics_take(metrics, input_log->service);
    if (input_log->journal) {
        cw_journal_stats journal = cw_journal_get_stats(input_log->journal);
        metrics->has_journal = true;
        metrics->journal_bytes = journal.bytes;
        metrics->journal_checkpoints = journal.checkpoints;
        metrics->journal_full = input_log->refusing;
    }
}

void cw_hooks_install(cw_daemon *daemon) {
    cw_service *service = daemon->service;
    cw_service_host *host = &service->options.host;
    host->user = daemon;
    host->draw_epoch = draw_epoch;
    host->date = read_date;
    host->wake = wake;
    host->unsent = unsent;
    host->start_background = start_background;
    host->world_added = world_added;
    host->world_removed = world_removed;
    host->write_info = write_info;
    host->write_stats = write_stats;
    if (daemon->config->data || daemon->config->record) {
        host->before_write = before_write;
        host->after_write = after_write;
        host->after_subscribe = after_subscribe;
        host->before_tick = before_tick;
        host->after_tick = after_tick;
    }
    if (daemon->data_dir) {
        host->write_save = write_save;
        host->read_save = read_save;
    }
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_world_set_epoch(service->worlds.items[i]->world, draw_epoch(daemon));
        world_added(daemon, service->worlds.items[i]);
    }
}
