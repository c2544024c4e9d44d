#include "crowd/walls.h"

#include "base/maths.h"

// In radii: nearer to a wall than this, rounding hides the direction to it.
static const double ON_THE_WALL = 1e-3;

cw_nav_place cw_walls_locate(const cw_walls *walls, const cw_body *body) {
    cw_nav_place place;
    cw_nav_point point = {body->x, body->y, body->z};
    cw_nav_locate(walls->level, point, body->state.triangle - 1, &place);
    return place;
}

cw_planar cw_wall_direction(const cw_nav_segment *wall, cw_nav_point from, double radius) {
    cw_planar along = {wall->to_x - wall->from_x, wall->to_z - wall->from_z};
    if (wall->distance < ON_THE_WALL * radius) {
        return cw_planar_unit((cw_planar){along.z, -along.x});
    }
    cw_planar start = {wall->from_x - from.x, wall->from_z - from.z};
    double share = -cw_planar_dot(start, along) / cw_planar_dot(along, along);
    return cw_planar_unit(cw_planar_add(start, along, cw_max(cw_min(share, 1), 0)));
}

size_t cw_walls_near(const cw_walls *walls, const cw_body *body, const cw_nav_place *place,
                     double gap, cw_wall_contact contacts[CW_MOST_WALLS]) {
    const cw_nav_segment *segments = NULL;
    size_t count = cw_nav_walls_near(walls->level, walls->scratch, walls->closed, place,
                                     body->radius + gap, &segments);
    count = count < CW_MOST_WALLS ? count : CW_MOST_WALLS;
    for (size_t index = 0; index < count; index++) {
        const cw_nav_segment *wall = &segments[index];
        double inset = wall->door == CW_NONE ? cw_min(walls->level->inset, body->radius) : 0;
        cw_planar towards = cw_wall_direction(wall, place->at, body->radius);
        contacts[index] = (cw_wall_contact){(float)towards.x, (float)towards.z,
                                            (float)(wall->distance + inset - body->radius)};
    }
    return count;
}

void cw_walls_confine(const cw_walls *walls, const cw_body *body, cw_nav_place from,
                      cw_body_move *move) {
    double radius = cw_min(body->radius, CW_NAV_MAX_RADIUS);
    cw_nav_move(walls->level, walls->scratch, walls->closed, radius, &from, move->x - body->x,
                move->z - body->z);
    move->x = from.at.x;
    move->y = (float)from.at.y;
    move->z = from.at.z;
    move->state.triangle = from.triangle + 1;
}
