// Building an index, and references to it.
#include "nav/index/index.h"

static cw_nav_index *build(const cw_level *level, cw_clearance clearance, cw_nav_effort effort) {
    cw_nav_index *index = cw_allocate(1, sizeof *index);
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    index->level = level;
    index->clearance = clearance;
    index->plain = clearance.wall == 0 && !level->door_count && !level->link_count;
    atomic_init(&index->references, 1);
    cw_nav_make_nodes(index, scratch);
    cw_nav_make_portals(index);
    if (effort == CW_NAV_FULL && cw_nav_make_edges(index, scratch)) {
        cw_nav_make_labels(index);
    }
    if (index->plain && index->labels.halves) {
        cw_nav_free_edges(index); // the labels' way is always allowed
    }
    cw_nav_scratch_destroy(scratch);
    return index;
}

static cw_clearance clearance_of(const cw_level *level, double radius) {
    cw_clearance clearance = cw_nav_clearance(level, radius);
    if (!level->door_count) {
        // Every radius within a mesh's inset then has the same index.
        clearance.door = cw_max(clearance.wall, CW_NAV_LEAST_CLEARANCE);
    }
    return clearance;
}

// A caller's reference holds the level too. The level's own does not, or neither would be freed.
const cw_nav_index *cw_nav_index_acquire(const cw_level *level, double radius,
                                         cw_nav_effort effort) {
    cw_clearance clearance = clearance_of(level, radius);
    cw_level_retain(level);
    const cw_nav_index *index = cw_nav_find_or_keep(level->geometry, effort, clearance, NULL);
    if (index) {
        return index;
    }
    return cw_nav_find_or_keep(level->geometry, effort, clearance, build(level, clearance, effort));
}

const cw_nav_index *cw_nav_index_find(const cw_level *level, double radius) {
    const cw_nav_index *index =
        cw_nav_find_or_keep(level->geometry, CW_NAV_FULL, clearance_of(level, radius), NULL);
    if (index) {
        cw_level_retain(level);
    }
    return index;
}

const cw_nav_index *cw_nav_index_retain(const cw_nav_index *index) {
    if (index) {
        cw_level_retain(index->level);
        atomic_fetch_add(&((cw_nav_index *)index)->references, 1);
    }
    return index;
}

void cw_nav_index_release(const cw_nav_index *index) {
    if (index) {
        const cw_level *level = index->level;
        cw_nav_drop_index((cw_nav_index *)index);
        cw_level_release(level);
    }
}

size_t cw_nav_index_bytes(const cw_nav_index *index) {
    const cw_mesh *mesh = &index->level->geometry->floor;
    size_t nodes = index->nodes.count;
    size_t bytes = sizeof *index + index->nodes.capacity * sizeof(cw_nav_node) +
                   (mesh->points.count + mesh_triangles(mesh)) * sizeof(uint32_t) +
                   mesh->starts.count * sizeof(cw_nav_portal) +
                   lists_bytes(&index->triangle_nodes, mesh_triangles(mesh));
    if (index->first_edges) {
        bytes += (2 * nodes + index->door_lists.capacity) * sizeof(uint32_t) +
                 index->first_edges[nodes] * sizeof(cw_nav_edge) +
                 lists_bytes(&index->region_exits, nodes);
    }
    if (index->labels.halves) {
        cw_label_half end = index->labels.halves[2 * nodes];
        bytes += 2 * nodes * sizeof end + end.group * sizeof(cw_label_group) +
                 end.entry * (sizeof(cw_label_entry) + sizeof(cw_label_step));
    }
    return bytes;
}
