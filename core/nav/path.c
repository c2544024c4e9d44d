// From callers' points to clear spots, and from a route to a path.
#include "base/random.h"
#include "nav/approach.h"
#include "nav/index/index.h"

// How many radii a body steps to get clear of the walls that it starts among, and how many short of
// a goal it may stop. A goal in a square corner is 1.42 radii from where the body fits.
#define START_RADII 8.0
#define GOAL_RADII 1.5
// Metres by which a leg may miss the floor before a point is added.
#define SLOPE_TOLERANCE 1e-3

// Where the floor is a small part of the circle, later rounds draw from smaller circles.
enum { FIRST_DRAWS = 96, DRAWS_PER_ROUND = 16, DRAWS = 256 };

// One end of a path.
typedef struct {
    cw_spot given; // on the floor
    cw_spot clear; // where the body fits
    const cw_nav_body *body;
    cw_nav_reach *reach; // if set, `clear` must be reached
} path_end;

static cw_nav_walker walker_of(const cw_nav_query *query) {
    const cw_nav_index *index = query->index;
    return (cw_nav_walker){
        cw_nav_body_of(index->level, query->scratch, query->closed, index->clearance), index};
}

static bool is_beside(void *context, cw_spot spot) {
    const path_end *end = context;
    return cw_nav_point_passes(end->body, end->given, spot) &&
           (!end->reach || cw_nav_reaches(end->reach, spot));
}

static bool step_clear(path_end *end, double radii) {
    const cw_nav_body *body = end->body;
    end->clear = end->given;
    if (cw_nav_is_clear(body, end->given, end->given.at)) {
        return true;
    }
    double radius = body->closed ? body->clearance.door : body->clearance.wall;
    cw_closest_request request = {.point = place_of(body->level, end->given).at,
                                  .limit = radii * radius + body->level->geometry->slack,
                                  .accept = is_beside,
                                  .context = end};
    return cw_nav_closest(body, &request, &end->clear);
}

static bool find_start(const cw_nav_walker *walker, cw_nav_point from, path_end *start) {
    double miss = 0;
    *start = (path_end){.body = &walker->body};
    start->given = cw_nav_spot_on(walker->body.level, walker->body.mesh, from, CW_NONE, &miss);
    return step_clear(start, START_RADII);
}

static bool find_goal(cw_nav_reach *reach, cw_nav_point to, cw_spot *spot) {
    const cw_nav_body *body = &reach->walker->body;
    const cw_level_geometry *geometry = body->level->geometry;
    double miss = 0;
    // A goal in a closed doorway is as near to one side as to the other.
    path_end goal = {.body = body, .reach = body->closed ? reach : NULL};
    goal.given = cw_nav_spot_on(body->level, body->mesh, to, CW_NONE, &miss);
    bool stands = miss <= geometry->slack + body->level->inset * geometry->frame.scale &&
                  step_clear(&goal, GOAL_RADII);
    *spot = goal.clear;
    return stands;
}

static bool is_reached(void *reach, cw_spot spot) {
    return cw_nav_reaches(reach, spot);
}

typedef struct {
    const cw_level *level;
    cw_nav_waypoint *points;
    size_t count;
    cw_spot last;
    cw_xz heading;        // of the last leg; zero after a link
    double walked, flown; // units
    double link_costs;
} path_writer;

static inline void add_point(path_writer *writer, cw_spot spot, uint32_t link) {
    cw_xz heading = xz_minus(spot.at, writer->last.at);
    if (link != CW_NONE) {
        writer->points[writer->count - 1].link = link;
        writer->flown += xz_length(heading);
        writer->link_costs += writer->level->links[link].cost;
        heading = (cw_xz){0};
    } else if (xz_equal(heading, (cw_xz){0})) {
        return;
    } else {
        writer->walked += xz_length(heading);
        writer->count -=
            !xz_cross(heading, writer->heading) && xz_dot(heading, writer->heading) > 0;
    }
    writer->points[writer->count++] = (cw_nav_waypoint){place_of(writer->level, spot), CW_NONE};
    writer->last = spot;
    writer->heading = heading;
}

