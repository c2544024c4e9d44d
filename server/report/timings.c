#include "server/report/timings.h"

#include "server/os/system.h"

uint64_t cw_timed_tick(cw_service *service, cw_hosted *world, bool events) {
    cw_error never; // only a journal refuses ticks
    uint64_t start = cw_now();
    cw_service_tick(service, world, events, &never);
    return cw_now() - start;
}

void cw_timings_add(cw_timings *timings, const cw_world *world, uint64_t duration) {
    cw_histogram_add(&timings->ticks, duration);
    if (timings->exact.count < CW_EXACT_TICKS) {
        CW_PUSH(timings->exact, duration);
    }
    cw_world_stats stats = cw_world_get_stats(world);
    for (int phase = 0; phase < CW_PHASES; phase++) {
        timings->phases[phase] += stats.phase_nanoseconds[phase];
    }
    timings->overruns += (double)duration / (double)CW_MILLISECOND > cw_period_milliseconds(world);
    size_t agents = cw_world_agent_count(world);
    timings->peak_agents = agents > timings->peak_agents ? agents : timings->peak_agents;
}

static int compare_durations(const void *left, const void *right) {
    uint64_t one = *(const uint64_t *)left;
    uint64_t other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

void cw_timings_sort(cw_timings *timings) {
    if (timings->exact.count) {
        qsort(timings->exact.items, timings->exact.count, sizeof(uint64_t), compare_durations);
    }
}

void cw_timings_free(cw_timings *timings) {
    CW_FREE_VECTOR(timings->exact);
}

double cw_timings_percentile(const cw_timings *timings, uint64_t percent) {
    uint64_t rank = (timings->ticks.count * percent + 99) / 100;
    uint64_t duration = rank && timings->ticks.count == timings->exact.count
                            ? timings->exact.items[rank - 1]
                            : cw_histogram_percentile(&timings->ticks, (double)percent / 100);
    return (double)duration / (double)CW_MILLISECOND;
}

double cw_timings_mean(const cw_timings *timings, uint64_t nanoseconds) {
    uint64_t ticks = timings->ticks.count;
    return ticks ? round((double)nanoseconds / (double)ticks) / (double)CW_MILLISECOND : 0;
}

double cw_period_milliseconds(const cw_world *world) {
    return 1000 / cw_world_get_settings(world)->tick_rate;
}
