#include "world/tick/think.h"

#include "world/eval/messages.h"
#include "world/eval/statements.h"
#include "world/motion/movement.h"
#include "world/pass/prefetch.h"
#include "world/pass/think_tiers.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/planner.h"
#include "world/tick/think_filter.h"

// A batch costs about as much for one lane as for all.
enum { FEWEST_IN_A_BATCH = 6 };

static bool is_worth_a_batch(const cw_mind *mind, cw_lanes lanes) {
    return __builtin_popcountll(lanes) >= FEWEST_IN_A_BATCH && !mind->world->options.scalar;
}

static void end_expired(cw_mind *mind) {
    cw_block *block = mind->block;
    mind->stage = CW_STAGE_ADVANCE;
    CW_EACH_LANE (lane, block->expired) {
        cw_mind_focus(mind, lane);
        cw_action_end(mind, cw_deadline_result(block, lane));
    }
    block->expired = 0;
    mind->stage = CW_STAGE_THINK;
}

// Those of `lanes` for which a sensor with a period of its own is due.
static cw_lanes due_lanes(cw_mind *mind, const cw_sensor *sensor, cw_ticks *ran, cw_lanes lanes) {
    int64_t latest = mind->world->tick - cw_ticks_of(mind->world, sensor->every);
    cw_lanes due = 0;
    CW_EACH_LANE (lane, lanes) {
        due |= (cw_lanes)(ran->lane[lane] <= latest || ran->lane[lane] == CW_NOT_YET) << lane;
        if (ran->lane[lane] == CW_NOT_YET) {
            ran->lane[lane] = mind->block->thoughts->thought.lane[lane];
        }
    }
    return due;
}

static void stamp(cw_ticks *ticks, cw_lanes lanes, int64_t now) {
    if (!~lanes) {
#pragma GCC unroll 64
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            ticks->lane[lane] = now;
        }
        return;
    }
    CW_EACH_LANE (lane, lanes) {
        ticks->lane[lane] = now;
    }
}

// The seconds since the ticks if they are all one, as they mostly are, and otherwise 0.
static double common_seconds(const cw_mind *mind, const cw_ticks *ticks) {
    bool alike = !memcmp(ticks->lane, ticks->lane + 1, sizeof *ticks - sizeof ticks->lane[0]);
    return alike ? cw_seconds_since(mind->world, ticks->lane[0]) : 0;
}

static void run_sensor(cw_mind *mind, uint32_t index, cw_lanes lanes) {
    const cw_sensor *sensor = &mind->brain->sensors[index];
    uint32_t timer = mind->table->sensor_timers[index];
    cw_ticks *ran = timer == CW_NONE ? NULL : &mind->block->timers[timer];
    lanes = ran ? due_lanes(mind, sensor, ran, lanes) : lanes;
    mind->last_ran = ran ? ran : &mind->block->thoughts->thought;
    if (is_worth_a_batch(mind, lanes)) {
        mind->batch.common_dt = common_seconds(mind, mind->last_ran);
        cw_run_statements_on(mind, sensor->body, lanes);
        mind->batch.common_dt = 0;
    } else {
        CW_EACH_LANE (lane, lanes) {
            cw_mind_focus(mind, lane);
            cw_run_statements(mind, sensor->body);
        }
    }
    if (ran) {
        stamp(ran, lanes, mind->world->tick);
    }
}

bool cw_needs_regular_thinks(const cw_mind *mind) {
    const cw_brain *brain = mind->brain;
    if (brain->sensor_count || (mind->table->paced && cw_mind_in(mind, mind->block->pace->owed)) ||
        (mind->block->pursuits && cw_pursuit_of(mind)->sought_goal != CW_UNSET)) {
        return true;
    }
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        uint32_t task = brain->roots.items[root];
        uint32_t index = brain->tasks[task].index;
        bool idle = false;
        if (brain->tasks[task].kind == CW_TASK_PLANNER) {
            idle = cw_planner_is_asleep(mind, index);
        } else if (brain->tasks[task].kind == CW_TASK_MACHINE) {
            idle = brain->machines[index].per_tick &&
                   cw_task_beneath(mind->block, mind->lane, task) == CW_NONE;
        }
        if (!idle) {
            return true;
        }
    }
    return false;
}

