// The form of run tokens and cursors, private to this layer: three hexadecimal numbers joined by
// dashes. Each triple has exactly one spelling.
#pragma once

#include "json/writer.h"

typedef struct {
    uint64_t parts[3];
} cw_triple;

void cw_write_triple(cw_writer *writer, cw_triple triple);
bool cw_parse_triple(const char *text, cw_triple *triple);
