#include "nav/approach.h"

#include "nav/index/index.h"

// In metres: a target this near a closed door is in the doorway, and one stands twice as far back.
#define DOORWAY 0.01
// Beyond this range, looking for walls round a target takes longer than finding the closest place.
#define SHORT_RANGE 8.0

bool cw_nav_in_range(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                     cw_nav_point from, cw_nav_point target, double range) {
    double x = target.x - from.x;
    double y = level->flat ? 0 : target.y - from.y;
    double z = target.z - from.z;
    return x * x + z * z + y * y <= range * range &&
           cw_nav_visible(level, scratch, closed, from, target, NULL);
}

static bool is_in_closed_doorway(const cw_nav_query *query, cw_nav_point target) {
    const cw_level *level = query->index->level;
    cw_nav_place place;
    const cw_nav_segment *segments = NULL;
    if (!query->closed || !level->door_count) {
        return false;
    }
    cw_nav_locate(level, target, CW_NONE, &place);
    size_t count =
        cw_nav_walls_near(level, query->scratch, query->closed, &place, DOORWAY, &segments);
    for (size_t i = 0; i < count; i++) {
        if (segments[i].door != CW_NONE) {
            return true;
        }
    }
    return false;
}

static cw_nav_point short_of_end(const cw_nav_path *path) {
    cw_nav_point end = path->points[path->count - 1].place.at;
    cw_nav_point before = path->points[path->count - 1 - (path->count > 1)].place.at;
    double leg = xzf_length((cw_xzf){end.x - before.x, end.z - before.z});
    double share = leg > 2 * DOORWAY ? 2 * DOORWAY / leg : 1;
    return (cw_nav_point){end.x + (before.x - end.x) * share, end.y,
                          end.z + (before.z - end.z) * share};
}

// Whatever keeps a body from a target that it has in range lies near that target.
static bool stands_in_the_open(const cw_nav_query *query, cw_nav_point target, double range) {
    const cw_level *level = query->index->level;
    double reach = range + query->index->clearance.door / level->geometry->frame.scale + DOORWAY;
    cw_nav_place place;
    const cw_nav_segment *segments = NULL;
    return range <= SHORT_RANGE && cw_nav_locate(level, target, CW_NONE, &place) &&
           !cw_nav_walls_near(level, query->scratch, query->closed, &place, reach, &segments);
}

static cw_nav_approach approach_unreachable(const cw_nav_query *query, cw_nav_point from,
                                            cw_nav_point target, double range) {
    const cw_level *level = query->index->level;
    if (stands_in_the_open(query, target, range)) {
        return (cw_nav_approach){.arrives = false};
    }
    cw_nav_path path = cw_nav_find_path(query, from, target);
    cw_nav_approach way = {.stops_short = true, .cost = path.cost, .end = short_of_end(&path)};
    cw_nav_point closest = path.points[path.count - 1].place.at;
    way.arrives = cw_nav_in_range(level, query->scratch, query->closed, closest, target, range) ||
                  cw_nav_in_range(level, query->scratch, query->closed, from, target, range);
    return way;
}

cw_nav_approach cw_nav_approach_target(const cw_nav_query *query, cw_nav_point from,
                                       cw_nav_point target, double range) {
    cw_nav_path path = cw_nav_measure(query, from, target);
    if (!path.found) {
        return approach_unreachable(query, from, target, range);
    }
    cw_nav_approach way = {.arrives = true, .cost = path.cost, .end = short_of_end(&path)};
    way.stops_short = is_in_closed_doorway(query, target);
    way.end = way.stops_short ? way.end : target;
    return way;
}

bool cw_nav_can_approach(const cw_nav_query *query, cw_nav_point from, cw_nav_point target,
                         double range) {
    return cw_nav_reachable(query, from, target) ||
           approach_unreachable(query, from, target, range).arrives;
}

bool cw_nav_advance(const cw_nav_query *query, cw_nav_point *at, cw_nav_point target,
                    double range) {
    cw_nav_approach way = {.arrives = true, .end = target};
    if (!cw_nav_reachable(query, *at, target)) {
        way = approach_unreachable(query, *at, target, range);
    } else if (is_in_closed_doorway(query, target)) {
        way = cw_nav_approach_target(query, *at, target, range);
    }
    *at = way.arrives ? way.end : *at;
    return way.arrives;
}

uint32_t cw_nav_leg_triangle(const cw_level *level, const cw_nav_place *from, cw_nav_point to) {
    const cw_mesh *mesh = &level->geometry->floor;
    cw_spot start = cw_nav_spot_of(level, from);
    double miss = 0;
    cw_spot end = cw_nav_spot_on(level, mesh, to, CW_NONE, &miss);
    for (uint32_t edge = 3 * start.triangle; edge < 3 * start.triangle + 3; edge++) {
        if (!xz_equal(edge_start(mesh, edge), start.at)) {
            continue;
        }
        uint32_t first = mesh->leaving.items[mesh->starts.items[edge]];
        uint32_t turned = first;
        do {
            if (cw_mesh_connects(mesh, (cw_spot){start.at, turned / 3}, end)) {
                return turned / 3;
            }
            turned = edge_turn_left(mesh, turned);
        } while (turned != CW_NONE && turned != first);
    }
    return start.triangle;
}
