// Keeps bodies apart. Each may close half of the gap to a neighbour in one step. The other half is
// the neighbour's, so the two cannot collide, whatever that one does.
#pragma once

#include "crowd/kernel/batch.h"

// The share of its personal space that a body backs away in a step; more makes a packed crowd
// shake. One that stands steps aside for a walker as well, so many times as far.
static const float GIVE = 0.3F, ASIDE = 2;
// The share of its personal space that it gives up at full urgency.
static const float URGENT_SPACE = 0.7F;
// A body may lie so far into a fixture, so that it passes an opening of exactly its width.
static const float SQUEEZE = 0.01F;
// What rounding may add to a move, as a share of the longest step.
static const float ROUNDING = 1e-4F;

// Whether the neighbour is passing by, or is settling on the body's place.
CW_PACKED mask needs_room(const contact *other) {
    floats touching = other->distance - other->gap;
    vectors goal = added(scaled(other->towards, other->distance), other->heading, other->remaining);
    return other->walks & ((other->remaining >= SETTLING * (touching - 1)) |
                           (dot(goal, goal) < touching * touching));
}

// Backs away from neighbours that are too near. One that is backing off already has a way to go,
// which a step aside could cancel.
STAGE vectors keep_distance(const batch *self, mask backs_off) {
    vectors move = {0};
    floats space = PERSONAL_SPACE * (1 - URGENT_SPACE * self->urgency);
    mask steps_aside = ~self->walks & ~backs_off;
    mask passing = self->walks & ~self->settles;
    EACH_NEIGHBOUR(other, self) {
        floats room = space * other->smaller;
        // The margin lets the widening of a gap come to an end.
        mask too_near = other->mobile & (other->gap < 0.95F * room);
        if (any(too_near & ~passing)) {
            mask comes_first = ~self->walks | (other->remaining < self->remaining);
            too_near &= passing | (needs_room(other) & comes_first);
        }
        floats aside = pick(cross(other->heading, other->towards) > 0, all(-ASIDE), all(ASIDE));
        vectors away = turned(other->towards, all(1), only(other->walks & steps_aside, aside));
        floats length = (other->gap / room - 1) * lesser(self->stride, GIVE * room);
        move = added(move, away, only(too_near, length));
    }
    return move;
}

// How far a body may move towards a contact.
CW_PACKED floats allowance(const contact *other) {
    return at_least(pick(other->mobile, other->gap * 0.5F, other->gap + SQUEEZE * other->smaller),
                    0);
}

STAGE mask is_allowed(const batch *self, vectors move) {
    mask allowed = ~(mask){0};
    for (const contact *other = self->contacts; other < self->end; other++) {
        allowed &= dot(move, other->towards) <= allowance(other) + ROUNDING * self->longest_step;
    }
    return allowed;
}

// The move nearest to `wish` that uses up the allowance of one contact, and is within those of the
// contacts before it.
CW_PACKED vectors slide_along(const batch *self, const contact *pressed, vectors wish) {
    vectors foot = scaled(pressed->towards, allowance(pressed));
    vectors along = across(pressed->towards);
    floats least = all(-FAR);
    floats most = all(FAR);
    for (const contact *other = self->contacts; other < pressed; other++) {
        floats rate = dot(along, other->towards);
        floats bound = (allowance(other) - dot(foot, other->towards)) / rate;
        least = greater(least, pick(rate < -ROUNDING / 2, bound, all(-FAR)));
        most = lesser(most, pick(rate > ROUNDING / 2, bound, all(FAR)));
    }
    return added(foot, along, greater(lesser(dot(wish, along), most), least));
}

// The allowed move that is nearest to `wish`, by incremental linear programming. There is always
// one, as standing still is allowed.
STAGE vectors confine(const batch *self, vectors wish) {
    floats length = root(dot(wish, wish));
    wish =
        pick_vectors(length > self->longest_step, scaled(wish, self->longest_step / length), wish);
    vectors move = wish;
    mask slid = {0};
    for (const contact *other = self->contacts; other < self->end; other++) {
        mask too_far = dot(move, other->towards) > allowance(other);
        if (any(too_far)) {
            move = pick_vectors(too_far, slide_along(self, other, wish), move);
            slid |= too_far;
        }
    }
    if (any(slid)) {
        move = pick_vectors(slid & ~is_allowed(self, move), (vectors){0}, move);
    }
    return move;
}
