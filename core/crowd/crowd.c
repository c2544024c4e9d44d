#include "crowd/crowd.h"

#include "crowd/separation.h"
#include "crowd/steering.h"

#include <string.h>

enum { BODIES_PER_JOB = 1024, FEWEST_SLOTS = 64, LOOK_AHEAD = 16, MOST_SORTED = 256 };
enum { CACHE_LINE = 64 };

void cw_crowd_free(cw_crowd *crowd) {
    for (size_t worker = 0; worker < crowd->workers.count; worker++) {
        CW_FREE_VECTOR(crowd->workers.items[worker].contacts);
        cw_nav_scratch_destroy(crowd->workers.items[worker].walls.scratch);
        CW_FREE_VECTOR(crowd->workers.items[worker].runs);
        CW_FREE_VECTOR(crowd->workers.items[worker].neighbours);
    }
    CW_FREE_VECTOR(crowd->workers);
    CW_FREE_VECTOR(crowd->sizes);
    free(crowd->memory);
}

void cw_crowd_clear(cw_crowd *crowd) {
    crowd->count = crowd->sizes.count = 0;
}

void cw_crowd_reserve(cw_crowd *crowd, float radius, size_t count) {
    if (!cw_crowd_tiles(crowd, radius)) {
        CW_PUSH(crowd->sizes, (cw_tiles){.largest = radius});
    }
    cw_tiles *tiles = cw_crowd_tiles(crowd, radius);
    tiles->largest = radius > tiles->largest ? radius : tiles->largest;
    tiles->count += (uint32_t)count;
    crowd->count += count;
}

