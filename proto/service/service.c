#include "service/service.h"

#include "base/random.h"
#include "service/feed/feed.h"
#include "service/library.h"
#include "service/method.h"
#include "service/sorted.h"
#include "service/summary.h"
#include "wire/values.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_LOG_LINE = 1024 };
// A world below all of these ticks on one thread. Two long ticks, as one may have been preempted.
enum { PARALLEL_AGENTS = 1024, PARALLEL_NANOSECONDS = 250000, PARALLEL_TICKS = 2 };

static const char *world_name(const void *items, size_t index) {
    return ((cw_hosted *const *)items)[index]->name;
}

cw_service *cw_service_create(const cw_service_options *options) {
    cw_service *service = cw_allocate(1, sizeof *service);
    service->options = *options;
    service->root = service;
    cw_service_swap_library(service, cw_library_create());
    pthread_rwlock_init(&service->directory, NULL);
    pthread_mutex_init(&service->timing, NULL);
    service->started = cw_service_now(service);
    service->started_date = options->host.date ? options->host.date(options->host.user) : 0;
    for (const cw_rpc_method *const *method = options->methods; method && *method; method++) {
        cw_names_add(&service->method_names, (*method)->name);
    }
    return service;
}

static void free_world(cw_hosted *world, const char *address) {
    cw_feed_destroy(world->feed, address, world->ticket);
    cw_summary_destroy(world);
    cw_rewind_forget(&world->rewind);
    cw_presence_assign(&world->usage.game, NULL);
    if (world->timeline) {
        world->timeline_hooks->destroy(world->timeline);
    }
    cw_world_destroy(world->world);
    free(world->name);
    free(world);
}

void cw_service_destroy(cw_service *service) {
    if (!service) {
        return;
    }
    for (size_t i = 0; i < service->worlds.count; i++) {
        free_world(service->worlds.items[i], NULL);
    }
    CW_FREE_VECTOR(service->worlds);
    cw_library_release(service->snapshot);
    pthread_rwlock_destroy(&service->directory);
    pthread_mutex_destroy(&service->timing);
    cw_names_free(&service->method_names);
    cw_arena_free(&service->scratch);
    free(service);
}

static bool logs(const cw_service *service, cw_log_level level) {
    return service->options.host.log && level <= service->options.host.log_level;
}

