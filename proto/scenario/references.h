// Facts that name an agent which a scenario spawns later. Such a reference is kept as JSON, so that
// a timeline's text can hold it: {"ids": [HOLDERS], "fact": NAME, "to": ID}. That of a world fact
// has no `ids`.
#pragma once

#include "command/command.h"

// `value` is the id, as a member of `facts`. `holders` is a list of ids, or NULL; it is copied.
cJSON *cw_reference_new(cw_arena *arena, const cJSON *holders, const cJSON *value);
// The ids of living agents, as a list.
cJSON *cw_holders_json(cw_command_context context, const cw_handle *agents, size_t count);

const cJSON *cw_reference_target(const cJSON *reference);
// If its target exists, sets the fact wherever that is still null, and returns true. It passes over
// holders that have gone, and whatever a damaged save may have in a reference.
bool cw_reference_resolve(cw_world *world, const cJSON *reference);
