#include "world/motion/movement.h"

#include "base/maths.h"
#include "world/eval/deferred.h"
#include "world/eval/events.h"
#include "world/motion/routing.h"
#include "world/store/channels.h"
#include "world/store/residues.h"

static cw_vec3 *positions_of(const cw_block *block) {
    return cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
}

static void set_deadline(cw_block *block, uint32_t lane, uint32_t channel, int64_t finish) {
    cw_action_columns *actions = &block->actions[channel];
    int64_t timeout =
        actions->timeout[lane] ? actions->started[lane] + actions->timeout[lane] : CW_NEVER;
    int64_t deadline = finish <= timeout ? finish : timeout;
    actions->deadline[lane] = deadline;
    cw_set_lane(&cw_lanes_on(block, channel)->finishing, lane, finish <= timeout);
    block->next_deadline = deadline < block->next_deadline ? deadline : block->next_deadline;
}

// Whether the lane's target could move without the world noting it in `still_agent_moved`.
static bool target_roams(const cw_block *block, uint32_t lane) {
    const cw_slot *target = cw_slot_of(block->table->world, block->aims->target[lane]);
    return target && target->block->table->moves;
}

// Doors may yet change before the next tick, so a request leaves the route for that to find.
static cw_route_status look_for_way(cw_worker *worker, const cw_action *action) {
    cw_block *block = worker->block;
    uint32_t lane = worker->lane;
    if (!action->has_target || action->channel != CW_MAIN_CHANNEL) {
        return CW_ROUTE_NEEDLESS;
    }
    if (worker->world->navigation) {
        return worker->world->navigation->ticking ? cw_route_find(worker, block, lane)
                                                  : CW_ROUTE_FOUND;
    }
    double distance = cw_distance(positions_of(block)[lane], block->aims->destination[lane]);
    return distance > block->aims->range[lane] ? CW_ROUTE_FOUND : CW_ROUTE_NEEDLESS;
}

void cw_movement_begin(cw_worker *worker, const cw_action *action) {
    const cw_world *world = worker->world;
    cw_block *block = worker->block;
    uint32_t lane = worker->lane;
    int64_t finish = CW_NEVER;
    if (world->settings.simulated) {
        cw_route_status way = look_for_way(worker, action);
        bool on_main = action->channel == CW_MAIN_CHANNEL;
        if (way == CW_ROUTE_BLOCKED) {
            cw_movement_fail(block, lane, world->tick + 1);
            return;
        }
        if (way == CW_ROUTE_FOUND || (action->until && action->has_target && on_main)) {
            block->walking |= cw_lane_bit(lane);
            cw_set_lane(&block->chasing, lane, target_roams(block, lane));
        } else if (!action->until) {
            uint32_t duration =
                action->is_external ? 0 : block->actions[action->channel].duration[lane];
            finish = world->tick + (duration ? duration : 1);
            if (on_main && block->routes) {
                cw_route_drop(block, lane);
            }
        }
    }
    set_deadline(block, lane, action->channel, finish);
}

void cw_movement_end(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->walking, lane, false);
    cw_set_lane(&block->chasing, lane, false);
    cw_set_lane(&block->finishing, lane, false);
    if (block->routes) {
        cw_route_drop(block, lane);
        cw_set_lane(&block->routes->blocked, lane, false);
    }
}

void cw_movement_fail(cw_block *block, uint32_t lane, int64_t tick) {
    cw_movement_end(block, lane);
    set_deadline(block, lane, CW_MAIN_CHANNEL, tick);
    block->routes->blocked |= cw_lane_bit(lane);
}

void cw_movement_track(cw_block *block, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes) {
        const cw_slot *target = cw_slot_of(block->table->world, block->aims->target[lane]);
        if (target) {
            block->aims->destination[lane] = positions_of(target->block)[target->lane];
            cw_set_lane(&block->chasing, lane, target->block->table->moves);
        }
    }
}

// An action with `until` follows its target for as long as it runs.
void cw_movement_arrive(cw_block *block, uint32_t lane) {
    const cw_action *action = &block->table->brain->actions[block->actions->action[lane]];
    if (!action->until) {
        uint32_t duration = action->is_external ? 0 : block->actions->duration[lane];
        cw_movement_end(block, lane);
        set_deadline(block, lane, CW_MAIN_CHANNEL, block->table->world->tick + duration);
    }
}

typedef struct {
    cw_vec3 *positions, *facings;
    const cw_vec3 *destinations;
    const double *speeds;
    const float *ranges;
    cw_step_limits limits;
} walkers;

