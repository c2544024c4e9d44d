// The events that an expectation waits for. A pattern is an emitted event's name, a type of event,
// or an object with members that the event's JSON must have.
#pragma once

#include "world/api/world.h"
#include "json/read.h"

// Fails if no brain of the world could cause such an event, since a test that waits in vain for a
// misspelt one would pass. An error's path starts inside the pattern.
bool cw_event_pattern_check(const cw_world *world, const cJSON *pattern, cw_arena *arena,
                            cw_error *error);
bool cw_event_matches(const cJSON *pattern, const cJSON *event);

// Equality, except that an object may have more members than are wanted, and 7 equals "7" as an
// id does.
bool cw_json_includes(const cJSON *found, const cJSON *wanted);
