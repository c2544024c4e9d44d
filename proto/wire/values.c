#include "wire/values.h"

#include "base/random.h"
#include "wire/hex_triple.h"
#include "wire/limits.h"

enum { MOST_ID_DIGITS = 15 };

bool cw_read_id(const cJSON *value, cw_id *id, cw_error *error) {
    if (value && (value->type & cJSON_Number)) {
        double number = value->valuedouble;
        if (fabs(number) >= (double)CW_ID_BOUND) {
            return cw_fail(error, CW_INVALID,
                           "an integer id must be below 10^15; write a larger one as a string");
        }
        *id = (cw_id){.number = (int64_t)number};
        if ((double)id->number == number) {
            return true;
        }
    }
    if (!value || !cJSON_IsString(value)) {
        return cw_json_fail_type(value, "an id, which is a string or an integer", error);
    }
    size_t length = strlen(value->valuestring);
    if (!length) {
        return cw_fail(error, CW_INVALID, "an id cannot be empty");
    }
    if (length > CW_LONGEST_ID) {
        return cw_fail(error, CW_OVER_LIMIT, "an id may be at most %d bytes long", CW_LONGEST_ID);
    }
    *id = (cw_id){.text = value->valuestring};
    return true;
}

void cw_write_id(cw_writer *writer, cw_id id) {
    if (id.text) {
        cw_write_text(writer, id.text);
    } else {
        cw_write_integer(writer, id.number);
    }
}

// Whether the text is how an integer id prints.
static bool spells_integer(const char *text, int64_t *number) {
    bool negative = *text == '-';
    const char *digits = text + negative;
    int count = 0;
    *number = 0;
    for (; count < MOST_ID_DIGITS && digits[count] >= '0' && digits[count] <= '9'; count++) {
        *number = *number * 10 + (digits[count] - '0');
    }
    *number = negative ? -*number : *number;
    return count && !digits[count] && (*digits != '0' || (count == 1 && !negative));
}

uint64_t cw_id_key(cw_id id) {
    return id.text && !spells_integer(id.text, &id.number) ? cw_hash_text(id.text)
                                                           : cw_mix((uint64_t)id.number);
}

bool cw_read_external(const cJSON *value, cw_external_value *external, cw_error *error) {
    switch (value ? value->type & 0xFF : cJSON_Invalid) {
    case cJSON_Number:
        *external = (cw_external_value){.kind = CW_EXTERNAL_NUMBER, .number = value->valuedouble};
        return true;
    case cJSON_True:
    case cJSON_False:
        *external = (cw_external_value){.kind = CW_EXTERNAL_BOOL,
                                        .number = (value->type & cJSON_True) != 0};
        return true;
    case cJSON_String:
        *external = (cw_external_value){.kind = CW_EXTERNAL_TEXT, .text = value->valuestring};
        return true;
    case cJSON_NULL:
        *external = (cw_external_value){.kind = CW_EXTERNAL_NULL};
        return true;
    case cJSON_Array:
        *external = (cw_external_value){.kind = CW_EXTERNAL_VEC3};
        return cw_json_as_vec3(value, &external->vector, error);
    default:
        return cw_json_fail_type(value, "true, false, a number, a string, [x, y, z] or null",
                                 error);
    }
}

void cw_write_external(cw_writer *writer, cw_external_value external) {
    switch (external.kind) {
    case CW_EXTERNAL_NULL:
        cw_write_null(writer);
        break;
    case CW_EXTERNAL_BOOL:
        cw_write_bool(writer, external.number != 0);
        break;
    case CW_EXTERNAL_NUMBER:
        cw_write_number(writer, external.number);
        break;
    case CW_EXTERNAL_VEC3:
        cw_write_vec3(writer, external.vector);
        break;
    case CW_EXTERNAL_TEXT:
        cw_write_text(writer, external.text);
        break;
    }
}

void cw_write_fields(cw_writer *writer, cw_fields fields) {
    cw_write_begin_object(writer);
    for (uint32_t i = 0; i < fields.count; i++) {
        cw_write_key(writer, fields.items[i].name);
        cw_write_external(writer, fields.items[i].value);
    }
    cw_write_end_object(writer);
}

bool cw_parse_run(const char *token, cw_run *run) {
    cw_triple triple;
    if (!cw_parse_triple(token, &triple) || triple.parts[2] > UINT32_MAX) {
        return false;
    }
    *run = (cw_run){triple.parts[0], triple.parts[1], (uint32_t)triple.parts[2]};
    return true;
}

void cw_write_run(cw_writer *writer, cw_run run) {
    cw_write_triple(writer, (cw_triple){{run.epoch, run.agent, run.number}});
}

const char *const cw_phase_names[CW_PHASES] = {"advance", "think", "plan", "commit"};

const char *cw_plan_status_text(cw_plan_status status) {
    switch (status) {
    case CW_PLAN_FOUND:
        return "found";
    case CW_PLAN_IMPOSSIBLE:
        return "impossible";
    case CW_PLAN_BUDGET:
        return "budget";
    }
    CW_UNREACHABLE();
}
