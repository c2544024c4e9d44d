// Base64 (RFC 4648, padded), in which saves and packed columns cross the wire.
#pragma once

#include "json/writer.h"

size_t cw_base64_length(size_t size);
// Each appends to `output`.
void cw_base64_encode(const void *bytes, size_t size, cw_writer *output);
// False for any text that cw_base64_encode could not have made.
bool cw_base64_decode(const char *text, size_t length, cw_writer *output);
