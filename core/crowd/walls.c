#include "crowd/walls.h"

#include "base/maths.h"

// In radii: nearer to a wall than this, rounding hides the direction to it.
static const double ON_THE_WALL = 1e-3;
// In metres: the most by which a level rounds a point.
static const double ON_THE_FLOOR = 1e-4;

// The grid is no help with a cell that has more walls.
enum { MOST_LISTED = 96 };

static cw_nav_place locate(const cw_walls *walls, const cw_body *body) {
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

static cw_wall_contact contact_of(const cw_walls *walls, const cw_body *body, cw_planar towards,
                                  double distance, uint32_t door) {
    double inset = door == CW_NONE ? cw_min(walls->level->inset, body->radius) : 0;
    return (cw_wall_contact){(float)towards.x, (float)towards.z,
                             (float)(distance + inset - body->radius)};
}

// Spreads over the body's own floor.
static size_t search_floor(const cw_walls *walls, const cw_body *body, double reach,
                           cw_wall_contact contacts[CW_MOST_WALLS]) {
    cw_nav_place place = locate(walls, body);
    const cw_nav_segment *segments = NULL;
    size_t count =
        cw_nav_walls_near(walls->level, walls->scratch, walls->closed, &place, reach, &segments);
    count = count < CW_MOST_WALLS ? count : CW_MOST_WALLS;
    for (size_t index = 0; index < count; index++) {
        const cw_nav_segment *wall = &segments[index];
        contacts[index] = contact_of(walls, body, cw_wall_direction(wall, place.at, body->radius),
                                     wall->distance, wall->door);
    }
    return count;
}

// Keeps the contacts in order of their gaps. Two walls that end on one corner make one contact.
static size_t insert(cw_wall_contact contacts[CW_MOST_WALLS], size_t count, cw_wall_contact added) {
    for (const cw_wall_contact *known = contacts; known < contacts + count; known++) {
        if (known->gap == added.gap && known->towards_x == added.towards_x &&
            known->towards_z == added.towards_z) {
            return count;
        }
    }
    size_t at = count;
    for (; at > 0 && contacts[at - 1].gap > added.gap; at--) {
        contacts[at] = contacts[at - 1];
    }
    contacts[at] = added;
    return count + 1;
}

size_t cw_walls_near(const cw_walls *walls, const cw_body *body, double gap,
                     cw_wall_contact contacts[CW_MOST_WALLS]) {
    const cw_wall_grid *grid = walls->grid;
    const uint32_t *first = &grid->first[cw_wall_grid_cell(grid, body->x, body->z)];
    double reach = body->radius + gap;
    if (reach > CW_WALL_GRID_REACH || first[1] - first[0] > MOST_LISTED) {
        return search_floor(walls, body, reach, contacts);
    }
    size_t count = 0;
    for (uint32_t index = first[0]; index < first[1]; index++) {
        const cw_grid_wall *wall = &grid->walls[grid->listed[index]];
        cw_planar along = {wall->along_x, wall->along_z};
        cw_planar start = {wall->x - body->x, wall->z - body->z};
        double share = -cw_planar_dot(start, along) * wall->inverse_squared;
        cw_planar offset = cw_planar_add(start, along, cw_max(cw_min(share, 1), 0));
        double squared = cw_planar_dot(offset, offset);
        if (squared >= reach * reach ||
            (wall->door != CW_NONE && !cw_door_set_has(walls->closed, wall->door))) {
            continue;
        }
        double distance = sqrt(squared);
        if (!walls->level->flat || distance < ON_THE_WALL * body->radius ||
            count == CW_MOST_WALLS) {
            return search_floor(walls, body, reach, contacts);
        }
        // The back of a wall lies behind the front of another.
        if (wall->door != CW_NONE || cw_planar_cross(along, start) <= 0) {
            cw_planar towards = cw_planar_scale(offset, 1 / distance);
            count = insert(contacts, count, contact_of(walls, body, towards, distance, wall->door));
        }
    }
    return count;
}

void cw_walls_confine(const cw_walls *walls, cw_body *body, cw_planar step) {
    cw_nav_place place = locate(walls, body);
    // A level rounds what it is given, which would add up over the steps of a slow body.
    cw_planar lost = {body->x - place.at.x, body->z - place.at.z};
    bool was_on_floor = cw_planar_dot(lost, lost) < ON_THE_FLOOR * ON_THE_FLOOR;
    cw_planar whole = cw_planar_add(step, lost, was_on_floor);
    double radius = cw_min(body->radius, CW_NAV_MAX_RADIUS);
    bool clear =
        cw_nav_move(walls->level, walls->scratch, walls->closed, radius, &place, whole.x, whole.z);
    body->x = clear && was_on_floor ? body->x + step.x : place.at.x;
    body->z = clear && was_on_floor ? body->z + step.z : place.at.z;
    body->y = (float)place.at.y;
    body->state.triangle = place.triangle + 1;
}
