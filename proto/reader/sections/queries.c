// Queries. What each yields is known from its keys alone; its expressions are compiled when it is
// first used, because its users must know what they read.
#include "base/maths.h"
#include "base/random.h"
#include "reader/reader.h"
#include "reader/tasks/variants.h"

#include <string.h>

static const double PI = 3.14159265358979323846;

// A Taylor series, because the C library's last bit depends on the CPU. Exact at quarter turns.
static double cosine_of_turns(double turns) {
    turns = fabs(turns - floor(turns + 0.5));
    double angle = 2 * PI * (0.25 - turns);
    if (turns == 0 || turns == 0.5) {
        return turns == 0 ? 1 : -1;
    }
    double term = angle;
    double sum = 0;
    for (int power = 1; power < 25; power += 2) {
        sum += term;
        term *= -angle * angle / ((power + 1) * (power + 2));
    }
    return cw_min(1, cw_max(-1, sum));
}

static cw_value *reserve_values(cw_reader *reader, const cJSON *json, cw_query *query,
                                size_t count) {
    uint32_t most = reader->document->limits->query_values;
    if (count > most - reader->query_values) {
        cw_refuse_over(reader->document, json, "points and values in queries", most);
        return NULL;
    }
    reader->query_values += (uint32_t)count;
    cw_value *values = CW_NEW(&reader->brain->arena, cw_value, count);
    query->values = values;
    query->value_count = (uint32_t)count;
    return values;
}

static void read_ring(cw_reader *reader, const cJSON *ring, cw_query *query) {
    double radius = cw_member_number(ring, "radius", 0);
    cw_value *points =
        reserve_values(reader, ring, query, (size_t)cw_member_number(ring, "count", 1));
    for (uint32_t index = 0; index < query->value_count; index++) {
        double turns = (double)index / query->value_count;
        points[index].vector = cw_vec3_of(radius * cosine_of_turns(turns - 0.25) + 0.0, 0,
                                          radius * cosine_of_turns(turns) + 0.0);
    }
}

static void read_grid(cw_reader *reader, const cJSON *grid, cw_query *query) {
    double spacing = cw_member_number(grid, "spacing", 0);
    uint32_t size = (uint32_t)cw_member_number(grid, "size", 1);
    double middle = (size - 1) / 2.0;
    cw_value *points = reserve_values(reader, grid, query, (size_t)size * size);
    for (uint32_t index = 0; index < query->value_count; index++) {
        uint32_t row = index / size;
        points[index].vector =
            cw_vec3_of((index % size - middle) * spacing + 0.0, 0, (row - middle) * spacing + 0.0);
    }
}

static cw_type read_literal(cw_reader *reader, const cJSON *json, cw_value *value) {
    cw_error error;
    if (cJSON_IsString(json)) {
        cw_check_name(reader->document, json, json->valuestring);
        value->number = cw_add_text(reader, json->valuestring);
        return cw_text_type(reader);
    }
    if (cJSON_IsArray(json)) {
        cw_json_as_vec3(json, &value->vector, &error);
        return cw_vec3_type;
    }
    value->number = cJSON_IsBool(json) ? cJSON_IsTrue(json) != 0 : json->valuedouble + 0.0;
    return cJSON_IsBool(json) ? cw_bool_type : cw_number_type;
}

static void read_values(cw_reader *reader, const cJSON *list, cw_query *query) {
    query->type = cw_number_type;
    if (!list->child) {
        cw_refuse(reader->document, list, "'values' needs at least one value");
    }
    cw_value *value = reserve_values(reader, list, query, cw_json_count(list));
    for (const cJSON *json = list->child; json && value; json = json->next) {
        cw_type type = read_literal(reader, json, value++);
        if (json == list->child) {
            query->type = type;
        } else if (type.kind != query->type.kind) {
            cw_refuse(reader->document, json,
                      "a query's values have one type, and this is not that of the first");
        }
    }
}

static void refuse_keys(cw_reader *reader, const cJSON *json, const char *const *keys,
                        const char *yields) {
    for (; *keys; keys++) {
        const cJSON *member = cw_json_member(json, *keys);
        if (member) {
            cw_refuse(reader->document, member, "'%s' does not apply to a query that yields %s",
                      *keys, yields);
        }
    }
}

// Over a map, it yields the keys, as texts.
static void range_over(cw_reader *reader, const cw_collection *collection, cw_query *query) {
    query->list.collection = collection;
    query->value_count = collection->size;
    query->kind = collection->keys ? CW_QUERY_VALUES : CW_QUERY_LIST;
    query->type = collection->keys ? cw_text_type(reader) : collection->entries->type;
    if (collection->keys) {
        cw_value *keys = CW_NEW(&reader->brain->arena, cw_value, collection->size);
        for (uint32_t entry = 0; entry < collection->size; entry++) {
            keys[entry].number = cw_add_text(reader, collection->keys->names[entry]);
        }
        query->values = keys;
    }
}

