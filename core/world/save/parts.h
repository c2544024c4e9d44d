// The parts of the world's stream that save.c leaves to other files.
#pragma once

#include "world/save/codec.h"

// All of an agent but its identity. When reading, the row is freshly opened.
void cw_code_row(cw_codec *codec, cw_block *block, uint32_t lane);
// The events that requests have caused since the last tick.
void cw_code_pending_events(cw_codec *codec);
// What a table's agents remember; nothing, if its brain has no senses. Every agent must exist.
void cw_code_memories(cw_codec *codec, const cw_table *table);
