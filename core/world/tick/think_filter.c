#include "world/tick/think_filter.h"

#include "base/maths.h"
#include "world/tasks/action.h"
#include "world/tasks/goal.h"

#include "world/tasks/plan_validity.h"
#include "world/tasks/planner.h"

#include "world/store/elapsed_time.h"

static cw_lanes screen_task(cw_mind *mind, uint32_t task, cw_lanes lanes);

// Takes from `*lanes` those that share the first one's entry in the column.
static cw_lanes take_alike(const uint16_t *column, cw_lanes *lanes, uint32_t *index) {
    *index = column[__builtin_ctzll(*lanes)];
    cw_lanes alike = cw_lanes_equal(column, *index) & *lanes;
    *lanes &= ~alike;
    return alike;
}

static cw_lanes screen_machine(cw_mind *mind, uint32_t index, cw_lanes lanes) {
    const cw_machine *machine = &mind->brain->machines[index];
    const cw_machine_columns *columns = &mind->block->machines[index];
    uint32_t outer = mind->machine;
    mind->machine = index;
    cw_lanes quiet = 0;
    for (lanes &= columns->active; lanes;) {
        uint32_t state = 0;
        cw_lanes alike = take_alike(columns->state, &lanes, &state);
        if (!machine->per_tick) { // a clockwork wakes those whom it visits
            alike = machine->states[state].on_think.count
                        ? 0
                        : cw_machine_screen(machine, state, &mind->batch, alike);
        }
        quiet |= screen_task(mind, machine->states[state].run, alike);
    }
    mind->machine = outer;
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

static const cw_numbers *const *penalties_by_lane(cw_mind *mind, uint32_t index) {
    const cw_utility *utility = &mind->brain->utilities[index];
    const cw_numbers **penalties =
        CW_NEW(&mind->scratch, const cw_numbers *, utility->option_count);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        uint32_t place = mind->table->utilities[index].penalties[option];
        if (place == CW_NONE) {
            continue;
        }
        const cw_penalty_columns *columns = &mind->block->penalties[place];
        cw_numbers *now = cw_arena_take_aligned(&mind->scratch, sizeof *now, _Alignof(cw_numbers));
        cw_fading_seconds_by_lane(mind->world, &columns->since, now);
        fade(mind->batch.portable, &utility->options[option], columns->amount, now->lane);
        penalties[option] = now;
    }
    return penalties;
}

static cw_lanes screen_utility(cw_mind *mind, uint32_t index, cw_lanes lanes) {
    const cw_utility_link *link = &mind->table->utilities[index];
    const cw_choice_columns *columns = &mind->block->choices[index];
    lanes &= columns->active;
    if (!lanes) {
        return 0;
    }
    cw_numbers seconds;
    cw_fading_seconds_by_lane(mind->world, &columns->started, &seconds);
    cw_batch_chooser chooser = {
        &mind->batch, columns->option, columns->score, &seconds, penalties_by_lane(mind, index),
        &mind->memo};
    lanes = cw_utility_screen(link->scorer, &chooser, lanes);
    if (link->runs_only_actions && !link->has_while) {
        return lanes & mind->block->running;
    }
    cw_lanes quiet = 0;
    while (lanes) {
        uint32_t number = 0;
        cw_lanes alike = take_alike(columns->option, &lanes, &number);
        const cw_option *option = &mind->brain->utilities[index].options[number];
        quiet |= screen_task(mind, option->run, cw_batch_holds(option->keeps, &mind->batch, alike));
    }
    return quiet;
}

// Targets lie anywhere in memory: ask for every lane's slot, its block and its fact, before reading
// any.
static void prefetch_targets(const cw_mind *mind, cw_lanes lanes) {
    const cw_slot *slots[CW_LANES];
    size_t count = 0;
    CW_EACH_LANE (lane, lanes) {
        cw_plan *plan = mind->block->pursuits[lane].plan;
        cw_handle target = plan ? cw_plan_targets(plan)[plan->step] : 0;
        if (target && (target & CW_SLOT_MASK) < mind->world->slots.count) {
            slots[count] = cw_living(mind->world, target);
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

static bool can_be_trusted(const cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    return mind->table->calm_goals[pursuit->goal] &&
           pursuit->plan->count <= CW_LONGEST_TRUSTED_PLAN;
}

// The lanes whose goals, run directly or by a planner, would go on as they are.
static cw_lanes screen_goals(cw_mind *mind, cw_lanes lanes) {
    cw_block *block = mind->block;
    cw_lanes trusted = cw_inputs_unchanged(block);
    prefetch_targets(mind, lanes & ~trusted);
    CW_EACH_LANE (lane, lanes & ~trusted) {
        cw_mind_focus(mind, lane);
        bool steady = cw_goal_is_steady(mind);
        cw_set_lane(&lanes, lane, steady);
        cw_set_lane(&block->checked, lane, steady && can_be_trusted(mind));
    }
    cw_inputs_unchanged(block); // which trusts none while a counter is near its bounds
    return lanes;
}

static cw_lanes screen_planner(cw_mind *mind, uint32_t planner, cw_lanes lanes) {
    cw_lanes steady = screen_goals(mind, lanes);
    CW_EACH_LANE (lane, lanes) {
        cw_arena_reset(&mind->scratch);
        cw_mind_focus(mind, lane);
        cw_set_lane(&lanes, lane,
                    cw_planner_is_asleep(mind, planner) ||
                        (cw_has_lane(steady, lane) && cw_planner_keeps_its_goal(mind, planner)));
    }
    return lanes;
}

static cw_lanes screen_task(cw_mind *mind, uint32_t task, cw_lanes lanes) {
    if (task == CW_NONE || !lanes) {
        return lanes;
    }
    const cw_task *entry = &mind->brain->tasks[task];
    switch (entry->kind) {
    case CW_TASK_ACTION:
        return lanes & mind->block->running;
    case CW_TASK_UTILITY:
        return screen_utility(mind, entry->index, lanes);
    case CW_TASK_MACHINE:
        return screen_machine(mind, entry->index, lanes);
    case CW_TASK_GOAL:
        return screen_goals(mind, lanes);
    default:
        return screen_planner(mind, entry->index, lanes);
    }
}

static cw_lanes screen_upkeep(cw_mind *mind, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes & mind->block->running) {
        const cw_action *action = &mind->brain->actions[mind->block->actions->action[lane]];
        if (action->on_think.count) {
            cw_set_lane(&lanes, lane, false);
        } else if (action->keeps || action->until) {
            cw_mind_focus(mind, lane);
            cw_action_aim(mind);
            cw_set_lane(&lanes, lane,
                        cw_mind_holds(mind, action->keeps) &&
                            !(action->until && cw_mind_holds(mind, action->until)));
        }
    }
    return lanes;
}

cw_lanes cw_screen(cw_mind *mind, cw_lanes lanes) {
    mind->only_looking = true;
    mind->spoiled = 0;
    if (mind->table->has_upkeep) {
        lanes = screen_upkeep(mind, lanes);
    }
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        lanes = screen_task(mind, mind->brain->roots.items[root], lanes);
    }
    mind->only_looking = false;
    return lanes & ~mind->spoiled;
}
