#include "service/levels.h"

#include "level/reader.h"
#include "service/library.h"
#include "service/sorted.h"
#include "service/summary.h"

static const char *level_name(const void *items, size_t index) {
    return ((const cw_level_entry *)items)[index].level->name;
}

const cw_level_entry *cw_library_level(const cw_library *library, const char *name) {
    size_t index = 0;
    return CW_SEARCH(library->levels, level_name, name, &index) ? &library->levels.items[index]
                                                                : NULL;
}

const cw_level_entry *cw_service_level(const cw_service *service, const char *name,
                                       cw_error *error) {
    const cw_level_entry *entry = cw_library_level(service->snapshot, name);
    if (!entry && error) {
        cw_nearest nearest = {.wanted = name};
        for (size_t index = 0; index < service->levels.count; index++) {
            cw_nearest_offer(&nearest, service->levels.items[index].level->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "level", name, nearest.best);
    }
    return entry;
}

bool cw_service_check_level(const cw_service *service, const char *name, cw_error *error) {
    size_t count = service->levels.count + !cw_service_level(service, name, NULL);
    return CW_WITHIN_LIMIT(&service->options.limits, levels, count, "levels", error);
}

const cw_level_entry *cw_service_put_level(cw_service *service, const cw_level *level,
                                           uint64_t version) {
    cw_library *library = cw_service_begin_edit(service);
    size_t index = 0;
    if (!CW_SEARCH(library->levels, level_name, level->name, &index)) {
        CW_INSERT_AT(library->levels, index, (cw_level_entry){0});
    }
    cw_level_entry *entry = &library->levels.items[index];
    cw_level_entry old = *entry;
    *entry = (cw_level_entry){cw_level_retain(level), version ? version : old.version + 1};
    cw_level_release(old.level);
    cw_service_end_edit(service);
    return entry;
}

void cw_service_remove_level(cw_service *service, const char *name) {
    size_t index = 0;
    if (CW_SEARCH(service->levels, level_name, name, &index)) {
        cw_library *library = cw_service_begin_edit(service);
        cw_level_release(library->levels.items[index].level);
        CW_REMOVE_AT(library->levels, index);
        cw_service_end_edit(service);
    }
}

static bool has_source(const cw_level *level, const char *source) {
    return level && strcmp(level->source, source) == 0;
}

const cw_level *cw_service_find_level(const cw_service *service, const char *source) {
    for (size_t index = 0; index < service->levels.count; index++) {
        if (has_source(service->levels.items[index].level, source)) {
            return cw_level_retain(service->levels.items[index].level);
        }
    }
    const cw_level *found = NULL;
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *world = NULL; !found && (world = cw_summaries_next(&worlds));) {
        found = has_source(world->level, source) ? cw_level_retain(world->level) : NULL;
    }
    cw_summaries_close(&worlds);
    return found;
}

const cw_level *cw_service_share_level(const cw_service *service, const cw_level *level) {
    const cw_level *held = cw_service_find_level(service, level->source);
    if (!held) {
        return level;
    }
    cw_level_release(level);
    return held;
}

const cw_level *cw_service_compile_level(void *service, const char *source, cw_error *error) {
    const cw_level *held = cw_service_find_level(service, source);
    return held ? held : cw_level_compile_text(source, error);
}
