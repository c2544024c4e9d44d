#include "planner/counting/simplex.h"

#include <math.h>
#include <string.h>

enum { PRODUCTS_PER_WORK = 40, PIVOTS_PER_VARIABLE = 4 };

static const double feasibility_tolerance = 1e-7;
static const double smallest_pivot = 1e-9;

size_t cw_lp_size(uint32_t rows, uint32_t columns) {
    return 1 + (size_t)rows * columns + columns + 4 * (size_t)(rows + columns);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the view
cw_lp cw_lp_at(double *block, uint32_t rows, uint32_t columns) {
    cw_lp lp = {.rows = rows, .columns = columns, .objective = block, .tableau = block + 1};
    lp.reduced_costs = lp.tableau + (size_t)rows * columns;
    lp.values = lp.reduced_costs + columns;
    lp.lower = lp.values + rows + columns;
    lp.upper = lp.lower + rows + columns;
    lp.basic = lp.upper + rows + columns;
    lp.nonbasic = lp.basic + rows;
    return lp;
}

void cw_lp_clear(const cw_lp *lp) {
    memset(lp->objective, 0, cw_lp_size(lp->rows, lp->columns) * sizeof(double));
    for (uint32_t column = 0; column < lp->columns; column++) {
        lp->nonbasic[column] = column;
        lp->upper[column] = INFINITY;
    }
    for (uint32_t row = 0; row < lp->rows; row++) {
        lp->basic[row] = lp->columns + row;
        lp->lower[lp->columns + row] = -INFINITY;
        lp->upper[lp->columns + row] = INFINITY;
    }
}

// Moves a nonbasic variable, and the basic ones with it.
static void shift(const cw_lp *lp, uint32_t column, double step) {
    lp->values[(uint32_t)lp->nonbasic[column]] += step;
    *lp->objective += lp->reduced_costs[column] * step;
    for (uint32_t row = 0; row < lp->rows; row++) {
        lp->values[(uint32_t)lp->basic[row]] +=
            lp->tableau[(size_t)row * lp->columns + column] * step;
    }
}

void cw_lp_restrict(const cw_lp *lp, uint32_t variable, double lower, double upper) {
    lower = lp->lower[variable] = fmax(lp->lower[variable], lower);
    upper = lp->upper[variable] = fmin(lp->upper[variable], upper);
    if (lower > upper) {
        *lp->objective = INFINITY;
        return;
    }
    double value = lp->values[variable];
    double nearest = fmin(fmax(value, lower), upper);
    for (uint32_t column = 0; nearest != value && column < lp->columns; column++) {
        if (lp->nonbasic[column] == variable) {
            shift(lp, column, nearest - value);
            lp->values[variable] = nearest;
        }
    }
}

// The row whose variable lies furthest outside its bounds, or CW_NONE.
static uint32_t leaving_row(const cw_lp *lp) {
    uint32_t worst = CW_NONE;
    double furthest = feasibility_tolerance;
    for (uint32_t row = 0; row < lp->rows; row++) {
        uint32_t variable = (uint32_t)lp->basic[row];
        double below = lp->lower[variable] - lp->values[variable];
        double above = lp->values[variable] - lp->upper[variable];
        double outside = below > above ? below : above;
        if (outside > furthest) {
            worst = row;
            furthest = outside;
        }
    }
    return worst;
}

// The column that moves the row in `direction` at the least cost, or CW_NONE.
static uint32_t entering_column(const cw_lp *lp, uint32_t row, double direction) {
    const double *weights = lp->tableau + (size_t)row * lp->columns;
    uint32_t best = CW_NONE;
    double best_ratio = INFINITY;
    for (uint32_t column = 0; column < lp->columns; column++) {
        double weight = weights[column] * direction;
        if (fabs(weight) < smallest_pivot) {
            continue;
        }
        uint32_t variable = (uint32_t)lp->nonbasic[column];
        bool can_move = weight > 0 ? lp->values[variable] < lp->upper[variable]
                                   : lp->values[variable] > lp->lower[variable];
        double ratio = fabs(lp->reduced_costs[column] / weight);
        bool steadier =
            best != CW_NONE && ratio == best_ratio && fabs(weight) > fabs(weights[best]);
        if (can_move && (ratio < best_ratio || steadier)) {
            best = column;
            best_ratio = ratio;
        }
    }
    return best;
}

static void substitute(double *restrict weights, const double *restrict pivot_row, uint32_t column,
                       uint32_t count) {
    double factor = weights[column];
    weights[column] = 0;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] += factor * pivot_row[i];
    }
}

// Returns how many rows it changed.
static uint32_t pivot(const cw_lp *lp, uint32_t row, uint32_t column) {
    double *pivot_row = lp->tableau + (size_t)row * lp->columns;
    double inverse = 1 / pivot_row[column];
    for (uint32_t i = 0; i < lp->columns; i++) {
        pivot_row[i] *= -inverse;
    }
    pivot_row[column] = inverse;
    uint32_t changed = 2;
    for (uint32_t other = 0; other < lp->rows; other++) {
        double *weights = lp->tableau + (size_t)other * lp->columns;
        if (other != row && weights[column] != 0) {
            substitute(weights, pivot_row, column, lp->columns);
            changed++;
        }
    }
    substitute(lp->reduced_costs, pivot_row, column, lp->columns);
    double leaving = lp->basic[row];
    lp->basic[row] = lp->nonbasic[column];
    lp->nonbasic[column] = leaving;
    return changed;
}

cw_lp_status cw_lp_solve(const cw_lp *lp, double cutoff, uint64_t *work) {
    for (uint32_t left = PIVOTS_PER_VARIABLE * (lp->rows + lp->columns) + 1; left; left--) {
        if (*lp->objective >= cutoff) {
            return CW_LP_CUT_OFF;
        }
        uint32_t row = leaving_row(lp);
        if (row == CW_NONE) {
            return CW_LP_SOLVED;
        }
        uint32_t variable = (uint32_t)lp->basic[row];
        bool below = lp->values[variable] < lp->lower[variable];
        uint32_t column = entering_column(lp, row, below ? 1 : -1);
        if (column == CW_NONE) {
            return CW_LP_CUT_OFF;
        }
        double bound = below ? lp->lower[variable] : lp->upper[variable];
        shift(lp, column,
              (bound - lp->values[variable]) / lp->tableau[(size_t)row * lp->columns + column]);
        lp->values[variable] = bound;
        uint64_t products = (uint64_t)(pivot(lp, row, column) + 4) * lp->columns + 8ULL * lp->rows;
        *work += 1 + products / PRODUCTS_PER_WORK;
    }
    return CW_LP_STALLED;
}
