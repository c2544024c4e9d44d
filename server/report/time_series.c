#include "server/report/time_series.h"

#include "world/api/agents.h"
#include "world/api/inspect.h"

#include <string.h>

static size_t take_columns(cw_chronicle *chronicle, size_t count) {
    chronicle->width += count;
    return chronicle->width - count;
}

static cw_brain_columns lay_out(cw_chronicle *chronicle, const cw_brain *brain) {
    cw_brain_columns columns = {.brain = brain};
    columns.agents = take_columns(chronicle, 1);
    columns.actions = take_columns(chronicle, brain->action_count + 1);
    columns.goals = take_columns(chronicle, brain->goal_count + 1);
    columns.machines = CW_NEW(&chronicle->arena, size_t, brain->machine_count + 1);
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        columns.machines[machine] =
            take_columns(chronicle, brain->machines[machine].state_count + 1);
    }
    return columns;
}

void cw_chronicle_begin(cw_chronicle *chronicle, const cw_world *world) {
    *chronicle = (cw_chronicle){.world = world,
                                .first_tick = cw_world_tick(world),
                                .span_ticks = 1,
                                .width = CW_SUM_FIXED,
                                .brain_count = cw_world_brain_count(world),
                                .counters = cw_world_get_stats(world).total,
                                .maps_all = true};
    cw_arena *arena = &chronicle->arena;
    chronicle->brains = CW_NEW(arena, cw_brain_columns, chronicle->brain_count + 1);
    for (size_t index = 0; index < chronicle->brain_count; index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        chronicle->brains[index] = lay_out(chronicle, brain);
        chronicle->maps_all &= brain->roots.count == 0;
    }
    chronicle->sums = CW_NEW(arena, double, CW_MOST_SPANS * chronicle->width);
    chronicle->ground = CW_NEW(arena, cw_density, 1);
    chronicle->upright = CW_NEW(arena, cw_density, 1);
}

static size_t or_last(uint32_t index, uint32_t count) {
    return index == CW_NONE ? count : index;
}

static void count_agent(cw_chronicle *chronicle, const cw_brain_columns *columns, cw_handle agent,
                        double *span) {
    const cw_world *world = chronicle->world;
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
    if (brain->roots.count || chronicle->maps_all) {
        cw_vec3 position = cw_agent_get(world, agent, CW_POSITION).vector;
        cw_density_add(chronicle->ground, position.x, position.z, ticks);
        cw_density_add(chronicle->upright, position.x, position.y, ticks);
    }
}

// The population as it is now stands for all of the span's ticks.
static void count_population(cw_chronicle *chronicle, double *span) {
    size_t kind = 0;
    uint64_t cursor = 0;
    for (cw_handle agent; (agent = cw_agents_next(chronicle->world, &cursor));) {
        const cw_brain *brain = cw_agent_brain(chronicle->world, agent);
        while (chronicle->brains[kind].brain != brain) {
            kind = (kind + 1) % chronicle->brain_count;
        }
        count_agent(chronicle, &chronicle->brains[kind], agent, span);
    }
}

static void merge_spans(cw_chronicle *chronicle) {
    chronicle->span_count /= 2;
    chronicle->span_ticks *= 2;
    for (size_t index = 0; index < chronicle->span_count; index++) {
        const double *first = cw_chronicle_span(chronicle, 2 * index);
        const double *second = cw_chronicle_span(chronicle, 2 * index + 1);
        double *merged = cw_chronicle_span(chronicle, index);
        for (size_t column = 0; column < chronicle->width; column++) {
            merged[column] = column == CW_SUM_SLOWEST ? fmax(first[column], second[column])
                                                      : first[column] + second[column];
        }
    }
}

// The last span, unless it is full or there is none.
static double *open_span(const cw_chronicle *chronicle) {
    double *last =
        chronicle->span_count ? cw_chronicle_span(chronicle, chronicle->span_count - 1) : NULL;
    return last && last[CW_SUM_TICKS] < (double)chronicle->span_ticks ? last : NULL;
}

static double *start_span(cw_chronicle *chronicle) {
    if (chronicle->span_count == CW_MOST_SPANS) {
        merge_spans(chronicle);
    }
    return memset(cw_chronicle_span(chronicle, chronicle->span_count++), 0,
                  chronicle->width * sizeof(double));
}

void cw_chronicle_add(cw_chronicle *chronicle, uint64_t duration) {
    double *span = open_span(chronicle);
    span = span ? span : start_span(chronicle);
    cw_world_stats stats = cw_world_get_stats(chronicle->world);
    span[CW_SUM_TICKS] += 1;
    span[CW_SUM_TIME] += (double)duration;
    span[CW_SUM_SLOWEST] = fmax(span[CW_SUM_SLOWEST], (double)duration);
    span[CW_SUM_WAITING] += (double)stats.searches_waiting;
    for (int phase = 0; phase < CW_PHASES; phase++) {
        span[CW_SUM_PHASES + phase] += (double)stats.phase_nanoseconds[phase];
    }
    for (int status = 0; status <= CW_PLAN_BUDGET; status++) {
        span[CW_SUM_PLANS + status] +=
            (double)(stats.total.plans[status] - chronicle->counters.plans[status]);
    }
    for (int result = CW_DONE; result <= CW_TIMEOUT; result++) {
        span[CW_SUM_ENDS + result - CW_DONE] +=
            (double)(stats.total.actions_ended[result] - chronicle->counters.actions_ended[result]);
    }
    chronicle->counters = stats.total;
    if (!open_span(chronicle)) {
        count_population(chronicle, span);
    }
}

void cw_chronicle_end(cw_chronicle *chronicle) {
    double *span = open_span(chronicle);
    if (span) {
        count_population(chronicle, span);
    }
}

void cw_chronicle_free(cw_chronicle *chronicle) {
    cw_arena_free(&chronicle->arena);
}

double cw_chronicle_total(const cw_chronicle *chronicle, size_t column) {
    double total = 0;
    for (size_t span = 0; span < chronicle->span_count; span++) {
        total += cw_chronicle_span(chronicle, span)[column];
    }
    return total;
}
