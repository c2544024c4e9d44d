#include "world/tick/think.h"

#include "world/eval/statements.h"
#include "world/motion/movement.h"
#include "world/pass/prefetch.h"
#include "world/pass/think_tiers.h"
#include "world/store/sparse_state.h"
#include "world/store/trees/alarms.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tasks/inbox.h"
#include "world/tick/think_filter.h"

// A batch costs about as much for one lane as for all.
enum { FEWEST_IN_A_BATCH = 6 };

static bool is_worth_a_batch(const cw_worker *worker, cw_lanes lanes) {
    return __builtin_popcountll(lanes) >= FEWEST_IN_A_BATCH && !worker->world->options.scalar;
}

static void end_expired(cw_worker *worker) {
    cw_block *block = worker->block;
    worker->stage = CW_STAGE_ADVANCE;
    CW_EACH_CHANNEL (channel, block) {
        CW_EACH_LANE (lane, cw_lanes_on(block, channel)->expired) {
            cw_worker_focus(worker, lane);
            cw_action_end(worker, channel, cw_deadline_result(block, lane, channel));
        }
        cw_lanes_on(block, channel)->expired = 0;
    }
    worker->stage = CW_STAGE_THINK;
}

// Those of `lanes` for which a sensor with a period of its own is due.
static cw_lanes due_lanes(cw_worker *worker, const cw_sensor *sensor, cw_ticks *ran,
                          cw_lanes lanes) {
    int64_t latest = worker->world->tick - cw_ticks_of(worker->world, sensor->every);
    cw_lanes due = 0;
    CW_EACH_LANE (lane, lanes) {
        due |= (cw_lanes)(ran->lane[lane] <= latest || ran->lane[lane] == CW_NOT_YET) << lane;
        if (ran->lane[lane] == CW_NOT_YET) {
            ran->lane[lane] = worker->block->thoughts->thought.lane[lane];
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
static double common_seconds(const cw_worker *worker, const cw_ticks *ticks) {
    bool alike = !memcmp(ticks->lane, ticks->lane + 1, sizeof *ticks - sizeof ticks->lane[0]);
    return alike ? cw_seconds_since(worker->world, ticks->lane[0]) : 0;
}

static void run_sensor(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    const cw_sensor *sensor = &worker->brain->sensors[index];
    uint32_t timer = worker->table->sensor_timers[index];
    cw_ticks *ran = timer == CW_NONE ? NULL : &worker->block->timers[timer];
    lanes = ran ? due_lanes(worker, sensor, ran, lanes) : lanes;
    worker->last_ran = ran ? ran : &worker->block->thoughts->thought;
    if (is_worth_a_batch(worker, lanes)) {
        worker->batch.common_dt = common_seconds(worker, worker->last_ran);
        cw_run_statements_on(worker, sensor->body, lanes);
        worker->batch.common_dt = 0;
    } else {
        CW_EACH_LANE (lane, lanes) {
            cw_worker_focus(worker, lane);
            cw_run_statements(worker, sensor->body);
        }
    }
    if (ran) {
        stamp(ran, lanes, worker->world->tick);
    }
}

bool cw_needs_regular_thinks(const cw_worker *worker) {
    const cw_brain *brain = worker->brain;
    if (brain->sensor_count ||
        (worker->table->tiered && cw_worker_in(worker, worker->block->tiering->pending)) ||
        (worker->block->goal_states && cw_goal_state_of(worker)->sought_goal != CW_UNSET)) {
        return true;
    }
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        if (!cw_task_is_idle(worker, brain->roots.items[root])) {
            return true;
        }
    }
    return false;
}

static bool has_something_to_settle(cw_worker *worker) {
    const cw_block *block = worker->block;
    CW_EACH_CHANNEL (channel, block) {
        if (block->actions[channel].outcome[worker->lane]) {
            return true;
        }
    }
    return block->goal_states && cw_goal_is_settling(worker);
}

static void settle(cw_worker *worker) {
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        uint32_t task = worker->brain->roots.items[root];
        if (worker->brain->tasks[task].acts) {
            cw_task_settle(worker, task);
        }
    }
}

// All of a think that follows the sensors.
static void decide(cw_worker *worker) {
    if (cw_worker_in(worker, worker->block->has_sparse)) {
        cw_sparse_expire(worker);
        cw_messages_receive(worker);
    }
    if (worker->table->has_upkeep && !cw_action_upkeep(worker)) {
        return;
    }
    if (has_something_to_settle(worker)) {
        settle(worker);
    }
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        cw_task_update(worker, worker->brain->roots.items[root]);
    }
    if (worker->table->follows_targets) {
        cw_action_follow_targets(worker);
    }
    cw_set_lane(&worker->block->awake, worker->lane, cw_needs_regular_thinks(worker));
}

