// Compiles an action.
#include "reader/reader.h"
#include "reader/tasks/variants.h"

static void read_target_query(cw_place *place, const cJSON *json, cw_action *action) {
    action->target_query = cw_read_query_name(place, json);
    action->target_type = place->reader->queries[action->target_query].type;
    if (action->target_type.kind != CW_AGENT && action->target_type.kind != CW_VEC3) {
        cw_refuse(place->reader->document, json,
                  "a target is an agent or a point, and the query '%s' yields neither",
                  json->valuestring);
    }
}

static void read_target(cw_place *place, const cJSON *json, cw_action *action) {
    action->target_query = CW_NONE;
    if (!json) {
        return;
    }
    action->has_target = true;
    action->target_type = cw_agent_type;
    if (cJSON_IsString(json) &&
        cw_names_find(&place->reader->query_section.names, json->valuestring) != CW_NONE) {
        read_target_query(place, json, action);
    } else {
        place->may |= CW_MAY_NAME_QUERY;
        action->target = cw_read_location(place, json);
        place->may &= ~(uint32_t)CW_MAY_NAME_QUERY;
        action->target_type = action->target ? action->target->type : cw_agent_type;
    }
    place->target = &action->target_type;
}

static uint32_t read_claim_fact(cw_reader *reader, const cJSON *json) {
    uint32_t fact = cw_names_find(&reader->fact_section.names, json->valuestring);
    if (fact == CW_NONE) {
        cw_refuse_unknown(reader->document, json, "fact", json->valuestring,
                          &reader->fact_section.names);
    } else if (fact >= reader->brain->fact_count || reader->facts[fact].type.kind != CW_AGENT ||
               reader->facts[fact].collection) {
        cw_refuse(
            reader->document, json,
            "'%s' cannot receive the target: it is not one of the agent's own facts of type agent",
            json->valuestring);
    } else {
        reader->facts[fact].written = reader->fact_section.entries.items[fact].used = true;
    }
    return fact;
}

static void read_claim(cw_reader *reader, const cJSON *object, cw_action *action) {
    const cJSON *json = cw_json_member(object, "claim");
    const cJSON *slots = cw_json_member(object, "slots");
    action->claims = json && !cJSON_IsFalse(json);
    action->claim_fact = json && cJSON_IsString(json) ? read_claim_fact(reader, json) : CW_NONE;
    if (action->claims && !(action->has_target && action->target_type.kind == CW_AGENT)) {
        cw_refuse(reader->document, json, "only an action whose 'target' is an agent can claim it");
    }
    if (slots && !action->claims) {
        cw_refuse(reader->document, slots, "'slots' needs 'claim', which this action lacks");
    }
}

static cw_param *read_params(cw_place *place, const cw_section *params, cw_action *action) {
    cw_reader *reader = place->reader;
    action->param_count = (uint32_t)params->entries.count;
    cw_param *kept = CW_NEW(&reader->brain->arena, cw_param, action->param_count);
    for (uint32_t index = 0; index < action->param_count; index++) {
        const cJSON *json = params->entries.items[index].json;
        kept[index] = (cw_param){cw_keep_text(reader, json->string),
                                 cw_read_expression(place, json, NULL), CW_NONE};
    }
    action->params = kept;
    return kept;
}

// What a search reads, so nothing in it is random.
static void read_planned(cw_place *place, const cJSON *json, cw_action *action) {
    place->flags = 0;
    action->requires = cw_read_condition(place, json, "requires");
    action->cost = cw_read_amount(place, json, "cost");
    action->cost = action->cost ? action->cost : cw_number_constant(place->reader, 1);
    action->slots = cw_read_amount(place, json, "slots");
    action->slots = action->slots ? action->slots : cw_number_constant(place->reader, 1);
    place->flags = CW_ONLY_ASSIGNMENTS;
    action->effects = cw_read_statements(place, cw_json_member(json, "effects"));
    place->flags = CW_ALLOW_RANDOM;
}

static void read_running(cw_place *place, const cJSON *json, cw_action *action) {
    action->range = cw_read_amount(place, json, "range");
    action->range = action->range ? action->range : cw_number_constant(place->reader, 0.5);
    action->duration = cw_read_amount(place, json, "duration");
    action->timeout = cw_read_amount(place, json, "timeout");
    action->keeps = cw_read_condition(place, json, "while");
    action->until = cw_read_condition(place, json, "until");
    action->on_start = cw_read_statements(place, cw_json_member(json, "on_start"));
    action->on_think = cw_read_statements(place, cw_json_member(json, "on_think"));
    place->may |= CW_MAY_READ_RESULT;
    action->on_end = cw_read_statements(place, cw_json_member(json, "on_end"));
}

