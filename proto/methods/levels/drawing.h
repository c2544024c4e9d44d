// What a client needs to draw a level.
#pragma once

#include "nav/level.h"
#include "json/writer.h"

// Puts `floor`, `edges`, `walls`, `truncated` and `parts`.
void cw_put_level_shapes(cw_writer *writer, const cw_level *level);
// Puts `sight`: the outline of what can be seen from there, up to that distance.
void cw_put_sight(cw_writer *writer, const cw_level *level, const cw_door_set *closed,
                  cw_nav_point eye, double within);
