// The figures of a sweep's runs, averaged over the seeds of each variant, as text and as a page.
#pragma once

#include "server/experiment/estimate.h"
#include "server/experiment/variants.h"

typedef CW_VECTOR(cw_estimate) cw_estimates;

// Start with the first four.
typedef struct {
    const char *scenario; // its file's name
    const cw_variants *variants;
    size_t seeds;
    bool has_stop_rule;
    size_t runs, cut_short;            // added; those that reached their limit in spite of the rule
    cw_names figures;                  // paths in a run's summary, such as "world_facts.saved"
    CW_VECTOR(cw_estimates) estimates; // by variant, then by figure; either may stop short
} cw_sweep_results;

// Takes the numbers and bools of a run's JSON line.
void cw_sweep_add(cw_sweep_results *results, size_t variant, const char *line);
void cw_sweep_results_free(cw_sweep_results *results);

void cw_write_sweep_text(cw_writer *text, const cw_sweep_results *results);
void cw_write_sweep_page(cw_writer *page, const cw_sweep_results *results);