// Takes whole cache lines of the crowd's memory. Gives NULL if that has too few left.
static void *take(const cw_crowd *crowd, size_t *used, size_t count, size_t size) {
    size_t start = *used;
    *used += (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return *used <= crowd->capacity ? (char *)crowd->memory + start : NULL;
}

// Returns the bytes that the arrays need.
static size_t lay_out(cw_crowd *crowd) {
    size_t used = 0;
    // The search for neighbours reads past the last body.
    size_t padded = crowd->count + CW_WIDEST_SIMD;
    crowd->starts = take(crowd, &used, crowd->start_count, sizeof *crowd->starts);
    crowd->bodies = take(crowd, &used, crowd->count, sizeof *crowd->bodies);
    crowd->outcomes = take(crowd, &used, crowd->count, sizeof *crowd->outcomes);
    crowd->slots = take(crowd, &used, crowd->count, sizeof *crowd->slots);
    crowd->summaries = take(crowd, &used, crowd->count, sizeof *crowd->summaries);
    crowd->order = take(crowd, &used, crowd->count, sizeof *crowd->order);
    crowd->xs = take(crowd, &used, padded, sizeof *crowd->xs);
    crowd->ys = take(crowd, &used, padded, sizeof *crowd->ys);
    crowd->zs = take(crowd, &used, padded, sizeof *crowd->zs);
    crowd->radii = take(crowd, &used, padded, sizeof *crowd->radii);
    crowd->stirs = take(crowd, &used, padded, sizeof *crowd->stirs);
    return used;
}

static void grow(cw_crowd *crowd, size_t bytes) {
    size_t pages = (bytes + CW_HUGE_PAGE - 1) / CW_HUGE_PAGE;
    free(crowd->memory);
    crowd->capacity = pages > 1 ? pages * CW_HUGE_PAGE : bytes;
    crowd->memory = pages > 1 ? cw_allocate_huge_pages(pages) : cw_allocate_aligned(bytes);
}

void cw_crowd_allocate(cw_crowd *crowd) {
    uint32_t used = 0;
    for (size_t index = 0; index < crowd->sizes.count; index++) {
        cw_tiles *tiles = &crowd->sizes.items[index];
        uint32_t slots = FEWEST_SLOTS;
        while (slots < 2 * tiles->count) {
            slots *= 2;
        }
        tiles->inverse_size = 1 / ((CW_BODY_VIEW + 2.0) * tiles->largest);
        tiles->first_slot = used;
        tiles->mask = slots - 1;
        tiles->pitch = (uint32_t)sqrt(slots) | 1;
        used += slots;
    }
    crowd->start_count = (size_t)used + 2;
    size_t bytes = lay_out(crowd);
    if (bytes > crowd->capacity) {
        grow(crowd, bytes + bytes / 4);
        lay_out(crowd);
    }
}

// A stable counting sort by slot.
static void sort_bodies(cw_crowd *crowd) {
    uint32_t *starts = crowd->starts;
    const uint32_t *slots = crowd->slots;
    size_t count = crowd->count;
    memset(starts, 0, crowd->start_count * sizeof *starts);
    for (size_t index = 0; index < count; index++) {
        starts[slots[index] + 2]++;
    }
    uint32_t total = 0;
    for (size_t slot = 0; slot < crowd->start_count; slot++) {
        starts[slot] = total += starts[slot];
    }
    for (size_t index = 0; index < count; index++) {
        crowd->order[starts[slots[index] + 1]++] = (uint32_t)index;
    }
}

static size_t end_of_job(const cw_crowd *crowd, size_t job) {
    size_t end = (job + 1) * BODIES_PER_JOB;
    return end < crowd->count ? end : crowd->count;
}

static cw_body_summary summary_of(const cw_body *body) {
    const cw_steering_state *state = &body->state;
    // Whether it pushes is a coin toss, so this picks without a branch.
    bool pushes = (state->push_x != 0) | (state->push_z != 0);
    const float ways[2][2] = {{body->heading_x, body->heading_z}, {state->push_x, state->push_z}};
    float x = (float)body->x;
    float z = (float)body->z;
    return (cw_body_summary){.x = x,
                             .z = z,
                             .rest_x = (float)(body->x - x),
                             .rest_z = (float)(body->z - z),
                             .radius = body->radius,
                             .stride = body->stride,
                             .heading_x = body->heading_x,
                             .heading_z = body->heading_z,
                             .push_x = ways[pushes][0],
                             .push_z = ways[pushes][1],
                             .priority = body->stride > 0 ? state->priority : 0,
                             .name = body->name,
                             .urgency = state->urgency,
                             .view = state->view + (float)(CW_BODY_VIEW * (state->view == 0)),
                             .veer = state->veer,
                             .remaining = body->remaining};
}

// The first place of a slot that is at or after `place`.
static size_t next_slot_start(const cw_crowd *crowd, size_t place) {
    size_t low = 0;
    for (size_t high = crowd->start_count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (crowd->starts[middle] < place) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return crowd->starts[low];
}

static bool is_misplaced(const cw_body *body, const cw_body *before) {
    return (before->slot == body->slot) & (before->rank > body->rank);
}

static void describe(cw_crowd *crowd, size_t place) {
    const cw_body *body = &crowd->bodies[crowd->order[place]];
    cw_body_summary *summary = &crowd->summaries[place];
    *summary = summary_of(body);
    crowd->xs[place] = summary->x;
    crowd->ys[place] = body->y;
    crowd->zs[place] = summary->z;
    crowd->radii[place] = body->stride > 0 ? body->radius : -body->radius;
    crowd->stirs[place] = -((summary->remaining > 0) | (summary->priority > 0));
}

// Sorts a slot's bodies by rank, and returns its end. That fixes the order in which a body sums
// over its neighbours, however they are stored. A heap is not worth sorting.
static size_t sort_by_rank(cw_crowd *crowd, uint32_t slot) {
    uint32_t *order = crowd->order;
    size_t start = crowd->starts[slot];
    size_t end = crowd->starts[slot + 1];
    for (size_t place = start + 1; place < end && place - start < MOST_SORTED; place++) {
        uint32_t index = order[place];
        size_t at = place;
        for (; at > start && crowd->bodies[order[at - 1]].rank > crowd->bodies[index].rank; at--) {
            order[at] = order[at - 1];
        }
        order[at] = index;
    }
    for (size_t place = start; place < end; place++) {
        describe(crowd, place);
    }
    return end;
}

// A job takes whole slots.
static void place_bodies(void *context, size_t job, uint32_t worker) {
    cw_crowd *crowd = context;
    bool fixtures = false;
    size_t first = next_slot_start(crowd, job * BODIES_PER_JOB);
    size_t end = next_slot_start(crowd, end_of_job(crowd, job));
    for (size_t place = first; place < end;) {
        if (place + LOOK_AHEAD < end) {
            cw_prefetch_body(&crowd->bodies[crowd->order[place + LOOK_AHEAD]]);
        }
        const cw_body *body = &crowd->bodies[crowd->order[place]];
        if (place > first && is_misplaced(body, &crowd->bodies[crowd->order[place - 1]])) {
            place = sort_by_rank(crowd, body->slot);
        } else {
            describe(crowd, place++);
        }
    }
    for (size_t place = first; place < end; place++) {
        fixtures |= crowd->radii[place] < 0;
    }
    crowd->workers.items[worker].placed_fixture |= fixtures;
}

static void steer_bodies(void *context, size_t job, uint32_t worker) {
    cw_crowd *crowd = context;
    uint32_t first = (uint32_t)(job * BODIES_PER_JOB);
    uint32_t end = (uint32_t)end_of_job(crowd, job);
    cw_steering_kernels_for(crowd->settings.portable)->steer(crowd, worker, first, end);
}

void cw_crowd_configure(cw_crowd *crowd, cw_crowd_settings settings, uint32_t workers) {
    crowd->settings = settings;
    while (crowd->workers.count < workers) {
        CW_PUSH(crowd->workers, (cw_crowd_worker){.walls.scratch = cw_nav_scratch_create()});
    }
    for (size_t worker = 0; worker < crowd->workers.count; worker++) {
        cw_walls *walls = &crowd->workers.items[worker].walls;
        *walls = cw_walls_of(settings.level, settings.closed, walls->scratch);
    }
}

void cw_crowd_step(cw_crowd *crowd, const cw_parallel *parallel) {
    sort_bodies(crowd);
    size_t jobs = (crowd->count + BODIES_PER_JOB - 1) / BODIES_PER_JOB;
    cw_parallel_for(parallel, place_bodies, crowd, jobs);
    crowd->has_fixtures = false;
    for (size_t worker = 0; worker < crowd->workers.count; worker++) {
        crowd->has_fixtures |= crowd->workers.items[worker].placed_fixture;
        crowd->workers.items[worker].placed_fixture = false;
    }
    cw_parallel_for(parallel, steer_bodies, crowd, jobs);
    size_t displaced = 0;
    for (size_t worker = 0; worker < crowd->workers.count; worker++) {
        displaced += crowd->workers.items[worker].displaced;
        crowd->workers.items[worker].displaced = 0;
    }
    if (displaced) {
        cw_separate_bodies(crowd);
    }
}
