// An action's `for`: what its names stand for in each variant. See core/brain/variants.h.
#include "reader/tasks/variants.h"

#include <string.h>

enum { MOST_VARIANTS = 4096, MOST_ACTIONS = UINT16_MAX, MOST_VARIANT_BYTES = 4 << 20 };

static const cw_query *declared_query(const cw_reader *reader, const cJSON *member) {
    uint32_t query = cw_names_find(&reader->query_section.names, member->valuestring);
    return query == CW_NONE ? NULL : &reader->queries[query];
}

// A list of enums has a variant for each label, since the planner does best with constants.
static bool goes_by_place(const cw_query *query) {
    return query->kind == CW_QUERY_LIST && query->type.kind != CW_ENUM;
}

static uint32_t option_count(const cw_query *query) {
    if (goes_by_place(query)) {
        uint32_t most = query->limit < query->value_count ? query->limit : query->value_count;
        return most ? most : 1;
    }
    return query->kind == CW_QUERY_LIST ? query->type.labels->count : query->value_count;
}

static bool check_source(cw_reader *reader, const cJSON *member) {
    const cw_query *query = declared_query(reader, member);
    if (query->kind != CW_QUERY_VALUES && query->kind != CW_QUERY_LIST) {
        return cw_refuse(reader->document, member,
                         "an action's 'for' takes values, a list or a map, and '%s' yields %s; "
                         "make that its 'target'",
                         query->name, query->kind == CW_QUERY_POINTS ? "points" : "agents");
    }
    return !(query->reads & CW_READS_RANDOM) ||
           cw_refuse(reader->document, member,
                     "the query '%s' draws at random, and the planner reads an action's 'for'",
                     query->name);
}

static size_t text_bytes(const cJSON *json) {
    size_t bytes = 1 + (cJSON_IsString(json) ? strlen(json->valuestring) : 0);
    for (const cJSON *child = json->child; child; child = child->next) {
        bytes += text_bytes(child);
    }
    return bytes;
}

bool cw_spend_on_variants(cw_reader *reader, const cJSON *at, size_t bytes) {
    reader->variant_bytes += bytes;
    return reader->variant_bytes <= MOST_VARIANT_BYTES ||
           cw_refuse_over(reader->document, at,
                          "bytes of actions and queries, written out for each value of a 'for'",
                          MOST_VARIANT_BYTES);
}

uint32_t cw_count_variants(cw_reader *reader, const cJSON *json) {
    cw_document *document = reader->document;
    const cJSON *names = cw_json_member(json, "for");
    if (!cw_json_count(names) || document->report->errors.count) {
        return 0;
    }
    if (cw_json_count(names) > CW_MOST_FOR_NAMES) {
        return cw_refuse_over(document, names, "names in one 'for'", CW_MOST_FOR_NAMES);
    }
    size_t count = 1;
    for (const cJSON *member = names->child; member; member = member->next) {
        if (!check_source(reader, member)) {
            return 0;
        }
        count *= option_count(declared_query(reader, member));
        if (count > MOST_VARIANTS) {
            return cw_refuse_over(document, names, "combinations of values", MOST_VARIANTS);
        }
    }
    if (reader->brain->action_count + reader->variants.count + count - 1 > MOST_ACTIONS) {
        return cw_refuse_over(document, names, "actions, with one for each value of a 'for'",
                              MOST_ACTIONS);
    }
    return cw_spend_on_variants(reader, names, count * text_bytes(json)) ? (uint32_t)count : 0;
}

static const cw_expr *constant_for(cw_reader *reader, const cw_query *query, uint32_t option) {
    cw_value value =
        query->kind == CW_QUERY_LIST ? (cw_value){.number = option} : query->values[option];
    cw_type type = query->type;
    if (type.kind == CW_NUMBER && value.number == floor(value.number) &&
        fabs(value.number) <= INT32_MAX) {
        type.kind = CW_INT; // as if it had been typed there
    }
    return cw_expr_constant(&reader->brain->arena, type, value);
}

static void read_item(cw_place *place, const cJSON *member, cw_for_name *name) {
    cw_reader *reader = place->reader;
    const cw_query *query = &reader->queries[name->query];
    char local[CW_LONGEST_NAME + sizeof "for "] = "for ";
    strncat(local, member->string, CW_LONGEST_NAME);
    name->local = cw_keep_param(reader, local, place->channel, query->type);
    if (name->local == CW_NONE) {
        cw_refuse_over(reader->document, member, "bound names and params", CW_MOST_BINDINGS);
    }
    name->value = cw_expr_build(&reader->brain->arena,
                                (cw_expr){.op = CW_OP_RESULT,
                                          .index = name->query,
                                          .type = query->type,
                                          .reads = query->reads,
                                          .operands = {cw_number_constant(reader, name->option)}});
}

static const cw_expr *kept_item(cw_reader *reader, const cw_for_name *name) {
    cw_expr shape = {.op = CW_OP_LOCAL, .index = name->local, .type = name->value->type};
    return cw_expr_build(&reader->brain->arena, shape);
}

static void check_order(const cw_place *place, const cJSON *member) {
    const cw_reader *reader = place->reader;
    for (const cJSON *later = member; later; later = later->next) {
        if ((place->uses.needs & ~reader->rebound) >> cw_binding_of(reader, later, false) & 1) {
            cw_refuse(reader->document, member, "the query '%s' reads '%s', which is not yet bound",
                      member->valuestring, later->string);
        }
    }
}

void cw_read_for(cw_place *place, const cJSON *json, bool kept, cw_action *variant) {
    cw_reader *reader = place->reader;
    cw_for_scope *scope = place->for_scope;
    cw_for_name *names = CW_NEW(&reader->brain->arena, cw_for_name, cw_json_count(json));
    variant->names = names;
    uint32_t stride = variant->variant_count;
    for (const cJSON *member = json->child; member; member = member->next) {
        const cw_query *query = declared_query(reader, member);
        stride /= option_count(query);
        cw_for_name *name = &names[variant->name_count++];
        *name = (cw_for_name){.name = cw_keep_text(reader, member->string),
                              .query = cw_read_query_name(place, member),
                              .option = variant->ordinal / stride % option_count(query),
                              .stride = stride,
                              .local = CW_NONE};
        check_order(place, member);
        if (goes_by_place(query)) {
            read_item(place, member, name);
        } else {
            name->value = constant_for(reader, query, name->option);
        }
        variant->has_items |= name->local != CW_NONE;
        variant->is_conditional |= !cw_query_symbol(query, name->query).values;
        uint32_t binding = cw_binding_of(reader, member, false);
        scope->values[binding] =
            kept && name->local != CW_NONE ? kept_item(reader, name) : name->value;
        scope->names |= (cw_bindings)1 << binding;
        scope->has_items = variant->has_items;
        scope->copies.count = 0; // they were made without this name
    }
}

void cw_append_variants(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    brain->variant_count = brain->action_count + (uint32_t)reader->variants.count;
    if (!reader->variants.count) {
        return;
    }
    cw_action *all = CW_NEW(&brain->arena, cw_action, brain->variant_count);
    memcpy(all, brain->actions, brain->action_count * sizeof *all);
    memcpy(all + brain->action_count, reader->variants.items, reader->variants.count * sizeof *all);
    brain->actions = all;
}
