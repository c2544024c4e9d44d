#include "json/read.h"

#include "base/c_locale.h"
#include "base/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_QUOTE = 48 };

const cJSON *cw_json_member(const cJSON *object, const char *key) {
    if (!object || !(object->type & cJSON_Object)) {
        return NULL;
    }
    for (const cJSON *member = object->child; member; member = member->next) {
        if (*member->string == *key && !strcmp(member->string, key)) {
            return member;
        }
    }
    return NULL;
}

size_t cw_json_count(const cJSON *container) {
    size_t count = 0;
    for (const cJSON *item = container ? container->child : NULL; item; item = item->next) {
        count++;
    }
    return count;
}

static const char *quoting_hint(const char *text, const char *wanted) {
    char *end = NULL;
    bool numeric = isfinite(cw_strtod(text, &end)) && end != text && !*end;
    bool truth = !strcasecmp(text, "true") || !strcasecmp(text, "false");
    bool quoted = (numeric && (strstr(wanted, "number") || strstr(wanted, "int"))) ||
                  (truth && (strstr(wanted, "true") || strstr(wanted, "bool")));
    return quoted ? "; remove the quotes" : "";
}

// For anything but a string or a number.
static const char *describe(const cJSON *value) {
    if (!value) {
        return "nothing";
    }
    if (cJSON_IsObject(value)) {
        return "an object";
    }
    if (cJSON_IsArray(value)) {
        return "a list";
    }
    if (cJSON_IsBool(value)) {
        return cJSON_IsTrue(value) ? "true" : "false";
    }
    return "null";
}

bool cw_json_fail_type(const cJSON *value, const char *wanted, cw_error *error) {
    if (cJSON_IsString(value)) {
        const char *text = value->valuestring;
        int shown = (int)strnlen(text, LONGEST_QUOTE);
        while (shown && (text[shown] & 0xC0) == 0x80) {
            shown--;
        }
        return cw_fail(error, CW_INVALID, "expected %s, found the string \"%.*s%s\"%s", wanted,
                       shown, text, text[shown] ? "..." : "", quoting_hint(text, wanted));
    }
    if (cJSON_IsNumber(value)) {
        return cw_fail(error, CW_INVALID, "expected %s, found the number %.15g", wanted,
                       value->valuedouble);
    }
    return cw_fail(error, CW_INVALID, "expected %s, found %s", wanted, describe(value));
}

static bool is(const cJSON *value, int types) {
    return value && (value->type & types);
}

bool cw_json_as_bool(const cJSON *value, bool *result, cw_error *error) {
    if (!is(value, cJSON_True | cJSON_False)) {
        return cw_json_fail_type(value, "true or false", error);
    }
    *result = is(value, cJSON_True);
    return true;
}

bool cw_json_as_number(const cJSON *value, double *result, cw_error *error) {
    if (!is(value, cJSON_Number)) {
        return cw_json_fail_type(value, "a number", error);
    }
    *result = value->valuedouble;
    return true;
}

bool cw_json_as_integer(const cJSON *value, int64_t min, int64_t max, int64_t *result,
                        cw_error *error) {
    if (!is(value, cJSON_Number) || value->valuedouble != floor(value->valuedouble)) {
        return cw_json_fail_type(value, "an integer", error);
    }
    // Beyond these, the text may have named another integer than the double holds.
    min = min < -CW_JSON_MAX_INTEGER ? -CW_JSON_MAX_INTEGER : min;
    max = max > CW_JSON_MAX_INTEGER ? CW_JSON_MAX_INTEGER : max;
    if (value->valuedouble < (double)min || value->valuedouble > (double)max) {
        return cw_fail(error, CW_INVALID,
                       "expected an integer from %" PRId64 " to %" PRId64 ", found %.16g", min, max,
                       value->valuedouble);
    }
    *result = (int64_t)value->valuedouble;
    return true;
}

bool cw_json_as_text(const cJSON *value, const char **result, cw_error *error) {
    if (!is(value, cJSON_String)) {
        return cw_json_fail_type(value, "a string", error);
    }
    *result = value->valuestring;
    return true;
}

bool cw_json_as_vec3(const cJSON *value, cw_vec3 *result, cw_error *error) {
    if (!is(value, cJSON_Array)) {
        return cw_json_fail_type(value, "a vec3, [x, y, z]", error);
    }
    if (cw_json_count(value) != 3) {
        return cw_fail(error, CW_INVALID, "expected a vec3, [x, y, z], found a list of %zu",
                       cw_json_count(value));
    }
    double parts[3] = {0};
    int index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++) {
        if (!cw_json_as_number(item, &parts[index], error)) {
            return cw_fail_within(error, "[%d]", index);
        }
        if (fabs(parts[index]) >= 0x1.FFFFFFp127) { // what would round to infinity
            cw_fail(error, CW_INVALID, "%g is too large for a vec3, which has 32-bit floats",
                    parts[index]);
            return cw_fail_within(error, "[%d]", index);
        }
    }
    *result = cw_vec3_of(parts[0], parts[1], parts[2]);
    return true;
}

