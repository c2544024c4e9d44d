// Axis-aligned boxes round positions.
#pragma once

#include "base/vec3.h"

#include <stdint.h>

typedef struct {
    cw_vec3 low, high;
} cw_box;

static inline float cw_along(cw_vec3 position, uint32_t axis) {
    const float coordinates[] = {position.x, position.y, position.z};
    return coordinates[axis];
}

static inline cw_vec3 cw_vec3_least(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline cw_vec3 cw_vec3_greatest(cw_vec3 a, cw_vec3 b) {
    return (cw_vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline cw_box cw_box_empty(void) {
    return (cw_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
}

static inline void cw_box_include(cw_box *box, cw_vec3 position) {
    box->low = cw_vec3_least(box->low, position);
    box->high = cw_vec3_greatest(box->high, position);
}

static inline double cw_box_extent(const cw_box *box, uint32_t axis) {
    return (double)cw_along(box->high, axis) - cw_along(box->low, axis);
}

// The point of the box that is nearest to `position`.
static inline cw_vec3 cw_box_nearest(const cw_box *box, cw_vec3 position) {
    return cw_vec3_least(cw_vec3_greatest(position, box->low), box->high);
}
