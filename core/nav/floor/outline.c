// The floors of grids and of rings, which are flat and are given by their outlines.
#include "nav/floor/floor.h"

// Units. A vertex that was meant to touch a slanted wall is no farther from it after rounding.
#define TOUCHING 2.0

void cw_outline_close_ring(cw_outline *outline, uint32_t first, bool hole) {
    const cw_xz *points = outline->points.items;
    uint32_t end = (uint32_t)outline->points.count;
    __int128 area = 0;
    for (uint32_t i = first + 2; i < end; i++) {
        area += xz_orient(points[first], points[i - 1], points[i]);
    }
    bool forwards = (area > 0) != hole;
    for (uint32_t i = first; i < end; i++) {
        uint32_t next = i + 1 < end ? i + 1 : first;
        CW_PUSH(outline->edges, forwards ? (cw_outline_edge){i, next} : (cw_outline_edge){next, i});
    }
}

void cw_outline_free(cw_outline *outline) {
    CW_FREE_VECTOR(outline->points);
    CW_FREE_VECTOR(outline->edges);
}

// Frees the outline.
static bool fill(cw_outline *outline, const cw_nav_frame *frame, double height, cw_mesh *mesh,
                 cw_error *error) {
    bool sound = cw_triangulate(outline, frame, &mesh->starts, error);
    for (size_t i = 0; i < outline->points.count; i++) {
        CW_PUSH(mesh->points, outline->points.items[i]);
        CW_PUSH(mesh->heights, height);
    }
    cw_outline_free(outline);
    if (sound && !mesh->starts.count) {
        return cw_fail(error, CW_INVALID, "the level has no floor");
    }
    uint32_t clash[2];
    return sound && cw_mesh_finish(mesh, clash);
}

bool cw_floor_from_rings(const cw_level_spec *spec, const cw_nav_frame *frame, cw_mesh *mesh,
                         cw_error *error) {
    cw_outline outline = {.tolerance = TOUCHING};
    for (uint32_t i = 0; i < spec->polygon_count; i++) {
        const cw_level_polygon *ring = &spec->polygons[i];
        uint32_t first = (uint32_t)outline.points.count;
        for (uint32_t k = ring->first; k < ring->first + ring->count; k++) {
            CW_PUSH(outline.points,
                    xz_round(frame_units(frame, spec->points[k].x, spec->points[k].z)));
        }
        cw_outline_close_ring(&outline, first, ring->hole);
    }
    return fill(&outline, frame, spec->origin.y, mesh, error) || cw_fail_within(error, "wkt");
}

typedef struct {
    const cw_level_spec *spec;
    const cw_nav_frame *frame;
    bool sight;
    cw_outline outline;
} grid_tracer;

// -1 wraps round, and so is outside too.
static bool is_open(const grid_tracer *grid, uint32_t column, uint32_t row) {
    if (column >= grid->spec->columns || row >= grid->spec->rows) {
        return false;
    }
    char cell = grid->spec->cells[(size_t)row * grid->spec->columns + column];
    return cell == '.' || (grid->sight && cell == '~');
}

static uint32_t add_corner(grid_tracer *grid, uint32_t column, uint32_t row) {
    const cw_level_spec *spec = grid->spec;
    CW_PUSH(grid->outline.points,
            xz_round(frame_units(grid->frame, spec->origin.x + column * spec->cell,
                                 spec->origin.z + row * spec->cell)));
    return (uint32_t)grid->outline.points.count - 1;
}

// A straight stretch of wall that is being followed along a grid line.
typedef struct {
    int side; // 1 with the floor on its left, -1 on its right, 0 when there is no wall
    uint32_t start;
} wall_run;

static void continue_run(grid_tracer *grid, wall_run *run, int side, uint32_t column,
                         uint32_t row) {
    if (side == run->side) {
        return;
    }
    uint32_t corner = add_corner(grid, column, row);
    if (run->side) {
        CW_PUSH(grid->outline.edges, run->side > 0 ? (cw_outline_edge){run->start, corner}
                                                   : (cw_outline_edge){corner, run->start});
    }
    *run = (wall_run){side, corner};
}

bool cw_floor_from_grid(const cw_level_spec *spec, const cw_nav_frame *frame, bool sight,
                        cw_mesh *mesh, cw_error *error) {
    grid_tracer grid = {.spec = spec, .frame = frame, .sight = sight};
    wall_run *down = cw_allocate(spec->columns + 1, sizeof *down);
    bool fits = true;
    for (uint32_t row = 0; row <= spec->rows && fits; row++) {
        wall_run across = {0};
        for (uint32_t column = 0; column <= spec->columns && fits; column++) {
            int here = is_open(&grid, column, row);
            continue_run(&grid, &across, here - is_open(&grid, column, row - 1), column, row);
            continue_run(&grid, &down[column], is_open(&grid, column - 1, row) - here, column, row);
            fits = grid.outline.edges.count <= CW_LEVEL_MAX_VERTICES;
        }
    }
    free(down);
    if (!fits) {
        cw_outline_free(&grid.outline);
        cw_fail(error, CW_OVER_LIMIT, "the walls have more than %d corners", CW_LEVEL_MAX_VERTICES);
    }
    return (fits && fill(&grid.outline, frame, spec->origin.y, mesh, error)) ||
           cw_fail_within(error, "grid.rows");
}
