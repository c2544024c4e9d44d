#include "world/api/external_value.h"

#include "base/names.h"
#include "world/api/agents.h"
#include "world/store/world_state.h"

static bool mismatch(cw_datum datum, const cw_fact *fact, const char *wanted, cw_error *error) {
    static const char *const given[] = {"null", "a bool", "a number", "a vec3"};
    if (datum.kind == CW_DATUM_TEXT) {
        return cw_fail(error, CW_INVALID, "'%s' takes %s, not the string \"%s\"", fact->name,
                       wanted, datum.text);
    }
    return cw_fail(error, CW_INVALID, "'%s' takes %s, not %s", fact->name, wanted,
                   given[datum.kind]);
}

static bool convert_number(cw_datum datum, const cw_fact *fact, cw_value *value, cw_error *error) {
    bool whole = fact->type.kind == CW_INT;
    if (datum.kind != CW_DATUM_NUMBER) {
        return mismatch(datum, fact, whole ? "an integer" : "a number", error);
    }
    if (whole && datum.number != floor(datum.number)) {
        return cw_fail(error, CW_INVALID, "'%s' takes an integer, not %g", fact->name,
                       datum.number);
    }
    value->number = datum.number + 0.0; // no negative zero
    cw_fact_fit(fact, value);
    return true;
}

static bool convert_label(cw_datum datum, const cw_fact *fact, cw_value *value, cw_error *error) {
    if (datum.kind != CW_DATUM_TEXT) {
        return mismatch(datum, fact, "one of its values, as a string", error);
    }
    const cw_labels *labels = fact->type.labels;
    uint32_t label = cw_labels_find(labels, datum.text);
    if (label != CW_NONE) {
        value->number = label;
        return true;
    }
    cw_nearest nearest = {.wanted = datum.text};
    for (uint32_t index = 0; index < labels->count; index++) {
        cw_nearest_offer(&nearest, labels->names[index]);
    }
    return cw_fail(error, CW_INVALID, "'%s' has no value '%s'; did you mean '%s'?", fact->name,
                   datum.text, nearest.best ? nearest.best : "");
}

static bool is_id_or_null(cw_datum datum) {
    if (datum.kind == CW_DATUM_NUMBER) {
        return datum.number == floor(datum.number) && fabs(datum.number) < 1e15;
    }
    return datum.kind == CW_DATUM_TEXT || datum.kind == CW_DATUM_NULL;
}

bool cw_datum_convert(cw_datum datum, const cw_fact *fact, cw_value *value, cw_error *error) {
    *value = (cw_value){.vector = {0}};
    switch (fact->type.kind) {
    case CW_BOOL:
        value->number = datum.kind == CW_DATUM_BOOL && datum.number != 0;
        return datum.kind == CW_DATUM_BOOL || mismatch(datum, fact, "true or false", error);
    case CW_VEC3:
        if (datum.kind != CW_DATUM_VEC3) {
            return mismatch(datum, fact, "a vec3, such as [0, 0, 0]", error);
        }
        value->vector = (cw_vec3){datum.vector.x + 0.F, datum.vector.y + 0.F, datum.vector.z + 0.F};
        return true;
    case CW_ENUM:
        return convert_label(datum, fact, value, error);
    case CW_AGENT:
        return is_id_or_null(datum) ||
               cw_fail(error, CW_INVALID,
                       "'%s' takes an agent's id (a string, or an integer below 10^15) or null",
                       fact->name);
    default:
        return convert_number(datum, fact, value, error);
    }
}

bool cw_world_convert(const cw_world *world, cw_datum datum, const cw_fact *fact, cw_value *value,
                      cw_error *error) {
    if (!cw_datum_convert(datum, fact, value, error)) {
        return false;
    }
    if (fact->type.kind == CW_AGENT && datum.kind != CW_DATUM_NULL) {
        cw_id id = datum.kind == CW_DATUM_TEXT ? (cw_id){.text = datum.text}
                                               : (cw_id){.number = (int64_t)datum.number};
        *value = cw_agent_value(cw_agent_find(world, id));
    }
    return true;
}

static cw_datum datum_of_agent(const cw_world *world, cw_handle agent) {
    if (!cw_slot_of(world, agent)) {
        return (cw_datum){.kind = CW_DATUM_NULL};
    }
    cw_id id = cw_agent_id(world, agent);
    return id.text ? (cw_datum){.kind = CW_DATUM_TEXT, .text = id.text}
                   : (cw_datum){.kind = CW_DATUM_NUMBER, .number = (double)id.number};
}

cw_datum cw_world_datum(const cw_world *world, cw_type type, cw_value value) {
    switch (type.kind) {
    case CW_BOOL:
        return (cw_datum){.kind = CW_DATUM_BOOL, .number = value.number};
    case CW_VEC3:
        return (cw_datum){.kind = CW_DATUM_VEC3, .vector = value.vector};
    case CW_ENUM:
        return (cw_datum){.kind = CW_DATUM_TEXT, .text = type.labels->names[(size_t)value.number]};
    case CW_AGENT:
        return datum_of_agent(world, cw_value_agent(value));
    default:
        return (cw_datum){.kind = CW_DATUM_NUMBER, .number = value.number};
    }
}
