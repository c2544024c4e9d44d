// The agents that the columns of an agent.set are for: its `ids`, as a list or packed, or the
// `id_list` that an earlier request has stored.
#pragma once

#include "methods/common/lookup.h"

// It changes nothing, and adds the ids that name no agent to the context's `missing`.
bool cw_read_column_ids(cw_call *call, cw_command_context context, cw_crowd *crowd,
                        const cw_id **ids, cw_error *error);
// Stores those ids, if the request has both `ids` and `id_list`.
void cw_keep_column_ids(const cw_call *call, const cw_id *ids, size_t count);
