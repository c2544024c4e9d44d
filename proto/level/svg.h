// A level as SVG, seen from above.
#pragma once

#include "nav/level.h"
#include "json/writer.h"

// The point (x, z) is drawn at (left + (x - view.x) * scale_x, top + (z - view.z) * scale_z). A
// negative scale turns that axis round.
typedef struct {
    double x, z;
    double left, top;
    double scale_x, scale_z;
} cw_level_view;

// A <g> element, for a drawing of the caller's. Its colours are translucent or mid-tones, so it
// shows on light and dark pages, and over or under a heat map.
void cw_level_draw(cw_writer *svg, const cw_level *level, cw_level_view view);
// A whole document, with z running down the page as a grid's rows do.
void cw_level_write_svg(cw_writer *svg, const cw_level *level);
