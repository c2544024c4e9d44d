#include "service/service.h"

#include "base/random.h"
#include "service/feed/feed.h"
#include "service/levels.h"
#include "service/method.h"
#include "wire/values.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_LOG_LINE = 1024 };

#define INSERT_AT(vector, index, item)                                                             \
    (CW_RESERVE(vector, (vector).count + 1),                                                       \
     memmove((void *)((vector).items + (index) + 1), (void *)((vector).items + (index)),           \
             ((vector).count++ - (index)) * sizeof *(vector).items),                               \
     (vector).items[index] = (item))

#define REMOVE_AT(vector, index)                                                                   \
    memmove((void *)((vector).items + (index)), (void *)((vector).items + (index) + 1),            \
            (--(vector).count - (index)) * sizeof *(vector).items)

typedef const char *name_at(const cw_service *service, size_t index);

static const char *brain_name(const cw_service *service, size_t index) {
    return service->library.items[index].brain->name;
}

static const char *world_name(const cw_service *service, size_t index) {
    return service->worlds.items[index]->name;
}

// Sets `*index` to where the name is or belongs.
static bool search(const cw_service *service, name_at *name_of, size_t count, const char *name,
                   size_t *index) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        *index = low + (high - low) / 2;
        int order = strcmp(name_of(service, *index), name);
        if (!order) {
            return true;
        }
        if (order < 0) {
            low = *index + 1;
        } else {
            high = *index;
        }
    }
    *index = low;
    return false;
}

static void fail_missing(const cw_service *service, name_at *name_of, size_t count,
                         const char *what, const char *name, cw_error *error) {
    if (!error) {
        return;
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++) {
        cw_nearest_offer(&nearest, name_of(service, i));
    }
    cw_fail_unknown(error, CW_NOT_FOUND, what, name, nearest.best);
}

cw_service *cw_service_create(const cw_service_options *options) {
    cw_service *service = cw_allocate(1, sizeof *service);
    service->options = *options;
    service->started = cw_service_now(service);
    service->started_date = options->host.date ? options->host.date(options->host.user) : 0;
    for (const cw_rpc_method *const *method = options->methods; method && *method; method++) {
        cw_names_add(&service->method_names, (*method)->name);
    }
    return service;
}

static void free_entry(cw_library_entry entry) {
    cw_brain_release(entry.brain);
    free(entry.definition);
}

static void free_world(cw_hosted *world) {
    cw_feed_destroy(world->feed);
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
        free_world(service->worlds.items[i]);
    }
    for (size_t i = 0; i < service->library.count; i++) {
        free_entry(service->library.items[i]);
    }
    CW_FREE_VECTOR(service->worlds);
    CW_FREE_VECTOR(service->library);
    cw_service_free_levels(service);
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

const cw_library_entry *cw_service_brain(const cw_service *service, const char *name,
                                         cw_error *error) {
    size_t index = 0;
    if (search(service, brain_name, service->library.count, name, &index)) {
        return &service->library.items[index];
    }
    fail_missing(service, brain_name, service->library.count, "brain", name, error);
    return NULL;
}

const cw_library_entry *cw_service_put_brain(cw_service *service, const cw_brain *brain,
                                             const char *definition, uint64_t version) {
    cw_library_entry entry = {cw_brain_retain(brain), version ? version : 1,
                              cw_copy_text(definition)};
    size_t index = 0;
    if (search(service, brain_name, service->library.count, brain->name, &index)) {
        entry.version = version ? version : service->library.items[index].version + 1;
        free_entry(service->library.items[index]);
        service->library.items[index] = entry;
    } else {
        INSERT_AT(service->library, index, entry);
    }
    service->library_changes++;
    return &service->library.items[index];
}

void cw_service_remove_brain(cw_service *service, const char *name) {
    size_t index = 0;
    if (search(service, brain_name, service->library.count, name, &index)) {
        free_entry(service->library.items[index]);
        REMOVE_AT(service->library, index);
        service->library_changes++;
    }
}

cw_hosted *cw_service_world(const cw_service *service, const char *name, cw_error *error) {
    size_t index = 0;
    if (search(service, world_name, service->worlds.count, name, &index)) {
        return service->worlds.items[index];
    }
    fail_missing(service, world_name, service->worlds.count, "world", name, error);
    return NULL;
}

bool cw_service_check_new_world(const cw_service *service, const char *name, cw_error *error) {
    size_t length = strlen(name);
    if (!length || !cw_is_utf8(name, length)) {
        return cw_fail(error, CW_INVALID, "a world's name must be UTF-8 and not empty");
    }
    if (length > CW_LONGEST_ID) {
        return cw_fail(error, CW_OVER_LIMIT, "a world's name may be at most %d bytes long",
                       CW_LONGEST_ID);
    }
    if (cw_service_world(service, name, NULL)) {
        return cw_fail(error, CW_EXISTS, "world '%s' already exists", name);
    }
    return CW_WITHIN_LIMIT(&service->options.limits, worlds, service->worlds.count + 1, "worlds",
                           error);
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
    options.epoch = host->draw_epoch ? host->draw_epoch(host->user) : ++service->last_serial;
    return options;
}

cw_hosted *cw_service_add_world(cw_service *service, const char *name, cw_world *world, bool manual,
                                bool paused) {
    const cw_service_host *host = &service->options.host;
    cw_hosted *hosted = cw_allocate(1, sizeof *hosted);
    hosted->name = cw_copy_text(name);
    hosted->serial = ++service->last_serial;
    hosted->world = world;
    hosted->manual = manual;
    hosted->paused = paused;
    hosted->feed = cw_feed_create(world, hosted->name, &service->options.limits,
                                  cw_hash_combine(service->options.instance, hosted->serial));
    size_t index = 0;
    search(service, world_name, service->worlds.count, name, &index);
    assert(!cw_service_world(service, name, NULL));
    INSERT_AT(service->worlds, index, hosted);
    if (host->world_added) {
        host->world_added(host->user, hosted);
    }
    return hosted;
}

void cw_service_remove_world(cw_service *service, cw_hosted *world) {
    const cw_service_host *host = &service->options.host;
    if (host->world_removed) {
        host->world_removed(host->user, world);
    }
    size_t index = 0;
    search(service, world_name, service->worlds.count, world->name, &index);
    assert(index < service->worlds.count && service->worlds.items[index] == world);
    REMOVE_AT(service->worlds, index);
    free_world(world);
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
    cw_world_step(world->world, host->parallel);
    cw_feed_publish(world->feed);
    cw_histogram_add(&world->tick_time, cw_service_now(service) - started);
    service->stats.ticks++;
    if (service->options.world_options.validate) {
        validate(world);
    }
    log_dropped_sends(service, world);
    if (tracing) {
        log_searches(service, world);
    }
    if (host->after_tick) {
        host->after_tick(host->user, world);
    }
    return true;
}
