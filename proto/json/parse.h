// The one place where text becomes JSON. A parse is strict: it refuses trailing text, duplicate
// keys, invalid UTF-8, "\u0000", `01` and numbers beyond a double, all of which cJSON_Parse lets
// by.
//
// Trees are cJSON nodes that live in the caller's arena: read them with cJSON_Is*,
// cJSON_ArrayForEach and json/read.h, change them with json/tree.h, and never hand them to a cJSON
// call that allocates or frees. There is no shared state, so any thread may parse.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <cjson/cJSON.h>

// Code that recurses over a tree may rely on no tree being deeper than the ceiling.
enum { CW_JSON_DEFAULT_DEPTH = 128, CW_JSON_DEPTH_CEILING = 1000 };

// All zeroes are the wire's rules.
typedef struct {
    // As people save files: a BOM, UTF-16, // and /* */ comments and trailing commas are accepted.
    bool file;
    uint32_t max_depth; // 0 for the default; deeper text fails with CW_OVER_LIMIT
} cw_json_options;

// `text` need not be terminated, and the tree does not borrow from it. A failure has a line, a
// column (in characters) and the path of the value that was being read.
cJSON *cw_json_parse(cw_arena *arena, const char *text, size_t length, cw_json_options options,
                     cw_error *error);

// Sets the error's line and column to where its path points in `text`, a document that parses as a
// file: to a member's key or an array's item. A path that leads nowhere gives the deepest place
// that exists. Keys may hold dots.
void cw_json_locate(const char *text, size_t length, cw_error *error);

// Whether the bytes are well-formed UTF-8.
bool cw_is_utf8(const char *text, size_t length);

// Where a parsed value lay in UTF-8 text: its offset and, for an object or array, its length.
void cw_json_span(const cJSON *value, size_t *offset, size_t *length);
