// Square cells over a level, each with the walls and doors of every floor that are near it. A crowd
// asks about every body in every step, and most are in a cell that has none.
#pragma once

#include "nav/level.h"

// A cell lists all that is within so many metres of it.
#define CW_WALL_GRID_REACH 1.5

typedef struct {
    double x, z, along_x, along_z; // the floor is on the side of (-along_z, along_x)
    double inverse_squared;        // of its length
    uint32_t door;                 // or CW_NONE
} cw_grid_wall;

typedef struct {
    double x, z, inverse_cell; // the least corner
    uint32_t columns, rows;
    cw_grid_wall *walls;
    uint32_t *first, *listed; // a cell's walls are listed[first[cell]] up to the next cell's
    size_t bytes;
} cw_wall_grid;

const cw_wall_grid *cw_level_wall_grid(const cw_level *level);

// Points beyond the grid count as in its outermost cells.
static inline uint32_t cw_wall_grid_line(double cells, uint32_t count) {
    cells = cells > 0 ? cells : 0;
    return (uint32_t)(cells < count - 1 ? cells : count - 1);
}

static inline uint32_t cw_wall_grid_cell(const cw_wall_grid *grid, double x, double z) {
    return cw_wall_grid_line((z - grid->z) * grid->inverse_cell, grid->rows) * grid->columns +
           cw_wall_grid_line((x - grid->x) * grid->inverse_cell, grid->columns);
}

// For level.c, once the doors are in place.
cw_wall_grid *cw_wall_grid_build(const cw_level *level);
void cw_wall_grid_destroy(cw_wall_grid *grid);
