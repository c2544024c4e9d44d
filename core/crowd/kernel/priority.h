// Breaks deadlocks by priority inheritance, as PIBT does on a grid (Okumura and others, 2019).
//
// Walkers are ordered by how long they have been in the crowd. One that is held up pushes with its
// priority. A body in its way with a lower one inherits it, and either walks on, if that clears the
// way, or backs off. In doing so it pushes others in turn, so a whole queue backs out of a passage.
// The head of a queue has a higher priority than any behind it, so two queues contest only once.
#pragma once

#include "crowd/kernel/detour.h"

// From its high bits down, a priority has an age in seconds, a random number, and how many more
// times it can be inherited. The last ends any loop of bodies that inherit from one another.
enum { HOPS = 63, TIE_BREAK = 0x3FFF << 6, ONE_SECOND = 1 << 20, OLDEST = 2000 * ONE_SECOND };

// A walker is held up after this delay, which it gathers below this share of its speed.
static const float PATIENCE = 2, SLOW = 0.25F;
// One that comes first and still gets nowhere may be pushing into a dead end. After this delay
// below this share of its speed, it goes to the back of the order.
static const float GIVING_UP = 32, STILL = 0.04F;
// Before that, after this delay, it eases off: one whom it has driven into a nook can only get out
// past it. It steps back to the first gap, and waits within the second.
static const float EASING_OFF = 5, ROOM_TO_LEAVE = 0.45F, WAITING_ROOM = 0.6F;
// A body feels a push within the first gap, and backs off at full speed within the second.
static const float PUSH_RANGE = 0.9F, HARD_PUSH = 0.3F;
// It walks on if the cosine between its way and the way to the pusher is below this.
static const float BEHIND = -0.3F;
// By this margin it is pushed by one exactly beside it: two can wedge in a lane that they just fit.
static const float ABREAST = 0.01F;
// One that is backing off pushes others within this gap.
static const float RETREAT_RANGE = 0.3F;
// A walker so near to its goal is no part of a queue.
static const float NEARLY_THERE = 4;
// How far it steps aside for each step back.
static const float STEP_ASIDE = 1;

typedef struct {
    ints priority;   // 0 where nobody with a higher one pushes
    mask backs_off;  // instead of walking on
    vectors retreat; // a unit vector
    floats pressure; // the share of its speed with which it does
} push;

CW_PACKED ints aged(ints priority, bool new_second) {
    return new_second ? priority + ((priority > 0) & (priority < OLDEST) & ONE_SECOND) : priority;
}

STAGE void update_own_priority(batch *self) {
    mask gives_up = self->standstill > GIVING_UP;
    ints fresh = (self->random >> 8 & TIE_BREAK) | HOPS;
    mask renewed = (self->own_priority == 0) | gives_up;
    self->own_priority = self->walks & pick_ints(renewed, fresh, self->own_priority);
    self->standstill = only(~gives_up, self->standstill);
}

// Whether the neighbour is held up by the body.
CW_PACKED mask is_pushing(const contact *other) {
    floats aside = cross(other->push, other->towards) * other->distance;
    mask walks_on = (other->priority & HOPS) == HOPS;
    return ((other->priority & HOPS) > 0) &
           (other->gap < pick(walks_on, all(PUSH_RANGE), all(RETREAT_RANGE)) * other->smaller) &
           (dot(other->push, other->towards) < ABREAST) &
           (magnitude(aside) < other->distance - other->gap + ABREAST) &
           (~walks_on | (other->gap < other->remaining));
}

// A walker comes before those who queue behind it, and stays so. It can then make them back off.
STAGE void take_priority_of_followers(batch *self, vectors free_way) {
    ints lead = ((self->random >> 28 & 15) + 1) * (HOPS + 1);
    // A waypoint within its own disc may lie in any direction, and does not say who is behind.
    mask queues = (self->remaining > NEARLY_THERE) & (~self->turns | (self->leg > 1));
    EACH_NEIGHBOUR(other, self) {
        mask follows = queues & is_pushing(other) & ((other->priority & HOPS) == HOPS) &
                       (dot(free_way, other->towards) <= BEHIND) &
                       (dot(self->heading, other->heading) > 0);
        mask raised =
            follows & (other->priority >= self->own_priority) & (other->priority < OLDEST);
        self->own_priority = pick_ints(raised, other->priority + lead, self->own_priority);
    }
}