// The type of its results is needed before anything is compiled, and the last name settles that.
static void declare_list(cw_reader *reader, const cJSON *json, cw_query *query) {
    const char *text = json->valuestring;
    const char *name = strrchr(text, '.') ? strrchr(text, '.') + 1 : text;
    bool shared = name == text + strlen("world.") && strncmp(text, "world.", strlen("world.")) == 0;
    const cw_collection *collection = cw_collection_find(reader->brain, shared, name);
    query->kind = CW_QUERY_LIST;
    if (!collection) {
        cw_refuse_unknown(reader->document, json, "list or map", text,
                          &reader->brain->collection_names);
    } else if (!collection->keys || reserve_values(reader, json, query, collection->size)) {
        range_over(reader, collection, query);
    }
}

static void declare_query(cw_reader *reader, const cJSON *json, cw_query *query) {
    *query = (cw_query){
        .name = cw_keep_text(reader, json->string),
        .type = cw_agent_type,
        .limit = (uint32_t)cw_member_number(json, "limit", UINT32_MAX),
        .cache = cw_member_number(json, "cache", 0),
        .tag = cw_read_tag(reader, cw_json_member(json, "tag")),
        .brain = cw_keep_text(reader, cw_member_text(json, "brain")),
        .fov_cosine = cosine_of_turns(cw_member_number(json, "fov", 360) / 720),
    };
    const cJSON *ring = cw_json_member(json, "ring");
    const cJSON *grid = cw_json_member(json, "grid");
    const cJSON *values = cw_json_member(json, "values");
    const cJSON *perceived = cw_json_member(json, "perceived");
    const cJSON *list = cw_json_member(json, "list");
    if (list) {
        refuse_keys(reader, json,
                    CW_KEYS("tag", "brain", "within", "fov", "ring", "grid", "around", "values",
                            "perceived"),
                    "a list's items");
        declare_list(reader, list, query);
    } else if (perceived && !cJSON_IsFalse(perceived)) {
        query->kind = CW_QUERY_PERCEIVED;
        query->senses = cw_read_senses(reader, perceived);
        refuse_keys(reader, json, CW_KEYS("values", "ring", "grid", "around", "cache"),
                    "what is perceived");
    } else if (values) {
        query->kind = CW_QUERY_VALUES;
        refuse_keys(reader, json,
                    CW_KEYS("tag", "brain", "within", "fov", "ring", "grid", "around"), "values");
        read_values(reader, values, query);
    } else if (ring || grid) {
        query->kind = CW_QUERY_POINTS;
        query->type = cw_vec3_type;
        refuse_keys(reader, json, CW_KEYS("tag", "brain", "within", "fov", ring ? "grid" : NULL),
                    ring ? "a ring" : "a grid");
        (ring ? read_ring : read_grid)(reader, ring ? ring : grid, query);
    } else if (cw_json_member(json, "around")) {
        refuse_keys(reader, json, CW_KEYS("fov"), "the agents around something else");
    }
}

static void imply_queries(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    for (uint32_t index = 0; index < brain->collection_count; index++) {
        const cw_collection *collection = &brain->collections[index];
        const char *name = brain->collection_names.items[index];
        if ((!collection->shared && collection->first >= brain->fact_count) ||
            cw_names_find(&reader->query_section.names, name) != CW_NONE) {
            continue;
        }
        cw_section_add(&reader->query_section, name, (cw_entry){0});
        uint32_t number = brain->query_count++;
        cw_query *query = &reader->queries[number];
        *query = (cw_query){.name = cw_keep_text(reader, name),
                            .limit = UINT32_MAX,
                            .tag = CW_NONE,
                            .is_implied = true};
        range_over(reader, collection, query);
        query->reads = collection->keys ? 0 : cw_collection_reads(query->list);
        reader->query_progress[number] = (cw_query_progress){
            CW_QUERY_COMPILED,
            {.hash = cw_collection_entry(reader, collection)->hash, .query_depth = 1}};
    }
}

void cw_declare_queries(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    const cJSON *section = cw_top_level(reader, "queries");
    size_t count = cw_json_count(section) + brain->collection_count;
    brain->queries = reader->queries = CW_NEW(&brain->arena, cw_query, count);
    reader->query_progress = CW_NEW(&reader->document->arena, cw_query_progress, count);
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        cw_check_identifier(reader, json);
        if (cw_declare(reader, &reader->query_section, json)) {
            declare_query(reader, json, &reader->queries[brain->query_count++]);
        }
    }
    imply_queries(reader);
}

