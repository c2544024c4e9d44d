#include "server/page/axis.h"

#include <math.h>

// The least room for one mark, and the most marks that rounding may give.
enum { X_MARK_ROOM = 80, Y_MARK_ROOM = 40, MOST_MARKS = 32 };

double cw_round_step(double span, double steps) {
    double least = span / fmax(1, steps);
    double power = pow(10, floor(log10(least)));
    double ratio = least / power * (1 - 1e-9);
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

double cw_axis_place(const cw_axis *axis, double value) {
    double share = (value - axis->least) / (axis->most - axis->least);
    return axis->start + share * (axis->end - axis->start);
}

void cw_begin_picture(cw_writer *page, double height, const char *label) {
    cw_write_format(page,
                    "<div class=\"wide\"><svg viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"",
                    CW_PICTURE_WIDTH, height);
    cw_page_text(page, label);
    CW_WRITE_LITERAL(page, "\">\n");
}

void cw_end_picture(cw_writer *page) {
    CW_WRITE_LITERAL(page, "</svg></div>\n");
}

static size_t find_marks(const cw_axis *axis, double room, double *marks) {
    double step = cw_round_step(axis->most - axis->least, fabs(axis->end - axis->start) / room);
    double first = ceil(axis->least / step - 1e-9);
    size_t count = 0;
    for (; count < MOST_MARKS && first + (double)count <= axis->most / step + 1e-9; count++) {
        marks[count] = (first + (double)count) * step + 0.0; // never -0
    }
    return count;
}

// Marks may be close together far from zero, so they keep every digit.
static void write_mark(cw_writer *page, double value) {
    cw_arena arena = {0};
    if (value == round(value)) {
        cw_page_text(page, cw_figure(&arena, value));
    } else {
        cw_write_format(page, "%.9g", value);
    }
    cw_arena_free(&arena);
}

void cw_draw_axes(cw_writer *page, const cw_axis *x, const cw_axis *y, const char *x_unit,
                  bool rules) {
    double marks[MOST_MARKS];
    for (size_t index = 0, count = find_marks(y, Y_MARK_ROOM, marks); index < count; index++) {
        double place = cw_axis_place(y, marks[index]);
        cw_write_format(page,
                        "<path class=\"rule\" d=\"M%.1f %.1fH%.1f\"/>"
                        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">",
                        x->start - 4, place, rules ? x->end : x->start, x->start - 8, place + 4);
        write_mark(page, marks[index]);
        CW_WRITE_LITERAL(page, "</text>\n");
    }
    for (size_t index = 0, count = find_marks(x, X_MARK_ROOM, marks); index < count; index++) {
        double place = cw_axis_place(x, marks[index]);
        cw_write_format(page,
                        "<path class=\"rule\" d=\"M%.1f %.1fv4\"/>"
                        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">",
                        place, y->start, place, y->start + 19);
        write_mark(page, marks[index]);
        if (x_unit) {
            CW_WRITE_LITERAL(page, " ");
            cw_page_text(page, x_unit);
        }
        CW_WRITE_LITERAL(page, "</text>\n");
    }
}
