#include "base/random.h"
#include "nav/floor/floor.h"
#include "nav/state.h"

// Metres. A door's end that is this near a wall was meant to touch it.
#define DOOR_GAP 0.01
// Metres by which a link's end may miss the floor, beyond the inset.
#define LINK_GAP 1.0

enum { MOST_DOOR_TRIANGLES = 1 << 23 };

typedef struct {
    cw_xzf low, high;
} bounds;

static void include(bounds *box, double x, double z) {
    box->low = (cw_xzf){cw_min(box->low.x, x), cw_min(box->low.z, z)};
    box->high = (cw_xzf){cw_max(box->high.x, x), cw_max(box->high.z, z)};
}

static bounds bound_spec(const cw_level_spec *spec) {
    bounds box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    if (spec->kind == CW_LEVEL_GRID) {
        include(&box, spec->origin.x, spec->origin.z);
        include(&box, spec->origin.x + spec->columns * spec->cell,
                spec->origin.z + spec->rows * spec->cell);
    }
    for (uint32_t i = 0; i < spec->point_count; i++) {
        include(&box, spec->points[i].x, spec->points[i].z);
    }
    for (uint32_t i = 0; i < spec->door_count; i++) {
        include(&box, spec->doors[i].from.x, spec->doors[i].from.z);
        include(&box, spec->doors[i].to.x, spec->doors[i].to.z);
    }
    for (uint32_t i = 0; i < spec->wall_count; i++) {
        include(&box, spec->walls[i].from.x, spec->walls[i].from.z);
        include(&box, spec->walls[i].to.x, spec->walls[i].to.z);
    }
    return box;
}

static bool choose_frame(cw_level_geometry *geometry, const cw_level_spec *spec, cw_error *error) {
    bounds box = bound_spec(spec);
    double extent = cw_max(box.high.x - box.low.x, box.high.z - box.low.z);
    if (extent < 0) {
        return cw_fail(error, CW_INVALID, "the level has no floor");
    }
    if (extent > CW_LEVEL_MAX_EXTENT) {
        return cw_fail(error, CW_OVER_LIMIT,
                       "the level runs from (%.12g, %.12g) to (%.12g, %.12g), but may be at most "
                       "%d m across",
                       box.low.x, box.low.z, box.high.x, box.high.z, CW_LEVEL_MAX_EXTENT);
    }
    double scale = 1e6;
    while (extent * scale > CW_XZ_LIMIT) {
        scale /= 10;
    }
    cw_xzf centre = xzf_times(xzf_along(box.low, box.high, 1), 0.5);
    geometry->frame = (cw_nav_frame){scale, {floor(centre.x * scale), floor(centre.z * scale)}};
    // A millimetre, and what a position loses by being a float.
    double farthest = cw_max(fabs(centre.x), fabs(centre.z)) + extent;
    geometry->slack = (0.001 + cw_min(farthest * FLT_EPSILON, 0.05)) * scale;
    return true;
}

static bool build_floor(cw_level_geometry *geometry, const cw_level_spec *spec, cw_error *error) {
    const cw_nav_frame *frame = &geometry->frame;
    if (spec->kind == CW_LEVEL_RINGS) {
        return cw_floor_from_rings(spec, frame, &geometry->floor, error);
    }
    if (spec->kind == CW_LEVEL_MESH) {
        return cw_floor_from_polygons(spec, frame, &geometry->floor, error);
    }
    return cw_floor_from_grid(spec, frame, false, &geometry->floor, error) &&
           (!memchr(spec->cells, '~', (size_t)spec->rows * spec->columns) ||
            cw_floor_from_grid(spec, frame, true, &geometry->sight, error));
}

static void measure_floor(cw_level *level) {
    const cw_mesh *mesh = &level->geometry->floor;
    cw_bvh_box box = mesh->tree.nodes.items[0].box;
    cw_xzf low = frame_metres(&level->geometry->frame, xzf_of(box.low));
    cw_xzf high = frame_metres(&level->geometry->frame, xzf_of(box.high));
    level->low = (cw_nav_point){low.x, INFINITY, low.z};
    level->high = (cw_nav_point){high.x, -INFINITY, high.z};
    for (size_t i = 0; i < mesh->heights.count; i++) {
        level->low.y = cw_min(level->low.y, mesh->heights.items[i]);
        level->high.y = cw_max(level->high.y, mesh->heights.items[i]);
    }
    level->flat = mesh->flat;
}

