// From a scenario's `timeline` to the cues that rpc/timeline.h plays. An error's path starts with
// an entry's index, as in "[2].spawn.count".
#pragma once

#include "scenario/timeline.h"
#include "service/method.h"

// The keys of one entry.
extern const cw_rpc_param cw_timeline_keys[];

// Checks all that does not depend on a world's brains. It borrows nothing from the list.
cw_timeline *cw_timeline_read(const cJSON *list, double tick_rate, cw_error *error);
// The same from a timeline's `text`, as a save holds it.
cw_timeline *cw_timeline_parse(const char *text, size_t length, const cw_world *world,
                               cw_error *error);

// Checks one cue against a new world, and gives the world the brain and the tags that it spawns, so
// that the world needs no library later. Prepare the spawns first: the others may name those.
bool cw_cue_prepare(cw_service *service, cw_hosted *world, const cw_cue *cue, cw_error *error);
