// Typed access to parsed JSON, with errors that name the cause ("expected a number, found the
// string "5"; remove the quotes") and the place. Texts are borrowed from the tree. Walk lists with
// cJSON_ArrayForEach: indexing is linear.
#pragma once

#include "base/vec3.h"
#include "json/parse.h"

// The largest magnitude below which a double holds every integer.
#define CW_JSON_MAX_INTEGER INT64_C(9007199254740991)

// Case-sensitive and linear. NULL when it is absent, or `object` is NULL or no object.
const cJSON *cw_json_member(const cJSON *object, const char *key);
// The number of items or members; linear. 0 for NULL.
size_t cw_json_count(const cJSON *container);

// Fails with "expected WANTED, found ..." and, where it can, a hint. `value` may be NULL.
bool cw_json_fail_type(const cJSON *value, const char *wanted, cw_error *error);

// Each converts one value, and fails with an empty path, also when `value` is NULL.
bool cw_json_as_bool(const cJSON *value, bool *result, cw_error *error);
bool cw_json_as_number(const cJSON *value, double *result, cw_error *error);
// `42.0` is an integer. The bounds are inclusive.
bool cw_json_as_integer(const cJSON *value, int64_t min, int64_t max, int64_t *result,
                        cw_error *error);
bool cw_json_as_text(const cJSON *value, const char **result, cw_error *error);
// [x, y, z], each within a float's range.
bool cw_json_as_vec3(const cJSON *value, cw_vec3 *result, cw_error *error);
// The index of the string in `choices`, which ends with NULL.
bool cw_json_as_choice(const cJSON *value, const char *const *choices, uint32_t *result,
                       cw_error *error);
bool cw_json_expect_object(const cJSON *value, cw_error *error);
bool cw_json_expect_array(const cJSON *value, cw_error *error);

// Each converts an optional member: when it is absent, `*result` keeps the caller's default. A
// failure's path is the key.
bool cw_json_get_bool(const cJSON *object, const char *key, bool *result, cw_error *error);
bool cw_json_get_number(const cJSON *object, const char *key, double min, double max,
                        double *result, cw_error *error);
bool cw_json_get_integer(const cJSON *object, const char *key, int64_t min, int64_t max,
                         int64_t *result, cw_error *error);
bool cw_json_get_text(const cJSON *object, const char *key, const char **result, cw_error *error);
bool cw_json_get_vec3(const cJSON *object, const char *key, cw_vec3 *result, cw_error *error);
bool cw_json_get_choice(const cJSON *object, const char *key, const char *const *choices,
                        uint32_t *result, cw_error *error);
bool cw_json_get_object(const cJSON *object, const char *key, const cJSON **result,
                        cw_error *error);
bool cw_json_get_array(const cJSON *object, const char *key, const cJSON **result, cw_error *error);

// The member, or NULL and "missing key 'KEY'".
const cJSON *cw_json_require(const cJSON *object, const char *key, cw_error *error);
// Fails unless `object` is an object whose keys are all in `known`, which ends with NULL. The error
// offers the nearest key, and its path is the unknown one.
bool cw_json_check_keys(const cJSON *object, const char *const *known, cw_error *error);

// A list of names that ends with NULL, for `choices` and `known`.
#define CW_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