static bool has_something_to_settle(cw_mind *mind) {
    const cw_block *block = mind->block;
    return (block->actions && block->actions->outcome[mind->lane]) ||
           (block->pursuits && cw_goal_is_settling(mind));
}

// All of a think that follows the sensors.
static void decide(cw_mind *mind) {
    if (cw_mind_in(mind, mind->block->noted)) {
        cw_notes_expire(mind);
        cw_messages_receive(mind);
    }
    if (mind->table->has_upkeep && !cw_action_upkeep(mind)) {
        return;
    }
    if (has_something_to_settle(mind)) {
        cw_task_settle(mind, mind->table->acting_root);
    }
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        cw_task_update(mind, mind->brain->roots.items[root]);
    }
    cw_set_lane(&mind->block->awake, mind->lane, cw_needs_regular_thinks(mind));
}

static void count_visits(cw_mind *mind, cw_lanes lanes) {
    for (uint32_t index = 0; index < mind->brain->machine_count; index++) {
        cw_machine_columns *columns = &mind->block->machines[index];
        cw_lanes visited = mind->brain->machines[index].per_tick ? columns->turn & lanes : lanes;
        columns->visits += (uint64_t)__builtin_popcountll(visited & columns->active);
        columns->turn = 0;
    }
    mind->counters.thinks += (uint64_t)__builtin_popcountll(lanes);
}

// A suspended agent's machines still take events, so that none piles up and one can free it.
static void receive_while_suspended(cw_mind *mind, cw_lanes woken) {
    mind->last_ran = &mind->block->thoughts->thought;
    CW_EACH_LANE (lane, woken & mind->block->noted & cw_suspended(mind->block)) {
        cw_arena_reset(&mind->scratch);
        cw_mind_focus(mind, lane);
        cw_notes_expire(mind);
        cw_messages_receive(mind);
    }
}

void cw_think_block(cw_mind *mind, cw_block *block) {
    if (block->table->all_private) {
        cw_deadlines_check(mind, block);
    }
    cw_lanes woken = block->woken;
    cw_lanes lanes = cw_regular_thinkers(block) | woken;
    block->woken = 0;
    if (!lanes) {
        return;
    }
    cw_mind_open(mind, block);
    cw_prefetch_rows(block, woken);
    end_expired(mind);
    if (block->table->paced) {
        receive_while_suspended(mind, woken);
        lanes = cw_tiers_admit(mind, &woken);
    }
    if (!lanes) {
        count_visits(mind, 0); // which passes over clockworks' turns
        return;
    }
    cw_prefetch_thinkers(&mind->batch, mind->next_block);
    for (uint32_t sensor = 0; sensor < mind->brain->sensor_count; sensor++) {
        run_sensor(mind, sensor, lanes);
    }
    mind->last_ran = &block->thoughts->thought;
    cw_prefetch_deadlines(mind->next_block);
    // Most thinks change nothing. The screen proves that of many lanes at once, and leaves the
    // rest to the scalar path, which alone defines what a think does.
    cw_lanes routine = lanes & ~woken & ~block->noted;
    mind->memo.wanted = lanes & ~routine;
    cw_lanes quiet = is_worth_a_batch(mind, routine) ? cw_screen(mind, routine) : 0;
    cw_prefetch_plans(mind->next_block);
    block->checked &= ~(lanes & ~quiet);
    cw_prefetch_rows(block, routine & ~quiet);
    CW_EACH_LANE (lane, lanes & ~quiet) {
        cw_arena_reset(&mind->scratch);
        cw_mind_focus(mind, lane);
        decide(mind);
    }
    mind->memo.scorer = NULL;
    while (quiet && mind->batch.ahead < mind->batch.ahead_end) {
        cw_batch_look_ahead(&mind->batch);
    }
    stamp(&block->thoughts->thought, lanes, mind->world->tick);
    count_visits(mind, lanes);
}