static uint32_t find_name(const char *const *names, const char *name) {
    for (uint32_t i = 0; names[i]; i++) {
        if (*names[i] == *name && !strcmp(names[i], name)) {
            return i;
        }
    }
    return CW_NONE;
}

static const char *nearest_name(const char *const *names, const char *name) {
    cw_nearest nearest = {.wanted = name};
    for (; *names; names++) {
        cw_nearest_offer(&nearest, *names);
    }
    return nearest.best;
}

bool cw_json_as_choice(const cJSON *value, const char *const *choices, uint32_t *result,
                       cw_error *error) {
    uint32_t index = is(value, cJSON_String) ? find_name(choices, value->valuestring) : CW_NONE;
    if (index != CW_NONE) {
        *result = index;
        return true;
    }
    char wanted[sizeof error->message / 2 + LONGEST_QUOTE] = "";
    size_t used = 0;
    for (size_t i = 0; choices[i] && used < sizeof wanted; i++) {
        const char *separator = choices[i + 1] ? ", " : " or ";
        const char *joint = i ? separator : "";
        used += (size_t)snprintf(wanted + used, sizeof wanted - used, "%s'%s'", joint, choices[i]);
    }
    cw_json_fail_type(value, wanted, error);
    const char *nearest =
        is(value, cJSON_String) ? nearest_name(choices, value->valuestring) : NULL;
    return nearest && cw_fail(error, CW_INVALID, "%s; did you mean '%s'?", error->message, nearest);
}

bool cw_json_expect_object(const cJSON *value, cw_error *error) {
    return is(value, cJSON_Object) || cw_json_fail_type(value, "an object", error);
}

bool cw_json_expect_array(const cJSON *value, cw_error *error) {
    return is(value, cJSON_Array) || cw_json_fail_type(value, "a list", error);
}

static bool at_key(const char *key, cw_error *error) {
    return cw_fail_within(error, "%s", key);
}

bool cw_json_get_bool(const cJSON *object, const char *key, bool *result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    return !value || cw_json_as_bool(value, result, error) || at_key(key, error);
}

bool cw_json_get_number(const cJSON *object, const char *key, double min, double max,
                        double *result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    if (is(value, cJSON_Number) && (value->valuedouble < min || value->valuedouble > max)) {
        bool low = value->valuedouble < min;
        cw_fail(error, CW_INVALID, "expected a number of at %s %.15g, found %.15g",
                low ? "least" : "most", low ? min : max, value->valuedouble);
        return at_key(key, error);
    }
    return !value || cw_json_as_number(value, result, error) || at_key(key, error);
}

bool cw_json_get_integer(const cJSON *object, const char *key, int64_t min, int64_t max,
                         int64_t *result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    return !value || cw_json_as_integer(value, min, max, result, error) || at_key(key, error);
}

bool cw_json_get_text(const cJSON *object, const char *key, const char **result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    return !value || cw_json_as_text(value, result, error) || at_key(key, error);
}

bool cw_json_get_vec3(const cJSON *object, const char *key, cw_vec3 *result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    return !value || cw_json_as_vec3(value, result, error) || at_key(key, error);
}

bool cw_json_get_choice(const cJSON *object, const char *key, const char *const *choices,
                        uint32_t *result, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    return !value || cw_json_as_choice(value, choices, result, error) || at_key(key, error);
}

bool cw_json_get_object(const cJSON *object, const char *key, const cJSON **result,
                        cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    if (value && !cw_json_expect_object(value, error)) {
        return at_key(key, error);
    }
    *result = value ? value : *result;
    return true;
}

bool cw_json_get_array(const cJSON *object, const char *key, const cJSON **result,
                       cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    if (value && !cw_json_expect_array(value, error)) {
        return at_key(key, error);
    }
    *result = value ? value : *result;
    return true;
}

const cJSON *cw_json_require(const cJSON *object, const char *key, cw_error *error) {
    const cJSON *value = cw_json_member(object, key);
    if (!value) {
        cw_fail(error, CW_INVALID, "missing key '%s'", key);
    }
    return value;
}

bool cw_json_check_keys(const cJSON *object, const char *const *known, cw_error *error) {
    if (!cw_json_expect_object(object, error)) {
        return false;
    }
    for (const cJSON *member = object->child; member; member = member->next) {
        if (find_name(known, member->string) == CW_NONE) {
            cw_fail_unknown(error, CW_INVALID, "key", member->string,
                            nearest_name(known, member->string));
            return at_key(member->string, error);
        }
    }
    return true;
}
