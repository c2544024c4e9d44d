// Building and editing JSON trees in an arena, as patches and includes need.
#pragma once

#include "json/parse.h"

// An empty or zero value of a cJSON type, such as cJSON_Object.
cJSON *cw_json_new(cw_arena *arena, int type);
cJSON *cw_json_new_number(cw_arena *arena, double number);
cJSON *cw_json_new_text(cw_arena *arena, const char *text);
// A deep copy, without its key and siblings, that borrows nothing.
cJSON *cw_json_copy(cw_arena *arena, const cJSON *value);

// Puts `value`, which must be in no container, before `next`, or last when that is NULL. `key` is
// borrowed, and NULL in an array; the caller keeps keys unique.
void cw_json_insert(cJSON *container, cJSON *next, const char *key, cJSON *value);
void cw_json_detach(cJSON *container, cJSON *value);

// Equality as RFC 6902 has it: the order of members does not matter.
bool cw_json_equal(const cJSON *left, const cJSON *right);
// 0 for a scalar. Edits must keep it within CW_JSON_DEPTH_CEILING.
uint32_t cw_json_depth(const cJSON *value);
