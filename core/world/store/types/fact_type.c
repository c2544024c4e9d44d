// Passes each operation on a value to its type's file.
#include "world/store/types/fact_type.h"

#include "world/api/agents.h"

static const char *describe(cw_external_kind kind) {
    switch (kind) {
    case CW_EXTERNAL_NULL:
        return "null";
    case CW_EXTERNAL_BOOL:
        return "a bool";
    case CW_EXTERNAL_NUMBER:
        return "a number";
    case CW_EXTERNAL_VEC3:
        return "a vec3";
    case CW_EXTERNAL_TEXT:
        return "the string";
    }
    CW_UNREACHABLE();
}

bool cw_fail_mismatch(cw_external_value external, const cw_fact *fact, const char *wanted,
                      cw_error *error) {
    const char *given = describe(external.kind);
    if (external.kind == CW_EXTERNAL_TEXT) {
        return cw_fail(error, CW_INVALID, "'%s' takes %s, not %s \"%s\"", fact->name, wanted, given,
                       external.text);
    }
    return cw_fail(error, CW_INVALID, "'%s' takes %s, not %s", fact->name, wanted, given);
}

bool cw_world_convert(const cw_world *world, cw_external_value external, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    *value = (cw_value){.vector = {0}};
    switch (fact->type.kind) {
#define CASE(kind, name, ...)                                                                      \
    case kind:                                                                                     \
        return cw_##name##_import(world, external, fact, value, error);
        CW_KINDS(CASE)
#undef CASE
    }
    CW_UNREACHABLE();
}

bool cw_external_convert(cw_external_value external, const cw_fact *fact, cw_value *value,
                         cw_error *error) {
    return cw_world_convert(NULL, external, fact, value, error);
}

cw_external_value cw_world_export(const cw_world *world, cw_type type, cw_value value) {
    assert(type.kind != CW_ENUM || value.number < type.labels->count);
    switch (type.kind) {
#define CASE(kind, name, ...)                                                                      \
    case kind:                                                                                     \
        return cw_##name##_export(world, type, value);
        CW_KINDS(CASE)
#undef CASE
    }
    CW_UNREACHABLE();
}

bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value) {
    switch (to->type.kind) {
#define CASE(kind, name, ...)                                                                      \
    case kind:                                                                                     \
        return cw_##name##_translate(from, to, value);
        CW_KINDS(CASE)
#undef CASE
    }
    CW_UNREACHABLE();
}

cw_value cw_code_value(cw_codec *codec, cw_type type, cw_value value) {
    switch (type.kind) {
#define CASE(kind, name, ...)                                                                      \
    case kind:                                                                                     \
        return cw_##name##_code(codec, type, value);
        CW_KINDS(CASE)
#undef CASE
    }
    CW_UNREACHABLE();
}