static cw_xz door_end(const cw_level *level, cw_nav_scratch *scratch, cw_nav_point given) {
    cw_nav_body body = cw_nav_body_of(level, scratch, NULL, (cw_clearance){0});
    cw_xz end = xz_round(units_of(level, given));
    uint32_t triangle = cw_mesh_find(body.mesh, end, given.y, CW_NONE);
    if (triangle == CW_NONE) {
        return end;
    }
    cw_nav_gather(&body, triangle, (cw_xz_segment){end, end},
                  DOOR_GAP * level->geometry->frame.scale);
    cw_xz best = end;
    for (size_t i = 0; i < scratch->obstacles.count; i++) {
        const cw_obstacle *wall = &scratch->obstacles.items[i];
        cw_xz foot = xz_round(segment_nearest(xzf_of(wall->from), xzf_of(wall->to), xzf_of(end)));
        best = !i || xz_distance(foot, end) < xz_distance(best, end) ? foot : best;
    }
    return best;
}

static bool door_touches(const cw_level *level, uint32_t door, uint32_t triangle) {
    const cw_mesh *mesh = &level->geometry->floor;
    cw_xz_segment ends = level->geometry->doors[door];
    bool touches = mesh_contains(mesh, triangle, ends.from);
    cw_xzf centre = {0};
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        touches |= segments_within(ends.from, ends.to, edge_start(mesh, edge), edge_end(mesh, edge),
                                   CW_NAV_MARGIN);
        centre = xzf_along(centre, xzf_of(edge_start(mesh, edge)), 1.0 / 3);
    }
    if (!touches || mesh->flat) {
        return touches;
    }
    const cw_level_door *given = &level->doors[door];
    double part = segment_fraction(xzf_of(ends.from), xzf_of(ends.to), centre);
    cw_xzf at = segment_nearest(xzf_of(ends.from), xzf_of(ends.to), centre);
    double height = cw_mesh_height(mesh, triangle, cw_mesh_nearest_in(mesh, triangle, at));
    double wanted = given->from.y + (given->to.y - given->from.y) * part;
    return !(fabs(height - wanted) > CW_LEVEL_HEADROOM);
}

static bool place_door(cw_level *level, cw_nav_scratch *scratch, uint32_t door, cw_nav_pairs *pairs,
                       cw_error *error) {
    const cw_level_door *given = &level->doors[door];
    cw_xz_segment ends = {door_end(level, scratch, given->from),
                          door_end(level, scratch, given->to)};
    level->geometry->doors[door] = ends;
    if (xz_equal(ends.from, ends.to)) {
        return cw_fail(error, CW_INVALID, "'from' and 'to' are the same point seen from above");
    }
    size_t before = pairs->count;
    cw_bvh_cursor cursor;
    cw_bvh_start(&cursor, &level->geometry->floor.tree, ends.from, ends.to, CW_NAV_MARGIN);
    for (uint32_t triangle = 0; cw_bvh_next(&cursor, &triangle);) {
        if (door_touches(level, door, triangle)) {
            CW_PUSH(*pairs, (cw_nav_pair){triangle, door});
        }
    }
    if (pairs->count > MOST_DOOR_TRIANGLES) {
        return cw_fail(error, CW_OVER_LIMIT, "the doors cross more than %d triangles of the floor",
                       MOST_DOOR_TRIANGLES);
    }
    return pairs->count > before ||
           cw_fail(error, CW_INVALID,
                   "the door from (%.12g, %.12g) to (%.12g, %.12g) does not touch the floor",
                   given->from.x, given->from.z, given->to.x, given->to.z);
}

static bool place_doors(cw_level *level, cw_error *error) {
    cw_level_geometry *geometry = level->geometry;
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    cw_nav_pairs pairs = {0};
    geometry->doors = CW_NEW(&geometry->arena, cw_xz_segment, level->door_count);
    bool sound = true;
    for (uint32_t door = 0; door < level->door_count && sound; door++) {
        sound = place_door(level, scratch, door, &pairs, error) ||
                cw_fail_within(error, "doors.%s", level->doors[door].name);
    }
    if (level->door_count) {
        geometry->triangle_doors = lists_from_pairs(&pairs, mesh_triangles(&geometry->floor));
    }
    cw_nav_scratch_destroy(scratch);
    return sound;
}

static bool check_link_end(const cw_level *level, cw_nav_point end, const char *key,
                           cw_error *error) {
    double miss = 0;
    cw_nav_spot_on(level, &level->geometry->floor, end, CW_NONE, &miss);
    miss /= level->geometry->frame.scale;
    if (miss <= level->inset + LINK_GAP) {
        return true;
    }
    cw_fail(error, CW_INVALID, "(%.12g, %.12g) is %.3g m from the nearest floor", end.x, end.z,
            miss);
    return cw_fail_within(error, "%s", key);
}

