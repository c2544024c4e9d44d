#include "service/levels.h"

#include "level/reader.h"

// Where the name is or belongs.
static size_t place_of(const cw_service *service, const char *name) {
    size_t low = 0;
    for (size_t high = service->levels.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(service->levels.items[middle].level->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const cw_level_entry *cw_service_level(const cw_service *service, const char *name,
                                       cw_error *error) {
    size_t index = place_of(service, name);
    if (index < service->levels.count &&
        strcmp(service->levels.items[index].level->name, name) == 0) {
        return &service->levels.items[index];
    }
    if (error) {
        cw_nearest nearest = {.wanted = name};
        for (index = 0; index < service->levels.count; index++) {
            cw_nearest_offer(&nearest, service->levels.items[index].level->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "level", name, nearest.best);
    }
    return NULL;
}

bool cw_service_check_level(const cw_service *service, const char *name, cw_error *error) {
    size_t count = service->levels.count + !cw_service_level(service, name, NULL);
    return CW_WITHIN_LIMIT(&service->options.limits, levels, count, "levels", error);
}

const cw_level_entry *cw_service_put_level(cw_service *service, const cw_level *level,
                                           uint64_t version) {
    size_t index = place_of(service, level->name);
    if (!cw_service_level(service, level->name, NULL)) {
        CW_PUSH(service->levels, (cw_level_entry){0});
        cw_level_entry *at = &service->levels.items[index];
        memmove(at + 1, at, (service->levels.count - 1 - index) * sizeof *at);
        *at = (cw_level_entry){0};
    }
    cw_level_entry *entry = &service->levels.items[index];
    cw_level_entry old = *entry;
    *entry = (cw_level_entry){cw_level_retain(level), version ? version : old.version + 1};
    cw_level_release(old.level);
    return entry;
}

void cw_service_remove_level(cw_service *service, const char *name) {
    if (cw_service_level(service, name, NULL)) {
        size_t index = place_of(service, name);
        cw_level_entry *at = &service->levels.items[index];
        cw_level_release(at->level);
        memmove(at, at + 1, (--service->levels.count - index) * sizeof *at);
    }
}

void cw_service_free_levels(cw_service *service) {
    for (size_t index = 0; index < service->levels.count; index++) {
        cw_level_release(service->levels.items[index].level);
    }
    CW_FREE_VECTOR(service->levels);
}

static bool has_source(const cw_level *level, const char *source) {
    return level && strcmp(level->source, source) == 0;
}

static const cw_level *find_held(const cw_service *service, const char *source) {
    for (size_t index = 0; index < service->levels.count; index++) {
        if (has_source(service->levels.items[index].level, source)) {
            return service->levels.items[index].level;
        }
    }
    for (size_t index = 0; index < service->worlds.count; index++) {
        const cw_level *level = cw_world_level(service->worlds.items[index]->world);
        if (has_source(level, source)) {
            return level;
        }
    }
    return NULL;
}

const cw_level *cw_service_share_level(const cw_service *service, const cw_level *level) {
    const cw_level *held = cw_level_retain(find_held(service, level->source));
    if (!held) {
        return level;
    }
    cw_level_release(level);
    return held;
}

const cw_level *cw_service_compile_level(void *service, const char *source, cw_error *error) {
    const cw_level *held = find_held(service, source);
    return held ? cw_level_retain(held) : cw_level_compile_text(source, error);
}
