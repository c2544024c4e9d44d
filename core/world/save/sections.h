// The sections of the world's stream that world.c leaves to other files.
#pragma once

#include "world/store/codec.h"

void cw_code_searches(cw_codec *codec);
// The events that requests have caused since the last tick.
void cw_code_pending_events(cw_codec *codec);
