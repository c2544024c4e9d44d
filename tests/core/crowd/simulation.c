#include "simulation.h"

#include "base/random.h"
#include "base/vec3.h"
#include "crowd/waypoints.h"

#include <assert.h>

enum { MOST = 5000 };

simulation simulation_of(uint64_t seed, double rate) {
    return (simulation){.all = cw_allocate(MOST, sizeof(walker)), .rate = rate, .seed = seed};
}

void simulation_free(simulation *c) {
    cw_crowd_free(&c->crowd);
    cw_nav_index_release(c->index);
    cw_level_release(c->level);
    cw_nav_scratch_destroy(c->scratch);
    free(c->all);
}

float uniform(simulation *c, double low, double high) {
    return (float)(low + (high - low) * cw_random(c->seed, c->draws++));
}

walker *add(simulation *c, double x, double z, float radius, float speed) {
    c->all[c->count] =
        (walker){.x = x, .z = z, .radius = radius, .speed = speed, .range = 0.5F, .facing_z = 1};
    return &c->all[c->count++];
}

void send_to(walker *w, double x, double z) {
    w->goal_x = x;
    w->goal_z = z;
    w->walking = true;
}

void add_wall(simulation *c, cw_planar from, cw_planar to, float radius, double spacing) {
    cw_planar along = cw_planar_add(to, from, -1);
    uint32_t gaps = (uint32_t)ceil(hypot(along.x, along.z) / spacing);
    for (uint32_t post = 0; gaps && post <= gaps; post++) {
        cw_planar at = cw_planar_add(from, along, (double)post / gaps);
        add(c, at.x, at.z, radius, 0);
    }
}

// The floor is a polygon that is symmetrical about the x axis. `half` is its side with z > 0.
static void set_level(simulation *c, const cw_planar *half, uint32_t count, float radius) {
    cw_nav_point points[16];
    for (uint32_t index = 0; index < count; index++) {
        points[index] = (cw_nav_point){half[index].x, 0, half[index].z};
        points[2 * count - 1 - index] = (cw_nav_point){half[index].x, 0, -half[index].z};
    }
    cw_level_spec spec = {.name = "scene",
                          .source = "{}",
                          .kind = CW_LEVEL_RINGS,
                          .points = points,
                          .point_count = 2 * count,
                          .polygons = &(cw_level_polygon){.count = 2 * count},
                          .polygon_count = 1};
    cw_error error = {0};
    c->level = cw_level_build(&spec, &error);
    assert(c->level);
    c->index = cw_nav_index_acquire(c->level, radius, CW_NAV_FULL);
    c->scratch = cw_nav_scratch_create();
}

// Two halls with an opening between them, from x = `from` to `to`.
static void set_halls(simulation *c, double from, double to, double width, double half,
                      float radius) {
    const cw_planar side[] = {{from - 2 * half, half}, {from, half}, {from, width / 2},
                              {to, width / 2},         {to, half},   {to + 400, half}};
    set_level(c, side, CW_COUNT_OF(side), radius);
}

static void find_path(const simulation *c, walker *w) {
    cw_nav_path path =
        cw_nav_find_path(&(cw_nav_query){c->index, c->scratch, NULL}, (cw_nav_point){w->x, 0, w->z},
                         (cw_nav_point){w->goal_x, 0, w->goal_z});
    assert(path.found && path.count <= MOST_WAYPOINTS);
    w->waypoint = w->waypoints = 0;
    for (size_t index = path.count > 1; index < path.count; index++) {
        w->path[w->waypoints++] = path.points[index].place.at;
    }
}

static void review_path(const simulation *c, walker *w, const cw_body *body, bool thorough) {
    cw_walls walls = cw_walls_of(c->level, NULL, c->scratch);
    cw_waypoint_status status = w->waypoints ? CW_WAYPOINT_PASSED : CW_WAYPOINT_HIDDEN;
    while (status == CW_WAYPOINT_PASSED) {
        const cw_nav_point *at = &w->path[w->waypoint];
        bool last = w->waypoint + 1 == w->waypoints;
        status = cw_waypoint_review(&walls, body, *at, last ? NULL : at + 1, thorough);
        w->waypoint += status == CW_WAYPOINT_PASSED;
    }
    if (status == CW_WAYPOINT_HIDDEN) {
        find_path(c, w);
    }
}

static void aim_at_waypoint(const simulation *c, walker *w, cw_body *body) {
    review_path(c, w, body, false);
    bool thorough = w->state.view > 0 && (c->steps + body->rank) % (uint32_t)(c->rate / 4) == 0;
    if (thorough) {
        review_path(c, w, body, true);
    }
    const cw_nav_point *to = &w->path[w->waypoint];
    bool last = w->waypoint + 1 == w->waypoints;
    cw_waypoint_aim(body, *to, last ? NULL : to + 1, last);
    if (thorough && !last) {
        cw_walls walls = cw_walls_of(c->level, NULL, c->scratch);
        cw_waypoint_limit_swing(&walls, body, *to, to[1]);
    }
}

