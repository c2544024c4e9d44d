// An event that a machine's transition with `interrupt: false` has taken while an uninterruptible
// action runs. Each of the focused agent's machines holds the latest one.
#pragma once

#include "world/store/worker.h"

// Holds the event that is being delivered, with its data.
void cw_event_hold(cw_worker *worker, uint32_t machine, uint32_t event);
// Shows the data of the held event to expressions, and returns the event; CW_NONE without one.
uint32_t cw_held_event_open(cw_worker *worker, uint32_t machine);
void cw_held_event_close(cw_worker *worker, uint32_t event);
void cw_held_event_drop(cw_worker *worker, uint32_t machine);
