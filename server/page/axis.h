// The axes of a chart or a map: round marks, and where a value falls in the picture.
#pragma once

#include "server/page/page.h"

// The width of every picture, in the units of its view box.
enum { CW_PICTURE_WIDTH = 960 };

typedef struct {
    double least, most; // values; least < most
    double start, end;  // where those two are drawn
} cw_axis;

// 1, 2 or 5 times a power of ten: the least such that `steps` of them cover `span`.
double cw_round_step(double span, double steps);
double cw_axis_place(const cw_axis *axis, double value);

// Opens an <svg>, which scrolls on a narrow screen. The label is for screen readers.
void cw_begin_picture(cw_writer *page, double height, const char *label);
void cw_end_picture(cw_writer *page);
// The marks of both axes, with a rule at each of y's if `rules`. The unit follows x's marks.
void cw_draw_axes(cw_writer *page, const cw_axis *x, const cw_axis *y, const char *x_unit,
                  bool rules);
