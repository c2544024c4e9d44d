// Serves /healthz and /metrics by posting one call to the scheduler for all the HTTP
// requests that are waiting. It runs between two ticks, and the network thread never blocks on it.
#pragma once

#include "server/http/request.h"

typedef struct cw_metrics_request cw_metrics_request;

cw_metrics_request *cw_metrics_request_create(cw_http *http, const cw_http_options *options);
// After the simulation has stopped. It is freed in the loop's next round.
void cw_metrics_request_destroy(cw_metrics_request *query);
// Answers the request once the next posted call has run, or with 503 if that takes too long.
void cw_metrics_request_await(cw_http_request *request, cw_http_request_state what);
