#include "server/page/chart.h"

#include "server/page/axis.h"

#include <math.h>

enum {
    HEIGHT = 250,
    LEFT = 62,
    RIGHT = 28,
    TOP = 14,
    BOTTOM = 28,
    LIMIT_REACH = 3,
    LABEL_WIDTH = 140
};

typedef struct {
    cw_writer *page;
    const cw_chart *chart;
    cw_axis x, y;
    cw_arena arena;
} plotter;

// Of the first `count` series.
static double stack_height(const cw_chart *chart, size_t count, size_t point) {
    double sum = 0;
    for (size_t index = 0; index < count; index++) {
        double value = chart->series[index].values[point];
        sum += isfinite(value) ? value : 0;
    }
    return sum;
}

static double highest_value(const cw_chart *chart) {
    double highest = 0;
    for (size_t point = 0; point < chart->points; point++) {
        for (size_t index = 0; index < chart->series_count; index++) {
            double value = chart->stacked ? stack_height(chart, index + 1, point)
                                          : chart->series[index].values[point];
            highest = isfinite(value) ? fmax(highest, value) : highest;
        }
    }
    return highest;
}

static void fit_axes(plotter *plot) {
    const cw_chart *chart = plot->chart;
    double highest = highest_value(chart);
    double top = highest;
    for (size_t index = 0; index < CW_CHART_LIMITS; index++) {
        const cw_chart_limit *limit = &chart->limits[index];
        if (limit->name && (limit->always || limit->value <= highest * LIMIT_REACH)) {
            top = fmax(top, limit->value * 1.05);
        }
    }
    top = top > 0 ? top : 1;
    double step = cw_round_step(top, 5);
    plot->y = (cw_axis){0, ceil(top / step - 1e-9) * step, HEIGHT - BOTTOM, TOP};
    double first = chart->x[0];
    double last = fmax(chart->x[chart->points - 1], chart->span.name ? chart->span.end : -INFINITY);
    first = first > 0 && first < last / 10 ? 0 : first;
    double margin = last > first ? 0 : fmax(fabs(first), 1e-3);
    plot->x = (cw_axis){first - margin, last + margin, LEFT, CW_PICTURE_WIDTH - RIGHT};
}

static void path_to(plotter *plot, char command, size_t point, double value) {
    cw_write_format(plot->page, "%c%.1f %.1f", command,
                    cw_axis_place(&plot->x, plot->chart->x[point]), cw_axis_place(&plot->y, value));
}

static void draw_area(plotter *plot, size_t index) {
    const cw_chart *chart = plot->chart;
    // A lone point becomes a bar.
    bool lone = chart->points == 1;
    for (size_t point = 0; point < chart->points; point++) {
        path_to(plot, point ? 'L' : 'M', point, stack_height(chart, index + 1, point));
    }
    if (lone) {
        cw_write_format(plot->page, "h40V%.1f",
                        cw_axis_place(&plot->y, stack_height(chart, index, 0)));
    }
    for (size_t point = chart->points; point-- > 0;) {
        path_to(plot, 'L', point, stack_height(chart, index, point));
    }
}

static void draw_line(plotter *plot, size_t index) {
    const double *values = plot->chart->series[index].values;
    for (size_t point = 0; point < plot->chart->points; point++) {
        if (!isfinite(values[point])) {
            continue;
        }
        if (point == 0 || !isfinite(values[point - 1])) {
            path_to(plot, 'M', point, values[point]); // and a dot, in case it stays alone
        }
        path_to(plot, 'L', point, values[point]);
    }
}

// Each has its label in a place of its own along the line, so that near ones do not overprint.
static void draw_limit(plotter *plot, size_t index) {
    const cw_chart_limit *limit = &plot->chart->limits[index];
    if (!limit->name || limit->value >= plot->y.most) {
        return;
    }
    double place = cw_axis_place(&plot->y, limit->value);
    cw_write_format(plot->page,
                    "<path class=\"limit\" d=\"M%.1f %.1fH%.1f\"/>"
                    "<text class=\"bad\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">",
                    plot->x.start, place, plot->x.end, plot->x.end - (double)index * LABEL_WIDTH,
                    place - 5);
    cw_page_text(plot->page, limit->name);
    CW_WRITE_LITERAL(plot->page, "</text>\n");
}

static void draw_span(plotter *plot) {
    const cw_chart_span *span = &plot->chart->span;
    if (!span->name) {
        return;
    }
    double left = cw_axis_place(&plot->x, fmax(span->start, plot->x.least));
    cw_write_format(
        plot->page, "<path class=\"span\" d=\"M%.1f %dH%.1fV%dH%.1f\"/><text x=\"%.1f\" y=\"%d\">",
        left, TOP, cw_axis_place(&plot->x, span->end), HEIGHT - BOTTOM, left, left, TOP - 3);
    cw_page_text(plot->page, span->name);
    CW_WRITE_LITERAL(plot->page, "</text>\n");
}

