#include "service/summary.h"

#include <string.h>

// The machines' figures are summed over every block of agents.
enum { ALWAYS_COUNTED_AGENTS = 4096, RECOUNT_NANOSECONDS = 100000000 };

struct cw_shared_summary {
    pthread_mutex_t lock;
    cw_world_summary summary;
    uint64_t counted_at;
};

const cw_brain *cw_summary_brain(const cw_world_summary *world, const char *name) {
    for (size_t i = 0; i < world->brains.count; i++) {
        if (strcmp(world->brains.items[i].brain->name, name) == 0) {
            return world->brains.items[i].brain;
        }
    }
    return NULL;
}

static void release_brain(cw_brain_summary *brain) {
    cw_brain_release(brain->brain);
    free(brain->machines);
}

static void copy_brains(cw_world_summary *summary, const cw_world *world, bool machines) {
    size_t count = cw_world_brain_count(world);
    while (summary->brains.count > count) {
        release_brain(&summary->brains.items[--summary->brains.count]);
    }
    for (size_t i = 0; i < count; i++) {
        if (i == summary->brains.count) {
            CW_PUSH(summary->brains, (cw_brain_summary){0});
        }
        cw_brain_summary *entry = &summary->brains.items[i];
        const cw_brain *brain = cw_world_brain_at(world, i, &entry->agents);
        if (entry->brain != brain) {
            release_brain(entry);
            entry->brain = cw_brain_retain(brain);
            entry->machines = cw_allocate(brain->machine_count + 1, sizeof *entry->machines);
        }
        for (uint32_t machine = 0; machines && machine < brain->machine_count; machine++) {
            entry->machines[machine] = cw_world_machine_stats(world, i, machine);
        }
    }
}

static void publish(const cw_hosted *hosted, bool machines) {
    const cw_world *world = hosted->world;
    cw_world_summary *summary = &hosted->shared->summary;
    const cw_level *replaced = NULL;
    pthread_mutex_lock(&hosted->shared->lock);
    summary->serial = hosted->serial;
    summary->game = hosted->game;
    summary->manual = hosted->manual;
    summary->paused = hosted->paused;
    summary->settings = *cw_world_get_settings(world);
    summary->tick = cw_world_tick(world);
    summary->agents = cw_world_agent_count(world);
    summary->stats = cw_world_get_stats(world);
    summary->rewind_seconds = hosted->rewind.seconds;
    summary->rewind_from =
        cw_rewind_start(&hosted->rewind, summary->tick, summary->settings.tick_rate);
    summary->overruns = hosted->overruns;
    summary->overrun_report = hosted->overrun_watch.report;
    summary->overrun_report.overrunning &= !hosted->paused;
    cw_presence_assign(&summary->usage.game, hosted->usage.game);
    summary->usage = hosted->usage;
    if (summary->level != cw_world_level(world)) {
        replaced = summary->level;
        summary->level = cw_level_retain(cw_world_level(world));
    }
    copy_brains(summary, world, machines);
    pthread_mutex_unlock(&hosted->shared->lock);
    cw_level_release(replaced);
}

void cw_summary_publish(const cw_hosted *world) {
    publish(world, false);
}

void cw_summary_publish_all(const cw_hosted *world, uint64_t now) {
    bool machines = cw_world_agent_count(world->world) <= ALWAYS_COUNTED_AGENTS ||
                    now - world->shared->counted_at >= RECOUNT_NANOSECONDS;
    if (machines) {
        world->shared->counted_at = now;
    }
    publish(world, machines);
}

const cw_world_summary *cw_summary_of(const cw_hosted *world) {
    publish(world, false);
    return &world->shared->summary;
}

void cw_summary_time_tick(cw_hosted *world, uint64_t nanoseconds) {
    pthread_mutex_lock(&world->shared->lock);
    cw_histogram_add(&world->tick_time, nanoseconds);
    pthread_mutex_unlock(&world->shared->lock);
}

void cw_summary_create(cw_hosted *world) {
    world->shared = cw_allocate(1, sizeof *world->shared);
    pthread_mutex_init(&world->shared->lock, NULL);
    world->shared->summary.name = world->name;
    world->shared->summary.tick_time = &world->tick_time;
}

void cw_summary_destroy(cw_hosted *world) {
    cw_world_summary *summary = &world->shared->summary;
    for (size_t i = 0; i < summary->brains.count; i++) {
        release_brain(&summary->brains.items[i]);
    }
    CW_FREE_VECTOR(summary->brains);
    cw_level_release(summary->level);
    cw_presence_assign(&summary->usage.game, NULL);
    pthread_mutex_destroy(&world->shared->lock);
    free(world->shared);
}

cw_summaries cw_summaries_open(const cw_service *service) {
    cw_service *root = service->root;
    bool holds_its_worlds = service != root || !root->has_views;
    for (size_t i = 0; holds_its_worlds && i < service->worlds.count; i++) {
        publish(service->worlds.items[i], true);
    }
    pthread_rwlock_rdlock(&root->directory);
    return (cw_summaries){.root = root, .grant = cw_service_grant(service)};
}

static void unlock_last(cw_summaries *summaries) {
    if (summaries->locked) {
        pthread_mutex_unlock(&summaries->locked->lock);
        summaries->locked = NULL;
    }
}

const cw_world_summary *cw_summaries_next(cw_summaries *summaries) {
    unlock_last(summaries);
    while (summaries->next < summaries->root->worlds.count) {
        const cw_hosted *world = summaries->root->worlds.items[summaries->next++];
        if (cw_grant_allows_world(summaries->grant, world->name)) {
            summaries->locked = world->shared;
            pthread_mutex_lock(&summaries->locked->lock);
            return &summaries->locked->summary;
        }
    }
    return NULL;
}

void cw_summaries_close(cw_summaries *summaries) {
    unlock_last(summaries);
    pthread_rwlock_unlock(&summaries->root->directory);
}
