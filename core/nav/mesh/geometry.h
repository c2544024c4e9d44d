// Plane geometry in a level's units. Points with integer coordinates have exact predicates; "left"
// is the side on which the cross product is positive.
#pragma once

#include "base/maths.h"
#include "base/memory.h"

#include <math.h>

// No coordinate is larger, and none of the floor's is more than half of it, so that a cross product
// of differences fits 64 bits.
#define CW_XZ_LIMIT 1000000000

typedef struct {
    int32_t x, z;
} cw_xz;

typedef struct {
    double x, z;
} cw_xzf;

static inline cw_xz xz_minus(cw_xz a, cw_xz b) {
    return (cw_xz){a.x - b.x, a.z - b.z};
}

static inline bool xz_equal(cw_xz a, cw_xz b) {
    return a.x == b.x && a.z == b.z;
}

static inline int64_t xz_cross(cw_xz a, cw_xz b) {
    return (int64_t)a.x * b.z - (int64_t)a.z * b.x;
}

static inline int64_t xz_dot(cw_xz a, cw_xz b) {
    return (int64_t)a.x * b.x + (int64_t)a.z * b.z;
}

// Positive if c is left of the line from a to b.
static inline int64_t xz_orient(cw_xz a, cw_xz b, cw_xz c) {
    return xz_cross(xz_minus(b, a), xz_minus(c, a));
}

static inline int sign_of(int64_t number) {
    return (number > 0) - (number < 0);
}

static inline double xz_length(cw_xz vector) {
    return sqrt((double)xz_dot(vector, vector));
}

static inline double xz_distance(cw_xz a, cw_xz b) {
    return xz_length(xz_minus(a, b));
}

static inline cw_xzf xzf_of(cw_xz point) {
    return (cw_xzf){point.x, point.z};
}

// Adding 1.5 * 2^52 rounds to an integer without a call.
static inline int32_t round_coordinate(double number) {
    return (int32_t)(cw_max(cw_min(number, CW_XZ_LIMIT), -CW_XZ_LIMIT) + 0x1.8p52 - 0x1.8p52);
}

static inline cw_xz xz_round(cw_xzf point) {
    return (cw_xz){round_coordinate(point.x), round_coordinate(point.z)};
}

static inline cw_xzf xzf_minus(cw_xzf a, cw_xzf b) {
    return (cw_xzf){a.x - b.x, a.z - b.z};
}

// point + direction * times
static inline cw_xzf xzf_along(cw_xzf point, cw_xzf direction, double times) {
    return (cw_xzf){point.x + direction.x * times, point.z + direction.z * times};
}

static inline cw_xzf xzf_times(cw_xzf vector, double times) {
    return (cw_xzf){vector.x * times, vector.z * times};
}

static inline double xzf_cross(cw_xzf a, cw_xzf b) {
    return a.x * b.z - a.z * b.x;
}

static inline double xzf_dot(cw_xzf a, cw_xzf b) {
    return a.x * b.x + a.z * b.z;
}

static inline cw_xzf xzf_left(cw_xzf vector) {
    return (cw_xzf){-vector.z, vector.x};
}

static inline double xzf_length(cw_xzf vector) {
    return sqrt(xzf_dot(vector, vector));
}

// Zero stays zero.
static inline cw_xzf xzf_unit(cw_xzf vector) {
    double length = xzf_length(vector);
    return length > 0 ? (cw_xzf){vector.x / length, vector.z / length} : vector;
}

// How far along the segment from a to b, from 0 to 1, its nearest point is.
static inline double segment_fraction(cw_xzf a, cw_xzf b, cw_xzf point) {
    cw_xzf along = xzf_minus(b, a);
    double reach = xzf_dot(xzf_minus(point, a), along);
    double whole = xzf_dot(along, along);
    return cw_max(cw_min(reach, whole), 0) / cw_max(whole, DBL_MIN);
}

static inline cw_xzf segment_nearest(cw_xzf a, cw_xzf b, cw_xzf point) {
    return xzf_along(a, xzf_minus(b, a), segment_fraction(a, b, point));
}

static inline double segment_distance_squared(cw_xzf a, cw_xzf b, cw_xzf point) {
    cw_xzf gap = xzf_minus(point, segment_nearest(a, b, point));
    return xzf_dot(gap, gap);
}

// Whether each has its ends strictly on both sides of the other.
static inline bool segments_cross(cw_xz a, cw_xz b, cw_xz c, cw_xz d) {
    return sign_of(xz_orient(a, b, c)) * sign_of(xz_orient(a, b, d)) < 0 &&
           sign_of(xz_orient(c, d, a)) * sign_of(xz_orient(c, d, b)) < 0;
}

// Whether two segments come closer than `reach`. The first may be a point.
static inline bool segments_within(cw_xz a, cw_xz b, cw_xz c, cw_xz d, double reach) {
    double most = reach * reach;
    if (xz_equal(a, b)) {
        return segment_distance_squared(xzf_of(c), xzf_of(d), xzf_of(a)) < most;
    }
    return segments_cross(a, b, c, d) ||
           segment_distance_squared(xzf_of(a), xzf_of(b), xzf_of(c)) < most ||
           segment_distance_squared(xzf_of(a), xzf_of(b), xzf_of(d)) < most ||
           segment_distance_squared(xzf_of(c), xzf_of(d), xzf_of(a)) < most ||
           segment_distance_squared(xzf_of(c), xzf_of(d), xzf_of(b)) < most;
}

// How a level's units relate to metres. The scale is a power of ten, so that coordinates which were
// typed in decimals stay exact, and what was collinear still is.
typedef struct {
    double scale;  // units in a metre
    cw_xzf origin; // in units; whole numbers
} cw_nav_frame;

static inline cw_xzf frame_units(const cw_nav_frame *frame, double x, double z) {
    return (cw_xzf){x * frame->scale - frame->origin.x, z * frame->scale - frame->origin.z};
}

static inline cw_xzf frame_metres(const cw_nav_frame *frame, cw_xzf point) {
    return (cw_xzf){(point.x + frame->origin.x) / frame->scale,
                    (point.z + frame->origin.z) / frame->scale};
}
