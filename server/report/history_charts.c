#include "server/report/history_charts.h"

#include "server/os/files.h"
#include "server/page/heat_map.h"
#include "world/api/level.h"

// Beyond these a report would be too long to read.
enum { MOST_BRAINS = 6, MOST_MACHINES = 3 };
// A map has blank cells round it, and at least so many along its shorter side.
enum { MAP_MARGIN = 2, FEWEST_CELLS = 24 };

double *cw_history_values(const cw_history_page *history, size_t column, double factor) {
    const cw_time_series *time_series = history->time_series;
    double *values = CW_NEW(history->arena, double, time_series->span_count);
    for (size_t index = 0; index < time_series->span_count; index++) {
        const double *span = cw_time_series_span(time_series, index);
        values[index] = span[column] / span[CW_SUM_TICKS] * factor;
    }
    return values;
}

void cw_history_chart(const cw_history_page *history, cw_chart chart) {
    const cw_time_series *time_series = history->time_series;
    double *seconds = CW_NEW(history->arena, double, time_series->span_count);
    double tick = (double)time_series->first_tick;
    for (size_t index = 0; index < time_series->span_count; index++) {
        tick += cw_time_series_span(time_series, index)[CW_SUM_TICKS];
        seconds[index] = tick / cw_world_get_settings(time_series->world)->tick_rate;
    }
    chart.x = seconds;
    chart.x_unit = "s";
    chart.points = time_series->span_count;
    cw_page_chart(history->page, &chart);
}

typedef struct {
    double size;
    size_t index;
} ranked;

static int compare_sizes(const void *left, const void *right) {
    const ranked *one = left;
    const ranked *other = right;
    if (one->size != other->size) {
        return one->size < other->size ? 1 : -1;
    }
    return (one->index > other->index) - (one->index < other->index);
}

// Sorts them from the largest, and returns how many are above 0.
static size_t rank(ranked *items, size_t count) {
    qsort(items, count, sizeof *items, compare_sizes);
    while (count && items[count - 1].size == 0) {
        count--;
    }
    return count;
}

void cw_history_stack(const cw_history_page *history, const char *title, const cw_series *series,
                      size_t count, bool pale_last) {
    size_t points = history->time_series->span_count;
    ranked *order = CW_NEW(history->arena, ranked, count + 1);
    for (size_t index = 0; index < count; index++) {
        order[index].index = index;
        for (size_t point = 0; point < points; point++) {
            order[index].size += series[index].values[point];
        }
    }
    size_t last = count - 1;
    count = rank(order, count);
    cw_series shown[CW_CHART_COLOURS + 1];
    size_t shown_count = 0;
    const cw_series *pale = NULL;
    double *rest = CW_NEW(history->arena, double, points);
    size_t merged = 0;
    for (size_t place = 0; place < count; place++) {
        const cw_series *next = &series[order[place].index];
        if (pale_last && order[place].index == last) {
            pale = next;
        } else if (shown_count < CW_CHART_COLOURS - 1) {
            shown[shown_count++] = *next;
        } else {
            merged++;
            for (size_t point = 0; point < points; point++) {
                rest[point] += next->values[point];
            }
        }
    }
    if (merged) {
        shown[shown_count++] = (cw_series){
            .name = cw_arena_format(history->arena, "%zu more", merged), .values = rest};
    }
    if (pale) {
        shown[shown_count++] = *pale;
    }
    cw_history_chart(history, (cw_chart){.title = title,
                                         .series = shown,
                                         .series_count = shown_count,
                                         .stacked = true,
                                         .shares = shown_count > 1,
                                         .pale_last = pale != NULL});
}

// The counts of `count` subjects from `column` on, which the caller names, and of "none". NULL if
// it was always none.
static cw_series *take_counts(const cw_history_page *history, const cw_brain_columns *columns,
                              size_t column, size_t count, const char *none) {
    if (cw_time_series_total(history->time_series, column + count) ==
        cw_time_series_total(history->time_series, columns->agents)) {
        return NULL;
    }
    cw_series *series = CW_NEW(history->arena, cw_series, count + 1);
    for (size_t index = 0; index <= count; index++) {
        series[index].values = cw_history_values(history, column + index, 1);
    }
    series[count].name = none;
    return series;
}

