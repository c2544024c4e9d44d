// From a scenario's `timeline` to the entries that timeline.h plays. An error's path starts with
// an entry's index, as in "[2].spawn.count".
#pragma once

#include "command/command.h"
#include "scenario/timeline.h"

// The keys of one entry; defined in entry_kinds.c.
extern const cw_rpc_param cw_timeline_keys[];

// Checks all that does not depend on a world's brains. It borrows nothing from the list.
cw_timeline *cw_timeline_read(const cJSON *list, double tick_rate, cw_error *error);
// The same from a timeline's `text`, as a save holds it.
cw_timeline *cw_timeline_parse(const char *text, size_t length, const cw_world *world,
                               cw_error *error);

// Has the timeline, which has entries, resolve these whenever it spawns their targets. Copies them.
void cw_timeline_keep_references(cw_timeline *timeline, const cJSON *references);

// The order in which entries are prepared, since each may name the brains and tags of those before.
typedef enum { CW_PREPARE_SPAWNS, CW_PREPARE_SETS, CW_PREPARE_OTHERS } cw_preparation;
cw_preparation cw_entry_preparation(const cw_timeline_entry *entry);

// Checks one entry against a new world, so that a mistake shows when the scenario starts rather
// than an hour into it. Gives the world the brain and the tags that it spawns, so that the world
// needs no library later. An error's path
// starts inside the entry's body.
bool cw_timeline_prepare(cw_command_context context, const cw_timeline_entry *entry,
                         cw_error *error);
