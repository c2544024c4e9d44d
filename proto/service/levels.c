#include "service/levels.h"

#include "level/reader.h"
#include "nav/path.h"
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

// A grid costs by the corners of its walls, and each of those needs a change along a row.
uint64_t cw_bytes_to_compile_level(const char *text) {
    enum { BYTES_PER_CHARACTER = 48, BYTES_PER_CELL = 16, BYTES_PER_CORNER = 1024 };
    const char *grid = strstr(text, "\"grid\":");
    uint64_t changes = 0;
    for (const char *at = grid; at && *at && changes < CW_LEVEL_MAX_VERTICES; at++) {
        changes += at[0] != at[1];
    }
    return strlen(text) * (grid ? BYTES_PER_CELL : BYTES_PER_CHARACTER) +
           changes * BYTES_PER_CORNER;
}

// Labels take most of it, up to their own limit. A body has more nodes than a point.
uint64_t cw_bytes_to_index(const cw_level *level, double radius) {
    enum { GRAPH_PER_TRIANGLE = 1024, LABELS_PER_TRIANGLE = 5120, MOST_LABELS = 640 << 20 };
    const cw_nav_index *index = cw_nav_index_find(level, radius);
    if (index) {
        cw_nav_index_release(index);
        return 0;
    }
    uint64_t triangles = (uint64_t)cw_level_triangle_count(level, false) * (radius > 0 ? 2 : 1);
    uint64_t labels = triangles * LABELS_PER_TRIANGLE;
    return triangles * GRAPH_PER_TRIANGLE + (labels < MOST_LABELS ? labels : MOST_LABELS);
}

uint64_t cw_bytes_to_index_for(const cw_level *level, const cw_brain *brain) {
    return level && cw_brain_finds_paths(brain)
               ? cw_bytes_to_index(level, fmin(brain->body_radius, CW_NAV_MAX_RADIUS))
               : 0;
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
