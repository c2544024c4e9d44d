// Straight lines over a mesh, with exact predicates.
#include "nav/mesh/mesh.h"

typedef struct {
    uint32_t edge;
    bool at_vertex; // the line leaves through the edge's start, and not across it
} triangle_exit;

static triangle_exit find_exit(const cw_mesh *mesh, uint32_t triangle, cw_xz from, cw_xz heading) {
    cw_xz offsets[3];
    int64_t sides[3];
    for (uint32_t i = 0; i < 3; i++) {
        offsets[i] = xz_minus(edge_start(mesh, 3 * triangle + i), from);
        sides[i] = xz_cross(heading, offsets[i]);
    }
    uint32_t farthest = CW_NONE;
    for (uint32_t i = 0; i < 3; i++) {
        if (sides[i] < 0 && sides[(i + 1) % 3] > 0) {
            return (triangle_exit){3 * triangle + i, false};
        }
        if (sides[i] == 0 && (farthest == CW_NONE ||
                              xz_dot(offsets[i], heading) > xz_dot(offsets[farthest], heading))) {
            farthest = i;
        }
    }
    return (triangle_exit){3 * triangle + farthest, true};
}

// The triangle at the vertex that a line with this heading enters, or CW_NONE.
static uint32_t enter_fan(const cw_mesh *mesh, uint32_t vertex, cw_xz heading) {
    cw_xz centre = mesh->points.items[vertex];
    uint32_t first = mesh->leaving.items[vertex];
    uint32_t edge = first;
    do {
        if (xz_cross(xz_minus(edge_end(mesh, edge), centre), heading) >= 0 &&
            xz_cross(heading, xz_minus(edge_start(mesh, edge_previous(edge)), centre)) >= 0) {
            return edge / 3;
        }
        edge = edge_turn_left(mesh, edge);
    } while (edge != CW_NONE && edge != first);
    return CW_NONE;
}

cw_mesh_walk_end cw_mesh_walk(const cw_mesh *mesh, cw_spot from, cw_xz to,
                              cw_nav_numbers *crossed) {
    cw_xz heading = xz_minus(to, from.at);
    uint32_t triangle = from.triangle;
    while (!xz_equal(from.at, to)) {
        triangle_exit exit = find_exit(mesh, triangle, from.at, heading);
        cw_xz start = edge_start(mesh, exit.edge);
        cw_xz across = xz_minus(edge_end(mesh, exit.edge), start);
        cw_xz ahead = xz_minus(start, from.at);
        // The exit is this fraction of the way.
        int64_t part = exit.at_vertex ? xz_dot(ahead, heading) : xz_cross(ahead, across);
        int64_t whole = exit.at_vertex ? xz_dot(heading, heading) : xz_cross(heading, across);
        if (part >= whole) {
            break;
        }
        uint32_t wall = exit.edge;
        uint32_t next = edge_twin(mesh, wall) == CW_NONE ? CW_NONE : edge_twin(mesh, wall) / 3;
        if (exit.at_vertex) {
            wall = mesh->leaving.items[mesh->starts.items[exit.edge]];
            next = enter_fan(mesh, mesh->starts.items[exit.edge], heading);
        }
        if (next == CW_NONE) {
            return (cw_mesh_walk_end){false, triangle, wall, (double)part / (double)whole};
        }
        if (crossed) {
            CW_PUSH(*crossed, exit.edge);
        }
        triangle = next;
    }
    return (cw_mesh_walk_end){true, triangle, CW_NONE, 1};
}

// Whether a point that lies in both triangles is the same place in both.
static bool share_point(const cw_mesh *mesh, uint32_t triangle, cw_spot spot) {
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        if (edge_twin(mesh, edge) / 3 == spot.triangle) {
            return true;
        }
        for (uint32_t other = 3 * spot.triangle; other < 3 * spot.triangle + 3; other++) {
            if (mesh->starts.items[edge] == mesh->starts.items[other] &&
                xz_equal(edge_start(mesh, edge), spot.at)) {
                return true;
            }
        }
    }
    return false;
}

bool cw_mesh_connects(const cw_mesh *mesh, cw_spot from, cw_spot to) {
    if (from.triangle == to.triangle) {
        return true;
    }
    cw_mesh_walk_end end = cw_mesh_walk(mesh, from, to.at, NULL);
    return end.arrived && (end.triangle == to.triangle || share_point(mesh, end.triangle, to));
}

void cw_mesh_triangles_at(const cw_mesh *mesh, cw_spot spot, cw_nav_numbers *triangles) {
    triangles->count = 0;
    for (uint32_t edge = 3 * spot.triangle; edge < 3 * spot.triangle + 3; edge++) {
        if (xz_equal(edge_start(mesh, edge), spot.at)) {
            uint32_t first = mesh->leaving.items[mesh->starts.items[edge]];
            uint32_t turned = first;
            do {
                CW_PUSH(*triangles, turned / 3);
                turned = edge_turn_left(mesh, turned);
            } while (turned != CW_NONE && turned != first);
            return;
        }
    }
    CW_PUSH(*triangles, spot.triangle);
    for (uint32_t edge = 3 * spot.triangle; edge < 3 * spot.triangle + 3; edge++) {
        uint32_t twin = edge_twin(mesh, edge);
        if (twin != CW_NONE && !xz_orient(edge_start(mesh, edge), edge_end(mesh, edge), spot.at)) {
            // The lesser first, so that it makes no difference which of them the spot names.
            triangles->items[0] = (twin < edge ? twin : edge) / 3;
            CW_PUSH(*triangles, (twin < edge ? edge : twin) / 3);
        }
    }
}
