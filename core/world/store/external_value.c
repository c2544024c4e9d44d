#include "world/api/external_value.h"

#include "base/names.h"
#include "world/api/agents.h"
#include "world/store/world_state.h"

static bool mismatch(cw_external_value external, const cw_fact *fact, const char *wanted,
                     cw_error *error) {
    static const char *const given[] = {"null", "a bool", "a number", "a vec3"};
    if (external.kind == CW_EXTERNAL_TEXT) {
        return cw_fail(error, CW_INVALID, "'%s' takes %s, not the string \"%s\"", fact->name,
                       wanted, external.text);
    }
    return cw_fail(error, CW_INVALID, "'%s' takes %s, not %s", fact->name, wanted,
                   given[external.kind]);
}

static bool convert_number(cw_external_value external, const cw_fact *fact, cw_value *value,
                           cw_error *error) {
    bool whole = fact->type.kind == CW_INT;
    if (external.kind != CW_EXTERNAL_NUMBER) {
        return mismatch(external, fact, whole ? "an integer" : "a number", error);
    }
    if (whole && external.number != floor(external.number)) {
        return cw_fail(error, CW_INVALID, "'%s' takes an integer, not %g", fact->name,
                       external.number);
    }
    value->number = external.number + 0.0; // no negative zero
    cw_fact_fit(fact, value);
    return true;
}

static bool convert_label(cw_external_value external, const cw_fact *fact, cw_value *value,
                          cw_error *error) {
    if (external.kind != CW_EXTERNAL_TEXT) {
        return mismatch(external, fact, "one of its values, as a string", error);
    }
    const cw_labels *labels = fact->type.labels;
    uint32_t label = cw_labels_find(labels, external.text);
    if (label != CW_NONE) {
        value->number = label;
        return true;
    }
    cw_nearest nearest = {.wanted = external.text};
    for (uint32_t index = 0; index < labels->count; index++) {
        cw_nearest_offer(&nearest, labels->names[index]);
    }
    return cw_fail(error, CW_INVALID, "'%s' has no value '%s'; did you mean '%s'?", fact->name,
                   external.text, nearest.best ? nearest.best : "");
}

static bool is_id_or_null(cw_external_value external) {
    if (external.kind == CW_EXTERNAL_NUMBER) {
        return external.number == floor(external.number) && fabs(external.number) < 1e15;
    }
    return external.kind == CW_EXTERNAL_TEXT || external.kind == CW_EXTERNAL_NULL;
}

bool cw_external_convert(cw_external_value external, const cw_fact *fact, cw_value *value,
                         cw_error *error) {
    *value = (cw_value){.vector = {0}};
    switch (fact->type.kind) {
    case CW_BOOL:
        value->number = external.kind == CW_EXTERNAL_BOOL && external.number != 0;
        return external.kind == CW_EXTERNAL_BOOL ||
               mismatch(external, fact, "true or false", error);
    case CW_VEC3:
        if (external.kind != CW_EXTERNAL_VEC3) {
            return mismatch(external, fact, "a vec3, such as [0, 0, 0]", error);
        }
        value->vector =
            (cw_vec3){external.vector.x + 0.F, external.vector.y + 0.F, external.vector.z + 0.F};
        return true;
    case CW_ENUM:
        return convert_label(external, fact, value, error);
    case CW_AGENT:
        return is_id_or_null(external) ||
               cw_fail(error, CW_INVALID,
                       "'%s' takes an agent's id (a string, or an integer below 10^15) or null",
                       fact->name);
    default:
        return convert_number(external, fact, value, error);
    }
}

bool cw_world_convert(const cw_world *world, cw_external_value external, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    if (!cw_external_convert(external, fact, value, error)) {
        return false;
    }
    if (fact->type.kind == CW_AGENT && external.kind != CW_EXTERNAL_NULL) {
        cw_id id = external.kind == CW_EXTERNAL_TEXT ? (cw_id){.text = external.text}
                                                     : (cw_id){.number = (int64_t)external.number};
        *value = cw_agent_value(cw_agent_find(world, id));
    }
    return true;
}

static cw_external_value export_agent(const cw_world *world, cw_handle agent) {
    if (!cw_slot_of(world, agent)) {
        return (cw_external_value){.kind = CW_EXTERNAL_NULL};
    }
    cw_id id = cw_agent_id(world, agent);
    return id.text ? (cw_external_value){.kind = CW_EXTERNAL_TEXT, .text = id.text}
                   : (cw_external_value){.kind = CW_EXTERNAL_NUMBER, .number = (double)id.number};
}

cw_external_value cw_world_export(const cw_world *world, cw_type type, cw_value value) {
    switch (type.kind) {
    case CW_BOOL:
        return (cw_external_value){.kind = CW_EXTERNAL_BOOL, .number = value.number};
    case CW_VEC3:
        return (cw_external_value){.kind = CW_EXTERNAL_VEC3, .vector = value.vector};
    case CW_ENUM:
        return (cw_external_value){.kind = CW_EXTERNAL_TEXT,
                                   .text = type.labels->names[(size_t)value.number]};
    case CW_AGENT:
        return export_agent(world, cw_value_agent(value));
    default:
        return (cw_external_value){.kind = CW_EXTERNAL_NUMBER, .number = value.number};
    }
}

static bool is_numeric(cw_kind kind) {
    return kind == CW_INT || kind == CW_NUMBER;
}

bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value) {
    if (from.kind == CW_ENUM && to->type.kind == CW_ENUM) {
        uint32_t label = cw_labels_find(to->type.labels, from.labels->names[(size_t)value->number]);
        value->number = label;
        return label != CW_NONE;
    }
    if (from.kind != to->type.kind && !(is_numeric(from.kind) && is_numeric(to->type.kind))) {
        return false;
    }
    cw_fact_fit(to, value);
    return true;
}
