// Domains are compiled when they are first needed and kept with their brain, so every world and
// thread shares them; or on a level, with its terrain. No lock is held: threads that race each
// compile one, and the first is kept.
#include "planner/compile/stages.h"

#include <stdatomic.h>

typedef struct cw_domain_table {
    size_t count;
    _Atomic(cw_domain *) domains[]; // by planner, then goal; the last row is for no planner
} domain_table;

static domain_table *create_table(const cw_brain *brain) {
    size_t count = (size_t)(brain->planner_count + 1) * brain->goal_count;
    domain_table *table = cw_allocate(1, sizeof *table + count * sizeof *table->domains);
    table->count = count;
    return table;
}

static void destroy_table(void *memory) {
    domain_table *table = memory;
    for (size_t i = 0; i < table->count; i++) {
        cw_domain_destroy(table->domains[i]);
    }
    free(table);
}

static const cw_domain *publish(_Atomic(cw_domain *) *place, cw_domain *made) {
    cw_domain *earlier = NULL;
    if (atomic_compare_exchange_strong(place, &earlier, made)) {
        return made;
    }
    cw_domain_destroy(made);
    return earlier;
}

static inline const cw_domain *domain_in(domain_table *table, const cw_brain *brain,
                                         const cw_terrain *terrain, uint32_t planner,
                                         uint32_t goal) {
    size_t row = planner == CW_NONE ? brain->planner_count : planner;
    assert(row <= brain->planner_count && goal < brain->goal_count);
    _Atomic(cw_domain *) *place = &table->domains[row * brain->goal_count + goal];
    const cw_domain *domain = atomic_load_explicit(place, memory_order_acquire);
    if (domain) {
        return domain;
    }
    const cw_indexes *actions = planner == CW_NONE ? NULL : &brain->planners[planner].actions;
    return publish(place, cw_domain_create(brain, terrain, goal, actions));
}

const cw_domain *cw_domain_of(const cw_brain *brain, uint32_t planner, uint32_t goal) {
    domain_table *table = cw_brain_domains(brain);
    if (!table) {
        table = cw_brain_keep_domains(brain, create_table(brain), destroy_table);
    }
    return domain_in(table, brain, NULL, planner, goal);
}

const cw_domain *cw_domain_on(const cw_terrain *terrain, uint32_t planner, uint32_t goal) {
    return domain_in(terrain->domains, terrain->brain, terrain, planner, goal);
}

const cw_domain *cw_domain_widen(const cw_domain *domain, uint32_t width) {
    const cw_domain *narrowest = domain->narrowest;
    if (width <= 1 || width > narrowest->greatest_width) {
        return width <= 1 ? narrowest : NULL;
    }
    uint32_t doublings = 32 - (uint32_t)__builtin_clz(width - 1);
    _Atomic(cw_domain *) *place = &narrowest->wider[doublings - 1];
    const cw_domain *wider = atomic_load_explicit(place, memory_order_acquire);
    return wider ? wider : publish(place, cw_domain_create_wider(narrowest, 1U << doublings));
}

static double least_share(const cw_level *level) {
    double share = 1;
    for (const cw_level_link *link = level->links;
         link < CW_END_OF(level->links, level->link_count); link++) {
        double x = link->to.x - link->from.x;
        double z = link->to.z - link->from.z;
        double across = sqrt(x * x + z * z);
        share = link->cost < share * across ? link->cost / across : share;
    }
    return share;
}

const cw_terrain *cw_terrain_create(const cw_brain *brain, const cw_level *level,
                                    const cw_nav_index *index) {
    cw_terrain *terrain = cw_allocate(1, sizeof *terrain);
    *terrain = (cw_terrain){
        .references = 1,
        .brain = cw_brain_retain(brain),
        .level = level, // which the index holds
        .index = cw_nav_index_retain(index),
        .door_facts = cw_allocate(level->door_count + 1, sizeof *terrain->door_facts),
        .opens_door = cw_allocate(brain->world_fact_count + 1, sizeof *terrain->opens_door),
        .least_share = least_share(level),
        .domains = create_table(brain),
    };
    for (uint32_t door = 0; door < level->door_count; door++) {
        uint32_t fact = cw_names_find(&brain->world_fact_names, level->doors[door].open_when);
        bool declared = fact != CW_NONE && brain->world_facts[fact].type.kind == CW_BOOL;
        terrain->door_facts[door] = declared ? fact : CW_NONE;
        if (declared) {
            terrain->opens_door[fact] = true;
        }
    }
    return terrain;
}

const cw_terrain *cw_terrain_retain(const cw_terrain *terrain) {
    if (terrain) {
        atomic_fetch_add_explicit(&((cw_terrain *)terrain)->references, 1, memory_order_relaxed);
    }
    return terrain;
}

void cw_terrain_release(const cw_terrain *terrain) {
    cw_terrain *own = (cw_terrain *)terrain;
    if (!own || atomic_fetch_sub_explicit(&own->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    destroy_table(own->domains);
    cw_nav_index_release(own->index);
    cw_brain_release(own->brain);
    free(own->door_facts);
    free(own->opens_door);
    free(own);
}
