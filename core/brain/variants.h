// An action with `for` is compiled once for each combination of the values that its names can have,
// and each result, a variant, is an action of its own to the planner and while it runs. The first
// variant has the declared action's index. The others follow all declared actions in `actions`.
#pragma once

#include "brain/brain.h"
#include "expr/evaluate.h"

// The index of one of the variants of the action, which may itself be any of them.
static inline uint32_t cw_variant_index(const cw_action *action, uint32_t ordinal) {
    return ordinal ? action->second_variant + ordinal - 1 : action->declared;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared
#define CW_EACH_VARIANT(index, action)                                                             \
    for (uint32_t index##_ordinal = 0, index = (action)->declared;                                 \
         index##_ordinal < (action)->variant_count;                                                \
         index = cw_variant_index(action, ++index##_ordinal))
// NOLINTEND(bugprone-macro-parentheses)

// Which of the name's options stands for a result of its query, at that place among the results.
uint32_t cw_option_for_result(const cw_brain *brain, const cw_for_name *name, cw_value result,
                              uint32_t place);
// Whether the queries now yield a value for each of the variant's names.
bool cw_variant_is_offered(const cw_brain *brain, const cw_action *variant, cw_scope *scope);
// Fills in what its names stand for now or, with `kept`, did when it started.
void cw_variant_values(const cw_action *variant, cw_scope *scope, bool kept, cw_value *values);
bool cw_variant_values_equal(const cw_action *action, const cw_value *left, const cw_value *right);
// The variant that now stands for the values that this one stood for, since a list's items move.
// CW_NONE when the queries no longer yield them.
uint32_t cw_variant_find(const cw_brain *brain, const cw_action *variant, const cw_value *values,
                         cw_scope *scope);
