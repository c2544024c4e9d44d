#include "service/method.h"
#include "json/tree.h"

#include <stdio.h>

static inline bool has_type(const cJSON *value, uint32_t types) {
    switch (value->type & 0xFF) {
    case cJSON_Number:
        return (types & CW_IS_NUMBER) ||
               ((types & CW_IS_INTEGER) && fabs(value->valuedouble) <= CW_JSON_MAX_INTEGER &&
                (double)(int64_t)value->valuedouble == value->valuedouble);
    case cJSON_String:
        return types & CW_IS_TEXT;
    case cJSON_Array:
        return types & CW_IS_ARRAY;
    case cJSON_Object:
        return types & CW_IS_OBJECT;
    case cJSON_NULL:
        return types & CW_IS_NULL;
    default:
        return types & CW_IS_BOOL;
    }
}

static bool fail_type(const cJSON *value, uint32_t types, cw_error *error) {
    static const char *const names[] = {"null",     "true or false", "an integer", "a number",
                                        "a string", "a list",        "an object"};
    char wanted[128] = "";
    int used = 0;
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        if (types >> i & 1) {
            used += snprintf(wanted + used, sizeof wanted - (size_t)used, "%s%s",
                             used ? " or " : "", names[i]);
        }
    }
    cw_json_fail_type(value, wanted, error);
    bool huge = cJSON_IsNumber(value) && fabs(value->valuedouble) > CW_JSON_MAX_INTEGER;
    return huge && (types & CW_IS_INTEGER) &&
           cw_fail(error, CW_INVALID, "%s, which is too large to be exact%s", error->message,
                   types & CW_IS_TEXT ? "; write it as a string" : "");
}

static bool check_value(const cw_rpc_param *param, const cJSON *value, cw_error *error) {
    uint32_t choice = 0;
    if (!has_type(value, param->types)) {
        return fail_type(value, param->types, error);
    }
    if (param->choices && cJSON_IsString(value)) {
        return cw_json_as_choice(value, param->choices, &choice, error);
    }
    size_t index = 0;
    const cJSON *item = param->items && cJSON_IsArray(value) ? value->child : NULL;
    for (; item; item = item->next, index++) {
        if (!has_type(item, param->items)) {
            return fail_type(item, param->items, error) || cw_fail_within(error, "[%zu]", index);
        }
    }
    return true;
}

static const cw_rpc_param *find_param(const cw_rpc_param *declared, const char *name,
                                      cw_error *error) {
    for (const cw_rpc_param *param = declared; param && param->name; param++) {
        if (*param->name == *name && !strcmp(param->name, name)) {
            return param;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (const cw_rpc_param *param = declared; param && param->name; param++) {
        cw_nearest_offer(&nearest, param->name);
    }
    cw_fail_unknown(error, CW_INVALID, "parameter", name, nearest.best);
    return NULL;
}

static bool is_omitted(const cw_rpc_param *param, const cJSON *member) {
    return (member->type & cJSON_NULL) && !param->required && !(param->types & CW_IS_NULL);
}

static bool check_required(const cw_rpc_param *declared, const cJSON *params, cw_error *error) {
    for (const cw_rpc_param *param = declared; param && param->name; param++) {
        if (param->required && !cw_json_member(params, param->name)) {
            cw_fail(error, CW_INVALID, "missing parameter '%s'", param->name);
            return cw_fail_within(error, "%s", param->name);
        }
    }
    return true;
}

bool cw_check_params(const cw_rpc_param *declared, cJSON *params, cw_error *error) {
    for (cJSON *member = params->child, *next = NULL; member; member = next) {
        next = member->next;
        const cw_rpc_param *param = find_param(declared, member->string, error);
        if (param && is_omitted(param, member)) {
            cw_json_detach(params, member);
        } else if (!param || !check_value(param, member, error)) {
            return cw_fail_within(error, "%s", member->string);
        }
    }
    return check_required(declared, params, error);
}

bool cw_check_declared_types(const cJSON *object, const cw_rpc_param *keys, cw_error *error) {
    for (const cw_rpc_param *key = keys; key->name; key++) {
        const cJSON *member = cw_json_member(object, key->name);
        if (member && !is_omitted(key, member) && !check_value(key, member, error)) {
            return cw_fail_within(error, "%s", key->name);
        }
    }
    return check_required(keys, object, error);
}

bool cw_check_declared_keys(const cJSON *object, const cw_rpc_param *keys, cw_error *error) {
    CW_VECTOR(const char *) names = {0};
    for (const cw_rpc_param *key = keys; key->name; key++) {
        CW_PUSH(names, key->name);
    }
    CW_PUSH(names, NULL);
    bool valid = cw_json_check_keys(object, names.items, error);
    CW_FREE_VECTOR(names);
    return valid;
}
