#include "wire/collections.h"

#include "json/tree.h"

static void add_entry(cw_arena *arena, cJSON *entries, const cw_fact *fact, const cJSON *value) {
    cw_json_insert(entries, NULL, cw_arena_text(arena, fact->name, strlen(fact->name)),
                   cw_json_copy(arena, value));
}

static bool read_items(cw_arena *arena, const cw_collection *list, const cJSON *json,
                       cJSON *entries, cw_error *error) {
    if (!cJSON_IsArray(json)) {
        return cw_json_fail_type(json, "an array, since this is a list", error);
    }
    size_t count = cw_json_count(json);
    if (count > list->size) {
        return cw_fail(error, CW_INVALID, "the list '%s' holds at most %u items, not %zu",
                       list->name, list->size, count);
    }
    add_entry(arena, entries, cw_count_fact(list), cw_json_new_number(arena, (double)count));
    const cw_fact *entry = list->entries;
    for (const cJSON *item = json->child; item; item = item->next) {
        add_entry(arena, entries, entry++, item);
    }
    return true;
}

static bool fail_key(const cw_collection *map, const char *key, cw_error *error) {
    cw_nearest nearest = {.wanted = key};
    for (uint32_t entry = 0; entry < map->size; entry++) {
        cw_nearest_offer(&nearest, map->keys->names[entry]);
    }
    return cw_fail_unknown(error, CW_INVALID, "key", key, nearest.best);
}

static bool read_members(cw_arena *arena, const cw_collection *map, const cJSON *json,
                         cJSON *entries, cw_error *error) {
    if (!cJSON_IsObject(json)) {
        return cw_json_fail_type(json, "an object, since this is a map", error);
    }
    for (const cJSON *member = json->child; member; member = member->next) {
        uint32_t entry = cw_labels_find(map->keys, member->string);
        if (entry == CW_NONE) {
            return fail_key(map, member->string, error);
        }
        add_entry(arena, entries, &map->entries[entry], member);
    }
    return true;
}

const cJSON *cw_read_entries(cw_arena *arena, const cw_collection *collection, const cJSON *json,
                             cw_error *error) {
    cJSON *entries = cw_json_new(arena, cJSON_Object);
    return (collection->keys ? read_members : read_items)(arena, collection, json, entries, error)
               ? entries
               : NULL;
}

bool cw_check_settable(const cw_fact *fact, cw_error *error) {
    return !fact->collection || fact->collection->keys ||
           cw_fail(error, CW_INVALID, "a list is set as a whole: give '%s' an array",
                   fact->collection->name);
}

const cw_fact *cw_readable_fact(const cw_brain *brain, const char *name) {
    uint32_t index = cw_names_find(&brain->fact_names, name);
    const cw_fact *fact = index < brain->fact_count ? &brain->facts[index] : NULL;
    return fact && (!fact->collection || fact->collection->keys) ? fact : NULL;
}

void cw_write_collection(cw_writer *writer, const cw_collection *collection, cw_entry_reader *read,
                         const void *context) {
    if (collection->keys) {
        cw_write_begin_object(writer);
        for (uint32_t entry = 0; entry < collection->size; entry++) {
            cw_write_key(writer, collection->keys->names[entry]);
            cw_write_external(writer, read(context, &collection->entries[entry]));
        }
        cw_write_end_object(writer);
        return;
    }
    cw_external_value count = read(context, cw_count_fact(collection));
    cw_write_begin_array(writer);
    for (uint32_t entry = 0;
         count.kind == CW_EXTERNAL_NUMBER && entry < count.number && entry < collection->size;
         entry++) {
        cw_write_external(writer, read(context, &collection->entries[entry]));
    }
    cw_write_end_array(writer);
}

typedef struct {
    const cw_world *world;
    const unsigned char *columns;
    uint32_t lane;
} row;

static cw_external_value read_column(const void *context, const cw_fact *fact) {
    const row *at = context;
    return cw_world_export(at->world, fact->type,
                           cw_column_load(at->columns + fact->offset, fact->type.kind, at->lane));
}

void cw_write_own_collection(cw_writer *writer, const cw_world *world,
                             const cw_collection *collection, const unsigned char *columns,
                             uint32_t lane) {
    cw_write_collection(writer, collection, read_column, &(row){world, columns, lane});
}
