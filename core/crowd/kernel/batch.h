// A batch is one body in each lane, with its contacts: the neighbours and walls that it sees. Every
// length is in radii of the lane's own body, so the model works at any scale.
#pragma once

#include "base/random.h"
#include "crowd/kernel/simd.h"
#include "crowd/storage.h"

// Two go the same way above this cosine between their headings and this ratio of their speeds. One
// is ahead if so much of the sum of their headings points at it.
static const float SAME_WAY = 0.7F, SAME_PACE = 0.8F, AHEAD = 0.5F;
// Within this gap bodies back away from each other.
static const float PERSONAL_SPACE = 0.4F;
// So near to its goal a walker is settling: it edges straight in, and moves only those who are on
// its place, so that close ranks come to rest.
static const float SETTLING = 1;
static const float SHORTEST_VIEW = 1.5F; // a gap
// Further than anything that a body sees or walks to.
static const float FAR = 1e9F;

// One contact of each body. Where a body has no more, the gap is FAR and the masks are clear.
typedef struct {
    vectors towards;      // a unit vector
    floats distance, gap; // between centres, and between edges
    floats smaller;       // of the two radii
    floats stride, remaining;
    vectors heading, push;
    ints priority;
    floats urgency, veer;
    mask mobile, walks;
    mask fixture;  // but not a goal
    mask goal;     // it is the walker's target, or a fixture on its goal
    mask obstacle; // it stands, is slower or goes another way
    mask same_way; // it is mobile, and no obstacle
    mask leader;   // it goes the same way, ahead
} contact;

typedef struct {
    uint32_t count; // of bodies; the other lanes repeat the first
    uint32_t places[WIDTH];
    vectors position, rest; // as in a summary, and not in radii
    floats radius;          // likewise
    floats stride, remaining, range, longest_step, leg, turn;
    vectors heading, facing;
    ints target;
    mask walks, turns, settles;
    ints random; // 32 bits, which change once a second

    // As in cw_steering_state.
    vectors push;
    ints own_priority, priority;
    floats delay, standstill, urgency, view, veer, swing;

    // Those with neighbours come first, and those with walls after them.
    contact *contacts, *walls, *end;
    mask sees_fixture, sees_obstacle, sees_goal;
    mask misses_walls; // it may be near more than it has contacts for
} batch;

// NOLINTBEGIN(bugprone-macro-parentheses): declarations
#define EACH_NEIGHBOUR(other, self)                                                                \
    for (const contact *other = (self)->contacts; (other) < (self)->walls; (other)++)
#define EACH_WALL(wall, self)                                                                      \
    for (const contact *wall = (self)->walls; (wall) < (self)->end; (wall)++)
// NOLINTEND(bugprone-macro-parentheses)

// Whether going that way for `length` would narrow the gap to less than `margin`. A way that only
// grazes the neighbour is clear, despite rounding.
CW_PACKED mask is_in_the_way(const contact *other, vectors way, floats length, floats margin) {
    floats width = other->distance - other->gap + margin;
    floats ahead = dot(way, other->towards) * other->distance;
    floats aside = cross(way, other->towards) * other->distance;
    floats beyond = at_least(ahead - length, 0);
    return (ahead > 1e-3F * width) & (aside * aside + beyond * beyond < width * width * 0.9999F);
}

STAGE void load_state(batch *self, const float *const states[WIDTH]) {
    floats columns[8];
    transpose(states, 0, columns);
    transpose(states, 4, columns + 4);
    self->push = (vectors){columns[0], columns[1]};
    self->own_priority = (ints)columns[2];
    self->delay = columns[4];
    self->standstill = columns[5];
    self->urgency = columns[6];
    self->view = pick(columns[7] > 0, columns[7], all(CW_BODY_VIEW));
}

STAGE void load_bodies(batch *self, const cw_crowd *crowd, const cw_neighbourhood *members) {
    const float *summaries[WIDTH];
    const float *states[WIDTH];
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        uint32_t place = self->places[lane] = members[lane < self->count ? lane : 0].place;
        const cw_body *body = &crowd->bodies[crowd->order[place]];
        summaries[lane] = (const float *)&crowd->summaries[place];
        states[lane] = (const float *)&body->state;
        self->range[lane] = body->range;
        self->leg[lane] = body->leg;
        self->turn[lane] = body->turn;
        self->swing[lane] = body->state.swing;
        self->facing.x[lane] = body->facing_x;
        self->facing.z[lane] = body->facing_z;
        self->target[lane] = (int32_t)body->target;
        self->random[lane] = (int32_t)cw_hash_combine(crowd->settings.seed, body->rank);
    }
    load_state(self, states);
    // A request can write any facing.
    self->facing = (vectors){clamp(self->facing.x, -1, 1), clamp(self->facing.z, -1, 1)};
    floats columns[16];
    transpose(summaries, 0, columns);
    transpose(summaries, 4, columns + 4);
    transpose(summaries, 12, columns + 12);
    self->position = (vectors){columns[0], columns[1]};
    self->rest = (vectors){columns[2], columns[3]};
    self->radius = columns[4];
    self->stride = columns[5] / self->radius;
    self->heading = (vectors){columns[6], columns[7]};
    self->walks = columns[15] > 0;
    self->longest_step = pick(self->walks, self->stride, at_most(self->stride, 0.5F));
    self->remaining = at_most(columns[15] / self->radius, FAR);
    self->settles = self->walks & (self->remaining < SETTLING);
    self->turns = self->leg > 0;
    self->leg = at_most(self->leg / self->radius, FAR);
    self->range = at_most(self->range / self->radius, FAR);
}

