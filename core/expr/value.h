// Types, values and facts, and how a fact is stored in a block of rows.
#pragma once

#include "base/lanes.h"
#include "base/memory.h"
#include "base/vec3.h"

typedef enum { CW_BOOL, CW_INT, CW_NUMBER, CW_VEC3, CW_ENUM, CW_AGENT } cw_kind;

typedef struct {
    const char *const *names;
    uint32_t count;
} cw_labels;

// Free text, such as 'wave' in a parameter, is an enum over the brain's `texts`.
typedef struct {
    cw_kind kind;
    const cw_labels *labels; // of an enum
} cw_type;

// An agent in a world. It fits a double exactly and is never reused; 0 is null.
typedef uint64_t cw_handle;

// Every kind but vec3 is a double: 0 or 1, a whole number, a label's index or a handle. A value is
// never NaN or infinite. All zero bits are false, 0, the first label, null and the zero vector.
typedef union {
    double number;
    cw_vec3 vector;
} cw_value;

// The facts that every agent has, first among a brain's.
enum { CW_POSITION, CW_FACING, CW_SPEED, CW_BUILT_IN_FACTS };

typedef struct {
    const char *name;
    cw_type type;
    double min, max; // of an int or a number; the type's own limits when none is declared
    cw_value initial;
    uint32_t offset; // of an own fact's column in a block
    bool observed;
    bool remote;  // the brain reads or writes it through an agent value
    bool written; // a statement or an effect of the brain assigns the agent's own
} cw_fact;

static inline uint32_t cw_kind_size(cw_kind kind) {
    return kind == CW_BOOL ? 1 : kind == CW_INT || kind == CW_ENUM ? 4 : kind == CW_VEC3 ? 12 : 8;
}

static inline cw_value cw_column_load(const void *column, cw_kind kind, uint32_t lane) {
    switch (kind) {
    case CW_BOOL:
        return (cw_value){.number = ((const uint8_t *)column)[lane]};
    case CW_INT:
    case CW_ENUM:
        return (cw_value){.number = ((const int32_t *)column)[lane]};
    case CW_VEC3:
        return (cw_value){.vector = ((const cw_vec3 *)column)[lane]};
    default:
        return (cw_value){.number = ((const double *)column)[lane]};
    }
}

// The value must fit the fact already.
static inline void cw_column_store(void *column, cw_kind kind, uint32_t lane, cw_value value) {
    switch (kind) {
    case CW_BOOL:
        ((uint8_t *)column)[lane] = value.number != 0;
        break;
    case CW_INT:
    case CW_ENUM:
        ((int32_t *)column)[lane] = (int32_t)value.number;
        break;
    case CW_VEC3:
        ((cw_vec3 *)column)[lane] = value.vector;
        break;
    default:
        ((double *)column)[lane] = value.number;
    }
}

// Rounds down for an int and clamps to the fact's range. False when an int was out of range.
static inline bool cw_fact_fit(const cw_fact *fact, cw_value *value) {
    if (fact->type.kind != CW_INT && fact->type.kind != CW_NUMBER) {
        return true;
    }
    double wanted = fact->type.kind == CW_INT ? floor(value->number) : value->number;
    value->number = wanted < fact->min ? fact->min : wanted > fact->max ? fact->max : wanted;
    return fact->type.kind == CW_NUMBER || value->number == wanted;
}

const char *cw_kind_name(cw_kind kind);
// The same kind and, for enums, the same labels in the same order.
bool cw_type_equal(cw_type left, cw_type right);
// The label's index, or CW_NONE.
uint32_t cw_labels_find(const cw_labels *labels, const char *name);
