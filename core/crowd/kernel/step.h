// Gathers the bodies that have neighbours into batches, and takes each batch through the model.
#pragma once

#include "base/vec3.h"
#include "crowd/kernel/collision.h"
#include "crowd/kernel/direction.h"
#include "crowd/kernel/neighbours.h"
#include "crowd/kernel/priority.h"
#include "crowd/kernel/speed.h"
#include "crowd/steering.h"

// A walker shortens its view, down to SHORTEST_VIEW, while it sees more than the first number of
// bodies, and lengthens it while it sees fewer than the second. A dense crowd then stays cheap.
static const float TOO_MANY = 9, TOO_FEW = 7;
static const float AGAINST_WALL = 0.3F, CLEAR_OF_WALL = 0.002F; // gaps

// So many bodies are searched before any is steered, unless they have so many neighbours in all.
enum { MOST_AT_ONCE = 512, MOST_LISTED = 1 << 14 };

typedef struct {
    vectors move, facing;
    mask unhindered, reached;
} decision;

STAGE void update_view(batch *self, ints neighbours) {
    floats seen = __builtin_convertvector(neighbours, floats);
    if (any(self->sees_fixture)) {
        EACH_NEIGHBOUR(other, self) {
            seen -= only(other->fixture, all(1));
        }
    }
    floats factor = pick(seen > TOO_MANY, all(0.85F), pick(seen < TOO_FEW, all(1.15F), all(1)));
    self->view = pick(self->walks, clamp(self->view * factor, SHORTEST_VIEW, CW_BODY_VIEW),
                      all(CW_BODY_VIEW));
}

STAGE mask has_reached(const batch *self) {
    mask reached = {0};
    EACH_NEIGHBOUR(other, self) {
        // It may close only half of the gap in a step, so one that walks away stays two strides
        // off.
        floats lead = only(other->walks, 2 * other->stride);
        reached |= other->goal & (other->gap <= at_least(lead, (float)CW_WITHIN_REACH));
    }
    return reached;
}

STAGE mask is_against_wall(const batch *self) {
    mask against = {0};
    for (const contact *other = self->contacts; other < self->end; other++) {
        against |= ~other->mobile & (other->gap < AGAINST_WALL);
    }
    return against;
}

STAGE decision decide(batch *self, bool new_second) {
    decision made = {.reached = any(self->sees_goal) ? has_reached(self) : (mask){0}};
    mask arrives = self->walks & ~self->turns & ~made.reached & (self->remaining <= self->stride);
    if (any(arrives)) {
        arrives &= is_allowed(self, scaled(self->heading, self->remaining));
    }
    update_own_priority(self);
    update_urgency(self);
    vectors free_way = free_direction(self);
    take_priority_of_followers(self, free_way);
    push pushed = strongest_push(self, free_way);
    update_veer(self, free_way);
    made.facing = choose_direction(self, free_way);
    mask held_up = (self->delay > PATIENCE) | (pushed.priority > 0);
    if (any(held_up)) {
        // Against a wall its way is the only one, and those in it must know that they are.
        made.facing = pick_vectors(held_up & is_against_wall(self), free_way, made.facing);
    }
    floats length = only(self->walks & ~made.reached, step_length(self, made.facing));
    self->push = pick_vectors(pushed.backs_off, pushed.retreat, made.facing);
    length =
        pick(pushed.backs_off, pushed.pressure * at_most(self->stride, PERSONAL_SPACE), length);
    vectors wish = added(keep_distance(self, pushed.backs_off), self->push, length);
    mask stalled = (self->standstill > EASING_OFF) & (pushed.priority == 0);
    made.move = confine(self, any(stalled) ? eased_off(self, stalled, wish) : wish);
    floats progress = dot(made.move, free_way);
    update_priority(self, &pushed, progress, new_second);
    update_swing(self, free_way, progress);
    mask rests = ~self->walks & ~pushed.backs_off & (made.move.x == 0) & (made.move.z == 0);
    made.unhindered = arrives | rests;
    return made;
}

// A wall is convex, so it lies wholly beyond the tangent at its nearest point.
STAGE mask may_touch_wall(const batch *self, vectors move) {
    mask touches = self->misses_walls;
    EACH_WALL(wall, self) {
        touches |= wall->gap - dot(move, wall->towards) < CLEAR_OF_WALL;
    }
    return touches;
}

