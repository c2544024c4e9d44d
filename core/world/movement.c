#include "world/movement.h"

#include "world/intents.h"

// Walkers stop just inside their range, so that rounding cannot leave them outside it.
static const double STOPPING_SHARE = 0.99;

static cw_vec3 *positions_of(const cw_block *block) {
    return cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
}

static void set_deadline(cw_block *block, uint32_t lane, int64_t finish) {
    cw_action_columns *actions = block->actions;
    int64_t timeout =
        actions->timeout[lane] ? actions->started[lane] + actions->timeout[lane] : CW_NEVER;
    int64_t deadline = finish <= timeout ? finish : timeout;
    actions->deadline[lane] = deadline;
    cw_set_lane(&block->finishing, lane, finish <= timeout);
    block->next_deadline = deadline < block->next_deadline ? deadline : block->next_deadline;
}

bool cw_target_roams(const cw_block *block, uint32_t lane) {
    const cw_slot *target = cw_slot_of(block->table->world, block->aims->target[lane]);
    return target && target->block->table->moves;
}

void cw_movement_begin(cw_block *block, uint32_t lane, const cw_action *action) {
    const cw_world *world = block->table->world;
    int64_t finish = CW_NEVER;
    if (world->settings.simulated) {
        bool walks = action->has_target &&
                     (action->until ||
                      cw_distance(positions_of(block)[lane], block->aims->destination[lane]) >
                          block->aims->range[lane]);
        uint32_t duration = block->actions->duration[lane];
        if (walks) {
            block->walking |= cw_lane_bit(lane);
            cw_set_lane(&block->chasing, lane, cw_target_roams(block, lane));
        } else if (!action->until) {
            finish = world->tick + (duration ? duration : 1);
        }
    }
    set_deadline(block, lane, finish);
}

void cw_movement_end(cw_block *block, uint32_t lane) {
    cw_set_lane(&block->walking, lane, false);
    cw_set_lane(&block->chasing, lane, false);
    cw_set_lane(&block->finishing, lane, false);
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
static void arrive(cw_block *block, uint32_t lane) {
    if (!block->table->brain->actions[block->actions->action[lane]].until) {
        cw_movement_end(block, lane);
        set_deadline(block, lane, block->table->world->tick + block->actions->duration[lane]);
    }
}

void cw_movement_walk(cw_block *block) {
    const cw_fact *facts = block->table->brain->facts;
    const double *speeds = (const double *)(block->columns + facts[CW_SPEED].offset);
    cw_vec3 *positions = positions_of(block);
    cw_vec3 *facings = cw_block_vectors(block, &facts[CW_FACING]);
    const cw_aim_columns *aims = block->aims;
    double period = 1 / block->table->world->settings.tick_rate;
    cw_lanes arrived = 0;
    block->moved |= block->walking;
    CW_EACH_LANE (lane, block->walking) {
        cw_vec3 from = positions[lane];
        double x = (double)aims->destination[lane].x - from.x;
        double y = (double)aims->destination[lane].y - from.y;
        double z = (double)aims->destination[lane].z - from.z;
        double distance = sqrt(x * x + y * y + z * z);
        double range = aims->range[lane];
        double step = speeds[lane] > 0 ? speeds[lane] * period : 0;
        if (distance - step <= range) {
            arrived |= cw_lane_bit(lane);
            double room = distance - range * STOPPING_SHARE;
            step = distance <= range ? 0 : step < room ? step : room;
        }
        if (step > 0) {
            double inverse = 1 / distance;
            x *= inverse;
            y *= inverse;
            z *= inverse;
            facings[lane] = (cw_vec3){(float)x, (float)y, (float)z};
            positions[lane] = (cw_vec3){(float)(from.x + x * step), (float)(from.y + y * step),
                                        (float)(from.z + z * step)};
        }
    }
    CW_EACH_LANE (lane, arrived) {
        arrive(block, lane);
    }
}

cw_result cw_deadline_result(const cw_block *block, uint32_t lane) {
    return cw_has_lane(block->finishing, lane) ? CW_DONE : CW_TIMEOUT;
}

void cw_deadlines_check(cw_mind *mind, cw_block *block) {
    int64_t now = mind->world->tick;
    if (block->next_deadline > now) {
        return;
    }
    cw_lanes due = 0;
    int64_t next = CW_NEVER;
    CW_EACH_LANE (lane, block->running) {
        int64_t deadline = block->actions->deadline[lane];
        due |= (cw_lanes)(deadline <= now) << lane;
        deadline = deadline <= now ? CW_NEVER : deadline;
        next = deadline < next ? deadline : next;
    }
    block->next_deadline = next;
    block->woken |= due;
    CW_EACH_LANE (lane, due) {
        if (block->table->private_actions[block->actions->action[lane]]) {
            block->expired |= cw_lane_bit(lane);
        } else {
            cw_mind_turn(mind, block->handle[lane]);
            cw_intend(mind, CW_INTEND_END, block->handle[lane])->result =
                cw_deadline_result(block, lane);
        }
    }
}
