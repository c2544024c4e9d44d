#include "nav/approach.h"

#include "nav/state.h"

bool cw_nav_in_range(const cw_level *level, cw_nav_scratch *scratch, const cw_door_set *closed,
                     cw_nav_point from, cw_nav_point target, double range) {
    double x = target.x - from.x;
    double y = level->flat ? 0 : target.y - from.y;
    double z = target.z - from.z;
    return x * x + z * z + y * y <= range * range &&
           cw_nav_visible(level, scratch, closed, from, target, NULL);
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
