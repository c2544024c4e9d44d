// Which option a utility chooses now. It only reads: the world keeps the running choice, the
// penalties and the biases, and starts the tasks.
#pragma once

#include "brain/brain.h"
#include "expr/batch.h"
#include "expr/clauses.h"

// Points this close are the same context, unless they are known as points of a ring or grid.
#define CW_CONTEXT_TOLERANCE 0.5

// What a utility's scoring needs, worked out once. The brain must outlive it.
typedef struct cw_scorer cw_scorer;

const cw_scorer *cw_scorer_create(cw_arena *arena, const cw_brain *brain, uint32_t utility);

enum { CW_MEMO_OPTIONS = 16 };

// A cache of the scores that the think filter last computed for the first options' considerations,
// which the scalar path reuses. It covers considerations that read only own facts, own tags and
// world facts. Its owner marks a lane stale when any of these may have changed.
typedef struct {
    const cw_scorer *scorer; // NULL when it holds nothing
    cw_lanes wanted;         // extra lanes for the think filter to score
    cw_lanes stale;          // changed since the think filter
    uint32_t filled;         // a bit for each option
    cw_lanes known[CW_MEMO_OPTIONS];
    cw_numbers combined[CW_MEMO_OPTIONS];
} cw_score_memo;

// One agent as a utility sees it. The scope's locals hold the running choice's context.
typedef struct {
    cw_scope *scope;
    uint32_t running; // an option, or CW_NONE
    double start_score, running_seconds;
    // By source of the running option: the number of its point, or 0. May be NULL.
    const uint16_t *running_points;
    const double *penalties, *biases; // by option, as they stand now; NULL when all are zero
    const bool *forced;               // by option, those that go before all others; or NULL
    uint32_t max_contexts;            // of one option
    cw_arena *scratch;                // the caller resets it
    const cw_score_memo *memo;        // of the scope's block; may be NULL
    // Whether the option's task could start in the context that the locals hold. It may be slow,
    // so it is asked only of choices that could win, and never of the running one.
    bool (*can_start)(cw_scope *scope, const cw_option *option);
} cw_chooser;

typedef struct {
    uint32_t option; // CW_NONE when there is no candidate
    bool same;       // the running option in its running context
    double score;
    const cw_value *context; // in the scratch arena: the sources' values, then the params'
    // Unless it is the same: the best other option of its group, or CW_NONE.
    uint32_t runner_up;
    double runner_up_score;
} cw_choice;

// Leaves the locals as they were. The running option's `while` is the caller's to check.
cw_choice cw_utility_choose(const cw_scorer *scorer, const cw_chooser *chooser);

// An option's penalty `seconds` after it stood at `amount`.
static inline double cw_penalty_after(const cw_option *option, double amount, double seconds) {
    double left = amount - seconds * (option->repetition_penalty / option->repetition_time);
    return left > 0 ? left : 0;
}

// The same for a block of agents, none of them biased. Only the lanes asked about are meaningful.
typedef struct {
    cw_batch *batch;
    const uint16_t *running; // by lane
    const double *start_score;
    const cw_numbers *running_seconds;
    const cw_numbers *const *penalties; // by option; NULL for one without a penalty
    cw_score_memo *memo;                // is overwritten
} cw_batch_chooser;

// Those of `lanes`, all with a running choice, for which cw_utility_choose would surely keep it and
// draw no random number.
cw_lanes cw_utility_filter(const cw_scorer *scorer, const cw_batch_chooser *chooser,
                           cw_lanes lanes);

typedef enum {
    CW_OPTION_CHOSEN,
    CW_OPTION_CANDIDATE,
    CW_OPTION_LESS_URGENT,
    CW_OPTION_ZERO,
    CW_OPTION_CANNOT_START,
    CW_OPTION_NO_CONTEXT,
    CW_OPTION_WHEN_FALSE,
    CW_OPTION_WHILE_FALSE,
    CW_OPTION_TAGS,
} cw_option_verdict;

typedef struct {
    double input, min, max, x, y;
} cw_consideration_report;

typedef struct {
    uint32_t option;
    cw_option_verdict verdict;
    bool running;
    double score, weight, penalty, bias, retained;
    const cw_value *context;                       // NULL without one
    const cw_consideration_report *considerations; // NULL when no context was to be had
    const cw_false_clauses *unmet;                 // only when explaining a false `when` or `while`
} cw_option_report;

// Every option in every context, scored in full, in the scratch arena.
const cw_option_report *cw_utility_explain(const cw_scorer *scorer, const cw_chooser *chooser,
                                           uint32_t *count);
