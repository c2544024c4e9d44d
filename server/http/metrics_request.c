#include "server/http/metrics_request.h"

#include "server/http/metrics.h"

// Within Prometheus's default timeout of 10 s.
enum { PATIENCE_SECONDS = 5 };

struct cw_probe {
    cw_http *http;
    const cw_daemon *daemon;
    uv_async_t returned;
    uint64_t round; // the last that was sent
    bool away;      // until it is back, the rest is the simulation's
    _Atomic bool back;
    bool wants_metrics;
    cw_metrics metrics;
};

static void run_with_baton(void *argument) {
    cw_probe *probe = argument;
    if (probe->wants_metrics) {
        cw_metrics_take(&probe->metrics, probe->daemon);
    }
    atomic_store(&probe->back, true);
    uv_async_send(&probe->returned);
}

static bool is_waiting(const cw_visit *visit) {
    return visit->state == CW_VISIT_AWAITING_HEALTH || visit->state == CW_VISIT_AWAITING_METRICS;
}

static void send_if_wanted(cw_probe *probe) {
    bool wanted = false;
    probe->wants_metrics = false;
    for (const cw_visit *visit = TAILQ_FIRST(&probe->http->visits); visit;
         visit = TAILQ_NEXT(visit, entry)) {
        wanted |= is_waiting(visit);
        probe->wants_metrics |= visit->state == CW_VISIT_AWAITING_METRICS;
    }
    if (wanted) {
        probe->away = true;
        probe->round++;
        cw_simulation_post(probe->http->network->options.simulation, run_with_baton, probe);
    }
}

static void answer(const cw_probe *probe, cw_visit *visit, cw_writer *text) {
    if (visit->state == CW_VISIT_AWAITING_HEALTH) {
        cw_visit_say(visit, "200 OK", NULL, "ok");
        return;
    }
    if (!text->length) {
        cw_metrics_write(text, &probe->metrics, probe->http->network);
    }
    cw_visit_respond(visit, &(cw_response){.status = "200 OK",
                                           .type = "text/plain; version=0.0.4; charset=utf-8",
                                           .body = text->bytes,
                                           .size = text->length});
}

static void on_returned(uv_async_t *async) {
    cw_probe *probe = async->data;
    if (!atomic_exchange(&probe->back, false)) {
        return;
    }
    probe->away = false;
    cw_writer text = {0};
    cw_visit *next = NULL;
    for (cw_visit *visit = TAILQ_FIRST(&probe->http->visits); visit; visit = next) {
        next = TAILQ_NEXT(visit, entry);
        if (is_waiting(visit) && visit->round <= probe->round) {
            answer(probe, visit, &text);
        }
    }
    cw_writer_free(&text);
    send_if_wanted(probe);
}

void cw_probe_await(cw_visit *visit, cw_visit_state what) {
    cw_probe *probe = visit->http->probe;
    visit->state = what;
    visit->round = probe->round + 1; // one that is away may have looked already
    cw_visit_allow(visit, PATIENCE_SECONDS);
    if (!probe->away) {
        send_if_wanted(probe);
    }
}

cw_probe *cw_probe_create(cw_http *http, const cw_daemon *daemon) {
    cw_probe *probe = cw_allocate(1, sizeof *probe);
    probe->http = http;
    probe->daemon = daemon;
    uv_async_init(&http->network->loop, &probe->returned, on_returned);
    probe->returned.data = probe;
    return probe;
}

static void on_closed(uv_handle_t *handle) {
    cw_probe *probe = handle->data;
    cw_metrics_free(&probe->metrics);
    free(probe);
}

void cw_probe_destroy(cw_probe *probe) {
    uv_close((uv_handle_t *)&probe->returned, on_closed);
}
