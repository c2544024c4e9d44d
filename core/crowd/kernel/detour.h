// The ways round what is in a body's way.
#pragma once

#include "crowd/kernel/batch.h"

// The gaps that detours leave.
static const float MARGIN = 0.5F, FIXTURE_MARGIN = 0.1F;
// The cosine of the widest detour round bodies that could give way.
static const float WIDEST_DETOUR = 0.3F;
// How much a detour's side is chosen by custom, against 1 for its angle.
static const float CUSTOM = 0.05F;
// Two fixtures leave an opening if they are this many of the body's radii apart.
static const float OPENING = 1.995F;
// The cosine to a wall that rounding may give a way along it.
static const float GRAZING = 1e-3F;

// A detour gives up after so many passes over the neighbours.
enum { FIXTURE_PASSES = 12, OBSTACLE_PASSES = 3 };

typedef struct {
    vectors way;
    mask found;
} detour;

// The direction that passes the neighbour on one side (1 or -1) at that gap.
CW_PACKED vectors tangent(vectors towards, floats distance, floats gap, floats margin, float side) {
    floats sine = at_most(1 + (margin - gap) / distance, 1);
    return turned(towards, root(1 - sine * sine), side * sine);
}

// All favour the same side, so two that meet head-on pass.
CW_PACKED detour better_side(detour left, detour right, vectors liked) {
    mask prefers_left = dot(left.way, liked) + CUSTOM > dot(right.way, liked) - CUSTOM;
    mask takes_left = left.found & (prefers_left | ~right.found);
    return (detour){pick_vectors(takes_left, left.way, right.way), left.found | right.found};
}

// The fixture that a detour touches.
typedef struct {
    vectors towards;
    floats distance, gap, margin;
} pivot;

CW_PACKED void move_pivot(pivot *at, const contact *other, mask lanes) {
    at->towards = pick_vectors(lanes, other->towards, at->towards);
    at->distance = pick(lanes, other->distance, at->distance);
    at->gap = pick(lanes, other->gap, at->gap);
    at->margin = pick(lanes, FIXTURE_MARGIN * other->smaller, at->margin);
}

CW_PACKED mask leaves_no_opening(const pivot *at, const contact *other) {
    vectors apart = added(scaled(at->towards, at->distance), other->towards, -other->distance);
    floats radii = (at->distance - at->gap - 1) + (other->distance - other->gap - 1);
    return dot(apart, apart) < (radii + OPENING) * (radii + OPENING);
}

// Follows a row of fixtures to one side, up to its end or the first opening that the body fits.
STAGE detour follow_fixtures(const batch *self, pivot at, mask blocked, floats length, float side) {
    vectors way = tangent(at.towards, at.distance, at.gap, at.margin, side);
    mask turning = blocked;
    for (uint32_t pass = 0; pass < FIXTURE_PASSES && any(turning); pass++) {
        mask going = turning;
        turning = (mask){0};
        EACH_NEIGHBOUR(other, self) {
            mask next = going & other->fixture & leaves_no_opening(&at, other) &
                        is_in_the_way(other, way, length, FIXTURE_MARGIN * other->smaller);
            if (any(next)) {
                move_pivot(&at, other, next);
                way = tangent(at.towards, at.distance, at.gap, at.margin, side);
                turning |= next;
            }
        }
    }
    return (detour){way, blocked & ~turning};
}

// The way round the nearest fixture within `length` of that way, on the side nearer to `liked`.
STAGE vectors avoid_fixtures(const batch *self, vectors way, floats length, vectors liked) {
    pivot nearest = {.distance = all(FAR), .gap = all(FAR)};
    EACH_NEIGHBOUR(other, self) {
        move_pivot(&nearest, other,
                   other->fixture & (other->gap < nearest.gap) &
                       is_in_the_way(other, way, length, FIXTURE_MARGIN * other->smaller));
    }
    mask blocked = nearest.gap < FAR;
    if (!any(blocked)) {
        return way;
    }
    detour best = better_side(follow_fixtures(self, nearest, blocked, length, 1),
                              follow_fixtures(self, nearest, blocked, length, -1), liked);
    return pick_vectors(best.found, best.way, way);
}

