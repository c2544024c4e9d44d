// Moves walkers as a world does, and builds the scenes that the tests of crowds share.
#pragma once

#include "crowd/crowd.h"
#include "crowd/planar.h"
#include "nav/path.h"

enum { MOST_WAYPOINTS = 16 };

typedef struct {
    double x, z, goal_x, goal_z;
    float y, radius, speed, range, facing_x, facing_z;
    bool walking;
    bool returns; // it walks back whenever it is pushed out of range of its goal
    cw_steering_state state;
    // On a level: its path, without the start.
    cw_nav_point path[MOST_WAYPOINTS];
    uint32_t waypoint, waypoints;
} walker;

typedef struct {
    cw_crowd crowd;
    walker *all;
    uint32_t count, steps;
    double rate;
    uint64_t seed, draws;
    bool portable;
    bool on_level; // the scenes below make their walls as a level, and not of fixtures
    const cw_level *level;
    const cw_nav_index *index; // for the one radius that all have
    cw_nav_scratch *scratch;
    const cw_parallel *parallel;
} simulation;

simulation simulation_of(uint64_t seed, double rate);
void simulation_free(simulation *c);
float uniform(simulation *c, double low, double high);
// A speed of 0 makes a fixture.
walker *add(simulation *c, double x, double z, float radius, float speed);
void send_to(walker *w, double x, double z);
// A row of fixtures, with one on each end.
void add_wall(simulation *c, cw_planar from, cw_planar to, float radius, double spacing);
// The deepest that a body is in a wall of the level, as a share of its radius; 1 if off the floor.
double worst_wall_overlap(const simulation *c);
// Returns how many still walk.
uint32_t step(simulation *c);
// The seconds until nobody walks, or infinity if that is more than `most`.
double time_to_arrive(simulation *c, double most);
// The deepest, as a share of the smaller radius, by trying every pair. Fixtures may overlap.
double worst_overlap(const simulation *c);

// Walkers evenly on a circle of radius 15, who cross to the far side.
void add_circle(simulation *c, uint32_t count, float radius, float speed);
// A closed room at x < 0 with a door at the origin, `depth` long. Its walkers go far beyond that.
void add_room(simulation *c, uint32_t count, float radius, double door, double depth);
// A passage along x from -`half` to `half`, with `count` walkers at each end who change ends.
void add_passage(simulation *c, uint32_t count, float radius, double width, double half);
// Three ranks who keep their posts, between two walls, and last a runner who must cross them.
void add_ranks(simulation *c, float radius, double spacing, float speed);
// The walkers that cross x = `line` in a second, leaving out the first and last tenth of them.
double flow_across(simulation *c, double line);
