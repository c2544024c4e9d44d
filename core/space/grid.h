// A spatial index of members that move in place. What a search yields depends on the members alone,
// never on the cells or on the order of changes. Any number of threads may search while none
// changes it.
#pragma once

#include "base/lanes.h"
#include "base/memory.h"
#include "base/vec3.h"

typedef struct cw_grid cw_grid;

// `reach` hints at the usual radius of a search; 0 when unknown.
cw_grid *cw_grid_create(double reach);
void cw_grid_destroy(cw_grid *grid);

// Returns a ticket that names the member until it is removed. `rank` is unique, and orders members
// at equal distances; `payload` is the caller's.
uint32_t cw_grid_add(cw_grid *grid, cw_vec3 position, uint64_t rank, uint64_t payload);
void cw_grid_move(cw_grid *grid, uint32_t ticket, cw_vec3 position);
void cw_grid_remove(cw_grid *grid, uint32_t ticket);
// Call between a round of changes and the next searches: it adapts the cells to the density.
void cw_grid_settle(cw_grid *grid);

typedef struct {
    uint64_t payload;
    cw_vec3 position;
    double distance_squared;
} cw_neighbour;

size_t cw_grid_count(const cw_grid *grid);
// The member that a ticket names.
cw_neighbour cw_grid_member(const cw_grid *grid, uint32_t ticket);

// A member's load is a number of the caller's, by which walks can skip members in bulk. The grid
// forgets all loads when a member comes, moves or goes. Reading them costs about as much as a sort.
bool cw_grid_has_loads(const cw_grid *grid);
void cw_grid_read_loads(cw_grid *grid, uint32_t (*load_of)(const void *context, uint64_t payload),
                        const void *context);
// Does nothing while the grid has no loads.
void cw_grid_set_load(cw_grid *grid, uint32_t ticket, uint32_t load);

// Walks the members within a radius, nearest first, doing work only for as many as are taken. It
// keeps its memory for the next walk.
typedef struct cw_grid_walk cw_grid_walk;

cw_grid_walk *cw_grid_walk_create(void);
void cw_grid_walk_destroy(cw_grid_walk *walk);
// The radius is inclusive, and may be as large as DBL_MAX.
void cw_grid_walk_begin(cw_grid_walk *walk, const cw_grid *grid, cw_vec3 centre, double radius);
// Narrows a walk that has just begun, in a grid that has loads, to members with a load below
// `limit`.
void cw_grid_walk_narrow(cw_grid_walk *walk, uint32_t limit);
// Then lets one member in whatever its load.
void cw_grid_walk_include(cw_grid_walk *walk, uint32_t ticket);
bool cw_grid_walk_next(cw_grid_walk *walk, cw_neighbour *neighbour);

// Counts, up to `most`, the members within the radius that pass the test. It sorts nothing, so the
// order of the tests depends on the cells.
typedef bool (*cw_grid_test)(void *context, const cw_neighbour *member);
uint32_t cw_grid_count_within(const cw_grid *grid, cw_vec3 centre, double radius, uint32_t most,
                              cw_grid_test test, void *context);
// Whether every member is surely within the radius.
bool cw_grid_is_within(const cw_grid *grid, cw_vec3 centre, double radius);

// A quick filter: a subset of `lanes` that holds every one with a member within the radius of
// `centres[lane]`, and few others. All CW_LANES centres must be finite.
cw_lanes cw_grid_maybe_near(const cw_grid *grid, const cw_vec3 *centres, cw_lanes lanes,
                            double radius);
