// Finds the neighbours that matter to one body: all that it could touch in this step, the fixtures
// in view, and the others that are in view and ahead. Here each lane is a candidate.
#pragma once

#include "crowd/kernel/simd.h"
#include "crowd/storage.h"

// A run of more bodies than this may be a heap.
enum { HEAP = 256 };

// Two bodies may lie this share of the smaller radius into each other before one is displaced.
static const double TOLERATED_OVERLAP = 0.05;
// In radii: a walker ignores those ahead if it would pass them all by this gap.
static const float CLEAR_PATH = 1.5F;

typedef enum { FOUND_CLEAR_PATH, FOUND_NEIGHBOURS, FOUND_OVERLAP } finding;

typedef struct {
    floats x, y, z, radius;
    vectors heading;
    floats contact_range, view, fixture_view; // gaps
    int32_t place;
    mask hindered, overlapping;
} searcher;

// Tests the bodies from `first` on, ignoring any from `end` on. It has no branches, since in a thin
// crowd no CPU could predict them.
CW_PACKED uint32_t test_candidates(const cw_crowd *crowd, searcher *self, uint32_t first,
                                   uint32_t end) {
    ints places = lane_numbers() + (int32_t)first;
    vectors offset = {load(crowd->xs + first) - self->x, load(crowd->zs + first) - self->z};
    floats radius = load(crowd->radii + first);
    floats height = at_least(2 * lesser(magnitude(radius), self->radius), CW_BODY_HEIGHT);
    mask counted = (places < (int32_t)end) & (places != self->place) &
                   (magnitude(load(crowd->ys + first) - self->y) <= height);
    floats touching = magnitude(radius) + self->radius;
    floats squared = dot(offset, offset);
    floats near = touching + pick(radius < 0, self->fixture_view, self->contact_range);
    floats far = touching + self->view;
    mask always = counted & (squared < near * near);
    mask ahead = counted & (squared < far * far) & (dot(offset, self->heading) > -self->radius);
    mask in_path = magnitude(cross(offset, self->heading)) < touching + CLEAR_PATH * self->radius;
    self->hindered |= always | (ahead & in_path);
    self->overlapping |= counted & (squared < touching * touching);
    return bits_of(always | ahead);
}

CW_PACKED bool gives_up_its_place(const cw_crowd *crowd, uint32_t place, uint32_t other_place) {
    const cw_body_summary *body = &crowd->summaries[place];
    const cw_body_summary *other = &crowd->summaries[other_place];
    double x = ((double)other->x - body->x) + (other->rest_x - body->rest_x);
    double z = ((double)other->z - body->z) + (other->rest_z - body->rest_z);
    double least = (double)body->radius + other->radius -
                   TOLERATED_OVERLAP * cw_min(body->radius, other->radius);
    if (x * x + z * z >= least * least ||
        !cw_share_a_floor(crowd->ys[place], body->radius, crowd->ys[other_place], other->radius)) {
        return false;
    }
    const cw_body *bodies = crowd->bodies;
    return other->stride == 0 ||
           bodies[crowd->order[other_place]].rank < bodies[crowd->order[place]].rank;
}

// In a heap nearly every body lies on one of the first few of its own tile. Finding that one spares
// it the thousands of others.
STAGE bool is_buried(const cw_crowd *crowd, uint32_t place) {
    uint32_t slot = crowd->slots[crowd->order[place]];
    for (uint32_t at = crowd->starts[slot]; at < crowd->starts[slot + 1]; at++) {
        if (gives_up_its_place(crowd, place, at)) {
            return true;
        }
    }
    return false;
}