static bool check_links(const cw_level *level, cw_error *error) {
    for (uint32_t i = 0; i < level->link_count; i++) {
        const cw_level_link *link = &level->links[i];
        if (!check_link_end(level, link->from, "from", error) ||
            !check_link_end(level, link->to, "to", error)) {
            return link->name ? cw_fail_within(error, "links.%s", link->name)
                              : cw_fail_within(error, "links[%u]", i);
        }
    }
    return true;
}

// A zone has a frame of its own, since it may reach far beyond the floor.
static bool check_zone(const cw_level_zone *zone, cw_error *error) {
    cw_level_spec ring = {
        .kind = CW_LEVEL_RINGS, .points = zone->points, .point_count = zone->count};
    cw_level_geometry geometry = {0};
    if (!choose_frame(&geometry, &ring, error)) {
        return cw_fail(error, CW_OVER_LIMIT, "a zone may be at most %d m across",
                       CW_LEVEL_MAX_EXTENT);
    }
    cw_outline outline = {0};
    cw_nav_numbers triangles = {0};
    for (uint32_t i = 0; i < zone->count; i++) {
        CW_PUSH(outline.points,
                xz_round(frame_units(&geometry.frame, zone->points[i].x, zone->points[i].z)));
    }
    cw_outline_close_ring(&outline, 0, false);
    bool sound = cw_triangulate(&outline, &geometry.frame, &triangles, error) &&
                 (triangles.count || cw_fail(error, CW_INVALID, "the zone has no area"));
    cw_outline_free(&outline);
    CW_FREE_VECTOR(triangles);
    return sound;
}

static bool check_areas(const cw_level *level, cw_error *error) {
    for (uint32_t i = 0; i < level->zone_count; i++) {
        if (!check_zone(&level->zones[i], error)) {
            return cw_fail_within(error, "zones.%s", level->zones[i].name);
        }
    }
    for (uint32_t i = 0; i < level->line_count; i++) {
        const cw_level_line *line = &level->lines[i];
        if (line->from.x == line->to.x && line->from.z == line->to.z) {
            cw_fail(error, CW_INVALID, "'from' and 'to' are the same point seen from above");
            return cw_fail_within(error, "lines.%s", line->name);
        }
    }
    return true;
}

static void *copy_array(cw_arena *arena, const void *items, size_t count, size_t size) {
    return count ? cw_arena_copy(arena, items, count * size) : NULL;
}

static const char *copy_text(cw_arena *arena, const char *text) {
    return text ? cw_arena_text(arena, text, strlen(text)) : NULL;
}

static void place_walls(cw_level *level, const cw_level_spec *spec) {
    cw_level_geometry *geometry = level->geometry;
    uint32_t count = spec->wall_count;
    geometry->has_walls = spec->has_walls;
    geometry->wall_count = count;
    geometry->walls = copy_array(&geometry->arena, spec->walls, count, sizeof *spec->walls);
    geometry->wall_segments = CW_NEW(&geometry->arena, cw_xz_segment, count);
    cw_bvh_box *boxes = cw_allocate(count, sizeof *boxes);
    for (uint32_t i = 0; i < count; i++) {
        cw_xz_segment ends = {xz_round(units_of(level, spec->walls[i].from)),
                              xz_round(units_of(level, spec->walls[i].to))};
        geometry->wall_segments[i] = ends;
        boxes[i] = cw_bvh_join(cw_bvh_box_of(ends.from, 0), cw_bvh_box_of(ends.to, 0));
    }
    geometry->wall_tree = cw_bvh_build(boxes, count);
    free(boxes);
}

