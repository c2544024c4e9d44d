// Writes an agent, or the members and facts of it that a request's `fields` names.
#pragma once

#include "service/method.h"
#include "world/api/inspect.h"

typedef struct {
    uint32_t members;   // a bit for each
    const char **facts; // when only some are wanted
    size_t fact_count;
} cw_selection;

bool cw_read_selection(cw_call *call, cw_selection *selected, cw_error *error);
// By their names, in a list that ends with NULL.
cw_selection cw_select_members(const char *const *names);
// Into the object that the result has open.
void cw_put_agent(cw_call *call, cw_handle agent, const cw_selection *selected);
