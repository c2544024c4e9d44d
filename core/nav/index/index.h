// The index for one radius, in three tiers. Nodes are the points at which a shortest path can turn.
// Edges join the nodes between which a body can walk straight, on a line tangent to the walls at
// both. Hub labels give the shortest way between any two nodes without a search.
//
// Labels take every door as open and every link as two-way, so they are a lower bound. When their
// path is not allowed, A* searches the edges with that bound as its estimate. An index that is
// light, or whose edges or labels would outgrow their budget, does without and searches more.
#pragma once

#include "nav/state.h"

// What a node's directions are scaled to when they are not a wall's own.
#define CW_NAV_DIRECTION 0x1p29

typedef struct {
    cw_xz at;
    cw_xz before, after; // along its obstacle's border, both ways; zero at a link's end
    uint32_t triangle;   // CW_NONE at an end of a link that the body cannot use
    uint32_t slack;      // units by which a line may miss being tangent; 0 at a wall's own corner
} cw_nav_node;

// What a look needs on entering a triangle by an edge.
typedef struct {
    cw_xz apex;
    uint32_t right, left; // the edges by which it enters the next triangles, or CW_NONE
    uint32_t node;        // at the apex, or CW_NONE, or CW_NAV_OPEN_VERTEX
} cw_nav_portal;

#define CW_NAV_OPEN_VERTEX (CW_NONE - 1) // no wall touches it

typedef struct {
    uint32_t to;
    // CW_NONE for a plain walk. Below twice the number of links, the end of the link that it
    // leaves by. Beyond that, the place in `door_lists` of a count and of the doors that block it.
    uint32_t condition;
    double cost; // units
} cw_nav_edge;

typedef struct {
    uint32_t hub;
    float cost;
} cw_label_entry;

// The way on from an entry's node towards its hub.
typedef struct {
    uint32_t node, entry; // CW_NONE at the hub
} cw_label_step;

// The entries whose ways start in one direction. They end where the next group's begin.
typedef struct {
    cw_xz direction;
    uint32_t end;
} cw_label_group;

// A label has two halves, for ways that leave with the wall on the right and on the left. Each has
// the node's own entry, and then its groups, from the sharpest turn round the wall to the widest.
typedef struct {
    uint32_t entry, group;
} cw_label_half;

typedef struct {
    cw_label_half *halves; // two for each node, and one to end on
    cw_label_group *groups;
    cw_label_entry *entries;
    cw_label_step *steps; // by entry
} cw_nav_labels;

struct cw_nav_index {
    const cw_level *level;
    cw_clearance clearance;
    atomic_uint references;
    bool plain;         // for a point, with no doors or links: all its paths are pulled taut
    bool open_vertices; // the mesh has some that no wall touches
    bool one_way;       // some link is
    double least_ratio; // of a link's cost to its length; at most 1

    CW_VECTOR(cw_nav_node) nodes; // link i has the nodes 2i and 2i + 1
    uint32_t *vertex_nodes;       // like a portal's `node`
    cw_nav_lists triangle_nodes;  // those that are not vertices, if there are any
    cw_nav_portal *portals;       // by edge of the mesh
    uint32_t *islands;            // by triangle: equal for those that edges or links connect

    uint32_t *first_edges; // by node, and one more; NULL without edges
    cw_nav_edge *edges;    // of each node, in the order of `to`
    cw_nav_numbers door_lists;
    uint32_t *regions;         // by node: equal for those that plain walks connect
    cw_nav_lists region_exits; // by region: a region and a condition for each way out
    cw_nav_labels labels;      // zero without labels
};

// Which side of a tangent with this heading the node's wall is on: 1 for the left, -1 for the
// right. It is 0 at a straight wall, and at the end of one without thickness, such as a ramp's
// side.
static inline int node_side(const cw_nav_node *node, cw_xz heading) {
    int side = sign_of(xz_cross(heading, node->before) + xz_cross(heading, node->after));
    return side * (xz_cross(node->before, node->after) != 0);
}

