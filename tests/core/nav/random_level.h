// Random levels, and a plain visibility graph to check paths on them. A level is a lattice of
// triangles, some of them solid, so that walls touch at points and many corners are collinear.
#pragma once

#include "fixture.h"

enum { MOST_SIDE = 7, MOST_DOORS = 4, MOST_LINKS = 2 };

typedef struct {
    double x, z;
} point;

typedef struct {
    point from, to;
} segment;

typedef struct {
    uint64_t seed, draws;
    int side;
    point origin; // of the real level; all else here is relative to it
    point corners[MOST_SIDE + 1][MOST_SIDE + 1];
    bool solid[MOST_SIDE][MOST_SIDE][2];
    CW_VECTOR(segment) walls; // with the closed doors
    segment doors[MOST_DOORS], links[MOST_LINKS];
    double link_costs[MOST_LINKS];
    bool both_ways[MOST_LINKS];
    int door_count, link_count;
    cw_door_set closed;
    const cw_level *level;
} random_level;

double draw(random_level *r);
// As a grid, as WKT of two sorts or as a mesh, and at times far from the origin.
void make_level(random_level *r, uint64_t seed, bool with_links);
void free_level(random_level *r);
cw_nav_point to_level(const random_level *r, point p);
point from_level(const random_level *r, cw_nav_point p);
bool is_floor(const random_level *r, point p);
// The least distance from a segment to the walls and closed doors.
double clearance(const random_level *r, point from, point to);
// False if it finds none.
bool draw_clear_point(random_level *r, double radius, point *p);

// Every corner has a ring of nodes round it, and every pair of nodes is tried.
typedef struct {
    const random_level *level;
    double radius;
    CW_VECTOR(point) nodes;
    double *costs;
} oracle;

oracle make_oracle(const random_level *r, double radius);
double oracle_cost(const oracle *o, point from, point to);
void free_oracle(oracle *o);
