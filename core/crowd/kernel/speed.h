// How far a walker steps.
#pragma once

#include "crowd/kernel/batch.h"

// Gaps, fitted to Weidmann's curve for a radius of 0.2 m.
static const float STANDSTILL = 0.22F; // a walker stops so far behind its leader
static const float FULL_SPEED = 5.8F;  // and has its whole speed from here on
static const float SWAY = 0.5F;        // a leader counts if it is passed nearer than this
// At full urgency gaps seem so many times as long. It is fitted to the flow through openings.
static const float URGENT_GAPS = 1.04F;
// Urgency lasts for so many radii, and a walker takes on this share of its neighbours'.
static const float URGENCY_SPAN = 150, CONTAGION = 0.95F;
// A walker is at a bottleneck if a wall or fixture ahead is within this cosine of its heading.
static const float WALL_AHEAD = 0.4F;
// The share of its speed with which the meekest walker presses against an obstacle.
static const float MEEKEST = 0.5F;

// People pass an opening at a higher flow than any that Weidmann's curve has, because they accept
// shorter gaps there. So does a walker who meets a wall, and those around it.
STAGE void update_urgency(batch *self) {
    floats urgency = at_least(self->urgency - self->stride * (1 / URGENCY_SPAN), 0);
    mask at_wall = {0};
    EACH_NEIGHBOUR(other, self) {
        urgency = greater(urgency, only(other->same_way, CONTAGION * other->urgency - 0.01F));
    }
    if (any(self->sees_fixture)) {
        EACH_NEIGHBOUR(other, self) {
            at_wall |= other->fixture & (other->gap < WALL_VIEW) &
                       is_in_the_way(other, self->heading, self->remaining, all(-0.1F));
        }
    }
    EACH_WALL(wall, self) {
        at_wall |= dot(self->heading, wall->towards) > WALL_AHEAD;
    }
    self->urgency = only(self->walks, pick(at_wall, all(1), urgency));
}

// The model's optimal velocity. A parabola follows Weidmann's curve better than the model's line.
CW_PACKED floats speed_share(floats gap) {
    floats short_by = clamp((FULL_SPEED - gap) * (1 / (FULL_SPEED - STANDSTILL)), 0, 1);
    return 1 - short_by * short_by;
}

// The model's speed function, as the length of a step. Behind a leader it falls to nothing; against
// an obstacle the walker presses on.
STAGE floats step_length(const batch *self, vectors way) {
    // A long stride on a detour would carry it past the turn, or past its goal.
    floats directness = dot(way, self->heading);
    floats to_goal = self->remaining * at_least(directness, 0.25F);
    to_goal = pick(directness < SAME_WAY, at_most(to_goal, 1), to_goal);
    floats leader_gap = all(FAR);
    floats obstacle_gap = all(FAR);
    floats sway = SWAY * (1 - self->urgency); // urgent walkers pass shoulder to shoulder
    EACH_NEIGHBOUR(other, self) {
        mask blocks = is_in_the_way(other, way, self->remaining, only(other->leader, sway));
        leader_gap = lesser(leader_gap, pick(blocks & other->leader, other->gap, all(FAR)));
        obstacle_gap = lesser(obstacle_gap, pick(blocks & other->obstacle, other->gap, all(FAR)));
        to_goal = lesser(to_goal, pick(other->goal, other->gap - PERSONAL_SPACE, all(FAR)));
    }
    floats stretch = 1 + (URGENT_GAPS - 1) * self->urgency;
    floats chance = __builtin_convertvector(self->random & 0xFF, floats) * (1.0F / 256);
    floats pressing = (MEEKEST + (1 - MEEKEST) * chance) * at_most(self->stride, PERSONAL_SPACE);
    floats behind_leader = self->stride * speed_share(leader_gap * stretch);
    floats before_obstacle = lesser(self->stride * speed_share(obstacle_gap), obstacle_gap / 2);
    return lesser(lesser(behind_leader, greater(before_obstacle, pressing)), to_goal);
}
