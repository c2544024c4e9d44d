#include "world/api/control.h"

#include "base/maths.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/inbox.h"
#include "world/tasks/machine.h"
#include "world/tasks/planner.h"
#include "world/tasks/search_request.h"
#include "world/tick/commit.h"

static void finish_request(cw_worker *worker) {
    cw_wake(worker->block, worker->lane);
    cw_commit(worker);
}

bool cw_agent_report(cw_world *world, cw_handle agent, cw_run run, cw_result result) {
    const cw_slot *slot = cw_living(world, agent);
    uint32_t channel = cw_channel_of_run(slot->block, slot->lane, run.number);
    if (channel == CW_NONE) {
        return false;
    }
    cw_run running = cw_run_of(slot->block, slot->lane, channel);
    if (running.epoch != run.epoch || running.agent != run.agent) {
        return false;
    }
    cw_worker *worker = cw_worker_for_request(world, agent);
    cw_action_end(worker, channel, result);
    cw_schedule_think(worker->block, worker->lane);
    cw_commit(worker);
    return true;
}

static bool knows_epoch(const cw_world *world, uint64_t epoch) {
    for (size_t i = world->epochs.count; i-- > 0;) {
        if (world->epochs.items[i] == epoch) {
            return true;
        }
    }
    return false;
}

cw_run_status cw_agent_run_status(const cw_world *world, cw_handle agent, cw_run run) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_block *block = slot->block;
    if (run.agent != block->serial[slot->lane] || !knows_epoch(world, run.epoch)) {
        return CW_RUN_FOREIGN;
    }
    if (run.number > block->runs[slot->lane]) {
        return CW_RUN_FUTURE;
    }
    bool open = run.number == block->runs[slot->lane] && cw_has_lane(block->running, slot->lane);
    return open ? CW_RUN_OPEN : CW_RUN_ENDED;
}

void cw_agent_deliver(cw_world *world, cw_handle agent, uint32_t event, const cw_value *fields) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    cw_message_deliver(worker, event, fields);
    finish_request(worker);
}

// Whether the task is running, or would be once the machines above it had entered `initial`.
static bool is_selected(const cw_worker *worker, uint32_t task, uint32_t wanted) {
    if (task == CW_NONE || task == wanted) {
        return task == wanted;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    if (entry->kind == CW_TASK_MACHINE &&
        !cw_worker_in(worker, worker->block->machines[entry->index].active)) {
        uint32_t first = cw_first_state(worker->block, worker->lane, entry->index);
        return is_selected(worker, entry->branches.items[first], wanted);
    }
    CW_EACH_RUNNING_BRANCH (branch, worker->block, worker->lane, task) {
        if (is_selected(worker, entry->branches.items[branch], wanted)) {
            return true;
        }
    }
    return false;
}

static uint32_t root_above(const cw_worker *worker, uint32_t task) {
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        if (is_selected(worker, worker->brain->roots.items[root], task)) {
            return worker->brain->roots.items[root];
        }
    }
    return CW_NONE;
}

bool cw_agent_transition(cw_world *world, cw_handle agent, uint32_t machine, uint32_t state,
                         cw_error *error) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    const cw_machine *declared = &worker->brain->machines[machine];
    uint32_t root = root_above(worker, declared->task);
    if (root == CW_NONE) {
        return cw_fail(error, CW_WRONG_STATE,
                       "machine '%s' is not running: no state or option "
                       "that runs it is selected",
                       declared->name);
    }
    uint32_t current = cw_widen(worker->block->machines[machine].state[worker->lane]);
    current = current == CW_NONE ? cw_first_state(worker->block, worker->lane, machine) : current;
    const cw_state *from = &declared->states[current];
    if (state == CW_NONE && from->next == CW_NONE) {
        return cw_fail(error, CW_WRONG_STATE, "state '%s' has no 'next', so 'to' is needed",
                       from->name);
    }
    cw_task_deliver(worker, root, CW_NONE);
    if (cw_worker_in(worker, worker->block->machines[machine].active)) {
        cw_states_force(worker, machine, state);
    }
    finish_request(worker);
    return true;
}

static void enter_states(cw_worker *worker, uint32_t task, uint32_t *states) {
    while (task != CW_NONE && worker->brain->tasks[task].kind == CW_TASK_MACHINE) {
        uint32_t machine = worker->brain->tasks[task].index;
        if (states[machine] == CW_NONE) {
            return;
        }
        cw_states_force(worker, machine, states[machine]);
        states[machine] = CW_NONE;
        task = cw_task_beneath(worker->block, worker->lane, task);
    }
}

void cw_agent_enter_states(cw_world *world, cw_handle agent, uint32_t *states) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        enter_states(worker, worker->brain->roots.items[root], states);
    }
    finish_request(worker);
}

