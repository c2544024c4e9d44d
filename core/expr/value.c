#include "expr/value.h"

#include <string.h>

const char *cw_kind_name(cw_kind kind) {
    static const char *const names[] = {
        [CW_BOOL] = "bool", [CW_INT] = "int",   [CW_NUMBER] = "number",
        [CW_VEC3] = "vec3", [CW_ENUM] = "enum", [CW_AGENT] = "agent",
    };
    return names[kind];
}

bool cw_type_equal(cw_type left, cw_type right) {
    if (left.kind != right.kind) {
        return false;
    }
    if (left.kind != CW_ENUM || left.labels == right.labels) {
        return true;
    }
    if (!left.labels || !right.labels || left.labels->count != right.labels->count) {
        return false;
    }
    for (uint32_t i = 0; i < left.labels->count; i++) {
        if (strcmp(left.labels->names[i], right.labels->names[i]) != 0) {
            return false;
        }
    }
    return true;
}

uint32_t cw_labels_find(const cw_labels *labels, const char *name) {
    for (uint32_t i = 0; i < labels->count; i++) {
        if (labels->names[i][0] == name[0] && strcmp(labels->names[i], name) == 0) {
            return i;
        }
    }
    return CW_NONE;
}
