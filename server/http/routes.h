// What each request gets, and who may ask.
#pragma once

#include "server/http/request.h"

// Fills in `file_hashes`.
void cw_routes_prepare(cw_http *http);
// These two need the request's headers, which libwebsockets keeps only during its callback.
void cw_route_request(cw_http_request *request);
// Whether it may become a WebSocket. If not, it has been told why.
bool cw_route_upgrade(cw_http_request *request);