static bool is_out_of_range(const walker *w) {
    cw_planar offset = {w->goal_x - w->x, w->goal_z - w->z};
    return sqrt(cw_planar_dot(offset, offset)) > w->range + 1e-5;
}

static cw_body body_of(const simulation *c, uint32_t index) {
    walker *w = &c->all[index];
    cw_planar offset = {w->goal_x - w->x, w->goal_z - w->z};
    double distance = sqrt(cw_planar_dot(offset, offset));
    w->walking = (w->walking || w->returns) && is_out_of_range(w);
    offset = cw_planar_scale(cw_planar_unit(offset), w->walking);
    return (cw_body){.rank = index,
                     .x = w->x,
                     .y = w->y,
                     .z = w->z,
                     .radius = w->radius,
                     .stride = (float)cw_min(w->speed / c->rate, CW_LONGEST_STRIDE * w->radius),
                     .heading_x = (float)offset.x,
                     .heading_z = (float)offset.z,
                     .remaining = w->walking ? cw_narrow(distance - 0.99 * w->range) : 0,
                     .range = 0.99F * w->range,
                     .facing_x = w->facing_x,
                     .facing_z = w->facing_z,
                     .name = index,
                     .target = CW_NONE,
                     .state = w->state};
}

static void walk_straight(const simulation *c, walker *w, cw_body *body) {
    cw_planar step = cw_planar_scale((cw_planar){body->heading_x, body->heading_z},
                                     cw_min(body->stride, body->remaining));
    body->facing_x = body->heading_x;
    body->facing_z = body->heading_z;
    body->state = (cw_steering_state){0};
    if (c->level) {
        cw_walls walls = cw_walls_of(c->level, NULL, c->scratch);
        cw_walls_confine(&walls, body, step);
        w->waypoints = w->state.view > 0 ? 0 : w->waypoints;
    } else {
        body->x += step.x;
        body->z += step.z;
    }
}

static void move(simulation *c, uint32_t index) {
    walker *w = &c->all[index];
    cw_body *body = &c->crowd.bodies[index];
    cw_body_outcome outcome = c->crowd.outcomes[index];
    if (outcome == CW_UNHINDERED) {
        walk_straight(c, w, body);
    }
    w->x = body->x;
    w->z = body->z;
    w->state = body->state;
    if (w->walking) {
        w->facing_x = body->facing_x;
        w->facing_z = body->facing_z;
    }
    w->walking = (w->walking || w->returns) && outcome != CW_REACHED && is_out_of_range(w);
}

uint32_t step(simulation *c) {
    cw_crowd_clear(&c->crowd);
    for (uint32_t index = 0; index < c->count; index++) {
        cw_crowd_reserve(&c->crowd, c->all[index].radius, 1);
    }
    cw_crowd_allocate(&c->crowd);
    for (uint32_t index = 0; index < c->count; index++) {
        c->crowd.bodies[index] = body_of(c, index);
        if (c->level && c->all[index].walking) {
            aim_at_waypoint(c, &c->all[index], &c->crowd.bodies[index]);
        }
        cw_crowd_put(&c->crowd, cw_crowd_tiles(&c->crowd, c->all[index].radius), index);
    }
    uint64_t second = (uint64_t)(c->steps++ / c->rate);
    cw_crowd_settings settings = {.seed = cw_hash_combine(c->seed, second),
                                  .new_second = (uint64_t)(c->steps / c->rate) != second,
                                  .portable = c->portable,
                                  .level = c->level};
    cw_crowd_configure(&c->crowd, settings, c->parallel ? c->parallel->workers : 1);
    cw_crowd_step(&c->crowd, c->parallel);
    uint32_t walking = 0;
    for (uint32_t index = 0; index < c->count; index++) {
        move(c, index);
        walking += c->all[index].walking;
    }
    return walking;
}

double time_to_arrive(simulation *c, double most) {
    while (step(c)) {
        if (c->steps > most * c->rate) {
            return INFINITY;
        }
    }
    return c->steps / c->rate;
}

double worst_overlap(const simulation *c) {
    double worst = 0;
    for (const walker *a = c->all; a < c->all + c->count; a++) {
        for (const walker *b = c->all; b < a; b++) {
            cw_planar apart = {a->x - b->x, a->z - b->z};
            double touching = (double)a->radius + b->radius;
            double squared = cw_planar_dot(apart, apart);
            if (squared < touching * touching && a->speed + b->speed > 0) {
                worst = cw_max(worst, (touching - sqrt(squared)) / cw_min(a->radius, b->radius));
            }
        }
    }
    return worst;
}

double worst_wall_overlap(const simulation *c) {
    double worst = 0;
    for (const walker *w = c->all; c->level && w < c->all + c->count; w++) {
        cw_nav_place place;
        if (!cw_nav_locate(c->level, (cw_nav_point){w->x, 0, w->z}, CW_NONE, &place)) {
            return 1;
        }
        const cw_nav_segment *walls = NULL;
        if (cw_nav_walls_near(c->level, c->scratch, NULL, &place, w->radius, &walls)) {
            worst = cw_max(worst, 1 - walls[0].distance / w->radius);
        }
    }
    return worst;
}

