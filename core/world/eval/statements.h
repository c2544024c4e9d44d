// Runs statements and effects, and writes facts.
#pragma once

#include "world/eval/deferred.h"

// A `goto` or `next()` among them is left in the worker's `jump`.
void cw_run_statement(cw_worker *worker, const cw_statement *statement);

static inline void cw_run_statements(cw_worker *worker, cw_statements statements) {
    for (uint32_t index = 0; index < statements.count; index++) {
        cw_run_statement(worker, &statements.items[index]);
    }
}

// The same for several lanes of the open block, in batches where it can. Moves the focus.
void cw_run_statements_on(cw_worker *worker, cw_statements statements, cw_lanes lanes);

// Applies all of its effects to current values, or none if an int would leave its range.
bool cw_apply_effects(cw_worker *worker, const cw_action *action);
// The int that one which has not started would take out of its range, or NULL. Changes nothing.
const cw_fact *cw_try_effects(cw_worker *worker, const cw_action *action, cw_arena *arena);

// Writes a fitted value to any agent, outside parallel passes.
void cw_write_fact(cw_block *block, uint32_t lane, uint32_t fact, cw_value value);
void cw_apply_deferred_write(const cw_deferred *op);
