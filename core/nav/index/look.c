// Finds the nodes that a point sees by triangular expansion (Bungiu et al., 2014): a cone of view
// passes from triangle to triangle, and splits at each vertex inside it.
#include "nav/index/index.h"

enum { PRUNING_PASSES = 3, STEPS_AT_ONCE = 256 };

// A body that stands between a circle and the polygon about it has no tangent to the polygon. It is
// then within this many radii of the polygon's corner: the tangent of 15 degrees.
#define INSIDE_POLYGON 0.27

void cw_nav_make_portals(cw_nav_index *index) {
    const cw_mesh *mesh = &index->level->geometry->floor;
    const uint32_t *first_nodes = index->triangle_nodes.first;
    cw_nav_portal *portals = index->portals = cw_allocate(mesh->starts.count, sizeof *portals);
    for (uint32_t edge = 0; edge < mesh->starts.count; edge++) {
        uint32_t apex = mesh->starts.items[edge_previous(edge)];
        portals[edge] =
            (cw_nav_portal){mesh->points.items[apex], edge_twin(mesh, edge_next(edge)),
                            edge_twin(mesh, edge_previous(edge)), index->vertex_nodes[apex]};
        index->open_vertices |= portals[edge].node == CW_NAV_OPEN_VERTEX;
    }
    // There is nothing to see in a dead end without nodes, such as each step of a grid's diagonal.
    for (uint32_t i = 0; i < PRUNING_PASSES * 2 * mesh->starts.count; i++) {
        cw_nav_portal *portal = &portals[i / 2 % mesh->starts.count];
        uint32_t *next = i % 2 ? &portal->left : &portal->right;
        if (*next != CW_NONE && portals[*next].node == CW_NONE &&
            (portals[*next].right & portals[*next].left) == CW_NONE &&
            (!first_nodes || first_nodes[*next / 3] == first_nodes[*next / 3 + 1])) {
            *next = CW_NONE;
        }
    }
}

typedef struct {
    const cw_nav_index *index;
    cw_xz eye;
    cw_bvh_box within;
    cw_sightings *sightings;
    int state; // of a new sighting
} view;

static bool is_inside_polygon(const cw_nav_index *index, const cw_nav_node *node, cw_xz offset) {
    double near = INSIDE_POLYGON * index->clearance.door + 4 * CW_NAV_MARGIN;
    return node->slack && (double)xz_dot(offset, offset) <= near * near;
}

// Whether a body that walks by `offset` would touch a wall's vertex on the way.
static bool passes_too_near(const view *v, cw_xz offset, cw_xz vertex) {
    int64_t ahead = xz_dot(vertex, offset);
    int64_t whole = xz_dot(offset, offset);
    double aside = (double)xz_cross(vertex, offset);
    double least = v->index->clearance.wall - 1;
    return least > 0 && ahead > 0 && ahead < whole && aside * aside < least * least * (double)whole;
}

// `cone` is NULL in the eye's own triangle.
static void see_triangle(const view *v, uint32_t triangle, const cw_view_cone *cone) {
    const cw_nav_lists *lists = &v->index->triangle_nodes;
    for (uint32_t i = lists->first[triangle]; i < lists->first[triangle + 1]; i++) {
        const cw_nav_node *node = &v->index->nodes.items[lists->values[i]];
        cw_xz offset = xz_minus(node->at, v->eye);
        if (cone && (xz_cross(cone->right, offset) | xz_cross(offset, cone->left)) < 0) {
            continue;
        }
        if (!node_is_tangent(node, offset) && !is_inside_polygon(v->index, node, offset)) {
            continue;
        }
        if (cone && ((!cone->right_open && passes_too_near(v, offset, cone->right)) ||
                     (!cone->left_open && passes_too_near(v, offset, cone->left)))) {
            continue;
        }
        CW_PUSH(*v->sightings,
                (cw_sighting){.node = lists->values[i], .state = v->state, .offset = offset});
    }
}

