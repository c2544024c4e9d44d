// A bool is 0 or 1.
#include "world/store/types/fact_type.h"

bool cw_bool_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                    cw_value *value, cw_error *error) {
    (void)world;
    if (external.kind != CW_EXTERNAL_BOOL) {
        return cw_fail_mismatch(external, fact, "true or false", error);
    }
    value->number = external.number != 0;
    return true;
}

cw_external_value cw_bool_export(const cw_world *world, cw_type type, cw_value value) {
    (void)world;
    (void)type;
    return (cw_external_value){.kind = CW_EXTERNAL_BOOL, .number = value.number};
}

bool cw_bool_translate(cw_type from, const cw_fact *to, cw_value *value) {
    (void)to;
    return from.kind == CW_BOOL ||
           (from.kind == CW_INT && (value->number == 0 || value->number == 1));
}

cw_value cw_bool_code(cw_codec *codec, cw_type type, cw_value value) {
    (void)type;
    return (cw_value){.number = cw_code_bool(codec, value.number != 0)};
}
