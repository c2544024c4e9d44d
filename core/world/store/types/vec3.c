// A vec3 is three finite floats.
#include "world/store/types/fact_type.h"

bool cw_vec3_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                    cw_value *value, cw_error *error) {
    (void)world;
    if (external.kind != CW_EXTERNAL_VEC3) {
        return cw_fail_mismatch(external, fact, "a vec3, such as [0, 0, 0]", error);
    }
    cw_vec3 given = external.vector;
    value->vector = (cw_vec3){given.x + 0.F, given.y + 0.F, given.z + 0.F}; // no negative zero
    return true;
}

cw_external_value cw_vec3_export(const cw_world *world, cw_type type, cw_value value) {
    (void)world;
    (void)type;
    return (cw_external_value){.kind = CW_EXTERNAL_VEC3, .vector = value.vector};
}

bool cw_vec3_translate(cw_type from, const cw_fact *to, cw_value *value) {
    (void)to;
    (void)value;
    return from.kind == CW_VEC3;
}

cw_value cw_vec3_code(cw_codec *codec, cw_type type, cw_value value) {
    (void)type;
    return (cw_value){.vector = cw_code_vector(codec, value.vector)};
}
