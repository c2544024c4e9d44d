// Finds the lanes of a block that may have a member nearby, without searching for any.
#include "space/cells.h"

// The filter gives up on a lane rather than look at more slots than this.
enum { FILTER_SLOTS = 36 };

// The cells within the radius along one axis, inclusive.
typedef struct {
    int32_t low[CW_LANES], high[CW_LANES];
} spans;

static bool slot_may_hold(const cw_grid *grid, uint32_t slot, cw_vec3 centre, double squared) {
    uint32_t ticket = grid->heads.items[slot];
    for (uint32_t looked = 0; ticket && looked < CW_CROWDED; looked++) {
        const cw_member *member = &grid->members.items[ticket];
        if (cw_distance_squared(centre, member->position) <= squared) {
            return true;
        }
        ticket = member->next;
    }
    return ticket != 0;
}

// Every lane is worked out, so that the compiler can vectorise it.
static void find_spans(const cw_layout *layout, const cw_vec3 *centres, uint32_t side,
                       double radius, spans *restrict found) {
    const float *coordinates = (const float *)centres + layout->axes[side];
    double along[CW_LANES];
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        along[lane] = coordinates[3 * lane];
    }
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        found->low[lane] = cw_cell_of(layout, along[lane] - radius);
        found->high[lane] = cw_cell_of(layout, along[lane] + radius);
    }
}

// With no branch to mispredict, leaves out the lanes whose few cells are all empty.
static cw_lanes find_suspects(const cw_grid *grid, const spans *across, const spans *down) {
    const cw_layout layout = grid->layout;
    uint32_t corners[4][CW_LANES];
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        corners[0][lane] = cw_slot_at(&layout, across->low[lane], down->low[lane]);
        corners[1][lane] = cw_slot_at(&layout, across->high[lane], down->low[lane]);
        corners[2][lane] = cw_slot_at(&layout, across->low[lane], down->high[lane]);
        corners[3][lane] = cw_slot_at(&layout, across->high[lane], down->high[lane]);
    }
    const uint32_t *heads = grid->heads.items;
    cw_lanes suspects = 0;
    for (size_t lane = CW_LANES; lane--;) {
        uint32_t extent = (uint32_t)((across->high[lane] - across->low[lane]) |
                                     (down->high[lane] - down->low[lane]));
        uint32_t occupied = heads[corners[0][lane]] | heads[corners[1][lane]] |
                            heads[corners[2][lane]] | heads[corners[3][lane]];
        suspects = suspects << 1 | ((extent >> 1 | occupied) != 0);
    }
    return suspects;
}

static bool cells_may_hold(const cw_grid *grid, const spans *across, const spans *down,
                           uint32_t lane, cw_vec3 centre, double squared) {
    int64_t columns = across->high[lane] - across->low[lane] + 1;
    if (columns * (down->high[lane] - down->low[lane] + 1) > FILTER_SLOTS) {
        return cw_distance_squared(centre, cw_box_nearest(&grid->bounds, centre)) <= squared;
    }
    for (int32_t row = down->low[lane]; row <= down->high[lane]; row++) {
        for (int32_t column = across->low[lane]; column <= across->high[lane]; column++) {
            if (slot_may_hold(grid, cw_slot_at(&grid->layout, column, row), centre, squared)) {
                return true;
            }
        }
    }
    return false;
}

cw_lanes cw_grid_maybe_near(const cw_grid *grid, const cw_vec3 *centres, cw_lanes lanes,
                            double radius) {
    if (!grid->count || radius < 0) {
        return 0;
    }
    spans across;
    spans down;
    find_spans(&grid->layout, centres, 0, cw_padded_radius(radius), &across);
    find_spans(&grid->layout, centres, 1, cw_padded_radius(radius), &down);
    cw_lanes near = 0;
    CW_EACH_LANE (lane, lanes & find_suspects(grid, &across, &down)) {
        if (cells_may_hold(grid, &across, &down, lane, centres[lane], radius * radius)) {
            near |= cw_lane_bit(lane);
        }
    }
    return near;
}
