// Shortest paths on a level, for a radius and a set of closed doors.
//
// A point's path is exactly shortest. A body's keeps its radius clear of walls and closed doors,
// and rounds each corner on a polygon with a side for every 30 degrees, drawn about the circle.
#pragma once

#include "nav/surface.h"

// What finds paths for one radius, whichever doors are closed. Immutable and reference-counted.
typedef struct cw_nav_index cw_nav_index;

typedef enum {
    CW_NAV_FULL,  // takes up to a second on a large level; a query then takes microseconds
    CW_NAV_LIGHT, // takes milliseconds, and so may a query: for a radius that is asked about once
} cw_nav_effort;

// Builds the index on the calling thread, unless the level has it: a level keeps the
// CW_NAV_KEPT_INDEXES of each effort that were last asked for. Any thread may call this, and none
// waits for another. Hold the index for as long as you use the radius; it holds the level. The two
// efforts give the same lengths, but may choose differently between equal paths.
enum { CW_NAV_KEPT_INDEXES = 6 };
const cw_nav_index *cw_nav_index_acquire(const cw_level *level, double radius,
                                         cw_nav_effort effort);
// The full index if the level keeps one for the radius, or else NULL. It builds nothing.
const cw_nav_index *cw_nav_index_find(const cw_level *level, double radius);
// Both take NULL.
const cw_nav_index *cw_nav_index_retain(const cw_nav_index *index);
void cw_nav_index_release(const cw_nav_index *index);
size_t cw_nav_index_bytes(const cw_nav_index *index);

// What every query is asked with.
typedef struct {
    const cw_nav_index *index;
    cw_nav_scratch *scratch;
    const cw_door_set *closed; // NULL when all are open
} cw_nav_query;

typedef struct {
    cw_nav_place place;
    uint32_t link; // that leads from here to the next point, or CW_NONE for a walk
} cw_nav_waypoint;

typedef struct {
    bool found;                    // otherwise it leads to the closest point that can be reached
    double length;                 // of all legs, seen from above
    double cost;                   // what is least: the length, with each link at its `cost`
    const cw_nav_waypoint *points; // the start, the turns and the end; in the scratch
    size_t count;                  // at least 1
} cw_nav_path;

// A start that is off the floor is put on the nearest point of it, and a body that overlaps a wall
// first steps clear. A goal too near a wall for the body to stand on counts as found, and the path
// ends beside it. A goal off the floor (by more than a mesh's `inset`) is unreachable.
cw_nav_path cw_nav_find_path(const cw_nav_query *query, cw_nav_point from, cw_nav_point to);
// The same, but an unreachable goal gives no points and infinite lengths, which is much quicker.
cw_nav_path cw_nav_measure(const cw_nav_query *query, cw_nav_point from, cw_nav_point to);
// Whether a path would be found. Its time does not depend on how long the path is.
bool cw_nav_reachable(const cw_nav_query *query, cw_nav_point from, cw_nav_point to);

// The doors that would block the path if they were closed, each once, in the order of its legs.
// For the doors that a goal depends on, ask for a path with `closed` NULL. The path stays valid.
size_t cw_nav_path_doors(const cw_nav_query *query, const cw_nav_path *path,
                         const uint32_t **doors);
// Adds a point wherever the slope under the path changes, so that its legs lie on the floor.
void cw_nav_follow_floor(const cw_nav_query *query, cw_nav_path *path);

// A place within `distance` of `from` (in a straight line, from above) where the body fits and to
// which it has a path, drawn evenly from those. It is a function of `key`, a stream for cw_random
// of which it uses many draws. If it finds none, it returns false with the place of `from`.
bool cw_nav_random_point(const cw_nav_query *query, cw_nav_point from, double distance,
                         uint64_t key, cw_nav_place *place);
// The same in a zone, for spawning: anywhere that the body fits. False if it finds no such place.
bool cw_nav_random_in_zone(const cw_level *level, cw_nav_scratch *scratch,
                           const cw_door_set *closed, double radius, uint32_t zone, uint64_t key,
                           cw_nav_place *place);
