#include "world/store/agent/fractions.h"

#include "base/maths.h"

// Ten tenths add up to a little less than 1.
static const double ROUNDING_SLACK = 1e-6;

void cw_fractions_create(cw_block *block, uint32_t fact) {
    if (!block->fractions) {
        block->fractions = cw_allocate(block->table->brain->fact_count, sizeof *block->fractions);
    }
    block->fractions[fact] = cw_allocate(CW_LANES, sizeof **block->fractions);
}

void cw_fractions_free(cw_block *block) {
    for (uint32_t fact = 0; block->fractions && fact < block->table->brain->fact_count; fact++) {
        free(block->fractions[fact]);
    }
    free((void *)block->fractions);
}

double cw_assign_int(const cw_statement *statement, cw_fraction_rule rule, const cw_fact *fact,
                     double whole, double operand, double *fraction) {
    double result = cw_assign(statement->assignment, CW_INT, (cw_value){.number = whole},
                              (cw_value){.number = operand})
                        .number;
    double carried = statement->assignment == CW_SCALE ? *fraction * operand : *fraction;
    double exact = cw_saturate(result + carried);
    double rounded = floor(result);
    switch (rule) {
    case CW_FRACTION_DROPPED:
        exact = rounded;
        break;
    case CW_FRACTION_KEPT:
        exact = rounded + *fraction;
        break;
    case CW_FRACTION_SUMMED:
        // A rate may have left a negative fraction, which must not round a gain down.
        rounded = floor(exact - cw_min(*fraction, 0) + ROUNDING_SLACK);
        break;
    case CW_FRACTION_RATE:
        rounded = floor(exact + 0.5);
        break;
    }
    bool clamped = cw_max(exact, rounded) > fact->max || cw_min(exact, rounded) < fact->min;
    rounded = cw_max(cw_min(rounded, fact->max), fact->min) + 0.0;
    *fraction = clamped ? 0 : cw_max(cw_min(exact - rounded, 1), -1);
    return rounded;
}

double cw_code_fraction(cw_codec *codec, double fraction) {
    if (!cw_code_bool(codec, fraction != 0)) {
        return 0;
    }
    fraction = cw_code_real(codec, fraction);
    return cw_codec_require(codec, fabs(fraction) <= 1) ? fraction : 0;
}
