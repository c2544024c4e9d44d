// The `params` of states and of tree nodes, and the name that a tree's `for` binds.
#include "reader/reader.h"

cw_params cw_read_params(cw_place *place, const cJSON *object, bool are_params,
                         uint32_t first_outer) {
    cw_reader *reader = place->reader;
    cw_param *items = CW_NEW(&reader->brain->arena, cw_param, cw_json_count(object));
    cw_params params = {.items = items, .first_outer = first_outer};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        uint32_t binding = cw_binding_of(reader, member, are_params);
        if (binding == CW_NONE) {
            continue;
        }
        cw_bindings bit = (cw_bindings)1 << binding;
        cw_param *param = &items[params.count++];
        *param = (cw_param){.name = cw_keep_text(reader, member->string),
                            .local = reader->brain->first_binding + binding};
        if (are_params) {
            const cw_type *type = reader->typed & bit ? &reader->locals[param->local].type : NULL;
            param->value = cw_read_expression(place, member, type);
        }
        params.binds |= bit;
    }
    return params;
}
