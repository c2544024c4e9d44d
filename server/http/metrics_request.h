// Asks the simulation thread, between two ticks, for a sign of life or for its metrics, on behalf
// of all visits that wait. The network thread never waits for the answer.
#pragma once

#include "server/http/request.h"

typedef struct cw_metrics_request cw_metrics_request;

cw_metrics_request *cw_metrics_request_create(cw_http *http, const cw_daemon *daemon);
// After the simulation has stopped. It is freed in the loop's next round.
void cw_metrics_request_destroy(cw_metrics_request *probe);
// Answers the visit with what the simulation says next, or with 503 if it stays silent.
void cw_metrics_request_await(cw_http_request *request, cw_http_request_state what);
