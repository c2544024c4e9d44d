#include "world/tasks/search_request.h"

#include "world/store/agent/plan_record.h"

void cw_search_request(cw_worker *worker, uint32_t planner, uint32_t goal) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    if (goal_state->sought_goal == goal && goal_state->sought_planner == planner) {
        return;
    }
    goal_state->sought_goal = (uint16_t)goal;
    goal_state->sought_planner = (uint16_t)planner;
    goal_state->job = 0;
    worker->block->awake |= cw_lane_bit(worker->lane);
    if (!(goal_state->flags & CW_GOAL_FLAG_QUEUED)) {
        goal_state->flags |= CW_GOAL_FLAG_QUEUED;
        CW_PUSH(worker->searches, (cw_post){cw_entry_of(worker->block, worker->lane), NULL});
    }
}

void cw_search_withdraw(cw_worker *worker) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    goal_state->sought_goal = goal_state->sought_planner = CW_UNSET;
    goal_state->job = 0;
}

bool cw_search_is_imminent(const cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    bool backlog = worker->world->searches.backlog;
    return goal_state->sought_goal != CW_UNSET && !goal_state->job && !backlog;
}
