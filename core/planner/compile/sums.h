// Internal: recognises conditions such as `logs + 2 * ore <= capacity`, so that counting can treat
// the sum as one quantity.
#pragma once

#include "planner/compile/rewrite.h"

// Gives a formula's check its `sum`, `orders`, `bound` and `offset`, if it is such a condition.
// `sums` has room for CW_MOST_SUMS, and is the domain's.
void cw_recognise_sum(cw_rewriter *rewriter, cw_sum *sums, cw_literal literal, uint32_t owner,
                      cw_check *check);
// For an effect with an addend, such as `stored += held`: adds the sum of the two, which shows that
// carrying makes nothing.
void cw_recognise_transfer(cw_rewriter *rewriter, cw_sum *sums, const cw_effect *effect);
