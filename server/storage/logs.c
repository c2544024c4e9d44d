#include "server/storage/logs.h"

#include "server/os/log.h"
#include "server/storage/checkpoint.h"
#include "service/copies.h"

enum {
    // Room for the rest of a record: a tick's world, or a request's counts and draws.
    RECORD_SLACK = 1024,
    // Each holds a copy of its world.
    CHECKPOINTS_AT_ONCE = 2,
    // They mostly wait for the store.
    THREADS_AT_START_AND_STOP = 8,
    // After a failed checkpoint, a request causes another try only once this many times its
    // duration has passed. Without a request, the wait is RETRY_SECONDS.
    RETRY_FACTOR = 10,
    RETRY_SECONDS = 5,
};

// Of checkpoint_seconds. The games of a dead node have waited for its lease already.
static const double FLEET_SHARE = 0.25;

static const char *place_of(const cw_log *log) {
    return log->stored ? log->logs->store->call->place(log->stored) : log->world;
}

static void set_refusing(cw_log *log, bool refusing) {
    if (log->refusing != refusing) {
        log->refusing = refusing;
        log->logs->refusing += refusing ? 1 : UINT64_MAX;
    }
}

cw_log *cw_log_open(cw_logs *logs, const char *world, cw_store_log *stored) {
    cw_log *log = cw_allocate(1, sizeof *log);
    log->logs = logs;
    log->world = world ? cw_copy_text(world) : NULL;
    log->stored = stored;
    log->outdated = true;
    cw_monitor_enter(&logs->monitor);
    LIST_INSERT_HEAD(&logs->all, log, entry);
    logs->count++;
    cw_monitor_leave(&logs->monitor);
    return log;
}

static void await_writing(cw_log *log) {
    cw_monitor_enter(&log->logs->monitor);
    while (log->state == CW_CHECKPOINT_WRITING) {
        cw_monitor_wait(&log->logs->monitor, CW_NEVER);
    }
    cw_monitor_leave(&log->logs->monitor);
}

// A checkpoint on its way to the store, and what it replaces.
typedef struct {
    cw_log *log;
    cw_checkpoint *checkpoint;
    uint64_t mark, work, bytes;
} checkpoint_job;

static void forget_inputs(cw_log *log, uint64_t work, uint64_t bytes, uint64_t checkpoint_bytes) {
    cw_logs *logs = log->logs;
    log->work -= work;
    logs->work -= work;
    log->bytes -= bytes;
    logs->bytes -= bytes;
    logs->checkpoint_bytes +=
        checkpoint_bytes - atomic_exchange(&log->checkpoint_bytes, checkpoint_bytes);
}

static void free_log(cw_log *log) {
    cw_logs *logs = log->logs;
    cw_monitor_enter(&logs->monitor);
    LIST_REMOVE(log, entry);
    logs->count--;
    cw_monitor_leave(&logs->monitor);
    forget_inputs(log, log->work, log->bytes, 0);
    set_refusing(log, false);
    free(log->failure);
    free(log->world);
    free(log);
}

bool cw_log_remove(cw_log *log, uint64_t *ticket, cw_error *error) {
    cw_logs *logs = log->logs;
    await_writing(log);
    if (log->stored && !logs->store->call->remove(log->stored, ticket, error)) {
        return false;
    }
    logs->removals++;
    free_log(log);
    return true;
}

void cw_log_close(cw_log *log) {
    await_writing(log);
    if (log->stored) {
        log->logs->store->call->close_log(log->stored);
    }
    free_log(log);
}

static checkpoint_job take_checkpoint(cw_log *log, const cw_service *service) {
    cw_checkpoint *checkpoint = cw_checkpoint_begin(&service->options.limits);
    const cw_hosted *world = log->world ? cw_service_world(service, log->world, NULL) : NULL;
    if (world && !cw_has_room_to_copy(service, world, CHECKPOINTS_AT_ONCE)) {
        cw_checkpoint_add_encoded_world(checkpoint, world);
    } else if (world) {
        cw_checkpoint_add_world(checkpoint, world, service->options.host.parallel);
    } else if (!log->world) {
        cw_checkpoint_add_library(checkpoint, service, log->logs->digests);
    }
    uint64_t mark = log->stored ? log->logs->store->call->mark(log->stored) : 0;
    return (checkpoint_job){log, checkpoint, mark, log->work, log->bytes};
}

static bool write_checkpoint(const checkpoint_job *job, cw_error *error) {
    cw_log *log = job->log;
    cw_store *store = log->logs->store;
    cw_writer records = {0};
    bool done = cw_checkpoint_encode(job->checkpoint, &records, error);
    if (done && log->stored) {
        done = store->call->checkpoint(log->stored, &records, job->mark, error);
    } else if (done) {
        log->stored = store->call->create(store, log->world, &records, error);
        done = log->stored != NULL;
    }
    if (done) {
        forget_inputs(log, job->work, job->bytes, records.length);
        log->logs->checkpoints++;
    }
    cw_writer_free(&records);
    return done;
}

