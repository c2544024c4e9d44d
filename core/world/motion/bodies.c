#include "world/motion/bodies.h"

#include "base/random.h"
#include "space/ground.h"
#include "world/motion/movement.h"
#include "world/pass/parallel_pass.h"
#include "world/pass/prefetch.h"
#include "world/store/spatial_index.h"

// A slow world takes several steps a tick, since steps that are long clog a crowd.
enum { FEWEST_STEPS_A_SECOND = 15, MOST_STEPS_A_TICK = 30, BLOCKS_PER_JOB = 16 };

// A block's living rows are consecutive bodies on the ground.
typedef struct {
    cw_block *block;
    size_t first;
} cw_body_block;

struct cw_bodies {
    cw_ground ground;
    CW_VECTOR(cw_body_block) blocks;
    double seconds; // of a step
};

void cw_bodies_destroy(cw_bodies *bodies) {
    if (bodies) {
        cw_ground_free(&bodies->ground);
        CW_FREE_VECTOR(bodies->blocks);
        free(bodies);
    }
}

double cw_bodies_least_range(const cw_block *block, uint32_t lane) {
    const cw_table *table = block->table;
    const cw_slot *target =
        cw_has_bodies(table) ? cw_slot_of(table->world, block->aims->target[lane]) : NULL;
    if (!target || !cw_has_bodies(target->block->table)) {
        return 0;
    }
    return (1 + CW_WITHIN_REACH) * table->brain->body_radius +
           target->block->table->brain->body_radius;
}

static cw_vec3 *vectors_of(const cw_block *block, uint32_t fact) {
    return cw_block_vectors(block, &block->table->brain->facts[fact]);
}

static const double *speeds_of(const cw_block *block) {
    return (const double *)(block->columns + block->table->brain->facts[CW_SPEED].offset);
}

static cw_step_limits limits_of(const cw_bodies *bodies, const cw_table *table) {
    return (cw_step_limits){bodies->seconds, CW_LONGEST_STRIDE * table->brain->body_radius};
}

// A walker on a slope is its shadow on the ground plane, with a shorter stride.
static void aim(cw_body *body, const cw_block *block, uint32_t lane, cw_vec3 from) {
    cw_vec3 to = block->aims->destination[lane];
    cw_planar offset = {(double)to.x - from.x, (double)to.z - from.z};
    double level = sqrt(cw_planar_dot(offset, offset));
    double distance = to.y == from.y ? level : cw_distance(from, to);
    double range = block->aims->range[lane];
    if (distance <= range || level == 0 || body->stride == 0) {
        return;
    }
    double share = to.y == from.y ? 1 : level / distance;
    offset = cw_planar_scale(offset, 1 / level);
    body->heading_x = (float)offset.x + 0.0F;
    body->heading_z = (float)offset.z + 0.0F;
    body->remaining = cw_narrow((distance - range * CW_STOPPING_SHARE) * share);
    body->range = (float)(range * CW_STOPPING_SHARE * share);
    body->stride = (float)cw_max(body->stride * share, FLT_MIN);
    cw_handle target = block->aims->target[lane];
    body->target = target ? (uint32_t)(target & CW_SLOT_MASK) : CW_NONE;
}

