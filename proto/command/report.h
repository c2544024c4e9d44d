// Ending running actions, as their game reports them.
#pragma once

#include "command/set.h"

// The keys of one report.
extern const cw_rpc_param cw_report_fields[];

typedef struct {
    cw_item_place place;
    cw_handle agent;   // 0 if it has gone
    const char *token; // NULL if the report was rejected
    cw_result result;
    cw_fact_changes facts;
    bool stale; // set when it is applied
} cw_reported_action;

typedef struct {
    cw_reported_action *reports;
    size_t count;
} cw_report_command;

// Reads a list of reports. An error's path starts with "reports".
bool cw_report_read(cw_command_context context, const cJSON *list, cw_report_command *command,
                    cw_error *error);
void cw_report_apply(cw_command_context context, cw_report_command command);
