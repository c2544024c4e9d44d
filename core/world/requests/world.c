#include "world/api/world.h"

#include "world/brains/link.h"
#include "world/brains/table_build.h"
#include "world/brains/upgrade.h"
#include "world/eval/expr_callbacks.h"
#include "world/motion/bodies.h"
#include "world/store/indexes/aim_index.h"
#include "world/store/indexes/id_lists.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/store/tags.h"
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
    world->published.listening = true;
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
    for (size_t index = 0; index < world->directory.slots.count; index++) {
        if (world->directory.slots.items[index].has_text_id) {
            free(world->directory.slots.items[index].id.text);
        }
    }
    CW_FREE_VECTOR(world->tables);
    CW_FREE_VECTOR(world->directory.slots);
    CW_FREE_VECTOR(world->directory.free_slots);
    CW_FREE_VECTOR(world->directory.roster);
    CW_FREE_VECTOR(world->claims.records);
    CW_FREE_VECTOR(world->claims.full);
    CW_FREE_VECTOR(world->claims.first);
    free(world->directory.id_buckets);
    cw_id_lists_free(world);
    cw_pool_free(&world->pool);
}

static void destroy_names(cw_world *world) {
    for (size_t index = 0; index < world->names.fact_values.count; index++) {
        cw_world_fact_give(&world->names.fact_values.items[index],
                           (cw_external_value){.kind = CW_EXTERNAL_NULL});
    }
    cw_spatial_free(&world->spatial);
    cw_links_free(world);
    cw_names_free(&world->names.brains);
    CW_FREE_VECTOR(world->names.fact_values);
    CW_FREE_VECTOR(world->names.tag_families);
    cw_names_free(&world->names.facts);
    cw_names_free(&world->names.tags);
}

static void destroy_working_memory(cw_world *world) {
    cw_long_searches_drop(world, NULL);
    for (size_t index = 0; index < world->searches.spare.count; index++) {
        cw_search_destroy(world->searches.spare.items[index]);
    }
    for (size_t index = 0; index < world->workers.count; index++) {
        cw_worker_destroy(world->workers.items[index]);
    }
    cw_worker_destroy(world->request_worker);
    cw_bodies_destroy(world->tick_scratch.bodies);
    CW_FREE_VECTOR(world->workers);
    CW_FREE_VECTOR(world->searches.queue);
    CW_FREE_VECTOR(world->searches.long_running);
    CW_FREE_VECTOR(world->searches.spare);
    cw_aim_index_free(&world->aim_index);
    CW_FREE_VECTOR(world->tick_scratch.busy);
    CW_FREE_VECTOR(world->tick_scratch.pass);
    CW_FREE_VECTOR(world->tick_scratch.shadowed);
    CW_FREE_VECTOR(world->tick_scratch.events);
    CW_FREE_VECTOR(world->tick_scratch.deferred);
    CW_FREE_VECTOR(world->tick_scratch.messages);
    CW_FREE_VECTOR(world->searches.requests);
    CW_FREE_VECTOR(world->tick_scratch.spare);
    CW_FREE_VECTOR(world->published.events);
    CW_FREE_VECTOR(world->published.traces);
    cw_arena_free(&world->published.request_arena);
}

void cw_world_destroy(cw_world *world) {
    if (!world) {
        return;
    }
    destroy_working_memory(world);
    destroy_names(world);
    destroy_agents(world);
    cw_navigation_destroy(world->navigation);
    release_all(&world->published.retiring);
    release_all(&world->published.retired);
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
    return world->directory.agent_count;
}

void cw_world_listen(cw_world *world, bool listening) {
    world->published.listening = listening;
    if (world->published.listening_to_some) {
        world->published.listening_to_some = false;
        memset(world->published.listened_slots, 0, sizeof world->published.listened_slots);
    }
}

void cw_world_listen_to_emits(cw_world *world) {
    world->published.listening_to_emits = true;
}

void cw_world_listen_to(cw_world *world, cw_handle agent) {
    world->published.listening_to_some = true;
    world->published.listened_slots[agent / 64 % CW_COUNT_OF(world->published.listened_slots)] |=
        UINT64_C(1) << agent % 64;
}

const cw_event *const *cw_world_events(const cw_world *world, size_t *count) {
    *count = world->published.events.count;
    return world->published.events.items;
}

void cw_world_drop_fractions(cw_world *world, bool dropping) {
    world->options.drops_fractions = dropping;
}

void cw_world_trace(cw_world *world, bool tracing) {
    world->published.tracing = tracing;
}

const cw_search_trace *cw_world_traces(const cw_world *world, size_t *count) {
    *count = world->published.traces.count;
    return world->published.traces.items;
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

void cw_world_upgrade(cw_world *world, const cw_brain *brain, const cw_renames *renames,
                      cw_dropped_list *dropped) {
    cw_table *old = cw_world_table(world, brain->name);
    bool moves_values = renames->facts.old_names.count || renames->states.old_names.count;
    if (old && old->brain == brain && !moves_values) {
        return;
    }
    cw_tags_tidy(world);
    cw_table *table = cw_table_create(world, brain);
    if (old) {
        cw_links_enter(table);
        cw_upgrade(old, table, renames, dropped);
    } else {
        cw_links_add(table);
    }
}

void cw_world_put_brain(cw_world *world, const cw_brain *brain) {
    cw_dropped_list dropped = {0};
    cw_world_upgrade(world, brain, &(cw_renames){0}, &dropped);
    CW_FREE_VECTOR(dropped);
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
                                world->searches.queue.count - world->searches.queue_head,
                            .searches_long = world->searches.long_running.count};
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        add_counters(&stats.total, &world->workers.items[thread]->counters);
    }
    memcpy(stats.phase_nanoseconds, world->published.phase_nanoseconds,
           sizeof stats.phase_nanoseconds);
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
