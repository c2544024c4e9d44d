// A utility's precomputed scoring data. Private to this layer.
#pragma once

#include "utility/utility.h"

// A curve's type, narrowed by its parameters to the cheapest way of computing it.
typedef enum {
    CW_SHAPE_IDENTITY,
    CW_SHAPE_LINEAR,
    CW_SHAPE_SQUARE,
    CW_SHAPE_CUBE,
    CW_SHAPE_BARE_SQUARE, // this and the next are not shifted or scaled
    CW_SHAPE_BARE_CUBE,
    CW_SHAPE_POWER,
    CW_SHAPE_EXPONENTIAL, // this and the next have a positive base
    CW_SHAPE_LOGISTIC,
    CW_SHAPE_STEP,
    CW_SHAPE_POINTS,
    CW_SHAPE_IRREGULAR, // exponential or logistic, with a base that has no logarithm
} cw_shape;

typedef struct {
    cw_shape shape;
    cw_curve curve;
    double base, log2_base;
    // With constant bounds, x is (input - origin) * scale, which spares a division. Otherwise these
    // are 0 and 1.
    bool fixed_bounds;
    double origin, scale;
    bool in_bounds;    // the input is a fact whose own range keeps x within 0 and 1
    bool moderate;     // no x makes the power of two overflow or vanish
    bool looks_around; // an expression of it runs a query
} cw_response;

typedef struct {
    const cw_response *responses; // by consideration
    bool averages;                // takes the geometric mean of two or more
    bool opaque;                  // it draws random numbers, or needs its params bound, to score
    bool memoised;                // a cw_score_memo holds its considerations
} cw_option_plan;

struct cw_scorer {
    const cw_brain *brain;
    const cw_utility *utility;
    const cw_option_plan *plans; // by option
};

double cw_irregular_curve(const cw_response *response, double x);

// A `weighted_top_percent` pool holds the scores that are at least this part of the best.
static inline double cw_pool_fraction(const cw_group *group) {
    return (100 - group->n) / 100;
}

// The most choices that the group's pool holds.
static inline double cw_pool_size(const cw_group *group) {
    if (group->method == CW_WEIGHTED_TOP_N) {
        return group->n > 1 ? floor(group->n) : 1;
    }
    return group->method == CW_HIGHEST ? 1 : INFINITY;
}
