#include "world/tick/think_filter.h"

#include "base/maths.h"
#include "world/tasks/action.h"
#include "world/tasks/goal.h"

#include "world/tasks/plan_validity.h"
#include "world/tasks/planner.h"

#include "world/store/elapsed_time.h"

static cw_lanes filter_task(cw_worker *worker, uint32_t task, cw_lanes lanes);

// Takes from `*lanes` those that share the first one's entry in the column.
static cw_lanes take_alike(const uint16_t *column, cw_lanes *lanes, uint32_t *index) {
    *index = column[__builtin_ctzll(*lanes)];
    cw_lanes alike = cw_lanes_equal(column, *index) & *lanes;
    *lanes &= ~alike;
    return alike;
}

static cw_lanes filter_machine(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    const cw_machine *machine = &worker->brain->machines[index];
    const cw_machine_columns *columns = &worker->block->machines[index];
    uint32_t outer = worker->machine;
    worker->machine = index;
    cw_lanes quiet = 0;
    for (lanes &= columns->active; lanes;) {
        uint32_t state = 0;
        cw_lanes alike = take_alike(columns->state, &lanes, &state);
        if (!machine->per_tick) { // a clockwork wakes those whom it visits
            alike = machine->states[state].on_think.count
                        ? 0
                        : cw_machine_filter(machine, state, &worker->batch, alike);
        }
        quiet |= filter_task(worker, machine->states[state].run, alike);
    }
    worker->machine = outer;
    return quiet;
}

// Turns the seconds since each penalty was set into what is left of it.
CW_KERNEL void fade_lanes(const cw_option *option, const double *restrict amounts,
                          double *restrict seconds) {
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        seconds[lane] = cw_penalty_after(option, amounts[lane], seconds[lane]);
    }
}

CW_DISPATCH(fade, fade_lanes, (const cw_option *option, const double *amounts, double *seconds),
            (option, amounts, seconds))

static const cw_numbers *const *penalties_by_lane(cw_worker *worker, uint32_t index) {
    const cw_utility *utility = &worker->brain->utilities[index];
    const cw_numbers **penalties =
        CW_NEW(&worker->scratch, const cw_numbers *, utility->option_count);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        uint32_t place = worker->table->utilities[index].penalties[option];
        if (place == CW_NONE) {
            continue;
        }
        const cw_penalty_columns *columns = &worker->block->penalties[place];
        cw_numbers *now =
            cw_arena_take_aligned(&worker->scratch, sizeof *now, _Alignof(cw_numbers));
        cw_fading_seconds_by_lane(worker->world, &columns->since, now);
        fade(worker->batch.portable, &utility->options[option], columns->amount, now->lane);
        penalties[option] = now;
    }
    return penalties;
}

static cw_lanes filter_utility(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    const cw_utility_link *link = &worker->table->utilities[index];
    const cw_choice_columns *columns = &worker->block->choices[index];
    lanes &= columns->active;
    if (!lanes) {
        return 0;
    }
    cw_numbers seconds;
    cw_fading_seconds_by_lane(worker->world, &columns->started, &seconds);
    cw_batch_chooser chooser = {
        &worker->batch, columns->option, columns->score, &seconds, penalties_by_lane(worker, index),
        &worker->memo};
    lanes = cw_utility_filter(link->scorer, &chooser, lanes);
    if (link->runs_only_actions && !link->has_while) {
        return lanes & worker->block->running;
    }
    cw_lanes quiet = 0;
    while (lanes) {
        uint32_t number = 0;
        cw_lanes alike = take_alike(columns->option, &lanes, &number);
        const cw_option *option = &worker->brain->utilities[index].options[number];
        quiet |=
            filter_task(worker, option->run, cw_batch_holds(option->keeps, &worker->batch, alike));
    }
    return quiet;
}

