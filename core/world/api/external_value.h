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
    CW_DATUM_NULL,
    CW_DATUM_BOOL,
    CW_DATUM_NUMBER,
    CW_DATUM_VEC3,
    CW_DATUM_TEXT,
} cw_datum_kind;

// Shaped like JSON, so an agent is its id: a text, a number or null. Texts are borrowed.
typedef struct {
    cw_datum_kind kind;
    union {
        double number; // a bool too
        cw_vec3 vector;
        const char *text;
    };
} cw_datum;

typedef struct {
    const char *name;
    cw_datum value;
} cw_field;

typedef struct {
    const cw_field *items;
    uint32_t count;
} cw_fields;

// Checks the datum's type, and clamps a number to the fact's range. For an agent fact it only
// checks that the datum is an id or null, and yields null.
bool cw_datum_convert(cw_datum datum, const cw_fact *fact, cw_value *value, cw_error *error);
