// Checks a document against the tables of shape.c.
#include "reader/document/document.h"
#include "reader/document/shape.h"
#include "json/tree.h"

#include "base/unreachable.h"

#include <string.h>

static bool validate(cw_document *document, cJSON *value, const cw_shape *shape);

static bool has_json_type(const cJSON *value, const cw_shape *shape) {
    switch (shape->kind) {
    case CW_SHAPE_NULL:
        return cJSON_IsNull(value);
    case CW_SHAPE_BOOL:
        return cJSON_IsBool(value);
    case CW_SHAPE_NUMBER:
    case CW_SHAPE_INTEGER:
        return cJSON_IsNumber(value);
    case CW_SHAPE_TEXT:
    case CW_SHAPE_CHOICE:
        return cJSON_IsString(value);
    case CW_SHAPE_VEC3:
    case CW_SHAPE_LIST:
        return cJSON_IsArray(value);
    case CW_SHAPE_RECORD:
    case CW_SHAPE_MAP:
    case CW_SHAPE_EITHER:
        return cJSON_IsObject(value);
    }
    CW_UNREACHABLE();
}

static bool validate_range(const cJSON *value, const cw_shape *shape, cw_error *error) {
    double number = value->valuedouble;
    if (number < shape->min) {
        return cw_fail(error, CW_INVALID, "must be at least %.10g, not %.10g", shape->min, number);
    }
    if (number > shape->max) {
        return cw_fail(error, CW_INVALID, "must be at most %.10g, not %.10g", shape->max, number);
    }
    return true;
}

static bool validate_scalar(const cJSON *value, const cw_shape *shape, cw_error *error) {
    int64_t integer = 0;
    uint32_t choice = 0;
    cw_vec3 vector;
    switch (shape->kind) {
    case CW_SHAPE_NUMBER:
        return validate_range(value, shape, error);
    case CW_SHAPE_INTEGER:
        return cw_json_as_integer(value, (int64_t)shape->min, (int64_t)shape->max, &integer, error);
    case CW_SHAPE_CHOICE:
        return cw_json_as_choice(value, shape->choices, &choice, error);
    case CW_SHAPE_VEC3:
        return cw_json_as_vec3(value, &vector, error);
    default:
        return true;
    }
}

static bool is_description(const cJSON *member) {
    return cJSON_IsString(member) && member->string && strcmp(member->string, "description") == 0;
}

static bool validate_items(cw_document *document, cJSON *container, const cw_shape *shape) {
    bool valid = true;
    for (cJSON *item = container->child, *next = NULL; item; item = next) {
        next = item->next;
        if (is_description(item)) {
            cw_json_detach(container, item);
            continue;
        }
        valid &= shape->kind == CW_SHAPE_LIST || cw_check_name(document, item, item->string);
        valid &= validate(document, item, shape->item);
    }
    return valid;
}

static const cw_key *find_key(cw_document *document, const cJSON *member, const cw_key *keys) {
    for (const cw_key *key = keys; key->name; key++) {
        if (strcmp(key->name, member->string) == 0) {
            return key;
        }
    }
    if (strcmp(member->string, "description") == 0) {
        cw_error error;
        cw_json_fail_type(member, "a string", &error);
        cw_refuse_with(document, member, &error);
    } else if (!cw_document_full(document)) {
        cw_names known = {0};
        for (const cw_key *key = keys; key->name; key++) {
            cw_names_add(&known, key->name);
        }
        cw_names_add(&known, "description");
        cw_refuse_unknown(document, member, "key", member->string, &known);
        cw_names_free(&known);
    }
    return NULL;
}

// A record survives the loss of an optional key, so that the errors in its others are found too.
// The brain does not: every name that a lost section declares would be reported as unknown.
static bool validate_record(cw_document *document, cJSON *record, const cw_shape *shape) {
    bool whole = true;
    for (cJSON *member = record->child, *next = NULL; member; member = next) {
        next = member->next;
        if (!is_description(member)) {
            const cw_key *key = find_key(document, member, shape->keys);
            if (key && validate(document, member, key->shape)) {
                continue;
            }
            whole = false;
            ((cw_node *)record)->pruned = true;
        }
        cw_json_detach(record, member);
    }
    for (const cw_key *key = shape->keys; key->name; key++) {
        if (key->required && !cw_json_member(record, key->name)) {
            return whole && cw_refuse(document, record, "missing key '%s'", key->name);
        }
    }
    return whole || shape != &cw_brain_shape;
}

static const cw_shape *pick_alternative(const cJSON *value, const cw_shape *shape) {
    if (shape->kind != CW_SHAPE_EITHER) {
        return has_json_type(value, shape) ? shape : NULL;
    }
    const cw_shape *const *alternative = shape->alternatives;
    while (*alternative && !has_json_type(value, *alternative)) {
        alternative++;
    }
    return *alternative;
}

static bool validate(cw_document *document, cJSON *value, const cw_shape *shape) {
    cw_error error;
    const cw_shape *picked = pick_alternative(value, shape);
    if (!picked) {
        cw_json_fail_type(value, shape->what, &error);
        return cw_refuse_with(document, value, &error);
    }
    if (picked->kind == CW_SHAPE_RECORD) {
        return validate_record(document, value, picked);
    }
    if (picked->kind == CW_SHAPE_LIST || picked->kind == CW_SHAPE_MAP) {
        return validate_items(document, value, picked);
    }
    return validate_scalar(value, picked, &error) || cw_refuse_with(document, value, &error);
}

bool cw_document_validate(cw_document *document) {
    return validate(document, document->root, &cw_brain_shape);
}
