// Compiling brains that arrive in requests, against the daemon's library and under its limits.
#pragma once

#include "service/method.h"

// About the most memory that compiling takes for each byte of a brain.
enum { CW_COMPILED_BYTES_PER_BYTE = 64 };

// A brain's JSON as it was put, or a built-in brain's, in `arena`.
const cJSON *cw_library_definition(const cw_service *service, const char *name, cw_arena *arena,
                                   cw_error *error);

typedef struct {
    const cw_brain *brain;
    cw_writer definition; // on one line
    cw_brain_report report;
} cw_compiled;

#define CW_INCLUDES_PARAM                                                                          \
    {                                                                                              \
        "includes", CW_IS_ARRAY,                                                                   \
            "Whole brains, which `include` finds before those of the library.",                    \
            .items = CW_IS_OBJECT                                                                  \
    }

// The members of an error or a warning about a brain.
extern const cw_rpc_param cw_finding_fields[];

// `include` looks in the call's CW_INCLUDES_PARAM, if it has that, and then in the library.
// On failure the error is the first one, with a path that starts with "brain", and the call's error
// data lists them all. Free `compiled` either way.
bool cw_compile_brain(cw_call *call, const cJSON *json, cw_compiled *compiled, cw_error *error);
void cw_compiled_free(cw_compiled *compiled);
// Puts KEY: [{message, path, included?}].
void cw_put_findings(cw_writer *writer, const char *key, const cw_findings *findings);
