// Builds the focused agent's events, in the worker's kept arena.
#pragma once

#include "world/store/worker.h"

static inline bool cw_is_heard(const cw_worker *worker) {
    return cw_is_listened_to(worker->world, worker->scope.self) ||
           worker->stage == CW_STAGE_REQUEST;
}

// Posts an event for the caller to fill in; NULL when nobody listens.
cw_event *cw_post_event(cw_worker *worker, cw_event_kind kind, const char *name);
void cw_post_emit(cw_worker *worker, const cw_statement *emit);

// With its text, if any, in the arena: the agent may go before the event is read.
cw_external_value cw_external_kept(const cw_world *world, cw_arena *arena, cw_type type,
                                   cw_value value);
cw_id cw_id_kept(const cw_world *world, cw_arena *arena, cw_handle agent);
// The same for an event about the channel's running action, with its name, `run` and `channel`.
cw_event *cw_post_action_event(cw_worker *worker, cw_event_kind kind, uint32_t channel);
cw_run cw_run_of(const cw_block *block, uint32_t lane, uint32_t channel);
// The names of the action's `for`, with those values.
cw_fields cw_for_fields(const cw_world *world, cw_arena *arena, const cw_action *action,
                        const cw_value *values);
