// Setting the facts and tags of agents, by row.
#pragma once

#include "command/changes.h"

// The keys of one row.
extern const cw_rpc_param cw_set_row_fields[];

typedef struct {
    cw_item_place place;
    cw_handle agent; // 0 if it has gone, or the row was rejected
    cw_fact_changes facts;
    cw_tag_list tags, added, removed;
} cw_set_row;

typedef struct {
    cw_set_row *rows;
    size_t count;
} cw_set_command;

// Reads the rows in the optional member `key` of `holder`; an error's path starts with that key.
bool cw_set_read(cw_command_context context, const cJSON *holder, const char *key,
                 cw_set_command *command, cw_error *error);
// The world must have room for the new tags of all the rows together. With `rejections` this
// passes, and each tag is checked as it is applied.
bool cw_set_check_tags(cw_command_context context, cw_set_command command, cw_error *error);
void cw_set_apply(cw_command_context context, cw_set_command command);

// Finds the agent in the member `key` of an item, which is 0 if it has gone.
bool cw_read_subject(const cw_world *world, const cJSON *item, const char *key, cw_handle *agent,
                     cw_error *error);
