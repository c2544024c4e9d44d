#include "world/api/world.h"

#include "world/brains/link.h"
#include "world/brains/upgrade.h"
#include "world/motion/bodies.h"
#include "world/store/world_facts.h"
#include "world/tick/long_searches.h"

#include <string.h>

cw_world_settings cw_world_default_settings(void) {
    return (cw_world_settings){.tick_rate = 30,
                               .plan_budget = 500000,
                               .history = 32,
                               .max_contexts = 256,
                               .max_chain = 32,
                               .max_sends = 1000000,
                               .max_nodes = 10000000,
                               .max_tags = 4096};
}

cw_world *cw_world_create(const cw_world_settings *settings, const cw_world_options *options) {
    cw_world *world = cw_allocate(1, sizeof *world);
    world->settings = *settings;
    world->options = options ? *options : (cw_world_options){0};
    world->listening = true;
    world->pool.arena.huge_pages = true;
    world->request_worker = cw_worker_create(world);
    cw_world_set_epoch(world, world->options.epoch);
    return world;
}

static void release_all(cw_brains *brains) {
    for (size_t index = 0; index < brains->count; index++) {
        cw_brain_release(brains->items[index]);
    }
    CW_FREE_VECTOR(*brains);
}

static void destroy_agents(cw_world *world) {
    for (size_t index = 0; index < world->tables.count; index++) {
        cw_table_destroy(world->tables.items[index]);
    }
    for (size_t index = 0; index < world->slots.count; index++) {
        if (world->slots.items[index].has_text_id) {
            free(world->slots.items[index].id.text);
        }
    }
    CW_FREE_VECTOR(world->tables);
    CW_FREE_VECTOR(world->slots);
    CW_FREE_VECTOR(world->free_slots);
    CW_FREE_VECTOR(world->roster);
    free(world->id_buckets);
    cw_pool_free(&world->pool);
}

static void destroy_names(cw_world *world) {
    for (size_t index = 0; index < world->facts.count; index++) {
        cw_world_fact_give(&world->facts.items[index],
                           (cw_external_value){.kind = CW_EXTERNAL_NULL});
    }
    for (size_t index = 0; index < world->indexes.count; index++) {
        free(world->indexes.items[index].brain);
        cw_grid_destroy(world->indexes.items[index].grid);
    }
    CW_FREE_VECTOR(world->facts);
    CW_FREE_VECTOR(world->indexes);
    CW_FREE_VECTOR(world->tag_families);
    cw_names_free(&world->fact_names);
    cw_names_free(&world->tag_names);
}

static void destroy_working_memory(cw_world *world) {
    cw_long_searches_drop(world, NULL);
    for (size_t index = 0; index < world->spare_searches.count; index++) {
        cw_search_destroy(world->spare_searches.items[index]);
    }
    for (size_t index = 0; index < world->workers.count; index++) {
        cw_worker_destroy(world->workers.items[index]);
    }
    cw_worker_destroy(world->request_worker);
    cw_bodies_destroy(world->bodies);
    CW_FREE_VECTOR(world->workers);
    CW_FREE_VECTOR(world->search_queue);
    CW_FREE_VECTOR(world->long_searches);
    CW_FREE_VECTOR(world->spare_searches);
    CW_FREE_VECTOR(world->unsynced);
    CW_FREE_VECTOR(world->busy);
    CW_FREE_VECTOR(world->pass);
    CW_FREE_VECTOR(world->shadowed);
    CW_FREE_VECTOR(world->events);
    CW_FREE_VECTOR(world->deferred);
    CW_FREE_VECTOR(world->search_requests);
    CW_FREE_VECTOR(world->spare);
    CW_FREE_VECTOR(world->published);
    CW_FREE_VECTOR(world->traces);
    cw_arena_free(&world->published_requests);
}

void cw_world_destroy(cw_world *world) {
    if (!world) {
        return;
    }
    destroy_working_memory(world);
    destroy_names(world);
    destroy_agents(world);
    release_all(&world->retiring);
    release_all(&world->retired);
    CW_FREE_VECTOR(world->epochs);
    free(world);
}

const cw_world_settings *cw_world_get_settings(const cw_world *world) {
    return &world->settings;
}

