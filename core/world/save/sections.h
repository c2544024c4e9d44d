// The sections of the world's stream that world.c leaves to other files.
#pragma once

#include "world/store/codec.h"

// Format 1 has an agent's one holder in its slot. cw_code_claims follows the agents in any format.
void cw_read_sole_holder(cw_codec *codec, uint32_t slot, size_t slot_count);
void cw_code_claims(cw_codec *codec);
void cw_code_searches(cw_codec *codec);
// The events that requests have caused since the last tick.
void cw_code_pending_events(cw_codec *codec);
// For a world with a level.
void cw_code_navigation(cw_codec *codec);
