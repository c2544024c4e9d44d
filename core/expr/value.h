// Types, values and facts, and how a fact is stored in a block of rows.
#pragma once

#include "base/lanes.h"
#include "base/memory.h"
#include "base/unreachable.h"
#include "base/vec3.h"
#include "expr/kinds.h"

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
    // A result of a ring or grid also says which point it is, in what would be padding.
    struct {
        cw_vec3 position;
        float number; // from 1; a float, so that values are still passed in vector registers
    } point;
} cw_value;

// The facts that every agent has, first among a brain's.
enum { CW_POSITION, CW_FACING, CW_SPEED, CW_BUILT_IN_FACTS };

typedef struct cw_collection cw_collection;

typedef struct {
    const char *name;
    cw_type type;
    double min, max; // of an int or a number; the type's own limits when none is declared
    cw_value initial;
    uint32_t offset; // of an own fact's column in a block
    bool observed;
    bool remote;  // the brain reads or writes it through an agent value
    bool written; // a statement or an effect of the brain assigns the agent's own
    const cw_collection *collection; // the list or map that it is part of, or NULL
} cw_fact;

enum { CW_MOST_ENTRIES = 1024 };

// A list or a map is a run of plain facts, which is all that columns, saves and the planner see. A
// map's are called `NAME.KEY`. A list's are `count(NAME)` and then `NAME[0]`, `NAME[1]` and so on;
// the entries beyond its count mean nothing.
struct cw_collection {
    const char *name;
    const cw_labels *keys; // NULL for a list
    const cw_fact *entries;
    uint32_t first, size; // the first entry's index among the facts, and how many there are
    bool shared;          // they are world facts
    cw_value fallback;    // what an index out of range reads as
};

// The fact that holds a list's count. Its index is `first - 1`.
static inline const cw_fact *cw_count_fact(const cw_collection *list) {
    return list->entries - 1;
}

// The ways to store a value in a column, which is an array with one item for each lane.

typedef uint8_t cw_column_flag;

static inline cw_value cw_load_flag(const cw_column_flag *column, uint32_t lane) {
    return (cw_value){.number = column[lane]};
}

static inline void cw_store_flag(cw_column_flag *column, uint32_t lane, cw_value value) {
    column[lane] = value.number != 0;
}

typedef int32_t cw_column_int32;

static inline cw_value cw_load_int32(const cw_column_int32 *column, uint32_t lane) {
    return (cw_value){.number = column[lane]};
}

static inline void cw_store_int32(cw_column_int32 *column, uint32_t lane, cw_value value) {
    column[lane] = (int32_t)value.number;
}

typedef double cw_column_real;

static inline cw_value cw_load_real(const cw_column_real *column, uint32_t lane) {
    return (cw_value){.number = column[lane]};
}

static inline void cw_store_real(cw_column_real *column, uint32_t lane, cw_value value) {
    column[lane] = value.number;
}

typedef cw_vec3 cw_column_vector;

static inline cw_value cw_load_vector(const cw_column_vector *column, uint32_t lane) {
    return (cw_value){.vector = column[lane]};
}

static inline void cw_store_vector(cw_column_vector *column, uint32_t lane, cw_value value) {
    column[lane] = value.vector;
}

// NOLINTBEGIN(bugprone-branch-clone): kinds may share a type of column

static inline uint32_t cw_kind_size(cw_kind kind) {
    switch (kind) {
#define CW_CASE(enumerator, name, phrase, type, numeric)                                           \
    case enumerator:                                                                               \
        return sizeof(cw_column_##type);
        CW_KINDS(CW_CASE)
#undef CW_CASE
    }
    CW_UNREACHABLE();
}

static inline bool cw_kind_is_numeric(cw_kind kind) {
    switch (kind) {
#define CW_CASE(enumerator, name, phrase, type, numeric)                                           \
    case enumerator:                                                                               \
        return numeric;
        CW_KINDS(CW_CASE)
#undef CW_CASE
    }
    CW_UNREACHABLE();
}

__attribute__((always_inline)) static inline cw_value cw_column_load(const void *column,
                                                                     cw_kind kind, uint32_t lane) {
    switch (kind) {
#define CW_CASE(enumerator, name, phrase, type, numeric)                                           \
    case enumerator:                                                                               \
        return cw_load_##type(column, lane);
        CW_KINDS(CW_CASE)
#undef CW_CASE
    }
    CW_UNREACHABLE();
}

// The same for any kind but vec3. GCC assembles a whole value on the stack, and reading that back
// stalls, so hot loops use this.
__attribute__((always_inline)) static inline double cw_column_number(const void *column,
                                                                     cw_kind kind, uint32_t lane) {
    switch (kind) {
#define CW_CASE(enumerator, name, phrase, type, numeric)                                           \
    case enumerator:                                                                               \
        return cw_load_##type(column, lane).number;
        CW_KINDS(CW_CASE)
#undef CW_CASE
    }
    CW_UNREACHABLE();
}

// The value must fit the fact already.
__attribute__((always_inline)) static inline void cw_column_store(void *column, cw_kind kind,
                                                                  uint32_t lane, cw_value value) {
    switch (kind) {
#define CW_CASE(enumerator, name, phrase, type, numeric)                                           \
    case enumerator:                                                                               \
        cw_store_##type(column, lane, value);                                                      \
        return;
        CW_KINDS(CW_CASE)
#undef CW_CASE
    }
    CW_UNREACHABLE();
}

// NOLINTEND(bugprone-branch-clone)

// Rounds down for an int and clamps to the fact's range. False when an int was out of range.
static inline bool cw_fact_fit(const cw_fact *fact, cw_value *value) {
    if (!cw_kind_is_numeric(fact->type.kind)) {
        return true;
    }
    double wanted = fact->type.kind == CW_INT ? floor(value->number) : value->number;
    double capped = wanted > fact->max ? fact->max : wanted;
    value->number = wanted < fact->min ? fact->min : capped;
    return fact->type.kind == CW_NUMBER || value->number == wanted;
}

// The same kind and, for enums, the same labels in the same order.
bool cw_type_equal(cw_type left, cw_type right);
// The label's index, or CW_NONE.
uint32_t cw_labels_find(const cw_labels *labels, const char *name);
