#include "methods/levels/drawing.h"

#include "nav/surface.h"

enum { MOST_TRIANGLES = 100000, RAYS = 360 };

// A door, a zone or a line that is on every floor has no height, which is written as null.
static void write_points(cw_writer *writer, const cw_nav_point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cw_write_number(writer, round(points[i].x * 1000) / 1000);
        cw_write_number(writer, round(points[i].y * 1000) / 1000);
        cw_write_number(writer, round(points[i].z * 1000) / 1000);
    }
}

static uint32_t drawn_triangles(const cw_level *level, bool sight) {
    uint32_t count = cw_level_triangle_count(level, sight);
    return count < MOST_TRIANGLES ? count : MOST_TRIANGLES;
}

static void write_borders(cw_writer *writer, const cw_level *level, bool sight) {
    for (uint32_t i = 0; i < drawn_triangles(level, sight); i++) {
        cw_nav_point corners[4];
        uint32_t walls = cw_level_triangle(level, sight, i, corners);
        corners[3] = corners[0];
        for (uint32_t edge = 0; edge < 3; edge++) {
            write_points(writer, corners + edge, walls >> edge & 1 ? 2 : 0);
        }
    }
}

static void put_surface(cw_writer *writer, const cw_level *level) {
    cw_put_array(writer, "floor");
    for (uint32_t i = 0; i < drawn_triangles(level, false); i++) {
        cw_nav_point corners[3];
        cw_level_triangle(level, false, i, corners);
        write_points(writer, corners, 3);
    }
    cw_write_end_array(writer);
    cw_put_array(writer, "edges");
    write_borders(writer, level, false);
    cw_write_end_array(writer);
    uint32_t count = 0;
    const cw_level_wall *walls = cw_level_walls(level, &count);
    cw_put_array(writer, "walls");
    for (uint32_t i = 0; i < count && i < MOST_TRIANGLES; i++) {
        write_points(writer, (cw_nav_point[]){walls[i].from, walls[i].to}, 2);
    }
    if (!count) {
        write_borders(writer, level, true);
    }
    cw_write_end_array(writer);
    cw_put_bool(writer, "truncated", cw_level_triangle_count(level, false) > MOST_TRIANGLES);
}

static void write_part(cw_writer *writer, const char *kind, const char *name,
                       const cw_nav_point *points, size_t count) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "kind", kind);
    cw_put_text(writer, "name", name);
    cw_put_array(writer, "points");
    write_points(writer, points, count);
    cw_write_end_array(writer);
    cw_write_end_object(writer);
}

void cw_put_level_shapes(cw_writer *writer, const cw_level *level) {
    put_surface(writer, level);
    cw_put_array(writer, "parts");
    for (uint32_t i = 0; i < level->zone_count; i++) {
        const cw_level_zone *zone = &level->zones[i];
        write_part(writer, "zone", zone->name, zone->points, zone->count);
    }
    for (uint32_t i = 0; i < level->line_count; i++) {
        const cw_level_line *line = &level->lines[i];
        write_part(writer, "line", line->name, (cw_nav_point[]){line->from, line->to}, 2);
    }
    for (uint32_t i = 0; i < level->link_count; i++) {
        const cw_level_link *link = &level->links[i];
        write_part(writer, "link", link->name, (cw_nav_point[]){link->from, link->to}, 2);
    }
    for (uint32_t i = 0; i < level->door_count; i++) {
        const cw_level_door *door = &level->doors[i];
        write_part(writer, "door", door->name, (cw_nav_point[]){door->from, door->to}, 2);
    }
    cw_write_end_array(writer);
}

void cw_put_sight(cw_writer *writer, const cw_level *level, const cw_door_set *closed,
                  cw_nav_point eye, double within) {
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    cw_put_array(writer, "sight");
    for (int ray = 0; ray < RAYS; ray++) {
        double angle = 2 * M_PI * (ray + 0.5) / RAYS;
        cw_nav_point end = {eye.x + within * cos(angle), eye.y, eye.z + within * sin(angle)};
        cw_nav_hit hit;
        write_points(writer,
                     cw_nav_visible(level, scratch, closed, eye, end, &hit) ? &end : &hit.at, 1);
    }
    cw_write_end_array(writer);
    cw_nav_scratch_destroy(scratch);
}
