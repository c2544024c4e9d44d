#include "server/page/heat_map.h"

#include "level/svg.h"
#include "server/page/axis.h"

#include <math.h>

enum { MOST_WIDTH = 720, MOST_HEIGHT = 560, TOP = 14, BOTTOM = 28, SHADES = 24, SCALE_STEP = 8 };
enum { CELLS_TO_AN_OUTLIER = 200 };

// Shades go from 1 to SHADES. Low ones are translucent, which suits either background.
static void write_fill(cw_writer *page, int shade) {
    static const double stops[][4] = {{76, 130, 230, 0.14},
                                      {76, 130, 230, 0.7},
                                      {154, 96, 210, 0.95},
                                      {232, 84, 104, 1},
                                      {255, 184, 56, 1}};
    size_t spans = CW_COUNT_OF(stops) - 1;
    double along = (double)(shade - 1) / (SHADES - 1) * (double)spans;
    size_t stop = (size_t)fmin(along, (double)spans - 1);
    double mixed[4];
    for (size_t part = 0; part < 4; part++) {
        double from = stops[stop][part];
        mixed[part] = from + (stops[stop + 1][part] - from) * (along - (double)stop);
    }
    cw_write_format(page, "fill=\"rgba(%.0f,%.0f,%.0f,%.2f)\"", mixed[0], mixed[1], mixed[2],
                    mixed[3]);
}

static int shade_of(double value, double peak) {
    return (int)ceil(sqrt(fmin(value / peak, 1)) * SHADES);
}

// One path for all the cells of a shade, in units of cells, with neighbours in a row joined.
static void draw_shade(cw_writer *page, const cw_heat_map *map, double peak, int shade) {
    CW_WRITE_LITERAL(page, "<path ");
    write_fill(page, shade);
    CW_WRITE_LITERAL(page, " d=\"");
    for (size_t row = 0; row < map->rows; row++) {
        const double *values = map->values + row * map->columns;
        size_t run = 0;
        for (size_t column = 0; column <= map->columns; column++) {
            if (column < map->columns && shade_of(values[column], peak) == shade) {
                run++;
            } else if (run) {
                cw_write_format(page, "M%zu %zuv1h-%zuv-1z", column, row, run);
                run = 0;
            }
        }
    }
    CW_WRITE_LITERAL(page, "\"/>\n");
}

static int compare_values(const void *left, const void *right) {
    double one = *(const double *)left;
    double other = *(const double *)right;
    return (one < other) - (one > other);
}

// The value that takes the last colour, or 0 for a blank map.
static double find_peak(const cw_heat_map *map, bool *exceeded) {
    CW_VECTOR(double) values = {0};
    for (size_t index = 0; index < map->columns * map->rows; index++) {
        if (map->values[index] > 0) {
            CW_PUSH(values, map->values[index]);
        }
    }
    if (!values.count) {
        return 0;
    }
    qsort(values.items, values.count, sizeof(double), compare_values);
    double peak = values.items[values.count / CELLS_TO_AN_OUTLIER];
    *exceeded = values.items[0] > peak;
    CW_FREE_VECTOR(values);
    return peak;
}

static void draw_scale(cw_writer *page, double left, double peak, bool exceeded) {
    cw_arena arena = {0};
    for (int shade = 0; shade <= SHADES; shade++) {
        int top = TOP + (SHADES - shade) * SCALE_STEP;
        if (shade) {
            cw_write_format(page, "<path d=\"M%.0f %dh14v%dh-14z\" ", left, top, SCALE_STEP);
            write_fill(page, shade);
            CW_WRITE_LITERAL(page, "/>");
        }
        if (shade % (SHADES / 4) == 0) {
            double share = (double)shade / SHADES;
            cw_write_format(page, "<text x=\"%.0f\" y=\"%d\">%s%s</text>\n", left + 20, top + 4,
                            cw_figure(&arena, peak * share * share),
                            exceeded && shade == SHADES ? " or more" : "");
        }
    }
    cw_arena_free(&arena);
}

static void draw_ground(cw_writer *page, const cw_heat_map *map, const cw_axis *x,
                        const cw_axis *y) {
    cw_writer outline = {0};
    cw_write_format(&outline, "d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\"", x->start, y->start, x->end,
                    y->end, x->start);
    cw_write_format(page, "<path class=\"cold\" %s/>\n", cw_writer_text(&outline));
    if (map->level) {
        double scale = (x->end - x->start) / ((double)map->columns * map->cell);
        cw_write_format(page,
                        "<clipPath id=\"map\"><path %s/></clipPath><g clip-path=\"url(#map)\">",
                        cw_writer_text(&outline));
        cw_level_draw(page, map->level,
                      (cw_level_view){map->x, map->y, x->start, y->start, scale, -scale});
        CW_WRITE_LITERAL(page, "</g>");
    }
    cw_writer_free(&outline);
}

void cw_page_heat_map(cw_writer *page, const cw_heat_map *map) {
    bool exceeded = false;
    double peak = find_peak(map, &exceeded);
    if (peak <= 0) {
        return;
    }
    double columns = (double)map->columns;
    double rows = (double)map->rows;
    double side = fmin(MOST_WIDTH / columns, MOST_HEIGHT / rows);
    double left = (CW_PICTURE_WIDTH - side * columns) / 2 - 25;
    cw_axis x = {map->x, map->x + columns * map->cell, left, left + side * columns};
    cw_axis y = {map->y, map->y + rows * map->cell, TOP + side * rows, TOP};
    CW_WRITE_LITERAL(page, "<figure>");
    cw_page_element(page, "figcaption", map->title);
    cw_begin_picture(page, fmax(y.start, TOP + SHADES * SCALE_STEP) + BOTTOM, map->title);
    cw_draw_axes(page, &x, &y, NULL, false);
    draw_ground(page, map, &x, &y);
    cw_write_format(page,
                    "<g shape-rendering=\"crispEdges\"><g transform=\"matrix(%.4f 0 0 %.4f %.1f "
                    "%.1f)\">\n",
                    side, -side, x.start, y.start);
    for (int shade = 1; shade <= SHADES; shade++) {
        draw_shade(page, map, peak, shade);
    }
    CW_WRITE_LITERAL(page, "</g>");
    draw_scale(page, x.end + 20, peak, exceeded);
    CW_WRITE_LITERAL(page, "</g>");
    cw_end_picture(page);
    CW_WRITE_LITERAL(page, "</figure>\n");
}
