// From callers' metres to spots on the floor.
#include "nav/state.h"

cw_spot cw_nav_spot_on(const cw_level *level, const cw_mesh *mesh, cw_nav_point point,
                       uint32_t hint, double *miss) {
    cw_xzf exact = units_of(level, point);
    cw_spot under = {xz_round(exact), CW_NONE};
    under.triangle = cw_mesh_find(mesh, under.at, point.y, hint);
    *miss = 0;
    bool found = under.triangle != CW_NONE;
    if (found && (mesh->flat || fabs(cw_mesh_height(mesh, under.triangle, exact) - point.y) <=
                                    CW_LEVEL_HEADROOM)) {
        return under;
    }
    cw_spot nearest = cw_mesh_nearest(mesh, exact, point.y, height_scale_of(level));
    double aside = xzf_length(xzf_minus(xzf_of(nearest.at), exact));
    double rise = fabs(cw_mesh_height(mesh, nearest.triangle, xzf_of(nearest.at)) - point.y);
    // Just off a balcony's edge is on the balcony, not on the floor far below.
    bool beside =
        aside <= (level->inset + 1) * level->geometry->frame.scale && rise <= CW_LEVEL_HEADROOM;
    if (found && !beside) {
        return under;
    }
    *miss = aside;
    return nearest;
}

cw_spot cw_nav_spot_of(const cw_level *level, const cw_nav_place *place) {
    const cw_mesh *mesh = &level->geometry->floor;
    cw_spot spot = {xz_round(units_of(level, place->at)), place->triangle};
    if (spot.triangle < mesh_triangles(mesh) && mesh_contains(mesh, spot.triangle, spot.at)) {
        return spot;
    }
    double miss = 0;
    return cw_nav_spot_on(level, mesh, place->at, place->triangle, &miss);
}

bool cw_nav_locate(const cw_level *level, cw_nav_point point, uint32_t hint, cw_nav_place *place) {
    double miss = 0;
    *place = place_of(level, cw_nav_spot_on(level, &level->geometry->floor, point, hint, &miss));
    return miss <= CW_NAV_MARGIN;
}

cw_clearance cw_nav_clearance(const cw_level *level, double radius) {
    double scale = level->geometry->frame.scale;
    double door = cw_max(cw_min(radius, CW_NAV_MAX_RADIUS), 0) * scale;
    // So that a body fits a gap of its own width, even if its radius has been a float.
    double allowance = door * 1e-6 + 3 * CW_NAV_MARGIN;
    double wall = door - level->inset * scale - allowance;
    return (cw_clearance){wall > 0 ? cw_max(wall, CW_NAV_LEAST_CLEARANCE) : 0,
                          cw_max(door - allowance, CW_NAV_LEAST_CLEARANCE)};
}

cw_nav_body cw_nav_body_of(const cw_level *level, cw_nav_scratch *scratch,
                           const cw_door_set *closed, cw_clearance clearance) {
    uint64_t any = 0;
    for (uint32_t word = 0; closed && word * 64 < level->door_count; word++) {
        any |= closed->words[word];
    }
    return (cw_nav_body){level, &level->geometry->floor, scratch, any ? closed : NULL, clearance};
}
