// Compiles a request's brain on a background thread first, so that the worlds which the request
// upgrades stop only for the upgrade.
#pragma once

#include "methods/brains/library.h"

// Ends a method's `prepare`.
bool cw_compile_ahead(cw_call *call, const cJSON *json, cw_error *error);
// cw_compile_brain, with the result of that if it still holds.
bool cw_compile_prepared(cw_call *call, const cJSON *json, cw_compiled *compiled, cw_error *error);
