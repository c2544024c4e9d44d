// Where the borders of two obstacles meet. A border is made of two lines and two circles.
#include "nav/state.h"

typedef struct {
    cw_xzf centres[2], starts[2], direction;
    double radius;
    int sides; // 1 for a point, which has one circle and no lines
} border;

typedef struct {
    border borders[2];
    cw_xzf *points;
    size_t count;
} meeting_list;

static border border_of(const cw_obstacle *obstacle) {
    border made = {.centres = {xzf_of(obstacle->from), xzf_of(obstacle->to)},
                   .direction = xzf_unit(xzf_of(xz_minus(obstacle->to, obstacle->from))),
                   .radius = obstacle->radius + CW_NAV_MARGIN,
                   .sides = xz_equal(obstacle->from, obstacle->to) ? 1 : 2};
    made.starts[0] = xzf_along(made.centres[0], xzf_left(made.direction), made.radius);
    made.starts[1] = xzf_along(made.centres[0], xzf_left(made.direction), -made.radius);
    return made;
}

// Only part of each line and circle belongs to the border.
static void offer(meeting_list *list, cw_xzf point) {
    for (int i = 0; i < 2; i++) {
        const border *b = &list->borders[i];
        double distance = sqrt(segment_distance_squared(b->centres[0], b->centres[1], point));
        if (!(fabs(distance - b->radius) <= 0.25)) {
            return;
        }
    }
    list->points[list->count++] = point;
}

static void meet_circles(meeting_list *list, cw_xzf a, cw_xzf b) {
    double radius = list->borders[0].radius;
    double other = list->borders[1].radius;
    double apart = xzf_length(xzf_minus(b, a));
    if (apart == 0 || apart > radius + other) {
        return;
    }
    cw_xzf direction = xzf_times(xzf_minus(b, a), 1 / apart);
    double along = (apart + (radius - other) * (radius + other) / apart) / 2;
    double aside = sqrt(cw_max(radius * radius - along * along, 0));
    offer(list, xzf_along(xzf_along(a, direction, along), xzf_left(direction), aside));
    offer(list, xzf_along(xzf_along(a, direction, along), xzf_left(direction), -aside));
}

static void meet_line_and_circle(meeting_list *list, cw_xzf start, cw_xzf direction, cw_xzf centre,
                                 double radius) {
    double aside = xzf_cross(direction, xzf_minus(centre, start));
    if (fabs(aside) <= radius) {
        double along = xzf_dot(direction, xzf_minus(centre, start));
        double half = sqrt(radius * radius - aside * aside);
        offer(list, xzf_along(start, direction, along - half));
        offer(list, xzf_along(start, direction, along + half));
    }
}

size_t cw_nav_meetings(const cw_obstacle *a, const cw_obstacle *b,
                       cw_xzf points[CW_NAV_MAX_MEETINGS]) {
    meeting_list list = {{border_of(a), border_of(b)}, points, 0};
    const border *first = &list.borders[0];
    const border *second = &list.borders[1];
    double turn = xzf_cross(first->direction, second->direction);
    for (int i = 0; i < first->sides; i++) {
        for (int k = 0; k < second->sides; k++) {
            meet_circles(&list, first->centres[i], second->centres[k]);
            if (first->sides == 2) {
                meet_line_and_circle(&list, first->starts[i], first->direction, second->centres[k],
                                     second->radius);
            }
            if (second->sides == 2) {
                meet_line_and_circle(&list, second->starts[k], second->direction, first->centres[i],
                                     first->radius);
            }
            if (turn != 0) {
                cw_xzf gap = xzf_minus(second->starts[k], first->starts[i]);
                offer(&list, xzf_along(first->starts[i], first->direction,
                                       xzf_cross(gap, second->direction) / turn));
            }
        }
    }
    return list.count;
}
