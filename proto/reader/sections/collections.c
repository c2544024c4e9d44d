// Lists and maps, each of which is declared as a run of plain facts.
#include "reader/reader.h"
#include "json/writer.h"

#include <string.h>

enum { DEFAULT_SIZE = 16 };

static bool has_type(const cJSON *declaration, const char *type) {
    const char *declared = cJSON_IsObject(declaration) ? cw_member_text(declaration, "type") : NULL;
    return declared && strcmp(declared, type) == 0;
}

bool cw_is_collection(const cJSON *declaration) {
    return has_type(declaration, "list") || has_type(declaration, "map");
}

static double declared_size(const cJSON *json) {
    return has_type(json, "list") ? cw_member_number(json, "max", DEFAULT_SIZE)
                                  : (double)cw_json_count(cw_json_member(json, "keys"));
}

static bool is_valid_size(double size) {
    return size >= 1 && size <= CW_MOST_ENTRIES && size == floor(size);
}

size_t cw_facts_declared(const cJSON *declaration) {
    if (!cw_is_collection(declaration)) {
        return 1;
    }
    double size = declared_size(declaration);
    return (is_valid_size(size) ? (size_t)size : 1) + has_type(declaration, "list");
}

static const cw_labels *read_keys(cw_reader *reader, const cJSON *json) {
    static const char *const none[] = {""};
    static const cw_labels stand_in = {none, 1};
    const cJSON *keys = cw_json_member(json, "keys");
    if (cw_json_count(keys) > CW_MOST_ENTRIES) {
        cw_refuse_over(reader->document, keys, "keys", CW_MOST_ENTRIES);
        return &stand_in;
    }
    const cw_labels *labels =
        cw_read_labels(reader, json, keys, "a map needs at least one label in 'keys'");
    return labels->count && !reader->has_too_many_facts ? labels : &stand_in;
}

static uint32_t read_max(cw_reader *reader, const cJSON *json) {
    double size = declared_size(json);
    if (!is_valid_size(size)) {
        cw_refuse(reader->document, cw_json_member(json, "max"),
                  "a list's 'max' is a whole number from 1 to %d", CW_MOST_ENTRIES);
    }
    return is_valid_size(size) && !reader->has_too_many_facts ? (uint32_t)size : 1;
}

static cw_fact read_item(cw_reader *reader, const cJSON *json, bool is_list) {
    for (const char *const *key = CW_KEYS("min", "values", is_list ? "keys" : "max"); *key; key++) {
        if (cw_json_member(json, *key)) {
            cw_refuse(reader->document, cw_json_member(json, *key), "a %s has no '%s'%s",
                      is_list ? "list" : "map", *key,
                      strcmp(*key, "keys") ? "; that of its entries goes in 'of'" : "");
        }
    }
    const cJSON *of = cw_json_member(json, "of");
    if (!of) {
        if (!cw_node_of(json)->pruned) {
            cw_refuse(
                reader->document, json,
                "missing key 'of', which declares one entry, as in \"of\": {\"type\": \"vec3\"}");
        }
        return (cw_fact){.type = cw_number_type};
    }
    cw_fact item = cw_read_plain_fact(reader, of, NULL);
    item.observed |= cw_member_bool(json, "observed", false);
    return item;
}

static void read_list_default(cw_reader *reader, const cJSON *json, cw_fact *entries,
                              uint32_t size) {
    if (!cJSON_IsArray(json)) {
        cw_refuse(reader->document, json, "a list's default is an array of its items");
    } else if (cw_json_count(json) > size) {
        cw_refuse(reader->document, json, "the default has %zu items, and 'max' is %u",
                  cw_json_count(json), size);
    } else {
        cw_fact *entry = entries;
        for (const cJSON *item = json->child; item; item = item->next) {
            cw_read_default(reader, item, entry++);
        }
        entries[-1].initial.number = (double)(entry - entries);
    }
}

static void read_map_default(cw_reader *reader, const cJSON *json, cw_fact *entries,
                             const cw_labels *keys) {
    if (!cJSON_IsObject(json)) {
        cw_refuse(reader->document, json,
                  "a map's default is an object by key; that of every entry goes in 'of'");
        return;
    }
    for (const cJSON *member = json->child; member && !cw_document_full(reader->document);
         member = member->next) {
        uint32_t entry = cw_labels_find(keys, member->string);
        if (entry == CW_NONE) {
            cw_refuse(reader->document, member, "'%s' is not among the map's 'keys'",
                      member->string);
        } else {
            cw_read_default(reader, member, &entries[entry]);
        }
    }
}

