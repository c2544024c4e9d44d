// Ctrl-C for a command that should stop early and still report what it has.
#pragma once

#include <stdbool.h>

// From now on the first SIGINT, SIGTERM or SIGHUP is only noted. The second ends the program.
void cw_catch_interrupts(void);
// From any thread.
bool cw_interrupted(void);
