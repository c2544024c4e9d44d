// Runs the focused agent's utilities: keeps the choice, its context and the penalties.
#pragma once

#include "world/store/worker.h"

// NULL when the utility has no choice.
static inline const cw_option *cw_running_option(const cw_worker *worker, uint32_t utility) {
    uint32_t option = worker->block->choices[utility].option[worker->lane];
    return option == CW_UNSET ? NULL : &worker->brain->utilities[utility].options[option];
}

cw_status cw_choice_update(cw_worker *worker, uint32_t utility);
cw_status cw_choice_settle(cw_worker *worker, uint32_t utility);
void cw_choice_cancel(cw_worker *worker, uint32_t utility);
bool cw_choice_is_possible(cw_worker *worker, uint32_t utility);
// The agent as that utility sees it, in the worker's scratch arena.
cw_chooser cw_chooser_of(cw_worker *worker, uint32_t utility);
// The names that the running choices, and those on trial, bind.
cw_bindings cw_bound_names(const cw_worker *worker);
