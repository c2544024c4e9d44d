#include "command/world_facts.h"

#include "wire/values.h"
#include "json/tree.h"

#include "command/names.h"
#include "expr/compile.h"
#include "wire/collections.h"
#include <stdio.h>

// The brains of the world, and then those of the library. NULL after the last.
static const cw_brain *known_brain(cw_command_context context, size_t index) {
    size_t present = cw_world_brain_count(context.world);
    if (index < present) {
        return cw_world_brain_at(context.world, index, NULL);
    }
    index -= present;
    return index < context.service->library.count ? context.service->library.items[index].brain
                                                  : NULL;
}

static bool has_room_for(const cw_collection *collection, const cJSON *value) {
    if (!collection->keys) {
        return cJSON_IsArray(value) && cw_json_count(value) <= collection->size;
    }
    const cJSON *member = cJSON_IsObject(value) ? value->child : NULL;
    while (member && cw_labels_find(collection->keys, member->string) != CW_NONE) {
        member = member->next;
    }
    return cJSON_IsObject(value) && !member;
}

// The declaration of the list or map that the member sets; NULL for a plain fact. The library has a
// say only when no brain of the world declares the name.
static const cw_collection *collection_set_by(cw_command_context context, const cJSON *member,
                                              const cw_brain **from_library) {
    const cw_collection *found = NULL;
    const cw_brain *brain = NULL;
    bool plain = false;
    for (size_t index = 0; (brain = known_brain(context, index)); index++) {
        if (index == cw_world_brain_count(context.world) && (found || plain)) {
            break;
        }
        const cw_collection *declared = cw_collection_find(brain, true, member->string);
        if (declared && has_room_for(declared, member)) {
            *from_library = index < cw_world_brain_count(context.world) ? NULL : brain;
            return declared;
        }
        found = found ? found : declared;
        plain |= cw_names_find(&brain->world_fact_names, member->string) != CW_NONE;
    }
    return plain ? NULL : found;
}

// Whether it can only be meant as a list or a map.
static bool has_entries(const cJSON *value) {
    return cJSON_IsObject(value) ||
           (cJSON_IsArray(value) && (!value->child || !cJSON_IsNumber(value->child)));
}

static bool is_declared(cw_command_context context, const char *name, const cw_fact **fact) {
    const cw_brain *brain = NULL;
    for (size_t index = 0; (brain = known_brain(context, index)); index++) {
        uint32_t found = cw_names_find(&brain->world_fact_names, name);
        if (found != CW_NONE) {
            *fact = &brain->world_facts[found];
            return true;
        }
    }
    return false;
}

static bool add_plain_facts(cw_command_context context, const cJSON *member, cJSON *plain,
                            cw_error *error) {
    const cw_brain *from_library = NULL;
    const cw_collection *collection = collection_set_by(context, member, &from_library);
    if (from_library && !cw_service_take_brain(context.service, from_library, error)) {
        return false;
    }
    const cw_fact *fact = NULL;
    if (!collection) {
        if (!is_declared(context, member->string, &fact) && has_entries(member)) {
            return cw_fail(
                error, CW_INVALID,
                "no brain declares the world fact '%s' as a list or a map; put that brain first",
                member->string);
        }
        cw_json_insert(plain, NULL, member->string, cw_json_copy(context.arena, member));
        return !fact || cw_check_settable(fact, error);
    }
    const cJSON *entries = cw_read_entries(context.arena, collection, member, error);
    for (const cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next) {
        cw_json_insert(plain, NULL, entry->string, cw_json_copy(context.arena, entry));
    }
    return entries != NULL;
}

// The same facts, with lists and maps as their entries.
static const cJSON *plain_facts(cw_command_context context, const cJSON *facts, cw_error *error) {
    size_t count = cw_json_count(facts);
    if (!CW_WITHIN_LIMIT(&context.service->options.limits, brain_facts, count, "facts", error)) {
        cw_fail_within(error, "facts");
        return NULL;
    }
    cJSON *plain = cw_json_new(context.arena, cJSON_Object);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        if (!add_plain_facts(context, member, plain, error)) {
            cw_fail_within(error, "facts.%s", member->string);
            return NULL;
        }
    }
    return plain;
}

