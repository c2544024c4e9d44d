// The direction that a walker takes among its neighbours.
#pragma once

#include "crowd/kernel/detour.h"

// The gap at which a neighbour begins to repel.
static const float REPULSION_RANGE = 3;
// Sines: of the veer for one oncoming walker at contact, and of the widest.
static const float VEER = 0.6F, WIDEST_VEER = 0.85F;
// The weight of its own heading, against 1 for that of a leader at contact.
static const float OWN_WEIGHT = 0.2F;
// How much a walker keeps to the side that it has taken, against 1 for the way to its goal.
static const float PERSISTENCE = 1.5F, CROWDED_PERSISTENCE = 0.2F;
// Below this share of its speed a walker swings wider of corners. The sine of its widest turn away
// from one is the second number.
static const float BRISK = 0.95F, SWING_SINE = 0.95F;
// A swing widens by the first for each radius that a walker loses, and by the second for each that
// it walks beside a neighbour on the inside. Both are fitted to RiMEA's test 15.
static const float SWING_RATE = 0.15F, SPREAD_RATE = 0.5F;
static const float FACE_TO_FACE = 0.6F; // a cosine

// Every shortest path touches the corner that it rounds. A walker that is slowed keeps ever wider
// of its waypoint, so that a crowd turns many abreast and does not queue for the corner itself.
// It also leans towards its emptier side, or all would gather on the widest arc.
STAGE void update_swing(batch *self, vectors way, floats progress) {
    floats crowding = {0};
    if (any(self->turn != 0)) {
        EACH_NEIGHBOUR(other, self) {
            floats nearness = at_least(1 - other->gap * (1.0F / CW_BODY_VIEW), 0);
            crowding += only(other->same_way, nearness * cross(way, other->towards));
        }
    }
    floats change = SWING_RATE * (BRISK * self->stride - progress) +
                    SPREAD_RATE * self->stride * self->turn * crowding;
    self->swing = self->turn * clamp(magnitude(self->swing) + change, 0, CW_WIDEST_SWING) + 0.0F;
}

STAGE vectors swung(const batch *self) {
    // One that has just passed its last corner still has a swing, whoever shares its batch.
    floats swing = only(self->turns, self->swing);
    floats sine = clamp(-swing / at_least(self->leg, 1), -SWING_SINE, SWING_SINE);
    return turned(self->heading, root(1 - sine * sine), sine);
}

// The way to the goal, before any one walker is heeded.
STAGE vectors free_direction(const batch *self) {
    vectors way = any(self->turns) ? swung(self) : self->heading;
    if (any(self->sees_fixture)) {
        // In a crowd its facing says more of who pushed it than of the side that it chose.
        mask crowded = {0};
        EACH_NEIGHBOUR(other, self) {
            crowded |= other->walks & (other->gap < 1);
        }
        floats persistence = pick(crowded, all(CROWDED_PERSISTENCE), all(PERSISTENCE));
        way = avoid_fixtures(self, way, self->remaining, added(way, self->facing, persistence));
    }
    return avoid_walls(self, way, all(0.5F));
}

// All veer to the same side of oncoming walkers, and take up most of the veer of those in front.
// Opposed streams then part into lanes, and a crowd that meets from all sides becomes a roundabout.
STAGE void update_veer(batch *self, vectors way) {
    floats opposed = {0};
    floats copied = {0};
    floats weight = all(OWN_WEIGHT);
    EACH_NEIGHBOUR(other, self) {
        floats nearness = only(other->walks & (dot(way, other->towards) >= 0),
                               at_least(1 - other->gap * (1.0F / CW_BODY_VIEW), 0));
        floats following = only(other->same_way, nearness);
        opposed += (nearness - following) * at_least(-dot(other->heading, other->towards), 0);
        copied += following * other->veer;
        weight += following;
    }
    floats sine = at_most(VEER * opposed + copied / weight, WIDEST_VEER) *
                  at_most(self->remaining * (1.0F / CW_BODY_VIEW), 1);
    // Beside a wall there is no room for it, and it would lead away from an opening.
    self->veer =
        only(~self->sees_fixture & (sine > 0.01F), sine) * at_most(4 * (1 - self->urgency), 1);
}

// With no way round, two walkers that are face to face both turn half aside and slip past.
STAGE vectors sidestepped(const batch *self, detour chosen) {
    mask faced = {0};
    EACH_NEIGHBOUR(other, self) {
        faced |= other->walks & (other->gap < MARGIN) &
                 (dot(chosen.way, other->push) < -FACE_TO_FACE) &
                 (dot(chosen.way, other->towards) > FACE_TO_FACE);
    }
    vectors aside = turned(chosen.way, all((float)M_SQRT1_2), all((float)M_SQRT1_2));
    return pick_vectors(faced & ~chosen.found, aside, chosen.way);
}

// The model's direction function, with a cubic that ends in place of its exponential. Only the
// repulsion across the way counts, so nobody turns back.
STAGE vectors repelled(const batch *self, vectors way) {
    floats bend = {0};
    EACH_NEIGHBOUR(other, self) {
        floats nearness =
            only(other->same_way, at_least(1 - other->gap * (1 / REPULSION_RANGE), 0));
        bend -= nearness * nearness * nearness * cross(way, other->towards);
    }
    bend *= at_most(self->remaining * (1 / REPULSION_RANGE), 1);
    return unit(turned(way, all(1), bend));
}

STAGE vectors choose_direction(const batch *self, vectors free_way) {
    vectors way = turned(free_way, root(1 - self->veer * self->veer), self->veer);
    if (any(self->sees_obstacle)) {
        detour chosen = avoid_obstacles(self, way, added(way, self->facing, all(PERSISTENCE)));
        way = any(~chosen.found) ? sidestepped(self, chosen) : chosen.way;
    }
    return pick_vectors(self->settles, free_way, repelled(self, way));
}
