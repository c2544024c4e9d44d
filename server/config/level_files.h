// Levels, read through a cw_sources. Failures are reported.
#pragma once

#include "nav/level.h"
#include "server/config/source_files.h"

// JSON, .map, .wkt or .obj. The caller releases the level.
const cw_level *cw_sources_load_level(cw_sources *sources, const char *path);