// Turns along any wall that the body would meet within `length`.
STAGE vectors avoid_walls(const batch *self, vectors way, floats length) {
    EACH_WALL(wall, self) {
        floats most = at_least(wall->gap, 0) / length;
        mask meets = dot(way, wall->towards) > most;
        floats cosine = at_most(most, 1);
        floats sine = root(1 - cosine * cosine);
        sine = pick(cross(wall->towards, way) < 0, -sine, sine);
        way = pick_vectors(meets, turned(wall->towards, cosine, sine), way);
    }
    return way;
}

CW_PACKED mask meets_wall(const batch *self, vectors way, floats length) {
    mask meets = {0};
    EACH_WALL(wall, self) {
        meets |= dot(way, wall->towards) > at_least(wall->gap, 0) / length + GRAZING;
    }
    return meets;
}

// Where that way meets a wall, the open way along a wall that is nearest to `liked`. Unlike
// avoid_walls, it finds the way out of a nook.
STAGE vectors escape_walls(const batch *self, vectors way, floats length, vectors liked) {
    mask blocked = meets_wall(self, way, length);
    if (!any(blocked)) {
        return way;
    }
    floats best = all(-FAR);
    EACH_WALL(wall, self) {
        floats cosine = at_least(wall->gap, 0) / length;
        floats sine = root(at_least(1 - cosine * cosine, 0));
        for (int side = -1; side <= 1; side += 2) {
            vectors along = turned(wall->towards, cosine, (float)side * sine);
            floats score = dot(along, liked);
            mask better =
                blocked & (cosine < 1) & (score > best) & ~meets_wall(self, along, length);
            best = pick(better, score, best);
            way = pick_vectors(better, along, way);
        }
    }
    return way;
}

// Turns to one side until no obstacle is in the way. It fails if that is too far, or into a wall.
STAGE detour pass_obstacles(const batch *self, vectors from, mask blocked, float side) {
    vectors way = from;
    mask turning = blocked;
    for (uint32_t pass = 0; pass < OBSTACLE_PASSES && any(turning); pass++) {
        mask going = turning;
        turning = (mask){0};
        EACH_NEIGHBOUR(other, self) {
            floats margin = MARGIN * other->smaller;
            mask next =
                going & other->obstacle & is_in_the_way(other, way, self->remaining, margin);
            if (any(next)) {
                vectors past = tangent(other->towards, other->distance, other->gap, margin, side);
                way = pick_vectors(next, past, way);
                blocked &= dot(way, from) >= WIDEST_DETOUR;
                going &= blocked;
                turning |= next;
            }
        }
        turning &= blocked;
    }
    mask found = blocked & ~turning;
    if (any(found & self->sees_fixture)) {
        EACH_NEIGHBOUR(other, self) {
            found &= ~(other->fixture & is_in_the_way(other, way, all(WALL_VIEW), all(0)));
        }
    }
    EACH_WALL(wall, self) {
        found &= dot(way, wall->towards) * WALL_VIEW <= at_least(wall->gap, 0);
    }
    return (detour){way, found};
}

// It is not `found` where obstacles are in the way and there is no way round them.
STAGE detour avoid_obstacles(const batch *self, vectors way, vectors liked) {
    mask blocked = {0};
    EACH_NEIGHBOUR(other, self) {
        blocked |=
            other->obstacle & is_in_the_way(other, way, self->remaining, MARGIN * other->smaller);
    }
    if (!any(blocked)) {
        return (detour){way, ~blocked};
    }
    detour best = better_side(pass_obstacles(self, way, blocked, 1),
                              pass_obstacles(self, way, blocked, -1), liked);
    return (detour){pick_vectors(best.found, best.way, way), best.found | ~blocked};
}