typedef struct {
    double length;  // 0 leaves the walker where it is
    double inverse; // of the distance
    double left;    // how far it is from its range after a full step
    bool far;       // it needs a residue, and the rest does not apply
} step_measures;

CW_KERNEL step_measures measure_step(const walkers *all, size_t lane) {
    double distance = cw_distance(all->positions[lane], all->destinations[lane]);
    double range = all->ranges[lane];
    double stride = cw_stride_of(all->limits, all->speeds[lane]);
    double step = cw_min(stride, distance - range * CW_STOPPING_SHARE);
    return (step_measures){distance > range ? step : 0, 1 / (distance > 0 ? distance : 1),
                           distance - stride - range,
                           cw_beyond_near(all->positions[lane], stride) > 0};
}

// Every lane is worked out, without branches, so that the compiler can vectorise it.
CW_KERNEL void measure_steps(const walkers *all, double *restrict steps, double *restrict inverses,
                             double *restrict left, cw_lanes *restrict far) {
    cw_lanes found = 0;
    for (uint64_t lane = 0; lane < CW_LANES; lane++) {
        step_measures step = measure_step(all, lane);
        found |= (cw_lanes)step.far << lane;
        steps[lane] = step.length;
        inverses[lane] = step.inverse;
        left[lane] = step.left;
    }
    *far = found;
}

CW_DISPATCH(measure, measure_steps,
            (const walkers *all, double *steps, double *inverses, double *left, cw_lanes *far),
            (all, steps, inverses, left, far))

// Equal steps, each rounded to the nearest float, would all err the same way. So the point at which
// they round up moves from tick to tick by the golden ratio, and their errors cancel.
enum { LOST_BITS = DBL_MANT_DIG - FLT_MANT_DIG, NEAREST = 1 << (LOST_BITS - 1) };
// Within so many steps of the origin that error is too small to matter.
enum { UNDITHERED_STEPS = 512 };

static uint64_t dither_of(const cw_world *world) {
    return (uint64_t)world->tick * 0x9E3779B97F4A7C15U >> (64 - LOST_BITS);
}

static float round_with(double coordinate, uint64_t dither) {
    uint64_t bits = 0;
    memcpy(&bits, &coordinate, sizeof bits);
    bits = (bits + dither) >> LOST_BITS << LOST_BITS;
    memcpy(&coordinate, &bits, sizeof bits);
    return (float)coordinate;
}

static void take_step(const walkers *all, uint32_t lane, double step, double inverse,
                      uint64_t dither) {
    cw_vec3 from = all->positions[lane];
    double x = ((double)all->destinations[lane].x - from.x) * inverse;
    double y = ((double)all->destinations[lane].y - from.y) * inverse;
    double z = ((double)all->destinations[lane].z - from.z) * inverse;
    all->facings[lane] = (cw_vec3){(float)x, (float)y, (float)z};
    all->positions[lane] =
        (cw_vec3){round_with(from.x + x * step, dither), round_with(from.y + y * step, dither),
                  round_with(from.z + z * step, dither)};
}

// A step where a float is too coarse for it. Returns whether the walker is now within range.
static bool take_far_step(const walkers *all, cw_block *block, uint32_t lane) {
    cw_vec3 from = all->positions[lane];
    cw_vec3 to = all->destinations[lane];
    double range = all->ranges[lane];
    if (cw_distance(from, to) <= range) {
        return true;
    }
    cw_vec3 residue = cw_residue_of(block, lane);
    double x = (double)to.x - from.x - residue.x;
    double y = (double)to.y - from.y - residue.y;
    double z = (double)to.z - from.z - residue.z;
    double distance = sqrt(x * x + y * y + z * z);
    // It stops so far inside its range that its rounded position is inside too.
    double stop = cw_max(range * CW_STOPPING_SHARE - cw_magnitude(from) * FLT_EPSILON, 0);
    double step = cw_min(cw_stride_of(all->limits, all->speeds[lane]), distance - stop);
    if (step > 0) {
        all->facings[lane] = cw_vec3_of(x / distance, y / distance, z / distance);
        cw_move_by(block, lane, x / distance * step, y / distance * step, z / distance * step);
    }
    return cw_distance(all->positions[lane], to) <= range;
}