void cw_service_log(const cw_service *service, cw_log_level level, const char *format, ...) {
    if (!logs(service, level)) {
        return;
    }
    char text[LONGEST_LOG_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    service->options.host.log(service->options.host.user, level, text);
}

uint64_t cw_service_now(const cw_service *service) {
    return service->options.host.nanoseconds ? service->options.host.nanoseconds() : 0;
}

void cw_service_count_request(const cw_service *service, uint64_t nanoseconds) {
    cw_service *root = service->root;
    pthread_mutex_lock(&root->timing);
    root->stats.requests++;
    cw_histogram_add(&root->request_time, nanoseconds);
    pthread_mutex_unlock(&root->timing);
}

cw_histogram cw_service_request_times(const cw_service *service) {
    pthread_mutex_lock(&service->root->timing);
    cw_histogram times = service->root->request_time;
    pthread_mutex_unlock(&service->root->timing);
    return times;
}

bool cw_service_reserve_memory(const cw_service *service, cw_memory_use use, uint64_t bytes,
                               const char *what, cw_error *error) {
    if (!service->caller) {
        return true;
    }
    bool reserved = cw_memory_reserve(service->options.memory, use, bytes, what, error);
    service->caller->reserved_memory += reserved ? bytes : 0;
    return reserved;
}

static void fail_unknown_world(const cw_service *service, const char *name, cw_error *error) {
    cw_service *root = service->root;
    cw_nearest nearest = {.wanted = name};
    pthread_rwlock_rdlock(&root->directory);
    for (size_t i = 0; i < root->worlds.count; i++) {
        const char *other = root->worlds.items[i]->name;
        // One of that very name was made since the turn was planned.
        if (strcmp(other, name) != 0 && cw_grant_allows_world(cw_service_grant(service), other)) {
            cw_nearest_offer(&nearest, other);
        }
    }
    cw_fail_unknown(error, CW_NOT_FOUND, "world", name, nearest.best);
    pthread_rwlock_unlock(&root->directory);
}

cw_hosted *cw_service_world(const cw_service *service, const char *name, cw_error *error) {
    size_t index = 0;
    if (error && !cw_grant_check_world(cw_service_grant(service), name, error)) {
        return NULL;
    }
    if (CW_SEARCH(service->worlds, world_name, name, &index)) {
        return service->worlds.items[index];
    }
    if (error) {
        fail_unknown_world(service, name, error);
    }
    return NULL;
}

void cw_service_give_up_place(cw_service *service) {
    if (service->has_place) {
        service->has_place = false;
        service->root->places--;
    }
}

static bool take_place(cw_service *service, cw_error *error) {
    if (service->has_place) {
        return true;
    }
    service->has_place = true;
    size_t places = ++service->root->places;
    if (!CW_WITHIN_LIMIT(&service->options.limits, worlds, places, "worlds", error)) {
        cw_service_give_up_place(service);
    }
    return service->has_place;
}

bool cw_service_check_new_world(cw_service *service, const char *name, cw_error *error) {
    size_t length = strlen(name);
    if (!length || !cw_is_utf8(name, length)) {
        return cw_fail(error, CW_INVALID, "a world's name must be UTF-8 and not empty");
    }
    if (length > CW_LONGEST_ID) {
        return cw_fail(error, CW_OVER_LIMIT, "a world's name may be at most %d bytes long",
                       CW_LONGEST_ID);
    }
    if (!cw_grant_check_world(cw_service_grant(service), name, error)) {
        return false;
    }
    if (cw_service_world(service, name, NULL)) {
        return cw_fail(error, CW_EXISTS, "world '%s' already exists", name);
    }
    return take_place(service, error);
}

cw_world_settings cw_service_world_settings(const cw_service *service) {
    const cw_limits *limits = &service->options.limits;
    cw_world_settings settings = cw_world_default_settings();
    settings.max_nodes = (uint32_t)limits->search_nodes;
    settings.max_contexts = (uint32_t)limits->contexts;
    settings.max_sends = (uint32_t)limits->sends;
    settings.max_chain = (uint32_t)limits->chain;
    settings.max_tags = (uint32_t)limits->tags;
    settings.tick_rate = fmin(settings.tick_rate, (double)limits->tick_rate);
    if (settings.history > limits->history) {
        settings.history = (uint32_t)limits->history;
    }
    if (settings.plan_budget > limits->plan_budget) {
        settings.plan_budget = limits->plan_budget;
    }
    return settings;
}

cw_world_options cw_service_world_options(cw_service *service) {
    const cw_service_host *host = &service->options.host;
    cw_world_options options = service->options.world_options;
    options.epoch = host->draw_epoch ? host->draw_epoch(host->user) : ++service->root->last_serial;
    return options;
}

static void list_world(cw_service *service, cw_hosted *world) {
    size_t index = 0;
    CW_SEARCH(service->worlds, world_name, world->name, &index);
    assert(!cw_service_world(service, world->name, NULL));
    CW_INSERT_AT(service->worlds, index, world);
}

static void unlist_world(cw_service *service, cw_hosted *world) {
    size_t index = 0;
    CW_SEARCH(service->worlds, world_name, world->name, &index);
    assert(index < service->worlds.count && service->worlds.items[index] == world);
    CW_REMOVE_AT(service->worlds, index);
}

// In the root's list, and in a view's own.
static void change_lists(cw_service *service, void (*change)(cw_service *, cw_hosted *),
                         cw_hosted *world) {
    pthread_rwlock_wrlock(&service->root->directory);
    change(service->root, world);
    pthread_rwlock_unlock(&service->root->directory);
    if (service != service->root) {
        change(service, world);
    }
}

static void enter(cw_service *service, cw_hosted *world) {
    service->root->places += !service->has_place;
    service->has_place = false;
    world->usage.used_at = cw_service_now(service);
    cw_summary_publish(world);
    change_lists(service, list_world, world);
}

static void leave(cw_service *service, cw_hosted *world) {
    change_lists(service, unlist_world, world);
    service->root->places--;
    cw_memory_promise(service->options.memory, &world->promised_memory, 0);
}

cw_hosted *cw_service_add_world(cw_service *service, const char *name, cw_world *world, bool manual,
                                bool paused) {
    const cw_service_host *host = &service->options.host;
    cw_hosted *hosted = cw_allocate(1, sizeof *hosted);
    hosted->name = cw_copy_text(name);
    hosted->serial = ++service->root->last_serial;
    hosted->world = world;
    hosted->manual = manual;
    hosted->paused = paused;
    hosted->feed = cw_feed_create(world, hosted->name, &service->root->options.limits,
                                  cw_hash_combine(service->options.instance, hosted->serial));
    cw_summary_create(hosted);
    enter(service, hosted);
    if (host->world_added) {
        host->world_added(host->user, hosted);
    }
    return hosted;
}

void cw_service_release_world(cw_service *service, cw_hosted *world, const char *address) {
    leave(service, world);
    free_world(world, address);
}

void cw_service_remove_world(cw_service *service, cw_hosted *world) {
    cw_service_release_world(service, world, NULL);
}

void cw_service_move_world(cw_service *from, cw_service *to, cw_hosted *world) {
    leave(from, world);
    world->serial = ++to->root->last_serial;
    world->game = 0;
    cw_presence_assign(&world->usage.game, NULL);
    cw_feed_set_limits(world->feed, &to->root->options.limits);
    enter(to, world);
}

// A chain reaction drops sends in every tick, so this writes at most a line a simulated minute.
static void log_dropped_sends(const cw_service *service, cw_hosted *world) {
    int64_t tick = cw_world_tick(world->world);
    if (tick < world->next_drop_log) {
        return;
    }
    uint64_t dropped = cw_world_get_stats(world->world).total.sends_dropped;
    if (dropped > world->logged_drops) {
        cw_service_log(service, CW_LOG_WARN,
                       "world '%s' dropped %llu or more events from `send` at limits.sends; its "
                       "send.dropped events name the senders",
                       world->name, (unsigned long long)(dropped - world->logged_drops));
        world->logged_drops = dropped;
        world->next_drop_log =
            tick + (int64_t)(60 * cw_world_get_settings(world->world)->tick_rate);
    }
}

static void log_searches(const cw_service *service, const cw_hosted *world) {
    size_t count = 0;
    const cw_search_trace *traces = cw_world_traces(world->world, &count);
    cw_writer agent = {0};
    for (const cw_search_trace *trace = traces; count--; trace++) {
        agent.length = 0;
        cw_write_id(&agent, trace->agent);
        cw_service_log(service, CW_LOG_TRACE,
                       "search: world '%s', tick %" PRId64
                       ", agent %s, goal '%s': %s, cost %g, %u steps, %u expanded%s",
                       world->name, cw_world_tick(world->world), cw_writer_text(&agent),
                       trace->goal, cw_plan_status_text(trace->status), trace->cost, trace->steps,
                       trace->expanded, trace->cached ? " (cached)" : "");
    }
    cw_writer_free(&agent);
}

static void validate(const cw_hosted *world) {
    const char *fault = cw_world_validate(world->world);
    if (fault) {
        // Not through the log, whose thread would not get to write it.
        fprintf(stderr, "world '%s' is invalid after tick %" PRId64 ": %s\n", world->name,
                cw_world_tick(world->world), fault);
        abort();
    }
}

// Each worker that a world uses costs it a context, which is much of a small world's memory.
static void step(const cw_service *service, cw_hosted *world) {
    const cw_parallel *parallel = service->options.host.parallel;
    cw_parallel alone = {.workers = 1, .nanoseconds = parallel ? parallel->nanoseconds : NULL};
    bool shared = cw_world_agent_count(world->world) >= PARALLEL_AGENTS ||
                  world->long_ticks >= PARALLEL_TICKS || service->options.world_options.validate;
    cw_world_step(world->world, shared ? parallel : &alone);
}

bool cw_service_tick(cw_service *service, cw_hosted *world, bool events, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    if (host->before_tick && !host->before_tick(host->user, world, error)) {
        return false;
    }
    uint64_t started = cw_service_now(service);
    if (world->timeline) {
        world->timeline_hooks->before_tick(service, world);
    }
    bool tracing = logs(service, CW_LOG_TRACE);
    cw_feed_listen(world->feed, events);
    cw_world_trace(world->world, tracing);
    step(service, world);
    uint64_t took = cw_service_now(service) - started;
    world->long_ticks = took >= PARALLEL_NANOSECONDS ? world->long_ticks + 1 : 0;
    if (host->after_tick) {
        host->after_tick(host->user, world);
    }
    service->root->stats.ticks++;
    service->worlds_changed = true;
    if (cw_feed_is_recording(world->feed)) {
        started = cw_service_now(service);
        cw_summary_publish(world);
        cw_feed_publish(world->feed, world->ticket);
        took += cw_service_now(service) - started;
    }
    cw_summary_time_tick(world, took);
    if (service->options.world_options.validate) {
        validate(world);
    }
    log_dropped_sends(service, world);
    if (tracing) {
        log_searches(service, world);
    }
    return true;
}
