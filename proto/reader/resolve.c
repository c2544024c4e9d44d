// Answers the expression compiler's questions about names, for one place in a brain.
#include "base/random.h"
#include "reader/reader.h"

#include <string.h>

static const char params_prefix[] = "params.";

static cw_lookup refuse(cw_error *error, const char *name, const char *why) {
    cw_fail(error, CW_INVALID, "'%s' %s", name, why);
    return CW_REFUSED;
}

static cw_lookup use(cw_place *place, cw_entry *entry, const char *name, cw_error *error) {
    if (entry->broken) {
        place->silenced = true;
        return refuse(error, name, "has an error");
    }
    entry->used |= !place->trial;
    place->uses.hash = cw_hash_combine(place->uses.hash, entry->hash);
    return CW_FOUND;
}

static cw_lookup find_collection(cw_place *place, cw_namespace space, const char *name,
                                 cw_symbol *symbol, cw_error *error) {
    cw_reader *reader = place->reader;
    const cw_collection *found = cw_collection_find(reader->brain, space == CW_NAME_WORLD, name);
    if (!found) {
        return CW_MISSING;
    }
    if (space == CW_NAME_OWN && found->first >= reader->brain->fact_count) {
        return refuse(error, name, "is among 'other_facts', so it is read through an agent");
    }
    if (space == CW_NAME_OTHER && !place->trial && !found->entries->remote) {
        for (uint32_t index = found->first - !found->keys; index < found->first + found->size;
             index++) {
            reader->facts[index].remote = true;
        }
    }
    *symbol = (cw_symbol){.kind = CW_SYMBOL_COLLECTION, .collection = found};
    return use(place, cw_collection_entry(reader, found), name, error);
}

static cw_lookup find_fact(cw_place *place, cw_namespace space, const char *name, cw_symbol *symbol,
                           cw_error *error) {
    cw_reader *reader = place->reader;
    bool shared = space == CW_NAME_WORLD;
    cw_section *section = shared ? &reader->world_fact_section : &reader->fact_section;
    uint32_t index = cw_names_find(&section->names, name);
    if (index == CW_NONE) {
        return find_collection(place, space, name, symbol, error);
    }
    if (space == CW_NAME_OWN && index >= reader->brain->fact_count) {
        return refuse(error, name, "is among 'other_facts', so it is read through an agent");
    }
    cw_fact *fact = shared ? &reader->world_facts[index] : &reader->facts[index];
    fact->remote |= space == CW_NAME_OTHER && !place->trial;
    *symbol = (cw_symbol){
        .kind = CW_SYMBOL_FACT, .index = index, .offset = fact->offset, .type = fact->type};
    return use(place, &section->entries.items[index], name, error);
}

static cw_lookup found_local(cw_symbol *symbol, uint32_t index, cw_type type) {
    *symbol = (cw_symbol){.kind = CW_SYMBOL_LOCAL, .index = index, .type = type};
    return CW_FOUND;
}

static cw_lookup find_context(cw_place *place, uint32_t local, cw_symbol *symbol, cw_error *error) {
    const cw_local *found = &place->reader->locals[local];
    if (!(place->may & CW_MAY_READ_CONTEXT)) {
        return refuse(error, found->name, "has no value here: only tasks can read it");
    }
    place->uses.hash = cw_hash_combine(place->uses.hash, found->type.kind);
    return found_local(symbol, local, found->type);
}

static bool find_for_name(const cw_place *place, const char *name, cw_symbol *symbol) {
    uint32_t index = place->for_scope ? cw_names_find(&place->reader->bindings, name) : CW_NONE;
    if (index == CW_NONE || !place->for_scope->values[index]) {
        return false;
    }
    *symbol =
        (cw_symbol){.kind = CW_SYMBOL_EXPRESSION, .expression = place->for_scope->values[index]};
    return true;
}

