// Internal: a small dense linear program, solved by the dual simplex method with bounds. It
// minimises a cost that is not negative. A program is one block of doubles, so that branch and
// bound can copy it, tighten a bound and go on from where the copy stood.
//
// Its variables are the columns and then the rows, each of which is a weighted sum of the columns.
#pragma once

#include "base/memory.h"

// A view of a block.
typedef struct {
    uint32_t rows, columns;
    double *objective;
    double *tableau;                // each basic variable in terms of the others
    double *reduced_costs;          // of the nonbasic variables
    double *values, *lower, *upper; // by variable
    double *basic, *nonbasic;       // which variables those are
} cw_lp;

typedef enum { CW_LP_SOLVED, CW_LP_CUT_OFF, CW_LP_STALLED } cw_lp_status;

// In doubles.
size_t cw_lp_size(uint32_t rows, uint32_t columns);
cw_lp cw_lp_at(double *block, uint32_t rows, uint32_t columns);
// Columns run from 0 up, at no cost, and rows are empty and free. Until the first solve, the caller
// may fill in `tableau` with the weights, `reduced_costs` with the costs, `upper`, and rows'
// `lower`.
void cw_lp_clear(const cw_lp *lp);
// Narrows a variable's bounds.
void cw_lp_restrict(const cw_lp *lp, uint32_t variable, double lower, double upper);
// CW_LP_CUT_OFF when no solution costs less than `cutoff`. However it ends, `objective` is a lower
// bound. Adds to `work`.
cw_lp_status cw_lp_solve(const cw_lp *lp, double cutoff, uint64_t *work);