void cw_movement_walk(cw_block *block, cw_lanes lanes, cw_step_limits limits, cw_batch *batch) {
    const cw_world *world = block->table->world;
    const cw_fact *facts = block->table->brain->facts;
    walkers all = {
        positions_of(block),      cw_block_vectors(block, &facts[CW_FACING]),
        block->aims->destination, (const double *)(block->columns + facts[CW_SPEED].offset),
        block->aims->range,       limits};
    double steps[CW_LANES];
    double inverses[CW_LANES];
    double left[CW_LANES];
    cw_lanes far = 0;
    if (__builtin_popcountll(lanes) > CW_FEW_WALKERS) {
        measure(world->options.portable, &all, steps, inverses, left, &far);
    } else {
        CW_EACH_LANE (lane, lanes) {
            step_measures step = measure_step(&all, lane);
            far |= (cw_lanes)step.far << lane;
            steps[lane] = step.length;
            inverses[lane] = step.inverse;
            left[lane] = step.left;
        }
    }
    cw_lanes arrived = 0;
    block->moved |= block->memberships.count ? lanes : 0;
    uint32_t walked = 0;
    uint64_t dither = world->options.drops_fractions ? NEAREST : dither_of(world);
    CW_EACH_LANE (lane, lanes & far) {
        arrived |= (cw_lanes)take_far_step(&all, block, lane) << lane;
    }
    CW_EACH_LANE (lane, lanes & ~far) {
        if (walked++ % 4 == 0) {
            cw_batch_look_ahead(batch);
        }
        arrived |= (cw_lanes)(left[lane] <= 0) << lane;
        if (steps[lane] > 0) {
            bool dithered = left[lane] > 0 &&
                            cw_magnitude(all.positions[lane]) > UNDITHERED_STEPS * steps[lane];
            take_step(&all, lane, steps[lane], inverses[lane], dithered ? dither : NEAREST);
        }
    }
    CW_EACH_LANE (lane, arrived) {
        cw_movement_arrive(block, lane);
    }
}

// Finds the running lanes that are due, and the earliest deadline of the others.
CW_KERNEL void scan_deadlines(const int64_t *deadlines, cw_lanes running, int64_t now,
                              cw_lanes *due, int64_t *next) {
    cw_lanes found = 0;
    int64_t earliest = CW_NEVER;
    for (uint64_t lane = 0; lane < CW_LANES; lane++) {
        int64_t deadline = deadlines[lane];
        int64_t counted = -(int64_t)((running >> lane) & 1);
        int64_t passed = -(int64_t)(deadline <= now);
        found |= (cw_lanes)(counted & passed & 1) << lane;
        deadline |= (~counted | passed) & CW_NEVER;
        earliest = deadline < earliest ? deadline : earliest;
    }
    *due = found;
    *next = earliest;
}

CW_DISPATCH(scan, scan_deadlines,
            (const int64_t *deadlines, cw_lanes running, int64_t now, cw_lanes *due, int64_t *next),
            (deadlines, running, now, due, next))

cw_result cw_deadline_result(const cw_block *block, uint32_t lane, uint32_t channel) {
    if (block->routes && channel == CW_MAIN_CHANNEL && cw_has_lane(block->routes->blocked, lane)) {
        return CW_FAILED;
    }
    return cw_has_lane(cw_lanes_on(block, channel)->finishing, lane) ? CW_DONE : CW_TIMEOUT;
}

// The simulation has done its share of an external action. Only its timeout is left.
static void await_report(cw_worker *worker, cw_block *block, uint32_t lane, uint32_t channel) {
    cw_worker_select(worker, block->handle[lane]);
    cw_post_action_event(worker, CW_EVENT_ACTION_ARRIVED, channel);
    set_deadline(block, lane, channel, CW_NEVER);
}

// Returns the channel's next deadline.
static int64_t check_channel(cw_worker *worker, cw_block *block, uint32_t channel) {
    const cw_action_columns *columns = &block->actions[channel];
    cw_action_lanes *lanes = cw_lanes_on(block, channel);
    cw_lanes due = 0;
    int64_t next = CW_NEVER;
    scan(worker->batch.portable, columns->deadline, lanes->running, worker->world->tick, &due,
         &next);
    block->woken |= due;
    CW_EACH_LANE (lane, due) {
        if (block->table->brain->actions[columns->action[lane]].is_external &&
            cw_deadline_result(block, lane, channel) == CW_DONE) {
            await_report(worker, block, lane, channel);
        } else if (block->table->private_actions[columns->action[lane]]) {
            lanes->expired |= cw_lane_bit(lane);
        } else {
            cw_worker_select(worker, block->handle[lane]);
            cw_defer_end(worker, channel, cw_deadline_result(block, lane, channel));
        }
    }
    return next;
}

void cw_deadlines_check(cw_worker *worker, cw_block *block) {
    if (block->next_deadline > worker->world->tick) {
        return;
    }
    block->next_deadline = CW_NEVER;
    CW_EACH_CHANNEL (channel, block) {
        int64_t next = check_channel(worker, block, channel);
        block->next_deadline = next < block->next_deadline ? next : block->next_deadline;
    }
}
