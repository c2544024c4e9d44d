// JSON Schema (draft 7, which editors and OpenRPC both read) from the tables that the reader and
// the dispatcher themselves use. Each function puts keywords into an object that is open.
#pragma once

#include "reader/document/shape.h"
#include "service/method.h"

typedef enum {
    CW_SCHEMA_OUTPUT, // later releases may add members to its objects
    CW_SCHEMA_INPUT,  // an unknown key is an error
    CW_SCHEMA_FILE,   // the same, but any object may have a `description`
} cw_schema_use;

// What a file's schema opens with.
void cw_put_file_heading(cw_writer *writer, const char *description);
// For a shape that does not contain itself.
void cw_put_shape_schema(cw_writer *writer, const cw_shape *shape);
// `home` is the JSON pointer of the open object, such as "#".
void cw_put_brain_schema(cw_writer *writer, const char *home);
void cw_put_param_schema(cw_writer *writer, const cw_rpc_param *param, cw_schema_use use);
// An object with these members; NULL for none.
void cw_put_record_schema(cw_writer *writer, const cw_rpc_param *fields, cw_schema_use use);

// The pieces that shapes and parameters share. `types` is a mask of CW_IS_ bits.
void cw_put_schema_types(cw_writer *writer, uint32_t types);
void cw_put_schema_choices(cw_writer *writer, const char *const *choices, uint32_t types);
// Into `properties`.
void cw_put_description_property(cw_writer *writer);
// A reference to one of OpenRPC's `components.schemas`.
void cw_put_schema_reference(cw_writer *writer, const char *name);