static cw_nav_path write_path(const cw_nav_walker *walker, const path_end *start, cw_spot goal,
                              bool found) {
    cw_nav_scratch *scratch = walker->body.scratch;
    const cw_level *level = walker->body.level;
    CW_RESERVE(scratch->waypoints, scratch->route.count + 3);
    path_writer writer = {.level = level, .points = scratch->waypoints.items, .last = start->given};
    writer.points[writer.count++] = (cw_nav_waypoint){place_of(level, start->given), CW_NONE};
    add_point(&writer, start->clear, CW_NONE);
    for (size_t i = 0; i < scratch->route.count; i++) {
        cw_route_step step = scratch->route.items[i];
        add_point(&writer, node_spot(&walker->index->nodes.items[step.node]), step.link);
    }
    add_point(&writer, goal, CW_NONE);
    double scale = level->geometry->frame.scale;
    return (cw_nav_path){found, (writer.walked + writer.flown) / scale,
                         writer.walked / scale + writer.link_costs, writer.points, writer.count};
}

static cw_nav_path find(const cw_nav_query *query, cw_nav_point from, cw_nav_point to,
                        bool or_closest) {
    cw_nav_walker walker = walker_of(query);
    path_end start;
    bool fits = find_start(&walker, from, &start);
    cw_nav_reach reach = {.walker = &walker, .from = start.clear};
    cw_spot goal;
    if (fits && find_goal(&reach, to, &goal) && cw_nav_route(&walker, start.clear, goal)) {
        return write_path(&walker, &start, goal, true);
    }
    if (!or_closest) {
        return (cw_nav_path){.length = INFINITY, .cost = INFINITY};
    }
    reach.flooded = false;
    const uint32_t *islands = query->index->islands;
    cw_closest_request request = {to,         INFINITY, islands, islands[start.clear.triangle],
                                  is_reached, &reach};
    if (!fits || !cw_nav_closest(&walker.body, &request, &goal) ||
        !cw_nav_route(&walker, start.clear, goal)) {
        query->scratch->route.count = 0;
        goal = start.clear;
    }
    return write_path(&walker, &start, goal, false);
}

cw_nav_path cw_nav_find_path(const cw_nav_query *query, cw_nav_point from, cw_nav_point to) {
    return find(query, from, to, true);
}

cw_nav_path cw_nav_measure(const cw_nav_query *query, cw_nav_point from, cw_nav_point to) {
    return find(query, from, to, false);
}

// Without regions, a search that heads for the goal is quicker than a flood.
static bool leads_to(cw_nav_reach *reach, cw_spot goal) {
    const cw_nav_index *index = reach->walker->index;
    if (index->regions || index->plain) {
        return cw_nav_reaches(reach, goal);
    }
    return cw_nav_route(reach->walker, reach->from, goal);
}

bool cw_nav_reachable(const cw_nav_query *query, cw_nav_point from, cw_nav_point to) {
    cw_nav_walker walker = walker_of(query);
    path_end start;
    if (!find_start(&walker, from, &start)) {
        return false;
    }
    cw_nav_reach reach = {.walker = &walker, .from = start.clear};
    cw_spot goal;
    return find_goal(&reach, to, &goal) && leads_to(&reach, goal);
}

bool cw_nav_random_point(const cw_nav_query *query, cw_nav_point from, double distance,
                         uint64_t key, cw_nav_place *place) {
    cw_nav_walker walker = walker_of(query);
    const cw_level *level = walker.body.level;
    path_end start;
    bool fits = find_start(&walker, from, &start);
    cw_nav_reach reach = {.walker = &walker, .from = start.clear};
    *place = place_of(level, start.given);
    for (uint64_t draw = 0; fits && draw < DRAWS && distance > 0; draw++) {
        cw_xzf low = {cw_max(from.x - distance, level->low.x),
                      cw_max(from.z - distance, level->low.z)};
        cw_xzf high = {cw_min(from.x + distance, level->high.x),
                       cw_min(from.z + distance, level->high.z)};
        cw_nav_point point = {low.x + (high.x - low.x) * cw_random(key, 2 * draw), place->at.y,
                              low.z + (high.z - low.z) * cw_random(key, 2 * draw + 1)};
        cw_spot spot = {xz_round(units_of(level, point)), CW_NONE};
        if (xzf_length((cw_xzf){point.x - from.x, point.z - from.z}) <= distance) {
            spot.triangle = cw_mesh_find(walker.body.mesh, spot.at, point.y, CW_NONE);
        }
        if (spot.triangle != CW_NONE && cw_nav_is_clear(&walker.body, spot, spot.at) &&
            leads_to(&reach, spot)) {
            *place = place_of(level, spot);
            return true;
        }
        if (draw >= FIRST_DRAWS && draw % DRAWS_PER_ROUND == 0) {
            distance =
                cw_min(distance, level->high.x - level->low.x + level->high.z - level->low.z) / 2;
        }
    }
    return false;
}

