#include "expr/value.h"

#include <string.h>

#define NAME(kind, name, ...) #name,
const char *const cw_kind_names[] = {CW_KINDS(NAME) NULL};

const char *cw_kind_name(cw_kind kind) {
    return cw_kind_names[kind];
}

const char *cw_kind_phrase(cw_kind kind) {
#define PHRASE(kind, name, phrase, ...) phrase,
    static const char *const phrases[] = {CW_KINDS(PHRASE)};
    return phrases[kind];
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