static cw_interruptible read_interruptible(const cJSON *json) {
    return cJSON_IsString(json)  ? CW_URGENT_ONLY
           : cJSON_IsFalse(json) ? CW_UNINTERRUPTIBLE
                                 : CW_INTERRUPTIBLE;
}

static uint32_t read_channel(cw_reader *reader, const cJSON *json) {
    if (!json || !cw_check_name(reader->document, json, json->valuestring)) {
        return CW_MAIN_CHANNEL;
    }
    if (cw_names_find(&reader->channels, json->valuestring) == CW_NONE &&
        reader->channels.count == CW_MOST_CHANNELS) {
        cw_refuse_over(reader->document, json, "channels, with 'main'", CW_MOST_CHANNELS);
        return CW_MAIN_CHANNEL;
    }
    return cw_names_add(&reader->channels, json->valuestring);
}

static void read_following(const cw_reader *reader, cw_action *action) {
    const cw_expr *target = action->target;
    uint32_t binding = target && target->op == CW_OP_LOCAL
                           ? target->index - reader->brain->first_binding
                           : CW_NONE;
    if (action->target_query != CW_NONE) {
        action->followed = reader->queries[action->target_query].followed;
        action->following = action->followed ? CW_FOLLOWS_POINT : CW_FOLLOWS_NOTHING;
    } else if (target && cw_is_last_known_position(target) && !(target->reads & CW_READS_RANDOM)) {
        action->followed = target;
        action->following = CW_FOLLOWS_MEMORY;
    } else if (binding < CW_MOST_BINDINGS && reader->moving >> binding & 1) {
        action->following = CW_FOLLOWS_NAME;
    }
}

// `names` is its `for`, or NULL. `kept` is as for cw_read_for.
static void read_action(cw_reader *reader, const cJSON *json, const cJSON *names, bool kept,
                        cw_action *action) {
    cw_for_scope scope = {0};
    cw_section params = {0};
    const cJSON *param = NULL;
    cJSON_ArrayForEach (param, cw_json_member(json, "params")) {
        cw_declare(reader, &params, param);
    }
    cw_place place = {
        .reader = reader,
        .flags = CW_ALLOW_RANDOM,
        .may = CW_MAY_READ_CONTEXT,
        .params = &params,
        .for_scope = names ? &scope : NULL,
        .uses.hash = reader->task_section.entries.items[action->task].hash,
    };
    place.channel = action->channel = read_channel(reader, cw_json_member(json, "channel"));
    if (names) {
        cw_read_for(&place, names, kept, action);
    }
    read_target(&place, cw_json_member(json, "target"), action);
    read_following(reader, action);
    read_claim(reader, json, action);
    read_planned(&place, json, action);
    place.kept = read_params(&place, &params, action);
    read_running(&place, json, action);
    action->applied_effects = action->effects;
    action->is_external = cw_member_bool(json, "external", false);
    action->retry_after = cw_member_number(json, "retry_after", 1);
    action->interruptible = read_interruptible(cw_json_member(json, "interruptible"));
    action->needs = place.uses.needs;
    action->fingerprint = place.uses.hash;
    cw_section_free(&params);
    CW_FREE_VECTOR(scope.copies);
}

// Until it starts, a variant reads a list's item from the list. From then on it reads the one that
// it has kept.
static void read_variant(cw_reader *reader, const cJSON *json, cw_action *variant) {
    const cJSON *names = cw_json_member(json, "for");
    cw_action running = *variant;
    read_action(reader, json, names, false, variant);
    if (!variant->has_items || reader->document->report->errors.count) {
        return;
    }
    read_action(reader, json, names, true, &running);
    running.names = variant->names;
    running.target = variant->target;
    running.target_query = variant->target_query;
    running.requires = variant->requires;
    running.cost = variant->cost;
    running.slots = variant->slots;
    running.effects = variant->effects;
    *variant = running;
    if (variant->name_count > reader->brain->kept_values) {
        reader->brain->kept_values = variant->name_count;
    }
}

static void compile_action(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_action *action = compiled;
    uint32_t count = cw_count_variants(reader, json);
    action->declared = reader->tasks[action->task].index;
    action->variant_count = count ? count : 1;
    action->second_variant = reader->brain->action_count + (uint32_t)reader->variants.count;
    if (!count) {
        read_action(reader, json, NULL, false, action);
        return;
    }
    cw_action blank = *action;
    read_variant(reader, json, action);
    for (blank.ordinal = 1; blank.ordinal < count && !reader->document->report->errors.count;
         blank.ordinal++) {
        cw_action variant = blank;
        read_variant(reader, json, &variant);
        CW_PUSH(reader->variants, variant);
    }
}

const cw_task_reader cw_action_reader = {.compile = compile_action, .outline = CW_BOX};