// Targets lie anywhere in memory: ask for every lane's slot, its block and its fact, before reading
// any.
static void prefetch_targets(const cw_worker *worker, cw_lanes lanes) {
    const cw_slot *slots[CW_LANES];
    size_t count = 0;
    CW_EACH_LANE (lane, lanes) {
        cw_plan *plan = worker->block->goal_states[lane].plan;
        cw_handle target = plan ? cw_plan_targets(plan)[plan->step] : 0;
        if (target && (target & CW_SLOT_MASK) < worker->world->slots.count) {
            slots[count] = cw_living(worker->world, target);
            cw_prefetch(slots[count++]);
        }
    }
    for (size_t index = 0; index < count; index++) {
        cw_prefetch(slots[index]->block);
    }
    for (size_t index = 0; index < count; index++) {
        const cw_block *block = slots[index]->block;
        const cw_fact *fact = block ? block->table->watched : NULL;
        if (fact) {
            size_t place = (size_t)slots[index]->lane * cw_kind_size(fact->type.kind);
            cw_prefetch(block->view + fact->offset + place);
        }
    }
}

static bool is_plan_stable(const cw_worker *worker) {
    const cw_goal_state *goal_state = cw_goal_state_of(worker);
    return worker->table->stable_goals[goal_state->goal] &&
           goal_state->plan->count <= CW_LONGEST_STABLE_PLAN;
}

// The lanes whose goals, run directly or by a planner, would go on as they are.
static cw_lanes filter_goals(cw_worker *worker, cw_lanes lanes) {
    cw_block *block = worker->block;
    cw_lanes valid = cw_plans_still_valid(block);
    prefetch_targets(worker, lanes & ~valid);
    CW_EACH_LANE (lane, lanes & ~valid) {
        cw_worker_focus(worker, lane);
        bool continues = cw_goal_would_continue(worker);
        cw_set_lane(&lanes, lane, continues);
        cw_set_lane(&block->checked, lane, continues && is_plan_stable(worker));
    }
    cw_plans_still_valid(block); // which trusts none while a counter is near its bounds
    return lanes;
}

static cw_lanes filter_planner(cw_worker *worker, uint32_t planner, cw_lanes lanes) {
    cw_lanes continues = filter_goals(worker, lanes);
    CW_EACH_LANE (lane, lanes) {
        cw_arena_reset(&worker->scratch);
        cw_worker_focus(worker, lane);
        cw_set_lane(
            &lanes, lane,
            cw_planner_is_asleep(worker, planner) ||
                (cw_has_lane(continues, lane) && cw_planner_keeps_its_goal(worker, planner)));
    }
    return lanes;
}

static cw_lanes filter_task(cw_worker *worker, uint32_t task, cw_lanes lanes) {
    if (task == CW_NONE || !lanes) {
        return lanes;
    }
    const cw_task *entry = &worker->brain->tasks[task];
    switch (entry->kind) {
    case CW_TASK_ACTION:
        return lanes & worker->block->running;
    case CW_TASK_UTILITY:
        return filter_utility(worker, entry->index, lanes);
    case CW_TASK_MACHINE:
        return filter_machine(worker, entry->index, lanes);
    case CW_TASK_GOAL:
        return filter_goals(worker, lanes);
    default:
        return filter_planner(worker, entry->index, lanes);
    }
}

static cw_lanes filter_upkeep(cw_worker *worker, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes & worker->block->running) {
        const cw_action *action = &worker->brain->actions[worker->block->actions->action[lane]];
        if (action->on_think.count) {
            cw_set_lane(&lanes, lane, false);
        } else if (action->keeps || action->until) {
            cw_worker_focus(worker, lane);
            cw_action_aim(worker);
            cw_set_lane(&lanes, lane,
                        cw_worker_holds(worker, action->keeps) &&
                            !(action->until && cw_worker_holds(worker, action->until)));
        }
    }
    return lanes;
}

cw_lanes cw_think_filter(cw_worker *worker, cw_lanes lanes) {
    worker->read_only = true;
    worker->needs_write = 0;
    if (worker->table->has_upkeep) {
        lanes = filter_upkeep(worker, lanes);
    }
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        lanes = filter_task(worker, worker->brain->roots.items[root], lanes);
    }
    worker->read_only = false;
    return lanes & ~worker->needs_write;
}
