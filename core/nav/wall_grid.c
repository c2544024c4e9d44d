#include "nav/wall_grid.h"

#include "nav/state.h"

// The grid has about so many cells at most, and the walls together are no more cells long.
enum { CELLS_PER_WALL = 8, SPARE_CELLS = 65536 };

typedef CW_VECTOR(cw_grid_wall) wall_list;

static void add_wall(wall_list *walls, const cw_level *level, cw_xz_segment ends, uint32_t door) {
    cw_xzf from = frame_metres(&level->geometry->frame, xzf_of(ends.from));
    cw_xzf along = xzf_minus(frame_metres(&level->geometry->frame, xzf_of(ends.to)), from);
    double squared = xzf_dot(along, along);
    CW_PUSH(*walls,
            (cw_grid_wall){from.x, from.z, along.x, along.z, squared > 0 ? 1 / squared : 0, door});
}

static wall_list list_walls(const cw_level *level) {
    const cw_mesh *mesh = &level->geometry->floor;
    wall_list walls = {0};
    for (uint32_t edge = 0; edge < mesh->starts.count; edge++) {
        if (edge_twin(mesh, edge) == CW_NONE) {
            add_wall(&walls, level, (cw_xz_segment){edge_start(mesh, edge), edge_end(mesh, edge)},
                     CW_NONE);
        }
    }
    for (uint32_t door = 0; door < level->door_count; door++) {
        add_wall(&walls, level, level->geometry->doors[door], door);
    }
    return walls;
}

static double cell_size(const cw_level *level, const wall_list *walls) {
    double length = 0;
    for (const cw_grid_wall *wall = walls->items; wall < CW_END_OF(walls->items, walls->count);
         wall++) {
        length += fabs(wall->along_x) + fabs(wall->along_z);
    }
    double width = level->high.x - level->low.x;
    double depth = level->high.z - level->low.z;
    double most = CELLS_PER_WALL * (double)walls->count + SPARE_CELLS;
    return cw_max(cw_max(sqrt(width * depth / most), (length + width + depth) / most),
                  CW_WALL_GRID_REACH);
}

// Row by row, the cells near the part of the wall that is near that row.
static void add_cells(const cw_wall_grid *grid, uint32_t number, cw_nav_pairs *pairs) {
    const cw_grid_wall *wall = &grid->walls[number];
    double reach = CW_WALL_GRID_REACH * grid->inverse_cell * 1.001;
    cw_xzf from = xzf_times((cw_xzf){wall->x - grid->x, wall->z - grid->z}, grid->inverse_cell);
    cw_xzf along = xzf_times((cw_xzf){wall->along_x, wall->along_z}, grid->inverse_cell);
    uint32_t row = cw_wall_grid_line(from.z + cw_min(along.z, 0) - reach, grid->rows);
    for (; row <= cw_wall_grid_line(from.z + cw_max(along.z, 0) + reach, grid->rows); row++) {
        double enters = along.z != 0 ? (row - reach - from.z) / along.z : 0;
        double leaves = along.z != 0 ? (row + 1 + reach - from.z) / along.z : 1;
        double one = from.x + along.x * cw_max(cw_min(enters, 1), 0);
        double other = from.x + along.x * cw_max(cw_min(leaves, 1), 0);
        uint32_t column = cw_wall_grid_line(cw_min(one, other) - reach, grid->columns);
        for (; column <= cw_wall_grid_line(cw_max(one, other) + reach, grid->columns); column++) {
            CW_PUSH(*pairs, (cw_nav_pair){row * grid->columns + column, number});
        }
    }
}

cw_wall_grid *cw_wall_grid_build(const cw_level *level) {
    wall_list walls = list_walls(level);
    double cell = cell_size(level, &walls);
    cw_wall_grid *grid = cw_allocate(1, sizeof *grid);
    *grid = (cw_wall_grid){.x = level->low.x,
                           .z = level->low.z,
                           .inverse_cell = 1 / cell,
                           .columns = (uint32_t)((level->high.x - level->low.x) / cell) + 1,
                           .rows = (uint32_t)((level->high.z - level->low.z) / cell) + 1,
                           .walls = cw_reallocate(walls.items, walls.count, sizeof *walls.items)};
    cw_nav_pairs pairs = {0};
    for (uint32_t number = 0; number < walls.count; number++) {
        add_cells(grid, number, &pairs);
    }
    size_t cells = (size_t)grid->columns * grid->rows;
    cw_nav_lists lists = lists_from_pairs(&pairs, cells);
    grid->first = lists.first;
    grid->listed = lists.values;
    grid->bytes = sizeof *grid + walls.count * sizeof *grid->walls + lists_bytes(&lists, cells);
    return grid;
}

void cw_wall_grid_destroy(cw_wall_grid *grid) {
    if (grid) {
        free(grid->walls);
        free(grid->first);
        free(grid->listed);
        free(grid);
    }
}

const cw_wall_grid *cw_level_wall_grid(const cw_level *level) {
    return level->geometry->wall_grid;
}
