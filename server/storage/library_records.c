#include "server/storage/library_records.h"

#include "command/world_facts.h"
#include "service/levels.h"
#include "service/library.h"
#include "world/api/upgrade.h"

static void write_brain(cw_writer *writer, const cw_library_entry *entry, cw_record_kind kind) {
    size_t mark = cw_record_begin(writer);
    cw_write_word(writer, entry->version);
    cw_write_terminated(writer, entry->brain->source);
    cw_write_terminated(writer, entry->definition);
    cw_record_end(writer, mark, kind);
}

static void write_level(cw_writer *writer, const cw_level_entry *entry) {
    size_t mark = cw_record_begin(writer);
    cw_write_word(writer, entry->version);
    cw_write_terminated(writer, entry->level->source);
    cw_record_end(writer, mark, CW_RECORD_LEVEL);
}

static void write_gone(cw_writer *writer, cw_record_kind kind, const char *name) {
    size_t mark = cw_record_begin(writer);
    cw_write_terminated(writer, name);
    cw_record_end(writer, mark, kind);
}

static void write_removals(cw_writer *records, const cw_library *before, const cw_library *after) {
    for (size_t i = 0; i < before->brains.count; i++) {
        const char *name = before->brains.items[i].brain->name;
        if (!cw_library_brain(after, name)) {
            write_gone(records, CW_RECORD_BRAIN_GONE, name);
        }
    }
    for (size_t i = 0; i < before->levels.count; i++) {
        const char *name = before->levels.items[i].level->name;
        if (!cw_library_level(after, name)) {
            write_gone(records, CW_RECORD_LEVEL_GONE, name);
        }
    }
}

static void write_dropped_versions(cw_writer *records, const cw_library_entries *old,
                                   const cw_library *after) {
    for (size_t i = 0; i < old->count; i++) {
        const char *name = old->items[i].brain->name;
        if (cw_library_brain(after, name) &&
            !cw_library_version(after, name, old->items[i].version)) {
            size_t mark = cw_record_begin(records);
            cw_write_terminated(records, name);
            cw_write_word(records, old->items[i].version);
            cw_record_end(records, mark, CW_RECORD_VERSION_GONE);
        }
    }
}

// A default that is replaced stays as another version without a record.
static void write_versions(cw_writer *records, const cw_library *before, const cw_library *after) {
    for (size_t i = 0; i < after->others.count; i++) {
        const cw_library_entry *entry = &after->others.items[i];
        const cw_library_entry *old =
            cw_library_version(before, entry->brain->name, entry->version);
        if (!old || !cw_library_entries_equal(old, entry)) {
            write_brain(records, entry, CW_RECORD_VERSION);
        }
    }
    write_dropped_versions(records, &before->brains, after);
    write_dropped_versions(records, &before->others, after);
}

void cw_write_library_difference(cw_writer *records, const cw_library *before,
                                 const cw_library *after) {
    static const cw_library empty;
    before = before ? before : &empty;
    write_removals(records, before, after);
    for (size_t i = 0; i < after->brains.count; i++) {
        const cw_library_entry *entry = &after->brains.items[i];
        const cw_library_entry *old = cw_library_brain(before, entry->brain->name);
        if (!old || !cw_library_entries_equal(old, entry)) {
            write_brain(records, entry, CW_RECORD_BRAIN);
        }
    }
    write_versions(records, before, after);
    for (size_t i = 0; i < after->levels.count; i++) {
        const cw_level_entry *entry = &after->levels.items[i];
        const cw_level_entry *old = cw_library_level(before, entry->level->name);
        if (!old || old->level != entry->level || old->version != entry->version) {
            write_level(records, entry);
        }
    }
}

static void write_renames(cw_writer *records, const cw_rename_list *list) {
    cw_write_word(records, list->old_names.count);
    for (size_t i = 0; i < list->old_names.count; i++) {
        cw_write_terminated(records, list->old_names.items[i]);
        cw_write_terminated(records, list->new_names[i]);
    }
}

void cw_write_upgrade(cw_writer *records, const char *world, const cw_brain *brain,
                      const cw_renames *renames) {
    static const cw_renames none;
    size_t mark = cw_record_begin(records);
    cw_write_terminated(records, world);
    cw_write_terminated(records, brain->source);
    write_renames(records, &(renames ? renames : &none)->facts);
    write_renames(records, &(renames ? renames : &none)->states);
    cw_record_end(records, mark, CW_RECORD_UPGRADE);
}

void cw_write_new_level(cw_writer *records, const char *world, const cw_level *level) {
    size_t mark = cw_record_begin(records);
    cw_write_terminated(records, world);
    cw_write_terminated(records, level->source);
    cw_record_end(records, mark, CW_RECORD_NEW_LEVEL);
}

static bool fail_corrupt(cw_error *error) {
    return cw_fail(error, CW_INVALID, "a record of the library is truncated or corrupt");
}