static bool read_fields(cw_command_context context, const cJSON *plain, cw_fields *fields,
                        cw_error *error) {
    cw_field *field = CW_NEW(context.arena, cw_field, cw_json_count(plain));
    *fields = (cw_fields){field, (uint32_t)cw_json_count(plain)};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, plain) {
        field->name = member->string;
        if (!cw_read_external(member, &field->value, error) ||
            !cw_world_check_fact(context.world, *field, error)) {
            error->path[0] = '\0';
            return cw_fail_within(error, "facts.%s", member->string);
        }
        field++;
    }
    return true;
}

bool cw_world_facts_read_initial(cw_command_context context, const cJSON *facts, cw_fields *fields,
                                 cw_error *error) {
    const cJSON *plain = plain_facts(context, facts, error);
    return plain && read_fields(context, plain, fields, error);
}

typedef struct {
    const cw_world *world;
    cw_names names; // of its facts
} fact_index;

static cw_external_value read_world_entry(const void *context, const cw_fact *fact) {
    const fact_index *facts = context;
    uint32_t index = cw_names_find(&facts->names, fact->name);
    return index == CW_NONE ? cw_world_export(facts->world, fact->type, fact->initial)
                            : cw_world_fact_at(facts->world, index).value;
}

// The largest list or map that the world fact is part of, or NULL.
static const cw_collection *collection_holding(cw_command_context context, const char *name) {
    const cw_collection *found = NULL;
    const cw_brain *brain = NULL;
    for (size_t index = 0; (brain = known_brain(context, index)); index++) {
        if (found && index == cw_world_brain_count(context.world)) {
            break;
        }
        uint32_t fact =
            brain->collection_count ? cw_names_find(&brain->world_fact_names, name) : CW_NONE;
        const cw_collection *holder = fact == CW_NONE ? NULL : brain->world_facts[fact].collection;
        found = holder && (!found || holder->size > found->size) ? holder : found;
    }
    return found;
}

// An upgrade leaves behind the facts that a list or a map no longer has, or that it replaced.
static bool is_superseded(const cw_names *collections, const char *name) {
    char stem[CW_LONGEST_NAME + 1];
    (void)snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, ".["), name);
    return collections->count && cw_names_find(collections, stem) != CW_NONE;
}

void cw_world_facts_write(cw_command_context context, cw_writer *writer) {
    fact_index facts = {.world = context.world};
    size_t count = cw_world_fact_count(context.world);
    for (size_t index = 0; index < count; index++) {
        cw_names_add(&facts.names, cw_world_fact_at(context.world, index).name);
    }
    cw_names written = {0};
    bool *is_entry = CW_NEW(context.arena, bool, count);
    cw_write_begin_object(writer);
    for (size_t index = 0; index < count; index++) {
        const cw_collection *collection = collection_holding(context, facts.names.items[index]);
        is_entry[index] = collection != NULL;
        if (collection && cw_names_find(&written, collection->name) == CW_NONE) {
            cw_names_add(&written, collection->name);
            cw_write_key(writer, collection->name);
            cw_write_collection(writer, collection, read_world_entry, &facts);
        }
    }
    for (size_t index = 0; index < count; index++) {
        cw_field fact = cw_world_fact_at(context.world, index);
        if (!is_entry[index] && !is_superseded(&written, fact.name)) {
            cw_write_key(writer, fact.name);
            cw_write_external(writer, fact.value);
        }
    }
    cw_write_end_object(writer);
    cw_names_free(&written);
    cw_names_free(&facts.names);
}

void cw_world_facts_apply(cw_world *world, cw_fields fields) {
    for (uint32_t index = 0; index < fields.count; index++) {
        cw_world_set_fact(world, fields.items[index]);
    }
}

