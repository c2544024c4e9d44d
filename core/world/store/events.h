// Builds the focused agent's events, in the mind's kept arena.
#pragma once

#include "world/store/worker.h"

static inline bool cw_is_heard(const cw_mind *mind) {
    return cw_is_listened_to(mind->world, mind->scope.self) || mind->stage == CW_STAGE_REQUEST;
}

// Posts an event for the caller to fill in; NULL when nobody listens.
cw_event *cw_announce(cw_mind *mind, cw_event_kind kind, const char *name);
void cw_announce_emit(cw_mind *mind, const cw_statement *emit);

// With its text, if any, in the arena: the agent may go before the event is read.
cw_datum cw_datum_kept(const cw_world *world, cw_arena *arena, cw_type type, cw_value value);
cw_id cw_id_kept(const cw_world *world, cw_arena *arena, cw_handle agent);
