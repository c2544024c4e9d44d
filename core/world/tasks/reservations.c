#include "world/tasks/reservations.h"

#include "world/eval/deferred.h"
#include "world/store/agent/plan_record.h"
#include "world/store/claims.h"

static cw_plan *plan_of(const cw_worker *worker) {
    return worker->table->claims && worker->block->goal_states ? cw_goal_state_of(worker)->plan
                                                               : NULL;
}

static bool is_lacking(const cw_worker *worker, cw_wanted_claim wanted) {
    return cw_slot_of(worker->world, wanted.target) &&
           !cw_claim_covers(worker->world, worker->scope.self, wanted.target,
                            cw_need_of(wanted.action));
}

bool cw_plan_lacks_claims(const cw_worker *worker) {
    cw_plan *plan = plan_of(worker);
    for (uint32_t step = plan ? plan->step : 0; plan && step < plan->count; step++) {
        if (is_lacking(worker, cw_claim_of_step(worker->brain, plan, step))) {
            return true;
        }
    }
    return false;
}

void cw_release_unneeded(cw_worker *worker) {
    if (worker->table->claims && cw_first_claim(worker->world, worker->scope.self)) {
        cw_defer(worker, CW_DEFER_RELEASE, worker->scope.self);
    }
}

cw_handle cw_reserve(cw_worker *worker, const cw_action *starting, cw_handle target) {
    cw_plan *plan = plan_of(worker);
    cw_wanted_claim *wanted = CW_NEW(&worker->scratch, cw_wanted_claim, plan ? plan->count + 1 : 1);
    uint32_t count = 0;
    if (starting && starting->claims) {
        wanted[count++] = (cw_wanted_claim){starting, target};
    }
    for (uint32_t step = plan ? plan->step : 0; plan && step < plan->count; step++) {
        wanted[count++] = cw_claim_of_step(worker->brain, plan, step);
    }
    for (uint32_t index = 0; index < count; index++) {
        if (is_lacking(worker, wanted[index]) &&
            !cw_claim_is_open(worker, wanted[index].action, wanted[index].target)) {
            return wanted[index].target;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        if (is_lacking(worker, wanted[index])) {
            cw_claim_take(worker->world, worker->scope.self, wanted[index].target,
                          cw_need_of(wanted[index].action));
        }
    }
    return 0;
}