static void count_visits(cw_worker *worker, cw_lanes lanes) {
    for (uint32_t index = 0; index < worker->brain->machine_count; index++) {
        cw_machine_columns *columns = &worker->block->machines[index];
        cw_lanes visited = worker->brain->machines[index].per_tick ? columns->turn & lanes : lanes;
        columns->visits += (uint64_t)__builtin_popcountll(visited & columns->active);
        columns->turn = 0;
    }
    worker->counters.thinks += (uint64_t)__builtin_popcountll(lanes);
}

// A suspended agent's machines still take events, so that none piles up and one can free it.
static void receive_while_suspended(cw_worker *worker, cw_lanes woken) {
    worker->last_ran = &worker->block->thoughts->thought;
    CW_EACH_LANE (lane, woken & worker->block->has_sparse & cw_suspended(worker->block)) {
        cw_arena_reset(&worker->scratch);
        cw_worker_focus(worker, lane);
        cw_sparse_expire(worker);
        cw_messages_receive(worker);
    }
}

void cw_think_block(cw_worker *worker, cw_block *block) {
    if (block->table->all_private) {
        cw_deadlines_check(worker, block);
    }
    if (block->next_alarm <= worker->world->tick) {
        cw_alarms_ring(block);
    }
    cw_lanes woken = block->woken;
    cw_lanes lanes = cw_regular_thinkers(block) | woken;
    block->woken = 0;
    if (!lanes) {
        return;
    }
    cw_worker_open(worker, block);
    cw_prefetch_rows(block, woken);
    end_expired(worker);
    if (block->table->tiered) {
        receive_while_suspended(worker, woken);
        lanes = cw_tiers_admit(worker, &woken);
    }
    if (!lanes) {
        count_visits(worker, 0); // which passes over clockworks' turns
        return;
    }
    cw_prefetch_thinkers(&worker->batch, worker->next_block);
    for (uint32_t sensor = 0; sensor < worker->brain->sensor_count; sensor++) {
        run_sensor(worker, sensor, lanes);
    }
    worker->last_ran = &block->thoughts->thought;
    cw_prefetch_deadlines(worker->next_block);
    // Most thinks change nothing. The think filter proves that of many lanes at once, and leaves
    // the rest to the scalar path, which alone defines what a think does.
    cw_lanes routine = lanes & ~woken & ~block->has_sparse;
    worker->memo.wanted = lanes & ~routine;
    cw_lanes quiet = is_worth_a_batch(worker, routine) ? cw_think_filter(worker, routine) : 0;
    cw_prefetch_plans(worker->next_block);
    block->checked &= ~(lanes & ~quiet);
    cw_prefetch_rows(block, routine & ~quiet);
    CW_EACH_LANE (lane, lanes & ~quiet) {
        cw_arena_reset(&worker->scratch);
        cw_worker_focus(worker, lane);
        decide(worker);
    }
    worker->memo.scorer = NULL;
    if (quiet) {
        cw_batch_finish_looking_ahead(&worker->batch);
    }
    stamp(&block->thoughts->thought, lanes, worker->world->tick);
    count_visits(worker, lanes);
}
