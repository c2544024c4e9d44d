// What a run prints at its end.
#include "run.h"

#include "scenario/timeline.h"
#include "server/os/system.h"
#include "wire/values.h"

#include <inttypes.h>

static void put_times(cw_writer *writer, const cw_timings *timings) {
    cw_put_number(writer, "seconds", (double)timings->ticks.sum / (double)CW_SECOND);
    cw_put_object(writer, "tick_ms");
    cw_put_number(writer, "p50", cw_timings_percentile(timings, 50));
    cw_put_number(writer, "p99", cw_timings_percentile(timings, 99));
    cw_put_number(writer, "max", cw_timings_percentile(timings, 100));
    cw_put_number(writer, "mean", cw_timings_mean(timings, timings->ticks.sum));
    cw_write_end_object(writer);
    cw_put_object(writer, "phase_ms");
    for (int phase = 0; phase < CW_PHASES; phase++) {
        cw_put_number(writer, cw_phase_names[phase],
                      cw_timings_mean(timings, timings->phases[phase]));
    }
    cw_write_end_object(writer);
}

static void print_json(const cw_run_summary *run) {
    const cw_world *world = run->world->world;
    cw_world_counters after = cw_world_get_stats(world).total;
    cw_writer writer = {0};
    cw_write_begin_object(&writer);
    cw_put_integer(&writer, "tick", cw_world_tick(world));
    cw_write_key(&writer, "hash");
    cw_write_hex(&writer, run->hash);
    cw_put_integer(&writer, "agents", (int64_t)cw_world_agent_count(world));
    cw_put_integer(&writer, "workers", run->workers);
    put_times(&writer, run->timings);
    cw_put_integer(&writer, "thinks", (int64_t)(after.thinks - run->before.thinks));
    cw_put_integer(&writer, "searches", (int64_t)(after.searches - run->before.searches));
    cw_put_integer(&writer, "cache_hits", (int64_t)(after.cache_hits - run->before.cache_hits));
    cw_put_integer(&writer, "actions_started",
                   (int64_t)(after.actions_started - run->before.actions_started));
    cw_put_integer(&writer, "peak_resident_bytes", (int64_t)run->peak_resident_bytes);
    cw_put_timeline(&writer, run->world->timeline);
    cw_put_line_flows(&writer, run->flows);
    cw_put_bool(&writer, "interrupted", run->interrupted);
    cw_write_end_object(&writer);
    cw_print_line(&writer);
}

static void print_text(const cw_run_summary *run) {
    const cw_world *world = run->world->world;
    const cw_timings *timings = run->timings;
    cw_world_counters after = cw_world_get_stats(world).total;
    printf("tick      %" PRId64 "%s\nhash      %016" PRIx64 "\nagents    %zu\nseconds   %.3f\n",
           cw_world_tick(world), run->interrupted ? " (stopped early)" : "", run->hash,
           cw_world_agent_count(world), (double)timings->ticks.sum / (double)CW_SECOND);
    printf("tick_ms   p50 %.3f, p99 %.3f, max %.3f, mean %.3f\nphase_ms ",
           cw_timings_percentile(timings, 50), cw_timings_percentile(timings, 99),
           cw_timings_percentile(timings, 100), cw_timings_mean(timings, timings->ticks.sum));
    for (int phase = 0; phase < CW_PHASES; phase++) {
        printf("%s %s %.3f", phase ? "," : "", cw_phase_names[phase],
               cw_timings_mean(timings, timings->phases[phase]));
    }
    printf("\nsearches  %" PRIu64 "\nactions   %" PRIu64 "\n",
           after.searches - run->before.searches,
           after.actions_started - run->before.actions_started);
    if (run->world->timeline) {
        const cw_timeline_totals *totals = &run->world->timeline->totals;
        printf("timeline  spawned %" PRIu64 ", removed %" PRIu64 ", sent %" PRIu64
               ", skipped %" PRIu64 "\n",
               totals->done[CW_TIMELINE_SPAWN], totals->done[CW_TIMELINE_REMOVE],
               totals->done[CW_TIMELINE_SEND], totals->skipped);
    }
    cw_print_line_flows(run->flows);
}

void cw_print_run(const cw_run_summary *run, bool json) {
    (json ? print_json : print_text)(run);
}
