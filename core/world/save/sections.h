// The sections of the world's stream, which is: the head; the slots; each table's blocks and
// rounds; each table's late parts; and the tail.
#pragma once

#include "world/store/codec.h"

cw_codec cw_writing_codec(const cw_world *world, cw_sink sink, bool hashing);
// A sink's `write`, for an XXH3_state_t.
void cw_digest_stream(void *state, const void *bytes, size_t size);

// The version, the settings, the names, the level, the brains and the world's facts.
void cw_write_head(cw_codec *codec);
void cw_code_slots(cw_codec *codec);
void cw_code_blocks(cw_codec *codec, cw_table *table);
void cw_code_rounds(cw_codec *codec, cw_table *table);
void cw_code_late_parts(cw_codec *codec, const cw_table *table);
// The free slots, the claims, the searches and the pending events.
void cw_code_tail(cw_codec *codec);

// Format 1 has an agent's one holder in its slot. cw_code_claims follows the agents in any format.
void cw_read_sole_holder(cw_codec *codec, uint32_t slot, size_t slot_count);
void cw_code_claims(cw_codec *codec);
void cw_code_searches(cw_codec *codec);
// The events that requests have caused since the last tick.
void cw_code_pending_events(cw_codec *codec);
// For a world with a level.
void cw_code_navigation(cw_codec *codec);
