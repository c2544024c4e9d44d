#include "server/http/metrics_request.h"

#include "server/http/metrics.h"

// Within Prometheus's default timeout of 10 s.
enum { PATIENCE_SECONDS = 5 };

struct cw_metrics_request {
    cw_http *http;
    const cw_daemon *daemon;
    uv_async_t returned;
    uint64_t round; // the last that was sent
    bool away;      // until it is back, the rest is the simulation's
    _Atomic bool back;
    bool wants_metrics;
    cw_metrics metrics;
};

static void run_with_lock(void *argument) {
    cw_metrics_request *probe = argument;
    if (probe->wants_metrics) {
        cw_metrics_take(&probe->metrics, probe->daemon);
    }
    atomic_store(&probe->back, true);
    uv_async_send(&probe->returned);
}

static bool is_waiting(const cw_http_request *request) {
    return request->state == CW_REQUEST_AWAITING_HEALTH ||
           request->state == CW_REQUEST_AWAITING_METRICS;
}

static void send_if_wanted(cw_metrics_request *probe) {
    bool wanted = false;
    probe->wants_metrics = false;
    for (const cw_http_request *request = TAILQ_FIRST(&probe->http->requests); request;
         request = TAILQ_NEXT(request, entry)) {
        wanted |= is_waiting(request);
        probe->wants_metrics |= request->state == CW_REQUEST_AWAITING_METRICS;
    }
    if (wanted) {
        probe->away = true;
        probe->round++;
        cw_simulation_post(probe->http->network->options.simulation, run_with_lock, probe);
    }
}

static void answer(const cw_metrics_request *probe, cw_http_request *request, cw_writer *text) {
    if (request->state == CW_REQUEST_AWAITING_HEALTH) {
        cw_http_request_say(request, "200 OK", NULL, "ok");
        return;
    }
    if (!text->length) {
        cw_metrics_write(text, &probe->metrics, probe->http->network);
    }
    cw_http_request_respond(request,
                            &(cw_response){.status = "200 OK",
                                           .type = "text/plain; version=0.0.4; charset=utf-8",
                                           .body = text->bytes,
                                           .size = text->length});
}

static void on_returned(uv_async_t *async) {
    cw_metrics_request *probe = async->data;
    if (!atomic_exchange(&probe->back, false)) {
        return;
    }
    probe->away = false;
    cw_writer text = {0};
    cw_http_request *next = NULL;
    for (cw_http_request *request = TAILQ_FIRST(&probe->http->requests); request; request = next) {
        next = TAILQ_NEXT(request, entry);
        if (is_waiting(request) && request->round <= probe->round) {
            answer(probe, request, &text);
        }
    }
    cw_writer_free(&text);
    send_if_wanted(probe);
}

void cw_metrics_request_await(cw_http_request *request, cw_http_request_state what) {
    cw_metrics_request *probe = request->http->probe;
    request->state = what;
    request->round = probe->round + 1; // one that is away may have looked already
    cw_http_request_allow(request, PATIENCE_SECONDS);
    if (!probe->away) {
        send_if_wanted(probe);
    }
}

cw_metrics_request *cw_metrics_request_create(cw_http *http, const cw_daemon *daemon) {
    cw_metrics_request *probe = cw_allocate(1, sizeof *probe);
    probe->http = http;
    probe->daemon = daemon;
    uv_async_init(&http->network->loop, &probe->returned, on_returned);
    probe->returned.data = probe;
    return probe;
}

static void on_closed(uv_handle_t *handle) {
    cw_metrics_request *probe = handle->data;
    cw_metrics_free(&probe->metrics);
    free(probe);
}

void cw_metrics_request_destroy(cw_metrics_request *probe) {
    uv_close((uv_handle_t *)&probe->returned, on_closed);
}
