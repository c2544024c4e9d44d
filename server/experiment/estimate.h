// The mean of a figure over several runs, and its confidence interval.
#pragma once

#include <stdint.h>

// Empty when zeroed.
typedef struct {
    uint64_t count;
    double mean, min, max;
    double squares; // of the differences from the mean
} cw_estimate;

void cw_estimate_add(cw_estimate *estimate, double value);
// Half the width of the mean's 95% interval, by Student's t. NAN for fewer than two values.
double cw_estimate_margin(const cw_estimate *estimate);
