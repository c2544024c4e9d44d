// Setting world facts. `facts` is an object or NULL, and an error's path starts with "facts".
#pragma once

#include "command/command.h"

// Each must be known to the world, or suit a brain of the library.
bool cw_world_facts_read(cw_command_context context, const cJSON *facts, cw_fields *fields,
                         cw_error *error);
// For a new world, which takes facts of any name.
bool cw_world_facts_read_initial(cw_command_context context, const cJSON *facts, cw_fields *fields,
                                 cw_error *error);
void cw_world_facts_apply(cw_world *world, cw_fields fields);
