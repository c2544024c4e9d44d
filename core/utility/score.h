// Scores one agent's options in each of their contexts. Private to this layer.
#pragma once

#include "utility/scorer.h"

// A growing list of scored choices, in the chooser's scratch arena.
typedef struct {
    const cw_scorer *scorer;
    const cw_chooser *chooser;
    bool explaining; // lists every choice in full; otherwise only those that score above zero
    cw_option_report *items;
    uint32_t count, capacity;
} cw_scores;

// Adds the option's choices. Whether their tasks can start is not asked.
void cw_score_option(cw_scores *scores, uint32_t option);
// Asks the chooser, with the choice's context bound meanwhile.
bool cw_choice_can_start(const cw_scores *scores, const cw_option_report *choice);
