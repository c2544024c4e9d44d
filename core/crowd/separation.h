// Finds free places for bodies that were put on top of others. Walking never leads to that.
#pragma once

#include "crowd/storage.h"

// Gives each CW_DISPLACED body a move that is clear of where the others end this step. It uses up
// the crowd's sorted order.
void cw_separate_bodies(cw_crowd *crowd);
