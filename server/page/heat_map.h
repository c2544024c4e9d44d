// A heat map of square cells for a page, as inline SVG, with its scale.
#pragma once

#include "nav/level.h"
#include "server/page/page.h"

typedef struct {
    const char *title;
    const double *values; // row by row, from the least y; none negative
    size_t columns, rows;
    double x, y, cell;     // the least corner, and a cell's side
    const cw_level *level; // drawn underneath, with its z as y; may be NULL
} cw_heat_map;

// Colour follows the square root of the value, and the highest few cells share the last one, so
// that thin trails show beside crowds. Cells of 0 stay blank. Writes nothing when all are.
void cw_page_heat_map(cw_writer *page, const cw_heat_map *map);
