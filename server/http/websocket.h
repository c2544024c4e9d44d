// The transport at /rpc: one JSON-RPC message to a WebSocket message.
#pragma once

#include "server/http/request.h"

// Each returns what libwebsockets' callback should: not 0 to close. The socket's opaque user data
// is its connection.

// Ends the HTTP request, whose socket has been upgraded, and makes it a connection.
int cw_websocket_open(cw_http_request *request);
int cw_websocket_receive(cw_connection *connection, const char *piece, size_t length);
int cw_websocket_write(cw_connection *connection);
int cw_websocket_receive_close(cw_connection *connection);
// libwebsockets has closed it.
void cw_websocket_lost(cw_connection *connection);
