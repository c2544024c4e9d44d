// Internal: a problem seen one variable at a time: the values that each can take, and what every
// operator does to them. Whatever is possible in the problem is possible here.
//
// A condition on several variables at once counts as met. A variable with too many values gets one
// more, "beyond", for all the rest: it meets every condition and is never left.
#pragma once

#include "planner/model/problem.h"

enum { CW_BARRED = UINT16_MAX, CW_MOST_PROJECTED_VALUES = 1024 };

// An operator's dealings with one variable.
typedef struct {
    uint32_t operator_index, variable;
    uint32_t column; // among the variable's touches
    bool moves;      // it can change the value
    bool met;        // some reachable value allows it
} cw_touch;

typedef struct {
    cw_bit_field field;
    bool opaque; // other variables decide its values
    cw_touch **touches;
    uint32_t touch_count;
    // Values are numbered from the initial one, 0.
    uint64_t *values;
    uint32_t value_count, most_values;
    uint32_t beyond;   // that value, or 0 while there is none
    double horizon;    // any number further from zero is beyond
    uint16_t *buckets; // a value plus one, or 0
    uint32_t bucket_mask;
    uint16_t **next;    // by value, then column: a value or CW_BARRED
    uint64_t **allowed; // by value: a bit for each operator, and for the goal
    bool *reached;      // by value
} cw_projection;

typedef struct {
    cw_touch *items;
    uint32_t count;
} cw_touches;

typedef struct {
    cw_problem *problem;
    cw_arena *arena;
    cw_projection *variables;
    cw_touches *touches;      // by operator
    uint64_t *alive;          // operators, and the goal, that might ever apply
    uint32_t set_words;       // of a set of operators
    bool cut_short;           // a higher limit could let in more variables
    uint32_t variable, value; // the next to explore
    uint64_t *scratch;        // a state
} cw_projections;

// `limit`, a power of two, is the most values that a pattern may have. These two add to `work`.
void cw_projections_begin(cw_projections *all, cw_problem *problem, cw_arena *arena, uint32_t limit,
                          uint64_t *work);
// Does a little more. Returns false once they are complete.
bool cw_projections_advance(cw_projections *all, uint64_t *work);

// Whether the check reads more than one stored variable.
bool cw_check_is_joint(const cw_problem *problem, const cw_check *check);

// The bucket for those bits of the variable's field. A narrow field indexes its buckets directly.
static inline uint16_t *cw_projection_bucket(const cw_projection *projection, uint64_t bits) {
    if (projection->field.mask == projection->bucket_mask) {
        return &projection->buckets[bits];
    }
    for (uint64_t at = cw_mix(bits);; at++) {
        uint16_t *bucket = &projection->buckets[at & projection->bucket_mask];
        if (!*bucket || projection->values[*bucket - 1] == bits) {
            return bucket;
        }
    }
}

static inline uint32_t cw_projected_value(const cw_projection *projection, const uint64_t *state) {
    uint32_t found = *cw_projection_bucket(projection, cw_field_get(projection->field, state));
    return found ? found - 1 : projection->beyond;
}
