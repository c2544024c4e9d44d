// What a world does with a value of each fact type. Each line of CW_KINDS (expr/kinds.h) has a file
// in this folder that defines these functions, so a program that lacks one does not link.
#pragma once

#include "world/store/codec.h"

// import     converts an external value for `fact`, or fails with the cause. `value` starts as
//            zero. `world` is NULL when there is none to look agents up in.
// export     converts the other way. Texts are borrowed.
// translate  converts a value of another brain's type for `to`; false when it has no equivalent.
// code       writes the value to a save, or reads one, and returns it.
#define CW_DECLARE_FACT_TYPE(kind, name, ...)                                                      \
    bool cw_##name##_import(const cw_world *world, cw_external_value external,                     \
                            const cw_fact *fact, cw_value *value, cw_error *error);                \
    cw_external_value cw_##name##_export(const cw_world *world, cw_type type, cw_value value);     \
    bool cw_##name##_translate(cw_type from, const cw_fact *to, cw_value *value);                  \
    cw_value cw_##name##_code(cw_codec *codec, cw_type type, cw_value value);
CW_KINDS(CW_DECLARE_FACT_TYPE)
#undef CW_DECLARE_FACT_TYPE

// Fails with "'FACT' takes WANTED, not ...".
bool cw_fail_mismatch(cw_external_value external, const cw_fact *fact, const char *wanted,
                      cw_error *error);
