// Answers to questions about an agent's goals. The agent never hears of the searches that they
// take.
#pragma once

#include "world/api/inspect.h"
#include "world/store/worker.h"

// The planner that does, or would, choose the goal for the focused agent; or CW_UNSET.
uint32_t cw_planner_of_goal(const cw_worker *worker, uint32_t goal);
// Why a goal that is noted as having no plan has none. `blocked_by` is found again, in the arena;
// it is left empty if that takes too long for a question.
cw_outcome cw_failure_of(cw_worker *worker, uint32_t goal, cw_arena *arena);