static void copy_parts(cw_level *level, const cw_level_spec *spec) {
    cw_arena *arena = &level->geometry->arena;
    cw_level_door *doors = copy_array(arena, spec->doors, spec->door_count, sizeof *doors);
    cw_level_link *links = copy_array(arena, spec->links, spec->link_count, sizeof *links);
    cw_level_zone *zones = copy_array(arena, spec->zones, spec->zone_count, sizeof *zones);
    cw_level_line *lines = copy_array(arena, spec->lines, spec->line_count, sizeof *lines);
    for (uint32_t i = 0; i < spec->door_count; i++) {
        doors[i].name = copy_text(arena, doors[i].name);
        doors[i].open_when = copy_text(arena, doors[i].open_when);
        cw_names_add(&level->door_names, doors[i].name);
    }
    for (uint32_t i = 0; i < spec->link_count; i++) {
        links[i].name = copy_text(arena, links[i].name);
    }
    for (uint32_t i = 0; i < spec->zone_count; i++) {
        zones[i].name = copy_text(arena, zones[i].name);
        zones[i].points = copy_array(arena, zones[i].points, zones[i].count, sizeof(cw_nav_point));
        cw_names_add(&level->zone_names, zones[i].name);
    }
    for (uint32_t i = 0; i < spec->line_count; i++) {
        lines[i].name = copy_text(arena, lines[i].name);
        cw_names_add(&level->line_names, lines[i].name);
    }
    level->name = copy_text(arena, spec->name);
    level->doors = doors;
    level->links = links;
    level->zones = zones;
    level->lines = lines;
}

const cw_level *cw_level_build(const cw_level_spec *spec, cw_error *error) {
    cw_level *level = cw_allocate(1, sizeof *level);
    *level = (cw_level){.source = cw_copy_text(spec->source ? spec->source : ""),
                        .inset = spec->inset,
                        .door_count = spec->door_count,
                        .link_count = spec->link_count,
                        .zone_count = spec->zone_count,
                        .line_count = spec->line_count,
                        .geometry = cw_allocate(1, sizeof(cw_level_geometry))};
    level->hash = cw_hash_text(level->source);
    atomic_init(&level->geometry->references, 1);
    atomic_flag_clear(&level->geometry->lock);
    copy_parts(level, spec);
    if (choose_frame(level->geometry, spec, error) && build_floor(level->geometry, spec, error)) {
        measure_floor(level);
        place_walls(level, spec);
        if (place_doors(level, error) && check_links(level, error) && check_areas(level, error)) {
            level->geometry->wall_grid = cw_wall_grid_build(level);
            return level;
        }
    }
    cw_level_release(level);
    return NULL;
}

const cw_level *cw_level_retain(const cw_level *level) {
    if (level) {
        atomic_fetch_add(&level->geometry->references, 1);
    }
    return level;
}

void cw_level_release(const cw_level *level) {
    if (!level || atomic_fetch_sub(&level->geometry->references, 1) > 1) {
        return;
    }
    cw_level *owned = (cw_level *)level;
    cw_level_geometry *geometry = level->geometry;
    cw_nav_forget_indexes(geometry);
    cw_mesh_free(&geometry->floor);
    cw_mesh_free(&geometry->sight);
    lists_free(&geometry->triangle_doors);
    cw_bvh_free(&geometry->wall_tree);
    cw_wall_grid_destroy(geometry->wall_grid);
    cw_arena_free(&geometry->arena);
    cw_names_free(&owned->door_names);
    cw_names_free(&owned->zone_names);
    cw_names_free(&owned->line_names);
    free((char *)level->source);
    free(geometry);
    free(owned);
}

size_t cw_level_bytes(const cw_level *level) {
    const cw_level_geometry *geometry = level->geometry;
    return sizeof *level + sizeof *geometry + cw_mesh_bytes(&geometry->floor) +
           cw_mesh_bytes(&geometry->sight) + cw_bvh_bytes(&geometry->wall_tree) +
           lists_bytes(&geometry->triangle_doors, mesh_triangles(&geometry->floor)) +
           geometry->wall_grid->bytes + cw_arena_size(&geometry->arena);
}

static const cw_mesh *mesh_of(const cw_level *level, bool sight) {
    const cw_level_geometry *geometry = level->geometry;
    return sight && geometry->sight.starts.count ? &geometry->sight : &geometry->floor;
}

uint32_t cw_level_triangle_count(const cw_level *level, bool sight) {
    return mesh_triangles(mesh_of(level, sight));
}

uint32_t cw_level_triangle(const cw_level *level, bool sight, uint32_t triangle,
                           cw_nav_point corners[3]) {
    const cw_mesh *mesh = mesh_of(level, sight);
    uint32_t walls = 0;
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t edge = 3 * triangle + i;
        cw_xzf metres = frame_metres(&level->geometry->frame, xzf_of(edge_start(mesh, edge)));
        corners[i] =
            (cw_nav_point){metres.x, mesh->heights.items[mesh->starts.items[edge]], metres.z};
        walls |= (uint32_t)(edge_twin(mesh, edge) == CW_NONE) << i;
    }
    return walls;
}

const cw_level_wall *cw_level_walls(const cw_level *level, uint32_t *count) {
    *count = level->geometry->wall_count;
    return level->geometry->walls;
}
