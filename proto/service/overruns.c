#include "service/overruns.h"

#include "service/service.h"
#include "world/api/costs.h"
#include "json/parse.h"

#include <inttypes.h>
#include <stdio.h>

// A span has at least so many ticks, so that one long request or save does not count.
enum { SPAN_TICKS = 3, SPAN_NANOSECONDS = 1000000000, LOG_SECONDS = 60 };

static void log_overruns(const cw_service *service, const cw_hosted *world,
                         cw_costliest costliest) {
    const cw_overrun_watch *watch = &world->overrun_watch;
    cw_writer text = {0};
    cw_write_format(&text,
                    "world '%s' keeps overrunning: it missed %u of %u deadlines, and a tick takes "
                    "%.1f ms of its %.1f",
                    world->name, watch->missed, watch->ticks,
                    (double)watch->busy / watch->ticks / 1e6,
                    1e3 / cw_world_get_settings(world->world)->tick_rate);
    if (costliest.brain) {
        cw_write_format(&text, "; the brain '%s' costs most", costliest.brain);
    }
    if (costliest.query) {
        cw_write_format(&text, ", and its query '%s' tests %" PRIu64 " candidates in a tick",
                        costliest.query, costliest.tested / watch->ticks);
    }
    const cw_service_host *host = &service->options.host;
    if (host->log_fields) {
        host->log_fields(CW_LOG_WARN, cw_writer_text(&text),
                         (const char *const[]){"event", "overrunning", "world", world->name,
                                               "brain", costliest.brain, "query", costliest.query,
                                               NULL});
    }
    cw_writer_free(&text);
}

static void copy_name(char *copy, const char *name) {
    (void)snprintf(copy, CW_CULPRIT_BYTES, "%s", name ? name : "");
    for (size_t length = strlen(copy); !cw_is_utf8(copy, length);) {
        copy[--length] = '\0';
    }
}

static void name_culprit(const cw_service *service, cw_hosted *world, uint64_t now) {
    cw_overrun_watch *watch = &world->overrun_watch;
    cw_costliest costliest = cw_world_costliest(world->world);
    watch->report.overrunning = true;
    copy_name(watch->report.brain, costliest.brain);
    copy_name(watch->report.query, costliest.query);
    if (now >= watch->next_log) {
        log_overruns(service, world, costliest);
        watch->next_log = now + (uint64_t)LOG_SECONDS * SPAN_NANOSECONDS;
        watch->logged = true;
    }
}

static void judge_span(const cw_service *service, cw_hosted *world, uint64_t now) {
    cw_overrun_watch *watch = &world->overrun_watch;
    bool overran = watch->missed * 4 >= watch->ticks;
    if (overran && watch->profiling) {
        name_culprit(service, world, now);
    } else if (!overran && watch->logged) {
        cw_service_log(service, CW_LOG_INFO, "world '%s' keeps its rate again", world->name);
        watch->logged = false;
    }
    watch->report.overrunning &= overran;
    watch->profiling = overran;
    cw_world_profile(world->world, overran);
}

void cw_service_note_deadline(const cw_service *service, cw_hosted *world, bool met, uint64_t start,
                              uint64_t end) {
    cw_overrun_watch *watch = &world->overrun_watch;
    world->overruns += !met;
    watch->began = watch->ticks++ ? watch->began : start;
    watch->missed += !met;
    watch->busy += end - start;
    if (watch->ticks >= SPAN_TICKS && end - watch->began >= SPAN_NANOSECONDS) {
        judge_span(service, world, end);
        watch->ticks = watch->missed = 0;
        watch->busy = 0;
    }
}