static cw_lookup find_binding(cw_place *place, const char *name, cw_symbol *symbol,
                              cw_error *error) {
    cw_reader *reader = place->reader;
    if (find_for_name(place, name, symbol)) {
        return CW_FOUND;
    }
    uint32_t index = cw_names_find(&reader->bindings, name);
    if (index == CW_NONE) {
        return CW_MISSING;
    }
    if (!(reader->typed >> index & 1)) {
        place->silenced = true;
        return refuse(error, name, "depends on itself");
    }
    place->uses.needs |= (cw_bindings)1 << index;
    return find_context(place, reader->brain->first_binding + index, symbol, error);
}

static cw_lookup find_kept_param(cw_place *place, uint32_t index, const char *name,
                                 cw_symbol *symbol, cw_error *error) {
    cw_param *param = &place->kept[index];
    if (!param->value) {
        place->silenced = true;
        return refuse(error, name, "has an error");
    }
    param->local = cw_keep_param(place->reader, name, place->channel, param->value->type);
    if (param->local == CW_NONE) {
        cw_fail(error, CW_OVER_LIMIT, "too many bound names and params: the limit is %d",
                CW_MOST_BINDINGS);
        return CW_REFUSED;
    }
    return found_local(symbol, param->local, param->value->type);
}

// A running action reads its own params as they were sent. Until then an option's param of that
// name comes first, and failing one the action's is computed.
static cw_lookup find_param(cw_place *place, const char *name, cw_symbol *symbol, cw_error *error) {
    const char *key = name + strlen(params_prefix);
    uint32_t own = place->params ? cw_names_find(&place->params->names, key) : CW_NONE;
    place->guessed = true;
    if (own != CW_NONE && place->kept) {
        return find_kept_param(place, own, name, symbol, error);
    }
    if (own == CW_NONE && find_for_name(place, key, symbol)) {
        return CW_FOUND;
    }
    cw_lookup bound = find_binding(place, name, symbol, error);
    if (bound != CW_MISSING || own == CW_NONE) {
        return bound;
    }
    *symbol = (cw_symbol){
        .kind = CW_SYMBOL_DEFINE,
        .index = (uint32_t)place->reader->defines.names.count + own,
        .text = cw_expression_text(place->reader, place->params->entries.items[own].json),
    };
    return CW_FOUND;
}

static cw_lookup find_dotted(cw_place *place, const char *name, cw_symbol *symbol,
                             cw_error *error) {
    cw_reader *reader = place->reader;
    if (strncmp(name, params_prefix, strlen(params_prefix)) == 0) {
        return find_param(place, name, symbol, error);
    }
    bool result = strcmp(name, reader->locals[CW_LOCAL_RESULT].name) == 0;
    if (result && place->may & CW_MAY_READ_RESULT) {
        place->guessed = true;
        return found_local(symbol, CW_LOCAL_RESULT, cw_text_type(reader));
    }
    uint32_t field = cw_names_find(&reader->fields, name);
    if (field != CW_NONE) {
        place->uses.event = true;
        return find_context(place, CW_BUILT_IN_LOCALS + field, symbol, error);
    }
    for (uint32_t local = CW_LOCAL_FROM; local <= CW_LOCAL_TRANSITION; local++) {
        if (strcmp(name, reader->locals[local].name) == 0) {
            return place->may & CW_MAY_READ_TRANSITION
                       ? found_local(symbol, local, cw_text_type(reader))
                       : refuse(error, name,
                                "can be read only in 'on_leave', 'then' and 'on_enter'");
        }
    }
    return result ? refuse(error, name, "can be read only in 'on_end'") : CW_MISSING;
}