// Whether a fixture there would leave the walker no place within range of its goal.
CW_PACKED mask covers_goal(const batch *self, const contact *other) {
    vectors goal = scaled(self->heading, self->remaining + self->range);
    vectors apart = added(goal, other->towards, -other->distance);
    floats room = other->distance - other->gap + PERSONAL_SPACE * other->smaller - self->range;
    return ~self->turns & (room > 0) & (dot(apart, apart) < room * room);
}

CW_PACKED void classify(batch *self, contact *other, mask present, ints name) {
    mask fixed = present & (other->stride == 0);
    other->mobile = present & ~fixed;
    other->walks = other->mobile & (other->remaining > 0);
    other->goal = self->walks & present & (name == self->target);
    if (any(fixed)) {
        other->goal |= self->walks & fixed & covers_goal(self, other);
    }
    other->fixture = fixed & ~other->goal;
    other->same_way = other->mobile & ~other->goal & (other->stride >= SAME_PACE * self->stride) &
                      (dot(self->heading, other->heading) >= SAME_WAY);
    other->obstacle = other->mobile & ~other->goal & ~other->same_way;
    // Judged along both headings, so that two never wait for each other.
    vectors stream = added(self->heading, other->heading, all(1));
    other->leader = other->same_way & (dot(stream, other->towards) > AHEAD);
    self->sees_fixture |= other->fixture;
    self->sees_obstacle |= other->obstacle;
    self->sees_goal |= other->goal;
}

CW_PACKED void load_neighbour(batch *self, contact *other, const float *const summaries[WIDTH],
                              mask present, floats scale) {
    floats columns[16];
    transpose(summaries, 0, columns);
    vectors offset = {((columns[0] - self->position.x) + (columns[2] - self->rest.x)) * scale,
                      ((columns[1] - self->position.z) + (columns[3] - self->rest.z)) * scale};
    floats distance = root(dot(offset, offset));
    other->towards = scaled(offset, 1 / at_least(distance, 1e-15F));
    other->distance = pick(present, distance, all(FAR));
    transpose(summaries, 4, columns + 4);
    floats radius = columns[4] * scale;
    other->gap = other->distance - (1 + radius);
    other->smaller = at_most(radius, 1);
    other->stride = columns[5] * scale;
    other->heading = (vectors){columns[6], columns[7]};
    transpose(summaries, 8, columns + 8);
    other->push = (vectors){columns[8], columns[9]};
    other->priority = present & (ints)columns[10];
    transpose(summaries, 12, columns + 12);
    other->urgency = columns[12];
    other->veer = columns[14];
    other->remaining = columns[15] * scale;
    classify(self, other, present, (ints)columns[11]);
}

// Returns how many neighbours each body has.
STAGE ints load_neighbours(batch *self, const cw_crowd *crowd, cw_crowd_worker *worker,
                           const cw_neighbourhood *members) {
    ints counts = {0};
    size_t most = 0;
    const uint32_t *next[WIDTH];
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        const cw_neighbourhood *member = &members[lane < self->count ? lane : 0];
        counts[lane] = (int32_t)member->count;
        most = member->count > most ? member->count : most;
        next[lane] = worker->neighbours.items + member->first;
    }
    CW_RESERVE(worker->contacts, (most + CW_MOST_WALLS) * sizeof(contact));
    self->contacts = (contact *)worker->contacts.items;
    self->walls = self->end = self->contacts + most;
    self->sees_fixture = self->sees_obstacle = self->sees_goal = (mask){0};
    floats scale = 1 / self->radius;
    for (size_t row = 0; row < most; row++) {
        const float *summaries[WIDTH];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < WIDTH; lane++) {
            // A lane that has run out of neighbours reads its own body.
            summaries[lane] = (const float *)&crowd->summaries[*next[lane]];
            next[lane] += *next[lane] != self->places[lane];
        }
        load_neighbour(self, &self->contacts[row], summaries, counts > (int32_t)row, scale);
    }
    return counts;
}

// A body heeds walls within this gap, and those that it could touch in this step.
static const float WALL_VIEW = 2;

STAGE void load_walls(batch *self, const cw_crowd *crowd, const cw_walls *walls) {
    floats gaps = greater(only(self->walks, all(WALL_VIEW)), self->longest_step) * self->radius;
    self->misses_walls = (mask){0};
    for (uint32_t lane = 0; lane < self->count; lane++) {
        const cw_body *body = &crowd->bodies[crowd->order[self->places[lane]]];
        if (!cw_walls_may_be_near(walls, body->x, body->z, body->radius + gaps[lane])) {
            continue;
        }
        cw_wall_contact found[CW_MOST_WALLS];
        size_t count = cw_walls_near(walls, body, gaps[lane], found);
        self->misses_walls[lane] = -(count == CW_MOST_WALLS);
        for (size_t index = 0; index < count; index++) {
            contact *wall = self->walls + index;
            if (wall == self->end) {
                *self->end++ = (contact){.gap = all(FAR)};
            }
            wall->towards.x[lane] = found[index].towards_x;
            wall->towards.z[lane] = found[index].towards_z;
            wall->gap[lane] = found[index].gap / self->radius[lane];
        }
    }
}