static void write_quantity(plotter *plot, double value, const char *unit) {
    cw_page_text(plot->page, cw_figure(&plot->arena, value));
    if (unit) {
        CW_WRITE_LITERAL(plot->page, " ");
        cw_page_text(plot->page, unit);
    }
}

// A strip round the point, whose tooltip lists its values.
static void draw_tooltip(plotter *plot, size_t point) {
    const cw_chart *chart = plot->chart;
    const double *x = chart->x;
    double left = point ? (x[point - 1] + x[point]) / 2 : plot->x.least;
    double right = point + 1 < chart->points ? (x[point] + x[point + 1]) / 2 : plot->x.most;
    cw_write_format(plot->page, "<path class=\"probe\" d=\"M%.1f %dH%.1fV%dH%.1f\"><title>",
                    cw_axis_place(&plot->x, left), TOP, cw_axis_place(&plot->x, right),
                    HEIGHT - BOTTOM, cw_axis_place(&plot->x, left));
    write_quantity(plot, x[point], chart->x_unit);
    for (size_t index = 0; index < chart->series_count; index++) {
        const cw_series *series = &chart->series[index];
        if (isfinite(series->values[point])) {
            CW_WRITE_LITERAL(plot->page, "\n");
            cw_page_text(plot->page, series->name);
            CW_WRITE_LITERAL(plot->page, ": ");
            write_quantity(plot, series->values[point], chart->y_unit);
        }
    }
    CW_WRITE_LITERAL(plot->page, "</title></path>");
}

static void write_caption(cw_writer *page, const cw_chart *chart) {
    CW_WRITE_LITERAL(page, "<figcaption>");
    cw_page_text(page, chart->title ? chart->title : "");
    if (chart->y_unit) {
        cw_page_text(page, chart->title ? ", " : "");
        cw_page_text(page, chart->y_unit);
    }
    CW_WRITE_LITERAL(page, "</figcaption>");
}

static size_t colour_of(const cw_chart *chart, size_t index) {
    bool pale = chart->pale_last && index + 1 == chart->series_count;
    return pale ? CW_CHART_COLOURS : index % CW_CHART_COLOURS;
}

// Of the whole stack, over all points.
static double share_of(const cw_chart *chart, size_t index) {
    double part = 0;
    double whole = 0;
    for (size_t point = 0; point < chart->points; point++) {
        part += stack_height(chart, index + 1, point) - stack_height(chart, index, point);
        whole += stack_height(chart, chart->series_count, point);
    }
    return whole > 0 ? part / whole : 0;
}

static void write_legend(cw_writer *page, const cw_chart *chart) {
    CW_WRITE_LITERAL(page, "<ul>");
    for (size_t index = 0; index < chart->series_count; index++) {
        cw_write_format(page, "<li class=\"s%zu\">", colour_of(chart, index));
        cw_page_text(page, chart->series[index].name);
        if (chart->shares) {
            double percent = 100 * share_of(chart, index);
            cw_write_format(page,
                            percent > 0 && percent < 0.05 ? " <i>&lt;0.1%%</i>" : " <i>%.1f%%</i>",
                            percent);
        }
        CW_WRITE_LITERAL(page, "</li>");
    }
    CW_WRITE_LITERAL(page, "</ul>");
}

void cw_page_chart(cw_writer *page, const cw_chart *chart) {
    if (!chart->points || !chart->series_count) {
        return;
    }
    plotter plot = {.page = page, .chart = chart};
    fit_axes(&plot);
    CW_WRITE_LITERAL(page, "<figure>");
    write_caption(page, chart);
    cw_begin_picture(page, HEIGHT, chart->title ? chart->title : "Chart");
    draw_span(&plot);
    cw_draw_axes(page, &plot.x, &plot.y, chart->x_unit, true);
    for (size_t index = 0; index < chart->series_count; index++) {
        cw_write_format(page, "<path class=\"%s s%zu\" d=\"", chart->stacked ? "area" : "line",
                        colour_of(chart, index));
        (chart->stacked ? draw_area : draw_line)(&plot, index);
        CW_WRITE_LITERAL(page, "\"/>\n");
    }
    for (size_t index = 0; index < CW_CHART_LIMITS; index++) {
        draw_limit(&plot, index);
    }
    for (size_t point = 0; point < chart->points; point++) {
        draw_tooltip(&plot, point);
    }
    cw_end_picture(page);
    write_legend(page, chart);
    CW_WRITE_LITERAL(page, "</figure>\n");
    cw_arena_free(&plot.arena);
}
