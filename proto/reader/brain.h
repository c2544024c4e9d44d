// Turns a brain's JSON into a checked, compiled cw_brain. A result owns all that it points to and
// starts with one reference, the caller's. Inputs are only read, and may be freed afterwards.
#pragma once

#include "base/error.h"
#include "brain/brain.h"
#include "expr/compile.h"

#include <cjson/cJSON.h>

enum {
    CW_BRAIN_FORMAT = 1,
    CW_MOST_FINDINGS = 100, // errors, and warnings: any more are dropped
};

// Each counts what a brain holds after its includes are merged.
typedef struct {
    uint32_t facts;        // own, world and other facts, each
    uint32_t tasks;        // of all five kinds together
    uint32_t task_depth;   // tasks running one beneath another
    uint32_t includes;     // brains, however they are reached
    uint32_t query_values; // points or values, of all queries together
    uint32_t json_values;  // in the definition and its includes
    uint32_t event_fields; // different names, of all events together
    uint32_t expression_depth;
} cw_brain_limits;

extern const cw_brain_limits cw_default_brain_limits;

// All zero, or a NULL pointer to it, gives the default limits and only built-in includes.
typedef struct {
    // The definition of an included brain, valid until the compiler returns. Built-in names are
    // never asked for. On NULL it may say why in `error`, which is preset to "unknown brain".
    const cJSON *(*find)(void *context, const char *name, cw_error *error);
    void *context;
    const cw_brain_limits *limits;
} cw_brain_options;

typedef struct {
    cw_error error; // its path leads to the place; line and column are 0
    // The included brain that the path is in; empty for the brain being compiled.
    char included[CW_LONGEST_NAME + 1];
} cw_finding;

typedef CW_VECTOR(cw_finding) cw_findings;

// Empty when zeroed.
typedef struct {
    cw_findings errors, warnings;
} cw_brain_report;

void cw_brain_report_free(cw_brain_report *report);

// NULL, with at least one error in the report, when the brain is refused. Warnings are looked for
// only in a brain that compiles.
const cw_brain *cw_brain_check(const cJSON *json, const cw_brain_options *options,
                               cw_brain_report *report);
// The same, with the first error alone and no warnings.
const cw_brain *cw_brain_compile(const cJSON *json, const cw_brain_options *options,
                                 cw_error *error);
// From JSON text, such as another brain's `source`. An error has its line and column.
const cw_brain *cw_brain_compile_text(const char *text, const cw_brain_options *options,
                                      cw_error *error);

// The names of the built-in brains; the last is NULL.
extern const char *const cw_built_in_brain_names[];
// The JSON text of a built-in brain, or NULL.
const char *cw_built_in_brain_text(const char *name);

// A condition on one agent of `brain`, built in `arena` and valid while both live. It draws no
// random number, reads no local and names nothing that the brain does not. `has_tag` of a tag that
// the brain never mentions is refused.
const cw_expr *cw_brain_condition(const cw_brain *brain, const char *text, cw_arena *arena,
                                  cw_error *error);
