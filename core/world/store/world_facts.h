// The world's shared facts. A game may give one before any brain there declares it, so each is
// either declared, and typed, or kept as it was given.
#pragma once

#include "world/store/world_state.h"

// The fact's index; a new one is undeclared and null.
uint32_t cw_world_fact_add(cw_world *world, const char *name);
// Has the fact take another declaration, or none, keeping its value if that converts.
void cw_world_fact_declare(cw_world *world, uint32_t index, const cw_fact *fact);
void cw_world_fact_give(cw_world_fact *shared, cw_external_value external);