static void add_tangent_corners(const view *v, const cw_nav_numbers *corners) {
    cw_sightings *sightings = v->sightings;
    CW_RESERVE(*sightings, sightings->count + corners->count + 1);
    cw_sighting *seen = sightings->items + sightings->count;
    for (size_t i = 0; i < corners->count; i++) {
        const cw_nav_node *node = &v->index->nodes.items[corners->items[i]];
        cw_xz offset = xz_minus(node->at, v->eye);
        *seen = (cw_sighting){.node = corners->items[i], .state = v->state, .offset = offset};
        seen += node_is_tangent(node, offset);
    }
    sightings->count = (size_t)(seen - sightings->items);
}

static inline uint8_t sides_beyond(const cw_bvh_box *box, cw_xz point) {
    return (uint8_t)((point.x < box->low.x) | (point.x > box->high.x) << 1 |
                     (point.z < box->low.z) << 2 | (point.z > box->high.z) << 3);
}

// Without a branch, which a compiler would otherwise choose.
static inline cw_xz pick(bool first, cw_xz a, cw_xz b) {
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &b, sizeof b);
    bits[1] ^= (bits[0] ^ bits[1]) & -(uint64_t)first;
    memcpy(&b, &bits[1], sizeof b);
    return b;
}

// Which way a cone goes cannot be predicted. So each step writes both parts of it and the vertex,
// and counts those that exist; and the cones wait in a queue, so that steps overlap.
CW_KERNEL size_t expand_some(const view *v, cw_nav_scratch *scratch, size_t next, bool bounded,
                             bool free_nodes, bool open_vertices) {
    const cw_nav_portal *portals = v->index->portals;
    CW_RESERVE(scratch->cones, scratch->cones.count + 2 * STEPS_AT_ONCE);
    CW_RESERVE(scratch->corners, scratch->corners.count + STEPS_AT_ONCE);
    const cw_view_cone *cone = scratch->cones.items + next;
    const cw_view_cone *last = cone + STEPS_AT_ONCE;
    cw_view_cone *end = scratch->cones.items + scratch->cones.count;
    uint32_t *corner = scratch->corners.items + scratch->corners.count;
    cw_xz eye = v->eye;
    cw_bvh_box within = v->within;
    for (; cone < end && cone < last; cone++) {
        if (free_nodes) {
            see_triangle(v, cone->edge / 3, cone);
        }
        cw_nav_portal portal = portals[cone->edge];
        cw_prefetch(&portals[portal.right + (portal.right == CW_NONE)]);
        cw_prefetch(&portals[portal.left + (portal.left == CW_NONE)]);
        cw_xz apex = xz_minus(portal.apex, eye);
        cw_xz right = cone->right;
        cw_xz left = cone->left;
        bool right_open = open_vertices && cone->right_open;
        bool left_open = open_vertices && cone->left_open;
        int64_t from_right = xz_cross(right, apex);
        bool goes_left = xz_cross(apex, left) > 0;
        bool seen = goes_left & (from_right + right_open > 0);
        bool open = open_vertices && portal.node == CW_NAV_OPEN_VERTEX;
        *corner = portal.node;
        corner += seen & (portal.node < CW_NAV_OPEN_VERTEX);
        uint8_t beyond = bounded ? sides_beyond(&within, portal.apex) : 0;
        uint8_t right_beyond = bounded ? cone->right_beyond : 0;
        uint8_t left_beyond = bounded ? cone->left_beyond : 0;
        *end = (cw_view_cone){right,
                              pick(seen, apex, left),
                              portal.right,
                              right_open,
                              (seen & open) | (!seen & left_open),
                              right_beyond,
                              beyond};
        end += (from_right > 0) & (portal.right != CW_NONE) & !(right_beyond & beyond);
        *end = (cw_view_cone){pick(seen, apex, right),
                              left,
                              portal.left,
                              (seen & open) | (!seen & right_open),
                              left_open,
                              beyond,
                              left_beyond};
        end += goes_left & (portal.left != CW_NONE) & !(left_beyond & beyond);
    }
    scratch->cones.count = (size_t)(end - scratch->cones.items);
    scratch->corners.count = (size_t)(corner - scratch->corners.items);
    return (size_t)(cone - scratch->cones.items);
}

