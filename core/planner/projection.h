// Internal: a problem seen one variable at a time: the values that each can take, and what every
// operator does to them. A condition on several variables at once counts as met, so whatever is
// possible in the problem is possible here.
#pragma once

#include "planner/problem.h"

enum { CW_BARRED = UINT16_MAX, CW_MOST_PROJECTED_VALUES = 1024 };

// An operator's dealings with one variable.
typedef struct {
    uint32_t operator_index, variable;
    uint32_t column; // among the variable's touches
    bool moves;      // it can change the value
    bool met;        // some reachable value allows it
} cw_touch;

typedef struct {
    cw_field field;
    bool opaque; // it has too many values, or other variables decide them
    cw_touch **touches;
    uint32_t touch_count;
    // Values are numbered from the initial one, 0.
    uint64_t *values;
    uint32_t value_count, most_values;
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

// These add what they do to `work`.
void cw_projections_begin(cw_projections *all, cw_problem *problem, cw_arena *arena,
                          uint32_t most_values, uint64_t *work);
// Does a little more. Returns false once they are complete.
bool cw_projections_advance(cw_projections *all, uint64_t *work);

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