static inline bool node_is_tangent(const cw_nav_node *node, cw_xz heading) {
    int64_t before = xz_cross(heading, node->before);
    int64_t after = xz_cross(heading, node->after);
    int64_t slack = node->slack * (int64_t)CW_NAV_DIRECTION;
    return ((before >= -slack) & (after >= -slack)) | ((before <= slack) & (after <= slack));
}

static inline cw_spot node_spot(const cw_nav_node *node) {
    return (cw_spot){node->at, node->triangle};
}

static inline uint32_t link_nodes(const cw_nav_index *index) {
    return 2 * index->level->link_count;
}

// A body, and the index for its radius.
typedef struct {
    cw_nav_body body;
    const cw_nav_index *index;
} cw_nav_walker;

// cache.c

// Returns a reference to the kept index for the clearance. If there is none, `fresh` becomes it.
cw_nav_index *cw_nav_find_or_keep(cw_level_geometry *geometry, cw_nav_effort effort,
                                  cw_clearance clearance, cw_nav_index *fresh);
// Gives up a reference that does not hold the level.
void cw_nav_drop_index(cw_nav_index *index);

// nodes.c
void cw_nav_make_nodes(cw_nav_index *index, cw_nav_scratch *scratch);

// look.c

void cw_nav_make_portals(cw_nav_index *index);
// Lists the nodes that a path from the spot could turn at first: those in sight of it, on a
// tangent. Only the part of the floor inside `within` is searched, if that is given.
void cw_nav_look(const cw_nav_walker *walker, cw_spot from, const cw_bvh_box *within,
                 cw_sightings *sightings);
// The same from a node, into `from_node`, for lines that are tangent at both ends.
void cw_nav_look_from_node(const cw_nav_walker *walker, uint32_t node);
// Whether the body can walk to a node that is in sight. The answer is kept in the sighting.
bool cw_nav_confirm(const cw_nav_walker *walker, cw_spot from, cw_sighting *sighting);

// graph.c

// Makes edges and regions, unless there would be too many.
bool cw_nav_make_edges(cw_nav_index *index, cw_nav_scratch *scratch);
void cw_nav_free_edges(cw_nav_index *index);
bool cw_nav_allows(const cw_nav_walker *walker, uint32_t condition);
// Calls `visit` for each edge from the node that the walker may take, stored or not.
void cw_nav_each_edge(const cw_nav_walker *walker, uint32_t node,
                      void (*visit)(void *context, cw_nav_edge edge), void *context);

// labelling.c: does nothing if they would be too large.
void cw_nav_make_labels(cw_nav_index *index);

// labels.c

// Marks in the scratch's `hubs` the cost from each hub to the point that has these sightings.
void cw_nav_mark_hubs(const cw_nav_walker *walker, cw_sightings *sightings);
void cw_nav_unmark_hubs(const cw_nav_walker *walker, const cw_sightings *sightings);
// The least cost from a node to the marked point.
double cw_nav_cost_to_mark(const cw_nav_walker *walker, uint32_t node);
// The labels' best way between the scratch's two lists of sightings: sets `route` and the two
// sightings that it uses, and returns its cost. It is infinite if there is none.
double cw_nav_join_labels(const cw_nav_walker *walker, cw_sighting *ends[2]);

// route.c. Both spots must be clear.

// Sets the scratch's `route` to the nodes of the best way, if there is one.
bool cw_nav_route(const cw_nav_walker *walker, cw_spot from, cw_spot to);

// reach.c

// Whether one spot leads to others. The flood of regions that some answers need is done once, and
// lasts until the scratch's next route or reach.
typedef struct {
    const cw_nav_walker *walker;
    cw_spot from;
    bool flooded;
    cw_spot refused[8]; // the last spots that were not reached
    uint32_t refusals;
} cw_nav_reach;

bool cw_nav_reaches(cw_nav_reach *reach, cw_spot to);
// The same for the scratch's two lists of sightings, by way of some node.
bool cw_nav_regions_join(const cw_nav_walker *walker, cw_spot from, cw_spot to);
// Whether the body can walk straight there.
bool cw_nav_is_direct(const cw_nav_body *body, cw_spot from, cw_spot to);
