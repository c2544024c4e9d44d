#include "server/storage/recovery.h"

#include "server/os/log.h"

#include <inttypes.h>

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void log_replay(const char *place, const cw_replay_report *report) {
    if (report->tail == CW_TAIL_TORN) {
        cw_log_line(CW_LOG_WARN, "%s: dropped a torn tail of %zu bytes", place, report->tail_size);
    }
    if (report->tail == CW_TAIL_DAMAGED) {
        cw_log_line(CW_LOG_ERROR, "%s is damaged at byte %zu: dropped the %zu bytes from there on",
                    place, report->tail_offset, report->tail_size);
    }
    if (report->other_simulation && (report->requests || report->ticks)) {
        cw_log_line(CW_LOG_WARN,
                    "%s is from a build that simulates differently: the run may have diverged",
                    place);
    }
    if (report->rematched_reports) {
        cw_log_line(CW_LOG_WARN,
                    "%s: %" PRIu64
                    " reports were applied although their run tokens no longer match",
                    place, report->rematched_reports);
    }
    if (report->differences) {
        cw_log_line(CW_LOG_ERROR,
                    "%s: %" PRIu64 " inputs did not play as they once did; the first: %s", place,
                    report->differences, report->first_difference.message);
    }
}

// The log is about to be replaced. What follows damage may be worth having, and the build that
// wrote a log can still recover it exactly.
static bool keep_if_inexact(const cw_store *store, cw_store_log *stored,
                            const cw_replay_report *report, cw_error *error) {
    if (report->tail == CW_TAIL_DAMAGED) {
        return store->call->keep_copy(stored, "damaged", error) ||
               cw_fail(error, error->code, "it is damaged, and cannot be set aside: %s",
                       error->message);
    }
    if (cw_replay_may_have_diverged(report) && !store->call->keep_copy(stored, "diverged", error)) {
        cw_log_line(CW_LOG_WARN, "%s: kept no copy: %s", store->call->place(stored),
                    error->message);
    }
    return true;
}

// Frees the contents.
static bool play(const cw_store *store, cw_store_log *stored, cw_writer *contents,
                 cw_service *service, const cw_replay_options *options, cw_replay_report *report,
                 cw_error *error) {
    const char *place = store->call->place(stored);
    bool played =
        cw_replay(cw_writer_text(contents), contents->length, service, options, report, error);
    cw_writer_free(contents);
    if (played) {
        log_replay(place, report);
    }
    return (played && keep_if_inexact(store, stored, report, error)) ||
           cw_fail(error, error->code, "%s: %s", place, error->message);
}

cw_service *cw_create_private_service(const cw_service *like) {
    cw_service_options options = like->options;
    options.fleet = NULL;
    options.host = (cw_service_host){.parallel = options.host.parallel,
                                     .log = options.host.log,
                                     .log_level = options.host.log_level};
    return cw_service_create(&options);
}

// After a failure, `stored` may still be open.
static bool replay_world(cw_logs *logs, const cw_service *service, cw_source_cache *cache,
                         const char *id, cw_recovered_world *recovered, cw_error *error) {
    cw_store *store = logs->store;
    cw_writer contents = {0};
    bool is_new = false;
    *recovered = (cw_recovered_world){0};
    recovered->stored = store->call->open(store, id, &contents, &is_new, error);
    if (!recovered->stored) {
        cw_writer_free(&contents);
        return false;
    }
    recovered->service = cw_create_private_service(service);
    cw_replay_options options = {.persist = true, .cache = cache};
    if (play(store, recovered->stored, &contents, recovered->service, &options, &recovered->report,
             error) &&
        (recovered->service->worlds.count <= 1 ||
         cw_fail(error, CW_INVALID, "%s: it holds several worlds",
                 store->call->place(recovered->stored)))) {
        return true;
    }
    cw_service_destroy(recovered->service);
    recovered->service = NULL;
    return false;
}

bool cw_recover_world(cw_logs *logs, const cw_service *service, cw_source_cache *cache,
                      const char *id, cw_recovered_world *recovered, cw_error *error) {
    bool done = replay_world(logs, service, cache, id, recovered, error);
    if (!done && recovered->stored) {
        logs->store->call->close_log(recovered->stored);
    }
    return done;
}

