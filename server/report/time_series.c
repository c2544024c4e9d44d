#include "server/report/time_series.h"

#include "world/api/agents.h"
#include "world/api/inspect.h"

#include <string.h>

static size_t take_columns(cw_time_series *time_series, size_t count) {
    time_series->width += count;
    return time_series->width - count;
}

static cw_brain_columns lay_out(cw_time_series *time_series, const cw_brain *brain) {
    cw_brain_columns columns = {.brain = brain};
    columns.agents = take_columns(time_series, 1);
    columns.actions = take_columns(time_series, brain->action_count + 1);
    columns.goals = take_columns(time_series, brain->goal_count + 1);
    columns.machines = CW_NEW(&time_series->arena, size_t, brain->machine_count + 1);
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        columns.machines[machine] =
            take_columns(time_series, brain->machines[machine].state_count + 1);
    }
    return columns;
}

void cw_time_series_begin(cw_time_series *time_series, const cw_world *world) {
    *time_series = (cw_time_series){.world = world,
                                    .first_tick = cw_world_tick(world),
                                    .span_ticks = 1,
                                    .width = CW_SUM_FIXED,
                                    .brain_count = cw_world_brain_count(world),
                                    .counters = cw_world_get_stats(world).total,
                                    .maps_all = true};
    cw_arena *arena = &time_series->arena;
    time_series->brains = CW_NEW(arena, cw_brain_columns, time_series->brain_count + 1);
    for (size_t index = 0; index < time_series->brain_count; index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        time_series->brains[index] = lay_out(time_series, brain);
        time_series->maps_all &= brain->roots.count == 0;
    }
    time_series->sums = CW_NEW(arena, double, CW_MOST_SPANS * time_series->width);
    time_series->ground = CW_NEW(arena, cw_density, 1);
    time_series->upright = CW_NEW(arena, cw_density, 1);
}

static size_t or_last(uint32_t index, uint32_t count) {
    return index == CW_NONE ? count : index;
}

static void count_agent(cw_time_series *time_series, const cw_brain_columns *columns,
                        cw_handle agent, double *span) {
    const cw_world *world = time_series->world;
    const cw_brain *brain = columns->brain;
    double ticks = span[CW_SUM_TICKS];
    span[columns->agents] += ticks;
    if (brain->roots.count) {
        span[columns->actions + or_last(cw_agent_action(world, agent), brain->action_count)] +=
            ticks;
        span[columns->goals + or_last(cw_agent_goal(world, agent), brain->goal_count)] += ticks;
        for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
            uint32_t state = cw_agent_state(world, agent, machine);
            span[columns->machines[machine] +
                 or_last(state, brain->machines[machine].state_count)] += ticks;
        }
    }
    if (brain->roots.count || time_series->maps_all) {
        cw_vec3 position = cw_agent_get(world, agent, CW_POSITION).vector;
        cw_density_add(time_series->ground, position.x, position.z, ticks);
        cw_density_add(time_series->upright, position.x, position.y, ticks);
    }
}

// The population as it is now stands for all of the span's ticks.
static void count_population(cw_time_series *time_series, double *span) {
    size_t kind = 0;
    uint64_t cursor = 0;
    for (cw_handle agent; (agent = cw_agents_next(time_series->world, &cursor));) {
        const cw_brain *brain = cw_agent_brain(time_series->world, agent);
        while (time_series->brains[kind].brain != brain) {
            kind = (kind + 1) % time_series->brain_count;
        }
        count_agent(time_series, &time_series->brains[kind], agent, span);
    }
}

static void merge_spans(cw_time_series *time_series) {
    time_series->span_count /= 2;
    time_series->span_ticks *= 2;
    for (size_t index = 0; index < time_series->span_count; index++) {
        const double *first = cw_time_series_span(time_series, 2 * index);
        const double *second = cw_time_series_span(time_series, 2 * index + 1);
        double *merged = cw_time_series_span(time_series, index);
        for (size_t column = 0; column < time_series->width; column++) {
            merged[column] = column == CW_SUM_SLOWEST ? fmax(first[column], second[column])
                                                      : first[column] + second[column];
        }
    }
}

// The last span, unless it is full or there is none.
static double *open_span(const cw_time_series *time_series) {
    double *last = time_series->span_count
                       ? cw_time_series_span(time_series, time_series->span_count - 1)
                       : NULL;
    return last && last[CW_SUM_TICKS] < (double)time_series->span_ticks ? last : NULL;
}

static double *start_span(cw_time_series *time_series) {
    if (time_series->span_count == CW_MOST_SPANS) {
        merge_spans(time_series);
    }
    return memset(cw_time_series_span(time_series, time_series->span_count++), 0,
                  time_series->width * sizeof(double));
}

void cw_time_series_add(cw_time_series *time_series, uint64_t duration) {
    double *span = open_span(time_series);
    span = span ? span : start_span(time_series);
    cw_world_stats stats = cw_world_get_stats(time_series->world);
    span[CW_SUM_TICKS] += 1;
    span[CW_SUM_TIME] += (double)duration;
    span[CW_SUM_SLOWEST] = fmax(span[CW_SUM_SLOWEST], (double)duration);
    span[CW_SUM_WAITING] += (double)stats.searches_waiting;
    for (int phase = 0; phase < CW_PHASES; phase++) {
        span[CW_SUM_PHASES + phase] += (double)stats.phase_nanoseconds[phase];
    }
    for (int status = 0; status <= CW_PLAN_BUDGET; status++) {
        span[CW_SUM_PLANS + status] +=
            (double)(stats.total.plans[status] - time_series->counters.plans[status]);
    }
    for (int result = CW_DONE; result <= CW_TIMEOUT; result++) {
        span[CW_SUM_ENDS + result - CW_DONE] +=
            (double)(stats.total.actions_ended[result] -
                     time_series->counters.actions_ended[result]);
    }
    time_series->counters = stats.total;
    if (!open_span(time_series)) {
        count_population(time_series, span);
    }
}

void cw_time_series_end(cw_time_series *time_series) {
    double *span = open_span(time_series);
    if (span) {
        count_population(time_series, span);
    }
}

void cw_time_series_free(cw_time_series *time_series) {
    cw_arena_free(&time_series->arena);
}

double cw_time_series_total(const cw_time_series *time_series, size_t column) {
    double total = 0;
    for (size_t span = 0; span < time_series->span_count; span++) {
        total += cw_time_series_span(time_series, span)[column];
    }
    return total;
}
