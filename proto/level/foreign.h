// The formats of other tools. Errors have a line and a column in the text.
#pragma once

#include "level/text.h"
#include "nav/level.h"
#include "json/writer.h"

typedef struct {
    CW_VECTOR(cw_nav_point) points;
    CW_VECTOR(cw_level_polygon) rings;
    double height;
} cw_wkt;

// The caller frees the vectors, even after a failure.
bool cw_read_wkt(cw_text_cursor *cursor, cw_wkt *wkt);

// Each puts the level's `grid`, `wkt` or `mesh` into an object that is open.
bool cw_convert_map(cw_text_cursor *cursor, cw_writer *writer);
bool cw_convert_wkt(cw_text_cursor *cursor, cw_writer *writer);
bool cw_convert_obj(cw_text_cursor *cursor, cw_writer *writer);
// The offset of the line that gave a polygon.
size_t cw_find_obj_face(cw_text_span text, size_t polygon);
