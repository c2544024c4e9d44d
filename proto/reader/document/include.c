// Merges a brain with those that it includes. Each is merged once, after its own includes, and may
// override only what was defined by brains that it reaches.
#include "reader/document/document.h"
#include "json/tree.h"

#include <string.h>

enum { MOST_BRAINS = 64 }; // one bit each

// What an object holds, which decides how its members merge.
typedef enum {
    WHOLE, // not merged: replaced
    BRAIN,
    ENTRIES, // whole values by name
    COMPOSITES,
    COMPOSITE, // a machine or a utility
    PARTS,     // its states or options
} level;

typedef struct {
    cw_document *document;
    const cw_brain_options *options;
    cw_names names;              // in the order met; the brain being compiled is the first
    uint64_t reach[MOST_BRAINS]; // of each, itself included; 0 until it has been merged
} merger;

static bool is_one_of(const char *text, const char *const *names) {
    while (*names && strcmp(*names, text) != 0) {
        names++;
    }
    return *names != NULL;
}

static level level_within(level outer, const char *key) {
    switch (outer) {
    case BRAIN:
        return is_one_of(key, CW_KEYS("machines", "utilities")) ? COMPOSITES : ENTRIES;
    case COMPOSITES:
        return COMPOSITE;
    case COMPOSITE:
        return is_one_of(key, CW_KEYS("states", "options")) ? PARTS
               : strcmp(key, "group_choice") == 0           ? ENTRIES
                                                            : WHOLE;
    case PARTS:
        return ENTRIES;
    default:
        return WHOLE;
    }
}

static void set_origin(cJSON *value, uint32_t origin) {
    ((cw_node *)value)->origin = origin;
    for (cJSON *item = value->child; item; item = item->next) {
        set_origin(item, origin);
    }
}

// A clash with a brain that the newcomer does not reach stands until one that reaches both settles
// it.
static void replace(merger *merge, cJSON *into, cJSON *old, cJSON *new) {
    uint64_t reach = merge->reach[cw_node_of(new)->origin];
    cw_node *node = (cw_node *)new;
    node->rivals = (cw_node_of(old)->rivals | (uint64_t)1 << cw_node_of(old)->origin) & ~reach;
    if (cJSON_IsString(new) && strcmp(new->string, "description") == 0) {
        node->rivals = 0;
    }
    cw_json_insert(into, old, new->string, new);
    cw_json_detach(into, old);
}

static void merge_objects(merger *merge, cJSON *into, cJSON *from, level holds) {
    cw_names keys = {0};
    CW_VECTOR(cJSON *) members = {0};
    for (cJSON *member = into->child; member; member = member->next) {
        cw_names_add(&keys, member->string);
        CW_PUSH(members, member);
    }
    while (from->child) {
        cJSON *member = from->child;
        char *key = member->string;
        cw_json_detach(from, member);
        member->string = key;
        uint32_t index = cw_names_find(&keys, key);
        level inner = level_within(holds, key);
        if (index >= members.count) {
            cw_json_insert(into, NULL, key, member);
        } else if (inner != WHOLE && cJSON_IsObject(member) &&
                   cJSON_IsObject(members.items[index])) {
            merge_objects(merge, members.items[index], member, inner);
        } else {
            replace(merge, into, members.items[index], member);
        }
    }
    CW_FREE_VECTOR(members);
    cw_names_free(&keys);
}

static const cJSON *find_brain(merger *merge, const cJSON *entry) {
    const char *name = entry->valuestring;
    const char *text = cw_built_in_brain_text(name);
    const cJSON *json = NULL;
    cw_error error;
    cw_nearest nearest = {.wanted = name};
    for (const char *const *known = cw_built_in_brain_names; *known; known++) {
        cw_nearest_offer(&nearest, *known);
    }
    cw_fail_unknown(&error, CW_NOT_FOUND, "brain", name, nearest.best);
    if (text) {
        json = cw_json_parse(&merge->document->arena, text, strlen(text), (cw_json_options){0},
                             &error);
    } else if (merge->options->find) {
        json = merge->options->find(merge->options->context, name, &error);
    }
    if (!json) {
        error.path[0] = '\0';
        cw_refuse_with(merge->document, entry, &error);
    }
    return json;
}

