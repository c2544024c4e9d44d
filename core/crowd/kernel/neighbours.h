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

// Bodies with at least so many neighbours are of one kind. Walkers' kinds follow the others'.
enum { MANY_NEIGHBOURS = 31, KINDS = 2 * (MANY_NEIGHBOURS + 1) };

typedef struct {
    floats x, y, z, radius;
    vectors heading;
    floats contact_range, view, fixture_view; // gaps
    int32_t place;
    mask walks, hindered, overlapping;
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
    mask disturbs = self->walks | *(const unaligned_ints *)(crowd->stirs + first);
    self->hindered |= disturbs & (always | (ahead & in_path));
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
    uint32_t slot = crowd->bodies[crowd->order[place]].slot;
    for (uint32_t at = crowd->starts[slot]; at < crowd->starts[slot + 1]; at++) {
        if (gives_up_its_place(crowd, place, at)) {
            return true;
        }
    }
    return false;
}

CW_PACKED searcher searcher_at(const cw_crowd *crowd, uint32_t place) {
    const cw_body_summary *body = &crowd->summaries[place];
    mask walks = all(body->remaining) > 0;
    floats unit_of_view = only(walks, all(body->radius));
    // The search compares rounded positions, so it looks further by what rounding can hide.
    float rounding = (fabsf(body->x) * FLT_EPSILON) + (fabsf(body->z) * FLT_EPSILON);
    // Two can close a gap by a stride each. A standing body shuffles by half a radius at most.
    floats closing = only(walks, all(2 * body->stride));
    floats contact_range =
        greater(closing, all(body->radius)) + at_most(all(rounding), body->radius);
    return (searcher){.x = all(body->x),
                      .y = all(crowd->ys[place]),
                      .z = all(body->z),
                      .radius = all(body->radius),
                      .heading = {all(body->heading_x), all(body->heading_z)},
                      .contact_range = contact_range,
                      .view = greater(body->view * unit_of_view, contact_range),
                      .fixture_view = greater((float)CW_BODY_VIEW * unit_of_view, contact_range),
                      .place = (int32_t)place,
                      .walks = walks,
                      // A shortened view needs a step of steering to grow again.
                      .hindered = walks & (all(body->view) != CW_BODY_VIEW)};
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

// Lists where the body at `place` may have neighbours. It is done for many bodies before any is
// searched, so that the branches of the search do not wait for these loads.
CW_PACKED void list_runs(const cw_crowd *crowd, uint32_t place, cw_crowd_worker *worker) {
    searcher self = searcher_at(crowd, place);
    float gap = crowd->has_fixtures ? self.fixture_view[0] : self.view[0];
    const uint32_t *starts = crowd->starts;
    for (size_t size = 0; size < crowd->sizes.count; size++) {
        const cw_tiles *tiles = &crowd->sizes.items[size];
        double reach = (double)self.radius[0] + gap + tiles->largest;
        cw_tile_walk walk = cw_tiles_around(tiles, self.x[0], self.z[0], reach);
        uint32_t from[2];
        uint32_t to[2];
        if (cw_tiles_in_two_runs(&walk, from, to)) {
            CW_PUSH(worker->runs, (cw_run_pair){{starts[from[0]], starts[from[1]]},
                                                {starts[to[0]], starts[to[1]]}});
            continue;
        }
        while (cw_tiles_next(&walk, from, to)) {
            CW_PUSH(worker->runs, (cw_run_pair){{starts[*from]}, {starts[*to]}});
        }
    }
}

// Tests both runs in one loop, whose end is then the only branch to be mispredicted. Returns how
// many places it has written.
CW_PACKED size_t search_runs(const cw_crowd *crowd, searcher *self, const cw_run_pair *runs,
                             uint32_t *places) {
    uint32_t in_first = (runs->end[0] - runs->first[0] + WIDTH - 1) / WIDTH * WIDTH;
    uint32_t total = in_first + (runs->end[1] - runs->first[1]);
    size_t count = 0;
    for (uint32_t at = 0; at < total; at += WIDTH) {
        uint32_t run = at >= in_first;
        uint32_t first = runs->first[run] + at - run * in_first;
        count += append_places(places + count, first,
                               test_candidates(crowd, self, first, runs->end[run]));
    }
    return count;
}

CW_PACKED bool displace(cw_crowd *crowd, uint32_t place, cw_crowd_worker *worker) {
    crowd->outcomes[crowd->order[place]] = CW_DISPLACED;
    worker->displaced++;
    return false;
}

// Returns whether the body at `place` must be steered, and if so keeps its neighbours in the
// worker's list. One that lies on another is displaced instead.
CW_PACKED bool find_neighbours(cw_crowd *crowd, uint32_t place, const cw_run_pair *runs,
                               const cw_run_pair *end, cw_crowd_worker *worker,
                               cw_neighbourhood *found) {
    searcher self = searcher_at(crowd, place);
    size_t first = worker->neighbours.count;
    size_t used = first;
    for (; runs < end; runs++) {
        size_t candidates = (runs->end[0] - runs->first[0]) + (runs->end[1] - runs->first[1]);
        if (candidates > HEAP && is_buried(crowd, place)) {
            return displace(crowd, place, worker);
        }
        CW_RESERVE(worker->neighbours, used + candidates + WIDTH);
        used += search_runs(crowd, &self, runs, worker->neighbours.items + used);
    }
    for (size_t at = first; any(self.overlapping) && at < used; at++) {
        if (gives_up_its_place(crowd, place, worker->neighbours.items[at])) {
            return displace(crowd, place, worker);
        }
    }
    worker->neighbours.items[used] = place;
    uint32_t count = (uint32_t)(used - first);
    uint32_t kind =
        (count < MANY_NEIGHBOURS ? count : MANY_NEIGHBOURS) + (self.walks[0] & KINDS / 2);
    *found = (cw_neighbourhood){place, (uint32_t)first, count, kind};
    bool steers = any(self.hindered);
    worker->neighbours.count += steers * (size_t)(count + 1);
    return steers;
}
