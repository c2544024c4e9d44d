#include "world/motion/bodies.h"

#include "base/random.h"
#include "crowd/crowd.h"
#include "crowd/planar.h"
#include "world/motion/body_routes.h"
#include "world/pass/parallel_pass.h"
#include "world/pass/prefetch.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/residues.h"

// A slow world takes several steps a tick, since steps that are long clog a crowd.
enum { FEWEST_STEPS_A_SECOND = 15, MOST_STEPS_A_TICK = 30, BLOCKS_PER_JOB = 16 };

// So often a body in a crowd looks whether it can still walk to its waypoint, or to the next.
enum { REVIEWS_A_SECOND = 4 };

// Within this many radii of the origin, rounding moves a body by less than 1/10,000 of one.
enum { NEAR_RADII = 1024 };

// A block's living rows are consecutive bodies of the crowd.
typedef struct {
    cw_block *block;
    size_t first;
} cw_body_block;

struct cw_bodies {
    cw_crowd crowd;
    CW_VECTOR(cw_body_block) blocks;
    double seconds;        // of a step
    uint64_t step;         // counted from the start of the world
    uint32_t review_steps; // from one review of a body's route to the next
};

void cw_bodies_destroy(cw_bodies *bodies) {
    if (bodies) {
        cw_crowd_free(&bodies->crowd);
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
    cw_planar offset = {to.x - body->x, to.z - body->z};
    double level = sqrt(cw_planar_dot(offset, offset));
    double rise = (double)to.y - from.y;
    double distance = rise == 0 ? level : sqrt(level * level + rise * rise);
    double range = block->aims->range[lane];
    // Arrival is judged by the rounded position.
    if (cw_distance_squared(from, to) <= range * range || level == 0 || body->stride == 0) {
        return;
    }
    double share = rise == 0 ? 1 : level / distance;
    double stop = cw_max(range * CW_STOPPING_SHARE - cw_magnitude(from) * FLT_EPSILON, 0);
    offset = cw_planar_scale(offset, 1 / level);
    body->heading_x = (float)offset.x + 0.0F;
    body->heading_z = (float)offset.z + 0.0F;
    body->remaining = cw_narrow(cw_max((distance - stop) * share, FLT_MIN));
    body->range = (float)(stop * share);
    body->stride = (float)cw_max(body->stride * share, FLT_MIN);
    cw_handle target = block->aims->target[lane];
    body->target = target ? (uint32_t)(target & CW_SLOT_MASK) : CW_NONE;
}

// What both put_block and move_block read. The crowd's step between them empties the cache.
static void prefetch_motion(const cw_block *block) {
    cw_prefetch_bytes(vectors_of(block, CW_POSITION), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(vectors_of(block, CW_FACING), CW_LANES * sizeof(cw_vec3));
    cw_prefetch_bytes(speeds_of(block), CW_LANES * sizeof(double));
    cw_prefetch_bytes(block->residues, CW_LANES * sizeof(cw_vec3));
    if (block->aims) {
        cw_prefetch_bytes(block->aims->destination, sizeof block->aims->destination);
        cw_prefetch_bytes(block->aims->range, sizeof block->aims->range);
    }
    if (block->routes) {
        cw_prefetch_bytes(block->routes->next, sizeof block->routes->next);
    }
}

// What put_block reads.
static void prefetch_columns(const cw_block *block) {
    prefetch_motion(block);
    cw_prefetch_bytes(block->serial, sizeof block->serial);
    cw_prefetch_bytes(block->handle, sizeof block->handle);
    if (block->aims) {
        cw_prefetch_bytes(block->aims->target, sizeof block->aims->target);
    }
    CW_EACH_LANE (lane, block->routes ? block->routes->turning : 0) {
        cw_prefetch(&block->routes->after[lane]);
    }
    CW_EACH_LANE (lane, block->steering ? block->steering->in_crowd : 0) {
        cw_prefetch(&block->steering->states[lane]);
        cw_prefetch(&block->steering->states[lane].triangle);
    }
}

// Puts every body as one that stands alone.
static void put_standing(cw_bodies *bodies, cw_body_block at, cw_body *by_lane[CW_LANES]) {
    const cw_block *block = at.block;
    const cw_brain *brain = block->table->brain;
    const cw_vec3 *positions = vectors_of(block, CW_POSITION);
    const cw_vec3 *facings = vectors_of(block, CW_FACING);
    const double *speeds = speeds_of(block);
    float radius = (float)brain->body_radius;
    const cw_tiles *tiles = cw_crowd_tiles(&bodies->crowd, radius);
    // A brain that can never walk makes fixtures.
    cw_step_limits limits = block->aims ? limits_of(bodies, block->table) : (cw_step_limits){0, 0};
    size_t index = at.first;
    CW_EACH_LANE (lane, block->alive) {
        cw_body *body = &bodies->crowd.bodies[index];
        cw_vec3 residue = cw_residue_of(block, lane);
        // Member by member, since GCC would clear a compound literal with a slow string
        // instruction.
        body->rank = block->serial[lane];
        body->x = (double)positions[lane].x + residue.x;
        body->z = (double)positions[lane].z + residue.z;
        body->y = positions[lane].y;
        body->radius = radius;
        body->stride = (float)cw_stride_of(limits, speeds[lane]);
        body->heading_x = body->heading_z = body->remaining = body->range = 0;
        body->facing_x = facings[lane].x;
        body->facing_z = facings[lane].z;
        body->name = (uint32_t)(block->handle[lane] & CW_SLOT_MASK);
        body->target = CW_NONE;
        body->leg = body->turn = 0;
        body->state = (cw_steering_state){0};
        by_lane[lane] = body;
        cw_crowd_put(&bodies->crowd, tiles, index++);
    }
}

static void aim_along_routes(const cw_bodies *bodies, cw_block *block, cw_body *const *by_lane,
                             cw_worker *worker) {
    cw_body_router router = cw_body_router_of(worker, block);
    CW_EACH_LANE (lane, cw_on_their_way(block)) {
        cw_body *body = by_lane[lane];
        if (body->stride > 0) {
            bool thorough = (uint32_t)(bodies->step + body->rank) % bodies->review_steps == 0;
            cw_body_route_aim(&router, lane, body, thorough);
        }
    }
}

// Each set of lanes has a loop of its own, since no CPU could predict a branch on them.
static void put_block(cw_bodies *bodies, cw_body_block at, cw_worker *worker) {
    cw_block *block = at.block;
    cw_body *by_lane[CW_LANES];
    put_standing(bodies, at, by_lane);
    if (!block->steering) {
        return;
    }
    CW_EACH_LANE (lane, block->steering->in_crowd & block->alive) {
        by_lane[lane]->state = block->steering->states[lane];
    }
    if (worker->world->navigation) {
        aim_along_routes(bodies, block, by_lane, worker);
        return;
    }
    CW_EACH_LANE (lane, block->walking) {
        aim(by_lane[lane], block, lane, vectors_of(block, CW_POSITION)[lane]);
    }
}

// A walker climbs towards its destination as it nears it on the ground plane.
static double height_after(const cw_body *body, cw_planar moved, double from, double to) {
    cw_planar heading = {body->heading_x, body->heading_z};
    double share = cw_planar_dot(moved, heading) / ((double)body->remaining + body->range);
    return from + (to - from) * cw_max(cw_min(share, 1), 0);
}

// A walker that can come no nearer on the ground plane spends the rest of its stride on height.
// Returns whether that has brought it within range of its destination's.
static bool climb(const cw_bodies *bodies, cw_planar moved, cw_block *block, uint32_t lane) {
    cw_vec3 *position = &vectors_of(block, CW_POSITION)[lane];
    double stride = cw_stride_of(limits_of(bodies, block->table), speeds_of(block)[lane]);
    double rise = sqrt(cw_max(stride * stride - cw_planar_dot(moved, moved), 0));
    double left = (double)block->aims->destination[lane].y - position->y;
    double beyond = fabs(left) - block->aims->range[lane];
    if (beyond > 0 && cw_beyond_near(*position, stride) > 0) {
        cw_move_by(block, lane, 0, copysign(cw_min(rise, beyond), left), 0);
    } else if (beyond > 0) {
        position->y = (float)(position->y + copysign(cw_min(rise, beyond), left)) + 0.0F;
    }
    return beyond <= rise;
}

// Far from the origin a body keeps what its position loses to rounding, or it would stick to its
// neighbours and drift into them.
static void place(cw_block *block, uint32_t lane, const cw_body *body, double y) {
    cw_vec3 *position = &vectors_of(block, CW_POSITION)[lane];
    position->x = cw_narrow(body->x) + 0.0F;
    position->y = cw_narrow(y) + 0.0F;
    position->z = cw_narrow(body->z) + 0.0F;
    if (cw_magnitude(*position) > NEAR_RADII * body->radius ||
        cw_beyond_near(*position, body->stride) > 0) {
        cw_residue_set(block, lane,
                       cw_vec3_of(body->x - position->x, y - position->y, body->z - position->z));
    } else if (block->residues) {
        block->residues[lane] = (cw_vec3){0};
    }
}

static void move_steered(const cw_bodies *bodies, size_t index, cw_block *block, uint32_t lane) {
    const cw_crowd *crowd = &bodies->crowd;
    const cw_body *body = &crowd->bodies[index];
    cw_body_outcome outcome = crowd->outcomes[index];
    cw_vec3 *position = &vectors_of(block, CW_POSITION)[lane];
    cw_vec3 destination = block->aims->destination[lane];
    cw_vec3 residue = cw_residue_of(block, lane);
    cw_planar moved = {body->x - position->x - residue.x, body->z - position->z - residue.z};
    double y = (double)position->y + residue.y;
    if (body->remaining > 0 && outcome != CW_DISPLACED) {
        vectors_of(block, CW_FACING)[lane] = (cw_vec3){body->facing_x, 0, body->facing_z};
        if (position->y != destination.y && outcome != CW_REACHED) {
            y = height_after(body, moved, y, destination.y);
        }
    }
    place(block, lane, body, y);
    block->steering->states[lane] = body->state;
    block->moved |= block->memberships.count ? cw_lane_bit(lane) : 0;
    double range = block->aims->range[lane];
    if (cw_has_lane(block->walking, lane) &&
        (outcome == CW_REACHED ? climb(bodies, moved, block, lane)
                               : cw_distance_squared(*position, destination) <= range * range)) {
        cw_movement_arrive(block, lane);
    }
}

// Returns the lanes that were not CW_UNHINDERED, and gives each living lane's index in the crowd.
static cw_lanes steered_lanes(const cw_crowd *crowd, cw_body_block at, size_t indexes[CW_LANES]) {
    cw_lanes steered = 0;
    size_t index = at.first;
    CW_EACH_LANE (lane, at.block->alive) {
        steered |= (cw_lanes)(crowd->outcomes[index] != CW_UNHINDERED) << lane;
        indexes[lane] = index++;
    }
    return steered;
}

// What move_block reads and writes.
static void prefetch_moves(const cw_crowd *crowd, cw_body_block at) {
    size_t indexes[CW_LANES];
    CW_EACH_LANE (lane, steered_lanes(crowd, at, indexes)) {
        cw_prefetch_body(&crowd->bodies[indexes[lane]]);
        cw_prefetch(&at.block->steering->states[lane]);
    }
    prefetch_motion(at.block);
}

static void move_block(const cw_bodies *bodies, cw_body_block at, cw_batch *batch) {
    cw_block *block = at.block;
    size_t indexes[CW_LANES];
    cw_lanes steered = steered_lanes(&bodies->crowd, at, indexes);
    CW_EACH_LANE (lane, steered) {
        move_steered(bodies, indexes[lane], block, lane);
    }
    block->steering->in_crowd = steered;
    cw_lanes straight = block->walking & ~steered;
    if (straight) {
        cw_movement_walk(block, straight, limits_of(bodies, block->table), batch);
    }
}

static void move_block_on_level(const cw_bodies *bodies, cw_body_block at, cw_worker *worker) {
    cw_block *block = at.block;
    const cw_crowd *crowd = &bodies->crowd;
    cw_body_router router = cw_body_router_of(worker, block);
    size_t indexes[CW_LANES];
    cw_lanes steered = steered_lanes(crowd, at, indexes);
    CW_EACH_LANE (lane, steered) {
        size_t index = indexes[lane];
        cw_body_route_move(&router, lane, &crowd->bodies[index], crowd->outcomes[index]);
    }
    CW_EACH_LANE (lane, block->steering->in_crowd & ~steered & cw_on_their_way(block)) {
        cw_body_route_rejoin(&router, lane, &crowd->bodies[indexes[lane]]);
    }
    block->steering->in_crowd = steered;
    cw_routes_walk(worker, block, ~steered, limits_of(bodies, block->table));
}

static size_t end_of_job(const cw_bodies *bodies, size_t job) {
    size_t end = (job + 1) * BLOCKS_PER_JOB;
    return end < bodies->blocks.count ? end : bodies->blocks.count;
}

static void put_blocks(void *context, size_t job, uint32_t thread) {
    const cw_world *world = context;
    cw_bodies *bodies = world->tick_scratch.bodies;
    size_t end = end_of_job(bodies, job);
    for (size_t at = job * BLOCKS_PER_JOB; at < end; at++) {
        if (at + 1 < end) {
            prefetch_columns(bodies->blocks.items[at + 1].block);
        }
        put_block(bodies, bodies->blocks.items[at], world->workers.items[thread]);
    }
}

static void move_blocks(void *context, size_t job, uint32_t thread) {
    const cw_world *world = context;
    const cw_bodies *bodies = world->tick_scratch.bodies;
    cw_batch *batch = &world->workers.items[thread]->batch;
    cw_prefetch_walkers(batch, NULL); // the batch has nothing to fetch ahead
    size_t end = end_of_job(bodies, job);
    for (size_t at = job * BLOCKS_PER_JOB; at < end; at++) {
        if (at + 1 < end) {
            prefetch_moves(&bodies->crowd, bodies->blocks.items[at + 1]);
        }
        cw_body_block block = bodies->blocks.items[at];
        if (!block.block->steering) {
            continue; // fixtures
        }
        if (world->navigation) {
            move_block_on_level(bodies, block, world->workers.items[thread]);
        } else {
            move_block(bodies, block, batch);
        }
    }
}

static void list_table(cw_bodies *bodies, const cw_table *table) {
    size_t first = bodies->crowd.count;
    cw_crowd_reserve(&bodies->crowd, (float)table->brain->body_radius, table->agent_count);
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
    cw_crowd_clear(&world->tick_scratch.bodies->crowd);
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if (cw_has_bodies(table) && table->agent_count) {
            list_table(world->tick_scratch.bodies, table);
        }
    }
    cw_crowd_allocate(&world->tick_scratch.bodies->crowd);
    return world->tick_scratch.bodies;
}

void cw_bodies_advance(cw_world *world) {
    if (!any_body_can_move(world)) {
        return;
    }
    cw_bodies *bodies = list_bodies(world);
    double rate = world->settings.tick_rate;
    uint32_t steps = (uint32_t)cw_min(ceil(FEWEST_STEPS_A_SECOND / rate), MOST_STEPS_A_TICK);
    uint64_t second = (uint64_t)((double)world->tick / rate);
    cw_crowd_settings settings = {.seed = cw_hash_combine(world->settings.seed, second),
                                  .new_second =
                                      (uint64_t)((double)(world->tick + 1) / rate) != second,
                                  .portable = world->options.portable};
    if (world->navigation) {
        settings.level = world->navigation->level;
        settings.closed = cw_closed_doors(world);
    }
    bodies->review_steps = (uint32_t)cw_max(rate * steps / REVIEWS_A_SECOND, 1);
    size_t jobs = (bodies->blocks.count + BLOCKS_PER_JOB - 1) / BLOCKS_PER_JOB;
    bodies->seconds = 1 / rate / steps;
    for (uint32_t step = 0; step < steps; step++) {
        bodies->step = (uint64_t)world->tick * steps + step;
        cw_crowd_configure(&bodies->crowd, settings, (uint32_t)world->workers.count);
        cw_parallel_for(world->tick_scratch.parallel, put_blocks, world, jobs);
        cw_crowd_step(&bodies->crowd, world->tick_scratch.parallel);
        settings.new_second = false;
        cw_parallel_for(world->tick_scratch.parallel, move_blocks, world, jobs);
    }
    for (size_t at = 0; at < bodies->blocks.count; at++) {
        cw_spatial_touch(bodies->blocks.items[at].block);
    }
}
