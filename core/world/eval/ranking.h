// Puts a query's results in the order of their `order_by`.
#pragma once

#include "expr/value.h"

// `pairs` holds `count` results, each followed by its key, and has room for as many again. Returns
// where in it they now lie, by rising key; equal ones keep their order.
const cw_value *cw_sort_ranked(cw_value *pairs, size_t count);
