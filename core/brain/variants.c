#include "brain/variants.h"

static uint32_t place_among(cw_kind kind, const cw_value *values, uint32_t count, cw_value wanted) {
    for (uint32_t place = 0; place < count; place++) {
        if (cw_values_equal(kind, values[place], wanted)) {
            return place;
        }
    }
    return CW_NONE;
}

uint32_t cw_option_for_result(const cw_brain *brain, const cw_for_name *name, cw_value result,
                              uint32_t place) {
    const cw_query *query = &brain->queries[name->query];
    if (name->local != CW_NONE) {
        return place;
    }
    return query->kind == CW_QUERY_LIST
               ? (uint32_t)result.number
               : place_among(query->type.kind, query->values, query->value_count, result);
}

static uint32_t place_of_result(const cw_for_name *name, cw_value wanted, cw_scope *scope) {
    uint32_t count = 0;
    const cw_value *results = scope->host->query(scope, name->query, UINT32_MAX, &count);
    uint32_t place = place_among(name->value->type.kind, results, count, wanted);
    scope->host->query_done(scope);
    return place;
}

// Running the whole query for each of its values would take quadratic time.
static bool yields_constant(const cw_query *query, const cw_for_name *name, cw_scope *scope) {
    if (query->kind != CW_QUERY_VALUES || query->limit < query->value_count || query->cache > 0) {
        return place_of_result(name, name->value->constant, scope) != CW_NONE;
    }
    cw_value outer = scope->locals[CW_LOCAL_IT];
    scope->locals[CW_LOCAL_IT] = name->value->constant;
    bool holds = cw_holds(query->where, scope);
    scope->locals[CW_LOCAL_IT] = outer;
    return holds;
}

static bool has_item(const cw_for_name *name, cw_scope *scope) {
    uint32_t count = 0;
    scope->host->query(scope, name->query, name->option + 1, &count);
    scope->host->query_done(scope);
    return count > name->option;
}

bool cw_variant_is_offered(const cw_brain *brain, const cw_action *variant, cw_scope *scope) {
    bool offered = true;
    for (uint32_t index = 0; offered && index < variant->name_count; index++) {
        const cw_for_name *name = &variant->names[index];
        offered = name->local == CW_NONE
                      ? yields_constant(&brain->queries[name->query], name, scope)
                      : has_item(name, scope);
    }
    return offered;
}

void cw_variant_values(const cw_action *variant, cw_scope *scope, bool kept, cw_value *values) {
    for (uint32_t index = 0; index < variant->name_count; index++) {
        const cw_for_name *name = &variant->names[index];
        values[index] = kept && name->local != CW_NONE ? scope->locals[name->local]
                                                       : cw_evaluate(name->value, scope);
    }
}

bool cw_variant_values_equal(const cw_action *action, const cw_value *left, const cw_value *right) {
    bool equal = true;
    for (uint32_t index = 0; equal && index < action->name_count; index++) {
        equal = cw_values_equal(action->names[index].value->type.kind, left[index], right[index]);
    }
    return equal;
}

uint32_t cw_variant_find(const cw_brain *brain, const cw_action *variant, const cw_value *values,
                         cw_scope *scope) {
    for (uint32_t index = 0; index < variant->name_count; index++) {
        const cw_for_name *name = &variant->names[index];
        if (name->local == CW_NONE) {
            if (!yields_constant(&brain->queries[name->query], name, scope)) {
                return CW_NONE;
            }
            continue;
        }
        uint32_t place = place_of_result(name, values[index], scope);
        if (place == CW_NONE) {
            return CW_NONE;
        }
        uint32_t ordinal = variant->ordinal - name->option * name->stride + place * name->stride;
        variant = &brain->actions[cw_variant_index(variant, ordinal)];
    }
    return cw_variant_index(variant, variant->ordinal);
}
