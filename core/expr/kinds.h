// The fact types. Each is one line here, and one file in core/world/store/types.
#pragma once

// X(enumerator, name, phrase, column, numeric)
//   name     is what brains call it. The world's code for it is `cw_NAME_fact_type`.
//   phrase   is what error messages call it.
//   column   is how a block stores it: one of the `cw_column_*` types of expr/value.h.
//   numeric  says that it has a range, and converts to the other numeric kinds.
// Add to the end: a brain's hash includes these numbers.
// clang-format off
#define CW_KINDS(X) \
    X(CW_BOOL,   bool,   "a bool",   flag,   false) \
    X(CW_INT,    int,    "an int",   int32,  true) \
    X(CW_NUMBER, number, "a number", real,   true) \
    X(CW_VEC3,   vec3,   "a vec3",   vector, false) \
    X(CW_ENUM,   enum,   "an enum",  int32,  false) \
    X(CW_AGENT,  agent,  "an agent", real,   false)
// clang-format on

#define CW_KIND_ENUMERATOR(kind, ...) kind,
typedef enum { CW_KINDS(CW_KIND_ENUMERATOR) } cw_kind;
#undef CW_KIND_ENUMERATOR

// In the order of cw_kind, and then NULL.
extern const char *const cw_kind_names[];

const char *cw_kind_name(cw_kind kind);
// "a bool", "an int".
const char *cw_kind_phrase(cw_kind kind);
