// JSON Patch (RFC 6902), by which a brain is changed at run time.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <cjson/cJSON.h>

// A patched copy of `document`, wholly in `arena`: never hand it to cJSON_Delete. On failure the
// error's path leads into `patch`, as in "[2].path".
const cJSON *cw_json_patch(cw_arena *arena, const cJSON *document, const cJSON *patch,
                           cw_error *error);