static void add_entries(cw_reader *reader, const cJSON *json, cw_collection *collection,
                        cw_fact item) {
    cw_section *section = collection->shared ? &reader->world_fact_section : &reader->fact_section;
    cw_fact *facts = collection->shared ? reader->world_facts : reader->facts;
    cw_writer name = {0};
    item.collection = collection;
    if (!collection->keys) {
        cw_write_format(&name, "count(%s)", collection->name);
        cw_fact count = {.name = cw_keep_text(reader, cw_writer_text(&name)),
                         .type.kind = CW_INT,
                         .max = collection->size,
                         .observed = item.observed,
                         .collection = collection};
        cw_add_fact(section, facts, count, NULL);
    }
    collection->first = (uint32_t)section->entries.count;
    collection->entries = &facts[collection->first];
    for (uint32_t entry = 0; entry < collection->size; entry++) {
        name.length = 0;
        if (collection->keys) {
            cw_write_format(&name, "%s.%s", collection->name, collection->keys->names[entry]);
        } else {
            cw_write_format(&name, "%s[%u]", collection->name, entry);
        }
        item.name = cw_keep_text(reader, cw_writer_text(&name));
        cw_add_fact(section, facts, item, entry ? NULL : json);
    }
    cw_writer_free(&name);
}

// A brain may list one of its own among `other_facts` too, as it may any fact.
static void check_repeated(cw_reader *reader, const cJSON *json, const cw_collection *earlier) {
    const cJSON *of = cw_is_collection(json) ? cw_json_member(json, "of") : NULL;
    bool alike = earlier && of && has_type(json, "map") == (earlier->keys != NULL) &&
                 cw_type_equal(cw_read_plain_fact(reader, of, NULL).type, earlier->entries->type);
    if (!alike) {
        cw_refuse(reader->document, json,
                  "'%s' is already a fact of another type; a name has one type", json->string);
    }
}

void cw_declare_collection(cw_reader *reader, const cJSON *json, bool shared) {
    cw_brain *brain = reader->brain;
    if (!cw_check_identifier(reader, json)) {
        return;
    }
    const cw_collection *earlier = cw_collection_find(brain, shared, json->string);
    if (earlier ||
        (!shared && cw_names_find(&reader->fact_section.names, json->string) != CW_NONE)) {
        check_repeated(reader, json, earlier);
        return;
    }
    bool is_list = has_type(json, "list");
    cw_fact item = read_item(reader, json, is_list);
    cw_collection *collection = &reader->collections[brain->collection_count++];
    *collection = (cw_collection){.name = cw_keep_text(reader, json->string),
                                  .keys = is_list ? NULL : read_keys(reader, json),
                                  .shared = shared,
                                  .fallback = item.initial};
    collection->size = is_list ? read_max(reader, json) : collection->keys->count;
    cw_writer name = {0};
    cw_write_format(&name, "%s%s", shared ? "world." : "", json->string);
    cw_names_add(&brain->collection_names, cw_writer_text(&name));
    cw_writer_free(&name);
    add_entries(reader, json, collection, item);
    const cJSON *initial = reader->has_too_many_facts ? NULL : cw_json_member(json, "default");
    cw_fact *entries = &(shared ? reader->world_facts : reader->facts)[collection->first];
    if (initial && is_list) {
        read_list_default(reader, initial, entries, collection->size);
    } else if (initial) {
        read_map_default(reader, initial, entries, collection->keys);
    }
}

bool cw_is_own_fact(const cw_reader *reader, const char *name) {
    return cw_names_find(&reader->fact_section.names, name) < reader->brain->fact_count ||
           cw_own_collection(reader->brain, name);
}

cw_entry *cw_collection_entry(const cw_reader *reader, const cw_collection *collection) {
    const cw_section *section =
        collection->shared ? &reader->world_fact_section : &reader->fact_section;
    return &section->entries.items[collection->first];
}

void cw_collections_offer(const cw_brain *brain, cw_namespace space, cw_nearest *nearest) {
    bool of_agents = space == CW_NAME_VALUE || space == CW_NAME_OWN || space == CW_NAME_OTHER;
    for (uint32_t index = 0; index < brain->collection_count; index++) {
        if (brain->collections[index].shared ? space == CW_NAME_WORLD : of_agents) {
            cw_nearest_offer(nearest, brain->collections[index].name);
        }
    }
}
