// The protocol as an OpenRPC document.
#pragma once

#include "service/method.h"

// Puts its members into an open object. `methods` ends with NULL.
void cw_put_openrpc(cw_writer *writer, const cw_rpc_method *const *methods);
