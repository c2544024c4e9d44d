#include "level/svg.h"

#include "base/maths.h"

enum { PAGE_SIDE = 1000, PAGE_MARGIN = 20, HEIGHT_BANDS = 8 };

typedef struct {
    cw_writer *svg;
    const cw_level *level;
    cw_level_view view;
} drawing;

static double page_x(const drawing *d, cw_nav_point point) {
    return d->view.left + (point.x - d->view.x) * d->view.scale_x;
}

static double page_y(const drawing *d, cw_nav_point point) {
    return d->view.top + (point.z - d->view.z) * d->view.scale_z;
}

static void write_points(const drawing *d, const cw_nav_point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cw_write_bytes(d->svg, i ? "L" : "M", 1);
        cw_write_format(d->svg, "%.2f %.2f", page_x(d, points[i]), page_y(d, points[i]));
    }
}

static void write_escaped(cw_writer *svg, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text)) {
            cw_write_format(svg, "&#%d;", *text);
        } else {
            cw_write_bytes(svg, text, 1);
        }
    }
}

static int band_of(const cw_level *level, const cw_nav_point corners[3]) {
    double rise = (corners[0].y + corners[1].y + corners[2].y) / 3 - level->low.y;
    return (int)cw_min(cw_divide(rise, level->high.y - level->low.y) * HEIGHT_BANDS,
                       HEIGHT_BANDS - 1);
}

// One path for all, so that no seams show between the triangles.
static void draw_surface(const drawing *d, bool sight, int band, const char *paint) {
    cw_write_format(d->svg, "<path %s d=\"", paint);
    for (uint32_t i = 0; i < cw_level_triangle_count(d->level, sight); i++) {
        cw_nav_point corners[3];
        cw_level_triangle(d->level, sight, i, corners);
        if (band_of(d->level, corners) >= band) {
            write_points(d, corners, 3);
        }
    }
    CW_WRITE_LITERAL(d->svg, "\"/>\n");
}

static void draw_walls(const drawing *d, bool sight, const char *paint) {
    cw_write_format(d->svg, "<path fill=\"none\" %s d=\"", paint);
    for (uint32_t i = 0; i < cw_level_triangle_count(d->level, sight); i++) {
        cw_nav_point corners[4];
        uint32_t walls = cw_level_triangle(d->level, sight, i, corners);
        corners[3] = corners[0];
        for (uint32_t edge = 0; edge < 3; edge++) {
            write_points(d, corners + edge, walls >> edge & 1 ? 2 : 0);
        }
    }
    uint32_t count = 0;
    const cw_level_wall *walls = cw_level_walls(d->level, &count);
    for (uint32_t i = 0; sight && i < count; i++) {
        write_points(d, (cw_nav_point[]){walls[i].from, walls[i].to}, 2);
    }
    CW_WRITE_LITERAL(d->svg, "\"/>\n");
}

static void draw_named(const drawing *d, const char *name, const cw_nav_point *points, size_t count,
                       const char *colour, const char *paint) {
    cw_write_format(d->svg, "<path stroke=\"%s\" fill=\"%s\" fill-opacity=\".12\" %s d=\"", colour,
                    colour, paint);
    write_points(d, points, count);
    cw_write_format(d->svg, "%s\"/>\n", count > 2 ? "Z" : "");
    if (!name) {
        return;
    }
    cw_nav_point centre = {0};
    for (size_t i = 0; i < count; i++) {
        centre.x += points[i].x / (double)count;
        centre.z += points[i].z / (double)count;
    }
    cw_write_format(d->svg, "<text x=\"%.2f\" y=\"%.2f\" fill=\"%s\">", page_x(d, centre),
                    page_y(d, centre) - 4, colour);
    write_escaped(d->svg, name);
    CW_WRITE_LITERAL(d->svg, "</text>\n");
}

static void draw_parts(const drawing *d) {
    const cw_level *level = d->level;
    for (uint32_t i = 0; i < level->zone_count; i++) {
        const cw_level_zone *zone = &level->zones[i];
        draw_named(d, zone->name, zone->points, zone->count, "#2e9e5b", "class=\"zone\"");
    }
    for (uint32_t i = 0; i < level->line_count; i++) {
        const cw_level_line *line = &level->lines[i];
        draw_named(d, line->name, (cw_nav_point[]){line->from, line->to}, 2, "#3b82d6",
                   "class=\"line\" stroke-width=\"2\"");
    }
    for (uint32_t i = 0; i < level->link_count; i++) {
        const cw_level_link *link = &level->links[i];
        draw_named(d, link->name, (cw_nav_point[]){link->from, link->to}, 2, "#9a5fd0",
                   "class=\"link\" stroke-width=\"2\" stroke-dasharray=\"2 5\"");
    }
    for (uint32_t i = 0; i < level->door_count; i++) {
        const cw_level_door *door = &level->doors[i];
        draw_named(d, door->name, (cw_nav_point[]){door->from, door->to}, 2, "#d9662b",
                   "class=\"door\" stroke-width=\"3\"");
    }
}

void cw_level_draw(cw_writer *svg, const cw_level *level, cw_level_view view) {
    drawing d = {svg, level, view};
    CW_WRITE_LITERAL(svg, "<g class=\"level\" stroke-linecap=\"round\" font-family=\"sans-serif\" "
                          "font-size=\"12\" text-anchor=\"middle\">\n");
    // A grid's '~' is paler than the floor, and higher floors are darker.
    draw_surface(&d, true, 0, "fill=\"#5b9bd5\" fill-opacity=\".1\"");
    for (int band = 0; band < (level->flat ? 1 : HEIGHT_BANDS); band++) {
        draw_surface(&d, false, band, "fill=\"#b08d57\" fill-opacity=\".12\"");
    }
    draw_walls(&d, false, "stroke=\"#5b9bd5\" stroke-width=\".75\"");
    draw_walls(&d, true, "stroke=\"#6b7280\" stroke-width=\"1.5\"");
    draw_parts(&d);
    CW_WRITE_LITERAL(svg, "</g>\n");
}

void cw_level_write_svg(cw_writer *svg, const cw_level *level) {
    cw_nav_point low = level->low;
    cw_nav_point high = level->high;
    for (uint32_t i = 0; i < 3 * cw_level_triangle_count(level, true); i++) {
        cw_nav_point corners[3];
        cw_level_triangle(level, true, i / 3, corners);
        low = (cw_nav_point){cw_min(low.x, corners[i % 3].x), 0, cw_min(low.z, corners[i % 3].z)};
        high =
            (cw_nav_point){cw_max(high.x, corners[i % 3].x), 0, cw_max(high.z, corners[i % 3].z)};
    }
    double scale = PAGE_SIDE / cw_max(high.x - low.x, high.z - low.z);
    double width = (high.x - low.x) * scale + 2 * PAGE_MARGIN;
    double height = (high.z - low.z) * scale + 2 * PAGE_MARGIN;
    cw_write_format(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                    "viewBox=\"0 0 %.0f %.0f\">\n<title>",
                    width, height, width, height);
    write_escaped(svg, level->name);
    CW_WRITE_LITERAL(svg, "</title>\n");
    cw_level_draw(svg, level,
                  (cw_level_view){low.x, low.z, PAGE_MARGIN, PAGE_MARGIN, scale, scale});
    CW_WRITE_LITERAL(svg, "</svg>");
}
