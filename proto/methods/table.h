// The one table of methods, which feeds dispatch and the published description of the protocol.
#pragma once

#include "service/method.h"

// Ends with NULL.
extern const cw_rpc_method *const cw_methods[];
