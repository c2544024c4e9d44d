#include "brain/brain.h"

#include <stdio.h>

#include "expr/compile.h"

#include <stdatomic.h>
#include <string.h>

// The count and the domains are the only parts of a brain that change after it is compiled.
static _Atomic uint32_t *references_of(const cw_brain *brain) {
    return &((cw_brain *)brain)->references;
}

const cw_brain *cw_brain_retain(const cw_brain *brain) {
    assert(atomic_load(references_of(brain)) > 0);
    atomic_fetch_add_explicit(references_of(brain), 1, memory_order_relaxed);
    return brain;
}

void cw_brain_release(const cw_brain *brain) {
    if (!brain || atomic_fetch_sub_explicit(references_of(brain), 1, memory_order_acq_rel) > 1) {
        return;
    }
    cw_brain *owned = (cw_brain *)brain;
    if (owned->domains) {
        owned->destroy_domains(owned->domains);
    }
    cw_names_free(&owned->fact_names);
    cw_names_free(&owned->world_fact_names);
    cw_names_free(&owned->collection_names);
    cw_names_free(&owned->task_names);
    cw_names_free(&owned->event_names);
    cw_arena_free(&owned->arena);
    free(owned);
}

void *cw_brain_domains(const cw_brain *brain) {
    return atomic_load_explicit(&((cw_brain *)brain)->domains, memory_order_acquire);
}

void *cw_brain_keep_domains(const cw_brain *brain, void *domains, void (*destroy)(void *domains)) {
    cw_brain *owned = (cw_brain *)brain;
    void *earlier = NULL;
    if (!atomic_compare_exchange_strong(&owned->domains, &earlier, domains)) {
        destroy(domains);
        return earlier;
    }
    owned->destroy_domains = destroy; // read only when the last reference goes
    return domains;
}

const cw_collection *cw_collection_find(const cw_brain *brain, bool shared, const char *name) {
    char scoped[CW_LONGEST_NAME + sizeof "world."];
    if (!brain->collection_count || strlen(name) > CW_LONGEST_NAME) {
        return NULL;
    }
    (void)snprintf(scoped, sizeof scoped, "%s%s", shared ? "world." : "", name);
    uint32_t index = cw_names_find(&brain->collection_names, scoped);
    return index != CW_NONE && brain->collections[index].shared == shared
               ? &brain->collections[index]
               : NULL;
}

const cw_collection *cw_own_collection(const cw_brain *brain, const char *name) {
    const cw_collection *found = cw_collection_find(brain, false, name);
    return found && found->first < brain->fact_count ? found : NULL;
}

uint32_t cw_sense_find(const cw_brain *brain, const char *name) {
    uint32_t label = cw_labels_find(&brain->perception.labels, name);
    return label == CW_NONE || label == 0 ? CW_NONE : label - 1;
}

uint32_t cw_pair_fact_find(const cw_brain *brain, const char *name) {
    for (uint32_t index = 0; index < brain->perception.pair_fact_count; index++) {
        if (strcmp(brain->perception.pair_facts[index].name, name) == 0) {
            return index;
        }
    }
    return CW_NONE;
}