// That way, or the nearest to `liked` that fixtures and walls allow.
STAGE vectors way_of_retreat(const batch *self, vectors way, vectors liked) {
    if (any(self->sees_fixture)) {
        way = avoid_fixtures(self, way, all(0.5F), liked);
    }
    return escape_walls(self, way, all(0.5F), liked);
}

STAGE push strongest_push(const batch *self, vectors free_way) {
    ints highest = self->own_priority;
    vectors towards = {0};
    vectors along = {0};
    floats gap = all(FAR);
    EACH_NEIGHBOUR(other, self) {
        mask felt = (other->priority > self->own_priority) & is_pushing(other);
        // Of those whose priority has one source, the nearest says where to go.
        ints lead = (other->priority | HOPS) - (highest | HOPS);
        mask pushes = felt & ((lead > 0) | ((lead == 0) & (other->gap < gap * other->smaller)));
        highest = pick_ints(felt & (other->priority > highest), other->priority, highest);
        towards = pick_vectors(pushes, other->towards, towards);
        along = pick_vectors(pushes, other->push, along);
        gap = pick(pushes, other->gap / other->smaller, gap);
    }
    mask pushed = highest > self->own_priority;
    push found = {.priority = pushed & (highest - 1),
                  .backs_off = pushed & (dot(free_way, towards) > BEHIND)};
    if (any(found.backs_off)) {
        floats side = pick(cross(along, towards) > 0, all(-STEP_ASIDE), all(STEP_ASIDE));
        vectors away = scaled(towards, all(-1));
        // One that stands keeps to the way that it has taken, or it would turn back into a nook.
        vectors liked = added(away, self->push, only(~self->walks, all(1)));
        found.retreat = way_of_retreat(self, unit(added(away, across(along), side)), liked);
        found.pressure = clamp((PUSH_RANGE - gap) * (1 / (PUSH_RANGE - HARD_PUSH)), 0, 1);
    }
    return found;
}

// Replaces the move of a walker that gets nowhere against those who have inherited a priority. It
// goes on pushing them, from a little further off.
STAGE vectors eased_off(const batch *self, mask stalled, vectors move) {
    mask waits = {0};
    vectors away = {0};
    EACH_NEIGHBOUR(other, self) {
        mask driven = stalled & other->obstacle & (dot(self->push, other->towards) > 0) &
                      (other->priority > 0) & ((other->priority & HOPS) < HOPS);
        waits |= driven & (other->gap < WAITING_ROOM * other->smaller);
        away = added(away, other->towards,
                     only(driven & (other->gap < ROOM_TO_LEAVE * other->smaller), all(-1)));
    }
    if (!any(waits)) {
        return move;
    }
    away = unit(away);
    vectors back =
        scaled(way_of_retreat(self, away, away), at_most(self->stride, ROOM_TO_LEAVE / 3));
    return pick_vectors(waits, back, move);
}

// `progress` is how far the body got along its way in this step.
STAGE void update_priority(batch *self, const push *pushed, floats progress, bool new_second) {
    mask opposed = {0};
    mask challenged = {0};
    EACH_NEIGHBOUR(other, self) {
        opposed |= other->obstacle & (other->gap < 1) &
                   is_in_the_way(other, self->push, self->remaining, all(0));
        challenged |= is_pushing(other) & (dot(self->push, other->towards) > 0);
    }
    // Once it is held up, it stays so for as long as it drives somebody before it. It also
    // pushes back at once if it is pushed from the front.
    mask driving = (opposed & (self->delay > PATIENCE)) | challenged;
    floats delay = self->delay + self->stride - at_most(progress * (1 / SLOW), FAR);
    delay = pick(driving, all(2 * PATIENCE), clamp(delay, 0, 2 * PATIENCE));
    self->delay = only(self->walks, delay);
    mask inherits = pushed->priority > 0;
    floats standstill = at_least(self->standstill + self->stride - progress * (1 / STILL), 0);
    self->standstill = only(self->walks, pick(inherits, self->standstill, standstill));
    ints own = (self->delay > PATIENCE) & self->own_priority;
    self->priority = aged(pick_ints(inherits, pushed->priority, own), new_second);
    self->own_priority = aged(self->own_priority, new_second);
}
