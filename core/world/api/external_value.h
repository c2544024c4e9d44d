// Values as they cross the world's boundary: agents by id and enums by name.
#pragma once

#include "base/error.h"
#include "expr/value.h"

// An agent's id: `text`, or the integer when that is NULL. 7 and "7" name one agent.
typedef struct {
    const char *text;
    int64_t number;
} cw_id;

typedef enum {
    CW_EXTERNAL_NULL,
    CW_EXTERNAL_BOOL,
    CW_EXTERNAL_NUMBER,
    CW_EXTERNAL_VEC3,
    CW_EXTERNAL_TEXT,
} cw_external_kind;

// Shaped like JSON, so an agent is its id: a text, a number or null. Texts are borrowed.
typedef struct {
    cw_external_kind kind;
    union {
        double number; // a bool too
        cw_vec3 vector;
        const char *text;
    };
} cw_external_value;

typedef struct {
    const char *name;
    cw_external_value value;
} cw_field;

typedef struct {
    const cw_field *items;
    uint32_t count;
} cw_fields;

// Checks the external value's type, and clamps a number to the fact's range. For an agent fact it
// only checks that the external value is an id or null, and yields null.
bool cw_external_convert(cw_external_value external, const cw_fact *fact, cw_value *value,
                         cw_error *error);

// A value of one brain's type as a fact of another's; false when it cannot be.
bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value);
