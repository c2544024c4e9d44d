#include "world/store/shared_types.h"

#include <string.h>

static bool begin_alike(const cw_labels *left, const cw_labels *right) {
    for (uint32_t index = 0; index < left->count && index < right->count; index++) {
        if (strcmp(left->names[index], right->names[index]) != 0) {
            return false;
        }
    }
    return true;
}

bool cw_types_can_coexist(cw_type left, cw_type right, bool shared) {
    if (left.kind == CW_ENUM && right.kind == CW_ENUM) {
        return !shared || begin_alike(left.labels, right.labels);
    }
    return cw_type_equal(left, right) ||
           (cw_kind_is_numeric(left.kind) && cw_kind_is_numeric(right.kind));
}
