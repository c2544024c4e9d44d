// What a test file came to, and how that is shown: as text, and as JUnit XML.
#pragma once

#include "base/arena.h"
#include "json/writer.h"

typedef enum { CW_CASE_PASSED, CW_CASE_FAILED, CW_CASE_BROKEN } cw_case_outcome;

// An `expect`; another entry, if it could not play; or the whole file, if it could not start.
typedef struct {
    cw_case_outcome outcome;
    const char *name;
    uint32_t line, column; // of an entry that failed; otherwise 0
    const char *summary;   // one line; NULL if it passed
    const char *details;   // whole lines that are safe to print; NULL if it passed
} cw_test_case;

// Empty when zeroed. The arena holds the cases' texts.
typedef struct {
    const char *path;
    CW_VECTOR(cw_test_case) cases;
    double simulated_seconds, real_seconds;
    cw_arena arena;
} cw_test_result;

size_t cw_count_cases(const cw_test_result *result, cw_case_outcome outcome);
void cw_test_result_free(cw_test_result *result);

void cw_write_test_text(cw_writer *text, const cw_test_result *result);
void cw_write_junit(cw_writer *xml, const cw_test_result *results, size_t count);
