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

// An id that the world was given stays a mere text or number until a brain declares its fact. These
// are the ids of such a brain's facts, as an object; NULL if the world has the brain already.
const cJSON *cw_world_references_for(cw_command_context context, const cw_brain *brain);
// Looks them up again, once the brain and its agents are there. Those that join the context's
// `missing` have no key.
void cw_world_references_resolve(cw_command_context context, const cJSON *references);

// An object, with lists and maps in their JSON form.
void cw_world_facts_write(cw_command_context context, cw_writer *writer);
