// Changes to agents, read and checked first and written only once the whole request is good. What
// is read lives in the context's arena.
#pragma once

#include "command/command.h"

typedef struct {
    uint32_t fact;
    cw_value value;
} cw_fact_change;

typedef struct {
    cw_fact_change *items;
    size_t count;
} cw_fact_changes;

// One value for a fact. An id that names no agent is null, and joins the context's `missing`.
bool cw_read_value(const cw_command_context *context, const cJSON *json, const cw_fact *fact,
                   cw_value *value, cw_error *error);
// Adds the changes that set a list or a map, all or none. `changes` has room for one more than the
// JSON has items.
bool cw_read_collection_changes(const cw_command_context *context, const cw_brain *brain,
                                const cw_collection *collection, const cJSON *json,
                                cw_fact_changes *changes, cw_error *error);
// The optional member `facts` of `holder`; an error's path starts with that key.
bool cw_read_fact_changes(cw_command_context context, const cw_brain *brain, const cJSON *holder,
                          cw_fact_changes *changes, cw_error *error);
void cw_apply_fact_changes(cw_world *world, cw_handle agent, cw_fact_changes changes);

typedef struct {
    const char **items; // NULL for one that was rejected
    size_t count;
    bool given;
} cw_tag_list;

// The optional member `key` of `holder`; an error's path starts with that key. It checks only that
// they are strings.
bool cw_read_tags(cw_command_context context, const cJSON *holder, const char *key,
                  cw_tag_list *tags, cw_error *error);
void cw_apply_tags(cw_world *world, cw_handle agent, cw_tag_list tags, bool held);

// The member, unless it is absent or null.
const cJSON *cw_optional_member(const cJSON *object, const char *key);
