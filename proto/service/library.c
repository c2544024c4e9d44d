#include "service/library.h"

#include "service/sorted.h"

#include <assert.h>
#include <stdatomic.h>

typedef struct {
    _Atomic size_t references;
    char text[];
} shared_text;

static const char *share_text(const char *text) {
    size_t size = strlen(text) + 1;
    shared_text *shared = cw_reallocate(NULL, 1, sizeof *shared + size);
    atomic_init(&shared->references, 1);
    return memcpy(shared->text, text, size);
}

static shared_text *holder_of(const char *text) {
    return (shared_text *)(text - offsetof(shared_text, text));
}

static cw_library_entry retain_entry(cw_library_entry entry) {
    cw_brain_retain(entry.brain);
    holder_of(entry.definition)->references++;
    return entry;
}

static void release_entry(cw_library_entry entry) {
    cw_brain_release(entry.brain);
    if (!--holder_of(entry.definition)->references) {
        free(holder_of(entry.definition));
    }
}

bool cw_library_entries_equal(const cw_library_entry *left, const cw_library_entry *right) {
    return left->brain == right->brain && left->version == right->version &&
           left->definition == right->definition;
}

cw_library *cw_library_create(void) {
    cw_library *library = cw_allocate(1, sizeof *library);
    atomic_init(&library->references, 1);
    return library;
}

cw_library *cw_library_retain(cw_library *library) {
    library->references++;
    return library;
}

void cw_library_release(cw_library *library) {
    if (!library || --library->references) {
        return;
    }
    for (size_t i = 0; i < library->brains.count; i++) {
        release_entry(library->brains.items[i]);
    }
    for (size_t i = 0; i < library->others.count; i++) {
        release_entry(library->others.items[i]);
    }
    for (size_t i = 0; i < library->levels.count; i++) {
        cw_level_release(library->levels.items[i].level);
    }
    CW_FREE_VECTOR(library->brains);
    CW_FREE_VECTOR(library->others);
    CW_FREE_VECTOR(library->levels);
    free(library);
}

static cw_library *copy_library(const cw_library *library) {
    cw_library *copy = cw_library_create();
    copy->changes = library->changes;
    for (size_t i = 0; i < library->brains.count; i++) {
        CW_PUSH(copy->brains, retain_entry(library->brains.items[i]));
    }
    for (size_t i = 0; i < library->others.count; i++) {
        CW_PUSH(copy->others, retain_entry(library->others.items[i]));
    }
    for (size_t i = 0; i < library->levels.count; i++) {
        cw_level_retain(library->levels.items[i].level);
        CW_PUSH(copy->levels, library->levels.items[i]);
    }
    return copy;
}

static void borrow_lists(cw_service *service) {
    const cw_library *library = service->snapshot;
    service->library = library ? library->brains : (cw_library_entries){0};
    service->levels = library ? library->levels : (cw_level_entries){0};
    service->library_changes = library ? library->changes : 0;
    if (service == service->root) {
        service->stats.brains = service->library.count;
    }
}

cw_library *cw_service_swap_library(cw_service *service, cw_library *library) {
    cw_library *last = service->snapshot;
    service->snapshot = library;
    borrow_lists(service);
    return last;
}

cw_library *cw_service_begin_edit(cw_service *service) {
    assert(service == service->root ? !service->has_views : service->holds_library);
    if (service->snapshot->references > 1) {
        cw_library_release(cw_service_swap_library(service, copy_library(service->snapshot)));
    }
    return service->snapshot;
}

void cw_service_end_edit(cw_service *service) {
    service->library_edited = true;
    borrow_lists(service);
}

static const char *brain_name(const void *items, size_t index) {
    return ((const cw_library_entry *)items)[index].brain->name;
}

const cw_library_entry *cw_library_brain(const cw_library *library, const char *name) {
    size_t index = 0;
    return CW_SEARCH(library->brains, brain_name, name, &index) ? &library->brains.items[index]
                                                                : NULL;
}

