#include "server/http/metrics_request.h"

#include "server/http/scrapers.h"

// Within Prometheus's default timeout of 10 s.
enum { TIMEOUT_SECONDS = 5 };

struct cw_metrics_request {
    cw_http *http;
    cw_http_options options;
    cw_scrapers scrapers;
    uv_async_t returned;
    uint64_t round; // the last that was sent
    bool in_flight; // until it has finished, a runner owns the rest
    _Atomic bool finished;
    bool wants_metrics;
    cw_metrics metrics;
};

static void run_with_lock(void *argument) {
    cw_metrics_request *query = argument;
    if (query->wants_metrics) {
        query->options.take_metrics(query->options.user, &query->metrics);
    }
    atomic_store(&query->finished, true);
    uv_async_send(&query->returned);
}

static bool is_waiting(const cw_http_request *request) {
    return request->state == CW_REQUEST_AWAITING_HEALTH ||
           request->state == CW_REQUEST_AWAITING_METRICS;
}

static void send_if_wanted(cw_metrics_request *query) {
    bool wanted = false;
    query->wants_metrics = false;
    for (const cw_http_request *request = TAILQ_FIRST(&query->http->requests); request;
         request = TAILQ_NEXT(request, entry)) {
        wanted |= is_waiting(request);
        query->wants_metrics |= request->state == CW_REQUEST_AWAITING_METRICS;
    }
    if (wanted) {
        query->in_flight = true;
        query->round++;
        cw_simulation_post(query->http->network->options.simulation, run_with_lock, query);
    }
}

static void answer(cw_metrics_request *query, cw_http_request *request, cw_writer *text) {
    if (request->state == CW_REQUEST_AWAITING_HEALTH) {
        cw_http_request_respond_line(request, "200 OK", NULL, "ok");
        return;
    }
    text->length = 0;
    cw_scrapers_answer(&query->scrapers, request->grant, &query->metrics, query->http->network,
                       text);
    cw_http_request_respond(request,
                            &(cw_response){.status = "200 OK",
                                           .type = "text/plain; version=0.0.4; charset=utf-8",
                                           .body = text->bytes,
                                           .size = text->length});
}

static void on_returned(uv_async_t *async) {
    cw_metrics_request *query = async->data;
    if (!atomic_exchange(&query->finished, false)) {
        return;
    }
    query->in_flight = false;
    cw_writer text = {0};
    cw_http_request *next = NULL;
    for (cw_http_request *request = TAILQ_FIRST(&query->http->requests); request; request = next) {
        next = TAILQ_NEXT(request, entry);
        if (is_waiting(request) && request->round <= query->round) {
            answer(query, request, &text);
        }
    }
    cw_writer_free(&text);
    send_if_wanted(query);
}

void cw_metrics_request_await(cw_http_request *request, cw_http_request_state what) {
    cw_metrics_request *query = request->http->metrics_request;
    request->state = what;
    request->round = query->round + 1; // a call in flight may have run already
    cw_http_request_set_timeout(request, TIMEOUT_SECONDS);
    if (!query->in_flight) {
        send_if_wanted(query);
    }
}

cw_metrics_request *cw_metrics_request_create(cw_http *http, const cw_http_options *options) {
    cw_metrics_request *query = cw_allocate(1, sizeof *query);
    query->http = http;
    query->options = *options;
    uv_async_init(&http->network->loop, &query->returned, on_returned);
    query->returned.data = query;
    return query;
}

static void on_closed(uv_handle_t *handle) {
    cw_metrics_request *query = handle->data;
    cw_metrics_free(&query->metrics);
    cw_scrapers_free(&query->scrapers);
    free(query);
}

void cw_metrics_request_destroy(cw_metrics_request *query) {
    uv_close((uv_handle_t *)&query->returned, on_closed);
}
