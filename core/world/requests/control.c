#include "world/api/control.h"

#include "base/maths.h"
#include "world/eval/messages.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/machine.h"
#include "world/tasks/planner.h"
#include "world/tick/search_queue.h"

static void finish_request(cw_mind *mind) {
    cw_wake(mind->block, mind->lane);
    cw_commit(mind);
}

bool cw_agent_report(cw_world *world, cw_handle agent, cw_run run, cw_result result) {
    const cw_slot *slot = cw_living(world, agent);
    if (!cw_has_lane(slot->block->running, slot->lane)) {
        return false;
    }
    cw_run running = cw_run_of(slot->block, slot->lane);
    if (running.epoch != run.epoch || running.agent != run.agent || running.number != run.number) {
        return false;
    }
    cw_mind *mind = cw_mind_for_request(world, agent);
    cw_action_end(mind, result);
    cw_nudge(mind->block, mind->lane);
    cw_commit(mind);
    return true;
}

void cw_agent_deliver(cw_world *world, cw_handle agent, uint32_t event, const cw_value *fields) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    cw_message_deliver(mind, event, fields);
    finish_request(mind);
}

// Whether the task is running, or would be once the machines above it had entered `initial`.
static bool is_selected(const cw_mind *mind, uint32_t task, uint32_t wanted) {
    while (task != CW_NONE && task != wanted) {
        const cw_task *entry = &mind->brain->tasks[task];
        if (entry->kind == CW_TASK_MACHINE &&
            !cw_mind_in(mind, mind->block->machines[entry->index].active)) {
            const cw_machine *machine = &mind->brain->machines[entry->index];
            task = machine->states[machine->initial].run;
        } else {
            task = cw_task_beneath(mind->block, mind->lane, task);
        }
    }
    return task == wanted;
}

static uint32_t root_above(const cw_mind *mind, uint32_t task) {
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        if (is_selected(mind, mind->brain->roots.items[root], task)) {
            return mind->brain->roots.items[root];
        }
    }
    return CW_NONE;
}

bool cw_agent_transition(cw_world *world, cw_handle agent, uint32_t machine, uint32_t state,
                         cw_error *error) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    const cw_machine *declared = &mind->brain->machines[machine];
    uint32_t root = root_above(mind, declared->task);
    if (root == CW_NONE) {
        return cw_fail(error, CW_WRONG_STATE,
                       "machine '%s' is not running: no state or option "
                       "that runs it is selected",
                       declared->name);
    }
    uint32_t current = cw_widen(mind->block->machines[machine].state[mind->lane]);
    const cw_state *from = &declared->states[current == CW_NONE ? declared->initial : current];
    if (state == CW_NONE && from->next == CW_NONE) {
        return cw_fail(error, CW_WRONG_STATE, "state '%s' has no 'next', so 'to' is needed",
                       from->name);
    }
    cw_task_deliver(mind, root, CW_NONE);
    if (cw_mind_in(mind, mind->block->machines[machine].active)) {
        cw_states_force(mind, machine, state);
    }
    finish_request(mind);
    return true;
}

// Forgets what is known of goals without a plan, and has the next think search again.
static void demand_new_plan(cw_mind *mind) {
    cw_notes_remove(mind, CW_NOTE_NO_PLAN, CW_NONE, CW_NONE);
    if (mind->block->pursuits) {
        cw_pursuit_of(mind)->flags |= CW_PURSUIT_FORCED;
        cw_search_withdraw(mind);
    }
}

void cw_agent_activate(cw_world *world, cw_handle agent) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    if (mind->block->pursuits && !(cw_pursuit_of(mind)->flags & CW_PURSUIT_ACTIVATED)) {
        cw_pursuit_of(mind)->flags |= CW_PURSUIT_ACTIVATED;
        cw_notes_remove(mind, CW_NOTE_NO_PLAN, CW_NONE, CW_NONE);
    }
    finish_request(mind);
}

void cw_agent_update_goals(cw_world *world, cw_handle agent) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    cw_priorities_read(mind);
    finish_request(mind);
}

void cw_agent_replan(cw_world *world, cw_handle agent) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    demand_new_plan(mind);
    finish_request(mind);
}

static void add_override(cw_mind *mind, cw_override kind, uint32_t subject) {
    if (kind == CW_FORCE_GOAL) {
        cw_notes_remove(mind, CW_FORCE_GOAL, CW_NONE, CW_NONE);
    }
    cw_note_put(mind, kind, subject, 0);
    if (kind == CW_DISABLE_ACTION && cw_running_action(mind) == &mind->brain->actions[subject]) {
        cw_action_end(mind, CW_CANCELLED);
    }
    // A plan that counts on the action is no longer one to fall back on.
    if (kind == CW_DISABLE_ACTION && mind->block->pursuits) {
        cw_plan_drop(mind->world, cw_pursuit_of(mind));
    }
}

void cw_agent_override(cw_world *world, cw_handle agent, cw_override kind, uint32_t subject,
                       bool on) {
    if (cw_agent_has_override(world, agent, kind, subject) == on) {
        return;
    }
    cw_mind *mind = cw_mind_for_request(world, agent);
    if (on) {
        add_override(mind, kind, subject);
    } else {
        cw_notes_remove(mind, kind, subject, CW_NONE);
    }
    demand_new_plan(mind);
    finish_request(mind);
}

bool cw_agent_has_override(const cw_world *world, cw_handle agent, cw_override kind,
                           uint32_t subject) {
    const cw_slot *slot = cw_living(world, agent);
    return cw_note_search(slot->block, slot->lane, kind, subject, CW_NONE) != NULL;
}

// Lasting amounts add up in one note, so that a game which biases at every frame piles up nothing.
static cw_note *lasting_bias(const cw_mind *mind, uint32_t utility, uint32_t option) {
    uint32_t count = 0;
    cw_note *notes = cw_notes_of(mind, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (notes[index].kind == CW_NOTE_BIAS && notes[index].subject == utility &&
            notes[index].detail == option && notes[index].bias.seconds == 0) {
            return &notes[index];
        }
    }
    return NULL;
}

// At the limit, the note of the fading bias with the least left of it, emptied; otherwise NULL.
static cw_note *bias_to_replace(cw_mind *mind) {
    cw_notes_expire(mind);
    uint32_t count = 0;
    uint32_t fading = 0;
    cw_note *notes = cw_notes_of(mind, &count);
    cw_note *weakest = NULL;
    double least = INFINITY;
    for (uint32_t index = 0; index < count; index++) {
        cw_note *note = &notes[index];
        if (note->kind == CW_NOTE_BIAS && note->bias.seconds > 0) {
            double left = fabs(cw_bias_left(mind->world, note));
            weakest = left < least ? note : weakest;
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
    cw_mind *mind = cw_mind_for_request(world, agent);
    cw_note *note = seconds > 0 ? bias_to_replace(mind) : lasting_bias(mind, utility, option);
    note = note ? note : cw_note_add(mind->block, mind->lane, CW_NOTE_BIAS, utility, option);
    note->subject = (uint16_t)utility;
    note->detail = option;
    note->tick = world->tick;
    note->bias.amount = cw_saturate(note->bias.amount + amount);
    note->bias.seconds = seconds > 0 ? seconds : 0;
    finish_request(mind);
}

void cw_agent_clear_bias(cw_world *world, cw_handle agent, uint32_t utility, uint32_t option) {
    cw_mind *mind = cw_mind_for_request(world, agent);
    cw_notes_remove(mind, CW_NOTE_BIAS, utility, option);
    finish_request(mind);
}
