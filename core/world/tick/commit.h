// Applies deferred operations, on one thread and in spawn order.
#pragma once

#include "world/eval/deferred.h"

// Applies those that are gathered in the world or posted by `worker`, and any that they lead to:
// writes and sends, then ends and releases, then claims.
void cw_commit(cw_worker *worker);
// In the advance phase: ends the actions whose ends were posted, and frees what they held. The
// writes and events that this posts wait for the end of the tick.
void cw_commit_ends(cw_worker *worker);
