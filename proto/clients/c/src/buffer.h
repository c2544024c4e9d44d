// Growing bytes, and the writing of JSON into them.
#pragma once

#include "clockwork.h"

// Once memory has run out, `failed` is set and further writes do nothing.
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool failed;
} cwc_buffer;

bool cwc_reserve(cwc_buffer *buffer, size_t more);
void cwc_append(cwc_buffer *buffer, const void *bytes, size_t count);
// As clockwork_format. A NUL follows the bytes, and is not counted.
void cwc_write(cwc_buffer *buffer, const char *format, ...);
// Appends a text with its NUL.
void cwc_append_field(cwc_buffer *buffer, const char *text);
// Goes back to `length` if a write has failed, and says whether all went well.
bool cwc_commit(cwc_buffer *buffer, size_t length);
void cwc_erase_front(cwc_buffer *buffer, size_t count);
void cwc_buffer_free(cwc_buffer *buffer);

enum { CWC_NUMBER_BYTES = 48 };
// In few digits that read back as the same double, or float. False for NaN and the infinities.
bool cwc_format_number(char text[CWC_NUMBER_BYTES], double value, bool is_float);
bool cwc_is_utf8(const char *text);
