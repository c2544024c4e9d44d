#include "server/http/scrapers.h"

#include "server/net/connection.h"

static void add_words(void *sum, const void *more, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
        ((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
    }
}

static void add_counters(cw_world_metrics *sum, const cw_world_metrics *world) {
    sum->overruns += world->overruns;
    add_words(&sum->total, &world->total, sizeof sum->total);
    add_words(&sum->tick_time, &world->tick_time, sizeof sum->tick_time);
}

static void add_gauges(cw_world_metrics *sum, const cw_world_metrics *world) {
    sum->agents += world->agents;
    sum->searches_waiting += world->searches_waiting;
    sum->searches_long += world->searches_long;
    add_words(sum->phase_nanoseconds, world->phase_nanoseconds, sizeof sum->phase_nanoseconds);
}

static void free_scraper(cw_scraper *scraper) {
    cw_grant_release(scraper->grant);
    CW_FREE_VECTOR(scraper->worlds);
}

static void forget_revoked(cw_scrapers *scrapers) {
    for (size_t i = scrapers->count; i-- > 0;) {
        cw_scraper *scraper = &scrapers->items[i];
        if (scraper->grant && cw_grant_latest(scraper->grant)->revoked) {
            free_scraper(scraper);
            *scraper = scrapers->items[--scrapers->count];
        }
    }
}

static cw_scraper *find_scraper(cw_scrapers *scrapers, cw_grant *grant) {
    for (size_t i = 0; i < scrapers->count; i++) {
        if (cw_grant_latest(scrapers->items[i].grant) == cw_grant_latest(grant)) {
            return &scrapers->items[i];
        }
    }
    CW_PUSH(*scrapers, (cw_scraper){.grant = cw_grant_retain(grant)});
    return &scrapers->items[scrapers->count - 1];
}

// Both lists are in the order of their names.
static void add_gone(cw_scraper *scraper, const cw_world_metrics_list *now) {
    size_t next = 0;
    for (size_t i = 0; i < scraper->worlds.count; i++) {
        const cw_world_metrics *old = &scraper->worlds.items[i];
        while (next < now->count && strcmp(now->items[next].name, old->name) < 0) {
            next++;
        }
        if (next == now->count || now->items[next].serial != old->serial) {
            add_counters(&scraper->gone, old);
        }
    }
}

void cw_scrapers_answer(cw_scrapers *scrapers, cw_grant *grant, const cw_metrics *metrics,
                        const cw_network *network, cw_writer *text) {
    forget_revoked(scrapers);
    cw_scraper *scraper = find_scraper(scrapers, grant);
    add_gone(scraper, &metrics->worlds);
    scraper->worlds.count = 0;
    cw_world_metrics sum = scraper->gone;
    for (size_t i = 0; i < metrics->worlds.count; i++) {
        const cw_world_metrics *world = &metrics->worlds.items[i];
        if (cw_grant_allows_world(grant, world->name)) {
            CW_PUSH(scraper->worlds, *world);
            add_counters(&sum, world);
            add_gauges(&sum, world);
        }
    }
    bool summed = scraper->worlds.count > (size_t)network->options.config->metrics_worlds;
    cw_metrics_write(text, metrics, network, &scraper->worlds, summed ? &sum : NULL);
}

void cw_scrapers_free(cw_scrapers *scrapers) {
    for (size_t i = 0; i < scrapers->count; i++) {
        free_scraper(&scrapers->items[i]);
    }
    CW_FREE_VECTOR(*scrapers);
}
