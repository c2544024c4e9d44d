#include "crowd/separation.h"

#include "base/random.h"
#include "base/vec3.h"
#include "crowd/planar.h"

#include <string.h>

// Places are tried along a spiral that turns by the golden angle. It widens by a share of itself,
// so that the last of a heap of any size is out of it in a few hundred tries.
static const double TURN_COSINE = -0.7373688780783197, TURN_SINE = 0.6754902942615238;
static const double WIDENING = 1.03, WIDENING_IN_RADII = 0.1;

// A room may be full. A body that finds no place in so many tries stays where it is for this step.
enum { MOST_TRIES_AMONG_WALLS = 256 };

typedef struct {
    double x, z;
    float y;
} place;

// Here the columns go by index. `starts` has the first body of a slot and `order` the next.
static void occupy(cw_crowd *crowd, uint32_t index, float x, float z) {
    const cw_body *body = &crowd->bodies[index];
    uint32_t *first = &crowd->starts[cw_tile_slot(cw_crowd_tiles(crowd, body->radius), x, z)];
    crowd->xs[index] = x;
    crowd->ys[index] = body->y;
    crowd->zs[index] = z;
    crowd->radii[index] = body->radius;
    crowd->order[index] = *first;
    *first = index;
}

static bool slot_is_clear(const cw_crowd *crowd, uint32_t slot, place at, float radius) {
    for (uint32_t other = crowd->starts[slot]; other != CW_NONE; other = crowd->order[other]) {
        cw_planar offset = {crowd->xs[other] - at.x, crowd->zs[other] - at.z};
        double touching = (double)radius + crowd->radii[other];
        if (cw_planar_dot(offset, offset) < touching * touching &&
            cw_share_a_floor(at.y, radius, crowd->ys[other], crowd->radii[other])) {
            return false;
        }
    }
    return true;
}

static bool is_free(const cw_crowd *crowd, place at, float radius) {
    for (size_t index = 0; index < crowd->sizes.count; index++) {
        const cw_tiles *tiles = &crowd->sizes.items[index];
        cw_tile_walk walk = cw_tiles_around(tiles, at.x, at.z, (double)radius + tiles->largest);
        for (uint32_t from = 0, to = 0; cw_tiles_next(&walk, &from, &to);) {
            for (uint32_t slot = from; slot < to; slot++) {
                if (!slot_is_clear(crowd, slot, at, radius)) {
                    return false;
                }
            }
        }
    }
    return true;
}

// Where the body gets to if it goes that far from its place, and not through a wall.
static place moved_by(const cw_crowd *crowd, const cw_body *body, cw_planar offset) {
    const cw_walls *walls = &crowd->workers.items[0].walls;
    if (!walls->level) {
        return (place){cw_narrow(body->x + offset.x) + 0.0F, cw_narrow(body->z + offset.z) + 0.0F,
                       body->y};
    }
    cw_body moved = *body;
    cw_walls_confine(walls, &moved, offset);
    return (place){moved.x, moved.z, moved.y};
}

// `*last` is how far the body before had to go. One from the same spot starts most of the way out,
// and does not try if that one found no place.
static place free_place(const cw_crowd *crowd, const cw_body *body, double *last) {
    const place start = {body->x, body->z, body->y};
    cw_planar way = cw_planar_unit(
        (cw_planar){cw_random(body->rank, 0) - 0.5, cw_random(body->rank, 1) - 0.5 + 0x1p-54});
    // Far from the origin, floats lie further apart than radii.
    double grain = cw_max(fabs(body->x), fabs(body->z)) * FLT_EPSILON;
    double distance = *last * 0.7;
    place at = start;
    for (uint32_t tries = 0; !is_free(crowd, at, body->radius) && distance < FLT_MAX; tries++) {
        if (crowd->settings.level && tries == MOST_TRIES_AMONG_WALLS) {
            *last = INFINITY;
            return start;
        }
        distance = distance * WIDENING + cw_max(body->radius * WIDENING_IN_RADII, grain);
        way = cw_planar_turn(way, TURN_COSINE, TURN_SINE);
        at = moved_by(crowd, body, cw_planar_scale(way, distance));
    }
    *last = distance;
    return at;
}

static void occupy_end_of_step(cw_crowd *crowd, uint32_t index) {
    const cw_body *body = &crowd->bodies[index];
    double step =
        crowd->outcomes[index] == CW_UNHINDERED ? cw_min(body->stride, body->remaining) : 0;
    occupy(crowd, index, cw_narrow(body->x + body->heading_x * step),
           cw_narrow(body->z + body->heading_z * step));
}

void cw_separate_bodies(cw_crowd *crowd) {
    memset(crowd->starts, 0xFF, crowd->start_count * sizeof *crowd->starts);
    for (uint32_t index = 0; index < crowd->count; index++) {
        if (crowd->outcomes[index] != CW_DISPLACED) {
            occupy_end_of_step(crowd, index);
        }
    }
    cw_planar before = {NAN, NAN};
    double distance = 0;
    for (uint32_t index = 0; index < crowd->count; index++) {
        cw_body *body = &crowd->bodies[index];
        if (crowd->outcomes[index] == CW_DISPLACED) {
            distance = before.x == body->x && before.z == body->z ? distance : 0;
            before = (cw_planar){body->x, body->z};
            place at = free_place(crowd, body, &distance);
            body->x = at.x;
            body->z = at.z;
            body->y = at.y;
            body->state = (cw_steering_state){0};
            occupy_end_of_step(crowd, index);
        }
    }
}