STAGE void store_moves(cw_crowd *crowd, const cw_walls *walls, const batch *self,
                       const decision *made) {
    // Adding zero turns -0 into 0. Which of them a sum gives depends on how a batch was padded.
    vectors move = added((vectors){0}, made->move, self->radius);
    vectors facing = added((vectors){0}, made->facing, all(1));
    vectors pushing = added((vectors){0}, self->push, all(1));
    uint32_t steered = ~bits_of(made->unhindered) & ((1U << self->count) - 1);
    uint32_t unsure = 0;
    if (walls->level) {
        unsure = walls->level->flat ? bits_of(may_touch_wall(self, made->move)) : steered;
    }
    CW_EACH_LANE (lane, steered) {
        uint32_t index = crowd->order[self->places[lane]];
        cw_body *body = &crowd->bodies[index];
        crowd->outcomes[index] = made->reached[lane] ? CW_REACHED : CW_STEERED;
        body->facing_x = facing.x[lane];
        body->facing_z = facing.z[lane];
        body->state =
            (cw_steering_state){pushing.x[lane],      pushing.z[lane],     self->own_priority[lane],
                                self->priority[lane], self->delay[lane],   self->standstill[lane],
                                self->urgency[lane],  self->view[lane],    self->veer[lane],
                                self->swing[lane],    body->state.triangle};
        if (unsure >> lane & 1) {
            cw_walls_confine(walls, body, (cw_planar){move.x[lane], move.z[lane]});
        } else {
            body->x += move.x[lane];
            body->z += move.z[lane];
        }
    }
}

CW_PACK_TARGET __attribute__((noinline)) static void steer_batch(cw_crowd *crowd,
                                                                 cw_crowd_worker *worker,
                                                                 batch *self,
                                                                 const cw_neighbourhood *members) {
    load_bodies(self, crowd, members);
    ints neighbours = load_neighbours(self, crowd, worker, members);
    if (worker->walls.level) {
        load_walls(self, crowd, &worker->walls);
    }
    update_view(self, neighbours);
    decision made = decide(self, crowd->settings.new_second);
    store_moves(crowd, &worker->walls, self, &made);
}

// A counting sort.
STAGE void sort_by_kind(const cw_neighbourhood *found, uint32_t count, cw_neighbourhood *sorted) {
    uint32_t starts[KINDS + 1] = {0};
    for (uint32_t index = 0; index < count; index++) {
        starts[found[index].kind + 1]++;
    }
    for (uint32_t kind = 1; kind < KINDS; kind++) {
        starts[kind] += starts[kind - 1];
    }
    for (uint32_t index = 0; index < count; index++) {
        sorted[starts[found[index].kind]++] = found[index];
    }
}

// A batch takes as long as its body with the most neighbours, so like is batched with like.
STAGE void steer_found(cw_crowd *crowd, cw_crowd_worker *worker, const cw_neighbourhood *found,
                       uint32_t count) {
    cw_neighbourhood sorted[MOST_AT_ONCE];
    sort_by_kind(found, count, sorted);
    batch self = {0};
    for (uint32_t at = 0; at < count; at += WIDTH) {
        for (uint32_t next = at + WIDTH; next < at + 2 * WIDTH && next < count; next++) {
            cw_prefetch_body(&crowd->bodies[crowd->order[sorted[next].place]]);
        }
        self.count = count - at < WIDTH ? count - at : WIDTH;
        steer_batch(crowd, worker, &self, sorted + at);
    }
    worker->neighbours.count = 0;
}

// For at most MOST_AT_ONCE places.
STAGE void steer_some(cw_crowd *crowd, cw_crowd_worker *worker, uint32_t first, uint32_t end) {
    size_t run_starts[MOST_AT_ONCE + 1] = {0};
    worker->runs.count = 0;
    for (uint32_t place = first; place < end; place++) {
        if (crowd->radii[place] > 0) {
            list_runs(crowd, place, worker);
        }
        run_starts[place - first + 1] = worker->runs.count;
    }
    cw_neighbourhood found[MOST_AT_ONCE];
    uint32_t count = 0;
    for (uint32_t place = first; place < end; place++) {
        if (crowd->radii[place] > 0) {
            const size_t *runs = &run_starts[place - first];
            count += find_neighbours(crowd, place, worker->runs.items + runs[0],
                                     worker->runs.items + runs[1], worker, &found[count]);
        }
        if (worker->neighbours.count > MOST_LISTED || place + 1 == end) {
            steer_found(crowd, worker, found, count);
            count = 0;
        }
    }
}

CW_PACK_TARGET static void steer_places(cw_crowd *crowd, uint32_t number, uint32_t first,
                                        uint32_t end) {
    for (; first < end; first += MOST_AT_ONCE) {
        steer_some(crowd, &crowd->workers.items[number], first,
                   end - first < MOST_AT_ONCE ? end : first + MOST_AT_ONCE);
    }
}

CW_DEFINE_KERNELS(cw_steering_kernels) = {steer_places};
