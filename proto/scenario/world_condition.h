// A condition on a world's facts and its `time`, which needs no agent and no one brain that
// declares them all. A fact may be written with or without `world.`.
#pragma once

#include "world/api/world.h"

typedef struct cw_world_condition cw_world_condition;

// It knows the facts that the world has now, and borrows nothing.
cw_world_condition *cw_world_condition_create(const cw_world *world, const char *text,
                                              cw_error *error);
bool cw_world_condition_holds(cw_world_condition *condition, const cw_world *world);
// NULL is fine.
void cw_world_condition_destroy(cw_world_condition *condition);
