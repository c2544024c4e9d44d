// The keys of the config file, for its reader and its schema.
#pragma once

#include "service/method.h"

enum {
    CW_CONFIG_FORMAT = 1,
    CW_SHARED_SETTINGS = 3, // the first ones, which brains and scenarios may have too
};

// Ends with one that has no name. The members of `limits` are in cw_limit_table.
extern const cw_rpc_param cw_settings[];
