// The think phase for one block.
#pragma once

#include "world/mind.h"

// Thinks for the block's `thinking` lanes, and for those that its deadlines wake.
void cw_think_block(cw_mind *mind, cw_block *block);
// Whether the focused agent has any use for thinking when nothing wakes it.
bool cw_needs_regular_thinks(const cw_mind *mind);
