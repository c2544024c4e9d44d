// An enum is a label's index. Outside its brain, it goes by the label's name.
#include "base/names.h"
#include "world/store/types/fact_type.h"

bool cw_enum_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                    cw_value *value, cw_error *error) {
    (void)world;
    if (external.kind != CW_EXTERNAL_TEXT) {
        return cw_fail_mismatch(external, fact, "one of its values, as a string", error);
    }
    const cw_labels *labels = fact->type.labels;
    uint32_t label = cw_labels_find(labels, external.text);
    if (label != CW_NONE) {
        value->number = label;
        return true;
    }
    cw_nearest nearest = {.wanted = external.text};
    for (uint32_t index = 0; index < labels->count; index++) {
        cw_nearest_offer(&nearest, labels->names[index]);
    }
    if (!nearest.best) {
        return cw_fail(error, CW_INVALID, "'%s' has no value '%s'", fact->name, external.text);
    }
    return cw_fail(error, CW_INVALID, "'%s' has no value '%s'; did you mean '%s'?", fact->name,
                   external.text, nearest.best);
}

cw_external_value cw_enum_export(const cw_world *world, cw_type type, cw_value value) {
    (void)world;
    return (cw_external_value){.kind = CW_EXTERNAL_TEXT,
                               .text = type.labels->names[(size_t)value.number]};
}

bool cw_enum_translate(cw_type from, const cw_fact *to, cw_value *value) {
    if (from.kind != CW_ENUM) {
        return false;
    }
    uint32_t label = cw_labels_find(to->type.labels, from.labels->names[(size_t)value->number]);
    value->number = label;
    return label != CW_NONE;
}

cw_value cw_enum_code(cw_codec *codec, cw_type type, cw_value value) {
    uint64_t label = cw_code_number(codec, (uint64_t)value.number, type.labels->count - 1);
    return (cw_value){.number = (double)label};
}
