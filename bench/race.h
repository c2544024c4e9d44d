// What the programs that measure Detour share.
#pragma once

#include "detour_peer.h"
#include "level/queries.h"

// Of this thread.
double cpu_seconds(void);
// Reads the level at the first path, and the queries at the second.
const cw_level *load_race(char **paths, cw_path_queries *queries, cw_error *error);
detour_peer *detour_on(const cw_level *level);
