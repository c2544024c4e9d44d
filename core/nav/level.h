// A level: the floor that agents walk on, with its doors, links, zones and lines. It is immutable
// and reference-counted, so any number of threads and worlds share one. nav/surface.h asks about
// places and sight, and nav/path.h about paths.
//
// Positions are doubles, y up, and every length is seen from above. Inside, x and z are rounded to
// integers (micrometres up to 1 km across, then tenfold coarser for each tenfold size), on which
// the predicates are exact. Every result is the same to the bit on every machine and thread, and
// never depends on what a scratch was used for before.
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "base/vec3.h"

enum {
    CW_LEVEL_MAX_DOORS = 1024,
    CW_LEVEL_MAX_LINKS = 16384,
    CW_LEVEL_MAX_AREAS = 4096,       // zones, and again lines
    CW_LEVEL_MAX_VERTICES = 1000000, // of a mesh, of all rings, or of a grid's outline
    CW_LEVEL_MAX_CELLS = 1 << 26,
    CW_LEVEL_MAX_EXTENT = 100000,        // metres across
    CW_LEVEL_MAX_COORDINATE = 100000000, // metres from the origin
    CW_NAV_MAX_RADIUS = 100,
};

typedef struct {
    double x, y, z;
} cw_nav_point;

static inline cw_nav_point cw_nav_point_of(cw_vec3 position) {
    return (cw_nav_point){position.x, position.y, position.z};
}

static inline cw_vec3 cw_nav_vec3(cw_nav_point point) {
    return cw_vec3_of(point.x, point.y, point.z);
}

// In a door, a zone or a line, a y of NAN means "on every floor". Otherwise it belongs to the floor
// that is within CW_LEVEL_HEADROOM of that height.
#define CW_LEVEL_HEADROOM 1.5

typedef struct {
    const char *name;
    const char *open_when; // the name of a bool world fact
    cw_nav_point from, to;
} cw_level_door;

typedef struct {
    const char *name; // NULL when links were given as a list
    cw_nav_point from, to;
    bool both_ways;
    double cost;     // the metres of walking that taking it is worth
    double duration; // seconds; negative when not given, for "at the agent's own speed"
} cw_level_link;

typedef struct {
    const char *name;
    const cw_nav_point *points; // a simple polygon, not closed
    uint32_t count;
} cw_level_zone;

typedef struct {
    const char *name;
    cw_nav_point from, to;
} cw_level_line;

// A segment that blocks sight between two heights, which may be infinite.
typedef struct {
    cw_nav_point from, to;
    double bottom, top;
} cw_level_wall;

typedef struct {
    uint32_t first, count; // in `points` for a ring, in `indices` for a mesh's polygon
    bool hole;             // of a ring
} cw_level_polygon;

typedef enum { CW_LEVEL_GRID, CW_LEVEL_RINGS, CW_LEVEL_MESH } cw_level_kind;

// What a level is built from. The numbers must be finite and the indices in range.
typedef struct {
    const char *name, *source;
    cw_level_kind kind;

    const char *cells; // of a grid, row by row: '.' floor, '~' seen across, anything else wall
    uint32_t columns, rows;
    double cell;
    cw_nav_point origin; // its y is also the height of rings

    const cw_nav_point *points; // of rings, which are not closed, or of a mesh
    const uint32_t *indices;
    const cw_level_polygon *polygons;
    uint32_t point_count, polygon_count;
    double inset;
    bool has_walls;
    const cw_level_wall *walls;
    uint32_t wall_count;

    const cw_level_door *doors;
    const cw_level_link *links;
    const cw_level_zone *zones;
    const cw_level_line *lines;
    uint32_t door_count, link_count, zone_count, line_count;
} cw_level_spec;

typedef struct cw_level_geometry cw_level_geometry;

typedef struct {
    const char *name;
    const char *source;     // canonical, self-contained JSON on one line, for saves and journals
    uint64_t hash;          // of `source`
    cw_nav_point low, high; // the floor's bounds
    double inset;
    bool flat; // the whole floor has one height, and the y of a query is ignored
    const cw_level_door *doors;
    const cw_level_link *links;
    const cw_level_zone *zones;
    const cw_level_line *lines;
    uint32_t door_count, link_count, zone_count, line_count;
    cw_names door_names, zone_names, line_names; // numbered like the arrays
    cw_level_geometry *geometry;                 // private
} cw_level;

// Copies what it needs of the spec. An error's path is that of the level's JSON, such as
// "mesh.polygons[3]", and its message has the coordinates. It builds no index for paths.
const cw_level *cw_level_build(const cw_level_spec *spec, cw_error *error);
// Both are safe from any thread, and take NULL.
const cw_level *cw_level_retain(const cw_level *level);
void cw_level_release(const cw_level *level);
// Of the geometry, without `source` and the indexes.
size_t cw_level_bytes(const cw_level *level);

// Doors by number. Queries take the set of those that are closed, or NULL when all are open.
typedef struct {
    uint64_t words[CW_LEVEL_MAX_DOORS / 64];
} cw_door_set;

static inline bool cw_door_set_has(const cw_door_set *set, uint32_t door) {
    return set && (set->words[door / 64] >> (door % 64) & 1);
}

static inline void cw_door_set_put(cw_door_set *set, uint32_t door, bool member) {
    uint64_t bit = UINT64_C(1) << (door % 64);
    set->words[door / 64] = member ? set->words[door / 64] | bit : set->words[door / 64] & ~bit;
}

// The boundary counts as inside.
bool cw_level_in_zone(const cw_level *level, uint32_t zone, cw_nav_point point);
// Whether a step crosses a line: 1 towards the side that (-dz, dx) points to, where (dx, dz) runs
// from the line's `from` to its `to`; -1 the other way; or 0. A point on the line counts as on the
// first of these sides, so a walk that pauses there crosses once.
int cw_level_crossing(const cw_level *level, uint32_t line, cw_nav_point from, cw_nav_point to);

// For drawing: the floor, or with `sight` what can be seen across, which differs only for a grid
// with '~'. Bit i of the result is set if the edge from corner i to the next is a wall.
uint32_t cw_level_triangle_count(const cw_level *level, bool sight);
uint32_t cw_level_triangle(const cw_level *level, bool sight, uint32_t triangle,
                           cw_nav_point corners[3]);
// A mesh's `walls`.
const cw_level_wall *cw_level_walls(const cw_level *level, uint32_t *count);
