// A thread for what the daemon does by the clock, apart from ticks. The work holds no world: it
// reads summaries, or posts turns.
#pragma once

#include <stdint.h>

typedef struct cw_periodic cw_periodic;

// Returns when it wants its next call, or CW_NEVER.
typedef uint64_t cw_periodic_work(void *user, uint64_t now);

cw_periodic *cw_periodic_start(cw_periodic_work *work, void *user);
void cw_periodic_stop(cw_periodic *periodic);
