// While a scenario starts: the ids that it gives as values before their agents exist.
#pragma once

#include "command/command.h"
#include "scenario/timeline.h"

typedef struct {
    const cJSON *value;     // the id, as a member of `facts` or `data`
    const cJSON *reference; // see references.h; NULL if there is nothing to set later
    const char *place;      // the path of that object
} cw_forward_id;

// Empty when zeroed. Free it with CW_FREE_VECTOR; its items are in the contexts' arena.
typedef CW_VECTOR(cw_forward_id) cw_forward_ids;

// Notes the context's `missing`, and empties that. `holders` is a list of ids, or NULL for the
// world.
void cw_forward_facts(cw_forward_ids *ids, cw_command_context context, const cJSON *holders,
                      const char *place);
// The same for values that a timeline reads again when it plays them.
void cw_forward_values(cw_forward_ids *ids, cw_command_context context, const char *place);

// Fails unless the id, a valid one, names an agent now or one that the timeline may spawn.
bool cw_check_spawned(const cw_world *world, const cw_timeline *timeline, const cJSON *id,
                      cw_error *error);

// Once the first agents are there: resolves what it can, and leaves the rest to the timeline, which
// may be NULL. `fail` hears of each id that is never spawned, and returns whether to go on.
void cw_forward_ids_settle(const cw_forward_ids *ids, cw_command_context context,
                           cw_timeline *timeline, bool (*fail)(void *user, const cw_error *error),
                           void *user);
