// Vectors on the ground plane.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, z;
} cw_planar;

static inline double cw_planar_dot(cw_planar left, cw_planar right) {
    return left.x * right.x + left.z * right.z;
}

// The sine of the turn from one unit vector to another.
static inline double cw_planar_cross(cw_planar from, cw_planar to) {
    return from.x * to.z - from.z * to.x;
}

static inline cw_planar cw_planar_scale(cw_planar vector, double by) {
    return (cw_planar){vector.x * by, vector.z * by};
}

// `base` + `vector` * `by`
static inline cw_planar cw_planar_add(cw_planar base, cw_planar vector, double by) {
    return (cw_planar){base.x + vector.x * by, base.z + vector.z * by};
}

static inline cw_planar cw_planar_turn(cw_planar vector, double cosine, double sine) {
    return (cw_planar){vector.x * cosine - vector.z * sine, vector.x * sine + vector.z * cosine};
}

// Zero stays zero.
static inline cw_planar cw_planar_unit(cw_planar vector) {
    double length = sqrt(cw_planar_dot(vector, vector));
    return length > 0 ? cw_planar_scale(vector, 1 / length) : vector;
}