size_t cw_nav_path_doors(const cw_nav_query *query, const cw_nav_path *path,
                         const uint32_t **doors) {
    const cw_level *level = query->index->level;
    cw_nav_scratch *scratch = query->scratch;
    cw_nav_body body = cw_nav_body_of(level, scratch, &cw_nav_all_doors,
                                      (cw_clearance){0, query->index->clearance.door});
    cw_door_set listed = {0};
    scratch->path_doors.count = 0;
    for (size_t i = 0; i < path->count && body.closed; i++) {
        const cw_nav_waypoint *point = &path->points[i];
        bool walks_on = i + 1 < path->count && point->link == CW_NONE;
        cw_nav_sweep(&body, cw_nav_spot_of(level, &point->place),
                     xz_round(units_of(level, point[walks_on].place.at)));
        for (size_t k = 0; k < scratch->doors.count; k++) {
            if (!cw_door_set_has(&listed, scratch->doors.items[k])) {
                cw_door_set_put(&listed, scratch->doors.items[k], true);
                CW_PUSH(scratch->path_doors, scratch->doors.items[k]);
            }
        }
    }
    *doors = scratch->path_doors.items;
    return scratch->path_doors.count;
}

// Adds a point to a leg, in place of the last if that lies on the line to it.
static void add_sloped(cw_nav_scratch *scratch, size_t leg_start, cw_nav_waypoint next) {
    if (scratch->sloped.count > leg_start + 1) {
        cw_nav_point a = scratch->sloped.items[scratch->sloped.count - 2].place.at;
        cw_nav_point b = scratch->sloped.items[scratch->sloped.count - 1].place.at;
        cw_nav_point c = next.place.at;
        double part = segment_fraction((cw_xzf){a.x, a.z}, (cw_xzf){c.x, c.z}, (cw_xzf){b.x, b.z});
        scratch->sloped.count -= fabs(a.y + (c.y - a.y) * part - b.y) <= SLOPE_TOLERANCE;
    }
    CW_PUSH(scratch->sloped, next);
}

static void follow_leg(const cw_level *level, cw_nav_scratch *scratch, const cw_nav_waypoint *leg) {
    const cw_mesh *mesh = &level->geometry->floor;
    size_t leg_start = scratch->sloped.count - 1;
    cw_spot from = cw_nav_spot_of(level, &leg->place);
    cw_xz to = xz_round(units_of(level, leg[1].place.at));
    scratch->crossed.count = 0;
    if (leg->link == CW_NONE) {
        from.triangle = cw_nav_leg_triangle(level, &leg->place, leg[1].place.at);
        cw_mesh_walk(mesh, from, to, &scratch->crossed);
    }
    for (size_t i = 0; i < scratch->crossed.count; i++) {
        uint32_t edge = scratch->crossed.items[i];
        cw_xz start = edge_start(mesh, edge);
        double before = (double)xz_orient(from.at, to, start);
        double after = (double)xz_orient(from.at, to, edge_end(mesh, edge));
        cw_xzf at = xzf_along(xzf_of(start), xzf_of(xz_minus(edge_end(mesh, edge), start)),
                              before == 0 ? 0 : before / (before - after));
        add_sloped(
            scratch, leg_start,
            (cw_nav_waypoint){place_of(level, cw_mesh_spot_in(mesh, edge / 3, at)), CW_NONE});
    }
    add_sloped(scratch, leg_start, leg[1]);
}

void cw_nav_follow_floor(const cw_nav_query *query, cw_nav_path *path) {
    cw_nav_scratch *scratch = query->scratch;
    if (query->index->level->flat || path->count < 2 || path->points == scratch->sloped.items) {
        return;
    }
    scratch->sloped.count = 0;
    CW_PUSH(scratch->sloped, path->points[0]);
    for (size_t i = 0; i + 1 < path->count; i++) {
        follow_leg(query->index->level, scratch, &path->points[i]);
    }
    path->points = scratch->sloped.items;
    path->count = scratch->sloped.count;
}
