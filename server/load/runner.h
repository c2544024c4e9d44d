// Runs a load test on one thread: creates its worlds, and sends each frame on schedule.
#pragma once

#include "server/load/setup.h"

// Holds back SIGINT, SIGTERM and SIGHUP, and returns a descriptor that can be read for each.
int cw_hold_signals(void);

// Fills the setup's tally. False when the test could not begin. One that began may have been cut
// short, by the daemon or by a signal; the tally then says why.
bool cw_load_run(cw_load_setup *setup, int signals, cw_error *error);

// Lets the next signal end the process, and closes the descriptor.
void cw_release_signals(int signals);
