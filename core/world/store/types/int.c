// An int is a whole number that fits 32 bits.
#include "world/store/types/fact_type.h"

bool cw_int_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                   cw_value *value, cw_error *error) {
    if (external.kind != CW_EXTERNAL_NUMBER) {
        return cw_fail_mismatch(external, fact, "an integer", error);
    }
    if (external.number != floor(external.number)) {
        return cw_fail(error, CW_INVALID, "'%s' takes an integer, not %g", fact->name,
                       external.number);
    }
    return cw_number_import(world, external, fact, value, error);
}

cw_external_value cw_int_export(const cw_world *world, cw_type type, cw_value value) {
    return cw_number_export(world, type, value);
}

bool cw_int_translate(cw_type from, const cw_fact *to, cw_value *value) {
    return cw_number_translate(from, to, value);
}

cw_value cw_int_code(cw_codec *codec, cw_type type, cw_value value) {
    (void)type;
    return (cw_value){.number = (double)cw_code_signed(codec, (int64_t)value.number, UINT32_MAX)};
}