static void expand(const view *v, cw_nav_scratch *scratch, bool bounded) {
    bool free_nodes = v->index->triangle_nodes.first;
    for (size_t next = 0; next < scratch->cones.count;) {
        if (free_nodes || (bounded && v->index->open_vertices)) {
            next = expand_some(v, scratch, next, bounded, free_nodes, true);
        } else if (bounded) {
            next = expand_some(v, scratch, next, true, false, false);
        } else if (v->index->open_vertices) {
            next = expand_some(v, scratch, next, false, false, true);
        } else {
            next = expand_some(v, scratch, next, false, false, false);
        }
    }
}

static void start_in(const view *v, cw_nav_scratch *scratch, uint32_t triangle) {
    const cw_mesh *mesh = &v->index->level->geometry->floor;
    const uint32_t *vertex_nodes = v->index->vertex_nodes;
    if (v->index->triangle_nodes.first) {
        see_triangle(v, triangle, NULL);
    }
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        cw_xz right = xz_minus(edge_start(mesh, edge), v->eye);
        cw_xz left = xz_minus(edge_end(mesh, edge), v->eye);
        uint32_t node = vertex_nodes[mesh->starts.items[edge]];
        bool faces_eye = xz_cross(right, left) > 0;
        // Of two triangles that hold the eye, only one reports a vertex that they share.
        if (node < CW_NAV_OPEN_VERTEX && (faces_eye || edge_twin(mesh, edge) == CW_NONE)) {
            CW_PUSH(scratch->corners, node);
        }
        if (faces_eye && edge_twin(mesh, edge) != CW_NONE) {
            uint32_t next = vertex_nodes[mesh->starts.items[edge_next(edge)]];
            CW_PUSH(scratch->cones,
                    (cw_view_cone){right, left, edge_twin(mesh, edge), node == CW_NAV_OPEN_VERTEX,
                                   next == CW_NAV_OPEN_VERTEX,
                                   sides_beyond(&v->within, edge_start(mesh, edge)),
                                   sides_beyond(&v->within, edge_end(mesh, edge))});
        }
    }
}

void cw_nav_look(const cw_nav_walker *walker, cw_spot from, const cw_bvh_box *within,
                 cw_sightings *sightings) {
    cw_nav_scratch *scratch = walker->body.scratch;
    bool certain = walker->body.clearance.wall == 0 && !walker->body.closed;
    view v = {walker->index, from.at, within ? *within : (cw_bvh_box){.top = 0}, sightings,
              certain ? CW_SIGHTING_CLEAR : CW_SIGHTING_UNTESTED};
    sightings->count = scratch->cones.count = scratch->corners.count = 0;
    cw_mesh_triangles_at(walker->body.mesh, from, &scratch->seeds);
    for (size_t i = 0; i < scratch->seeds.count; i++) {
        start_in(&v, scratch, scratch->seeds.items[i]);
    }
    expand(&v, scratch, within);
    add_tangent_corners(&v, &scratch->corners);
}

void cw_nav_look_from_node(const cw_nav_walker *walker, uint32_t node) {
    const cw_nav_index *index = walker->index;
    const cw_nav_node *own = &index->nodes.items[node];
    cw_sightings *sightings = &walker->body.scratch->from_node;
    cw_nav_look(walker, node_spot(own), NULL, sightings);
    size_t kept = 0;
    for (size_t i = 0; i < sightings->count; i++) {
        cw_sighting seen = sightings->items[i];
        // Like any other point, a link's end may lie inside a polygon.
        bool leaves = node_is_tangent(own, seen.offset) ||
                      (seen.node < link_nodes(index) && is_inside_polygon(index, own, seen.offset));
        bool arrives = node < link_nodes(index) ||
                       node_is_tangent(&index->nodes.items[seen.node], seen.offset);
        sightings->items[kept] = seen;
        kept += seen.node != node && leaves && arrives;
    }
    sightings->count = kept;
}

bool cw_nav_confirm(const cw_nav_walker *walker, cw_spot from, cw_sighting *sighting) {
    if (sighting->state == CW_SIGHTING_UNTESTED) {
        cw_xz to = walker->index->nodes.items[sighting->node].at;
        sighting->state =
            cw_nav_is_clear(&walker->body, from, to) ? CW_SIGHTING_CLEAR : CW_SIGHTING_BLOCKED;
    }
    return sighting->state == CW_SIGHTING_CLEAR;
}
