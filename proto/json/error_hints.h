// Says what is wrong where a parse has stopped, private to this layer.
#pragma once

#include "json/unicode.h"

// Fails with "expected WANTED, found ...", or with the slip that the text at `offset` suggests:
// curly quotes, a bare word, a stray comment and the like.
bool cw_fail_unexpected(cw_text_span text, size_t offset, const char *wanted, cw_error *error);