const cw_library_entry *cw_service_brain(const cw_service *service, const char *name,
                                         cw_error *error) {
    const cw_library_entry *entry = cw_library_brain(service->snapshot, name);
    if (!entry && error) {
        cw_nearest nearest = {.wanted = name};
        for (size_t i = 0; i < service->library.count; i++) {
            cw_nearest_offer(&nearest, service->library.items[i].brain->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "brain", name, nearest.best);
    }
    return entry;
}

// The index in `others` of the first entry that does not come before this one.
static size_t place_of(const cw_library *library, const char *name, uint64_t version) {
    size_t low = 0;
    for (size_t high = library->others.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const cw_library_entry *entry = &library->others.items[middle];
        int order = strcmp(entry->brain->name, name);
        if (order < 0 || (order == 0 && entry->version < version)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

cw_library_entries cw_library_others(const cw_library *library, const char *name) {
    size_t first = place_of(library, name, 0);
    size_t count = place_of(library, name, UINT64_MAX) - first;
    return (cw_library_entries){.items = count ? &library->others.items[first] : NULL,
                                .count = count};
}

const cw_library_entry *cw_library_version(const cw_library *library, const char *name,
                                           uint64_t version) {
    const cw_library_entry *entry = cw_library_brain(library, name);
    if (!entry || entry->version == version) {
        return entry;
    }
    size_t index = place_of(library, name, version);
    return index < place_of(library, name, version + 1) ? &library->others.items[index] : NULL;
}

const cw_library_entry *cw_library_latest(const cw_library *library, const char *name) {
    const cw_library_entry *entry = cw_library_brain(library, name);
    cw_library_entries others = cw_library_others(library, name);
    const cw_library_entry *last = others.count ? &others.items[others.count - 1] : NULL;
    return last && last->version > entry->version ? last : entry;
}

bool cw_brains_equal(const cw_brain *left, const cw_brain *right) {
    return left && right && (left == right || strcmp(left->source, right->source) == 0);
}

const cw_library_entry *cw_library_identify(const cw_library *library, const cw_brain *brain) {
    const cw_library_entry *entry = cw_library_brain(library, brain->name);
    if (!entry || cw_brains_equal(entry->brain, brain)) {
        return entry;
    }
    cw_library_entries others = cw_library_others(library, brain->name);
    for (size_t i = others.count; i-- > 0;) {
        if (cw_brains_equal(others.items[i].brain, brain)) {
            return &others.items[i];
        }
    }
    return NULL;
}

// Those from `first` up to, but not including, `end`.
static void remove_others(cw_library *library, const char *name, uint64_t first, uint64_t end) {
    size_t index = place_of(library, name, first);
    for (size_t left = place_of(library, name, end) - index; left; left--) {
        release_entry(library->others.items[index]);
        CW_REMOVE_AT(library->others, index);
    }
}

// It takes over the entry's references.
static const cw_library_entry *add_other(cw_library *library, cw_library_entry entry) {
    remove_others(library, entry.brain->name, entry.version, entry.version + 1);
    size_t index = place_of(library, entry.brain->name, entry.version);
    CW_INSERT_AT(library->others, index, entry);
    return &library->others.items[index];
}

static cw_library_entry make_entry(const cw_service *service, const cw_brain *brain,
                                   const char *definition, uint64_t version) {
    const cw_library_entry *latest = cw_library_latest(service->snapshot, brain->name);
    uint64_t next = latest ? latest->version + 1 : 1;
    return (cw_library_entry){cw_brain_retain(brain), version ? version : next,
                              share_text(definition)};
}

const cw_library_entry *cw_service_put_brain(cw_service *service, const cw_brain *brain,
                                             const char *definition, uint64_t version) {
    cw_library_entry entry = make_entry(service, brain, definition, version);
    cw_library *library = cw_service_begin_edit(service);
    size_t index = 0;
    if (CW_SEARCH(library->brains, brain_name, brain->name, &index)) {
        add_other(library, library->brains.items[index]);
        library->brains.items[index] = entry;
        remove_others(library, brain->name, entry.version, entry.version + 1);
    } else {
        CW_INSERT_AT(library->brains, index, entry);
    }
    library->changes++;
    cw_service_end_edit(service);
    return &service->library.items[index];
}

const cw_library_entry *cw_service_keep_version(cw_service *service, const cw_brain *brain,
                                                const char *definition, uint64_t version) {
    assert(cw_service_brain(service, brain->name, NULL));
    cw_library_entry entry = make_entry(service, brain, definition, version);
    const cw_library_entry *kept = add_other(cw_service_begin_edit(service), entry);
    cw_service_end_edit(service);
    return kept;
}

void cw_service_drop_version(cw_service *service, const char *name, uint64_t version) {
    remove_others(cw_service_begin_edit(service), name, version, version + 1);
    cw_service_end_edit(service);
}

void cw_service_remove_brain(cw_service *service, const char *name) {
    size_t index = 0;
    if (CW_SEARCH(service->library, brain_name, name, &index)) {
        cw_library *library = cw_service_begin_edit(service);
        remove_others(library, name, 0, UINT64_MAX);
        release_entry(library->brains.items[index]);
        CW_REMOVE_AT(library->brains, index);
        library->changes++;
        cw_service_end_edit(service);
    }
}
