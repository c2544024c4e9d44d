// The parameters that narrow a request to some of a world's agents.
#pragma once

#include "service/method.h"
#include "world/api/inspect.h"

#define CW_FILTER_PARAMS                                                                           \
    {"brain", CW_IS_TEXT, "Only those of this brain."},                                            \
        {"tag", CW_IS_TEXT, "Only those with this tag."}, {                                        \
        "where", CW_IS_TEXT, "Only those for which this expression holds."                         \
    }

// `where` skips a brain for which it does not compile, and fails only if it compiles for none.
bool cw_read_filter(cw_call *call, cw_filter *read, cw_error *error);