static cw_lookup find_subject(cw_place *place, const char *name, cw_symbol *symbol,
                              cw_error *error) {
    if (strcmp(name, "target") == 0) {
        place->guessed = place->uses.target = true;
        return place->target ? found_local(symbol, CW_LOCAL_TARGET, *place->target)
                             : refuse(error, name,
                                      "has no value here: only an action with a 'target' has one");
    }
    if (strcmp(name, "it") == 0) {
        place->guessed = true;
        return place->it ? found_local(symbol, CW_LOCAL_IT, *place->it)
                         : refuse(error, name,
                                  "can be read only in a query's 'where' or 'order_by', and in sum "
                                  "and best");
    }
    return CW_MISSING;
}

static cw_lookup find_definition(cw_place *place, cw_section *section, const cw_symbol *symbols,
                                 const char *name, cw_symbol *symbol, cw_error *error) {
    uint32_t index = cw_names_find(&section->names, name);
    if (index == CW_NONE) {
        return CW_MISSING;
    }
    *symbol = symbols[index];
    return use(place, &section->entries.items[index], name, error);
}

static cw_lookup find_value(cw_place *place, const char *name, cw_symbol *symbol, cw_error *error) {
    cw_reader *reader = place->reader;
    if (strchr(name, '.')) {
        return find_dotted(place, name, symbol, error);
    }
    if (cw_is_own_fact(reader, name)) {
        return find_fact(place, CW_NAME_OWN, name, symbol, error);
    }
    cw_lookup found =
        find_definition(place, &reader->defines, reader->define_symbols, name, symbol, error);
    found = found == CW_MISSING ? find_binding(place, name, symbol, error) : found;
    return found == CW_MISSING ? find_subject(place, name, symbol, error) : found;
}

static cw_lookup find_query(cw_place *place, const char *name, cw_symbol *symbol, cw_error *error) {
    cw_reader *reader = place->reader;
    uint32_t index = cw_names_find(&reader->query_section.names, name);
    if (index == CW_NONE) {
        return CW_MISSING;
    }
    cw_lookup found = place->trial ? CW_FOUND : cw_use_query(place, &index, error);
    *symbol = cw_query_symbol(&reader->queries[index], index);
    return found;
}

static cw_lookup find_tag(cw_place *place, const char *name, cw_symbol *symbol, cw_error *error) {
    if (!cw_check_tag(name, error)) {
        return CW_REFUSED;
    }
    symbol->index = place->trial ? 0 : cw_names_add(&place->reader->tags, name);
    return CW_FOUND;
}

static cw_lookup find_task(cw_place *place, const char *name, cw_symbol *symbol) {
    symbol->index = cw_names_find(&place->reader->task_section.names, name);
    if (symbol->index == CW_NONE) {
        return CW_MISSING;
    }
    place->reader->tasks[symbol->index].timed |= !place->trial;
    return CW_FOUND;
}

static cw_lookup find_state(cw_place *place, const char *name, cw_symbol *symbol) {
    if (place->trial) {
        return CW_FOUND; // a routine may be meant for any machine
    }
    symbol->index = place->states ? cw_names_find(place->states, name) : CW_NONE;
    return symbol->index == CW_NONE ? CW_MISSING : CW_FOUND;
}

static cw_lookup find_percept(cw_place *place, const char *name, cw_symbol *symbol,
                              cw_error *error) {
    cw_reader *reader = place->reader;
    cw_lookup found = cw_perception_find(reader->brain, CW_NAME_PERCEPT, name, symbol, error);
    if (found != CW_FOUND || symbol->index < CW_BUILT_IN_PERCEPTS) {
        return found;
    }
    cw_entry *entries = reader->pair_fact_section.entries.items;
    return use(place, &entries[symbol->index - CW_BUILT_IN_PERCEPTS], name, error);
}

