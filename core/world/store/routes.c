#include "world/store/routes.h"

#include "world/store/world_state.h"

#include <assert.h>

void cw_set_exact_position(cw_block *block, uint32_t lane, cw_nav_point point) {
    cw_vec3 position = {(float)point.x + 0.0F, (float)point.y + 0.0F, (float)point.z + 0.0F};
    cw_block_vectors(block, &block->table->brain->facts[CW_POSITION])[lane] = position;
    cw_vec3 residue = {(float)(point.x - position.x) + 0.0F, 0,
                       (float)(point.z - position.z) + 0.0F};
    if (block->residues) {
        block->residues[lane] = residue;
    } else {
        cw_residue_set(block, lane, residue);
    }
    block->moved |= block->memberships.count ? cw_lane_bit(lane) : 0;
}

cw_route_columns *cw_routes_of(cw_block *block) {
    if (!block->routes) {
        block->routes = cw_allocate(1, sizeof *block->routes);
    }
    return block->routes;
}

// In few sizes, so that the pool soon has spares of each.
static size_t bytes_for(uint32_t count) {
    size_t room = 4;
    while (room < count) {
        room *= 2;
    }
    return sizeof(cw_route) + room * sizeof(cw_waypoint);
}

cw_route *cw_route_create(cw_block *block, uint32_t lane, uint32_t count) {
    assert(count && !block->routes->route[lane]);
    cw_route *route = cw_pool_take(&block->table->world->pool, bytes_for(count));
    *route = (cw_route){.count = count, .link = CW_NONE};
    block->routes->route[lane] = route;
    return route;
}

void cw_route_seek(cw_route_columns *routes, uint32_t lane, uint32_t next) {
    cw_route *route = routes->route[lane];
    assert(next < route->count);
    bool turns = next + 1 < route->count;
    route->next = next;
    routes->next[lane] = route->points[next];
    routes->after[lane] = route->points[next + turns];
    cw_set_lane(&routes->turning, lane, turns);
    cw_set_lane(&routes->linked, lane, route->link != CW_NONE);
}

void cw_route_drop(cw_block *block, uint32_t lane) {
    cw_route_columns *routes = block->routes;
    if (!routes) {
        return;
    }
    if (routes->route[lane]) {
        cw_pool_give(&block->table->world->pool, routes->route[lane],
                     bytes_for(routes->route[lane]->count));
        routes->route[lane] = NULL;
    }
    cw_lanes others = ~cw_lane_bit(lane);
    routes->routed &= others;
    routes->turning &= others;
    routes->linked &= others;
    routes->on_link &= others;
    routes->arrived &= others;
}