static const cw_fact *declared_world_fact(const cw_brain *brain, const char *name) {
    uint32_t index = cw_names_find(&brain->world_fact_names, name);
    return index == CW_NONE ? NULL : &brain->world_facts[index];
}

static const cw_fact *declaration_in_world(const cw_world *world, const char *name) {
    const cw_fact *fact = NULL;
    for (size_t index = 0; !fact && index < cw_world_brain_count(world); index++) {
        fact = declared_world_fact(cw_world_brain_at(world, index, NULL), name);
    }
    return fact;
}

static void note_if_missing(cw_command_context context, const cw_fact *fact, const cJSON *value) {
    if (fact->type.kind == CW_AGENT && !cJSON_IsNull(value) &&
        !cw_agent_named(context.world, value)) {
        cw_missing_add(context.missing, context.arena, value);
    }
}

// For a fact that no brain declares, which only world.create can have made.
static bool check_undeclared(cw_command_context context, const char *name, cw_error *error) {
    const cw_world *world = context.world;
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        if (strcmp(cw_world_fact_at(world, index).name, name) == 0) {
            return true;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_nearest_offer(&nearest, cw_world_fact_at(world, index).name);
    }
    for (size_t index = 0; index < context.service->library.count; index++) {
        const cw_brain *brain = context.service->library.items[index].brain;
        for (uint32_t fact = 0; fact < brain->world_fact_count; fact++) {
            cw_offer_fact(&nearest, &brain->world_facts[fact]);
        }
    }
    return cw_fail_unknown(error, CW_INVALID, "world fact", name, nearest.best);
}

// A fact may be set before its brain enters the world, if it suits some brain of the library.
static bool check_known(cw_command_context context, cw_field field, const cJSON *json,
                        cw_error *error) {
    const cw_fact *held = declaration_in_world(context.world, field.name);
    if (held) {
        note_if_missing(context, held, json);
        return true;
    }
    bool declared = false;
    for (size_t index = 0; index < context.service->library.count; index++) {
        const cw_brain *brain = context.service->library.items[index].brain;
        const cw_fact *fact = declared_world_fact(brain, field.name);
        cw_value value;
        if (fact && cw_external_convert(field.value, fact, &value, error)) {
            note_if_missing(context, fact, json);
            return cw_service_take_brain(context.service, brain, error);
        }
        declared = declared || fact;
    }
    return !declared && check_undeclared(context, field.name, error);
}

bool cw_world_facts_read(cw_command_context context, const cJSON *facts, cw_fields *fields,
                         cw_error *error) {
    facts = plain_facts(context, facts, error);
    if (!facts || !read_fields(context, facts, fields, error)) {
        return false;
    }
    const cw_field *field = fields->items;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        if (!check_known(context, *field++, member, error)) {
            return cw_fail_within(error, "facts.%s", member->string);
        }
    }
    return true;
}

const cJSON *cw_world_references_for(cw_command_context context, const cw_brain *brain) {
    if (cw_world_brain(context.world, brain->name)) {
        return NULL;
    }
    cJSON *references = cw_json_new(context.arena, cJSON_Object);
    for (size_t index = 0; index < cw_world_fact_count(context.world); index++) {
        cw_field given = cw_world_fact_at(context.world, index);
        const cw_fact *fact = declared_world_fact(brain, given.name);
        if (fact && fact->type.kind == CW_AGENT && given.value.kind != CW_EXTERNAL_NULL) {
            cJSON *id = given.value.kind == CW_EXTERNAL_TEXT
                            ? cw_json_new_text(context.arena, given.value.text)
                            : cw_json_new_number(context.arena, given.value.number);
            cw_json_insert(references, NULL, given.name, id);
        }
    }
    return references;
}

void cw_world_references_resolve(cw_command_context context, const cJSON *references) {
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, references) {
        cw_field field = {.name = id->string};
        cw_error never;
        if (!cw_agent_named(context.world, id)) {
            cw_missing_add(context.missing, context.arena, cw_json_copy(context.arena, id));
        } else if (cw_read_external(id, &field.value, &never)) {
            cw_world_set_fact(context.world, field);
        }
    }
}