static cw_lookup find(void *context, cw_namespace space, const char *name, cw_symbol *symbol,
                      cw_error *error) {
    cw_place *place = context;
    cw_reader *reader = place->reader;
    switch (space) {
    case CW_NAME_VALUE:
        return find_value(place, name, symbol, error);
    case CW_NAME_QUERY:
        return find_query(place, name, symbol, error);
    case CW_NAME_TAG:
        return find_tag(place, name, symbol, error);
    case CW_NAME_TASK:
        return find_task(place, name, symbol);
    case CW_NAME_STATE:
        return find_state(place, name, symbol);
    case CW_NAME_ROUTINE:
        return find_definition(place, &reader->routines, reader->routine_symbols, name, symbol,
                               error);
    case CW_NAME_SENSE:
        return cw_perception_find(reader->brain, space, name, symbol, error);
    case CW_NAME_PERCEPT:
        return find_percept(place, name, symbol, error);
    case CW_NAME_TEXT:
        symbol->index = cw_add_text(reader, name);
        return CW_FOUND;
    case CW_NAME_OWN:
    case CW_NAME_WORLD:
    case CW_NAME_OTHER:
        return find_fact(place, space, name, symbol, error);
    }
    CW_UNREACHABLE();
}

static void offer_all(cw_nearest *nearest, const cw_names *names) {
    for (size_t index = 0; names && index < names->count; index++) {
        cw_nearest_offer(nearest, names->items[index]);
    }
}

static void offer_values(const cw_place *place, cw_nearest *nearest) {
    const cw_reader *reader = place->reader;
    for (uint32_t index = 0; index < reader->brain->fact_count; index++) {
        cw_nearest_offer(nearest, reader->facts[index].name);
    }
    offer_all(nearest, &reader->defines.names);
    const bool readable[CW_BUILT_IN_LOCALS] = {
        [CW_LOCAL_TARGET] = place->target,
        [CW_LOCAL_IT] = place->it,
        [CW_LOCAL_RESULT] = place->may & CW_MAY_READ_RESULT,
        [CW_LOCAL_FROM] = place->may & CW_MAY_READ_TRANSITION,
        [CW_LOCAL_TO] = place->may & CW_MAY_READ_TRANSITION,
        [CW_LOCAL_TRANSITION] = place->may & CW_MAY_READ_TRANSITION,
    };
    for (uint32_t local = 0; local < reader->brain->local_count; local++) {
        if (local < CW_BUILT_IN_LOCALS ? readable[local] : place->may & CW_MAY_READ_CONTEXT) {
            cw_nearest_offer(nearest, reader->locals[local].name);
        }
    }
    if (place->may & CW_MAY_NAME_QUERY) {
        offer_all(nearest, &reader->query_section.names);
    }
}

static void offer(void *context, cw_namespace space, cw_nearest *nearest) {
    const cw_place *place = context;
    const cw_reader *reader = place->reader;
    const cw_names *const names[CW_NAME_TEXT + 1] = {
        [CW_NAME_OWN] = &reader->fact_section.names,
        [CW_NAME_WORLD] = &reader->world_fact_section.names,
        [CW_NAME_OTHER] = &reader->fact_section.names,
        [CW_NAME_QUERY] = &reader->query_section.names,
        [CW_NAME_TASK] = &reader->task_section.names,
        [CW_NAME_STATE] = place->states,
        [CW_NAME_ROUTINE] = &reader->routines.names,
    };
    if (place->quiet) {
        return;
    }
    size_t values =
        reader->brain->fact_count + reader->defines.names.count + reader->brain->query_count;
    cw_document_compare(reader->document, names[space] ? names[space]->count : values);
    if (space == CW_NAME_VALUE) {
        offer_values(place, nearest);
    }
    offer_all(nearest, names[space]);
    cw_collections_offer(reader->brain, space, nearest);
    cw_perception_offer(reader->brain, space, nearest);
}

static bool accept(void *context, const cw_statement *statement, cw_error *error) {
    (void)error;
    cw_place *place = context;
    if (statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT && !place->trial) {
        place->reader->facts[statement->place->index].written = true;
    }
    return true;
}

const cw_resolver cw_place_resolver = {find, offer, accept};
