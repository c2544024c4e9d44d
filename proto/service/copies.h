// A save or a hash stops a large world only to copy it, and is encoded on a background thread.
#pragma once

#include "service/service.h"
#include "world/api/save.h"

// Whether limits.memory_bytes leaves room for so many copies.
bool cw_has_room_to_copy(const cw_service *service, const cw_hosted *world, uint32_t copies);
// Otherwise it is small, and encoding it takes no longer.
bool cw_is_worth_copying(const cw_hosted *world);
// NULL if the world should be encoded in place: it is small, or there are too many copies or too
// little memory.
cw_world_copy *cw_service_copy_world(const cw_service *service, const cw_hosted *world,
                                     cw_copy_purpose purpose);
// On any thread. `copy` may be NULL.
void cw_service_free_copy(cw_service *root, cw_world_copy *copy);
