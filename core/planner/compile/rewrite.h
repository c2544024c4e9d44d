// Internal: rewrites a brain's expressions as formulas over a domain's variables and slots, and
// collects those as it goes. `owner` is always the operator whose target an expression reads.
#pragma once

#include "planner/model/model.h"

// A fact or a tag of whichever of the reachable agents is in the subject local.
typedef struct {
    const cw_expr *tree;
    cw_indexes variables;
} cw_lookup;

// Zeroed but for `domain`, it is ready for cw_rewriter_find_agents.
typedef struct {
    cw_domain *domain;
    cw_terms places, frozen; // in step with `variables` and `slots`
    CW_VECTOR(cw_variable) variables;
    CW_VECTOR(cw_input_slot) slots;

    // Every agent that a varying agent value can come to be, by how it is reached at the start.
    cw_terms reachable;
    cw_terms links; // agent facts that are read through a varying agent value
    cw_terms asked; // in step with `lookups`
    CW_VECTOR(cw_lookup) lookups;
    const cw_expr *subject;

    // The formula being made.
    CW_VECTOR(uint32_t) read; // variables, with repeats
    CW_VECTOR(cw_binding) bindings;
    uint32_t nodes; // a measure of what formulas cost to evaluate
} cw_rewriter;

// Finds the reachable agents. Comes before any rewriting.
void cw_rewriter_find_agents(cw_rewriter *rewriter);
// Hands the variables and slots to the domain, and frees the rest.
void cw_rewriter_finish(cw_rewriter *rewriter);

// CW_NONE when the place does not vary, or whose it is does.
uint32_t cw_rewrite_place(cw_rewriter *rewriter, const cw_expr *place, uint32_t owner);
// For a scalar that does not vary.
cw_operand cw_rewrite_operand(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner);
cw_formula cw_rewrite_formula(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner);
// Yields the variable of a place whose agent varies, plus one; 0 for null.
cw_formula cw_rewrite_chooser(cw_rewriter *rewriter, const cw_expr *place, uint32_t owner);