bool cw_log_checkpoint(cw_log *log, const cw_service *service, cw_error *error) {
    await_writing(log);
    uint64_t start = cw_now();
    log->removals_seen = log->logs->removals;
    checkpoint_job job = take_checkpoint(log, service);
    if (!write_checkpoint(&job, error)) {
        log->failure = log->failure ? log->failure : cw_allocate(1, sizeof *log->failure);
        *log->failure = *error;
        log->retry_at = cw_now() + RETRY_FACTOR * (cw_now() - start);
        set_refusing(log, log->refusing || log->outdated);
        return false;
    }
    if (log->refusing) {
        cw_log_line(CW_LOG_INFO, "%s: the journal has room again", place_of(log));
    }
    set_refusing(log, false);
    log->outdated = log->behind = false;
    return true;
}

cw_log *cw_log_create(cw_logs *logs, const char *world, const cw_service *service,
                      cw_error *error) {
    cw_log *log = cw_log_open(logs, world, NULL);
    if (!cw_log_checkpoint(log, service, error)) {
        free_log(log);
        return NULL;
    }
    return log;
}

void cw_log_retry(cw_log *log, const cw_service *service) {
    cw_error error;
    if (log->outdated && (log->removals_seen != log->logs->removals || cw_now() >= log->retry_at)) {
        cw_log_checkpoint(log, service, &error);
    }
}

// Brings the log up to the tick that its world has reached.
static void catch_up(cw_log *log, const cw_service *service) {
    cw_store *store = log->logs->store;
    cw_hosted *world = cw_service_world(service, log->world, NULL);
    cw_writer record = {0};
    cw_record_write_progress(&record, CW_RECORD_TICK, world->name,
                             (uint64_t)cw_world_tick(world->world));
    world->ticket = store->call->append(store, &(cw_store_write){log->stored, &record}, 1);
    cw_log_count(log, record.length, 0);
    cw_writer_free(&record);
    log->behind = false;
}

bool cw_log_reserve(cw_log *log, const cw_service *service, size_t bytes, cw_error *error) {
    const cw_store_functions *call = log->logs->store->call;
    bool room = log->outdated
                    ? cw_fail(error, CW_INTERNAL, "cannot write the journal: %s",
                              log->failure ? log->failure->message : "it has no checkpoint")
                    : call->reserve(log->stored, bytes + RECORD_SLACK, error);
    if (room && log->behind) {
        catch_up(log, service);
        room = call->reserve(log->stored, bytes + RECORD_SLACK, error);
    }
    if (!room && !log->logs->refusing) {
        cw_log_line(CW_LOG_ERROR, "%s; changes are refused until there is room", error->message);
    }
    set_refusing(log, !room);
    return room;
}

// `log` is NULL if it has gone.
static void end_checkpoint(cw_logs *logs, cw_log *log, bool done) {
    cw_monitor_enter(&logs->monitor);
    if (log) {
        log->state = CW_CHECKPOINT_NONE;
        log->next_checkpoint = done ? 0 : cw_now() + RETRY_SECONDS * CW_SECOND;
    }
    logs->checkpointing--;
    cw_monitor_wake(&logs->monitor);
    cw_monitor_leave(&logs->monitor);
}

static void write_in_background(void *argument) {
    checkpoint_job *job = argument;
    cw_error error;
    bool done = write_checkpoint(job, &error);
    if (done) {
        cw_log_line(CW_LOG_DEBUG, "%s: made a checkpoint", place_of(job->log));
    } else {
        cw_log_line(CW_LOG_ERROR, "%s: no checkpoint was made: %s", place_of(job->log),
                    error.message);
    }
    end_checkpoint(job->log->logs, job->log, done);
    free(job);
}

// The world may have been deleted since this was posted, and made again.
static void checkpoint_in_turn(void *argument, cw_service *view) {
    cw_logs *logs = argument;
    cw_log *log = view->worlds.count ? view->worlds.items[0]->user : NULL;
    log = view->holds_library ? logs->library : log;
    cw_monitor_enter(&logs->monitor);
    log = log && log->state == CW_CHECKPOINT_POSTED ? log : NULL;
    if (log && !log->outdated) {
        log->state = CW_CHECKPOINT_WRITING;
    }
    cw_monitor_leave(&logs->monitor);
    cw_error error;
    if (!log || log->outdated) {
        end_checkpoint(logs, log, log && cw_log_checkpoint(log, view, &error));
        return;
    }
    checkpoint_job *job = cw_allocate(1, sizeof *job);
    *job = take_checkpoint(log, view);
    cw_background_pool_submit(logs->background, write_in_background, job);
}

// The limits are for all logs together, since a restart replays them all. Once one is passed, the
// logs with more than the mean get checkpoints.
static bool is_due(const cw_log *log) {
    const cw_logs *logs = log->logs;
    uint64_t work = logs->work;
    uint64_t bytes = logs->bytes;
    double seconds = logs->config->checkpoint_seconds * (logs->config->store ? FLEET_SHARE : 1);
    bool slow = (double)work >= seconds * (double)CW_SECOND && log->work * logs->count >= work;
    bool large =
        bytes >= (uint64_t)logs->config->checkpoint_bytes && log->bytes * logs->count >= bytes;
    return slow || large || (log->refusing && (log->bytes || log->outdated)); // it may make room
}

