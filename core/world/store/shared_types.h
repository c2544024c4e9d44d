// Two brains of a world may give one name types that differ a little, so that they can be upgraded
// one at a time: an int and a number, or two enums.
#pragma once

#include "expr/value.h"

// `shared` says that one brain reads or writes the other's values. Enums must then number their
// common labels alike: one's list begins with the other's.
bool cw_types_can_coexist(cw_type left, cw_type right, bool shared);

// Of two such types, whether `type` holds values that `other` cannot.
static inline bool cw_type_is_wider(cw_type type, cw_type other) {
    if (type.kind == CW_ENUM) {
        return type.labels->count > other.labels->count;
    }
    return type.kind == CW_NUMBER && other.kind == CW_INT;
}

static inline bool cw_lacks_label(cw_type type, cw_value value) {
    return type.kind == CW_ENUM && value.number >= type.labels->count;
}

// A shared value as a brain of the type `reader` sees it. An int rounds a number down, and an enum
// reads a label that it lacks as its first.
static inline cw_value cw_value_as_read(cw_type reader, cw_kind stored, cw_value value) {
    if (reader.kind == CW_INT && stored == CW_NUMBER) {
        value.number = fmin(fmax(floor(value.number), INT32_MIN), INT32_MAX);
    } else if (cw_lacks_label(reader, value)) {
        value.number = 0;
    }
    return value;
}