static uint32_t reads_of(const cw_expr *expr) {
    return expr ? expr->reads : 0;
}

static uint32_t read_list(cw_place *place, const cJSON *json, cw_query *query) {
    cw_error error;
    cw_compiler compiler = cw_compiler_at(place);
    if (!query->list.collection) {
        return 0;
    }
    if (!cw_compile_collection(&compiler, json->valuestring, &query->list, &error)) {
        cw_refuse_with(place->reader->document, json, &error);
    }
    return query->kind == CW_QUERY_LIST ? cw_collection_reads(query->list) : 0;
}

// `"visible": true` adds `visible(it)` to `where`, last because it is the dearer to test.
static void read_level_key(cw_place *place, const cJSON *json, const char *test, cw_query *query) {
    cw_reader *reader = place->reader;
    if (!cJSON_IsTrue(json)) {
        return;
    }
    if (query->type.kind != CW_AGENT && query->type.kind != CW_VEC3) {
        cw_refuse(reader->document, json, "'%s' applies only to agents and points", json->string);
        return;
    }
    cw_error error;
    cw_compiler compiler = cw_compiler_at(place);
    const cw_expr *passes = cw_compile_expression(&compiler, test, &cw_bool_type, &error);
    if (!passes) {
        cw_refuse_with(reader->document, json, &error);
        return;
    }
    cw_expr both = {.op = CW_OP_AND, .type = cw_bool_type, .operands = {query->where, passes}};
    query->where = query->where ? cw_expr_build(compiler.arena, both) : passes;
}

// Points around the agent itself would keep ahead of it for ever.
static const cw_expr *followed_by(const cw_query *query) {
    const cw_expr *around = query->around;
    if (query->kind != CW_QUERY_POINTS || !around || around->op == CW_OP_SELF ||
        (around->reads & CW_READS_RANDOM)) {
        return NULL;
    }
    if (around->op == CW_OP_OTHER && around->index == CW_POSITION) {
        return around->operands[0];
    }
    return around->type.kind == CW_AGENT || cw_is_last_known_position(around) ? around : NULL;
}

static cw_uses read_expressions(cw_reader *reader, const cw_entry *entry, cw_for_scope *scope,
                                cw_query *query) {
    cw_place place = {
        .reader = reader,
        .flags = CW_ALLOW_RANDOM,
        .may = CW_MAY_READ_CONTEXT,
        .target = &cw_agent_type,
        .for_scope = scope,
        .uses.hash = entry->hash,
    };
    query->within = cw_read_amount(&place, entry->json, "within");
    query->around = cw_read_location(&place, cw_json_member(entry->json, "around"));
    query->followed = followed_by(query);
    query->reads = read_list(&place, cw_json_member(entry->json, "list"), query);
    place.it = &query->type;
    query->where = cw_read_condition(&place, entry->json, "where");
    read_level_key(&place, cw_json_member(entry->json, "visible"), "visible(it)", query);
    read_level_key(&place, cw_json_member(entry->json, "reachable"), "reachable(it)", query);
    query->order_by =
        cw_read_expression(&place, cw_json_member(entry->json, "order_by"), &cw_number_type);
    query->reads |= reads_of(query->within) | reads_of(query->around) | reads_of(query->where) |
                    reads_of(query->order_by);
    if (scope && scope->has_items) {
        query->reads |= CW_READS_LOCAL; // so that it is not cached
    } else if (!place.uses.needs && !place.uses.event && !place.uses.target) {
        query->reads &= ~(uint32_t)CW_READS_LOCAL; // `it` is the query's own
    }
    place.uses.query_depth++;
    return place.uses;
}

void cw_compile_query(cw_reader *reader, uint32_t index) {
    cw_query_progress *progress = &reader->query_progress[index];
    if (progress->stage != CW_QUERY_DECLARED) {
        return;
    }
    progress->stage = CW_QUERY_COMPILING;
    reader->query_nesting++;
    cw_uses uses = read_expressions(reader, &reader->query_section.entries.items[index], NULL,
                                    &reader->queries[index]);
    *progress = (cw_query_progress){CW_QUERY_COMPILED, uses};
    reader->query_nesting--;
}