// Under the monitor, so the scheduler's own is entered after it.
static void post_if_idle(cw_log *log) {
    cw_logs *logs = log->logs;
    if (!logs->post || log->state != CW_CHECKPOINT_NONE ||
        logs->checkpointing == CHECKPOINTS_AT_ONCE || cw_now() < log->next_checkpoint) {
        return;
    }
    const char *name = log->world;
    log->state = CW_CHECKPOINT_POSTED;
    logs->checkpointing++;
    logs->post(logs->post_user,
               &(cw_hold_set){.worlds = {.items = &name, .count = name != NULL}, .library = !name},
               checkpoint_in_turn, logs);
}

void cw_log_count(cw_log *log, size_t bytes, uint64_t nanoseconds) {
    cw_logs *logs = log->logs;
    log->bytes += bytes;
    log->work += nanoseconds;
    logs->bytes += bytes;
    logs->work += nanoseconds;
    if (is_due(log)) {
        cw_monitor_enter(&logs->monitor);
        post_if_idle(log);
        cw_monitor_leave(&logs->monitor);
    }
}

void cw_logs_sweep(cw_logs *logs) {
    cw_monitor_enter(&logs->monitor);
    for (cw_log *log = LIST_FIRST(&logs->all); log; log = LIST_NEXT(log, entry)) {
        if (is_due(log)) {
            post_if_idle(log);
        }
    }
    cw_monitor_leave(&logs->monitor);
}

typedef struct {
    cw_log *log;
    const cw_service *service;
    bool twice, done;
    cw_error error;
} waited_checkpoint;

// A store need not have committed a log that it has only created.
static void make_waited_checkpoint(void *argument) {
    waited_checkpoint *job = argument;
    job->done = cw_log_checkpoint(job->log, job->service, &job->error) &&
                (!job->twice || cw_log_checkpoint(job->log, job->service, &job->error));
}

static uint32_t threads_with_room(const cw_service *service) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        if (!cw_has_room_to_copy(service, service->worlds.items[i], THREADS_AT_START_AND_STOP)) {
            return 1;
        }
    }
    return THREADS_AT_START_AND_STOP;
}

// The library's comes last. If its log has the only copy of some worlds, it waits for theirs.
static bool checkpoint_all(cw_logs *logs, const cw_service *service, bool changed_only,
                           cw_error *error) {
    cw_background_pool *pool =
        cw_background_pool_create("cw-checkpoint", threads_with_room(service));
    size_t count = service->worlds.count;
    waited_checkpoint *jobs = cw_allocate(count + 1, sizeof *jobs);
    for (size_t i = 0; i <= count; i++) {
        cw_log *log = i < count ? service->worlds.items[i]->user : logs->library;
        bool unchanged = changed_only && !log->bytes && !log->outdated && !log->behind;
        jobs[i] = (waited_checkpoint){log, service, !log->stored, .done = unchanged};
        if (i < count && !unchanged) {
            cw_background_pool_submit(pool, make_waited_checkpoint, &jobs[i]);
        }
    }
    cw_background_pool_destroy(pool);
    bool done = true;
    for (size_t i = 0; i <= count; i++) {
        if (i == count && !jobs[i].done && (done || !logs->library_has_worlds)) {
            make_waited_checkpoint(&jobs[i]);
        }
        if (done && !jobs[i].done) {
            done = cw_fail(error, jobs[i].error.code, "%s: %s", place_of(jobs[i].log),
                           jobs[i].error.message);
        }
    }
    free(jobs);
    return done;
}

bool cw_logs_begin(cw_logs *logs, cw_service *service, cw_error *error) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_hosted *world = service->worlds.items[i];
        world->user = world->user ? world->user : cw_log_open(logs, world->name, NULL);
    }
    return checkpoint_all(logs, service, false, error);
}

cw_logs *cw_logs_create(cw_store *store, const cw_config *config, const cw_file_digests *digests) {
    cw_logs *logs = cw_allocate(1, sizeof *logs);
    logs->store = store;
    logs->config = config;
    logs->digests = digests;
    logs->background = cw_background_pool_create("cw-checkpoint", CHECKPOINTS_AT_ONCE);
    cw_monitor_init(&logs->monitor);
    return logs;
}

bool cw_logs_close(cw_logs *logs, cw_service *service, cw_error *error) {
    cw_background_pool_destroy(logs->background);
    bool done = !service || checkpoint_all(logs, service, true, error);
    while (!LIST_EMPTY(&logs->all)) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): closing a log takes it off the list
        cw_log_close(LIST_FIRST(&logs->all));
    }
    logs->store->call->close(logs->store);
    cw_monitor_free(&logs->monitor);
    free(logs);
    return done;
}
