#include "server/daemon/status_line.h"

#include "server/os/log.h"
#include "server/os/system.h"
#include "service/summary.h"

#include <inttypes.h>

cw_status_totals cw_status_take(const cw_service *service) {
    cw_status_totals status = {
        .time = cw_now(), .cpu = cw_cpu_nanoseconds(), .requests = service->stats.requests};
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        status.worlds++;
        status.agents += world->agents;
        status.ticks += world->tick_time->count;
        status.tick_time += world->tick_time->sum;
        status.overruns += world->overruns;
        status.searches += world->stats.total.searches;
        status.actions += world->stats.total.actions_started;
    }
    cw_summaries_close(&worlds);
    return status;
}

// A sum over worlds falls when one is deleted.
static double growth(uint64_t before, uint64_t after) {
    return after > before ? (double)(after - before) : 0;
}

void cw_status_log(cw_status_totals *last, const cw_service *service) {
    cw_status_totals now = cw_status_take(service);
    double elapsed = growth(last->time, now.time);
    double per_second = (double)CW_SECOND / elapsed;
    double ticks = growth(last->ticks, now.ticks);
    double mean = ticks > 0 ? growth(last->tick_time, now.tick_time) / ticks : 0;
    cw_log_line(
        CW_LOG_INFO,
        "status: worlds %zu, agents %" PRIu64 ", ticks/s %.0f, tick %.2f ms, overruns %.0f, "
        "searches/s %.0f, actions/s %.0f, connections %" PRIu64 ", requests/s %.0f, cpu %.0f%%",
        now.worlds, now.agents, ticks * per_second, mean / (double)CW_MILLISECOND,
        growth(last->overruns, now.overruns), growth(last->searches, now.searches) * per_second,
        growth(last->actions, now.actions) * per_second, (uint64_t)service->stats.sessions,
        growth(last->requests, now.requests) * per_second,
        100 * growth(last->cpu, now.cpu) / elapsed);
    *last = now;
}
