// What a brain's questions yield on a level, for a live agent and for one in a plan alike.
#pragma once

#include "expr/level_ops.h"
#include "nav/path.h"

static inline bool cw_question_needs_paths(const cw_level_question *question) {
    return question->op != CW_OP_VISIBLE && question->op != CW_OP_IN_ZONE;
}

// The query's `index` may be NULL unless the question needs paths.
cw_value cw_answer_on_level(const cw_level *level, const cw_nav_query *query,
                            const cw_level_question *question);
