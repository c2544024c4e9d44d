// The names that options, states, nodes and actions bind with `for` and `params`. Any task may run
// beneath any of those, so a name has one local and one type in the whole brain, settled before
// tasks are compiled.
#include "reader/reader.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[CW_LONGEST_NAME + sizeof "params."];
} spelling;

typedef CW_VECTOR(const cJSON *) members;

static spelling spell(const cJSON *member, bool param) {
    spelling name;
    snprintf(name.text, sizeof name.text, "%s%s", param ? "params." : "", member->string);
    return name;
}

uint32_t cw_binding_of(const cw_reader *reader, const cJSON *member, bool param) {
    return cw_names_find(&reader->bindings, spell(member, param).text);
}

static uint32_t declare_binding(cw_reader *reader, const cJSON *member, bool param) {
    cw_check_identifier(reader, member);
    uint32_t index = cw_binding_of(reader, member, param);
    if (index != CW_NONE) {
        reader->rebound |= (cw_bindings)1 << index;
        return index;
    }
    if (reader->bindings.count == CW_MOST_BINDINGS) {
        cw_refuse_over(reader->document, member, "bound names and params", CW_MOST_BINDINGS);
        return CW_NONE;
    }
    spelling name = spell(member, param);
    reader->locals[reader->brain->local_count++].name = cw_keep_text(reader, name.text);
    return cw_names_add(&reader->bindings, name.text);
}

static void set_type(cw_reader *reader, uint32_t binding, cw_type type) {
    reader->locals[reader->brain->first_binding + binding].type = cw_local_type(type);
    reader->typed |= (cw_bindings)1 << binding;
}

static void declare_source(cw_reader *reader, const cJSON *member) {
    cw_document *document = reader->document;
    if (cw_is_own_fact(reader, member->string) ||
        cw_names_find(&reader->defines.names, member->string) != CW_NONE) {
        cw_refuse(document, member, "'%s' is already the name of a fact or a define",
                  member->string);
    }
    uint32_t binding = declare_binding(reader, member, false);
    uint32_t query = cw_names_find(&reader->query_section.names, member->valuestring);
    if (query == CW_NONE) {
        cw_refuse_unknown(document, member, "query", member->valuestring,
                          &reader->query_section.names);
    }
    if (binding == CW_NONE || query == CW_NONE) {
        return;
    }
    if (reader->queries[query].kind == CW_QUERY_POINTS &&
        cw_json_member(reader->query_section.entries.items[query].json, "around")) {
        reader->moving |= (cw_bindings)1 << binding;
    }
    cw_type type = cw_local_type(reader->queries[query].type);
    cw_type earlier = reader->locals[reader->brain->first_binding + binding].type;
    if (!(reader->typed >> binding & 1)) {
        set_type(reader, binding, type);
    } else if (earlier.kind == type.kind && !cw_type_equal(earlier, type)) {
        cw_refuse(document, member,
                  "'%s' is bound to an enum with other values elsewhere; a name has one type",
                  member->string);
    } else if (earlier.kind != type.kind) {
        cw_refuse(document, member,
                  "'%s' has the type %s here and %s in another 'for'; a name has one type",
                  member->string, cw_kind_name(type.kind), cw_kind_name(earlier.kind));
    }
}

// True when it settles the param's type. One that waits for another's is tried again later.
static bool try_param(cw_reader *reader, const cJSON **member) {
    uint32_t binding = *member ? cw_binding_of(reader, *member, true) : CW_NONE;
    if (binding == CW_NONE || reader->typed >> binding & 1 || cw_document_full(reader->document)) {
        return false;
    }
    cw_error error;
    cw_place place = {
        .reader = reader, .flags = CW_ALLOW_RANDOM, .may = CW_MAY_READ_CONTEXT, .trial = true};
    cw_compiler compiler = cw_compiler_at(&place);
    const cw_expr *value =
        cw_compile_expression(&compiler, cw_expression_text(reader, *member), NULL, &error);
    if (value) {
        set_type(reader, binding, value->type);
    } else if (!place.silenced) {
        cw_refuse_with(reader->document, *member, &error);
        *member = NULL;
    }
    return value != NULL;
}

static void type_params(cw_reader *reader, members *params) {
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t index = 0; index < params->count; index++) {
            progress |= try_param(reader, &params->items[index]);
        }
    }
}

// Of an option, a state or a node.
static void declare_names_of(cw_reader *reader, const cJSON *json, members *params) {
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, cw_json_member(json, "for")) {
        declare_source(reader, member);
    }
    cJSON_ArrayForEach (member, cw_json_member(json, "params")) {
        declare_binding(reader, member, true);
        CW_PUSH(*params, member);
    }
}

static void declare_in_branches(cw_reader *reader, const char *section, const char *key,
                                members *params) {
    const cJSON *task = NULL;
    const cJSON *branch = NULL;
    cJSON_ArrayForEach (task, cw_top_level(reader, section)) {
        cJSON_ArrayForEach (branch, cw_json_member(task, key)) {
            declare_names_of(reader, branch, params);
        }
    }
}

static void declare_in_node(cw_reader *reader, const cJSON *node, members *params) {
    if (!cJSON_IsObject(node)) {
        return;
    }
    declare_names_of(reader, node, params);
    declare_in_node(reader, cw_json_member(node, "each"), params);
    for (const char *const *key = CW_KEYS("sequence", "selector", "parallel"); *key; key++) {
        const cJSON *child = NULL;
        cJSON_ArrayForEach (child, cw_json_member(node, *key)) {
            declare_in_node(reader, child, params);
        }
    }
}

void cw_declare_bindings(cw_reader *reader) {
    members params = {0};
    declare_in_branches(reader, "utilities", "options", &params);
    declare_in_branches(reader, "machines", "states", &params);
    const cJSON *tree = NULL;
    cJSON_ArrayForEach (tree, cw_top_level(reader, "trees")) {
        declare_in_node(reader, tree, &params);
    }
    const cJSON *action = NULL;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (action, cw_top_level(reader, "actions")) {
        cJSON_ArrayForEach (member, cw_json_member(action, "for")) {
            declare_source(reader, member);
        }
    }
    type_params(reader, &params);
    CW_FREE_VECTOR(params);
}

// One action runs on a channel at a time, so its actions share these locals. They are apart from
// the options' own, which an action's start must not overwrite.
uint32_t cw_keep_param(cw_reader *reader, const char *name, uint32_t channel, cw_type type) {
    cw_brain *brain = reader->brain;
    char qualified[sizeof(spelling) + CW_LONGEST_NAME + sizeof " on "];
    if (channel != CW_MAIN_CHANNEL) {
        snprintf(qualified, sizeof qualified, "%s on %s", name, reader->channels.items[channel]);
        name = qualified;
    }
    uint32_t local = brain->first_binding + (uint32_t)reader->bindings.count;
    for (; local < brain->local_count; local++) {
        if (strcmp(reader->locals[local].name, name) == 0 &&
            cw_type_equal(reader->locals[local].type, cw_local_type(type))) {
            return local;
        }
    }
    if (local - brain->first_binding == CW_MOST_BINDINGS) {
        return CW_NONE;
    }
    reader->locals[brain->local_count++] =
        (cw_local){cw_keep_text(reader, name), cw_local_type(type)};
    return local;
}