CW_PACKED searcher searcher_at(const cw_crowd *crowd, uint32_t place) {
    const cw_body_summary *body = &crowd->summaries[place];
    float unit_of_view = body->remaining > 0 ? body->radius : 0;
    // The search compares rounded positions, so it looks further by what rounding can hide.
    float rounding = (fabsf(body->x) * FLT_EPSILON) + (fabsf(body->z) * FLT_EPSILON);
    // Two can close a gap by a stride each. A standing body shuffles by half a radius at most.
    float closing = body->remaining > 0 ? 2 * body->stride : 0;
    floats contact_range =
        greater(all(closing), all(body->radius)) + at_most(all(rounding), body->radius);
    return (searcher){.x = all(body->x),
                      .y = all(crowd->ys[place]),
                      .z = all(body->z),
                      .radius = all(body->radius),
                      .heading = {all(body->heading_x), all(body->heading_z)},
                      .contact_range = contact_range,
                      .view = greater(all(body->view * unit_of_view), contact_range),
                      .fixture_view = greater(all(CW_BODY_VIEW * unit_of_view), contact_range),
                      .place = (int32_t)place};
}

// Appends `first` plus the number of each set bit. It writes a whole register's worth.
CW_PACKED size_t append_places(uint32_t *places, uint32_t first, uint32_t bits) {
    typedef uint32_t four __attribute__((vector_size(16)));
    static const four set_bits[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                      {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                      {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    size_t count = 0;
#pragma GCC unroll 2
    for (uint32_t lane = 0; lane < WIDTH; lane += 4) {
        four found = set_bits[bits >> lane & 15] + (first + lane);
        memcpy(places + count, &found, sizeof found);
        count += counts[bits >> lane & 15];
    }
    return count;
}

// A body that stands is disturbed only by one that walks or is backing off.
CW_PACKED bool any_moves(const cw_crowd *crowd, const uint32_t *places, size_t count) {
    bool moves = false;
    for (size_t index = 0; index < count; index++) {
        const cw_body_summary *other = &crowd->summaries[places[index]];
        moves |= (other->remaining > 0) | (other->priority > 0);
    }
    return moves;
}

// Lists the neighbours of the body at `place` as those of one lane of the worker's batch.
CW_PACKED finding find_neighbours(const cw_crowd *crowd, uint32_t place, cw_crowd_worker *worker,
                                  uint32_t lane) {
    searcher self = searcher_at(crowd, place);
    size_t count = 0;
    for (size_t size = 0; size < crowd->sizes.count; size++) {
        const cw_tiles *tiles = &crowd->sizes.items[size];
        float gap = crowd->has_fixtures ? self.fixture_view[0] : self.view[0];
        double reach = (double)self.radius[0] + gap + tiles->largest;
        cw_tile_walk walk = cw_tiles_around(tiles, self.x[0], self.z[0], reach);
        for (uint32_t from = 0, to = 0; cw_tiles_next(&walk, &from, &to);) {
            uint32_t first = crowd->starts[from];
            uint32_t end = crowd->starts[to];
            if (end - first > HEAP && is_buried(crowd, place)) {
                return FOUND_OVERLAP;
            }
            CW_RESERVE(worker->neighbours[lane], count + (end - first) + WIDTH);
            uint32_t *places = worker->neighbours[lane].items;
            do {
                count +=
                    append_places(places + count, first, test_candidates(crowd, &self, first, end));
                first += WIDTH;
            } while (first < end);
        }
    }
    worker->neighbours[lane].count = count;
    for (size_t index = 0; any(self.overlapping) && index < count; index++) {
        if (gives_up_its_place(crowd, place, worker->neighbours[lane].items[index])) {
            return FOUND_OVERLAP;
        }
    }
    if (crowd->summaries[place].remaining == 0) {
        return any_moves(crowd, worker->neighbours[lane].items, count) ? FOUND_NEIGHBOURS
                                                                       : FOUND_CLEAR_PATH;
    }
    bool sees_fully = crowd->summaries[place].view == CW_BODY_VIEW;
    return any(self.hindered) || !sees_fully ? FOUND_NEIGHBOURS : FOUND_CLEAR_PATH;
}
