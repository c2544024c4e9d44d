// Compiles a condition against a finished brain, which it cannot change: it may name only what the
// brain already keeps track of.
#include "reader/reader.h"

#include <string.h>

typedef struct {
    const cw_brain *brain;
    cw_arena *arena;
    const cJSON *source; // parsed when a name first turns out to be no fact
} asker;

static cw_lookup refuse(cw_error *error, const char *what, const char *name) {
    cw_fail(error, CW_INVALID, "the brain never %s '%s', so a condition cannot either", what, name);
    return CW_REFUSED;
}

static cw_lookup find_fact(const cw_fact *facts, uint32_t count, uint32_t index,
                           cw_symbol *symbol) {
    if (index >= count) {
        return CW_MISSING;
    }
    *symbol = (cw_symbol){.kind = CW_SYMBOL_FACT,
                          .index = index,
                          .offset = facts[index].offset,
                          .type = facts[index].type};
    return CW_FOUND;
}

static cw_lookup find_define(asker *ask, const char *name, cw_symbol *symbol) {
    cw_error error;
    if (!ask->source) {
        ask->source = cw_json_parse(ask->arena, ask->brain->source, strlen(ask->brain->source),
                                    (cw_json_options){0}, &error);
    }
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_json_member(ask->source, "define")) {
        if (strcmp(json->string, name) == 0 &&
            !(cJSON_IsString(json) && strcmp(name, "description") == 0)) {
            symbol->kind = CW_SYMBOL_DEFINE;
            symbol->text = cw_spell_expression(ask->arena, json);
            return CW_FOUND;
        }
        symbol->index++;
    }
    return CW_MISSING;
}

static cw_lookup find_query(const cw_brain *brain, const char *name, cw_symbol *symbol,
                            cw_error *error) {
    for (uint32_t index = 0; index < brain->query_count; index++) {
        const cw_query *query = &brain->queries[index];
        if (strcmp(query->name, name) != 0) {
            continue;
        }
        if (query->reads & CW_READS_LOCAL) {
            cw_fail(error, CW_INVALID, "only the brain's tasks can use the query '%s'", name);
            return CW_REFUSED;
        }
        *symbol = cw_query_symbol(query, index);
        return CW_FOUND;
    }
    return CW_MISSING;
}

static const cw_collection *collection_in(const cw_brain *brain, cw_namespace space,
                                          const char *name) {
    if (space == CW_NAME_VALUE || space == CW_NAME_OWN) {
        return cw_own_collection(brain, name);
    }
    bool shared = space == CW_NAME_WORLD;
    return shared || space == CW_NAME_OTHER ? cw_collection_find(brain, shared, name) : NULL;
}

static cw_lookup find(void *context, cw_namespace space, const char *name, cw_symbol *symbol,
                      cw_error *error) {
    asker *ask = context;
    const cw_brain *brain = ask->brain;
    const cw_collection *collection = collection_in(brain, space, name);
    if (collection) {
        *symbol = (cw_symbol){.kind = CW_SYMBOL_COLLECTION, .collection = collection};
        return space == CW_NAME_OTHER && !collection->entries->remote
                   ? refuse(error, "reads another agent's", name)
                   : CW_FOUND;
    }
    uint32_t fact = cw_names_find(&brain->fact_names, name);
    switch (space) {
    case CW_NAME_VALUE:
        return fact < brain->fact_count ? find_fact(brain->facts, brain->fact_count, fact, symbol)
                                        : find_define(ask, name, symbol);
    case CW_NAME_OWN:
        return find_fact(brain->facts, brain->fact_count, fact, symbol);
    case CW_NAME_WORLD:
        return find_fact(brain->world_facts, brain->world_fact_count,
                         cw_names_find(&brain->world_fact_names, name), symbol);
    case CW_NAME_OTHER:
        if (fact != CW_NONE && fact != CW_POSITION && !brain->facts[fact].remote) {
            return refuse(error, "reads another agent's", name);
        }
        return find_fact(brain->facts, brain->all_fact_count, fact, symbol);
    case CW_NAME_QUERY:
        return find_query(brain, name, symbol, error);
    case CW_NAME_TAG:
        symbol->index = cw_labels_find(&brain->tags, name);
        return symbol->index == CW_NONE ? refuse(error, "mentions the tag", name) : CW_FOUND;
    case CW_NAME_SENSE:
    case CW_NAME_PERCEPT:
        return cw_perception_find(brain, space, name, symbol, error);
    case CW_NAME_TEXT:
        symbol->index = cw_labels_find(&brain->texts, name);
        return symbol->index == CW_NONE ? refuse(error, "mentions the text", name) : CW_FOUND;
    case CW_NAME_TASK:
        symbol->index = cw_names_find(&brain->task_names, name);
        if (symbol->index == CW_NONE) {
            return CW_MISSING;
        }
        return brain->tasks[symbol->index].timed ? CW_FOUND
                                                 : refuse(error, "reads the time since", name);
    default:
        return CW_MISSING;
    }
}

static void offer(void *context, cw_namespace space, cw_nearest *nearest) {
    const cw_brain *brain = ((const asker *)context)->brain;
    uint32_t facts = space == CW_NAME_OTHER ? brain->all_fact_count
                     : space <= CW_NAME_OWN ? brain->fact_count
                                            : 0;
    for (uint32_t index = 0; index < facts; index++) {
        cw_nearest_offer(nearest, brain->facts[index].name);
    }
    for (uint32_t index = 0; space == CW_NAME_WORLD && index < brain->world_fact_count; index++) {
        cw_nearest_offer(nearest, brain->world_facts[index].name);
    }
    for (uint32_t index = 0; space == CW_NAME_QUERY && index < brain->query_count; index++) {
        cw_nearest_offer(nearest, brain->queries[index].name);
    }
    for (uint32_t index = 0; space == CW_NAME_TASK && index < brain->task_count; index++) {
        cw_nearest_offer(nearest, brain->tasks[index].name);
    }
    const cJSON *defines =
        space == CW_NAME_VALUE ? cw_json_member(((const asker *)context)->source, "define") : NULL;
    const cJSON *define = NULL;
    cJSON_ArrayForEach (define, defines) {
        cw_nearest_offer(nearest, define->string);
    }
    cw_collections_offer(brain, space, nearest);
    cw_perception_offer(brain, space, nearest);
}

const cw_expr *cw_brain_condition(const cw_brain *brain, const char *text, cw_arena *arena,
                                  cw_error *error) {
    static const cw_resolver resolver = {.find = find, .offer = offer};
    asker ask = {.brain = brain, .arena = arena};
    cw_compiler compiler = {
        .arena = arena, .resolver = &resolver, .context = &ask, .texts = &brain->texts};
    return cw_compile_expression(&compiler, text, &cw_bool_type, error);
}
