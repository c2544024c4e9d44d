#include "level/keys.h"

#define SHAPE(...) (&(const cw_shape){__VA_ARGS__})
#define NUMBER(low, high)                                                                          \
    SHAPE(.kind = CW_SHAPE_NUMBER, .what = "a number", .min = (low), .max = (high))
#define LIST(name, of) SHAPE(.kind = CW_SHAPE_LIST, .what = (name), .item = (of))
#define MAP(name, of) SHAPE(.kind = CW_SHAPE_MAP, .what = (name), .item = (of))
#define RECORD(name, of) SHAPE(.kind = CW_SHAPE_RECORD, .what = (name), .keys = (of))
#define EITHER(name, ...)                                                                          \
    SHAPE(.kind = CW_SHAPE_EITHER, .what = (name),                                                 \
          .alternatives = (const cw_shape *const[]){__VA_ARGS__, NULL})

static const cw_shape boolean = {.kind = CW_SHAPE_BOOL, .what = "true or false"};
static const cw_shape text = {.kind = CW_SHAPE_TEXT, .what = "a string"};
static const cw_shape vertex = {
    .kind = CW_SHAPE_INTEGER, .what = "a vertex's index", .max = CW_LEVEL_MAX_VERTICES - 1};
static const cw_shape point = {.kind = CW_SHAPE_LIST,
                               .what = "[x, z] or [x, y, z]",
                               .item = NUMBER(-CW_LEVEL_MAX_COORDINATE, CW_LEVEL_MAX_COORDINATE)};
static const cw_shape points = {.kind = CW_SHAPE_LIST, .what = "a list of points", .item = &point};

const cw_key cw_grid_keys[] = {
    {"rows", LIST("a list of strings", &text),
     "A row for each z, with a character for each x: '.' is floor, '~' can be seen across but not "
     "walked, and anything else is wall",
     true},
    {"cell", NUMBER(CW_LEVEL_LEAST_CELL, CW_LEVEL_MAX_EXTENT), "The side of a cell. Default: 1",
     false},
    {"origin", &point, "The least corner of the first cell. Default: [0, 0, 0]", false},
    {0},
};

const cw_key cw_wall_keys[] = {
    {"from", &point, "One end of its foot", true},
    {"to", &point, "The other end", true},
    {"height", NUMBER(0, CW_LEVEL_MAX_EXTENT),
     "How far it rises. Default: 3, or past every floor if its ends have no y", false},
    {0},
};

const cw_key cw_mesh_keys[] = {
    {"vertices", &points, "The corners of the polygons; they may repeat", true},
    {"polygons", LIST("a list of polygons", LIST("a list of indices", &vertex)),
     "The walkable surface: each polygon's vertices, counted from 0, in either winding", true},
    {"inset", NUMBER(0, CW_NAV_MAX_RADIUS),
     "The radius by which the surface was already shrunk. Default: 0", false},
    {"walls",
     LIST("a list of walls",
          EITHER("a wall", RECORD("a wall", cw_wall_keys),
                 LIST("a list of points or of indices", EITHER("a point", &point, &vertex)))),
     "What blocks sight, in place of the surface's edges", false},
    {0},
};

const cw_key cw_door_keys[] = {
    {"from", &point, "One end", true},
    {"to", &point, "The other end", true},
    {"open_when", &text, "The bool world fact that is true while it is open", true},
    {0},
};

const cw_key cw_link_keys[] = {
    {"from", &point, "Where it is entered", true},
    {"to", &point, "Where it is left", true},
    {"both_ways", &boolean, "Whether it also leads back. Default: false", false},
    {"cost", NUMBER(0, CW_LEVEL_MAX_COST),
     "The metres of walking that it is worth. Default: the distance between its ends", false},
    {"duration", NUMBER(0, CW_LEVEL_MAX_COST),
     "The seconds that it takes. Default: as long as walking its cost", false},
    {0},
};

const cw_key cw_line_keys[] = {
    {"from", &point, "One end", true},
    {"to", &point, "The other end", true},
    {0},
};

static const cw_shape link = {.kind = CW_SHAPE_RECORD, .what = "a link", .keys = cw_link_keys};

const cw_key cw_level_keys[] = {
    {"$schema", &text, "For editors", false},
    {"format",
     SHAPE(.kind = CW_SHAPE_INTEGER, .what = "an integer", .min = 1, .max = CW_LEVEL_FORMAT),
     "The version of this format. Default: 1", false},
    {"name", &text, "What worlds call it", true},
    {"grid", RECORD("a grid", cw_grid_keys), "The floor as rows of text", false},
    {"wkt", &text, "The floor as a POLYGON or MULTIPOLYGON with holes, whose points are x z",
     false},
    {"mesh", RECORD("a mesh", cw_mesh_keys), "The floor as a navigation mesh", false},
    {"doors", MAP("an object of doors by name", RECORD("a door", cw_door_keys)),
     "Segments that block walking and sight while they are closed", false},
    {"links",
     EITHER("a list of links, or an object of them by name", LIST("a list of links", &link),
            MAP("an object of links by name", &link)),
     "Ladders, jumps and lifts", false},
    {"zones", MAP("an object of polygons by name", &points), "Named areas", false},
    {"lines",
     MAP("an object of lines by name", EITHER("a line", RECORD("a line", cw_line_keys), &points)),
     "Named segments that count crossings", false},
    {0},
};

const cw_shape cw_level_shape = {.kind = CW_SHAPE_RECORD, .what = "a level", .keys = cw_level_keys};
