// Levels from JSON, and from the files that other tools write. Each function returns a level that
// the caller releases, or NULL and an error. None builds an index for paths.
#pragma once

#include "nav/level.h"
#include "reader/document/shape.h"
#include "json/parse.h"

enum { CW_LEVEL_FORMAT = 1 };

// Every key of a level, for the reader and for the published schema.
extern const cw_shape cw_level_shape;

// The error has a path into the document.
const cw_level *cw_level_compile(const cJSON *document, cw_error *error);
// From a level's `source`, which gives the same level again.
const cw_level *cw_level_compile_text(const char *source, cw_error *error);
// From the bytes of a file: a Moving AI map, WKT or Wavefront OBJ if its name ends in .map, .wkt or
// .obj, and otherwise JSON. The first three take the level's name from the file's. The error has a
// line if the cause has one.
const cw_level *cw_level_read_file(const char *path, const char *bytes, size_t length,
                                   cw_error *error);

// Whether a document is meant as a level, and not as a brain, a scenario or a config.
bool cw_is_level(const cJSON *document);
// Whether the path ends in .map, .wkt or .obj.
bool cw_is_foreign_level(const char *path);
