// Positions and directions: three 32-bit floats, y up. Arithmetic is done in doubles, which cannot
// overflow on floats, and saturates on the way back.
#pragma once

#include <float.h>
#include <math.h>

typedef struct {
    float x, y, z;
} cw_vec3;

static inline float cw_narrow(double number) {
    double below = number > FLT_MAX ? FLT_MAX : number;
    return (float)(below < -FLT_MAX ? -FLT_MAX : below);
}

static inline cw_vec3 cw_vec3_of(double x, double y, double z) {
    return (cw_vec3){cw_narrow(x), cw_narrow(y), cw_narrow(z)};
}

static inline double cw_distance_squared(cw_vec3 from, cw_vec3 to) {
    double x = (double)to.x - from.x;
    double y = (double)to.y - from.y;
    double z = (double)to.z - from.z;
    return x * x + y * y + z * z;
}

static inline double cw_distance(cw_vec3 from, cw_vec3 to) {
    return sqrt(cw_distance_squared(from, to));
}