static void draw_states(const cw_history_page *history, const cw_brain_columns *columns) {
    const cw_brain *brain = columns->brain;
    for (uint32_t index = 0, drawn = 0; index < brain->machine_count && drawn < MOST_MACHINES;
         index++) {
        const cw_machine *machine = &brain->machines[index];
        cw_series *states = take_counts(history, columns, columns->machines[index],
                                        machine->state_count, "not running");
        if (!states || machine->state_count == 1) {
            continue;
        }
        for (uint32_t state = 0; state < machine->state_count; state++) {
            states[state].name = machine->states[state].name;
        }
        cw_history_stack(history,
                         cw_arena_format(history->arena, "Agents by state of %s", machine->name),
                         states, machine->state_count + 1, true);
        drawn++;
    }
}

static void draw_brain(const cw_history_page *history, const cw_brain_columns *columns) {
    const cw_brain *brain = columns->brain;
    cw_series *actions =
        take_counts(history, columns, columns->actions, brain->action_count, "no action");
    cw_series *goals = take_counts(history, columns, columns->goals, brain->goal_count, "no goal");
    cw_page_begin_section(history->page,
                          cw_arena_format(history->arena, "What each %s was doing", brain->name),
                          actions ? NULL : "None was seen to run an action.");
    if (actions) {
        for (uint32_t index = 0; index < brain->action_count; index++) {
            actions[index].name = brain->actions[index].name;
        }
        cw_history_stack(history, "Agents by action", actions, brain->action_count + 1, true);
    }
    if (goals) {
        for (uint32_t index = 0; index < brain->goal_count; index++) {
            goals[index].name = brain->goals[index].name;
        }
        cw_history_stack(history, "Agents by goal", goals, brain->goal_count + 1, true);
    }
    draw_states(history, columns);
    cw_page_end_section(history->page);
}

void cw_history_population(const cw_history_page *history) {
    const cw_time_series *time_series = history->time_series;
    ranked *order = CW_NEW(history->arena, ranked, time_series->brain_count + 1);
    for (size_t index = 0; index < time_series->brain_count; index++) {
        const cw_brain_columns *columns = &time_series->brains[index];
        double size = cw_time_series_total(time_series, columns->agents);
        order[index] = (ranked){columns->brain->roots.count ? size : 0, index};
    }
    size_t count = rank(order, time_series->brain_count);
    for (size_t place = 0; place < count && place < MOST_BRAINS; place++) {
        draw_brain(history, &time_series->brains[order[place].index]);
    }
}

// The part of the grid that was used, with a margin.
static cw_heat_map crop(const cw_history_page *history, const cw_density *density) {
    size_t first[2];
    size_t used[2];
    size_t margin[2];
    for (size_t axis = 0; axis < 2; axis++) {
        first[axis] = cw_density_index(density, axis, density->low[axis]);
        used[axis] = cw_density_index(density, axis, density->high[axis]) - first[axis] + 1;
        margin[axis] =
            MAP_MARGIN + (used[axis] < FEWEST_CELLS ? (FEWEST_CELLS - used[axis]) / 2 : 0);
    }
    cw_heat_map map = {
        .columns = used[0] + 2 * margin[0],
        .rows = used[1] + 2 * margin[1],
        .x = (density->corner[0] + (double)first[0] - (double)margin[0]) * density->cell,
        .y = (density->corner[1] + (double)first[1] - (double)margin[1]) * density->cell,
        .cell = density->cell,
    };
    double *values = CW_NEW(history->arena, double, map.columns *map.rows);
    double exposure =
        cw_time_series_total(history->time_series, CW_SUM_TICKS) * map.cell * map.cell;
    for (size_t row = 0; row < used[1]; row++) {
        for (size_t column = 0; column < used[0]; column++) {
            values[(row + margin[1]) * map.columns + column + margin[0]] =
                density->sums[(first[1] + row) * CW_DENSITY_SIDE + first[0] + column] / exposure;
        }
    }
    map.values = values;
    return map;
}

void cw_history_density(const cw_history_page *history) {
    const cw_density *ground = history->time_series->ground;
    const cw_density *upright = history->time_series->upright;
    if (ground->cell == 0) {
        return;
    }
    const cw_level *level = cw_world_level(history->time_series->world);
    bool is_upright =
        !level && upright->high[1] - upright->low[1] > ground->high[1] - ground->low[1];
    cw_heat_map map = crop(history, is_upright ? upright : ground);
    map.level = level;
    map.title = "Agents for each square unit";
    cw_page_begin_section(
        history->page, "Density",
        cw_arena_format(
            history->arena,
            "Where %s were, as a mean over the run: x runs across and %c up, in cells of side %g.",
            history->time_series->maps_all ? "the agents" : "the agents that think",
            is_upright ? 'y' : 'z', map.cell));
    cw_page_heat_map(history->page, &map);
    cw_page_end_section(history->page);
}
