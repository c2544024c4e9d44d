// Finds brains, facts and tasks by name. A miss offers the nearest name, and leaves the error's
// path to the caller.
#pragma once

#include "service/service.h"

// The version that the world holds, else the library's, else a built-in one. The caller releases
// it.
const cw_brain *cw_brain_for(const cw_service *service, const cw_world *world, const char *name,
                             cw_error *error);

// Each gives an index, or CW_NONE and an error.
uint32_t cw_find_fact(const cw_brain *brain, const char *name, cw_error *error);
// Among the tasks of that kind.
uint32_t cw_find_task(const cw_brain *brain, cw_task_kind kind, const char *name, cw_error *error);
uint32_t cw_find_state(const cw_machine *machine, const char *name, cw_error *error);

// cw_fail_unknown for a name that one brain lacks.
bool cw_fail_lacking(cw_error *error, const cw_brain *brain, const char *what,
                     const cw_nearest *nearest);
// Offers the names that a request may give the fact, or the list or map that it is part of.
void cw_offer_fact(cw_nearest *nearest, const cw_fact *fact);
