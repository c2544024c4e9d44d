// Reads JSON into a tree that is one allocation, and errors out of replies.
#pragma once

#include "clockwork.h"

// Parses bytes that a NUL follows. NULL if they are not JSON, or for want of memory. free() it.
clockwork_json *cwc_parse(const char *text, size_t length);
const char *cwc_text_of(const clockwork_json *object, const char *key);
long long cwc_integer_of(const clockwork_json *object, const char *key);

// Takes printf's format, and returns false. `error` may be NULL.
bool cwc_fail(clockwork_error *error, int code, const char *format, ...);
// The address of the node that a reply sends the client to, or NULL.
const char *cwc_redirect_in(const clockwork_json *reply);
// The result of a reply, or of one request of a batch, which may be refused as a whole. If there
// is none, `error` has the refusal, without its data.
const clockwork_json *cwc_result(const clockwork_json *reply, size_t index, clockwork_error *error);