cw_hosted *cw_adopt_world(cw_logs *logs, cw_service *service, cw_recovered_world *recovered) {
    cw_hosted *world = recovered->service->worlds.items[0];
    cw_service_move_world(recovered->service, service, world);
    cw_service_destroy(recovered->service);
    world->epoch = cw_entropy();
    cw_world_set_epoch(world->world, world->epoch);
    world->user = cw_log_open(logs, world->name, recovered->stored);
    return world;
}

void cw_release_world(cw_service *service, cw_hosted *world, const char *address) {
    cw_log_close(world->user);
    cw_service_release_world(service, world, address);
}

typedef struct {
    cw_logs *logs;
    cw_service *service;
    cw_source_cache *cache;
    cw_names ids;
    cw_recovered_world *worlds;
} recovery;

// With `why`, it keeps a copy first.
static void discard(const cw_store *store, cw_store_log *stored, const char *why) {
    cw_error error;
    uint64_t ticket = 0;
    if ((why && !store->call->keep_copy(stored, why, &error)) ||
        !store->call->remove(stored, &ticket, &error)) {
        cw_log_line(CW_LOG_ERROR, "%s: left as it is: %s", store->call->place(stored),
                    error.message);
        store->call->close_log(stored);
    }
}

static void recover_one(void *context, size_t index, uint32_t worker) {
    (void)worker;
    const recovery *all = context;
    cw_recovered_world *world = &all->worlds[index];
    cw_error error;
    if (replay_world(all->logs, all->service, all->cache, all->ids.items[index], world, &error)) {
        return;
    }
    cw_log_line(CW_LOG_ERROR, "%s; its world is not recovered", error.message);
    if (world->stored) {
        discard(all->logs->store, world->stored, "damaged");
    }
}

// A world that the library's log has too was being migrated from there.
static void adopt_or_discard(const recovery *all, cw_recovered_world *recovered) {
    const cw_service *own = recovered->service;
    bool empty = !own->worlds.count;
    if (empty || cw_service_world(all->service, own->worlds.items[0]->name, NULL)) {
        discard(all->logs->store, recovered->stored, empty ? NULL : "duplicate");
        cw_service_destroy(recovered->service);
    } else {
        cw_adopt_world(all->logs, all->service, recovered);
    }
}

static bool recover_worlds(cw_logs *logs, cw_service *service, cw_replay_report *total,
                           cw_error *error) {
    recovery all = {.logs = logs, .service = service};
    if (!logs->store->call->list(logs->store, &all.ids, error)) {
        cw_names_free(&all.ids);
        return false;
    }
    all.cache = cw_source_cache_create(service);
    all.worlds = cw_allocate(all.ids.count + 1, sizeof *all.worlds);
    cw_parallel_for(service->options.host.parallel, recover_one, &all, all.ids.count);
    for (size_t i = 0; i < all.ids.count; i++) {
        if (all.worlds[i].service) {
            total->requests += all.worlds[i].report.requests;
            total->ticks += all.worlds[i].report.ticks;
            adopt_or_discard(&all, &all.worlds[i]);
        }
    }
    free(all.worlds);
    cw_source_cache_destroy(all.cache);
    cw_names_free(&all.ids);
    return true;
}

bool cw_recover(cw_logs *logs, cw_service *service, cw_file_digests *digests, bool *found,
                cw_error *error) {
    cw_store *store = logs->store;
    cw_writer contents = {0};
    bool is_new = false;
    cw_store_log *stored = store->call->open(store, NULL, &contents, &is_new, error);
    if (!stored) {
        cw_writer_free(&contents);
        return false;
    }
    logs->library = cw_log_open(logs, NULL, stored);
    cw_replay_options options = {.persist = true, .digests = digests};
    cw_replay_report total = {0};
    if (!is_new && !play(store, stored, &contents, service, &options, &total, error)) {
        return false;
    }
    logs->library_has_worlds = service->worlds.count > 0;
    if (!recover_worlds(logs, service, &total, error)) {
        return false;
    }
    *found = !is_new || service->worlds.count;
    if (*found) {
        cw_log_line(CW_LOG_INFO,
                    "recovered %zu world%s, replaying %" PRIu64 " request%s and %" PRIu64 " tick%s",
                    service->worlds.count, plural(service->worlds.count), total.requests,
                    plural(total.requests), total.ticks, plural(total.ticks));
    }
    return true;
}