static bool merge_brain(merger *merge, const cJSON *json, uint32_t number);

// The number of the brain that an entry of `include` names, after merging it; or CW_NONE.
static uint32_t merge_entry(merger *merge, const cJSON *entry) {
    cw_document *document = merge->document;
    cw_error error;
    const char *name = NULL;
    if (!cw_json_as_text(entry, &name, &error)) {
        cw_refuse_with(document, entry, &error);
        return CW_NONE;
    }
    if (!cw_check_name(document, entry, name)) {
        return CW_NONE;
    }
    uint32_t number = cw_names_find(&merge->names, name);
    if (number != CW_NONE && !merge->reach[number]) {
        cw_refuse(document, entry, "a cycle of includes: '%s' includes itself", name);
        return CW_NONE;
    }
    if (number != CW_NONE) {
        return number;
    }
    uint32_t most =
        document->limits->includes < MOST_BRAINS ? document->limits->includes : MOST_BRAINS - 1;
    if (merge->names.count > most) {
        cw_refuse_over(document, entry, "included brains", most);
        return CW_NONE;
    }
    const cJSON *json = find_brain(merge, entry);
    number = cw_names_add(&merge->names, name);
    return json && merge_brain(merge, json, number) ? number : CW_NONE;
}

static bool merge_includes(merger *merge, const cJSON *list, uint64_t *reach) {
    cw_error error;
    if (list && !cJSON_IsArray(list)) {
        cw_json_fail_type(list, "a list of brains' names", &error);
        return cw_refuse_with(merge->document, list, &error);
    }
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list) {
        uint32_t number = merge_entry(merge, entry);
        if (number == CW_NONE) {
            return false;
        }
        *reach |= merge->reach[number];
    }
    return true;
}

// Drops `include`, and what an included brain says about itself alone.
static void strip(cJSON *brain, bool included) {
    for (cJSON *member = brain->child, *next = NULL; member; member = next) {
        next = member->next;
        bool personal = is_one_of(member->string, CW_KEYS("name", "description", "$schema"));
        if (strcmp(member->string, "include") == 0 || (included && personal)) {
            cw_json_detach(brain, member);
        }
    }
}

static bool merge_brain(merger *merge, const cJSON *json, uint32_t number) {
    cw_document *document = merge->document;
    cJSON *brain = cw_document_adopt(document, json, number ? merge->names.items[number] : NULL);
    if (!brain) {
        return false;
    }
    if (!cJSON_IsObject(brain)) {
        cw_error error;
        cw_json_fail_type(brain, "a brain, as an object", &error);
        return cw_refuse_with(document, brain, &error);
    }
    uint64_t reach = (uint64_t)1 << number;
    if (!merge_includes(merge, cw_json_member(brain, "include"), &reach)) {
        return false;
    }
    merge->reach[number] = reach;
    strip(brain, number != 0);
    if (number) {
        set_origin(brain, number);
    }
    if (document->root) {
        merge_objects(merge, document->root, brain, BRAIN);
        ((cw_node *)document->root)->included = NULL;
    } else {
        document->root = brain;
    }
    return true;
}

static bool refuse_clashes(merger *merge, const cJSON *value) {
    const cw_node *node = cw_node_of(value);
    if (node->rivals && strcmp(value->string, "format") != 0) {
        return cw_refuse(merge->document, value,
                         "'%s' is defined twice, by '%s' and by '%s'; rename one, or override it "
                         "in the brain that includes both",
                         value->string, merge->names.items[__builtin_ctzll(node->rivals)],
                         merge->names.items[node->origin]);
    }
    bool settled = true;
    for (const cJSON *item = value->child; item; item = item->next) {
        settled &= refuse_clashes(merge, item);
    }
    return settled;
}

bool cw_document_merge(cw_document *document, const cJSON *json, const cw_brain_options *options) {
    merger merge = {.document = document, .options = options};
    const char *name = cw_member_text(json, "name");
    cw_names_add(&merge.names, name ? name : "");
    bool merged = merge_brain(&merge, json, 0) &&
                  (merge.names.count == 1 || refuse_clashes(&merge, document->root));
    cw_names_free(&merge.names);
    return merged;
}
