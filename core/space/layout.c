// Chooses a grid's axes, cell size and table from a sample of its members. This decides only how
// quick searches are, never what they find.
#include "base/random.h"
#include "space/cells.h"

enum { SAMPLE_SIZE = 96, SMALL_TABLE = 1 << 16 };

#define MEMBERS_PER_CELL 2.0
// Scattered at a density of 1, three points in four have a neighbour within this distance.
#define UPPER_QUARTILE_SPACING 0.664

typedef struct {
    cw_vec3 positions[SAMPLE_SIZE];
    uint32_t count;
} sample;

// Selection sampling: every member is equally likely, whatever the pattern of their tickets.
static void take_sample(const cw_grid *grid, sample *taken) {
    uint32_t left = grid->count;
    taken->count = 0;
    for (size_t ticket = 1; left && taken->count < SAMPLE_SIZE; ticket++) {
        const cw_member *member = &grid->members.items[ticket];
        if (member->slot == CW_NONE) {
            continue;
        }
        if (cw_random(0, ticket) * left < SAMPLE_SIZE - taken->count) {
            taken->positions[taken->count++] = member->position;
        }
        left--;
    }
}

// Sorts the values, of which there must be some.
static double quantile(double *values, uint32_t count, double fraction) {
    for (uint32_t i = 1; i < count; i++) {
        double value = values[i];
        uint32_t at = i;
        for (; at > 0 && values[at - 1] > value; at--) {
            values[at] = values[at - 1];
        }
        values[at] = value;
    }
    return values[(uint32_t)(fraction * count)];
}

// How far the sample stretches along an axis, its outliers aside.
static double spread(const sample *taken, uint32_t axis) {
    double values[SAMPLE_SIZE] = {0};
    for (uint32_t i = 0; i < taken->count; i++) {
        values[i] = cw_along(taken->positions[i], axis);
    }
    double low = quantile(values, taken->count, 0.05);
    return quantile(values, taken->count, 0.95) - low;
}

static void choose_axes(const sample *taken, cw_layout *layout) {
    double x = spread(taken, 0);
    double y = spread(taken, 1);
    double z = spread(taken, 2);
    bool flat = y <= x && y <= z;
    layout->axes[0] = flat || z <= x ? 0 : 1;
    layout->axes[1] = flat || z > x ? 2 : 1;
}

// The size that suits the density where most members are, however far apart their clusters lie.
// It is 0 when they all share a spot.
static double local_size(const cw_grid *grid, const sample *taken, const cw_layout *layout) {
    double points[SAMPLE_SIZE][2];
    for (uint32_t i = 0; i < taken->count; i++) {
        points[i][0] = cw_along(taken->positions[i], layout->axes[0]);
        points[i][1] = cw_along(taken->positions[i], layout->axes[1]);
    }
    double nearest[SAMPLE_SIZE];
    for (uint32_t i = 0; i < taken->count; i++) {
        nearest[i] = DBL_MAX;
        for (uint32_t j = 0; j < taken->count; j++) {
            double across = points[i][0] - points[j][0];
            double down = points[i][1] - points[j][1];
            double squared = across * across + down * down;
            nearest[i] = squared > 0 && squared < nearest[i] ? squared : nearest[i];
        }
    }
    double squared = quantile(nearest, taken->count, 0.75);
    if (squared == DBL_MAX) {
        return 0;
    }
    return sqrt(squared * MEMBERS_PER_CELL * taken->count / grid->count) / UPPER_QUARTILE_SPACING;
}

static double choose_size(const cw_grid *grid, const sample *taken, const cw_layout *layout) {
    double size = local_size(grid, taken, layout);
    if (grid->reach > 0 && 2 * grid->reach < size) {
        // A sparse set: with smaller cells, most searches meet only empty ones.
        return fmax(2 * grid->reach, size / 6);
    }
    // A heap must not shrink the cells so far that searches elsewhere cross thousands.
    double area = cw_box_extent(&grid->bounds, layout->axes[0]) *
                  cw_box_extent(&grid->bounds, layout->axes[1]);
    double even = sqrt(area * MEMBERS_PER_CELL / grid->count);
    size = fmax(size, grid->reach > 0 ? fmin(even, grid->reach / 8) : even);
    return size > 0 ? size : 1;
}

// Doubles the table along an axis where it wraps, until it spans the members or outgrows them.
static void choose_table(const cw_grid *grid, cw_layout *layout) {
    double most = fmax(4.0 * grid->count, fmin(64.0 * grid->count, SMALL_TABLE));
    double wraps[2];
    for (uint32_t side = 0; side < 2; side++) {
        wraps[side] = cw_box_extent(&grid->bounds, layout->axes[side]) * layout->inverse_size + 1;
    }
    while ((double)(2ULL << (layout->bits[0] + layout->bits[1])) <= most) {
        // The shorter side goes first, so that one far outlier cannot flatten the table.
        uint32_t side = layout->bits[1] < layout->bits[0];
        side = wraps[side] > 1 ? side : 1 - side;
        if (wraps[side] <= 1) {
            return;
        }
        layout->bits[side]++;
        wraps[side] /= 2;
    }
}

cw_layout cw_layout_choose(const cw_grid *grid) {
    cw_layout layout = {.axes = {0, 2}, .size = 1, .inverse_size = 1};
    sample taken;
    take_sample(grid, &taken);
    if (taken.count < 2) {
        return layout;
    }
    choose_axes(&taken, &layout);
    layout.size = choose_size(grid, &taken, &layout);
    layout.inverse_size = 1 / layout.size;
    choose_table(grid, &layout);
    return layout;
}
