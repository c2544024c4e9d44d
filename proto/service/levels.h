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

// About the most memory that compiling a level from this JSON takes.
uint64_t cw_bytes_to_compile_level(const char *text);
// The same for building its full index for that radius; 0 if it has that index.
uint64_t cw_bytes_to_index(const cw_level *level, double radius);
// The same for the index that a brain needs, if it needs one. The level may be NULL.
uint64_t cw_bytes_to_index_for(const cw_level *level, const cw_brain *brain);

// A reference to the level with that source, if the library or a world holds one.
const cw_level *cw_service_find_level(const cw_service *service, const char *source);
// Takes over a reference. If the library or a world holds the same level it returns a reference to
// that one instead, so that they share its indexes.
const cw_level *cw_service_share_level(const cw_service *service, const cw_level *level);