// What put_block reads.
static void prefetch_columns(const cw_block *block) {
    cw_prefetch_bytes(vectors_of(block, CW_POSITION), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(vectors_of(block, CW_FACING), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(speeds_of(block), CW_LANES * sizeof(double));
    cw_prefetch_bytes(block->serial, sizeof block->serial);
    cw_prefetch_bytes(block->handle, sizeof block->handle);
    if (block->aims) {
        cw_prefetch_bytes(block->aims, sizeof *block->aims);
    }
}

static void put_block(cw_bodies *bodies, cw_body_block at) {
    const cw_block *block = at.block;
    const cw_brain *brain = block->table->brain;
    const cw_vec3 *positions = vectors_of(block, CW_POSITION);
    const cw_vec3 *facings = vectors_of(block, CW_FACING);
    const double *speeds = speeds_of(block);
    float radius = (float)brain->body_radius;
    const cw_tiles *tiles = cw_ground_tiles(&bodies->ground, radius);
    // A brain that can never walk makes fixtures.
    cw_step_limits limits = block->aims ? limits_of(bodies, block->table) : (cw_step_limits){0, 0};
    size_t index = at.first;
    CW_EACH_LANE (lane, block->alive) {
        cw_body *body = &bodies->ground.bodies.items[index];
        *body = (cw_body){.rank = block->serial[lane],
                          .x = positions[lane].x,
                          .z = positions[lane].z,
                          .radius = radius,
                          .stride = (float)cw_stride_of(limits, speeds[lane]),
                          .facing_x = (float)cw_max(cw_min(facings[lane].x, 1), -1),
                          .facing_z = (float)cw_max(cw_min(facings[lane].z, 1), -1),
                          .name = (uint32_t)(block->handle[lane] & CW_SLOT_MASK),
                          .target = CW_NONE};
        if (block->aims && cw_has_lane(block->walking, lane)) {
            aim(body, block, lane, positions[lane]);
        }
        cw_ground_put(&bodies->ground, tiles, index++);
    }
}

// A walker climbs towards its destination as it nears it on the ground plane.
static float height_after(const cw_body *body, const cw_footing *footing, float from, float to) {
    cw_planar move = {(double)footing->x - body->x, (double)footing->z - body->z};
    double share =
        cw_planar_dot(move, cw_heading_of(body)) / ((double)body->remaining + body->range);
    return (float)(from + ((double)to - from) * cw_max(cw_min(share, 1), 0)) + 0.0F;
}

// A walker that can come no nearer on the ground plane spends the rest of its stride on height.
// Returns whether that has brought it within range of its destination's.
static bool climb(const cw_bodies *bodies, const cw_body *body, cw_block *block, uint32_t lane) {
    cw_vec3 *position = &vectors_of(block, CW_POSITION)[lane];
    cw_planar move = {(double)position->x - body->x, (double)position->z - body->z};
    double stride = cw_stride_of(limits_of(bodies, block->table), speeds_of(block)[lane]);
    double rise = sqrt(cw_max(stride * stride - cw_planar_dot(move, move), 0));
    double left = (double)block->aims->destination[lane].y - position->y;
    double beyond = fabs(left) - block->aims->range[lane];
    if (beyond > 0) {
        position->y = (float)(position->y + copysign(cw_min(rise, beyond), left)) + 0.0F;
    }
    return beyond <= rise;
}

static void move_steered(const cw_bodies *bodies, size_t index, cw_block *block, uint32_t lane) {
    const cw_ground *ground = &bodies->ground;
    const cw_body *body = &ground->bodies.items[index];
    const cw_footing *footing = &ground->footings.items[index];
    cw_verdict verdict = ground->verdicts.items[index];
    cw_vec3 *position = &vectors_of(block, CW_POSITION)[lane];
    cw_vec3 destination = block->aims->destination[lane];
    if (body->remaining > 0 && verdict != CW_DISPLACED) {
        vectors_of(block, CW_FACING)[lane] = (cw_vec3){footing->facing_x, 0, footing->facing_z};
        if (position->y != destination.y && verdict != CW_REACHED) {
            position->y = height_after(body, footing, position->y, destination.y);
        }
    }
    position->x = footing->x;
    position->z = footing->z;
    block->moved |= block->memberships.count ? cw_lane_bit(lane) : 0;
    double range = block->aims->range[lane];
    if (cw_has_lane(block->walking, lane) &&
        (verdict == CW_REACHED ? climb(bodies, body, block, lane)
                               : cw_distance_squared(*position, destination) <= range * range)) {
        cw_movement_arrive(block, lane);
    }
}

static void move_block(const cw_bodies *bodies, cw_body_block at, cw_batch *batch) {
    cw_block *block = at.block;
    cw_lanes straight = block->walking;
    size_t index = at.first;
    CW_EACH_LANE (lane, block->alive) {
        if (bodies->ground.verdicts.items[index] != CW_UNHINDERED) {
            straight &= ~cw_lane_bit(lane);
            move_steered(bodies, index, block, lane);
        }
        index++;
    }
    if (straight) {
        cw_movement_walk(block, straight, limits_of(bodies, block->table), batch);
    }
}

static size_t end_of_job(const cw_bodies *bodies, size_t job) {
    size_t end = (job + 1) * BLOCKS_PER_JOB;
    return end < bodies->blocks.count ? end : bodies->blocks.count;
}

static void put_blocks(void *context, size_t job, uint32_t thread) {
    (void)thread;
    cw_bodies *bodies = ((cw_world *)context)->tick_scratch.bodies;
    size_t end = end_of_job(bodies, job);
    for (size_t at = job * BLOCKS_PER_JOB; at < end; at++) {
        if (at + 1 < end) {
            prefetch_columns(bodies->blocks.items[at + 1].block);
        }
        put_block(bodies, bodies->blocks.items[at]);
    }
}

static void move_blocks(void *context, size_t job, uint32_t thread) {
    const cw_world *world = context;
    const cw_bodies *bodies = world->tick_scratch.bodies;
    cw_batch *batch = &world->workers.items[thread]->batch;
    size_t end = end_of_job(bodies, job);
    for (size_t at = job * BLOCKS_PER_JOB; at < end; at++) {
        cw_prefetch_walkers(batch, at + 1 < end ? bodies->blocks.items[at + 1].block : NULL);
        move_block(bodies, bodies->blocks.items[at], batch);
    }
}

static void list_table(cw_bodies *bodies, const cw_table *table) {
    size_t first = bodies->ground.count;
    cw_ground_reserve(&bodies->ground, (float)table->brain->body_radius, table->agent_count);
    for (size_t index = 0; index < table->blocks.count; index++) {
        cw_block *block = table->blocks.items[index];
        if (block->alive) {
            CW_PUSH(bodies->blocks, (cw_body_block){block, first});
            first += (size_t)__builtin_popcountll(block->alive);
        }
    }
}

static bool any_body_can_move(const cw_world *world) {
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if (cw_has_bodies(table) && table->aims && table->agent_count) {
            return true;
        }
    }
    return false;
}

static cw_bodies *list_bodies(cw_world *world) {
    world->tick_scratch.bodies = world->tick_scratch.bodies
                                     ? world->tick_scratch.bodies
                                     : cw_allocate(1, sizeof *world->tick_scratch.bodies);
    world->tick_scratch.bodies->blocks.count = 0;
    world->tick_scratch.bodies->ground.portable = world->options.portable;
    cw_ground_clear(&world->tick_scratch.bodies->ground);
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if (cw_has_bodies(table) && table->agent_count) {
            list_table(world->tick_scratch.bodies, table);
        }
    }
    cw_ground_lay(&world->tick_scratch.bodies->ground);
    return world->tick_scratch.bodies;
}

void cw_bodies_advance(cw_world *world) {
    if (!any_body_can_move(world)) {
        return;
    }
    cw_bodies *bodies = list_bodies(world);
    double rate = world->settings.tick_rate;
    uint32_t steps = (uint32_t)cw_min(ceil(FEWEST_STEPS_A_SECOND / rate), MOST_STEPS_A_TICK);
    uint64_t mood = cw_hash_combine(world->settings.seed, (uint64_t)((double)world->tick / rate));
    size_t jobs = (bodies->blocks.count + BLOCKS_PER_JOB - 1) / BLOCKS_PER_JOB;
    bodies->seconds = 1 / rate / steps;
    for (uint32_t step = 0; step < steps; step++) {
        cw_parallel_for(world->tick_scratch.parallel, put_blocks, world, jobs);
        cw_ground_step(&bodies->ground, mood, world->tick_scratch.parallel);
        cw_parallel_for(world->tick_scratch.parallel, move_blocks, world, jobs);
    }
    for (size_t at = 0; at < bodies->blocks.count; at++) {
        cw_spatial_touch(bodies->blocks.items[at].block);
    }
}
