// The brain format as data: every key, what it may hold and what it means. The reader checks files
// against these tables, and schemas can be generated from them.
#pragma once

#include <stdbool.h>

typedef enum {
    CW_SHAPE_NULL,
    CW_SHAPE_BOOL,
    CW_SHAPE_NUMBER,
    CW_SHAPE_INTEGER,
    CW_SHAPE_TEXT,
    CW_SHAPE_CHOICE,
    CW_SHAPE_VEC3,
    CW_SHAPE_LIST,
    CW_SHAPE_RECORD, // an object with fixed keys; like a map, it may also have a `description`
    CW_SHAPE_MAP,    // an object whose keys are names that the brain gives
    CW_SHAPE_EITHER, // the first alternative of the value's JSON type
} cw_shape_kind;

typedef struct cw_shape cw_shape;

typedef struct {
    const char *name;
    const cw_shape *shape;
    const char *description;
    bool required;
} cw_key;

struct cw_shape {
    cw_shape_kind kind;
    const char *what;                    // as in "expected WHAT"
    double min, max;                     // of a number or an integer, inclusive
    const char *const *choices;          // ends with NULL
    const cw_shape *item;                // of a list or a map
    const cw_key *keys;                  // ends with one that has no name
    const cw_shape *const *alternatives; // ends with NULL
    const char *definition; // the name of a shape that contains itself, for references to it
    bool merges;            // of a record: an included brain may supply its required keys
};

extern const cw_shape cw_brain_shape, cw_node_shape;