static const cw_brain *read_brain(cw_cursor *fields, cw_source_cache *cache, cw_error *error) {
    const cw_brain *brain = cw_source_cache_brain(cache, cw_cursor_text(fields), error);
    if (!brain) {
        cw_fail(error, CW_INVALID, "one of its brains no longer compiles: %s: %s", error->path,
                error->message);
    }
    return brain;
}

static const cw_level *read_level(cw_cursor *fields, cw_source_cache *cache, cw_error *error) {
    const cw_level *level = cw_source_cache_level(cache, cw_cursor_text(fields), error);
    if (!level) {
        cw_fail(error, CW_INVALID, "one of its levels no longer compiles: %s: %s", error->path,
                error->message);
    }
    return level;
}

static bool play_brain(cw_record_kind kind, cw_cursor *fields, cw_service *service,
                       cw_source_cache *cache, cw_error *error) {
    uint64_t version = cw_cursor_word(fields);
    const cw_brain *brain = read_brain(fields, cache, error);
    const char *definition = cw_cursor_text(fields);
    bool valid = fields->overrun ? fail_corrupt(error) : brain != NULL;
    if (valid && kind == CW_RECORD_BRAIN) {
        cw_service_put_brain(service, brain, definition, version);
    } else if (valid && cw_service_brain(service, brain->name, NULL)) {
        cw_service_keep_version(service, brain, definition, version);
    } else if (valid) {
        valid = fail_corrupt(error);
    }
    cw_brain_release(brain);
    return valid;
}

static bool play_dropped_version(cw_cursor *fields, cw_service *service) {
    const char *name = cw_cursor_text(fields);
    cw_service_drop_version(service, name, cw_cursor_word(fields));
    return true;
}

static bool play_level(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                       cw_error *error) {
    uint64_t version = cw_cursor_word(fields);
    const cw_level *level = read_level(fields, cache, error);
    if (level) {
        cw_service_put_level(service, level, version);
    }
    cw_level_release(level);
    return level != NULL;
}

static void read_renames(cw_cursor *fields, cw_arena *arena, cw_rename_list *list) {
    uint64_t count = cw_cursor_word(fields);
    fields->overrun |= count > fields->left;
    list->new_names = CW_NEW(arena, const char *, fields->overrun ? 0 : count);
    for (; count && !fields->overrun; count--) {
        uint32_t index = cw_names_add(&list->old_names, cw_cursor_text(fields));
        list->new_names[index] = cw_cursor_text(fields);
    }
}

static bool play_upgrade(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                         cw_error *error) {
    const cw_hosted *world = cw_service_world(service, cw_cursor_text(fields), error);
    const cw_brain *brain = world ? read_brain(fields, cache, error) : NULL;
    cw_arena arena = {0};
    cw_renames renames = {0};
    cw_dropped_list dropped = {0};
    read_renames(fields, &arena, &renames.facts);
    read_renames(fields, &arena, &renames.states);
    bool valid = brain && (!fields->overrun || fail_corrupt(error)) &&
                 cw_world_check_brain(world->world, brain, error);
    if (valid) {
        cw_command_context context = {.service = service, .world = world->world, .arena = &arena};
        const cJSON *references = cw_world_references_for(context, brain);
        cw_world_upgrade(world->world, brain, &renames, &dropped);
        cw_world_references_resolve(context, references);
    }
    CW_FREE_VECTOR(dropped);
    cw_names_free(&renames.facts.old_names);
    cw_names_free(&renames.states.old_names);
    cw_arena_free(&arena);
    cw_brain_release(brain);
    return valid;
}

static bool play_new_level(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                           cw_error *error) {
    const cw_hosted *world = cw_service_world(service, cw_cursor_text(fields), error);
    const cw_level *level = world ? read_level(fields, cache, error) : NULL;
    bool valid = level && cw_world_check_level(world->world, level, error);
    if (valid) {
        cw_world_set_level(world->world, level);
    }
    cw_level_release(level);
    return valid;
}

bool cw_play_library_record(cw_record_kind kind, cw_cursor *fields, cw_service *service,
                            cw_source_cache *cache, cw_error *error) {
    switch (kind) {
    case CW_RECORD_VERSION_GONE:
        return play_dropped_version(fields, service);
    case CW_RECORD_BRAIN:
    case CW_RECORD_VERSION:
        return play_brain(kind, fields, service, cache, error);
    case CW_RECORD_LEVEL:
        return play_level(fields, service, cache, error);
    case CW_RECORD_BRAIN_GONE:
        cw_service_remove_brain(service, cw_cursor_text(fields));
        return true;
    case CW_RECORD_LEVEL_GONE:
        cw_service_remove_level(service, cw_cursor_text(fields));
        return true;
    case CW_RECORD_UPGRADE:
        return play_upgrade(fields, service, cache, error);
    case CW_RECORD_NEW_LEVEL:
        return play_new_level(fields, service, cache, error);
    default:
        return fail_corrupt(error);
    }
}

bool cw_play_change(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                    cw_error *error) {
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor part;
    while (cw_record_next(fields, &kind, &part)) {
        if (!cw_play_library_record(kind, &part, service, cache, error)) {
            return false;
        }
    }
    return !fields->left || fail_corrupt(error);
}
