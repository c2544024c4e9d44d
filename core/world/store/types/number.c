// A number is a finite double within its fact's range.
#include "world/store/types/fact_type.h"

bool cw_number_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    (void)world;
    if (external.kind != CW_EXTERNAL_NUMBER) {
        return cw_fail_mismatch(external, fact, "a number", error);
    }
    value->number = external.number + 0.0; // no negative zero
    cw_fact_fit(fact, value);
    return true;
}

cw_external_value cw_number_export(const cw_world *world, cw_type type, cw_value value) {
    (void)world;
    (void)type;
    return (cw_external_value){.kind = CW_EXTERNAL_NUMBER, .number = value.number};
}

bool cw_number_translate(cw_type from, const cw_fact *to, cw_value *value) {
    if (!cw_kind_is_numeric(from.kind) && from.kind != CW_BOOL) {
        return false;
    }
    cw_fact_fit(to, value);
    return true;
}

cw_value cw_number_code(cw_codec *codec, cw_type type, cw_value value) {
    (void)type;
    return (cw_value){.number = cw_code_real(codec, value.number)};
}
