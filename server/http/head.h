// The head of an HTTP request, which is its first line and its headers, before libwebsockets sees
// it.
#pragma once

#include "json/writer.h"

// The size of the head up to and with its empty line, or 0 if the bytes have none. The first
// `known` had none.
size_t cw_http_head_size(const char *bytes, size_t size, size_t known);
// Rewrites a whole head so that libwebsockets can take it.
//
// It hides each Upgrade header that offers anything but a WebSocket. A server must ignore an offer
// that it does not take, but the library answers an unknown one with 403, and has no hook for it.
//
// It also declares an empty body, since no route reads one. The library loops for ever on a body
// whose head it was given in a buffer.
void cw_http_head_rewrite(cw_writer *head);
