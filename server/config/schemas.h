// The descriptions that Clockwork publishes: a JSON Schema for each kind of file, and the
// protocol's OpenRPC document.
#pragma once

#include "json/writer.h"

typedef enum {
    CW_SCHEMA_OF_BRAIN,
    CW_SCHEMA_OF_SCENARIO,
    CW_SCHEMA_OF_CONFIG,
    CW_SCHEMA_OF_LEVEL,
    CW_SCHEMA_OF_PROTOCOL,
} cw_schema_kind;

// By kind; ends with NULL.
extern const char *const cw_schema_names[];

// Appends the whole file, indented.
void cw_write_schema(cw_writer *output, cw_schema_kind kind);
