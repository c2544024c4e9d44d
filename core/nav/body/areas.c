// Zones and lines. They may reach beyond the floor, so they stay in metres.
#include "base/random.h"
#include "nav/state.h"

enum { ZONE_DRAWS = 512 };

static bool is_on_floor_of(const cw_level *level, double height, double wanted) {
    return level->flat || !(fabs(height - wanted) > CW_LEVEL_HEADROOM);
}

static double side_of(cw_nav_point a, cw_nav_point b, cw_nav_point point) {
    return (b.x - a.x) * (point.z - a.z) - (b.z - a.z) * (point.x - a.x);
}

// A height that is NAN stays so.
static void bound_zone(const cw_level_zone *zone, cw_nav_point *low, cw_nav_point *high) {
    *low = *high = zone->points[0];
    for (uint32_t i = 1; i < zone->count; i++) {
        cw_nav_point p = zone->points[i];
        *low = (cw_nav_point){cw_min(p.x, low->x), cw_min(p.y, low->y), cw_min(p.z, low->z)};
        *high = (cw_nav_point){cw_max(p.x, high->x), cw_max(p.y, high->y), cw_max(p.z, high->z)};
    }
}

static bool encloses(const cw_level_zone *zone, cw_nav_point point) {
    bool inside = false;
    cw_nav_point a = zone->points[zone->count - 1];
    for (uint32_t i = 0; i < zone->count; a = zone->points[i++]) {
        cw_nav_point b = zone->points[i];
        double side = side_of(a, b, point);
        if (side == 0 &&
            (point.x - a.x) * (point.x - b.x) + (point.z - a.z) * (point.z - b.z) <= 0) {
            return true;
        }
        inside ^= (a.z > point.z) != (b.z > point.z) && (side > 0) == (b.z > a.z);
    }
    return inside;
}

bool cw_level_in_zone(const cw_level *level, uint32_t zone, cw_nav_point point) {
    if (!encloses(&level->zones[zone], point)) {
        return false;
    }
    cw_nav_point low;
    cw_nav_point high;
    bound_zone(&level->zones[zone], &low, &high);
    return is_on_floor_of(level, point.y, cw_max(cw_min(point.y, high.y), low.y));
}

int cw_level_crossing(const cw_level *level, uint32_t line, cw_nav_point from, cw_nav_point to) {
    const cw_level_line *ends = &level->lines[line];
    double before = side_of(ends->from, ends->to, from);
    double after = side_of(ends->from, ends->to, to);
    if ((before >= 0) == (after >= 0)) {
        return 0;
    }
    double first = side_of(from, to, ends->from);
    double second = side_of(from, to, ends->to);
    if (first * second > 0 || first == second) {
        return 0;
    }
    double height = from.y + (to.y - from.y) * before / (before - after);
    double wanted = ends->from.y + (ends->to.y - ends->from.y) * first / (first - second);
    if (!is_on_floor_of(level, height, wanted)) {
        return 0;
    }
    return after >= 0 ? 1 : -1;
}

bool cw_nav_random_in_zone(const cw_level *level, cw_nav_scratch *scratch,
                           const cw_door_set *closed, double radius, uint32_t zone, uint64_t key,
                           cw_nav_place *place) {
    cw_nav_body body = cw_nav_body_of(level, scratch, closed, cw_nav_clearance(level, radius));
    cw_nav_point low;
    cw_nav_point high;
    bound_zone(&level->zones[zone], &low, &high);
    low = (cw_nav_point){cw_max(low.x, level->low.x), cw_max(low.y, level->low.y),
                         cw_max(low.z, level->low.z)};
    high = (cw_nav_point){cw_min(high.x, level->high.x), cw_min(high.y, level->high.y),
                          cw_min(high.z, level->high.z)};
    for (uint64_t draw = 0; draw < 3 * ZONE_DRAWS; draw += 3) {
        cw_nav_point point = {low.x + (high.x - low.x) * cw_random(key, draw),
                              low.y + (high.y - low.y) * cw_random(key, draw + 1),
                              low.z + (high.z - low.z) * cw_random(key, draw + 2)};
        cw_spot spot = {xz_round(units_of(level, point)), CW_NONE};
        spot.triangle = cw_mesh_find(body.mesh, spot.at, point.y, CW_NONE);
        if (spot.triangle == CW_NONE) {
            continue;
        }
        *place = place_of(level, spot);
        if (cw_level_in_zone(level, zone, place->at) && cw_nav_is_clear(&body, spot, spot.at)) {
            return true;
        }
    }
    return false;
}