// Every declared query has been compiled by now, so the array may move.
static uint32_t add_query(cw_reader *reader, cw_query query) {
    cw_brain *brain = reader->brain;
    if (brain->query_count >= reader->query_room) {
        reader->query_room = 2 * brain->query_count;
        cw_query *larger = CW_NEW(&brain->arena, cw_query, reader->query_room);
        memcpy(larger, reader->queries, brain->query_count * sizeof *larger);
        brain->queries = reader->queries = larger;
    }
    reader->queries[brain->query_count] = query;
    return brain->query_count++;
}

static uint32_t copy_for_variant(cw_reader *reader, cw_for_scope *scope, uint32_t original) {
    for (size_t index = 0; index < scope->copies.count; index++) {
        if (scope->copies.items[index].original == original) {
            return scope->copies.items[index].copy;
        }
    }
    const cw_entry *entry = &reader->query_section.entries.items[original];
    size_t bytes = sizeof(cw_query);
    for (const cJSON *member = entry->json->child; member; member = member->next) {
        bytes += cJSON_IsString(member) ? strlen(member->valuestring) : 0;
    }
    if (reader->document->report->errors.count ||
        !cw_spend_on_variants(reader, entry->json, bytes)) {
        return original;
    }
    cw_query query = reader->queries[original];
    read_expressions(reader, entry, scope, &query);
    uint32_t copy = add_query(reader, query);
    CW_PUSH(scope->copies, (cw_query_copy){original, copy});
    return copy;
}

static bool check_use(const cw_place *place, uint32_t query, cw_error *error) {
    const cw_query_progress *progress = &place->reader->query_progress[query];
    const char *name = place->reader->queries[query].name;
    if (progress->stage == CW_QUERY_COMPILING) {
        return cw_fail(error, CW_INVALID, "the query '%s' depends on itself", name);
    }
    if (progress->stage == CW_QUERY_DECLARED || progress->uses.query_depth > CW_MOST_QUERY_DEPTH) {
        return cw_fail(error, CW_OVER_LIMIT, "queries use one another more than %d deep",
                       CW_MOST_QUERY_DEPTH);
    }
    if (progress->uses.target && (!place->target || place->target->kind != CW_AGENT)) {
        return cw_fail(
            error, CW_INVALID,
            "the query '%s' reads 'target', so only an action whose target is an agent can use it",
            name);
    }
    if ((progress->uses.needs || progress->uses.event) && !(place->may & CW_MAY_READ_CONTEXT)) {
        return cw_fail(
            error, CW_INVALID,
            "the query '%s' reads an option's names or an event, so only tasks can use it", name);
    }
    return true;
}

cw_lookup cw_use_query(cw_place *place, uint32_t *index, cw_error *error) {
    cw_reader *reader = place->reader;
    uint32_t query = *index;
    if (reader->query_nesting < CW_MOST_QUERY_DEPTH) {
        cw_compile_query(reader, query);
    }
    if (!check_use(place, query, error)) {
        return CW_REFUSED;
    }
    reader->query_section.entries.items[query].used = true;
    if (reader->queries[query].is_implied) {
        cw_collection_entry(reader, reader->queries[query].list.collection)->used = true;
    }
    const cw_uses *uses = &reader->query_progress[query].uses;
    place->uses.hash = cw_hash_combine(place->uses.hash, uses->hash);
    cw_bindings chosen = place->for_scope ? uses->needs & place->for_scope->names : 0;
    if (chosen) {
        *index = copy_for_variant(reader, place->for_scope, query);
    }
    place->uses.needs |= uses->needs & ~chosen;
    place->uses.event |= uses->event;
    place->uses.target |= uses->target;
    if (uses->query_depth > place->uses.query_depth) {
        place->uses.query_depth = uses->query_depth;
    }
    return CW_FOUND;
}

cw_symbol cw_query_symbol(const cw_query *query, uint32_t index) {
    bool fixed = query->kind == CW_QUERY_VALUES && !query->where && !query->order_by &&
                 query->limit >= query->value_count;
    return (cw_symbol){.index = index,
                       .type = query->type,
                       .reads = query->reads,
                       .collection = query->is_implied ? query->list.collection : NULL,
                       .in_list_order = query->kind == CW_QUERY_LIST && !query->order_by,
                       .values = fixed ? query->values : NULL,
                       .value_count = fixed ? query->value_count : 0};
}

uint32_t cw_read_query_name(cw_place *place, const cJSON *json) {
    cw_reader *reader = place->reader;
    uint32_t query = cw_names_find(&reader->query_section.names, json->valuestring);
    cw_error error;
    if (query == CW_NONE) {
        cw_refuse_unknown(reader->document, json, "query", json->valuestring,
                          &reader->query_section.names);
    } else if (cw_use_query(place, &query, &error) != CW_FOUND) {
        cw_refuse_with(reader->document, json, &error);
    }
    return query;
}
