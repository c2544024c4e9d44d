// Levels, and other files that need not be JSON, read through a cw_sources. Failures are reported.
#pragma once

#include "nav/level.h"
#include "server/config/source_files.h"

// Its `json` is NULL.
const cw_source_file *cw_sources_read_text(cw_sources *sources, const char *path);
// JSON, .map, .wkt or .obj. The caller releases the level.
const cw_level *cw_sources_load_level(cw_sources *sources, const char *path);
