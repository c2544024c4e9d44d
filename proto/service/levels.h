// The library's levels.
#pragma once

#include "service/service.h"

// Valid until the library changes. `error` may be NULL; else a miss offers the nearest name.
const cw_level_entry *cw_service_level(const cw_service *service, const char *name,
                                       cw_error *error);
// Whether limits.levels leaves room for one of that name.
bool cw_service_check_level(const cw_service *service, const char *name, cw_error *error);
// Retains the level and replaces the entry of its name. `version` 0 takes the next one.
const cw_level_entry *cw_service_put_level(cw_service *service, const cw_level *level,
                                           uint64_t version);
void cw_service_remove_level(cw_service *service, const char *name);

// A reference to the level with that source, if the library or a world holds one.
const cw_level *cw_service_find_level(const cw_service *service, const char *source);
// Takes over a reference. If the library or a world holds the same level it returns a reference to
// that one instead, so that they share its indexes.
const cw_level *cw_service_share_level(const cw_service *service, const cw_level *level);
// The same from a level's `source`, for a cw_brain_compiler whose `user` is the service.
const cw_level *cw_service_compile_level(void *service, const char *source, cw_error *error);