void cw_world_set_epoch(cw_world *world, uint64_t epoch) {
    CW_PUSH(world->epochs, epoch);
}

int64_t cw_world_tick(const cw_world *world) {
    return world->tick;
}

size_t cw_world_agent_count(const cw_world *world) {
    return world->agent_count;
}

void cw_world_listen(cw_world *world, bool listening) {
    world->listening = listening;
    if (world->listening_to_some) {
        world->listening_to_some = false;
        memset(world->listened_slots, 0, sizeof world->listened_slots);
    }
}

void cw_world_listen_to(cw_world *world, cw_handle agent) {
    world->listening_to_some = true;
    world->listened_slots[agent / 64 % CW_COUNT_OF(world->listened_slots)] |= UINT64_C(1)
                                                                              << agent % 64;
}

const cw_event *const *cw_world_events(const cw_world *world, size_t *count) {
    *count = world->published.count;
    return world->published.items;
}

void cw_world_trace(cw_world *world, bool tracing) {
    world->tracing = tracing;
}

const cw_search_trace *cw_world_traces(const cw_world *world, size_t *count) {
    *count = world->traces.count;
    return world->traces.items;
}

cw_table *cw_world_table(const cw_world *world, const char *name) {
    for (size_t index = 0; index < world->tables.count; index++) {
        const char *held = world->tables.items[index]->brain->name;
        if (held == name || strcmp(held, name) == 0) {
            return world->tables.items[index];
        }
    }
    return NULL;
}

const cw_brain *cw_world_brain(const cw_world *world, const char *name) {
    const cw_table *table = cw_world_table(world, name);
    return table ? table->brain : NULL;
}

size_t cw_world_brain_count(const cw_world *world) {
    return world->tables.count;
}

const cw_brain *cw_world_brain_at(const cw_world *world, size_t index, size_t *agents) {
    if (agents) {
        *agents = world->tables.items[index]->agent_count;
    }
    return world->tables.items[index]->brain;
}

void cw_world_put_brain(cw_world *world, const cw_brain *brain) {
    cw_table *old = cw_world_table(world, brain->name);
    if (old && old->brain == brain) {
        return;
    }
    cw_table *table = cw_table_create(world, brain);
    cw_links_enter(table);
    if (old) {
        cw_upgrade(old, table);
    } else {
        CW_PUSH(world->tables, table);
        cw_links_refresh(world);
    }
}

static void add_counters(cw_world_counters *total, const cw_world_counters *more) {
    uint64_t sums[sizeof *total / sizeof(uint64_t)];
    uint64_t parts[CW_COUNT_OF(sums)];
    memcpy(sums, total, sizeof sums);
    memcpy(parts, more, sizeof parts);
    for (size_t index = 0; index < CW_COUNT_OF(sums); index++) {
        sums[index] += parts[index];
    }
    memcpy(total, sums, sizeof sums);
}

cw_world_stats cw_world_get_stats(const cw_world *world) {
    cw_world_stats stats = {.total = world->request_worker->counters,
                            .searches_waiting =
                                world->search_queue.count - world->search_queue_head,
                            .searches_long = world->long_searches.count};
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        add_counters(&stats.total, &world->workers.items[thread]->counters);
    }
    memcpy(stats.phase_nanoseconds, world->phase_nanoseconds, sizeof stats.phase_nanoseconds);
    return stats;
}

cw_machine_stats cw_world_machine_stats(const cw_world *world, size_t brain, uint32_t machine) {
    const cw_table *table = world->tables.items[brain];
    cw_machine_stats stats = {0};
    double all_visits = 0;
    for (size_t index = 0; index < table->blocks.count; index++) {
        const cw_machine_columns *machines = table->blocks.items[index]->machines;
        stats.visits += machines[machine].visits;
        stats.transitions += machines[machine].transitions;
        for (uint32_t other = 0; other < table->brain->machine_count; other++) {
            all_visits += (double)machines[other].visits;
        }
    }
    if (stats.visits) {
        stats.nanoseconds =
            (uint64_t)((double)table->think_nanoseconds * (double)stats.visits / all_visits);
    }
    return stats;
}
