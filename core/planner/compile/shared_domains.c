// Domains are compiled when they are first needed and kept with their brain, so every world and
// thread shares them. No lock is held: threads that race each compile one, and the first is kept.
#include "planner/compile/stages.h"

#include <stdatomic.h>

typedef struct {
    size_t count;
    _Atomic(cw_domain *) domains[]; // by planner, then goal; the last row is for no planner
} domain_table;

static void destroy_table(void *memory) {
    domain_table *table = memory;
    for (size_t i = 0; i < table->count; i++) {
        cw_domain_destroy(table->domains[i]);
    }
    free(table);
}

static domain_table *table_of(const cw_brain *brain) {
    domain_table *table = cw_brain_domains(brain);
    if (table) {
        return table;
    }
    size_t count = (size_t)(brain->planner_count + 1) * brain->goal_count;
    table = cw_allocate(1, sizeof *table + count * sizeof *table->domains);
    table->count = count;
    return cw_brain_keep_domains(brain, table, destroy_table);
}

static const cw_domain *publish(_Atomic(cw_domain *) *place, cw_domain *made) {
    cw_domain *earlier = NULL;
    if (atomic_compare_exchange_strong(place, &earlier, made)) {
        return made;
    }
    cw_domain_destroy(made);
    return earlier;
}

const cw_domain *cw_domain_of(const cw_brain *brain, uint32_t planner, uint32_t goal) {
    size_t row = planner == CW_NONE ? brain->planner_count : planner;
    assert(row <= brain->planner_count && goal < brain->goal_count);
    _Atomic(cw_domain *) *place = &table_of(brain)->domains[row * brain->goal_count + goal];
    const cw_domain *domain = atomic_load_explicit(place, memory_order_acquire);
    if (domain) {
        return domain;
    }
    const cw_indexes *actions = planner == CW_NONE ? NULL : &brain->planners[planner].actions;
    return publish(place, cw_domain_create(brain, goal, actions));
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