// Forgets what is known of goals without a plan, and has the next think search again.
static void demand_new_plan(cw_worker *worker) {
    cw_sparse_remove(worker, CW_SPARSE_NO_PLAN, CW_NONE, CW_NONE);
    if (worker->block->goal_states) {
        cw_goal_state_of(worker)->flags |= CW_GOAL_FLAG_FORCED;
        cw_search_withdraw(worker);
    }
}

void cw_agent_activate(cw_world *world, cw_handle agent) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    if (worker->block->goal_states && !(cw_goal_state_of(worker)->flags & CW_GOAL_FLAG_ACTIVATED)) {
        cw_goal_state_of(worker)->flags |= CW_GOAL_FLAG_ACTIVATED;
        cw_sparse_remove(worker, CW_SPARSE_NO_PLAN, CW_NONE, CW_NONE);
    }
    finish_request(worker);
}

void cw_agent_update_goals(cw_world *world, cw_handle agent) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    cw_priorities_read(worker);
    finish_request(worker);
}

void cw_agent_replan(cw_world *world, cw_handle agent) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    demand_new_plan(worker);
    finish_request(worker);
}

static void add_override(cw_worker *worker, cw_override kind, uint32_t subject) {
    if (kind == CW_FORCE_GOAL) {
        cw_sparse_remove(worker, CW_FORCE_GOAL, CW_NONE, CW_NONE);
    }
    cw_sparse_put(worker, kind, subject, 0);
    const cw_action *disabled = kind == CW_DISABLE_ACTION ? &worker->brain->actions[subject] : NULL;
    const cw_action *running = disabled ? cw_running_action(worker, disabled->channel) : NULL;
    if (running && running->declared == subject) {
        cw_action_end(worker, disabled->channel, CW_CANCELLED);
    }
    // A plan that counts on the action is no longer one to fall back on.
    if (kind == CW_DISABLE_ACTION && worker->block->goal_states) {
        cw_plan_abandon(worker);
    }
}

void cw_agent_override(cw_world *world, cw_handle agent, cw_override kind, uint32_t subject,
                       bool on) {
    if (cw_agent_has_override(world, agent, kind, subject) == on) {
        return;
    }
    cw_worker *worker = cw_worker_for_request(world, agent);
    if (on) {
        add_override(worker, kind, subject);
    } else {
        cw_sparse_remove(worker, kind, subject, CW_NONE);
    }
    demand_new_plan(worker);
    finish_request(worker);
}

bool cw_agent_has_override(const cw_world *world, cw_handle agent, cw_override kind,
                           uint32_t subject) {
    const cw_slot *slot = cw_living(world, agent);
    return cw_sparse_search(slot->block, slot->lane, kind, subject, CW_NONE) != NULL;
}

// Lasting amounts add up in one item, so that a game which biases at every frame piles up nothing.
static cw_sparse_item *lasting_bias(const cw_worker *worker, uint32_t utility, uint32_t option) {
    uint32_t count = 0;
    cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (sparse[index].kind == CW_SPARSE_BIAS && sparse[index].subject == utility &&
            sparse[index].detail == option && sparse[index].bias.seconds == 0) {
            return &sparse[index];
        }
    }
    return NULL;
}

// At the limit, the item of the fading bias with the least left of it, emptied; otherwise NULL.
static cw_sparse_item *bias_to_replace(cw_worker *worker) {
    cw_sparse_expire(worker);
    uint32_t count = 0;
    uint32_t fading = 0;
    cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    cw_sparse_item *weakest = NULL;
    double least = INFINITY;
    for (uint32_t index = 0; index < count; index++) {
        cw_sparse_item *item = &sparse[index];
        if (item->kind == CW_SPARSE_BIAS && item->bias.seconds > 0) {
            double left = fabs(cw_bias_left(worker->world, item));
            weakest = left < least ? item : weakest;
            least = left < least ? left : least;
            fading++;
        }
    }
    if (fading < CW_MOST_FADING_BIASES || !weakest) {
        return NULL;
    }
    weakest->bias.amount = 0;
    return weakest;
}

void cw_agent_bias(cw_world *world, cw_handle agent, uint32_t utility, uint32_t option,
                   double amount, double seconds) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    cw_sparse_item *item =
        seconds > 0 ? bias_to_replace(worker) : lasting_bias(worker, utility, option);
    item =
        item ? item : cw_sparse_add(worker->block, worker->lane, CW_SPARSE_BIAS, utility, option);
    item->subject = (uint16_t)utility;
    item->detail = option;
    item->tick = world->tick;
    item->bias.amount = cw_saturate(item->bias.amount + amount);
    item->bias.seconds = seconds > 0 ? seconds : 0;
    finish_request(worker);
}

void cw_agent_clear_bias(cw_world *world, cw_handle agent, uint32_t utility, uint32_t option) {
    cw_worker *worker = cw_worker_for_request(world, agent);
    cw_sparse_remove(worker, CW_SPARSE_BIAS, utility, option);
    finish_request(worker);
}
