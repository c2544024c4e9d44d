#include "world/tick/claim_races.h"

#include "world/store/claims.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/plan.h"
#include "world/tasks/reservations.h"
#include "world/tick/search_queue.h"

// Nobody else is served meanwhile, so a second choice fails only if the agent's own hooks have
// changed what it may claim.
enum { MOST_CHOICES = 3 };

// Returns a target that another has taken, after giving up what counted on it; or 0.
static cw_handle try_to_grant_on(cw_worker *worker, uint32_t channel) {
    cw_handle target = 0;
    const cw_action *starting = cw_waiting_action(worker, channel, &target);
    cw_handle lost = cw_reserve(worker, starting, target);
    if (!lost) {
        cw_plan_announce(worker);
    }
    if (starting && lost) {
        cw_action_cancel(worker, channel);
    } else if (starting) {
        cw_action_begin_claimed(worker, channel);
    }
    bool lost_its_own = starting && lost == target && worker->block->channels &&
                        !cw_has_channel(cw_plan_channels(worker->block, worker->lane), channel);
    if (lost && !lost_its_own && worker->block->goal_states && cw_goal_state_of(worker)->plan) {
        cw_plan_abandon(worker);
        cw_goal_state_of(worker)->flags |= CW_GOAL_FLAG_FORCED;
    }
    cw_claims_review(worker->world, worker->scope.self);
    return lost;
}

static cw_handle try_to_grant(cw_worker *worker) {
    cw_handle lost = 0;
    CW_EACH_CHANNEL (channel, worker->block) {
        cw_handle lost_here = try_to_grant_on(worker, channel);
        lost = lost ? lost : lost_here;
    }
    return lost;
}

static void choose_again(cw_worker *worker, cw_handle lost) {
    cw_claims_update_indexes(worker->world);
    cw_set_lane(&worker->block->checked, worker->lane, false);
    size_t requests = worker->searches.count;
    worker->world->claims.racing = !cw_living(worker->world, worker->scope.self)->holders;
    worker->lost_target = lost;
    cw_tasks_resume(worker);
    worker->lost_target = 0;
    cw_search_at_once(worker, requests);
    worker->world->claims.racing = false;
}

void cw_grant_claims(cw_worker *worker) {
    if (cw_living(worker->world, worker->scope.self)->holders) {
        cw_claims_forget_full(worker->world); // its hooks may change how many it has room for
    }
    cw_handle lost = try_to_grant(worker);
    if (!lost) {
        return;
    }
    for (uint32_t choices = 0; lost && choices < MOST_CHOICES; choices++) {
        choose_again(worker, lost);
        lost = try_to_grant(worker);
    }
    if (lost || worker->block->channels || !cw_is_acting(worker, CW_MAIN_CHANNEL)) {
        cw_wake(worker->block, worker->lane);
    }
}