void add_circle(simulation *c, uint32_t count, float radius, float speed) {
    for (uint32_t index = 0; index < count; index++) {
        float x = (float)(15 * cos(2 * M_PI * index / count));
        float z = (float)(15 * sin(2 * M_PI * index / count));
        send_to(add(c, x, z, radius, speed), -x, -z);
    }
}

void add_room(simulation *c, uint32_t count, float radius, double door, double depth) {
    // The seed picks thin or thick posts, which touch or overlap.
    float post = (float[]){0.25F, 0.1F, 0.5F}[c->seed % 3];
    double spacing = post * (c->seed % 2 ? 2 : 1.2);
    double half = cw_max(sqrt(count) * radius * 2, 4);
    if (c->on_level) {
        set_halls(c, 0, cw_max(depth, 0.2), door, half, radius);
    }
    for (int side = -1; side <= 1 && !c->on_level; side += 2) {
        cw_planar jamb = {0, side * (door / 2 + post)};
        cw_planar corners[] = {
            {depth, jamb.z}, jamb, {0, side * half}, {-2 * half, side * half}, {-2 * half, 0}};
        for (size_t corner = 1; corner < CW_COUNT_OF(corners); corner++) {
            add_wall(c, corners[corner - 1], corners[corner], post, spacing);
        }
    }
    uint32_t columns = (uint32_t)ceil(sqrt(count));
    double pitch = (2 * half - 2.4) / columns;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t row = index / columns;
        double x = -1.2 - (row + uniform(c, 0.4, 0.6)) * pitch;
        double z = 1.2 - half + (index % columns + uniform(c, 0.4, 0.6)) * pitch;
        walker *w = add(c, x, z, radius, 1.34F);
        send_to(w, depth + 12, 0);
        w->range = 6;
    }
}

void add_passage(simulation *c, uint32_t count, float radius, double width, double half) {
    float post = (float[]){0.25F, 0.1F, 0.5F}[c->seed % 3];
    double spacing = post * (c->seed % 2 ? 2 : 1.2);
    if (c->on_level) {
        set_halls(c, -half, half, width, 8, radius);
    }
    for (int side = -1; side <= 1; side += 2) {
        double z = side * (width / 2 + post);
        const cw_planar corners[] = {{-half, side * 8}, {-half, z}, {half, z}, {half, side * 8}};
        for (size_t corner = 1; corner < CW_COUNT_OF(corners) && !c->on_level; corner++) {
            add_wall(c, corners[corner - 1], corners[corner], post, spacing);
        }
        for (uint32_t index = 0; index < count; index++) {
            double x = side * (half + 1.5 + index * 2.5 * radius + uniform(c, 0, 0.1));
            walker *w = add(c, x, uniform(c, -0.3, 0.3), radius, uniform(c, 1.1, 1.6));
            send_to(w, -side * (half + 6), 0);
            w->range = count > 1 ? 2 : 0.5F;
        }
    }
}

void add_ranks(simulation *c, float radius, double spacing, float speed) {
    for (int rank = 0; rank < 3; rank++) {
        for (int file = -7; file <= 7; file++) {
            walker *w = add(c, rank * spacing, file * spacing, radius, 1.4F);
            send_to(w, w->x, w->z);
            w->range = (float[]){0.05F, 0.1F, 0.3F}[c->seed % 3];
            w->returns = true;
        }
    }
    if (c->on_level) {
        double z = 8 * spacing - radius;
        set_level(c, (cw_planar[]){{-8, z}, {8, z}}, 2, radius);
    }
    for (int side = -1; side <= 1 && !c->on_level; side += 2) {
        double z = side * 8 * spacing;
        add_wall(c, (cw_planar){-8, z}, (cw_planar){8, z}, radius, radius);
    }
    double z = c->seed % 4 ? uniform(c, -1, 1) : 0;
    send_to(add(c, -5, z, radius, speed), 7, z);
}

double flow_across(simulation *c, double line) {
    uint32_t walkers = 0;
    for (uint32_t index = 0; index < c->count; index++) {
        walkers += c->all[index].walking;
    }
    uint32_t first = walkers / 10;
    uint32_t last = walkers - first;
    uint32_t began = 0;
    for (uint32_t crossed = 0; crossed < last && c->steps < 600 * c->rate;) {
        step(c);
        began = crossed < first ? c->steps : began;
        crossed = 0;
        for (walker *w = c->all; w < c->all + c->count; w++) {
            crossed += w->speed > 0 && w->x > line;
            // Those who are through must not pile up.
            if (w->x > line + 2 && w->goal_x != 300) {
                w->goal_x = 300;
                w->waypoints = 0;
            }
        }
    }
    return (last - first) * c->rate / (c->steps - began);
}
