// What a run prints at its end.
#include "run.h"

#include "scenario/timeline.h"
#include "server/os/system.h"
#include "server/report/outcomes.h"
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

static const struct {
    const char *name, *note;
} ends[] = {
    [CW_ENDED_BY_LIMIT] = {"limit", "the limit came first"},
    [CW_ENDED_BY_UNTIL] = {"until", "--until holds"},
    [CW_ENDED_BY_EMPTY] = {"empty", "the world is empty"},
    [CW_ENDED_BY_INTERRUPT] = {"interrupt", "stopped early"},
};

static double time_of(const cw_world *world) {
    return (double)cw_world_tick(world) / cw_world_get_settings(world)->tick_rate;
}

static void put_settings(cw_writer *writer, const cw_run_job *job) {
    const cw_variants *variants = job->variants;
    if (!variants->setting_count) {
        return;
    }
    cw_put_object(writer, "set");
    for (size_t index = 0; index < variants->setting_count; index++) {
        cw_write_key(writer, variants->settings[index].path);
        cw_write_tree(writer, cw_variant_value(variants, job->variant, index));
    }
    cw_write_end_object(writer);
}

void cw_write_run_json(cw_writer *writer, const cw_run_job *job, const cw_run_summary *run) {
    const cw_world *world = run->world->world;
    cw_world_counters after = cw_world_get_stats(world).total;
    cw_write_begin_object(writer);
    cw_put_integer(writer, "seed", (int64_t)cw_world_get_settings(world)->seed);
    put_settings(writer, job);
    cw_put_integer(writer, "tick", cw_world_tick(world));
    cw_put_number(writer, "time", time_of(world));
    cw_put_text(writer, "ended_by", ends[run->end].name);
    cw_write_key(writer, "hash");
    cw_write_hex(writer, run->hash);
    cw_put_integer(writer, "agents", (int64_t)cw_world_agent_count(world));
    cw_put_integer(writer, "workers", run->workers);
    put_times(writer, run->timings);
    cw_put_integer(writer, "thinks", (int64_t)(after.thinks - run->before.thinks));
    cw_put_integer(writer, "searches", (int64_t)(after.searches - run->before.searches));
    cw_put_integer(writer, "cache_hits", (int64_t)(after.cache_hits - run->before.cache_hits));
    cw_put_integer(writer, "actions_started",
                   (int64_t)(after.actions_started - run->before.actions_started));
    cw_put_integer(writer, "peak_resident_bytes", (int64_t)run->peak_resident_bytes);
    cw_put_timeline(writer, run->world->timeline);
    cw_put_line_flows(writer, run->flows);
    cw_put_outcomes(writer, run->world_facts, run->emits);
    cw_put_bool(writer, "interrupted", run->end == CW_ENDED_BY_INTERRUPT);
    cw_write_end_object(writer);
}

static void print_text(const cw_run_summary *run) {
    const cw_world *world = run->world->world;
    const cw_timings *timings = run->timings;
    cw_world_counters after = cw_world_get_stats(world).total;
    printf("tick      %" PRId64 "%s\nhash      %016" PRIx64 "\nagents    %zu\nseconds   %.3f\n",
           cw_world_tick(world), run->end == CW_ENDED_BY_INTERRUPT ? " (stopped early)" : "",
           run->hash, cw_world_agent_count(world), (double)timings->ticks.sum / (double)CW_SECOND);
    if (run->has_stop_rule) {
        printf("time      %.6g (%s)\n", time_of(world), ends[run->end].note);
    }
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

void cw_print_run(const cw_run_job *job, const cw_run_summary *run) {
    cw_writer text = {0};
    if (job->options->json) {
        cw_write_run_json(&text, job, run);
        CW_WRITE_LITERAL(&text, "\n");
    } else {
        print_text(run);
        cw_write_outcomes_text(&text, run->world_facts, run->emits);
    }
    (void)fputs(cw_writer_text(&text), stdout);
    cw_writer_free(&text);
}
