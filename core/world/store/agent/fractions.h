// The fractions that statements have added to int facts, and that are not yet whole. Nothing reads
// them but the next such statement. A block has none until one of its agents needs one.
#pragma once

#include "world/store/codec.h"

static inline bool cw_has_fractions(const cw_block *block, uint32_t fact) {
    return block->fractions && block->fractions[fact];
}

static inline double cw_fraction_of(const cw_block *block, uint32_t lane, uint32_t fact) {
    return cw_has_fractions(block, fact) ? block->fractions[fact][lane] : 0;
}

void cw_fractions_create(cw_block *block, uint32_t fact);
void cw_fractions_free(cw_block *block);

static inline void cw_fraction_set(cw_block *block, uint32_t lane, uint32_t fact, double fraction) {
    if (!cw_has_fractions(block, fact)) {
        if (fraction == 0) {
            return;
        }
        cw_fractions_create(block, fact);
    }
    block->fractions[fact][lane] = fraction;
}

// What the assignment makes of an int that has this whole number and fraction. Returns the new
// whole number, which is in the fact's range.
double cw_assign_int(const cw_statement *statement, cw_fraction_rule rule, const cw_fact *fact,
                     double whole, double operand, double *fraction);
double cw_code_fraction(cw_codec *codec, double fraction);
