#include "server/load/verdict.h"

#include "server/os/files.h"

#include <inttypes.h>

const cw_percentile cw_percentiles[CW_PERCENTILES] = {
    {"p50", "p50", "max-p50", 0.5},
    {"p99", "p99", "max-p99", 0.99},
    {"p99.9", "p999", "max-p999", 0.999},
    {"max", "max", "max-frame", 1},
};

static void check_count(cw_load_verdict *verdict, cw_arena *arena, const char *what, uint64_t count,
                        int64_t most) {
    if (most >= 0 && count > (uint64_t)most) {
        verdict->failures[verdict->count++] =
            cw_arena_format(arena, "%" PRIu64 " %s%s, over --max-%ss %" PRId64, count, what,
                            count == 1 ? "" : "s", what, most);
    }
}

cw_load_verdict cw_judge_load(const cw_tally *tally, const cw_thresholds *thresholds,
                              cw_arena *arena) {
    cw_load_verdict verdict = {.timed = thresholds->overruns >= 0};
    if (tally->cut_short) {
        verdict.failures[verdict.count++] =
            cw_arena_format(arena, "the test was cut short: %s", tally->cut_short);
    }
    for (size_t i = 0; i < CW_PERCENTILES; i++) {
        const cw_percentile *percentile = &cw_percentiles[i];
        double measured = cw_milliseconds_at(&tally->frames.latency, percentile->fraction);
        double most = thresholds->milliseconds[i];
        verdict.timed |= most >= 0;
        if (most >= 0 && measured > most) {
            verdict.failures[verdict.count++] =
                cw_arena_format(arena, "the %s frame took %.3f ms, over --%s %g", percentile->label,
                                measured, percentile->flag, most);
        }
    }
    check_count(&verdict, arena, "overrun", tally->frames.overruns, thresholds->overruns);
    check_count(&verdict, arena, "error", tally->errors, thresholds->errors);
    return verdict;
}
